//! The left side of a macro's rule.

use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Capture, ELLIPSIS, ExpansionError, RuleError, join, parts, spend};
use crate::lisp::syntax::{Context, Datum, Identifier, Place, Syntax};

pub(super) enum Pattern {
    Anything,
    Variable(usize),
    Keyword(Identifier),
    Integer(i32),
    String(Rc<str>),
    List(Box<ListPattern>),
}

#[derive(Default)]
pub(super) struct ListPattern {
    before: Vec<Pattern>,
    /// The item before the ellipsis, and the variables within it.
    repeated: Option<(Pattern, Range<usize>)>,
    after: Vec<Pattern>,
    tail: Option<Pattern>,
}

/// What matching needs beside a pattern and a form.
pub(in crate::lisp) struct Matcher<'a> {
    /// Whether a keyword means the same as its name does at a place in the form.
    pub agree: &'a dyn Fn(&Identifier, Place) -> bool,
    /// The work that expansion may still do.
    pub steps: &'a mut usize,
}

/// The variables of the pattern being compiled, each with its number and its count of ellipses.
pub(super) struct Variables<'a> {
    keywords: &'a [Rc<str>],
    found: FxHashMap<(Rc<str>, Context), (usize, usize)>,
}

impl<'a> Variables<'a> {
    pub(super) fn new(keywords: &'a [Rc<str>]) -> Self {
        let found = FxHashMap::default();
        Self { keywords, found }
    }

    pub(super) fn count(&self) -> usize {
        self.found.len()
    }

    pub(super) fn get(&self, identifier: &Identifier) -> Option<(usize, usize)> {
        self.found.get(&identifier.key()).copied()
    }

    /// Compiles a rule's pattern, whose first item stands for the macro itself.
    pub(super) fn whole_pattern(&mut self, syntax: &Syntax) -> Result<Pattern, RuleError> {
        let Some(([_, operands @ ..], tail)) = parts(syntax) else {
            return Err(RuleError {
                place: syntax.place,
                message: "a macro's pattern must be a list".into(),
                hint: "write it like a use of the macro, as in `(_ first second)`",
            });
        };
        let mut list = self.list(operands, tail, 0)?;
        list.before.insert(0, Pattern::Anything);
        Ok(Pattern::List(Box::new(list)))
    }

    fn pattern(&mut self, syntax: &Syntax, ellipses: usize) -> Result<Pattern, RuleError> {
        Ok(match &syntax.datum {
            Datum::Integer(value) => Pattern::Integer(*value),
            Datum::String(text) => Pattern::String(text.clone()),
            Datum::Name(name) if self.keywords.contains(name) => Pattern::Keyword(Identifier {
                name: name.clone(),
                place: syntax.place,
            }),
            Datum::Name(name) if &**name == ELLIPSIS => return Err(misplaced_ellipsis(syntax)),
            Datum::Name(name) if &**name != "_" => self.variable(name, syntax, ellipses)?,
            Datum::List(items) => Pattern::List(Box::new(self.list(items, None, ellipses)?)),
            Datum::Dotted(items, tail) => {
                Pattern::List(Box::new(self.list(items, Some(tail), ellipses)?))
            }
            Datum::Name(_) | Datum::Invalid => Pattern::Anything,
        })
    }

    fn variable(
        &mut self,
        name: &Rc<str>,
        syntax: &Syntax,
        ellipses: usize,
    ) -> Result<Pattern, RuleError> {
        let number = self.count();
        let key = (name.clone(), syntax.place.context);
        match self.found.insert(key, (number, ellipses)) {
            None => Ok(Pattern::Variable(number)),
            Some(_) => Err(RuleError {
                place: syntax.place,
                message: format!("`{name}` appears twice in this pattern"),
                hint: "rename one; a word to be matched as it is goes in the list of keywords",
            }),
        }
    }

    fn list(
        &mut self,
        items: &[Syntax],
        tail: Option<&Syntax>,
        ellipses: usize,
    ) -> Result<ListPattern, RuleError> {
        let mut list = ListPattern::default();
        let mut items = items.iter().peekable();
        while let Some(item) = items.next() {
            if list.repeated.is_some() {
                list.after.push(self.pattern(item, ellipses)?);
            } else if items.next_if(|next| next.is(ELLIPSIS)).is_some() {
                let first = self.count();
                let pattern = self.pattern(item, ellipses + 1)?;
                list.repeated = Some((pattern, first..self.count()));
            } else {
                list.before.push(self.pattern(item, ellipses)?);
            }
        }
        list.tail = tail.map(|tail| self.pattern(tail, ellipses)).transpose()?;
        Ok(list)
    }
}

pub(super) fn misplaced_ellipsis(syntax: &Syntax) -> RuleError {
    RuleError {
        place: syntax.place,
        message: "this `...` is out of place".into(),
        hint: "it follows the item that it repeats, and a list in a pattern may hold only one",
    }
}

impl Pattern {
    pub(super) fn matches(
        &self,
        syntax: &Syntax,
        captures: &mut [Capture],
        matcher: &mut Matcher,
    ) -> Result<bool, ExpansionError> {
        spend(matcher.steps, 1)?;
        Ok(match (self, &syntax.datum) {
            (Self::Anything, _) => true,
            (Self::Variable(number), _) => {
                captures[*number] = Capture::One(syntax.clone());
                true
            }
            (Self::Keyword(keyword), Datum::Name(name)) => {
                keyword.name == *name && (matcher.agree)(keyword, syntax.place)
            }
            (Self::Integer(wanted), Datum::Integer(found)) => wanted == found,
            (Self::String(wanted), Datum::String(found)) => wanted == found,
            (Self::List(list), _) => list.matches(syntax, captures, matcher)?,
            _ => false,
        })
    }
}

impl ListPattern {
    fn matches(
        &self,
        syntax: &Syntax,
        captures: &mut [Capture],
        matcher: &mut Matcher,
    ) -> Result<bool, ExpansionError> {
        let Some((items, tail)) = parts(syntax) else {
            return Ok(false);
        };
        let Some(spare) = items
            .len()
            .checked_sub(self.before.len() + self.after.len())
        else {
            return Ok(false);
        };
        let (before, rest) = items.split_at(self.before.len());
        let (middle, rest) = rest.split_at(if self.repeated.is_some() { spare } else { 0 });
        let (after, rest) = rest.split_at(self.after.len());
        if self.tail.is_none() && (tail.is_some() || !rest.is_empty()) {
            return Ok(false);
        }
        for (pattern, item) in (self.before.iter().zip(before)).chain(self.after.iter().zip(after))
        {
            if !pattern.matches(item, captures, matcher)? {
                return Ok(false);
            }
        }
        if let Some(pattern) = &self.tail {
            spend(matcher.steps, rest.len())?;
            if !pattern.matches(&join(rest.to_vec(), tail, syntax.place), captures, matcher)? {
                return Ok(false);
            }
        }
        self.matches_repeated(middle, captures, matcher)
    }

    fn matches_repeated(
        &self,
        items: &[Syntax],
        captures: &mut [Capture],
        matcher: &mut Matcher,
    ) -> Result<bool, ExpansionError> {
        let Some((pattern, variables)) = &self.repeated else {
            return Ok(true);
        };
        let mut columns = vec![Vec::new(); variables.len()];
        for item in items {
            if !pattern.matches(item, captures, matcher)? {
                return Ok(false);
            }
            for (column, capture) in columns.iter_mut().zip(&mut captures[variables.clone()]) {
                column.push(std::mem::replace(capture, Capture::Many(Vec::new())));
            }
        }
        for (column, number) in columns.into_iter().zip(variables.clone()) {
            captures[number] = Capture::Many(column);
        }
        Ok(true)
    }
}
