//! The formatter. It changes only the blanks and line breaks between tokens.

mod ghost;
mod lisp;

use anyhow::{Result, bail, ensure};
use lambdaman_compiler::analysis::{self, TokenKind};
use lambdaman_compiler::{Language, SourceFile};

use crate::program::with_sources;

/// The text of a `.lm` or `.gasm` file in the standard style. Fails if it has a syntax error.
pub fn format(file: &SourceFile, language: Language) -> Result<String> {
    let print = match language {
        Language::Lisp => lisp::format,
        Language::GhostAssembly => ghost::format,
        _ => bail!(
            "{} cannot be formatted: only .lm and .gasm files can",
            file.name
        ),
    };
    with_sources(file.clone(), |sources, file| {
        let errors = analysis::syntax_errors(language, sources, file);
        if errors.is_empty() {
            Ok(())
        } else {
            Err(errors)
        }
    })?;
    let tokens = tokens(language, &file.text);
    let text = analysis::on_large_stack(|| print(&tokens));
    let words =
        |tokens: &[Token<'_>]| Vec::from_iter(tokens.iter().map(|token| token.text.to_owned()));
    ensure!(
        words(&self::tokens(language, &text)) == words(&tokens),
        "{} cannot be formatted: two of its words would join into one",
        file.name
    );
    Ok(text)
}

#[derive(Clone, Copy)]
struct Token<'a> {
    kind: TokenKind,
    text: &'a str,
    /// The blanks and line breaks before it.
    gap: &'a str,
}

impl Token<'_> {
    /// How many line breaks to keep before it: 2 stands for a blank line.
    fn breaks(&self) -> usize {
        self.gap.matches('\n').count().min(2)
    }
}

fn tokens(language: Language, text: &str) -> Vec<Token<'_>> {
    let mut end = 0;
    let token = |(kind, bytes): (_, std::ops::Range<usize>)| Token {
        kind,
        gap: &text[std::mem::replace(&mut end, bytes.end)..bytes.start],
        text: match kind {
            TokenKind::Comment => text[bytes].trim_end(),
            _ => &text[bytes],
        },
    };
    analysis::tokens(language, text)
        .into_iter()
        .map(token)
        .collect()
}
