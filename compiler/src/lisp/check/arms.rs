//! Warns of `match` arms that earlier ones leave nothing for.
//!
//! This is the usefulness test of Maranget, "Warnings for Pattern Matching" (2007). Its cost can be
//! exponential, so each `match` gets a budget, past which its arms are taken to be reachable.

use rustc_hash::FxHashSet;

use crate::diagnostic::Diagnostic;
use crate::frontend::Problems;
use crate::lisp::syntax::Context;
use crate::lisp::tree::{Arm, Kind, Pattern, Statement, Tag};

const STEPS_PER_ARM: usize = 500;

/// Patterns for several values, the next to be looked at last.
type Row<'a> = Vec<&'a Pattern>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Constructor {
    Integer(i32),
    Pair,
    Variant { tag: Tag, has_fields: bool },
}

/// What the outside of a pattern asks for.
enum Head<'a> {
    Anything,
    Made(Constructor, &'a [Pattern]),
    Any(&'a [Pattern]),
    /// Something that this check cannot reason about.
    Opaque,
}

pub(super) fn check(statements: &[&Statement], problems: &mut Problems) {
    for expression in statements
        .iter()
        .flat_map(|statement| statement.value.descendants())
    {
        if let Kind::Match(_, arms) = &expression.kind {
            check_arms(arms, problems);
        }
    }
}

fn check_arms(arms: &[Arm], problems: &mut Problems) {
    let mut search = Search {
        steps: STEPS_PER_ARM * arms.len(),
    };
    let mut earlier = Vec::new();
    let mut catch_all: Option<&Arm> = None;
    for arm in arms {
        let is_reachable = catch_all.is_none() && search.is_useful(&earlier, &[&arm.pattern]);
        if !is_reachable && arm.place.context == Context::Source {
            let warning = Diagnostic::warning(arm.place.span, "this arm is never reached");
            problems.add(match catch_all {
                Some(culprit) => warning
                    .with_related(culprit.place.span, "this fits every value")
                    .with_hint("put that arm last; to compare with a variable, write `(= name)`"),
                None => warning
                    .with_hint("the arms above take all that it fits; move it up or remove it"),
            });
        }
        if arm.guard.is_none() {
            earlier.push(vec![&arm.pattern]);
            catch_all = catch_all.or(matches!(head(&arm.pattern), Head::Anything).then_some(arm));
        }
    }
}

fn head(pattern: &Pattern) -> Head<'_> {
    match pattern {
        Pattern::Ignore | Pattern::Bind(_) => Head::Anything,
        Pattern::Integer(value) => Head::Made(Constructor::Integer(*value), &[]),
        Pattern::Pair(halves) | Pattern::Fields(halves, _) => {
            Head::Made(Constructor::Pair, &**halves)
        }
        &Pattern::Variant(tag, ref fields) => {
            let has_fields = fields.is_some();
            let parts = fields.as_deref().map_or(&[][..], std::slice::from_ref);
            Head::Made(Constructor::Variant { tag, has_fields }, parts)
        }
        Pattern::Any(alternatives) => Head::Any(alternatives),
        Pattern::Same(_) => Head::Opaque,
        Pattern::All(parts) => {
            let demanding = parts
                .iter()
                .map(head)
                .filter(|head| !matches!(head, Head::Anything));
            demanding
                .reduce(|_, _| Head::Opaque)
                .unwrap_or(Head::Anything)
        }
    }
}

struct Search {
    steps: usize,
}

impl Search {
    /// Whether some values fit `query` and none of the rows.
    fn is_useful<'a>(&mut self, rows: &[Row<'a>], query: &[&'a Pattern]) -> bool {
        self.steps = self.steps.saturating_sub(rows.len());
        if rows.is_empty() || self.steps == 0 {
            return true;
        }
        let Some((first, rest)) = query.split_last() else {
            return false;
        };
        let mut after = |constructor, parts: Row<'a>| {
            let mut remaining = Vec::new();
            for row in rows {
                let (first, others) = (row[rest.len()], &row[..rest.len()]);
                specialise(first, others, constructor, parts.len(), &mut remaining);
            }
            self.is_useful(&remaining, &[rest, &parts].concat())
        };
        match head(first) {
            Head::Made(constructor, parts) => {
                after(Some(constructor), parts.iter().rev().collect())
            }
            Head::Any(alternatives) => {
                (alternatives.iter()).any(|one| self.is_useful(rows, &[rest, &[one]].concat()))
            }
            Head::Anything | Head::Opaque => match complete_set(rows) {
                Some(all) => all
                    .into_iter()
                    .any(|(one, arity)| after(Some(one), vec![&Pattern::Ignore; arity])),
                None => after(None, Vec::new()),
            },
        }
    }
}

/// What is left of a row for a value that `constructor` made, or that none of the rows names.
fn specialise<'a>(
    first: &'a Pattern,
    rest: &[&'a Pattern],
    constructor: Option<Constructor>,
    arity: usize,
    rows: &mut Vec<Row<'a>>,
) {
    match head(first) {
        Head::Anything => rows.push([rest, &vec![&Pattern::Ignore; arity]].concat()),
        Head::Made(made, parts) if Some(made) == constructor => {
            rows.push(rest.iter().copied().chain(parts.iter().rev()).collect());
        }
        Head::Any(alternatives) => {
            for one in alternatives {
                specialise(one, rest, constructor, arity, rows);
            }
        }
        Head::Made(..) | Head::Opaque => {}
    }
}

/// The constructors that the rows name next, with their arities, if a value can have no other.
fn complete_set(rows: &[Row]) -> Option<FxHashSet<(Constructor, usize)>> {
    let mut variants = FxHashSet::default();
    let mut total = None;
    let mut pending: Row = rows.iter().filter_map(|row| row.last().copied()).collect();
    while let Some(pattern) = pending.pop() {
        match (pattern, head(pattern)) {
            (Pattern::Fields(..), _) => {
                return Some([(Constructor::Pair, 2)].into_iter().collect());
            }
            (_, Head::Made(variant @ Constructor::Variant { tag, .. }, parts)) => {
                variants.insert((variant, parts.len()));
                total = Some(tag.bare + tag.with_fields);
            }
            (_, Head::Any(alternatives)) => pending.extend(alternatives),
            _ => {}
        }
    }
    (total == Some(variants.len())).then_some(variants)
}
