//! Renames a symbol, with the names that are derived from it.
//!
//! If the new name could clash with another, the new text is analysed before it is offered. If any
//! name would then mean something else, the request is refused.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use lambdaman_compiler::analysis::{self, Occurrence, Symbol, TokenKind};
use lambdaman_compiler::{Language, Span};
use lsp_types::{RenameParams, TextDocumentPositionParams, TextEdit, WorkspaceEdit};

use super::position::Lines;
use super::workspace::{Files, View, Workspace};
use crate::analysed::Analysed;

/// The name of a file, and the offset of a word in it.
type Place<'a> = (&'a str, usize);

/// The parts of an occurrence that can be renamed: `point` and `x` in `g:point-x`.
fn parts<'a>(
    analysed: &'a Analysed,
    found: &Occurrence,
) -> impl Iterator<Item = (Span, &'a Symbol)> + use<'a> {
    let symbol = &analysed.index.symbols[found.symbol];
    let (file, end) = (found.span.file(), found.span.bytes().end);
    let start = end - symbol.name.len();
    let whole = symbol
        .derived_from
        .is_empty()
        .then_some((0..symbol.name.len(), found.symbol));
    symbol
        .derived_from
        .iter()
        .cloned()
        .chain(whole)
        .map(move |(bytes, base)| {
            (
                Span::new(file, start + bytes.start..start + bytes.end),
                &analysed.index.symbols[base],
            )
        })
}

/// The part of a name that holds the cursor, or else its last.
fn target(view: &View, offset: usize) -> Result<(Span, &Symbol)> {
    let found = view.analysed.occurrence_at(view.file, offset);
    let parts = Vec::from_iter(found.iter().flat_map(|found| parts(&view.analysed, found)));
    let held = parts
        .iter()
        .find(|(span, _)| (span.bytes().start..=span.bytes().end).contains(&offset));
    let &(span, symbol) = held
        .or(parts.last())
        .context("there is no name here that can be renamed")?;
    let name = &symbol.name;
    ensure!(
        !view.analysed.is_predefined(symbol),
        "`{name}` belongs to the language or its library"
    );
    let is_main = name == "main" && symbol.scope.is_none() && view.language() == Language::Lisp;
    ensure!(
        !is_main,
        "a program starts at `main`, so that name has to stay"
    );
    Ok((span, symbol))
}

pub(super) fn prepare(
    workspace: &mut Workspace,
    place: TextDocumentPositionParams,
) -> Result<Option<lsp_types::Range>> {
    let range =
        |(view, offset): (View, _)| Ok(view.lines().range(target(&view, offset)?.0.bytes()));
    workspace.view_at(&place)?.map(range).transpose()
}

pub(super) fn rename(
    workspace: &mut Workspace,
    parameters: RenameParams,
) -> Result<Option<WorkspaceEdit>> {
    let Some((view, offset)) = workspace.view_at(&parameters.text_document_position)? else {
        return Ok(None);
    };
    let (span, symbol) = target(&view, offset)?;
    let (old, new) = (&*symbol.name, &*parameters.new_name);
    let is_name = analysis::tokens(view.language(), new) == [(TokenKind::Name, 0..new.len())];
    ensure!(is_name, "`{new}` is not a name");
    let programs = match symbol.scope {
        Some(_) => vec![view.analysed.clone()],
        None => workspace.programs_mentioning(&view, &[old, new])?,
    };
    let places = linked_places(&programs, (view.name(), span.bytes().start), old)?;

    let (mut renamed, mut changes) = (workspace.files.clone(), HashMap::new());
    for (&name, starts) in &places {
        let mut text = workspace
            .files
            .read(name)
            .with_context(|| format!("cannot read {name}"))?
            .text;
        let words = || starts.iter().map(|&start| start..start + old.len());
        let lines = Lines::new(&text);
        let edit = |bytes: Range<usize>| TextEdit::new(lines.range(bytes), new.into());
        let uri = workspace
            .uri(name)
            .with_context(|| format!("cannot change {name}"))?;
        changes.insert(uri, words().map(edit).collect());
        words()
            .rev()
            .for_each(|bytes| text.replace_range(bytes, new));
        renamed.texts.insert(name.into(), text.into());
    }
    let scripts = match symbol.scope {
        None if view.language() == Language::Lisp => {
            javascript_importers(workspace, &view, &programs, &places)?
        }
        _ => Vec::new(),
    };
    let may_clash =
        view.language().is_for_ghosts() || programs.iter().any(|program| mentions(program, new));
    let all = || programs.iter().filter(|_| may_clash).chain(&scripts);
    for program in all().filter(|program| !all().any(|other| is_part_of(program, other))) {
        check(program, &renamed).with_context(|| format!("cannot rename `{old}` to `{new}`"))?;
    }
    Ok(Some(WorkspaceEdit::new(changes)))
}

/// Whether a word is part of any text or built-in name of a program. If not, it can capture nothing.
fn mentions(program: &Analysed, word: &str) -> bool {
    let texts = program
        .index
        .modules
        .iter()
        .map(|module| program.sources.text(module.file));
    let names = program.index.symbols.iter().map(|symbol| &*symbol.name);
    texts.chain(names).any(|text| text.contains(word))
}

/// Whether checking `whole` checks all of `part` too.
fn is_part_of(part: &Arc<Analysed>, whole: &Arc<Analysed>) -> bool {
    let root = part.sources.name(part.root);
    part.language() == Language::Lisp
        && whole
            .module(root)
            .is_some_and(|module| module.file != whole.root)
}

/// The offsets of the words that have to change with the one at `start`, by file. A macro may use one
/// word for several variables, and so link them.
fn linked_places<'a>(
    programs: &'a [Arc<Analysed>],
    start: Place<'a>,
    name: &str,
) -> Result<BTreeMap<&'a str, BTreeSet<usize>>> {
    let mut links = BTreeMap::<Place, Vec<Option<Place>>>::new();
    for program in programs {
        let place = |span: Span| (program.sources.name(span.file()), span.bytes().start);
        let all = program
            .index
            .occurrences
            .iter()
            .flat_map(|found| parts(program, found));
        for (span, symbol) in all.filter(|(_, symbol)| symbol.name == name) {
            let definition = symbol
                .definition
                .filter(|_| !program.is_predefined(symbol))
                .map(place);
            links.entry(place(span)).or_default().push(definition);
            definition
                .into_iter()
                .for_each(|own| links.entry(own).or_default().push(Some(place(span))));
        }
    }
    let (mut places, mut pending) = (BTreeMap::<_, BTreeSet<_>>::new(), vec![Some(start)]);
    while let Some(next) = pending.pop() {
        let (file, offset) =
            next.with_context(|| format!("a macro also uses this `{name}` for the library's"))?;
        if places.entry(file).or_default().insert(offset) {
            pending.extend(links.get(&(file, offset)).into_iter().flatten());
        }
    }
    Ok(places)
}

/// The JavaScript programs that may import a module which changes.
fn javascript_importers(
    workspace: &mut Workspace,
    view: &View,
    programs: &[Arc<Analysed>],
    places: &BTreeMap<&str, BTreeSet<usize>>,
) -> Result<Vec<Arc<Analysed>>> {
    let roots = programs
        .iter()
        .map(|program| program.sources.name(program.root));
    let stems = places
        .keys()
        .copied()
        .chain(roots)
        .filter_map(|name| Path::new(name).file_stem()?.to_str());
    let stems = Vec::from_iter(stems);
    let mut names = workspace.sources_around(view.name())?;
    names.retain(|name| {
        let imports =
            |line: &str| line.contains("from") && stems.iter().any(|stem| line.contains(stem));
        Language::of_name(name) == Some(Language::JavaScript)
            && workspace
                .files
                .read(name)
                .is_some_and(|file| file.text.lines().any(imports))
    });
    names.iter().map(|name| workspace.analyse(name)).collect()
}

fn check(before: &Analysed, renamed: &Files) -> Result<()> {
    let root = before.sources.name(before.root);
    let after = Analysed::new(
        renamed
            .read(root)
            .with_context(|| format!("cannot read {root}"))?,
        renamed,
    );
    if after.error_count() > before.error_count() {
        let is_old = |message| {
            before
                .diagnostics
                .iter()
                .any(|old| old.message() == message)
        };
        let errors = after.diagnostics.iter().filter(|found| found.is_error());
        if let Some(error) = errors.min_by_key(|error| is_old(error.message())) {
            bail!("{}: {}", line_of(&after, error.span()), error.message());
        }
    }
    let (old, new) = (&before.index.occurrences, &after.index.occurrences);
    let same = old
        .iter()
        .zip(new)
        .take_while(|(old, new)| old.symbol == new.symbol)
        .count();
    match new.get(same).or(new.last().filter(|_| same < old.len())) {
        Some(found) => bail!(
            "a name would change its meaning near {}",
            line_of(&after, found.span)
        ),
        None => Ok(()),
    }
}

fn line_of(analysed: &Analysed, span: Span) -> String {
    let file = Path::new(analysed.sources.name(span.file()))
        .file_name()
        .unwrap_or_default();
    format!(
        "{}:{}",
        file.display(),
        analysed.sources.line_and_column(span).0
    )
}
