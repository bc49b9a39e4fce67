//! Completes a name. One that is not in scope brings its import along.

use std::collections::HashSet;

use anyhow::Result;
use lambdaman_compiler::analysis::{Symbol, SymbolKind, TokenKind};
use lsp_types::{
    CompletionItem, CompletionItemKind as Kind, CompletionItemLabelDetails, CompletionTextEdit,
    Documentation, TextDocumentPositionParams, TextEdit,
};

use super::context::Context;
use super::hover::prose;
use super::imports::{self, Importer};
use super::symbols::matches;
use super::workspace::Workspace;
use crate::documentation::{Entry, built_in};

pub(super) fn complete(
    workspace: &mut Workspace,
    place: TextDocumentPositionParams,
) -> Result<Vec<CompletionItem>> {
    let Some((view, offset)) = workspace
        .view_at(&place)?
        .filter(|(view, _)| !view.is_library())
    else {
        return Ok(Vec::new());
    };
    let (text, lines, language) = (view.text(), view.lines(), view.language());
    let context = Context::at(&view, offset);
    let call = context.calls.last();
    let head = call
        .and_then(|call| call.head.clone())
        .map_or("", |head| &text[head]);
    let names_module = head == "import" || head.eq_ignore_ascii_case(".include");
    let word = match context.token.clone() {
        None => offset..offset,
        Some((TokenKind::Name | TokenKind::Directive, bytes)) => bytes,
        Some((TokenKind::String | TokenKind::Invalid, bytes))
            if names_module || text[bytes.clone()] == *"." =>
        {
            bytes
        }
        Some(_) => return Ok(Vec::new()),
    };
    let typed = text[word.start..offset].trim_end_matches('"');
    // Editors sort by this text: what is in scope comes first, then what needs an import.
    let item = |name: &str, kind, rank: u8| CompletionItem {
        label: name.into(),
        kind: Some(kind),
        sort_text: Some(format!("{rank}{name}")),
        text_edit: Some(CompletionTextEdit::Edit(TextEdit::new(
            lines.range(word.clone()),
            name.into(),
        ))),
        ..Default::default()
    };
    let described = |name: &str, kind, rank, entry: Entry| CompletionItem {
        detail: entry.usages().into_iter().next(),
        documentation: Some(Documentation::MarkupContent(prose(&entry))),
        ..item(name, kind, rank)
    };
    let modules = imports::importable(workspace, &view);
    if names_module {
        let names = modules
            .iter()
            .map(|module| imports::written(language, &module.name));
        return Ok(names
            .filter(|name| matches(name, typed))
            .map(|name| item(&name, Kind::MODULE, 0))
            .collect());
    }

    // In assembly, a line starts with an instruction or a macro, and no operand is one.
    let starts_statement = language.is_for_ghosts().then_some(head.is_empty());
    let fits = |name: &str, symbol: &Symbol| {
        let is_being_typed = symbol
            .definition
            .is_some_and(|span| span.bytes() == word && name == &text[word.clone()]);
        matches(name, typed)
            && symbol.kind != SymbolKind::Field
            && !is_being_typed
            && starts_statement.is_none_or(|starts| starts == (symbol.kind == SymbolKind::Macro))
    };
    let (mut items, mut seen) = (Vec::new(), HashSet::new());
    for (name, symbol) in context.visible(&view) {
        if fits(name, symbol) && seen.insert(name) {
            let rank = u8::from(symbol.scope.is_none());
            items.push(described(
                name,
                kind_of(symbol),
                rank,
                Entry::of(&view.analysed, symbol),
            ));
        }
    }
    if starts_statement == Some(true) {
        let entries = built_in::entries(language).filter(|entry| matches(&entry.name, typed));
        items.extend(entries.map(|entry| described(&entry.name.clone(), Kind::KEYWORD, 1, entry)));
    }
    let importer = Importer::new(&view);
    for module in &modules {
        let (bytes, import) = importer.edit(&module.name);
        // The protocol forbids two edits at one place.
        let (joined, edits) = match bytes.start == word.start {
            true => (import, None),
            false => (
                String::new(),
                Some(vec![workspace.edit(&view, &lines, (bytes, import))]),
            ),
        };
        for symbol in module
            .symbols()
            .filter(|symbol| fits(&symbol.name, symbol) && !seen.contains(&*symbol.name))
        {
            let edit = workspace.edit(
                &view,
                &lines,
                (word.clone(), format!("{joined}{}", symbol.name)),
            );
            items.push(CompletionItem {
                label_details: Some(CompletionItemLabelDetails {
                    detail: None,
                    description: Some(module.name.clone()),
                }),
                text_edit: Some(CompletionTextEdit::Edit(edit)),
                additional_text_edits: edits.clone(),
                ..described(
                    &symbol.name,
                    kind_of(symbol),
                    2,
                    Entry::of(&module.view.analysed, symbol),
                )
            });
        }
    }
    Ok(items)
}

fn kind_of(symbol: &Symbol) -> Kind {
    match symbol.kind {
        SymbolKind::Function | SymbolKind::Routine => Kind::FUNCTION,
        SymbolKind::Macro | SymbolKind::Form => Kind::KEYWORD,
        SymbolKind::Variable | SymbolKind::Parameter => Kind::VARIABLE,
        SymbolKind::Constant => Kind::CONSTANT,
        SymbolKind::Record => Kind::STRUCT,
        SymbolKind::Field => Kind::FIELD,
        SymbolKind::Enum => Kind::ENUM,
        SymbolKind::Variant => Kind::ENUM_MEMBER,
        SymbolKind::Label => Kind::REFERENCE,
    }
}
