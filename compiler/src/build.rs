//! From the IR to GCC code and its source map, and the options for that.

use std::fmt::Write;

use lambdaman_emulator::gcc::{self, Instruction};

use crate::diagnostic::Diagnostic;
use crate::passes::{self, Selection};
use crate::source::Sources;
use crate::source_map::SourceMap;
use crate::{backend, ir};

/// How to compile. The default runs every pass.
#[derive(Clone, Debug, Default)]
pub struct Options {
    selection: Selection,
}

/// A name that is not among the [`passes`](crate::passes()).
#[derive(Debug, thiserror::Error)]
#[error("there is no pass called `{0}`")]
pub struct UnknownPass(String);

impl Options {
    /// Runs no pass. Tail calls are still proper, and closures keep only what they mention.
    pub fn unoptimised() -> Self {
        let mut options = Self::default();
        options.selection.disabled.extend(pass_names());
        options
    }

    /// Switches a pass off.
    pub fn without(mut self, pass: &str) -> Result<Self, UnknownPass> {
        self.selection.disabled.push(find(pass, pass_names())?);
        Ok(self)
    }

    /// Keeps the IR as text for [`Build::dumps`]: after each run of a pass, or as it is at the stage
    /// `lowered` (from the front end) or `optimised` (for the back end).
    pub fn dumping(mut self, stage: &str) -> Result<Self, UnknownPass> {
        let stages = pass_names().chain([passes::LOWERED, passes::OPTIMISED]);
        self.selection.dumped.push(find(stage, stages)?);
        Ok(self)
    }

    /// Checks the IR after each pass, to find a pass that breaks it.
    pub fn checking(mut self) -> Self {
        self.selection.checked = true;
        self
    }
}

fn pass_names() -> impl Iterator<Item = &'static str> {
    let current = passes::passes().iter().map(|pass| pass.name());
    current.chain(passes::REMOVED)
}

fn find<'a>(name: &str, mut known: impl Iterator<Item = &'a str>) -> Result<&'a str, UnknownPass> {
    let found = known.find(|&known| known == name);
    found.ok_or_else(|| UnknownPass(name.to_owned()))
}

/// A compiled program.
#[derive(Clone, Debug)]
pub struct Build {
    instructions: Vec<Instruction>,
    source_map: SourceMap,
    pub(crate) warnings: Vec<Diagnostic>,
    dumps: Vec<(&'static str, String)>,
}

impl Build {
    /// The code. There is never more than the machine can hold.
    pub fn instructions(&self) -> &[Instruction] {
        &self.instructions
    }

    /// The code as the organisers' simulator reads it, with functions and failures named in comments.
    pub fn text(&self) -> String {
        let mut entries = self.source_map.entries().peekable();
        let mut text = String::new();
        for (address, instruction) in (0..).zip(&self.instructions) {
            let entry =
                std::iter::from_fn(|| entries.next_if(|&(start, _)| start == address)).last();
            let failure = self.source_map.failure(address);
            let (name, code) = (entry.map(|(_, name)| name), instruction.to_string());
            let _ = match name.or(failure.map(|failure| failure.message)) {
                Some(comment) => writeln!(text, "{code:15} ; {}", printable(comment)),
                None => writeln!(text, "{code}"),
            };
        }
        text
    }

    /// Where each instruction comes from.
    pub fn source_map(&self) -> &SourceMap {
        &self.source_map
    }

    /// Likely mistakes in the source.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// The stages that [`Options::dumping`] asked for, in order, each with its name. The text is for
    /// people, and its form may change.
    pub fn dumps(&self) -> impl Iterator<Item = (&str, &str)> {
        self.dumps
            .iter()
            .map(|(stage, text)| (*stage, text.as_str()))
    }
}

/// Comments may hold only ASCII.
fn printable(text: &str) -> String {
    text.replace(|character| !(' '..='~').contains(&character), "?")
}

/// Compiles what a front end has lowered.
pub(crate) fn generate(
    mut program: ir::Program,
    sources: &Sources,
    options: &Options,
) -> Result<Build, Diagnostic> {
    let span = program.debug.names[program.functions[program.entry].name].span;
    // A front end leaves the blocks scattered in memory. Passes walk a fresh copy faster.
    program.functions = program.functions.to_vec();
    let selection = &options.selection;
    let dumps = passes::optimise(&mut program, selection).map_err(|problem| {
        Diagnostic::error(span, format!("a fault in the compiler: {problem}"))
            .with_hint("switching that pass off should get round it")
    })?;
    let (instructions, tables) = backend::generate(program, selection.back_end());
    let (count, limit) = (instructions.len(), gcc::MAX_INSTRUCTIONS);
    if count > limit {
        let message =
            format!("the program needs {count} instructions, and the machine holds {limit}");
        return Err(Diagnostic::error(span, message));
    }
    Ok(Build {
        instructions,
        source_map: SourceMap::new(sources, tables),
        warnings: Vec::new(),
        dumps,
    })
}
