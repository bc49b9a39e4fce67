//! What `print` shows and a breakpoint tests: a variable, or a part of one.

use std::cmp::Ordering::{self, Equal, Greater, Less};
use std::fmt::{self, Display};
use std::str::FromStr;

use anyhow::{Context, Result, bail};
use lambdaman_compiler::Span;
use lambdaman_emulator::gcc::{Machine, ValueView};
use lambdaman_emulator::ghc;

use super::processor::{Core, Processor};
use super::program::Program;
use crate::symbols::{self, Level};
use crate::terminal::printable;

/// Each comparison, and the orders that satisfy it.
const COMPARISONS: [(&str, &[Ordering]); 9] = [
    ("=", &[Equal]),
    ("==", &[Equal]),
    ("===", &[Equal]),
    ("!=", &[Less, Greater]),
    ("!==", &[Less, Greater]),
    ("<", &[Less]),
    ("<=", &[Less, Equal]),
    (">", &[Greater]),
    (">=", &[Greater, Equal]),
];

pub(super) struct Expression {
    name: String,
    /// The `a`s and `d`s of the `car`s and `cdr`s, outermost first.
    path: String,
}

pub(super) enum Reading<'a> {
    Value(ValueView<'a>),
    Bytes(Vec<u8>),
    /// The variable that is defined there has been optimised out.
    Missing(Span),
}

impl FromStr for Expression {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = text.replace(['(', ')'], " ");
        let mut words: Vec<_> = text.split_whitespace().collect();
        let name = words.pop().context("a variable is missing")?.into();
        let mut path = String::new();
        for word in words {
            let letters = word
                .strip_prefix('c')
                .and_then(|rest| rest.strip_suffix('r'));
            let letters = letters.filter(|letters| letters.trim_matches(['a', 'd']).is_empty());
            path += letters.context("an expression is a variable, under any `car`s and `cdr`s")?;
        }
        Ok(Self { name, path })
    }
}

impl Expression {
    pub(super) fn read<'a>(&self, processor: &'a Processor, level: &Level) -> Result<Reading<'a>> {
        let whole = match &processor.core {
            Core::Gcc(machine) => variable(&self.name, processor.program, machine, level)?,
            Core::Ghc(run) => {
                let bytes = bytes(&self.name, processor.program, run.processor(), level);
                let missing = || format!("`{}` is no register, [address] or variable", self.name);
                Reading::Bytes(bytes.with_context(missing)?)
            }
        };
        let half = |reading: Reading<'a>, letter| match reading {
            Reading::Missing(_) => Ok(reading),
            Reading::Value(value) if let Some((first, second)) = value.as_pair() => {
                Ok(Reading::Value(if letter == 'a' { first } else { second }))
            }
            other => bail!("{other} is not a pair"),
        };
        self.path.chars().rev().try_fold(whole, half)
    }
}

fn variable<'a>(
    name: &str,
    program: Program<'a>,
    machine: &'a Machine,
    level: &Level,
) -> Result<Reading<'a>> {
    let map = program.symbols.source_map();
    let map = map.context("machine code has no variables; try `info frames` or `info stacks`")?;
    let is_meant = |binding: &symbols::Binding| binding.name == name;
    let local = symbols::locals(map, machine, level)
        .into_iter()
        .find(is_meant);
    let binding = local.or_else(|| symbols::globals(map, machine).into_iter().find(is_meant));
    let binding = binding
        .with_context(|| format!("there is no variable `{name}` here, or it is not set yet"))?;
    Ok((binding.value).map_or(Reading::Missing(binding.definition), Reading::Value))
}

fn bytes(name: &str, program: Program, ghost: &ghc::Processor, level: &Level) -> Option<Vec<u8>> {
    let register = |name: &str| match name.trim_start_matches('$').to_lowercase().as_bytes() {
        b"pc" => Some(ghost.address()),
        &[letter @ b'a'..=b'h'] => Some(ghost.registers()[usize::from(letter - b'a')]),
        _ => None,
    };
    let variable = |name: &str| {
        let routine = program.symbols.frames(level.address).pop()?.function.name;
        let variables = program.ghost_assembly()?.variables();
        let named = |name: &str| variables.iter().find(|each| each.name() == name);
        let variable = named(&format!("{routine}.{name}")).or_else(|| named(name))?;
        Some(ghost.memory().get(variable.addresses())?.to_vec())
    };
    match name
        .strip_prefix('[')
        .and_then(|rest| rest.strip_suffix(']'))
    {
        Some(inner) => match inner.parse().ok().or_else(|| register(inner)) {
            Some(address) => Some(vec![ghost.memory()[usize::from(address)]]),
            None => variable(inner),
        },
        None => (register(name).map(|byte| vec![byte])).or_else(|| variable(name)),
    }
}

/// `EXPRESSION COMPARISON INTEGER`
pub(super) struct Condition {
    text: String,
    expression: Expression,
    orders: &'static [Ordering],
    integer: i32,
}

impl FromStr for Condition {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let parts = || {
            let rest = text.trim_end_matches(|c: char| c.is_ascii_digit() || c == '-');
            let expression = rest.trim_end().trim_end_matches(['=', '!', '<', '>']);
            let sign = rest[expression.len()..].trim_end();
            let &(_, orders) = COMPARISONS.iter().find(|&&(each, _)| each == sign)?;
            Some((expression, orders, text[rest.len()..].parse().ok()?))
        };
        let (expression, orders, integer) = parts().context("a condition looks like `n >= 3`")?;
        Ok(Self {
            text: printable(text),
            expression: expression.parse()?,
            orders,
            integer,
        })
    }
}

impl Condition {
    /// A pair or a closure differs from every integer, and is neither less nor greater.
    pub(super) fn holds(&self, processor: &Processor, level: &Level) -> Result<bool> {
        let integer = match self.expression.read(processor, level)? {
            Reading::Value(value) => value.as_integer(),
            Reading::Bytes(bytes) => bytes.first().map(|&byte| byte.into()),
            Reading::Missing(_) => bail!("`{}` is optimised out", self.expression.name),
        };
        Ok(match integer {
            Some(integer) => self.orders.contains(&integer.cmp(&self.integer)),
            None => self.orders == [Less, Greater],
        })
    }
}

impl Display for Condition {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.text)
    }
}

/// The precision is the most pairs to print.
impl Display for Reading<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Value(value) => value.fmt(out),
            Self::Bytes(bytes) => {
                let bytes: Vec<_> = bytes.iter().map(u8::to_string).collect();
                out.write_str(&bytes.join(" "))
            }
            Self::Missing(_) => out.write_str("<optimised out>"),
        }
    }
}
