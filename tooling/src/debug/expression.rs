//! What `print` shows and a breakpoint tests: a variable, or a part of one.

use std::fmt::{self, Display};
use std::str::FromStr;

use anyhow::{Context, Result, bail, ensure};
use lambdaman_compiler::{SourceValue, Span};
use lambdaman_emulator::gcc::Machine;
use lambdaman_emulator::ghc;

use super::processor::{Core, Processor};
use super::program::Program;
use crate::symbols::{self, Level};
use crate::text::counted;

/// Longer values are cut short in messages.
const QUOTED_PAIRS: usize = 8;

pub(super) struct Expression {
    /// A variable, and then any `[index]`es and `.field`s.
    word: String,
    /// The functions that are applied to it, outermost first.
    accessors: Vec<String>,
}

pub(super) enum Evaluated<'a> {
    Value(SourceValue<'a>),
    Bytes(Vec<u8>),
    Length(usize),
    /// The variable that is defined there has been optimised out.
    Missing(Span),
}

impl FromStr for Expression {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = text.replace(['(', ')'], " ");
        let mut accessors = Vec::from_iter(text.split_whitespace().map(String::from));
        let word = accessors.pop().context("a variable is missing")?;
        ensure!(
            word.parse::<i32>().is_err(),
            "an expression is a variable, with any `[index]`, `.field` or accessors, and has no arithmetic"
        );
        Ok(Self { word, accessors })
    }
}

impl Expression {
    pub(super) fn read<'a>(
        &self,
        processor: &'a Processor,
        level: &Level,
    ) -> Result<Evaluated<'a>> {
        let whole = Scope { processor, level }.read(&self.word)?;
        self.accessors
            .iter()
            .try_rfold(whole, |value, name| value.accessed_by(name))
    }

    /// The names that its variable may have, longest first.
    pub(super) fn variables(&self) -> impl Iterator<Item = &str> {
        variable_ends(&self.word)
            .into_iter()
            .rev()
            .map(|end| &self.word[..end])
    }

    /// Its value, if that is an integer.
    pub(super) fn integer(&self, processor: &Processor, level: &Level) -> Result<Option<i32>> {
        self.read(processor, level)?.integer(&self.word)
    }
}

/// Where a word's variable may end. In Lisp and in assembly, a name may have dots in it.
fn variable_ends(word: &str) -> Vec<usize> {
    let cuts = word.match_indices(['[', '.']).map(|(cut, _)| cut);
    cuts.filter(|&cut| cut > 0).chain([word.len()]).collect()
}

/// Where names are looked up.
struct Scope<'a, 'l> {
    processor: &'a Processor<'a>,
    level: &'l Level<'l>,
}

impl<'a> Scope<'a, '_> {
    fn read(&self, word: &str) -> Result<Evaluated<'a>> {
        let (mut evaluated, mut rest) = self.head(word)?;
        while !rest.is_empty() {
            if let Some((index, after)) =
                rest.strip_prefix('[').and_then(|rest| rest.split_once(']'))
            {
                (evaluated, rest) = (evaluated.element(self.index(index)?)?, after);
            } else if let Some(field) = rest.strip_prefix('.') {
                let (field, after) = field.split_at(field.find(['[', '.']).unwrap_or(field.len()));
                (evaluated, rest) = (evaluated.field(field)?, after);
            } else {
                bail!("`{rest}` is no `[index]`");
            }
        }
        Ok(evaluated)
    }

    /// The variable that a word starts with, and what follows it.
    fn head<'w>(&self, word: &'w str) -> Result<(Evaluated<'a>, &'w str)> {
        let ends = variable_ends(word);
        let until = |&end: &usize| Ok((self.named(&word[..end])?, &word[end..]));
        let longest = ends.iter().rev().map(until).find(Result::is_ok);
        longest.unwrap_or_else(|| until(&ends[0]))
    }

    fn index(&self, text: &str) -> Result<i32> {
        if let Ok(index) = text.parse() {
            return Ok(index);
        }
        let index = self.named(text)?.integer(text)?;
        index.with_context(|| format!("the index `{text}` is not an integer"))
    }

    fn named(&self, name: &str) -> Result<Evaluated<'a>> {
        let Processor { program, core, .. } = self.processor;
        match core {
            Core::Gcc(machine) => variable(name, *program, machine, self.level),
            Core::Ghc(run) => bytes(name, *program, run.processor(), self.level)
                .map(Evaluated::Bytes)
                .with_context(|| format!("`{name}` is no register, [address] or variable")),
        }
    }
}

impl Evaluated<'_> {
    fn integer(self, name: &str) -> Result<Option<i32>> {
        Ok(match self {
            Self::Value(value) => value.view().as_integer(),
            Self::Bytes(bytes) => bytes.first().map(|&byte| byte.into()),
            Self::Length(length) => length.try_into().ok(),
            Self::Missing(_) => bail!("`{name}` is optimised out"),
        })
    }

    /// Applies `car`, `cadr` or their like, or a function of the program that only takes a part.
    fn accessed_by(self, name: &str) -> Result<Self> {
        let value = match self {
            Self::Missing(_) => return Ok(self),
            Self::Value(value) => value,
            other => bail!("{other} is not a pair"),
        };
        let letters = name
            .strip_prefix('c')
            .and_then(|rest| rest.strip_suffix('r'));
        let part = match letters.filter(|letters| letters.trim_matches(['a', 'd']).is_empty()) {
            Some(letters) => letters.chars().try_rfold(value, |value, letter| Some(value.halves()?[usize::from(letter == 'd')])),
            None => value.accessed_by(name).with_context(|| {
                format!("`{name}` is no accessor: the debugger applies only `car`, `cdr` and functions that are made of those")
            })?,
        };
        part.map(Self::Value)
            .with_context(|| format!("{value:.QUOTED_PAIRS$} has no `{name}`"))
    }

    fn element(self, index: i32) -> Result<Self> {
        let below = |length: usize| {
            let elements = counted(length as u64, "element");
            ensure!(
                (0..length as i64).contains(&index.into()),
                "there is no index {index} among {elements}"
            );
            Ok(index as usize)
        };
        match self {
            Self::Missing(_) => Ok(self),
            Self::Bytes(bytes) => Ok(Self::Bytes(vec![bytes[below(bytes.len())?]])),
            Self::Value(value) if let Some(length) = value.length() => {
                let element = value.element(below(length)?);
                element
                    .map(Self::Value)
                    .context("this element has never been assigned")
            }
            other => bail!("{other:.QUOTED_PAIRS$} is not an array or a list"),
        }
    }

    fn field(self, name: &str) -> Result<Self> {
        let found = match self {
            Self::Missing(_) => return Ok(self),
            Self::Value(value) if name == "length" && value.field(name).is_none() => {
                value.length().map(Self::Length)
            }
            Self::Value(value) => value.field(name).map(Self::Value),
            _ => None,
        };
        found
            .with_context(|| format!("{self:.QUOTED_PAIRS$} is not known to have a field `{name}`"))
    }
}

fn variable<'a>(
    name: &str,
    program: Program<'a>,
    machine: &'a Machine,
    level: &Level,
) -> Result<Evaluated<'a>> {
    let map = program.symbols.source_map();
    let map = map.context("machine code has no variables; try `info frames` or `info stacks`")?;
    let binding = symbols::variable(map, machine, level, name)
        .with_context(|| format!("there is no variable `{name}` here, or it is not set yet"))?;
    Ok((binding.value).map_or(Evaluated::Missing(binding.definition), Evaluated::Value))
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
        let named = |name: &str| variables.iter().find(|variable| variable.name() == name);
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

/// The precision is the most pairs to print.
impl Display for Evaluated<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Value(value) => symbols::write_value(out, *value),
            Self::Bytes(bytes) => {
                let bytes: Vec<_> = bytes.iter().map(u8::to_string).collect();
                out.write_str(&bytes.join(" "))
            }
            Self::Length(length) => write!(out, "{length}"),
            Self::Missing(_) => out.write_str("<optimised out>"),
        }
    }
}
