//! Shows the documentation of the name or the import under the cursor.

use std::path::Path;

use anyhow::Result;
use lambdaman_compiler::Language;
use lsp_types::{Hover, HoverContents, MarkupContent, MarkupKind, TextDocumentPositionParams};

use super::context::Context;
use super::imports;
use super::workspace::Workspace;
use crate::documentation::Entry;
use crate::documentation::comments::ModuleComment;

pub(super) fn hover(
    workspace: &mut Workspace,
    place: TextDocumentPositionParams,
) -> Result<Option<Hover>> {
    Ok(workspace.view_at(&place)?.and_then(|(view, offset)| {
        let (bytes, value) = match imports::at(&view, offset) {
            Some((span, file)) => (
                span.bytes(),
                escaped(&ModuleComment::read(view.analysed.sources.text(file)).description),
            ),
            None => {
                let context = Context::at(&view, offset);
                (
                    context.word()?,
                    page(&context.entry(&view, context.word()?)?),
                )
            }
        };
        Some(Hover {
            contents: HoverContents::Markup(markdown(value)),
            range: Some(view.lines().range(bytes)),
        })
    }))
}

fn markdown(value: String) -> MarkupContent {
    MarkupContent {
        kind: MarkupKind::Markdown,
        value,
    }
}

fn page(entry: &Entry) -> String {
    let code = entry.usages().join("\n");
    let language = if entry.language == Language::Lisp {
        "lambdaman"
    } else {
        "gasm"
    };
    let fence = "`".repeat(code.matches('`').count() + 3);
    format!(
        "{fence}{language}\n{code}\n{fence}\n\n{}",
        prose(entry).value
    )
}

/// The description, the costs and the module.
pub(super) fn prose(entry: &Entry) -> MarkupContent {
    let costs = Vec::from_iter(entry.costs.iter().map(|cost| format!("- {cost}")));
    let file = entry
        .module
        .as_ref()
        .and_then(|module| Path::new(module).file_name());
    let module = file.map(|file| escaped(&format!("From {}.", file.display())));
    let mut parts = vec![
        escaped(&entry.description),
        costs.join("\n"),
        module.unwrap_or_default(),
    ];
    parts.retain(|part| !part.is_empty());
    markdown(parts.join("\n\n"))
}

/// A comment as Markdown in which only `code` is markup.
fn escaped(comment: &str) -> String {
    let mut text = String::new();
    for line in comment.split_inclusive('\n') {
        let parts = Vec::from_iter(line.split('`'));
        for (index, part) in parts.iter().enumerate() {
            let is_opened = index % 2 == 1;
            if is_opened && index + 1 < parts.len() && !part.is_empty() {
                text += &format!("`{part}`");
                continue;
            }
            text +=
                &"\\`".repeat(usize::from(is_opened) * (1 + usize::from(index + 1 < parts.len())));
            for character in part.chars() {
                text.extend(r"\*_[]<>#&~|".contains(character).then_some('\\'));
                text.push(character);
            }
        }
    }
    text
}
