//! Goes to a definition, and finds the references to it.

use std::collections::BTreeMap;
use std::ops::Range;

use anyhow::Result;
use lambdaman_compiler::Span;
use lambdaman_compiler::analysis::{Occurrence, Symbol};
use lsp_types::{DocumentHighlight, Location, ReferenceParams, TextDocumentPositionParams};

use super::position::Lines;
use super::workspace::{View, Workspace};
use crate::analysed::Analysed;

/// What a symbol is known by in every analysis: its name, and the file and bytes that define it.
fn identity<'a>(
    analysed: &'a Analysed,
    symbol: &'a Symbol,
) -> (&'a str, Option<(&'a str, Range<usize>)>) {
    let place = |span: Span| (analysed.sources.name(span.file()), span.bytes());
    (&symbol.name, symbol.definition.map(place))
}

fn symbol_at(view: &View, offset: usize) -> Option<&Symbol> {
    Some(&view.analysed.index.symbols[view.analysed.occurrence_at(view.file, offset)?.symbol])
}

pub(super) fn definition(
    workspace: &mut Workspace,
    place: TextDocumentPositionParams,
) -> Result<Option<Location>> {
    Ok(workspace.view_at(&place)?.and_then(|(view, offset)| {
        let module = || Some(Span::new(super::imports::at(&view, offset)?.1, 0..0));
        let span = symbol_at(&view, offset).map_or_else(module, |symbol| symbol.definition)?;
        workspace.location(&view.analysed, span)
    }))
}

/// The occurrences in `program` of a symbol of the view, and of the names that are derived from it.
fn occurrences<'a>(
    program: &'a Analysed,
    view: &View,
    wanted: &Symbol,
) -> impl Iterator<Item = &'a Occurrence> + use<'a> {
    let (wanted, symbols) = (identity(&view.analysed, wanted), &program.index.symbols);
    let is_wanted = Vec::from_iter(symbols.iter().map(|symbol| {
        let bases = symbol.derived_from.iter().map(|&(_, base)| &symbols[base]);
        bases
            .chain([symbol])
            .any(|symbol| identity(program, symbol) == wanted)
    }));
    program
        .index
        .occurrences
        .iter()
        .filter(move |found| is_wanted[found.symbol])
}

pub(super) fn references(
    workspace: &mut Workspace,
    parameters: ReferenceParams,
) -> Result<Option<Vec<Location>>> {
    let Some((view, offset)) = workspace.view_at(&parameters.text_document_position)? else {
        return Ok(None);
    };
    let Some(symbol) = symbol_at(&view, offset) else {
        return Ok(None);
    };
    let programs = match symbol.scope {
        Some(_) => vec![view.analysed.clone()],
        None => workspace.programs_mentioning(&view, &[&symbol.name])?,
    };
    let mut by_file = BTreeMap::new();
    for program in &programs {
        for found in occurrences(program, &view, symbol) {
            let (file, sources) = (found.span.file(), &program.sources);
            let is_definition = program.index.symbols[found.symbol].definition == Some(found.span);
            let is_wanted = match is_definition {
                true => parameters.context.include_declaration,
                false => !sources.is_library(file) || view.is_library(),
            };
            if is_wanted {
                let (.., places) =
                    by_file
                        .entry(sources.name(file))
                        .or_insert((program, file, BTreeMap::new()));
                places.insert(found.span.bytes().start, found.span.bytes());
            }
        }
    }
    let mut locations = Vec::new();
    for (program, file, places) in by_file.into_values() {
        let (uri, lines) = (
            workspace.file_uri(program, file),
            Lines::new(program.sources.text(file)),
        );
        locations.extend(
            places
                .into_values()
                .filter_map(|bytes| Some(Location::new(uri.clone()?, lines.range(bytes)))),
        );
    }
    Ok(Some(locations))
}

pub(super) fn highlights(
    workspace: &mut Workspace,
    place: TextDocumentPositionParams,
) -> Result<Option<Vec<DocumentHighlight>>> {
    Ok(workspace.view_at(&place)?.and_then(|(view, offset)| {
        let found = occurrences(&view.analysed, &view, symbol_at(&view, offset)?);
        let (here, lines) = (
            found.filter(|found| found.span.file() == view.file),
            view.lines(),
        );
        Some(
            here.map(|found| DocumentHighlight {
                range: lines.range(found.span.bytes()),
                kind: None,
            })
            .collect(),
        )
    }))
}
