//! Decides what language a file is in. Every command and every entry point asks here.

use lambdaman_emulator::{gcc, ghc};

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

/// How many lines of code can decide the language of a text.
const LINES_EXAMINED: usize = 100_000;

/// A language that the compiler reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Language {
    /// `.lm`.
    Lisp,
    /// `.js`.
    JavaScript,
    /// `.gcc`: Lambda-Man's machine code, which may have labels and directives.
    Gcc,
    /// `.gasm`: a ghost's assembly language.
    GhostAssembly,
    /// `.ghc`: a ghost's machine code. It is read like `.gasm`, but a label may be any word.
    Ghc,
}

impl Language {
    const ALL: [Self; 5] = [
        Self::Lisp,
        Self::JavaScript,
        Self::Gcc,
        Self::GhostAssembly,
        Self::Ghc,
    ];

    /// The language that a file's extension gives, or else its text. A text that does not tell,
    /// such as an empty one, is taken to be in the `expected` language.
    ///
    /// ```
    /// use lambdaman_compiler::Language;
    ///
    /// assert_eq!(Language::of("bot.JS", "", Language::Lisp), Language::JavaScript);
    /// assert_eq!(Language::of("bot.txt", "LDC 1\nRTN", Language::Lisp), Language::Gcc);
    /// ```
    pub fn of(name: &str, text: &str, expected: Self) -> Self {
        Self::of_name(name)
            .or_else(|| Self::of_text(text, expected))
            .unwrap_or(expected)
    }

    /// The language that a file's extension gives, in any letter case.
    pub fn of_name(name: &str) -> Option<Self> {
        let (_, extension) = name.rsplit_once('.')?;
        (Self::ALL.into_iter())
            .find(|language| extension.eq_ignore_ascii_case(language.extension()))
    }

    /// The extension of its files, without the dot.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Lisp => "lm",
            Self::JavaScript => "js",
            Self::Gcc => "gcc",
            Self::GhostAssembly => "gasm",
            Self::Ghc => "ghc",
        }
    }

    /// Whether its programs steer ghosts, and not Lambda-Man.
    pub fn is_for_ghosts(self) -> bool {
        matches!(self, Self::GhostAssembly | Self::Ghc)
    }

    /// Whether it goes through the assembler, and not the compiler.
    pub fn is_assembly(self) -> bool {
        !matches!(self, Self::Lisp | Self::JavaScript)
    }

    fn of_text(text: &str, expected: Self) -> Option<Self> {
        let lines = text.trim_start_matches('\u{feff}').lines();
        let code = lines.filter_map(|line| Some(line.split(';').next()?.trim()));
        let code = code.filter(|line| !line.is_empty());
        let mut code = code.take(LINES_EXAMINED).peekable();
        let first = *code.peek()?;
        if !first.split_whitespace().next()?.ends_with(':') {
            if first.starts_with(['(', '[', '#']) {
                return Some(Self::Lisp);
            }
            let is_opening = |opening: &&str| first.starts_with(opening);
            if JAVASCRIPT_OPENINGS.iter().any(is_opening) {
                return Some(Self::JavaScript);
            }
        }
        let mnemonics = code.filter_map(|line| line.rsplit(':').next()?.split_whitespace().next());
        let has_directives = mnemonics.clone().any(|word| word.starts_with('.'));
        let ghost = if has_directives {
            Self::GhostAssembly
        } else {
            Self::Ghc
        };
        // `ADD`, `SUB`, `MUL` and `DIV` belong to both processors, and decide nothing.
        let by_mnemonic = mnemonics.clone().find_map(|word| {
            let is_gcc = gcc::Instruction::operand_count(word).is_some();
            let is_ghc =
                ghc::Instruction::new(word, &[]) != Err(ghc::ProgramError::UnknownMnemonic);
            (is_gcc != is_ghc).then_some(if is_gcc { Self::Gcc } else { ghost })
        });
        by_mnemonic.or((has_directives && expected != Self::Gcc).then_some(ghost))
    }
}
