//! JavaScript's own library: the calls that are recognised, and the names that are refused.

use super::arithmetic::NumberUse;
use super::{Resolver, Result};
use crate::javascript::routines::{self, FUNCTIONS};
use crate::javascript::syntax::{self, ExpressionId, Name, Operator, Property};
use crate::javascript::tree::{Expression, ExpressionKind};
use crate::source::Span;

/// The functions that are recognised here, beside the [`FUNCTIONS`], and what each takes.
const SPECIAL: &[(&str, &str)] = &[
    ("Math.floor", "one number"),
    ("Math.ceil", "one number"),
    ("Math.trunc", "one number"),
    ("Math.round", "one number"),
    ("Math.sqrt", "one number"),
    ("Math.imul", "two numbers"),
    ("Number", "one boolean"),
    ("Boolean", "one number"),
    ("Object.freeze", "an object literal"),
];

/// Names, the feature that they belong to, and what to do instead.
#[rustfmt::skip]
const REFUSED: &[(&[&str], &str, &str)] = &[
    (&["String", "JSON", "parseInt", "RegExp", "Symbol"], "strings", "the machine has no text: use numbers"),
    (&["parseFloat", "isNaN", "isFinite", "Float32Array", "Float64Array"], "floating-point numbers", "every number is a 32-bit integer"),
    (&["BigInt"], "BigInt", "every number is a 32-bit integer"),
    (&["Map", "WeakMap"], "`Map`", "index an array by the key, or import the library's \"map\""),
    (&["Set", "WeakSet"], "`Set`", "keep an array of booleans, or import the library's \"set\""),
    (&["Int8Array", "Int16Array", "Int32Array", "Uint8Array", "Uint16Array", "Uint32Array"], "typed arrays", "write `new Array(n).fill(0)`"),
    (&["Error", "RangeError", "TypeError"], "exceptions", "return a value that stands for failure, such as -1"),
    (&["Date", "performance", "setTimeout", "setInterval", "Promise"], "clocks and timers", "the machine has none"),
    (&["require", "module", "exports"], "CommonJS", "write `import` and `export`"),
    (&["process", "globalThis", "window", "document"], "the host's objects", "a program gets its input as the arguments of `main`"),
    (&["Math.random"], "`Math.random`", "import `makeRandom` and `randomBelow` from the library's \"random\""),
    (&["Number.MAX_SAFE_INTEGER", "Number.MAX_VALUE", "Number.POSITIVE_INFINITY"], "numbers above 2147483647", "use a large integer, such as `1e9`"),
    (&["Number.MIN_SAFE_INTEGER", "Number.NEGATIVE_INFINITY"], "numbers below -2147483648", "use one such as `-1e9`"),
    (&["Math", "console", "Array", "Number", "Boolean", "Object"], "a built-in object as a value", "call its function in an arrow: `(x) => Math.abs(x)`"),
];

/// The feature that a global name belongs to and a hint, if it is refused.
pub(super) fn refused(name: &str) -> Option<(&'static str, &'static str)> {
    let row = REFUSED.iter().find(|(names, ..)| names.contains(&name));
    row.map(|&(_, feature, hint)| (feature, hint))
}

fn function_names() -> impl Iterator<Item = &'static str> {
    let special = SPECIAL.iter().map(|&(name, _)| name);
    special.chain(FUNCTIONS.iter().map(|routine| routine.name))
}

impl Resolver<'_, '_> {
    /// The name of a global such as `Number` or `Math.abs`, unless the program shadows it.
    pub(super) fn global_name(&self, expression: ExpressionId) -> Option<String> {
        let global = |expression| match self.file.unparenthesised(expression) {
            syntax::Expression::Name(name) if self.scopes.find(&name.text).is_none() => {
                Some(&name.text)
            }
            _ => None,
        };
        match self.file.unparenthesised(expression) {
            syntax::Expression::Field(owner, member) => {
                Some(format!("{}.{}", global(*owner)?, member.text))
            }
            _ => global(expression).map(ToString::to_string),
        }
    }

    /// Refuses `owner.member` if `owner` is a built-in object. Calls of built-ins never get here.
    pub(super) fn refuse_member(&mut self, owner: &Name, member: &Name) -> Result<()> {
        let bytes = owner.span.bytes().start..member.span.bytes().end;
        let span = Span::new(owner.span.file(), bytes);
        let prefix = format!("{}.", owner.text);
        let name = format!("{prefix}{}", member.text);
        let mut siblings =
            Vec::from_iter(function_names().filter(|name| name.starts_with(&prefix)));
        siblings.dedup();
        Err(match refused(&name) {
            Some((feature, hint)) => self.unsupported(span, feature, hint),
            None if siblings.contains(&&*name) => {
                let hint = format!("wrap it in an arrow function: `(x) => {name}(x)`");
                self.refuse(span, format!("`{name}` can only be called"), hint)
            }
            None if siblings.is_empty() && *owner.text != *"Number" => return Ok(()),
            None => {
                let hint = match &*owner.text {
                    "Number" => "every number is a 32-bit integer",
                    _ => &format!("there is only {}", siblings.join(", ")),
                };
                self.unsupported(span, &format!("`{name}`"), hint)
            }
        })
    }

    /// Resolves a call of a built-in function. Gives `None` for any other call.
    pub(super) fn built_in_call(
        &mut self,
        callee: ExpressionId,
        arguments: &[ExpressionId],
        usage: NumberUse,
        span: Span,
    ) -> Result<Option<ExpressionKind>> {
        let file = self.file.clone();
        if let syntax::Expression::Field(array, method) = file.unparenthesised(callee)
            && *method.text == *"fill"
            && arguments.len() <= 1
            && let Some(length) = self.length_of_new_array(*array)
        {
            let length = self.expression(length);
            return Ok(Some(self.filled(length, arguments.first().copied())));
        }
        let Some(name) = self.global_name(callee) else {
            return Ok(None);
        };
        let mut rounded = |number, usage| {
            let number = self.operand(number, usage);
            self.with_left_constant(0, Operator::Add, number)
        };
        Ok(Some(match (&*name, arguments) {
            ("Math.floor", &[number]) => rounded(number, NumberUse::RoundedDown),
            ("Math.ceil", &[number]) => rounded(number, NumberUse::RoundedUp),
            ("Math.trunc", &[number]) => rounded(number, NumberUse::Truncated),
            ("Math.round", &[number]) => rounded(number, NumberUse::Rounded),
            ("Number", &[number]) => rounded(number, NumberUse::Exact),
            ("Math.sqrt", &[square]) => self.square_root(square, usage, span)?,
            ("Math.imul", &[left, right]) => {
                let factors = [left, right].map(|factor| self.operand(factor, NumberUse::Bits));
                ExpressionKind::Binary(Operator::Multiply, Box::new(factors))
            }
            ("Boolean", &[value]) => {
                let opposite = ExpressionKind::Not(Box::new(self.expression(value)));
                ExpressionKind::Not(Box::new(self.node(opposite, span)))
            }
            ("Object.freeze", &[object])
                if let syntax::Expression::Object(properties) = file.unparenthesised(object)
                    && !properties
                        .iter()
                        .any(|property| matches!(property, Property::Spread(_))) =>
            {
                self.object(properties, true, file.span(object))?
            }
            ("Array", _) => self.new_array(arguments),
            _ if !function_names().any(|known| known == name) => return Ok(None),
            _ => self.routine_call(&name, arguments, span)?,
        }))
    }

    fn routine_call(
        &mut self,
        name: &str,
        written: &[ExpressionId],
        span: Span,
    ) -> Result<ExpressionKind> {
        let arguments = match written {
            [source, rest @ ..] if name == "Array.from" => {
                let source = match self.length_of_array_like(*source) {
                    Some(length) => {
                        let clamped =
                            ExpressionKind::Routine(&routines::TO_LENGTH, self.items(&[length]));
                        let length = self.node(clamped, self.file.span(length));
                        self.undefined_array(length, self.file.span(*source))
                    }
                    None => self.iterable(*source),
                };
                [source].into_iter().chain(self.items(rest)).collect()
            }
            _ => self.items(written),
        };
        let spreads: Vec<_> = arguments.iter().map(Expression::is_spread).collect();
        if let Some(routine) = routines::choose(FUNCTIONS, name, &spreads) {
            return Ok(ExpressionKind::Routine(routine, arguments));
        }
        let hint = match SPECIAL.iter().find(|(special, _)| *special == name) {
            Some((_, wanted)) => format!("it takes {wanted}"),
            None => routines::usage(FUNCTIONS, name, 0),
        };
        Err(self.refuse(span, format!("`{name}` cannot take these arguments"), hint))
    }

    pub(super) fn construct(
        &mut self,
        name: &Name,
        arguments: &[ExpressionId],
    ) -> Result<ExpressionKind> {
        let is_global = self.scopes.find(&name.text).is_none();
        let (feature, hint) = match &*name.text {
            "Array" if is_global => return Ok(self.new_array(arguments)),
            "Object" | "Number" | "Boolean" if is_global => ("this constructor", "write a literal"),
            _ => (refused(&name.text).filter(|_| is_global)).unwrap_or((
                "constructors",
                "write a function that returns an object, and call it without `new`",
            )),
        };
        Err(self.unsupported(name.span, feature, hint))
    }

    fn new_array(&mut self, arguments: &[ExpressionId]) -> ExpressionKind {
        let arguments = self.items(arguments);
        match arguments.len() == 1 || arguments.iter().any(Expression::is_spread) {
            true => ExpressionKind::Routine(&routines::EMPTY, arguments),
            false => ExpressionKind::Array(arguments),
        }
    }

    /// The `n` of `Array(n)` or `new Array(n)`.
    fn length_of_new_array(&self, array: ExpressionId) -> Option<ExpressionId> {
        let (name, arguments) = match self.file.unparenthesised(array) {
            syntax::Expression::New(name, arguments) if self.scopes.find(&name.text).is_none() => {
                (name.text.to_string(), arguments)
            }
            syntax::Expression::Call(callee, arguments) => (self.global_name(*callee)?, arguments),
            _ => return None,
        };
        (name == "Array" && arguments.len() == 1).then(|| arguments[0])
    }

    /// The `n` of `{ length: n }`.
    fn length_of_array_like(&self, object: ExpressionId) -> Option<ExpressionId> {
        match self.file.unparenthesised(object) {
            syntax::Expression::Object(properties) => match &properties[..] {
                [Property::Field(name, length)] if *name.text == *"length" => Some(*length),
                _ => None,
            },
            _ => None,
        }
    }

    fn filled(&mut self, length: Expression, value: Option<ExpressionId>) -> ExpressionKind {
        let value = match value {
            Some(value) => self.expression(value),
            None => self.node(ExpressionKind::Undefined, length.span),
        };
        ExpressionKind::Routine(&routines::FILLED, vec![length, value])
    }

    /// An array of `undefined`s.
    fn undefined_array(&mut self, length: Expression, span: Span) -> Expression {
        let filled = self.filled(length, None);
        self.node(filled, span)
    }

    /// An expression that is only iterated over. Iteration reads a hole as `undefined`, so here
    /// `new Array(n)` needs no holes.
    pub(super) fn iterable(&mut self, items: ExpressionId) -> Expression {
        if let Some(length) = self.length_of_new_array(items) {
            let length = self.expression(length);
            return self.undefined_array(length, self.file.span(items));
        }
        match self.file.receiver_of(items, "keys") {
            // Any other array might change its length during the iteration.
            Some((array, _)) if self.length_of_new_array(array).is_some() => {
                let keys = ExpressionKind::Routine(&routines::KEYS, vec![self.iterable(array)]);
                self.node(keys, self.file.span(items))
            }
            _ => self.expression(items),
        }
    }
}
