//! Lists the definitions of a file, or of all the files that the editor has at hand.

use anyhow::Result;
use lambdaman_compiler::Language;
use lambdaman_compiler::analysis::{Symbol, SymbolKind};
use lsp_types::{
    DocumentSymbol, DocumentSymbolParams, Location, OneOf, WorkspaceSymbol, WorkspaceSymbolParams,
};

use super::workspace::{View, Workspace, folder_of};

fn kind_of(symbol: &Symbol) -> lsp_types::SymbolKind {
    use lsp_types::SymbolKind as Kind;
    match symbol.kind {
        SymbolKind::Function | SymbolKind::Routine | SymbolKind::Macro | SymbolKind::Form => {
            Kind::FUNCTION
        }
        SymbolKind::Variable | SymbolKind::Parameter => Kind::VARIABLE,
        SymbolKind::Constant => Kind::CONSTANT,
        SymbolKind::Record => Kind::STRUCT,
        SymbolKind::Field => Kind::FIELD,
        SymbolKind::Enum => Kind::ENUM,
        SymbolKind::Variant => Kind::ENUM_MEMBER,
        SymbolKind::Label => Kind::KEY,
    }
}

/// Whether a name has the letters of a query, in order and in any case.
pub(super) fn matches(name: &str, query: &str) -> bool {
    let mut letters = name.chars().flat_map(char::to_lowercase);
    query
        .chars()
        .flat_map(char::to_lowercase)
        .all(|wanted| letters.any(|letter| letter == wanted))
}

/// The fields of a record and the variants of an enum are its children.
pub(super) fn of_document(
    workspace: &mut Workspace,
    parameters: DocumentSymbolParams,
) -> Result<Option<Vec<DocumentSymbol>>> {
    Ok(workspace
        .view(&parameters.text_document.uri)?
        .map(|view| outline(&view)))
}

fn outline(view: &View) -> Vec<DocumentSymbol> {
    let lines = view.lines();
    #[expect(deprecated, reason = "the type has a deprecated field")]
    let item = |name: &str, kind, whole, own| DocumentSymbol {
        name: name.into(),
        detail: None,
        kind,
        tags: None,
        deprecated: None,
        range: lines.range(whole),
        selection_range: lines.range(own),
        children: None,
    };
    let mut all: Vec<DocumentSymbol> = Vec::new();
    for symbol in view.analysed.definitions(view.file) {
        let Some(own) = symbol.definition.filter(|_| symbol.derived_from.is_empty()) else {
            continue;
        };
        let is_part = matches!(symbol.kind, SymbolKind::Field | SymbolKind::Variant);
        let whole = symbol
            .form
            .filter(|form| !is_part && form.contains(own))
            .unwrap_or(own);
        let new = item(&symbol.name, kind_of(symbol), whole.bytes(), own.bytes());
        match all
            .last_mut()
            .filter(|last| is_part && last.range.end >= new.range.end)
        {
            Some(parent) => parent.children.get_or_insert_default().push(new),
            None => all.push(new),
        }
    }
    all.extend(view.tests().map(|(name, span)| {
        item(
            &format!("test \"{name}\""),
            lsp_types::SymbolKind::METHOD,
            span.bytes(),
            span.bytes(),
        )
    }));
    all.sort_by_key(|item| item.range.start);
    all
}

pub(super) fn of_workspace(
    workspace: &mut Workspace,
    parameters: WorkspaceSymbolParams,
) -> Result<Vec<WorkspaceSymbol>> {
    let mut folders = workspace.folders.clone();
    let project = |name: &String| {
        workspace
            .files
            .host
            .project_of(name)
            .unwrap_or_else(|| folder_of(name).into())
    };
    if folders.is_empty() {
        folders.extend(workspace.documents.keys().map(project));
    }
    let (mut seen, mut found) = (std::collections::HashSet::new(), Vec::new());
    for folder in folders {
        for name in workspace.sources_in(&folder)? {
            let is_indexed = matches!(
                Language::of_name(&name),
                Some(Language::Lisp | Language::GhostAssembly)
            );
            let file =
                (is_indexed && seen.insert(name.clone())).then(|| workspace.files.read(&name));
            let Some((file, uri)) = file.flatten().zip(workspace.uri(&name)) else {
                continue;
            };
            let view = workspace.recent_view(&file)?;
            let lines = view.lines();
            let wanted = view.analysed.definitions(view.file).into_iter();
            let wanted = wanted.filter(|symbol| {
                symbol.kind != SymbolKind::Field && matches(&symbol.name, &parameters.query)
            });
            found.extend(wanted.filter_map(|symbol| {
                Some(WorkspaceSymbol {
                    name: symbol.name.clone(),
                    kind: kind_of(symbol),
                    tags: None,
                    container_name: None,
                    location: OneOf::Left(Location::new(
                        uri.clone(),
                        lines.range(symbol.definition?.bytes()),
                    )),
                    data: None,
                })
            }));
        }
    }
    Ok(found)
}
