//! Reads the variables of compiled code out of a machine's frames.

use std::fmt::{self, Display};

use lambdaman_compiler::{SourceMap, SourceName, SourceVariable, Span};
use lambdaman_emulator::gcc::{FrameView, Machine, ValueView};

use super::{Level, Symbols};
use crate::terminal::printable;

/// A value of more pairs than this is left out of a call stack's row.
const BRIEF_PAIRS: usize = 3;

/// A variable of the source, and its value unless it has been optimised out.
#[derive(Clone, Copy)]
pub(crate) struct Binding<'a> {
    pub(crate) name: &'a str,
    pub(crate) definition: Span,
    pub(crate) value: Option<ValueView<'a>>,
}

/// The variables that a level's function has defined so far, and those of the functions around it
/// that it can still see. The map knows nothing of blocks, so one name may occur more than once.
pub(crate) fn locals<'a>(
    map: &'a SourceMap,
    machine: &'a Machine,
    level: &Level,
) -> Vec<Binding<'a>> {
    let (Some(function), Some(here)) = (level.frame.function.definition, level.frame.span) else {
        return Vec::new();
    };
    let frame = Symbols::Compiled(map).frame_of_call(machine, level.call);
    let held: Vec<_> = map.variables(level.address).collect();
    let binding = |name: SourceName<'a>| {
        let owner = name.owner.filter(|owner| owner.contains(function))?;
        let place = held.iter().rfind(|held| held.definition == name.definition);
        let value = place.and_then(|place| read(place, frame));
        let is_due = owner == function && name.definition.bytes().end <= here.bytes().start;
        (value.is_some() || is_due).then_some(Binding {
            name: name.name,
            definition: name.definition,
            value,
        })
    };
    let mut bindings: Vec<_> = map.names().filter_map(binding).collect();
    bindings.sort_by_key(|binding| (!function.contains(binding.definition), binding.definition));
    bindings.dedup_by_key(|binding| binding.definition);
    bindings
}

/// The variables of the whole program, the user's own first.
pub(crate) fn globals<'a>(map: &'a SourceMap, machine: &'a Machine) -> Vec<Binding<'a>> {
    let frames = std::iter::successors(Some(machine.frame()), |frame| frame.ancestor(1));
    let frame = frames
        .take_while(|frame| frame.ancestor(1).is_some())
        .last();
    let binding = |name: SourceName<'a>| {
        let place = map
            .globals()
            .find(|each| each.definition == name.definition);
        Binding {
            name: name.name,
            definition: name.definition,
            value: place.and_then(|place| read(&place, frame?)),
        }
    };
    // A function's definition is all of its text, and a variable's is just its name.
    let text = |span: Span| &map.sources().text(span.file())[span.bytes()];
    let names = map.names().filter(|name| name.owner.is_none());
    let names = names.filter(|name| text(name.definition) == name.name);
    let mut bindings: Vec<_> = names.map(binding).collect();
    bindings.sort_by_key(|binding| binding.definition);
    bindings
}

fn read<'a>(variable: &SourceVariable, frame: FrameView<'a>) -> Option<ValueView<'a>> {
    let value = frame.ancestor(variable.depth)?.slot(variable.slot)?;
    match variable.in_cell {
        true => value.as_pair()?.0.as_closure()?.1.slot(0),
        false => Some(value),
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

/// The precision is the most pairs to print.
impl Display for Binding<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} = ", printable(self.name))?;
        match self.value {
            Some(value) => value.fmt(out),
            None => out.write_str("<optimised out>"),
        }
    }
}
