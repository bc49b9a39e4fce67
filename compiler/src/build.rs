//! From the IR to GCC code and its source map, and the options for that.

use std::fmt::Write;

use lambdaman_emulator::gcc::{self, Address, Instruction};

use crate::columns::with_comment;
use crate::diagnostic::Diagnostic;
use crate::passes::{self, LOWERED, OPTIMISED, REMARKS, Selection};
use crate::source::{Sources, Span};
use crate::source_map::SourceMap;
use crate::{backend, ir};

pub(crate) const EXPANDED: &str = "expanded";
const LABELLED: &str = "labelled";

/// How to compile. The default runs every pass.
#[derive(Clone, Debug, Default)]
pub struct Options {
    selection: Selection,
    /// The one function that dumps show.
    pub(crate) function: Option<String>,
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

    /// Keeps a stage as text for [`Build::dumps`]. The name of a pass gives the IR after each of its
    /// runs. The other stages are:
    ///
    /// - `expanded`: Lisp source after its macros;
    /// - `lowered` and `optimised`: the IR from the front end, and for the back end;
    /// - `remarks`: what was and was not inlined, fused or unrolled, and why;
    /// - `labelled`: the code as assembly, with names and source lines.
    pub fn dumping(mut self, stage: &str) -> Result<Self, UnknownPass> {
        let stages = pass_names().chain([EXPANDED, LOWERED, OPTIMISED, REMARKS, LABELLED]);
        self.selection.dumped.push(find(stage, stages)?);
        Ok(self)
    }

    /// Limits the dumps to one function, and those defined inside it. If the file has no `main`, or
    /// the function has no code of its own there, the program that is built only returns it.
    pub fn limited_to(mut self, function: &str) -> Self {
        self.function = Some(function.to_owned());
        self
    }

    pub(crate) fn dumps(&self, stage: &str) -> bool {
        self.selection.dumped.contains(&stage)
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
    pub(crate) dumps: Vec<(&'static str, String)>,
    /// Whether the function that the dumps are limited to has code of its own.
    pub(crate) has_function: bool,
}

impl Build {
    /// The code. There is never more than the machine can hold.
    pub fn instructions(&self) -> &[Instruction] {
        &self.instructions
    }

    /// The code as the organisers' simulator reads it, with functions and failures named in comments.
    pub fn text(&self) -> String {
        let mut comments = self.comments().peekable();
        let mut text = String::new();
        for (address, instruction) in (0..).zip(&self.instructions) {
            let _ = match comments.next_if(|&(at, _)| at == address) {
                Some((_, comment)) => writeln!(text, "{}", with_comment(instruction, comment)),
                None => writeln!(text, "{instruction}"),
            };
        }
        text
    }

    /// The name of each function and the message of each failure, by address.
    pub(crate) fn comments(&self) -> impl Iterator<Item = (Address, &str)> {
        let mut entries = self.source_map.entries().peekable();
        (0..self.instructions.len() as Address).filter_map(move |address| {
            let entry =
                std::iter::from_fn(|| entries.next_if(|&(start, _)| start == address)).last();
            entry.or_else(|| Some((address, self.source_map.failure(address)?.message)))
        })
    }

    /// Says that this is one function alone, and takes the remarks on what the `whole` program has
    /// made of it.
    pub(crate) fn stand_in_for(&mut self, whole: Self, function: &str) {
        self.dumps.retain(|&(stage, _)| stage != REMARKS);
        (self.dumps).extend(
            whole
                .dumps
                .into_iter()
                .filter(|&(stage, _)| stage == REMARKS),
        );
        let message = format!(
            "`{function}` is inlined or unused in the program, so it is compiled alone here"
        );
        let mut names = self.source_map.names();
        let name = names.find(|name| name.name == function && name.scope.is_none());
        let warning = name.map(|name| {
            let (file, start) = (name.definition.file(), name.definition.bytes().start);
            Diagnostic::warning(Span::new(file, start..start), message)
        });
        self.warnings.extend(warning);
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
    let filter = ir::Filter::new(options.function.as_deref(), &program, sources);
    let dumps = passes::optimise(&mut program, selection, sources, &filter).map_err(|problem| {
        Diagnostic::error(span, format!("a fault in the compiler: {problem}"))
            .with_hint("switching that pass off should get round it")
    })?;
    let (instructions, tables, symbols) = backend::generate(&mut program, selection.back_end());
    let (count, limit) = (instructions.len(), gcc::MAX_INSTRUCTIONS);
    if count > limit {
        let message =
            format!("the program needs {count} instructions, and the machine holds {limit}");
        return Err(Diagnostic::error(span, message));
    }
    let mut build = Build {
        instructions,
        source_map: SourceMap::new(sources, tables),
        warnings: Vec::new(),
        dumps,
        has_function: program
            .function_ids()
            .any(|id| filter.has_name(id, &program)),
    };
    if options.dumps(LABELLED) {
        let text = backend::labelled(&build, &program, &symbols, &filter);
        build.dumps.push((LABELLED, text));
    }
    Ok(build)
}

/// The costs of the functions that a program makes closures of, and the source of their addresses.
pub(crate) fn measure(
    mut program: ir::Program,
    sources: &Sources,
    options: &Options,
) -> Option<(SourceMap, Vec<backend::ProcedureCost>)> {
    let filter = ir::Filter::new(None, &program, sources);
    passes::optimise(&mut program, &options.selection, sources, &filter).ok()?;
    let settings = backend::Settings {
        measures: true,
        ..options.selection.back_end()
    };
    let (_, tables, symbols) = backend::generate(&mut program, settings);
    Some((SourceMap::new(sources, tables), symbols.costs))
}
