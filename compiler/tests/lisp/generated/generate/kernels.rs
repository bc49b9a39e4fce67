//! Small arithmetic loops and recursions, of the exact shapes that the later passes look for.

use super::types::Type::{self, Integer};
use super::{Access, Generator};

impl Generator {
    pub(super) fn kernel(&mut self, size: usize) -> String {
        let input = self.expression(&Integer, size / 3);
        self.scoped(|this| {
            let (name, seed) = (this.fresh("f"), this.fresh("v"));
            this.define(&seed, &Integer, Access::Constant);
            let body = match this.rng.u8(..8) {
                4 => this.pair_recursion(&name, &seed),
                5 => this.merge(&name, &seed),
                0 | 1 => this.counted_loop(&name, &seed),
                2 => this.swapping_loop(&name, &seed),
                3 => this.shared_counter(&name, &seed),
                _ => this.branching_recursion(&name, &seed),
            };
            format!("(let (({seed} {input})) {body})")
        })
    }

    fn integers<const COUNT: usize>(&mut self) -> [String; COUNT] {
        [(); COUNT].map(|()| {
            let name = self.fresh("v");
            self.define(&name, &Integer, Access::Constant);
            name
        })
    }

    /// It may start anywhere, so its bound may wrap.
    fn counted_loop(&mut self, name: &str, seed: &str) -> String {
        let step = self.rng.choice([1, 1, 2, 7, -1, -1, -3]).unwrap();
        let trips = match self.rng.bool() {
            true => self.rng.u8(..20).to_string(),
            false => format!("(modulo {seed} 13)"),
        };
        let start = self.one_of(&[seed, seed, "0", "2147483640", "-2147483647"]);
        let bound = self.fresh("v");
        let [index, total] = self.integers();
        let (before, up_to) = if step > 0 { ("<", "<=") } else { (">", ">=") };
        let goes_on = match self.rng.u8(..4) {
            0 => format!("(not (= {index} {bound}))"),
            1 => format!("(not ({up_to} {bound} {index}))"),
            2 => format!("({before} {index} {bound})"),
            _ => format!("({up_to} {index} {bound})"),
        };
        let term = self.expression(&Integer, 4);
        format!(
            "(let (({bound} (+ {start} (* {step} {trips})))) \
               (let {name} (({index} {start}) ({total} 0)) \
                 (if {goes_on} ({name} (+ {index} {step}) (+ (* {total} 3) {term})) {total})))"
        )
    }

    fn swapping_loop(&mut self, name: &str, seed: &str) -> String {
        let start = self.small(2);
        let [x, y] = self.integers();
        let end = self.expression(&Integer, 3);
        format!(
            "(let {name} (({x} {seed}) ({y} {start})) (if {y} ({name} {y} (modulo {x} {y})) {end}))"
        )
    }

    /// A recursion that assigns a variable of the function around it.
    fn shared_counter(&mut self, name: &str, seed: &str) -> String {
        let (count, depth) = (self.fresh("c"), self.small(2));
        self.define(&count, &Integer, Access::Mutable);
        let [n] = self.integers();
        let (again, term) = (format!("({name} (- {n} 1))"), self.expression(&Integer, 3));
        format!(
            "(let (({count} {seed})) \
               (define ({name} {n}) (when {n} {again} (set! {count} (+ {count} {term})) {again})) \
               ({name} {depth}) {count})"
        )
    }

    /// A recursion whose argument is a pair that each call makes afresh.
    fn pair_recursion(&mut self, name: &str, seed: &str) -> String {
        let pair = self.fresh("v");
        self.define(
            &pair,
            &Type::Pair(Box::new(Integer), Box::new(Integer)),
            Access::Constant,
        );
        let [one, other, base] = [(); 3].map(|()| self.expression(&Integer, 3));
        format!(
            "(let {name} (({pair} (cons (modulo {seed} 5) {seed}))) \
               (if (< (car {pair}) 1) \
                   (+ (cdr {pair}) {base}) \
                   (- ({name} (cons (- (car {pair}) 1) {one})) ({name} (cons (- (car {pair}) 2) {other})))))"
        )
    }

    /// A recursion that walks one of two lists, and passes the other on.
    fn merge(&mut self, name: &str, seed: &str) -> String {
        let [first, second] = [(); 2].map(|()| self.expression(&Integer.list(), 4));
        let [xs, ys] = [(); 2].map(|()| self.fresh("v"));
        format!(
            "(fold (lambda (sum x) (+ (* sum 3) x)) {seed} \
               (let {name} (({xs} {first}) ({ys} {second})) \
                 (if (atom? {xs}) {ys} (if (atom? {ys}) {xs} \
                   (if (< (car {xs}) (car {ys})) \
                       (cons (car {xs}) ({name} (cdr {xs}) {ys})) \
                       (cons (car {ys}) ({name} {xs} (cdr {ys}))))))))"
        )
    }

    fn branching_recursion(&mut self, name: &str, seed: &str) -> String {
        let [n, x] = self.integers();
        let call = |this: &mut Self| {
            let step = this.rng.u8(1..4);
            let other = this
                .one_of(&[&x, &n, "1", &format!("(+ {x} 1)")])
                .to_owned();
            format!("({name} (- {n} {step}) {other})")
        };
        let (first, second) = (call(self), call(self));
        let step = match self.rng.u8(..6) {
            0 => format!("({name} (- {n} 1) (- {first} {second}))"),
            1 => format!("(let ((one {first}) (two {second})) (if (> one two) (+ one 1) two))"),
            2 => format!("(+ {} {first} {second})", self.expression(&Integer, 3)),
            _ => format!("({} {first} {second})", self.one_of(&["+", "-", "*"])),
        };
        let also = self
            .one_of(&["0", &format!("(= {x} {n})"), &format!("(> {x} 5)")])
            .to_owned();
        let base = self.expression(&Integer, 2);
        format!(
            "(let {name} (({n} (modulo {seed} 8)) ({x} {seed})) (if (or (< {n} 2) {also}) {base} {step}))"
        )
    }
}
