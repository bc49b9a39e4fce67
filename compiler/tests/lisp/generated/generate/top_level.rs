//! Whole programs: modules, top-level values and effects, and a `main` that may be a bot's.

use super::types::Type::{self, Integer};
use super::{Access, Generator};

impl Generator {
    /// Each `(module)` ends a file. The files after it import that one.
    pub(super) fn program(&mut self) -> String {
        let size = self.rng.usize(4..40);
        let helpers = include_str!("helpers.lm");
        let top_level = self.several(0..8, |this| match this.rng.u8(..10) {
            0 => "(module)".to_owned(),
            1 => this.statement(size / 2),
            2 | 3 => this.settings(),
            _ => this.definition(size),
        });
        self.define("a", &Integer, Access::Mutable);
        self.define("b", &Integer, Access::Constant);
        let statements = self.several(0..3, |this| this.statement(size));
        let result = match self.rng.u8(..3) {
            0 => self.bot(size),
            _ => self.printable(2 * size),
        };
        format!("{helpers} {top_level} (define (main a b) {statements} {result})")
    }

    /// Top-level values that depend on one condition, as the settings of a bot do.
    fn settings(&mut self) -> String {
        let (condition, test) = (self.fresh("d"), self.test(3));
        let values = self.several(1..4, |this| {
            let holds = Type::random(&mut this.rng, 1);
            let [yes, no] = [(); 2].map(|()| this.expression(&holds, 1));
            let name = this.fresh("d");
            let name = this.new_variable(name, &holds);
            format!("(define {name} (if ({condition}) {yes} {no}))")
        });
        self.define(&condition, &Type::function(&[], &Integer), Access::Constant);
        format!("(define ({condition}) {test}) {values}")
    }

    /// A state and a step function, which changes what it can reach and fails in some moves.
    fn bot(&mut self, size: usize) -> String {
        let kept = self.any_type();
        self.let_around(size / 2, |this| {
            let initial = this.expression(&kept, size / 2);
            let state = this.binder(&kept);
            this.define("world", &Integer, Access::Constant);
            let statements = this.several(1..4, |this| this.statement(size / 2));
            let (turn, failure) = (this.rng.u8(..3), this.failure(size / 2));
            let (next, answer) = (this.expression(&kept, size), this.printable(size));
            format!(
                "(cons {initial} (lambda ({state} world) {statements} \
                   (when (= (modulo world 3) {turn}) {failure}) (cons {next} {answer})))"
            )
        })
    }

    fn printable(&mut self, size: usize) -> String {
        let holds = self.any_type();
        let value = self.expression(&holds, size);
        self.observed(&holds, &value)
    }

    /// A statement that may fail in one of the ways that optimising must keep.
    pub(super) fn failure(&mut self, size: usize) -> String {
        let failure = match self.rng.u8(..5) {
            0 => format!("(when {} (error \"failed\"))", self.test(size)),
            1 => {
                let array = self.array_type();
                let array = self.expression(&array, size / 2);
                format!("(array-ref {array} {})", self.expression(&Integer, size))
            }
            _ => self.scoped(|this| this.partial_match(size)),
        };
        match self.rng.bool() {
            true => failure,
            false => format!("((lambda () {failure}))"),
        }
    }

    /// A `match` whose patterns were not made for its subject.
    fn partial_match(&mut self, size: usize) -> String {
        // The compiler would refuse a `match` that it can see to be hopeless.
        let subject = format!("(car (reverse (list {})))", self.printable(size));
        let arms = self.several(1..3, |this| {
            let arm = this.one_of(&[
                "(() 1)",
                "(1 2)",
                "((cons _ _) 3)",
                "((cons first _) first)",
                "((cons first _) (if choice first 4))",
                "((cons _ ()) 5)",
                "((cons (cons _ _) rest) rest)",
            ]);
            arm.to_owned()
        });
        let matching = format!("(let ((choice {})) (match {subject} {arms}))", self.test(2));
        match self.rng.bool() {
            true => matching,
            false => format!("(trace {matching})"),
        }
    }
}
