//! Formats a document.

use anyhow::Result;
use lambdaman_compiler::{Language, SourceFile};
use lsp_types::{TextDocumentIdentifier, TextEdit};
use similar::{DiffTag, TextDiff};

use super::workspace::Workspace;
use crate::format::format;

/// Texts with more lines than this are replaced whole, since comparing them could be slow.
const MAX_LINES_COMPARED: usize = 2_000;

/// The editor's options of style are ignored.
#[derive(serde::Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Parameters {
    text_document: TextDocumentIdentifier,
}

/// Only the lines that change are replaced, which keeps the cursor in place. A syntax error gives none.
pub(super) fn edits(
    workspace: &mut Workspace,
    parameters: Parameters,
) -> Result<Option<Vec<TextEdit>>> {
    let Some(view) = workspace.view(&parameters.text_document.uri)? else {
        return Ok(None);
    };
    let (old, lines) = (view.text(), view.lines());
    let file = SourceFile {
        name: view.name().into(),
        text: old.into(),
    };
    let Ok(mut new) = format(&file, Language::of(&file.name, old, Language::Lisp)) else {
        return Ok(None);
    };
    if old.starts_with('\u{feff}') {
        new.insert(0, '\u{feff}');
    }
    if old.lines().count().max(new.lines().count()) > MAX_LINES_COMPARED {
        return Ok(Some(Vec::from_iter(
            (new != old).then(|| workspace.edit(&view, &lines, (0..old.len(), new))),
        )));
    }
    let difference = TextDiff::from_lines(old, &new);
    let (mut edits, mut start) = (Vec::new(), 0);
    for operation in difference.ops() {
        let end = start
            + difference.old_slices()[operation.old_range()]
                .concat()
                .len();
        if operation.tag() != DiffTag::Equal {
            let text = difference.new_slices()[operation.new_range()].concat();
            edits.push(workspace.edit(&view, &lines, (start..end, text)));
        }
        start = end;
    }
    Ok(Some(edits))
}
