//! Sends a file to the one reader that its language has.

use lambdaman_emulator::gcc::Instruction;

use crate::assembler::{Assembly, GhostAssembly, assemble_gcc, assemble_ghost};
use crate::build::{self, Build, EXPANDED, Options};
use crate::diagnostic::Diagnostic;
use crate::frontend::Checked;
use crate::ir::Program;
use crate::language::Language;
use crate::lisp::TestSuite;
use crate::source::{FileId, Loader, Sources};
use crate::{javascript, lisp};

/// A program in any language, turned into machine code.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Translation {
    /// Lisp or JavaScript, compiled for Lambda-Man.
    Compiled(Box<Build>),
    /// GCC text, assembled for Lambda-Man.
    Gcc(Assembly<Instruction>),
    /// A ghost.
    Ghost(Box<GhostAssembly>),
}

impl Translation {
    /// Likely mistakes in the source.
    pub fn warnings(&self) -> &[Diagnostic] {
        match self {
            Self::Compiled(build) => build.warnings(),
            Self::Gcc(code) => code.warnings(),
            Self::Ghost(ghost) => ghost.code().warnings(),
        }
    }
}

/// Compiles or assembles `file`, whichever its [language](Language::of) calls for.
///
/// `options` go to [`compile`], and `definitions` to the [assembler](assemble_ghost).
///
/// # Errors
///
/// Every mistake that was found.
pub fn translate(
    sources: &mut Sources,
    file: FileId,
    expected: Language,
    loader: &dyn Loader,
    options: &Options,
    definitions: &[String],
) -> Result<Translation, Vec<Diagnostic>> {
    match Language::of(sources.name(file), sources.text(file), expected) {
        Language::Lisp | Language::JavaScript => compile(sources, file, loader, options)
            .map(|build| Translation::Compiled(Box::new(build))),
        Language::Gcc => assemble_gcc(sources, file, loader, definitions).map(Translation::Gcc),
        Language::GhostAssembly | Language::Ghc => {
            assemble_ghost(sources, file, loader, definitions)
                .map(|ghost| Translation::Ghost(Box::new(ghost)))
        }
    }
}

/// Compiles `file`, which has been added to `sources`, and whatever it imports. It is read as
/// Lisp unless its [language](Language::of) is JavaScript.
///
/// # Errors
///
/// Every mistake that was found, with any warnings.
pub fn compile(
    sources: &mut Sources,
    file: FileId,
    loader: &dyn Loader,
    options: &Options,
) -> Result<Build, Vec<Diagnostic>> {
    let language = Language::of(sources.name(file), sources.text(file), Language::Lisp);
    let is_lisp = language != Language::JavaScript;
    let lowered = match is_lisp {
        true => lisp::lower(sources, file, loader),
        false => javascript::lower(sources, file, loader),
    };
    let mut build = match (generate(lowered, sources, options), &options.function) {
        (Ok(whole), Some(_)) if whole.has_function => whole,
        (whole, None) => whole?,
        (whole, Some(name)) => {
            let lowered = match is_lisp {
                true => lisp::lower_function(sources, file, loader, name),
                false => javascript::lower_function(sources, file, loader, name),
            };
            let mut alone = generate(lowered, sources, options)?;
            if let Ok(whole) = whole {
                alone.stand_in_for(whole, name);
            }
            alone
        }
    };
    if is_lisp && options.dumps(EXPANDED) {
        let (text, _) = lisp::expanded(sources, file, loader, options.function.as_deref())?;
        build.dumps.insert(0, (EXPANDED, text));
    }
    Ok(build)
}

fn generate(
    lowered: Checked<Program>,
    sources: &Sources,
    options: &Options,
) -> Result<Build, Vec<Diagnostic>> {
    let (program, warnings) = lowered?;
    let mut build = build::generate(program, sources, options).map_err(|error| vec![error])?;
    build.warnings = warnings;
    Ok(build)
}

/// Checks a `.lm` or `.js` file, and finds its tests.
///
/// # Errors
///
/// Every mistake that was found, with any warnings.
pub fn find_tests(
    sources: &mut Sources,
    file: FileId,
    loader: &dyn Loader,
) -> Result<TestSuite, Vec<Diagnostic>> {
    let (tests, warnings) =
        match Language::of(sources.name(file), sources.text(file), Language::Lisp) {
            Language::JavaScript => javascript::tests(sources, file, loader),
            _ => lisp::tests(sources, file, loader),
        }?;
    Ok(TestSuite { tests, warnings })
}

/// The errors and warnings of `file` and its imports, in any language. It need not have a `main`.
pub fn check(sources: &mut Sources, file: FileId, loader: &dyn Loader) -> Vec<Diagnostic> {
    crate::analysis::analyse(sources, file, loader).diagnostics
}
