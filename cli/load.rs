//! Turns a file into a program or a map, whatever language it is in.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use lambdaman_compiler::{
    Assembly, Diagnostic, FileId, GhostAssembly, Language, Loader, Options, SourceFile, SourceMap,
    Sources, Span, Translation,
};
use lambdaman_emulator::game::{Map, Position};
use lambdaman_emulator::{ReadError, gcc, ghc};

use crate::files;
use crate::symbols::{Listing, Symbols};
use crate::terminal::{self, Rejected, usage_error};

/// The contest's limit on the ghost programs of one entry.
pub(crate) const MAX_GHOST_PROGRAMS: usize = 4;

/// Where a `.gcc` file's source map is, unless the user says otherwise.
pub(crate) fn source_map_beside(code: &Path) -> PathBuf {
    code.with_added_extension("map")
}

/// Reads a program. Standard input has no extension, so it is given that of its language.
pub(crate) fn read_program(path: &Path, expected: Language) -> Result<SourceFile> {
    let mut file = files::read(path)?;
    if files::is_dash(path) {
        let language = Language::of(&file.name, &file.text, expected);
        file.name = format!("{}.{}", file.name, language.extension());
    }
    Ok(file)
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

    pub(crate) fn from_file(
        file: SourceFile,
        loader: &dyn Loader,
        options: &Options,
    ) -> Result<Self> {
        let name = file.name.clone();
        let language = Language::of(&name, &file.text, Language::Gcc);
        let translated =
            (!language.is_for_ghosts()).then(|| program(file, language, loader, options, &[]));
        let (instructions, source) = match translated.transpose()? {
            Some((_, Translation::Compiled(build))) => (
                build.instructions().to_vec(),
                Source::Compiled(build.source_map().clone()),
            ),
            Some((sources, Translation::Gcc(code))) => (
                code.instructions().to_vec(),
                Source::Assembled(sources, code),
            ),
            _ => bail!("{name} is a ghost, not a program for Lambda-Man"),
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
            Source::Assembled(..) => None,
        }
    }

    /// For machine code these take longer to work out than many a run, so wait for the need.
    pub(crate) fn symbols(&self) -> Symbols<'_> {
        match &self.source {
            Source::Compiled(map) => Symbols::Compiled(map),
            Source::Assembled(sources, code) => Symbols::Listed(Listing::of_gcc(sources, code)),
        }
    }
}

/// A program for a ghost's processor.
pub(crate) struct Ghost {
    pub(crate) name: String,
    pub(crate) program: ghc::Program,
    pub(crate) sources: Sources,
    pub(crate) assembly: GhostAssembly,
}

impl Ghost {
    fn load(path: &Path) -> Result<Self> {
        Self::from_file(
            read_program(path, Language::GhostAssembly)?,
            &files::loader(),
        )
    }

    pub(crate) fn from_file(file: SourceFile, loader: &dyn Loader) -> Result<Self> {
        let name = file.name.clone();
        let language = Language::of(&name, &file.text, Language::Ghc);
        let translated = language.is_for_ghosts().then(|| {
            translate(file, |sources, file| {
                lambdaman_compiler::translate(
                    sources,
                    file,
                    language,
                    loader,
                    &Options::default(),
                    &[],
                )
            })
        });
        let Some((sources, Translation::Ghost(assembly))) = translated.transpose()? else {
            bail!("{name} is a program for Lambda-Man, not a ghost");
        };
        // Machine code is usually generated, or an opponent's, so its warnings would help nobody.
        if language != Language::Ghc {
            terminal::show(&sources, assembly.code().warnings());
        }
        Ok(Self {
            name,
            program: assembly.program().clone(),
            sources,
            assembly: *assembly,
        })
    }

    pub(crate) fn symbols(&self) -> Symbols<'_> {
        Symbols::Listed(Listing::of_ghost(&self.sources, &self.assembly))
    }

    /// Where an instruction came from, in words. Machine code jumps to addresses, so it gets one too.
    pub(crate) fn place(&self, address: u8) -> String {
        let line = (self.assembly.code().origin(address.into()))
            .map(|origin| origin.describe(&self.sources));
        match (line, Language::of_name(&self.name)) {
            (Some(line), Some(Language::GhostAssembly)) => line,
            (Some(line), _) => format!("address {address}, {line}"),
            (None, _) => format!("address {address}"),
        }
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

/// Compiles or assembles a file, and shows its warnings.
pub(crate) fn program(
    file: SourceFile,
    expected: Language,
    loader: &dyn Loader,
    options: &Options,
    definitions: &[String],
) -> Result<(Sources, Translation)> {
    let (sources, translation) = translate(file, |sources, file| {
        lambdaman_compiler::translate(sources, file, expected, loader, options, definitions)
    })?;
    terminal::show(&sources, translation.warnings());
    Ok((sources, translation))
}

/// A program as the organisers' parser reads it.
pub(crate) fn gcc_text(instructions: &[gcc::Instruction]) -> String {
    instructions
        .iter()
        .map(|instruction| format!("{instruction}\n"))
        .collect()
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

/// Reads a map to play on. Unlike a map for the contest, it need not have a fruit cell.
pub(crate) fn map(path: &Path) -> Result<Map> {
    let (sources, (map, warning)) = translate(files::read(path)?, |sources, file| {
        let text = sources.text(file);
        let map =
            Map::read_scene(text).map_err(|error| vec![Diagnostic::of_read_error(file, &error)])?;
        let warning = (!map.has_fruit_cell()).then(|| {
            let corner = Span::new(file, Map::locate(text, Position::default()));
            Diagnostic::warning(
                corner,
                "the map has no fruit cell (`%`), so no fruit will appear",
            )
        });
        Ok((map, warning))
    })?;
    terminal::show(&sources, warning.as_slice());
    Ok(map)
}

/// Runs one of the emulator's readers, and shows its error like the compiler's.
pub(crate) fn read_with<T>(file: SourceFile, read: fn(&str) -> Result<T, ReadError>) -> Result<T> {
    let (_, value) = translate(file, |sources, file| {
        read(sources.text(file)).map_err(|error| vec![Diagnostic::of_read_error(file, &error)])
    })?;
    Ok(value)
}
