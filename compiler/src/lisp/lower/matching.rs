//! Lowers patterns to tests and jumps, without copying any arm.
//!
//! Each pattern becomes a row of questions. Neighbouring rows that ask the same question share it,
//! as in a backtracking automaton (Augustsson, "Compiling Pattern Matching", 1985), so
//!
//! ```text
//! (match xs (() a) ((x . rest) b))
//! ```
//!
//! costs one `ATOM` for a pair, like `(if (atom? xs) a b)`.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Destination, Lowering};
use crate::ir::{Label, Operation, Value};
use crate::lisp::tree::{Arm, Pattern, VariableId};
use crate::source::Span;

/// The `Car` and `Cdr` operations that lead from the subject to one of its parts.
type Path = Vec<Operation>;

enum Question<'a> {
    /// Whether the part is an integer, and the answer that is wanted.
    Atom(bool),
    /// Whether it is this integer.
    Integer(i32),
    Same(VariableId),
    Any(&'a [Pattern]),
}

struct Row<'a> {
    questions: Vec<(Path, Question<'a>)>,
    /// Where to go if all the answers are right.
    success: Success<'a>,
}

#[derive(Clone, Copy)]
enum Success<'a> {
    Arm(&'a Arm, Destination),
    Jump(Label),
}

/// What is being matched, and where to go if no row fits.
#[derive(Clone, Copy)]
struct Attempt {
    subject: Value,
    span: Span,
    /// How many questions of each row have been answered.
    depth: usize,
    failure: Label,
    /// Whether failing is a fault.
    is_final: bool,
}

impl<'a> Row<'a> {
    fn new(pattern: &'a Pattern, success: Success<'a>) -> Self {
        let mut row = Self {
            questions: Vec::new(),
            success,
        };
        row.add(pattern, &mut Vec::new());
        row
    }

    fn add(&mut self, pattern: &'a Pattern, path: &mut Path) {
        let mut ask = |question| self.questions.push((path.clone(), question));
        match pattern {
            Pattern::Ignore | Pattern::Bind(_) => {}
            &Pattern::Integer(wanted) => {
                ask(Question::Atom(true));
                ask(Question::Integer(wanted));
            }
            Pattern::Same(variable) => {
                ask(Question::Atom(true));
                ask(Question::Same(*variable));
            }
            Pattern::Any(alternatives) => ask(Question::Any(alternatives)),
            Pattern::All(parts) => parts.iter().for_each(|part| self.add(part, path)),
            Pattern::Pair(halves) | Pattern::Fields(halves, _) => {
                if let Pattern::Pair(_) = pattern {
                    ask(Question::Atom(false));
                }
                self.add_half(Operation::Car, &halves[0], path);
                self.add_half(Operation::Cdr, &halves[1], path);
            }
            Pattern::Variant(tag, fields) => {
                if tag.bare > 0 && tag.with_fields > 0 {
                    ask(Question::Atom(fields.is_none()));
                }
                let number = Question::Integer(tag.number);
                let Some(fields) = fields else {
                    return ask(number);
                };
                self.questions
                    .push(([path, &[Operation::Car][..]].concat(), number));
                self.add_half(Operation::Cdr, fields, path);
            }
        }
    }

    fn add_half(&mut self, half: Operation, pattern: &'a Pattern, path: &mut Path) {
        path.push(half);
        self.add(pattern, path);
        path.pop();
    }

    /// Whether two rows ask something of the same part next, to which only one answer can be true.
    fn asks_like(&self, other: &Self, depth: usize) -> bool {
        let (Some((path, question)), Some((other_path, other))) =
            (self.questions.get(depth), other.questions.get(depth))
        else {
            return false;
        };
        let is_exclusive = matches!(
            (question, other),
            (Question::Atom(_), Question::Atom(_)) | (Question::Integer(_), Question::Integer(_))
        );
        is_exclusive && path == other_path
    }
}

impl<'a> Lowering<'a> {
    pub(super) fn choose(
        &mut self,
        subject: Value,
        arms: &'a [Arm],
        destination: Destination,
        span: Span,
    ) {
        let row = |arm: &'a Arm| Row::new(&arm.pattern, Success::Arm(arm, destination));
        let rows: Vec<_> = arms.iter().map(row).collect();
        self.match_or_fail(subject, &rows, "no pattern matches", span);
    }

    pub(super) fn destructure(&mut self, pattern: &'a Pattern, subject: Value, span: Span) {
        let fits = self.builder.label(0);
        let mut row = Row::new(pattern, Success::Jump(fits));
        // Here a pair pattern is short for `car` and `cdr`, which need no test if they are used.
        let mut taken_apart = FxHashSet::default();
        self.find_used_pairs(pattern, &mut Vec::new(), &mut taken_apart);
        row.questions.retain(|(path, question)| {
            !matches!(question, Question::Atom(false)) || !taken_apart.contains(path)
        });
        self.match_or_fail(subject, &[row], "the value does not fit its pattern", span);
        self.builder.place(fits);
        self.bind(pattern, subject, span);
    }

    /// Collects the paths of the pairs from which a pattern binds a variable that is used, and says
    /// whether it binds one.
    fn find_used_pairs(
        &self,
        pattern: &Pattern,
        path: &mut Path,
        found: &mut FxHashSet<Path>,
    ) -> bool {
        let mut is_used = false;
        match pattern {
            &Pattern::Bind(variable) => is_used = self.tree.variables[variable].is_used,
            Pattern::All(parts) => {
                for part in parts {
                    is_used |= self.find_used_pairs(part, path, found);
                }
            }
            Pattern::Pair(halves) | Pattern::Fields(halves, _) => {
                for (half, part) in [Operation::Car, Operation::Cdr].into_iter().zip(&**halves) {
                    path.push(half);
                    is_used |= self.find_used_pairs(part, path, found);
                    path.pop();
                }
                found.extend(is_used.then(|| path.clone()));
            }
            _ => {}
        }
        is_used
    }

    fn match_or_fail(&mut self, subject: Value, rows: &[Row<'a>], message: &str, span: Span) {
        let attempt = Attempt {
            subject,
            span,
            depth: 0,
            failure: self.builder.label(0),
            is_final: true,
        };
        self.rows(&rows.iter().collect::<Vec<_>>(), attempt);
        self.builder.place(attempt.failure);
        self.builder.fail(message, Some(subject), span);
    }

    fn rows(&mut self, rows: &[&Row<'a>], attempt: Attempt) {
        let mut runs = rows
            .chunk_by(|row, next| row.asks_like(next, attempt.depth))
            .peekable();
        while let Some(run) = runs.next() {
            let failure = self.builder.label(0);
            let is_final = attempt.is_final && runs.peek().is_none();
            let inner = Attempt {
                failure,
                is_final,
                ..attempt
            };
            self.run(run, inner);
            self.builder.place(failure);
        }
        self.builder.jump(attempt.failure, &[], attempt.span);
    }

    /// Asks the next question of some rows that ask alike.
    fn run(&mut self, rows: &[&Row<'a>], attempt: Attempt) {
        let Attempt { span, failure, .. } = attempt;
        let Some((path, question)) = rows[0].questions.get(attempt.depth) else {
            return self.succeed(rows[0].success, attempt);
        };
        let step = |whole, &half| self.builder.operate(half, &[whole], span);
        let part = path.iter().fold(attempt.subject, step);
        let answered = Attempt {
            depth: attempt.depth + 1,
            ..attempt
        };
        match question {
            Question::Atom(_) => return self.split(part, rows, answered),
            Question::Integer(_) => return self.switch(part, rows, answered),
            Question::Same(variable) => {
                let wanted = self.read(*variable, span);
                self.require_equal(part, wanted, failure, span);
            }
            Question::Any(alternatives) => {
                let fits = self.builder.label(0);
                let rows: Vec<_> = alternatives
                    .iter()
                    .map(|pattern| Row::new(pattern, Success::Jump(fits)))
                    .collect();
                let inner = Attempt {
                    subject: part,
                    depth: 0,
                    ..attempt
                };
                self.rows(&Vec::from_iter(&rows), inner);
                self.builder.place(fits);
            }
        }
        self.rows(rows, answered);
    }

    /// Separates the rows that want an integer from those that want a pair.
    fn split(&mut self, part: Value, rows: &[&Row<'a>], answered: Attempt) {
        let (depth, span) = (answered.depth, answered.span);
        let wants_atom = |row: &&Row| matches!(row.questions[depth - 1].1, Question::Atom(true));
        let (atoms, pairs): (Vec<_>, Vec<_>) = rows.iter().copied().partition(wants_atom);
        // Comparing a pair faults by itself.
        let compares =
            |row: &&Row| matches!(row.questions.get(depth), Some((_, Question::Integer(_))));
        if answered.is_final && pairs.is_empty() && atoms.iter().all(compares) {
            return self.rows(rows, answered);
        }
        let is_pair = self.builder.label(0);
        let is_atom = self.builder.operate(Operation::Atom, &[part], span);
        self.require_value(is_atom, is_pair, span);
        self.rows(&atoms, answered);
        self.builder.place(is_pair);
        self.rows(&pairs, answered);
    }

    /// Compares with each integer that a row wants.
    fn switch(&mut self, part: Value, rows: &[&Row<'a>], answered: Attempt) {
        let mut groups: Vec<(i32, Vec<&Row>)> = Vec::new();
        let mut positions = FxHashMap::default();
        for &row in rows {
            if let (_, Question::Integer(wanted)) = row.questions[answered.depth - 1] {
                let position = *positions.entry(wanted).or_insert(groups.len());
                groups.resize_with(positions.len(), || (wanted, Vec::new()));
                groups[position].1.push(row);
            }
        }
        for (wanted, rows) in &groups {
            let other = self.builder.label(0);
            self.require_equal(part, Value::integer(*wanted), other, answered.span);
            self.rows(rows, answered);
            self.builder.place(other);
        }
        self.builder.jump(answered.failure, &[], answered.span);
    }

    fn require_equal(&mut self, part: Value, wanted: Value, failure: Label, span: Span) {
        let is_equal = self
            .builder
            .operate(Operation::Equal, &[part, wanted], span);
        self.require_value(is_equal, failure, span);
    }

    fn succeed(&mut self, success: Success<'a>, attempt: Attempt) {
        match success {
            Success::Jump(label) => self.builder.jump(label, &[], attempt.span),
            Success::Arm(arm, destination) => {
                self.builder
                    .scope(Some(attempt.span.through(arm.body.place.span)));
                self.bind(&arm.pattern, attempt.subject, arm.place.span);
                if let Some(guard) = &arm.guard {
                    self.require(guard, attempt.failure);
                }
                self.send(&arm.body, destination);
            }
        }
    }

    /// Gives a pattern's variables their parts of a value that is known to fit.
    fn bind(&mut self, pattern: &Pattern, value: Value, span: Span) {
        let mut bind_half = |half, pattern| {
            let part = self.builder.operate(half, &[value], span);
            self.bind(pattern, part, span);
        };
        match pattern {
            Pattern::Bind(variable) => self.initialise(*variable, value),
            Pattern::Pair(halves) | Pattern::Fields(halves, _) => {
                bind_half(Operation::Car, &halves[0]);
                bind_half(Operation::Cdr, &halves[1]);
            }
            Pattern::Variant(_, Some(fields)) => bind_half(Operation::Cdr, fields),
            Pattern::All(parts) => parts.iter().for_each(|part| self.bind(part, value, span)),
            _ => {}
        }
    }
}
