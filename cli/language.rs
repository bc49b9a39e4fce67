//! Tells what language a program is in.

use std::path::Path;

use anyhow::Result;
use lambdaman_compiler::SourceFile;
use lambdaman_emulator::ghc;

use crate::files;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Language {
    Lisp,
    JavaScript,
    Gcc,
    GhostAssembly,
    Ghc,
}

/// What a JavaScript program can start with, and no other can.
const JAVASCRIPT_OPENINGS: [&str; 10] = [
    "//",
    "/*",
    "\"",
    "'",
    "function ",
    "const ",
    "let ",
    "var ",
    "import ",
    "export ",
];

/// Every GCC program that does anything has one of these, and no ghost has.
const GCC_MNEMONICS: [&str; 4] = ["ld", "ldc", "ldf", "rtn"];

/// Reads a program. Standard input has no extension, so it is given the one that its text suggests,
/// or else that of the `usual` language.
pub(crate) fn read_program(path: &Path, usual: Language) -> Result<SourceFile> {
    let mut file = files::read(path)?;
    if files::is_dash(path) {
        let language = Language::guess(&file.text).unwrap_or(usual);
        file.name = format!("{}.{}", file.name, language.extension());
    }
    Ok(file)
}

impl Language {
    const ALL: [Self; 5] = [
        Self::Lisp,
        Self::JavaScript,
        Self::Gcc,
        Self::GhostAssembly,
        Self::Ghc,
    ];

    /// Goes by a file's extension.
    pub(crate) fn of(name: &str) -> Option<Self> {
        let extension = Path::new(name).extension()?;
        (Self::ALL.into_iter()).find(|each| extension.eq_ignore_ascii_case(each.extension()))
    }

    pub(crate) fn is_for_ghosts(self) -> bool {
        matches!(self, Self::GhostAssembly | Self::Ghc)
    }

    fn extension(self) -> &'static str {
        match self {
            Self::Lisp => "lm",
            Self::JavaScript => "js",
            Self::Gcc => "gcc",
            Self::GhostAssembly => "gasm",
            Self::Ghc => "ghc",
        }
    }

    fn guess(text: &str) -> Option<Self> {
        let lines = text.lines().map(str::trim);
        let mut code = lines
            .filter(|line| !line.is_empty() && !line.starts_with(';'))
            .peekable();
        let first = *code.peek()?;
        let is_gcc = |line: &str| {
            let mnemonic = line.split_whitespace().find(|word| !word.ends_with(':'));
            mnemonic.is_some_and(|word| GCC_MNEMONICS.contains(&&*word.to_ascii_lowercase()))
        };
        if first.starts_with('(') {
            Some(Self::Lisp)
        } else if JAVASCRIPT_OPENINGS
            .iter()
            .any(|each| first.starts_with(each))
        {
            Some(Self::JavaScript)
        } else if code.any(is_gcc) {
            Some(Self::Gcc)
        } else {
            text.parse::<ghc::Program>().is_ok().then_some(Self::Ghc)
        }
    }
}
