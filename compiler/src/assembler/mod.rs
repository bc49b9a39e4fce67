//! The macro assembler, for the ghosts' GHC and for Lambda-Man's GCC.
//!
//! ```text
//! parse    text -> statements, a line at a time
//! expand   includes, macros, repetitions, conditions -> a unit: flat sections, scoped names
//! gcc      the unit's labels get addresses, and each operation becomes one instruction
//! ghost    likewise, after lowering pseudo-instructions, linking routines and threading jumps
//! ```
//!
//! An instruction's size never depends on an address, so nothing iterates to a fixed point.

mod assembly;
mod expand;
mod files;
mod gcc;
mod ghost;
mod index;
mod normalise;
mod origin;
mod parse;
mod problem;
mod symbols;
mod syntax;
mod token;
mod unit;
mod value;

pub use assembly::Assembly;
pub use ghost::{GhostAssembly, Routine, Scenario, Variable};
pub use origin::{Expansion, Origin};
pub(crate) use token::token_kinds;

use lambdaman_emulator::gcc::Instruction as GccInstruction;

use crate::analysis::Analysis;
use crate::constant::Constant;
use crate::diagnostic::Diagnostic;
use crate::language::Language;
use crate::source::{FileId, Loader, Sources};
use files::Files;
use problem::{Errors, Stopped};
use syntax::Processor;
use unit::Unit;

/// Assembles a ghost from `.gasm` text, which every plain `.ghc` text is.
///
/// Included files are added to `sources`. Each of `definitions` is `NAME=VALUE`, or `NAME` for the
/// value 1, and defines a constant that overrides the program's own.
///
/// ```
/// use lambdaman_compiler::{SourceFile, Sources, assemble_ghost};
///
/// let mut sources = Sources::default();
/// let file = sources.add(SourceFile {
///     name: "left.gasm".into(),
///     text: ".include \"ghost.gasm\"\n mov a, LEFT\n int SET_DIRECTION".into(),
/// });
/// let ghost = assemble_ghost(&mut sources, file, &(), &[]).unwrap();
/// assert_eq!(ghost.program().to_string(), "mov a,3\nint 0\n");
/// ```
pub fn assemble_ghost(
    sources: &mut Sources,
    file: FileId,
    loader: &dyn Loader,
    definitions: &[String],
) -> Result<GhostAssembly, Vec<Diagnostic>> {
    let files = &mut Files::new(sources, loader, Processor::Ghc);
    assemble(files, file, definitions, ghost::assemble)
}

pub(crate) fn analyse(sources: &mut Sources, file: FileId, loader: &dyn Loader) -> Analysis {
    let files = &mut Files::new(sources, loader, Processor::Ghc);
    let (diagnostics, ghost) = match assemble(files, file, &[], ghost::assemble) {
        Ok(ghost) => (ghost.code().warnings().to_vec(), Some(ghost)),
        Err(errors) => (errors, None),
    };
    Analysis {
        diagnostics,
        index: index::index(files, file),
        ghost,
    }
}

pub(crate) fn syntax_errors(sources: &Sources, file: FileId) -> Vec<Diagnostic> {
    let parsed = parse::parse(
        sources,
        file,
        Processor::Ghc,
        &mut parse::max_tokens(Processor::Ghc),
    );
    let mut errors = Errors::default();
    let result = errors.report_syntax(parsed.problems, Vec::new(), &Default::default());
    errors.finish(result).err().unwrap_or_default()
}

/// Assembles `.gcc` text, which may be plain or have labels and directives. The arguments are [`assemble_ghost`]'s.
pub fn assemble_gcc(
    sources: &mut Sources,
    file: FileId,
    loader: &dyn Loader,
    definitions: &[String],
) -> Result<Assembly<GccInstruction>, Vec<Diagnostic>> {
    // The emulator's reader is many times faster, and most `.gcc` files need no more.
    let plain = match gcc::read_plain(sources, file) {
        Ok(code) if definitions.is_empty() => return Ok(code),
        Err(error) if error.is_too_large() => {
            return Err(vec![Diagnostic::of_read_error(file, &error)]);
        }
        plain => plain,
    };
    let files = &mut Files::new(sources, loader, Processor::Gcc);
    let assembled = assemble(files, file, definitions, gcc::assemble);
    // The assembler refuses a few plain texts, such as an operand on a line of its own. Those
    // must still load when there are definitions.
    let is_in_file = |error: &Diagnostic| error.span().file() == file;
    match assembled {
        Err(errors) if errors.iter().all(is_in_file) => plain.or(Err(errors)),
        assembled => assembled,
    }
}

pub(crate) fn constants(
    sources: &mut Sources,
    file: FileId,
    loader: &dyn Loader,
    language: Language,
) -> Result<Vec<Constant>, Vec<Diagnostic>> {
    let processor = match language {
        Language::Gcc if gcc::read_plain(sources, file).is_ok() => return Ok(Vec::new()),
        Language::Gcc => Processor::Gcc,
        _ => Processor::Ghc,
    };
    let files = &mut Files::new(sources, loader, processor);
    assemble(files, file, &[], |unit, _| Ok(unit.constants()))
}

fn assemble<T>(
    files: &mut Files,
    root: FileId,
    definitions: &[String],
    back_end: fn(Unit, &mut Errors) -> Result<T, Stopped>,
) -> Result<T, Vec<Diagnostic>> {
    let mut errors = Errors::default();
    let unit = expand::expand(files, root, definitions, &mut errors);
    let result = unit.and_then(|unit| back_end(unit, &mut errors));
    errors.finish(result)
}
