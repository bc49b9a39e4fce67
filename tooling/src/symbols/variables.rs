//! Reads the variables of compiled code out of a machine's frames.

use std::cmp::Reverse;
use std::fmt::{self, Display};

use lambdaman_compiler::{SourceMap, SourceName, SourceValue, SourceVariable, Span};
use lambdaman_emulator::gcc::{FrameView, Machine};
use rustc_hash::FxHashSet;

use super::{CallStack, Level, Symbols};
use crate::text::printable;

/// A value of more pairs than this is left out of a call stack's row.
const BRIEF_PAIRS: usize = 3;

/// A row names no more than this many variables.
const SHOWN_VARIABLES: usize = 5;

/// A variable of the source, and its value unless it has been optimised out.
#[derive(Clone, Copy)]
pub(crate) struct Binding<'a> {
    pub(crate) name: &'a str,
    pub(crate) definition: Span,
    pub(crate) value: Option<SourceValue<'a>>,
}

/// The variables in scope at a level, in the order of their definitions, without those that
/// others hide.
pub(crate) fn locals<'a>(
    map: &'a SourceMap,
    machine: &'a Machine,
    level: &Level,
) -> Vec<Binding<'a>> {
    locals_named(map, machine, level, None)
}

/// The local of this name, or else the global.
pub(crate) fn variable<'a>(
    map: &'a SourceMap,
    machine: &'a Machine,
    level: &Level,
    name: &str,
) -> Option<Binding<'a>> {
    let local = locals_named(map, machine, level, Some(name)).pop();
    local.or_else(|| globals_named(map, machine, Some(name)).into_iter().next())
}

fn locals_named<'a>(
    map: &'a SourceMap,
    machine: &'a Machine,
    level: &Level,
    wanted: Option<&str>,
) -> Vec<Binding<'a>> {
    let Some(here) = level.frame.span else {
        return Vec::new();
    };
    let frame = Symbols::Compiled(map).frame_of_call(machine, level.call);
    let held = map.variables(level.address);
    let held: Vec<_> = held
        .filter(|variable| variable.level == level.inlined_calls)
        .collect();
    let binding = |name: SourceName<'a>| {
        let place = held.iter().rfind(|held| is_named(held, &name));
        Binding {
            name: name.name,
            definition: name.definition,
            value: place.and_then(|place| read(map, place, frame)),
        }
    };
    let is_in_scope = |name: &SourceName| name.scope.is_some_and(|scope| scope.contains(here));
    let is_local = |name: &SourceName| is_in_scope(name) && is_variable(map, name, wanted);
    let mut bindings: Vec<_> = map.names().filter(is_local).map(binding).collect();
    bindings.sort_by_key(|binding| Reverse(binding.definition));
    let mut seen = FxHashSet::default();
    bindings.retain(|binding| seen.insert(binding.name));
    bindings.reverse();
    bindings
}

/// The variables of the whole program, the user's own first. A slot holds 0 until it is set, so
/// while the top level is still at work, those that hold 0 are left out.
pub(crate) fn globals<'a>(map: &'a SourceMap, machine: &'a Machine) -> Vec<Binding<'a>> {
    globals_named(map, machine, None)
}

fn globals_named<'a>(
    map: &'a SourceMap,
    machine: &'a Machine,
    wanted: Option<&str>,
) -> Vec<Binding<'a>> {
    let frames = std::iter::successors(Some(machine.frame()), |frame| frame.ancestor(1));
    let frame = frames
        .take_while(|frame| frame.ancestor(1).is_some())
        .last();
    let binding = |name: SourceName<'a>| {
        let place = map.globals().find(|global| is_named(global, &name));
        Binding {
            name: name.name,
            definition: name.definition,
            value: place.and_then(|place| read(map, &place, frame?)),
        }
    };
    let names = map
        .names()
        .filter(|name| name.scope.is_none() && is_variable(map, name, wanted));
    let mut bindings: Vec<_> = names.map(binding).collect();
    let is_early = CallStack::of_machine(&Symbols::Compiled(map), machine).is_at_top_level();
    bindings.retain(|binding| {
        !is_early || binding.value.and_then(|value| value.view().as_integer()) != Some(0)
    });
    bindings.sort_by_key(|binding| binding.definition);
    bindings
}

/// A variable's definition spans just its name. That of a function spans its whole text, and that
/// of a name which the compiler made spans unrelated text. If one is `wanted`, no other counts.
fn is_variable(map: &SourceMap, name: &SourceName, wanted: Option<&str>) -> bool {
    if wanted.is_some_and(|wanted| wanted != name.name) {
        return false;
    }
    let SourceName {
        name, definition, ..
    } = *name;
    let text = &map.sources().text(definition.file())[definition.bytes()];
    text == name || (name == "this" && text.contains(name))
}

fn is_named(variable: &SourceVariable, name: &SourceName) -> bool {
    (variable.definition, variable.name) == (name.definition, name.name)
}

fn read<'a>(
    map: &'a SourceMap,
    variable: &SourceVariable,
    frame: FrameView<'a>,
) -> Option<SourceValue<'a>> {
    let held = frame.ancestor(variable.depth)?.slot(variable.slot)?;
    let view = if variable.in_cell {
        map.cell_contents(held)?
    } else {
        held
    };
    Some(map.value(view, Some(variable.definition)))
}

impl CallStack<'_> {
    /// "#1  walk (n = 3) at bot.lm:12"
    pub(crate) fn describe(&self, level: &Level, variables: &[Binding]) -> String {
        let Level { number, frame, .. } = level;
        let held: Vec<_> = variables.iter().filter_map(Binding::brief).collect();
        let held = match held.len() {
            0 => String::new(),
            1..=SHOWN_VARIABLES => format!(" ({})", held.join(", ")),
            _ => format!(" ({}, ...)", held[..SHOWN_VARIABLES].join(", ")),
        };
        let place = self.symbols.place(frame, level.address);
        let inlined = if frame.inlined { ", inlined" } else { "" };
        format!("#{number:<2} {}{held} at {place}{inlined}", frame.function)
    }
}

impl Binding<'_> {
    /// Whether [`brief`](Self::brief) shows the whole value.
    pub(crate) fn is_short(&self) -> bool {
        !format!("{self:.BRIEF_PAIRS$}").ends_with("(cut short)")
    }

    /// "n = 3" or "items = ...", if the value is known.
    pub(crate) fn brief(&self) -> Option<String> {
        self.value.map(|_| match self.is_short() {
            true => self.to_string(),
            false => format!("{} = ...", printable(self.name)),
        })
    }
}

/// The names in a value come from the user's files, so they are made printable.
pub(crate) fn write_value(out: &mut fmt::Formatter<'_>, value: SourceValue) -> fmt::Result {
    let text = match out.precision() {
        Some(parts) => format!("{value:.parts$}"),
        None => value.to_string(),
    };
    out.write_str(&printable(&text))
}

/// The precision is the most pairs to print.
impl Display for Binding<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} = ", printable(self.name))?;
        match self.value {
            Some(value) => write_value(out, value),
            None => out.write_str("<optimised out>"),
        }
    }
}
