//! Semantic tokens. They cover literals and comments too, so an editor needs no grammar.

use anyhow::Result;
use lambdaman_compiler::Span;
use lambdaman_compiler::analysis::{self, SymbolKind, TokenKind};
use lsp_types::{
    Position, SemanticToken, SemanticTokenModifier, SemanticTokenType, SemanticTokens,
    SemanticTokensLegend, SemanticTokensParams,
};

use super::imports;
use super::workspace::{View, Workspace};
use crate::documentation::built_in;

const TYPES: [&str; 14] = [
    "comment",
    "enum",
    "enumMember",
    "function",
    "keyword",
    "label",
    "macro",
    "namespace",
    "number",
    "parameter",
    "property",
    "string",
    "struct",
    "variable",
];

/// In the order of their bits.
const MODIFIERS: [&str; 3] = ["declaration", "defaultLibrary", "readonly"];

pub(super) fn legend() -> SemanticTokensLegend {
    SemanticTokensLegend {
        token_types: TYPES.map(SemanticTokenType::new).into(),
        token_modifiers: MODIFIERS.map(SemanticTokenModifier::new).into(),
    }
}

pub(super) fn tokens(
    workspace: &mut Workspace,
    parameters: SemanticTokensParams,
) -> Result<Option<SemanticTokens>> {
    let Some(view) = workspace.view(&parameters.text_document.uri)? else {
        return Ok(None);
    };
    let (text, lines) = (view.text(), view.lines());
    let keywords = Vec::from_iter(built_in::entries(view.language()).map(|entry| entry.name));
    let (mut data, mut previous) = (Vec::new(), Position::default());
    for (kind, bytes) in analysis::tokens(view.language(), text) {
        let is_keyword = || {
            view.language().is_for_ghosts()
                && keywords
                    .iter()
                    .any(|word| word.eq_ignore_ascii_case(&text[bytes.clone()]))
        };
        let (name, modifiers) = match kind {
            TokenKind::Comment => ("comment", 0),
            TokenKind::Number => ("number", 0),
            TokenKind::String | TokenKind::Row => ("string", 0),
            TokenKind::Directive => ("keyword", 0),
            TokenKind::Name => match of_name(&view, Span::new(view.file, bytes.clone())) {
                Some(found) => found,
                None if is_keyword() => ("keyword", 0),
                None => continue,
            },
            _ => continue,
        };
        // A token may not span lines, as a block comment does.
        let mut offset = bytes.start;
        for part in text[bytes].split('\n') {
            let start = lines.position(offset);
            offset += part.len() + 1;
            if !part.is_empty() {
                let previous = std::mem::replace(&mut previous, start);
                data.push(SemanticToken {
                    delta_line: start.line - previous.line,
                    delta_start: start.character
                        - if start.line == previous.line {
                            previous.character
                        } else {
                            0
                        },
                    length: part.encode_utf16().count() as u32,
                    token_type: TYPES.partition_point(|&other| other < name) as u32,
                    token_modifiers_bitset: modifiers,
                });
            }
        }
    }
    Ok(Some(SemanticTokens {
        result_id: None,
        data,
    }))
}

/// The type and the modifiers of a name that the index knows.
fn of_name(view: &View, span: Span) -> Option<(&'static str, u32)> {
    let found = view.analysed.occurrence_at(view.file, span.bytes().end);
    let Some(symbol) = found.map(|found| &view.analysed.index.symbols[found.symbol]) else {
        return imports::at(view, span.bytes().start).map(|_| ("namespace", 0));
    };
    let is_predefined = view.analysed.is_predefined(symbol);
    let name = match symbol.kind {
        SymbolKind::Macro if is_predefined && !view.language().is_for_ghosts() => "keyword",
        SymbolKind::Form if symbol.derived_from.is_empty() => "keyword",
        SymbolKind::Function | SymbolKind::Routine | SymbolKind::Form => "function",
        SymbolKind::Variable | SymbolKind::Constant => "variable",
        SymbolKind::Parameter => "parameter",
        SymbolKind::Macro => "macro",
        SymbolKind::Record => "struct",
        SymbolKind::Field => "property",
        SymbolKind::Enum => "enum",
        SymbolKind::Variant => "enumMember",
        SymbolKind::Label => "label",
    };
    let modifiers = [
        symbol.definition == Some(span),
        is_predefined,
        symbol.kind == SymbolKind::Constant,
    ];
    Some((
        name,
        (0..)
            .zip(modifiers)
            .map(|(bit, is_set)| u32::from(is_set) << bit)
            .sum(),
    ))
}
