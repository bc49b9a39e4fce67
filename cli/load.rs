//! Turns a file into a program or a map, whatever language it is in.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use lambdaman_compiler::{
    Assembly, Build, Diagnostic, FileId, GhostAssembly, Loader, Options, SourceFile, SourceMap,
    Sources, Span,
};
use lambdaman_emulator::game::Map;
use lambdaman_emulator::{ReadError, gcc, ghc};

use crate::files;
use crate::language::{Language, read_program};
use crate::symbols::{Listing, Symbols};
use crate::terminal::{self, Rejected, usage_error};

/// The contest's limit on the ghost programs of one entry.
pub(crate) const MAX_GHOST_PROGRAMS: usize = 4;

/// Where a `.gcc` file's source map is, unless the user says otherwise.
pub(crate) fn source_map_beside(code: &Path) -> PathBuf {
    code.with_added_extension("map")
}

/// A program for Lambda-Man's processor.
pub(crate) struct LambdaMan {
    pub(crate) program: gcc::Program,
    source: Source,
}

/// Where a program's instructions came from.
enum Source {
    Compiled(SourceMap),
    Assembled(Sources, Assembly<gcc::Instruction>),
    MachineCode(SourceFile),
}

impl LambdaMan {
    pub(crate) fn load(path: &Path) -> Result<Self> {
        Self::load_with(path, &Options::default())
    }

    pub(crate) fn load_with(path: &Path, options: &Options) -> Result<Self> {
        Self::from_file(
            read_program(path, Language::Gcc)?,
            &files::loader(),
            options,
        )
    }

    /// A file of no known extension is taken for machine code.
    pub(crate) fn from_file(
        file: SourceFile,
        loader: &dyn Loader,
        options: &Options,
    ) -> Result<Self> {
        let (instructions, source) = match Language::of(&file.name).unwrap_or(Language::Gcc) {
            Language::Gcc if has_directives(&file.text) => {
                let (sources, code) = assemble_gcc(file, loader, &[])?;
                (
                    code.instructions().to_vec(),
                    Source::Assembled(sources, code),
                )
            }
            Language::Gcc => (
                read_with(file.clone(), gcc::read)?,
                Source::MachineCode(file),
            ),
            Language::Lisp | Language::JavaScript => {
                let build = compile(file, loader, options)?;
                let source = Source::Compiled(build.source_map().clone());
                (build.instructions().to_vec(), source)
            }
            Language::GhostAssembly | Language::Ghc => {
                bail!("{} is a ghost, not a program for Lambda-Man", file.name)
            }
        };
        Ok(Self {
            program: gcc::Program::new(instructions)?,
            source,
        })
    }

    /// Takes up a saved source map, unless it is for other code.
    pub(crate) fn read_source_map(&mut self, path: &Path) -> Result<()> {
        let file = files::read(path)?;
        let map = SourceMap::from_json(&file.text, self.program.instructions());
        self.source = Source::Compiled(map.with_context(|| format!("cannot use {}", file.name))?);
        Ok(())
    }

    pub(crate) fn source_map(&self) -> Option<&SourceMap> {
        match &self.source {
            Source::Compiled(map) => Some(map),
            Source::Assembled(..) | Source::MachineCode(_) => None,
        }
    }

    /// For machine code these take longer to work out than many a run, so wait for the need.
    pub(crate) fn symbols(&self) -> Symbols<'_> {
        match &self.source {
            Source::Compiled(map) => Symbols::Compiled(map),
            Source::Assembled(sources, code) => Symbols::Listed(Listing::of_gcc(sources, code)),
            Source::MachineCode(file) => {
                Symbols::Listed(Listing::of_gcc_text(file, self.program.instructions()))
            }
        }
    }
}

/// A program for a ghost's processor.
pub(crate) struct Ghost {
    pub(crate) name: String,
    pub(crate) program: ghc::Program,
    /// What the assembler knows of it, unless it was machine code.
    pub(crate) source: Option<(Sources, GhostAssembly)>,
    file: SourceFile,
}

impl Ghost {
    fn load(path: &Path) -> Result<Self> {
        Self::from_file(
            read_program(path, Language::GhostAssembly)?,
            &files::loader(),
        )
    }

    /// A file of no known extension is taken for machine code.
    pub(crate) fn from_file(file: SourceFile, loader: &dyn Loader) -> Result<Self> {
        let name = file.name.clone();
        let (program, source) = match Language::of(&name).unwrap_or(Language::Ghc) {
            Language::Ghc => (read_with(file.clone(), str::parse)?, None),
            Language::GhostAssembly => {
                let (sources, ghost) = assemble_ghost(file.clone(), loader, &[])?;
                (ghost.program().clone(), Some((sources, ghost)))
            }
            Language::Lisp | Language::JavaScript | Language::Gcc => {
                bail!("{name} is a program for Lambda-Man, not a ghost")
            }
        };
        Ok(Self {
            name,
            program,
            source,
            file,
        })
    }

    pub(crate) fn symbols(&self) -> Symbols<'_> {
        Symbols::Listed(match &self.source {
            Some((sources, ghost)) => Listing::of_ghost(sources, ghost),
            None => Listing::of_ghost_text(&self.file, self.program.instructions()),
        })
    }

    /// Where an instruction came from, in words.
    pub(crate) fn place(&self, address: u8) -> String {
        let described = self.source.as_ref().and_then(|(sources, ghost)| {
            Some(ghost.code().origin(address.into())?.describe(sources))
        });
        described.unwrap_or_else(|| format!("address {address}"))
    }
}

/// The programs that the ghosts of one game take turns over.
pub(crate) fn team(paths: &[PathBuf]) -> Result<Vec<Ghost>> {
    if paths.len() > MAX_GHOST_PROGRAMS {
        let message = format!("a team has at most {MAX_GHOST_PROGRAMS} ghost programs");
        return Err(usage_error(message));
    }
    paths.iter().map(|path| Ghost::load(path)).collect()
}

/// Compiles a source and shows its warnings.
pub(crate) fn compile(file: SourceFile, loader: &dyn Loader, options: &Options) -> Result<Build> {
    let (sources, build) = translate(file, |sources, file| {
        lambdaman_compiler::compile(sources, file, loader, options)
    })?;
    terminal::show(&sources, build.warnings());
    Ok(build)
}

/// Assembles a ghost and shows its warnings.
pub(crate) fn assemble_ghost(
    file: SourceFile,
    loader: &dyn Loader,
    definitions: &[String],
) -> Result<(Sources, GhostAssembly)> {
    let (sources, ghost) = translate(file, |sources, file| {
        lambdaman_compiler::assemble_ghost(sources, file, loader, definitions)
    })?;
    terminal::show(&sources, ghost.code().warnings());
    Ok((sources, ghost))
}

/// Assembles GCC code and shows its warnings.
pub(crate) fn assemble_gcc(
    file: SourceFile,
    loader: &dyn Loader,
    definitions: &[String],
) -> Result<(Sources, Assembly<gcc::Instruction>)> {
    let (sources, code) = translate(file, |sources, file| {
        lambdaman_compiler::assemble_gcc(sources, file, loader, definitions)
    })?;
    terminal::show(&sources, code.warnings());
    Ok((sources, code))
}

/// A program as the organisers' parser reads it.
pub(crate) fn gcc_text(instructions: &[gcc::Instruction]) -> String {
    instructions
        .iter()
        .map(|each| format!("{each}\n"))
        .collect()
}

/// Whether GCC text needs the assembler. A label may start with a dot too, but it has a colon.
fn has_directives(text: &str) -> bool {
    let mut first_words = text
        .lines()
        .filter_map(|line| line.split_whitespace().next());
    text.contains('.') && first_words.any(|word| word.starts_with('.') && !word.contains(':'))
}

/// Runs the compiler or the assembler on a file, and keeps the sources for later messages.
pub(crate) fn translate<T>(
    file: SourceFile,
    translator: impl FnOnce(&mut Sources, FileId) -> Result<T, Vec<Diagnostic>>,
) -> Result<(Sources, T)> {
    let mut sources = Sources::default();
    let file = sources.add(file);
    match translator(&mut sources, file) {
        Ok(translation) => Ok((sources, translation)),
        Err(diagnostics) => Err(Rejected {
            sources,
            diagnostics,
        }
        .into()),
    }
}

pub(crate) fn map(path: &Path) -> Result<Map> {
    read_with(files::read(path)?, str::parse)
}

/// Runs one of the emulator's readers, and shows its error like the compiler's.
pub(crate) fn read_with<T>(file: SourceFile, read: fn(&str) -> Result<T, ReadError>) -> Result<T> {
    read(&file.text).map_err(|error| {
        let mut sources = Sources::default();
        let diagnostics = vec![diagnose(sources.add(file), &error)];
        Rejected {
            sources,
            diagnostics,
        }
        .into()
    })
}

fn diagnose(file: FileId, error: &ReadError) -> Diagnostic {
    let diagnostic = Diagnostic::error(Span::new(file, error.bytes()), error.to_string());
    match error.hint() {
        Some(hint) => diagnostic.with_hint(hint),
        None => diagnostic,
    }
}
