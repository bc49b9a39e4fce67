//! What ties compiled code to its source, for fault reports, debuggers and profilers.

mod entry_points;
mod layout;
mod recorder;
pub(crate) mod shape;
mod statements;
mod stored;
mod value;

use lambdaman_emulator::gcc::Address;
use rustc_hash::FxHashMap;

pub use self::layout::SourceArray;
pub(crate) use self::layout::{NULL_MARKER, UNDEFINED_MARKER};
pub(crate) use self::recorder::Recorder;
pub use self::statements::SourceStatements;
pub use self::stored::SourceMapError;
use self::stored::{CodePoint, Extent, VariableSlot};
pub(crate) use self::stored::{CodePointId, Tables};
pub(crate) use self::value::LOG_PLACEHOLDER;
pub use self::value::SourceValue;
use crate::source::{FileId, SourceFile, Sources, Span};

/// The source of each instruction of a compiled program, and where its variables live.
///
/// Every entry of the machine's control stack, join or return, is a call, made by the instruction
/// just before the entry's address. A tail call leaves none. A function that was called by `SEL`
/// runs in its caller's frame.
#[derive(Clone, Debug)]
pub struct SourceMap {
    sources: Sources,
    files: Vec<FileId>,
    tables: Box<Tables>,
    /// Each function's index in the table of recursions.
    recursions: FxHashMap<Span, usize>,
}

/// A function of the source, stopped at some place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct SourceFrame<'a> {
    /// The function's name. Those of the compiler's own routines are in angle brackets.
    pub function: &'a str,
    /// Where the function is defined, which tells it from its namesakes.
    pub definition: Option<Span>,
    /// What it is doing. The compiler's own routines have no source.
    pub span: Option<Span>,
    /// Whether it was inlined into the next frame out.
    pub inlined: bool,
}

/// A variable of the source, and the slot that holds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SourceVariable<'a> {
    /// Its name.
    pub name: &'a str,
    /// Where it is defined.
    pub definition: Span,
    /// Which of the instruction's [frames](SourceMap::frames) it belongs to; 0 for a global.
    pub level: usize,
    /// How many parents up its frame is: from the current one, or 0 for the global frame itself.
    pub depth: u32,
    /// Its slot in that frame.
    pub slot: u32,
    /// Whether the slot holds a pair of closures, in slot 0 of whose frame the value is.
    pub in_cell: bool,
}

/// A function or a variable that the source defines, whether or not anything is left of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SourceName<'a> {
    /// The name.
    pub name: &'a str,
    /// Where it is defined.
    pub definition: Span,
    /// The text in which it can be used, if it is a local variable.
    pub scope: Option<Span>,
}

/// A function's recursion, of which the optimiser has made a loop or fewer calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SourceRecursion {
    /// What each call does first, whether or not it is still a call.
    pub opening: Span,
    /// Whether calls were inlined into each other, which may have folded some of them away.
    pub is_merged: bool,
}

/// A deliberate fault, such as a failed assertion.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SourceFailure<'a> {
    /// What went wrong.
    pub message: &'a str,
    /// Whether the value to blame is on the data stack, just beneath the faulting `CAR`'s operand.
    pub has_culprit: bool,
}

impl SourceMap {
    pub(crate) fn new(sources: &Sources, tables: Tables) -> Self {
        Self::with_files(sources.files().cloned(), tables)
    }

    fn with_files(files: impl Iterator<Item = SourceFile>, tables: Tables) -> Self {
        let mut sources = Sources::default();
        let files = files.map(|file| sources.add(file)).collect();
        let recursions = FxHashMap::default();
        let mut map = Self {
            sources,
            files,
            tables: Box::new(tables),
            recursions,
        };
        let recursions = map.tables.recursions.iter().enumerate().rev();
        map.recursions = recursions
            .map(|(index, found)| (map.span(found.extent), index))
            .collect();
        map
    }

    /// The texts that the spans refer to.
    pub fn sources(&self) -> &Sources {
        &self.sources
    }

    /// The function that an instruction comes from, then each one that it was inlined into.
    pub fn frames(&self, address: Address) -> impl Iterator<Item = SourceFrame<'_>> {
        self.places(address).map(|place| {
            let function = &self.tables.functions[place.function as usize];
            SourceFrame {
                function: &function.name,
                definition: function.extent.map(|extent| self.span(extent)),
                span: place.extent.map(|extent| self.span(extent)),
                inlined: place.caller.is_some(),
            }
        })
    }

    /// The source-level call stack, innermost first, from the address of the running instruction
    /// and those of the control stack's entries, top first.
    pub fn call_stack(
        &self,
        address: Address,
        entries: impl IntoIterator<Item = Address>,
    ) -> impl Iterator<Item = SourceFrame<'_>> {
        let calls = entries.into_iter().map(|next| next.wrapping_sub(1));
        std::iter::once(address)
            .chain(calls)
            .flat_map(|address| self.frames(address))
    }

    /// The address at which each function's own code starts, in order, with its name.
    pub fn entries(&self) -> impl Iterator<Item = (Address, &str)> {
        let name = |function: u32| self.tables.functions[function as usize].name.as_str();
        self.tables
            .entries
            .iter()
            .map(move |&(address, function)| (address, name(function)))
    }

    /// The local variables in scope that slots hold when an instruction is about to run. Any others
    /// have been optimised out. For a call further up the stack, ask about its calling instruction.
    pub fn variables(&self, address: Address) -> impl Iterator<Item = SourceVariable<'_>> {
        let locals = self.tables.locals.iter();
        locals
            .filter(move |(range, _)| range.contains(&address))
            .filter_map(move |(_, location)| {
                let mut places = self.places(address).enumerate();
                let (level, place) = places.find(|(_, place)| place.caller == location.caller)?;
                let is_in_scope = self
                    .span(location.scope?)
                    .contains(self.span(place.extent?));
                is_in_scope.then(|| self.variable(location, level))
            })
    }

    /// The variables in the global frame, which is the only child of the entry frame.
    pub fn globals(&self) -> impl Iterator<Item = SourceVariable<'_>> {
        self.tables
            .globals
            .iter()
            .map(|location| self.variable(location, 0))
    }

    /// All that the program defines and might use, what has been optimised out included.
    pub fn names(&self) -> impl Iterator<Item = SourceName<'_>> {
        self.tables.names.iter().map(|name| SourceName {
            name: &name.text,
            definition: self.span(name.extent),
            scope: name.scope.map(|extent| self.span(extent)),
        })
    }

    /// What a fault at this address means, if it is deliberate.
    pub fn failure(&self, address: Address) -> Option<SourceFailure<'_>> {
        let failure = self.stored_failure(address)?;
        Some(SourceFailure {
            message: &failure.message,
            has_culprit: failure.has_culprit,
        })
    }

    fn stored_failure(&self, address: Address) -> Option<&stored::Failure> {
        let failures = &self.tables.failures;
        failures.get(
            failures
                .binary_search_by_key(&address, |failure| failure.address)
                .ok()?,
        )
    }

    /// Whether the optimiser has been at the code, so that it may do less than the source says.
    pub fn is_optimised(&self) -> bool {
        self.tables.optimised
    }

    /// The recursion of the function with this definition, if the optimiser has reshaped it.
    pub fn recursion(&self, definition: Span) -> Option<SourceRecursion> {
        let found = &self.tables.recursions[*self.recursions.get(&definition)?];
        Some(SourceRecursion {
            opening: self.span(found.opening),
            is_merged: found.merged,
        })
    }

    /// If this level of an instruction's [frames](Self::frames) is in a copy of an unrolled loop's
    /// body, how many rounds come between that copy and the loop's own test.
    pub fn round(&self, address: Address, level: usize) -> Option<usize> {
        let round = self.places(address).next()?.round?;
        (level < round.levels).then_some(round.number)
    }

    fn places(&self, address: Address) -> impl Iterator<Item = &CodePoint> {
        let place = |index: Option<&CodePointId>| self.tables.places.get(*index? as usize);
        let innermost = place(self.tables.instructions.get(address as usize));
        std::iter::successors(innermost, move |inner| place(inner.caller.as_ref()))
    }

    fn variable<'a>(&self, location: &'a VariableSlot, level: usize) -> SourceVariable<'a> {
        SourceVariable {
            name: &location.name,
            definition: self.span(location.extent),
            level,
            depth: location.depth,
            slot: location.slot,
            in_cell: location.in_cell,
        }
    }

    fn span(&self, Extent(file, start, end): Extent) -> Span {
        Span::new(self.files[file], start..end)
    }
}
