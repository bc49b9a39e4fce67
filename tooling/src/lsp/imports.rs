//! The modules that a file could import, and the edits that add or remove an import.

use std::collections::HashSet;
use std::ops::Range;
use std::path::Path;

use lambdaman_compiler::analysis::{self, Symbol, TokenKind};
use lambdaman_compiler::{FileId, Language, Loader, Span};

use super::workspace::{View, Workspace, folder_of};
use crate::documentation::comments::ModuleComment;
use crate::documentation::library;

/// At most this many files are searched for a name that could be imported.
const MAX_NEIGHBOURS: usize = 200;

/// The bytes to replace, and their new text.
pub(super) type Edit = (Range<usize>, String);

pub(super) struct Importable {
    /// As an import names it.
    pub name: String,
    pub view: View,
}

impl Importable {
    /// Its exports. Those that it only passes on are left to their own modules.
    pub(super) fn symbols(&self) -> impl Iterator<Item = &Symbol> {
        let (analysed, file) = (&self.view.analysed, self.view.file);
        let exports = analysed
            .module(self.view.name())
            .into_iter()
            .flat_map(|module| &module.exports);
        let symbols = exports.map(|&(_, id)| &analysed.index.symbols[id]);
        symbols.filter(move |symbol| symbol.definition.is_some_and(|span| span.file() == file))
    }

    /// Whether it imports the file of this name, directly or not.
    fn depends_on(&self, name: &str) -> bool {
        let analysed = &self.view.analysed;
        let (mut seen, mut pending) = (HashSet::new(), vec![self.view.file]);
        while let Some(file) = pending.pop() {
            let imports = analysed
                .index
                .imports
                .iter()
                .filter(|(span, _)| span.file() == file);
            pending.extend(
                imports
                    .map(|&(_, imported)| imported)
                    .filter(|&imported| seen.insert(imported)),
            );
        }
        seen.into_iter()
            .any(|file| analysed.sources.name(file) == name)
    }
}

/// The import at an offset, and the file that it means.
pub(super) fn at(view: &View, offset: usize) -> Option<(Span, FileId)> {
    let mut imports = view.analysed.index.imports.iter().copied();
    imports.find(|(span, _)| span.contains(Span::new(view.file, offset..offset)))
}

/// The library's modules, and those in the file's folder and below it which would make no cycle.
pub(super) fn importable(workspace: &mut Workspace, view: &View) -> Vec<Importable> {
    let (language, folder) = (view.language(), folder_of(view.name()));
    let mut all = Vec::new();
    for (name, module) in library::modules(language) {
        let path = Path::new(name).with_extension(language.extension());
        if name != "prelude"
            && workspace.files.load(view.name(), &path.to_string_lossy()) == Ok(None)
        {
            let view = View {
                analysed: library::analysed(language).clone(),
                file: module.file,
            };
            all.push(Importable {
                name: name.into(),
                view,
            });
        }
    }
    let mut names = workspace.sources_in(folder).unwrap_or_default();
    names.retain(|name| name != view.name() && Language::of_name(name) == Some(language));
    for name in names.iter().take(MAX_NEIGHBOURS) {
        if let Ok(path) = Path::new(name).strip_prefix(folder)
            && let Some(file) = workspace.files.read(name)
            && let Ok(found) = workspace.recent_view(&file)
        {
            let parts = Vec::from_iter(path.iter().map(|part| part.to_string_lossy()));
            let module = Importable {
                name: parts.join("/").trim_end_matches(".lm").into(),
                view: found,
            };
            // A ghost that assembles to any code is a program, and not a part of one.
            let is_program = language.is_for_ghosts()
                && module.view.text().lines().any(|line| line.trim() == "hlt");
            all.extend((!is_program && !module.depends_on(view.name())).then_some(module));
        }
    }
    all
}

/// Makes the edits that import modules into one file.
pub(super) struct Importer<'a> {
    view: &'a View,
    /// The end of the word `import`, and then the items of the first such form.
    form: Option<(usize, Vec<Range<usize>>)>,
    /// Where a new line goes.
    line: usize,
}

impl<'a> Importer<'a> {
    pub(super) fn new(view: &'a View) -> Self {
        let text = view.text();
        let tokens = analysis::tokens(view.language(), text);
        let opens_import = |pair: &[(TokenKind, Range<usize>)]| {
            pair[0].0 == TokenKind::Open && text[pair[1].1.clone()] == *"import"
        };
        let form = tokens.windows(2).position(opens_import).map(|start| {
            let plain = tokens[start + 2..]
                .iter()
                .take_while(|(kind, _)| matches!(kind, TokenKind::Name | TokenKind::String));
            (
                tokens[start + 1].1.end,
                plain.map(|(_, bytes)| bytes.clone()).collect(),
            )
        });
        let start = text.len() - text.trim_start_matches('\u{feff}').len();
        let mut line = start;
        if !ModuleComment::read(text).description.is_empty() {
            let mut lines = text[start..].split_inclusive('\n').peekable();
            let comments =
                std::iter::from_fn(|| lines.next_if(|line| line.trim_start().starts_with(';')));
            line += comments.map(str::len).sum::<usize>();
            line += lines
                .take_while(|line| line.trim().is_empty())
                .map(str::len)
                .sum::<usize>();
        }
        Self { view, form, line }
    }

    /// A name joins the others in alphabetical order.
    pub(super) fn edit(&self, module: &str) -> Edit {
        let (text, language) = (self.view.text(), self.view.language());
        let item = written(language, module);
        if let Some((start, items)) = &self.form {
            let earlier = items
                .iter()
                .take_while(|&known| text[known.clone()] < *item);
            let end = earlier.last().map_or(*start, |known| known.end);
            return (end..end, format!(" {item}"));
        }
        let line = if language.is_for_ghosts() {
            format!(".include {item}")
        } else {
            format!("(import {item})")
        };
        let is_grouped = [".include", "(export"]
            .iter()
            .any(|word| text[self.line..].starts_with(word));
        let is_after_text =
            self.line == text.len() && text.ends_with(|last| last != '\n' && last != '\u{feff}');
        let [before, after] =
            [is_after_text, !is_grouped].map(|is_wanted| if is_wanted { "\n" } else { "" });
        (self.line..self.line, format!("{before}{line}\n{after}"))
    }
}

/// A module's name as an operand of `import` or `.include`.
pub(super) fn written(language: Language, module: &str) -> String {
    match analysis::tokens(language, module) == [(TokenKind::Name, 0..module.len())]
        && !language.is_for_ghosts()
    {
        true => module.into(),
        false => format!("\"{module}\""),
    }
}
