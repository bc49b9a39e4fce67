//! JavaScript's own library: the calls that are recognised, and the names that are refused.

use super::arithmetic::NumberUse;
use super::scope::Binding;
use super::{Resolver, Result};
use crate::javascript::routines::{self, FUNCTIONS};
use crate::javascript::syntax::{self, ExpressionId, Name, Operator, Property};
use crate::javascript::tree::{Expression, ExpressionKind, LValue};
use crate::javascript::types::Kinds;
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
    ("new Int32Array", "a length, or the items"),
    ("new Uint8Array", "a length, or the items"),
    ("console.log", "labels and values"),
    ("console.assert", "a condition, and then labels and values"),
];

/// Names, the feature that they belong to, and what to do instead.
#[rustfmt::skip]
const REFUSED: &[(&[&str], &str, &str)] = &[
    (&["String", "JSON", "parseInt", "RegExp", "Symbol"], "strings", "the machine has no text: a `Map` or a `Set` takes a number as its key, such as `y * 256 + x`"),
    (&["parseFloat", "isNaN", "isFinite", "Float32Array", "Float64Array"], "floating-point numbers", "every number is a 32-bit integer"),
    (&["BigInt"], "BigInt", "every number is a 32-bit integer"),
    (&["WeakMap", "WeakSet"], "objects as keys", "give each object a number, and use a `Map` or a `Set`"),
    (&["Int8Array", "Int16Array", "Uint16Array", "Uint32Array", "Uint8ClampedArray"], "this typed array", "write `Int32Array` or `Uint8Array`"),
    (&["Error", "RangeError", "TypeError"], "an error as a value", "write `throw new Error(...)` in one statement"),
    (&["Map", "Set", "Int32Array", "Uint8Array"], "a built-in class as a value", "write `new` before it, and its arguments after it"),
    (&["Date", "performance", "setTimeout", "setInterval", "Promise"], "clocks and timers", "the machine has none"),
    (&["require", "module", "exports"], "CommonJS", "write `import` and `export`"),
    (&["process", "globalThis", "window", "document"], "the host's objects", "a program gets its input as the arguments of `main`"),
    (&["Math.random"], "`Math.random`", "import { makeRandom, randomBelow } from \"random\", make `const random = makeRandom(1)`, and write `randomBelow(random, n)` for a number below `n`"),
    (&["Number.MAX_SAFE_INTEGER", "Number.MAX_VALUE", "Number.POSITIVE_INFINITY"], "numbers above 2147483647", "write a large integer, such as `1e9`"),
    (&["Number.MIN_SAFE_INTEGER", "Number.NEGATIVE_INFINITY"], "numbers below -2147483648", "write one such as `-1e9`"),
    (&["Math", "console", "Array", "Number", "Boolean", "Object"], "a built-in object as a value", "call its function in an arrow: `(x) => Math.abs(x)`"),
];

/// The feature that a global name belongs to and a hint, if it is refused.
pub(super) fn refused(name: &str) -> Option<(&'static str, &'static str)> {
    let row = REFUSED.iter().find(|(names, ..)| names.contains(&name));
    row.map(|&(_, feature, hint)| (feature, hint))
}

/// The built-in classes other than `Array`.
const CLASSES: [(&str, Kinds); 4] = [
    ("Map", Kinds::MAP),
    ("Set", Kinds::SET),
    ("Int32Array", Kinds::INT32_ARRAY),
    ("Uint8Array", Kinds::UINT8_ARRAY),
];

fn function_names() -> impl Iterator<Item = &'static str> {
    let special = SPECIAL.iter().map(|&(name, _)| name);
    special.chain(FUNCTIONS.iter().map(|routine| routine.name))
}

impl Resolver<'_, '_> {
    /// The name of a global such as `Number` or `Math.abs`, unless the program shadows it. For a
    /// function of Node's modules it is a path such as `node:assert.strict.equal`.
    pub(super) fn global_name(&self, mut expression: ExpressionId) -> Option<String> {
        const MOST_MEMBERS: usize = 2;
        let mut members = String::new();
        for _ in 0..=MOST_MEMBERS {
            match (
                self.binding_of(expression),
                self.file.unparenthesised(expression),
            ) {
                (Some(Binding::Node(path)), _) => return Some(format!("{path}{members}")),
                (None, syntax::Expression::Name(name)) => {
                    return Some(format!("{}{members}", name.text));
                }
                (None, syntax::Expression::Field(owner, member)) => {
                    (expression, members) = (*owner, format!(".{}{members}", member.text));
                }
                _ => break,
            }
        }
        None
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
            (
                "console.log" | "console.info" | "console.debug" | "console.warn" | "console.error",
                _,
            ) => self.log(arguments),
            ("console.assert", [test, message @ ..]) => self.log_unless(*test, message),
            _ if let Some(call) = self.node_call(&name, arguments, span) => call,
            _ if !function_names().any(|known| known == name) => return Ok(None),
            _ => self.routine_call(&name, arguments, span),
        }))
    }

    fn routine_call(&mut self, name: &str, written: &[ExpressionId], span: Span) -> ExpressionKind {
        let class = CLASSES.iter().find(|(class, _)| name.contains(class));
        self.tree.constructed.extend(class.map(|&(_, kind)| kind));
        let arguments = match written {
            [source, rest @ ..] if name.starts_with("new ") => [self.iterable(*source)]
                .into_iter()
                .chain(self.items(rest))
                .collect(),
            [source, rest @ ..] if name.ends_with(".from") => {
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
        if let Some(routine) = routines::fitting(FUNCTIONS, name, &spreads).next() {
            return ExpressionKind::Routine(routine, arguments);
        }
        let hint = match SPECIAL.iter().find(|(special, _)| *special == name) {
            Some((_, wanted)) => format!("it takes {wanted}"),
            None => routines::usage(FUNCTIONS, name, 0),
        };
        self.refuse(span, format!("`{name}` cannot take these arguments"), hint);
        ExpressionKind::Invalid(arguments)
    }

    pub(super) fn construct(
        &mut self,
        class: ExpressionId,
        arguments: &[ExpressionId],
        span: Span,
    ) -> Result<ExpressionKind> {
        let class_span = self.file.span(class);
        if let Some(variable) = self.class_of(class) {
            return self.call_variable(variable, arguments, class_span);
        }
        let name = self.global_name(class).unwrap_or_default();
        let built_in = CLASSES.iter().find(|(own, _)| *own == name);
        match (&*name, built_in, arguments) {
            ("Array", ..) => return Ok(self.new_array(arguments)),
            // The argument's type tells whether it is the length or the items, as a receiver's
            // type tells which method is meant.
            (_, Some(&(_, kind)), &[only]) if Kinds::TYPED_ARRAYS.contains(kind) => {
                self.tree.constructed |= kind;
                let method = Name {
                    text: format!("new {name}").into(),
                    span: class_span,
                };
                let callee =
                    ExpressionKind::Read(LValue::Field(Box::new(self.iterable(only)), method));
                return Ok(ExpressionKind::Call(
                    Box::new(self.node(callee, class_span)),
                    Vec::new(),
                ));
            }
            (_, Some(_), _) => {
                return Ok(self.routine_call(&format!("new {name}"), arguments, span));
            }
            ("Object" | "Number" | "Boolean", ..) => {
                _ = self.unsupported(class_span, "this constructor", "write a literal")
            }
            _ if matches!(self.expression(class).kind, ExpressionKind::Invalid(_)) => {}
            _ => {
                let hint = "write a `class`, or call the function without `new`";
                self.refuse(class_span, "only a class can follow `new`", hint);
            }
        }
        Ok(ExpressionKind::Invalid(
            self.arguments_of_refused(arguments),
        ))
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
            syntax::Expression::New(callee, arguments)
            | syntax::Expression::Call(callee, arguments) => {
                (self.global_name(*callee)?, arguments)
            }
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
            None => self.node(ExpressionKind::Void, length.span),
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
            _ => {
                let items = self.expression(items);
                self.tree.iterated.insert(items.id);
                items
            }
        }
    }
}
