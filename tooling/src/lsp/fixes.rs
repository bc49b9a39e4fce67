//! Quick fixes for a missing import, a misspelt name and an unused one.

use std::collections::HashMap;
use std::ops::Range;

use anyhow::Result;
use lambdaman_compiler::Span;
use lambdaman_compiler::analysis::{self, Mistake, TokenKind};
use lsp_types::{CodeAction, CodeActionKind, CodeActionParams, WorkspaceEdit};

use super::diagnostics::convert;
use super::imports::{self, Edit, Importer};
use super::workspace::{View, Workspace};

/// A title, and the edits.
type Fix = (String, Vec<Edit>);

pub(super) fn code_actions(
    workspace: &mut Workspace,
    parameters: CodeActionParams,
) -> Result<Vec<CodeAction>> {
    let uri = parameters.text_document.uri;
    let Some(view) = workspace.view(&uri)? else {
        return Ok(Vec::new());
    };
    let lines = view.lines();
    let wanted = lines.bytes(parameters.range);
    let mut actions = Vec::new();
    for diagnostic in &view.analysed.diagnostics {
        let (span, bytes) = (diagnostic.span(), diagnostic.span().bytes());
        let fixes = match diagnostic.mistake() {
            _ if span.file() != view.file
                || bytes.end < wanted.start
                || wanted.end < bytes.start =>
            {
                continue;
            }
            Some(Mistake::Unknown { name, suggestion }) => {
                of_unknown(workspace, &view, bytes, name, suggestion.as_deref())
            }
            Some(Mistake::UnusedName) => of_unused_name(&view, span),
            Some(Mistake::UnusedImport) => vec![of_unused_import(&view, bytes)],
            None => continue,
        };
        for (index, (title, edits)) in fixes.into_iter().enumerate() {
            let edits = edits
                .into_iter()
                .map(|edit| workspace.edit(&view, &lines, edit));
            actions.push(CodeAction {
                title,
                kind: Some(CodeActionKind::QUICKFIX),
                diagnostics: Some(vec![convert(workspace, &view, diagnostic, span)]),
                edit: Some(WorkspaceEdit::new(HashMap::from([(
                    uri.clone(),
                    edits.collect(),
                )]))),
                is_preferred: Some(index == 0),
                ..Default::default()
            });
        }
    }
    Ok(actions)
}

fn of_unknown(
    workspace: &mut Workspace,
    view: &View,
    bytes: Range<usize>,
    name: &str,
    suggestion: Option<&str>,
) -> Vec<Fix> {
    let (modules, importer) = (imports::importable(workspace, view), Importer::new(view));
    let exporters = |name: &str| {
        let is_visible = view
            .analysed
            .index
            .visible
            .iter()
            .any(|(known, _)| known == name);
        let exporters = modules
            .iter()
            .filter(|module| !is_visible && module.symbols().any(|symbol| symbol.name == name));
        Vec::from_iter(exporters.map(|module| &module.name))
    };
    let verb = if view.language().is_for_ghosts() {
        "Include"
    } else {
        "Import"
    };
    let import = |module: &String| (format!("{verb} `{module}`"), vec![importer.edit(module)]);
    let mut fixes = Vec::from_iter(exporters(name).into_iter().map(import));
    if let Some(near) = suggestion.filter(|_| view.text()[bytes.clone()] == *name) {
        let (title, change) = (
            format!("Change to `{near}`"),
            (bytes.clone(), near.to_owned()),
        );
        let is_local = view.analysed.index.symbols.iter().any(|symbol| {
            symbol.name == near
                && symbol
                    .scope
                    .is_some_and(|scope| scope.contains(Span::new(view.file, bytes.clone())))
        });
        let is_module = modules.iter().any(|module| module.name == near);
        fixes.push(
            match exporters(near).first().filter(|_| !is_local && !is_module) {
                Some(module) => (
                    format!("{title}, from `{module}`"),
                    vec![importer.edit(module), change],
                ),
                None => (title, vec![change]),
            },
        );
    }
    fixes
}

fn of_unused_name(view: &View, span: Span) -> Vec<Fix> {
    let (analysed, name) = (&view.analysed, view.analysed.text(span));
    let Some(id) = analysed
        .occurrence_at(view.file, span.bytes().end)
        .map(|found| found.symbol)
    else {
        return Vec::new();
    };
    let uses = Vec::from_iter(
        analysed
            .occurrences_in(view.file)
            .iter()
            .filter(|found| found.symbol == id),
    );
    let marks = uses
        .iter()
        .map(|found| (found.span.bytes(), format!("_{name}")));
    let mut fixes = vec![(format!("Rename to `_{name}`"), marks.collect())];
    if let Some(form) = analysed.index.symbols[id].form
        && analysed
            .text(form)
            .get(1..)
            .is_some_and(|text| text.starts_with("define"))
        && uses.iter().all(|found| form.contains(found.span))
    {
        fixes.push((
            format!("Remove `{name}`"),
            vec![removal(view.text(), form.bytes(), true)],
        ));
    }
    fixes
}

fn of_unused_import(view: &View, bytes: Range<usize>) -> Fix {
    let (text, tokens) = (view.text(), analysis::tokens(view.language(), view.text()));
    let before = &tokens[..tokens.partition_point(|token| token.1.end <= bytes.start)];
    let after = tokens.iter().find(|token| token.1.start >= bytes.end);
    let edit = match (before, after) {
        ([.., (TokenKind::Open, open), _], Some((TokenKind::Close, close))) => {
            removal(text, open.start..close.end, false)
        }
        ([.., (kind, previous)], _) if *kind != TokenKind::Comment => {
            (previous.end..bytes.end, String::new())
        }
        _ => (bytes, String::new()),
    };
    ("Remove the import".into(), vec![edit])
}

/// Removes a form. If it has its lines to itself they go too, perhaps with the comment above them.
fn removal(text: &str, bytes: Range<usize>, with_comment: bool) -> Edit {
    let mut start = text[..bytes.start].trim_end_matches([' ', '\t']).len();
    let mut end = text.len() - text[bytes.end..].trim_start_matches([' ', '\t']).len();
    if !(start == 0 || text[..start].ends_with('\n'))
        || !(end == text.len() || text[end..].starts_with('\n'))
    {
        return (bytes, String::new());
    }
    let is_comment = |line: &&str| {
        with_comment && line.trim_start().starts_with(';') && !line.starts_with(";;;")
    };
    start -= text[..start]
        .split_inclusive('\n')
        .rev()
        .take_while(is_comment)
        .map(str::len)
        .sum::<usize>();
    let is_after_blank_line = start == 0 || text[..start].ends_with("\n\n");
    end += text[end..]
        .bytes()
        .take(1 + usize::from(is_after_blank_line))
        .take_while(|&byte| byte == b'\n')
        .count();
    (start..end, String::new())
}
