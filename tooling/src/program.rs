//! Turns a text into a program or a map, whatever language it is in.

use std::fmt::{self, Display};
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use lambdaman_compiler::{
    Assembly, Build, Diagnostic, FileId, GhostAssembly, Language, Options, SourceFile, SourceMap,
    Sources, Span, Translation,
};
use lambdaman_emulator::game::{Map, Position};
use lambdaman_emulator::{gcc, ghc};

use crate::source::ProgramSource;
use crate::symbols::{Listing, Symbols};
use crate::text::printable;

/// The contest's limit on the ghost programs of one entry.
pub const MAX_GHOST_PROGRAMS: usize = 4;

/// Is given a file's warnings, if it has no errors.
pub type Warn = fn(&Sources, &[Diagnostic]);

/// The error for input with mistakes at known places.
#[derive(Debug)]
pub struct Rejected {
    pub sources: Sources,
    pub diagnostics: Vec<Diagnostic>,
}

impl Display for Rejected {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.diagnostics
            .iter()
            .try_for_each(|diagnostic| out.write_str(&diagnostic.render(&self.sources, false)))
    }
}

impl std::error::Error for Rejected {}

/// A program for Lambda-Man's processor.
pub struct LambdaMan {
    pub name: String,
    pub program: gcc::Program,
    source: Source,
}

/// Where a program's instructions came from.
enum Source {
    Compiled(Arc<SourceMap>),
    Assembled(Sources, Assembly<gcc::Instruction>),
}

impl LambdaMan {
    pub fn build(source: &ProgramSource, options: &Options, warn: Warn) -> Result<Self> {
        let (name, language) = (source.title.clone(), source.language(Language::Gcc));
        let translated =
            (!language.is_for_ghosts()).then(|| translate(source, language, options, &[], warn));
        let (instructions, source) = match translated.transpose()? {
            Some((_, Translation::Compiled(build))) => {
                let source = Source::Compiled(build.source_map().clone().into());
                (build.instructions().to_vec(), source)
            }
            Some((sources, Translation::Gcc(code))) => {
                let instructions = code.instructions().to_vec();
                (instructions, Source::Assembled(sources, code))
            }
            _ => bail!("{name} is a ghost, not a program for Lambda-Man"),
        };
        let program = gcc::Program::new(instructions)?;
        Ok(Self {
            name,
            program,
            source,
        })
    }

    /// The code of a test or of an entry at the prompt.
    pub fn of_build(name: &str, build: &Build) -> Result<Self> {
        Ok(Self {
            name: name.into(),
            program: gcc::Program::new(build.instructions().to_vec())?,
            source: Source::Compiled(build.source_map().clone().into()),
        })
    }

    /// Makes the machine describe each `log`, and each other trace too if `all` are wanted.
    pub fn describe_traces(&self, machine: &mut gcc::Machine, all: bool) {
        const LOGGED_PARTS: usize = 1000;
        if let Source::Compiled(map) = &self.source {
            let map = Arc::clone(map);
            machine.describe_traces(move |address, value| {
                let plain = || all.then(|| map.value_at(value, address).to_string());
                Some(printable(
                    &map.log(value, address, LOGGED_PARTS).or_else(plain)?,
                ))
            });
        }
    }

    pub fn has_logs(&self) -> bool {
        self.source_map().is_some_and(SourceMap::has_logs)
    }

    /// Attaches a saved source map. Fails if it is for other code.
    pub fn use_source_map(&mut self, file: &SourceFile) -> Result<()> {
        let map = SourceMap::from_json(&file.text, self.program.instructions());
        self.source = Source::Compiled(
            map.with_context(|| format!("cannot use {}", file.name))?
                .into(),
        );
        Ok(())
    }

    pub fn source_map(&self) -> Option<&SourceMap> {
        match &self.source {
            Source::Compiled(map) => Some(map),
            Source::Assembled(..) => None,
        }
    }

    /// For machine code this can take longer than a whole run, so call it only when needed.
    pub fn symbols(&self) -> Symbols<'_> {
        match &self.source {
            Source::Compiled(map) => Symbols::Compiled(map),
            Source::Assembled(sources, code) => Symbols::Listed(Listing::of_gcc(sources, code)),
        }
    }
}

/// A program for a ghost's processor.
pub struct Ghost {
    pub name: String,
    pub program: ghc::Program,
    pub sources: Sources,
    pub assembly: GhostAssembly,
}

impl Ghost {
    pub fn build(source: &ProgramSource, warn: Warn) -> Result<Self> {
        let (name, language) = (source.title.clone(), source.language(Language::Ghc));
        // Machine code is usually generated, or an opponent's, so its warnings would help nobody.
        let warn: Warn = match language {
            Language::Ghc => |_, _| {},
            _ => warn,
        };
        let translated = (language.is_for_ghosts())
            .then(|| translate(source, language, &Options::default(), &[], warn));
        let Some((sources, Translation::Ghost(assembly))) = translated.transpose()? else {
            bail!("{name} is a program for Lambda-Man, not a ghost");
        };
        Ok(Self {
            name,
            program: assembly.program().clone(),
            sources,
            assembly: *assembly,
        })
    }

    pub fn symbols(&self) -> Symbols<'_> {
        Symbols::Listed(Listing::of_ghost(&self.sources, &self.assembly))
    }

    /// Where an instruction came from, in words. Machine code jumps to addresses, so it gets one too.
    pub fn place(&self, address: u8) -> String {
        let line = (self.assembly.code().origin(address.into()))
            .map(|origin| origin.describe(&self.sources));
        match (line, Language::of_name(&self.name)) {
            (Some(line), Some(Language::GhostAssembly)) => line,
            (Some(line), _) => format!("address {address}, {line}"),
            (None, _) => format!("address {address}"),
        }
    }
}

/// A program as the organisers' parser reads it.
pub fn gcc_text(instructions: &[gcc::Instruction]) -> String {
    instructions
        .iter()
        .map(|instruction| format!("{instruction}\n"))
        .collect()
}

/// Compiles or assembles a file.
pub fn translate(
    source: &ProgramSource,
    expected: Language,
    options: &Options,
    definitions: &[String],
    warn: Warn,
) -> Result<(Sources, Translation)> {
    source
        .read(|sources, file, loader| {
            lambdaman_compiler::translate(sources, file, expected, loader, options, definitions)
        })
        .inspect(|(sources, translation)| warn(sources, translation.warnings()))
}

/// Runs a reader on a file, and keeps the sources for its errors and for later messages.
pub fn with_sources<T>(
    file: SourceFile,
    read: impl FnOnce(&mut Sources, FileId) -> Result<T, Vec<Diagnostic>>,
) -> Result<(Sources, T)> {
    let mut sources = Sources::default();
    let file = sources.add(file);
    match read(&mut sources, file) {
        Ok(value) => Ok((sources, value)),
        Err(diagnostics) => Err(Rejected {
            sources,
            diagnostics,
        }
        .into()),
    }
}

/// Reads a map to play on. Unlike a map for the contest, it need not have a fruit cell.
pub fn read_map(file: SourceFile, warn: Warn) -> Result<Map> {
    let (_, map) = with_sources(file, |sources, file| {
        let text = sources.text(file);
        let map =
            Map::read_scene(text).map_err(|error| vec![Diagnostic::of_read_error(file, &error)])?;
        if !map.has_fruit_cell() {
            let corner = Span::new(file, Map::locate(text, Position::default()));
            let message = "the map has no fruit cell (`%`), so no fruit will appear";
            warn(sources, &[Diagnostic::warning(corner, message)]);
        }
        Ok(map)
    })?;
    Ok(map)
}
