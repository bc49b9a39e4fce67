//! A file and its imports after the compiler's checks, with an index of their names.

use lambdaman_compiler::analysis::{self, Analysis, Index, Module, Occurrence, Symbol};
use lambdaman_compiler::{
    Diagnostic, FileId, GhostAssembly, Language, Loader, SourceFile, Sources, Span,
};

pub struct Analysed {
    pub sources: Sources,
    /// The file that was asked for.
    pub root: FileId,
    pub diagnostics: Vec<Diagnostic>,
    pub index: Index,
    pub ghost: Option<GhostAssembly>,
}

impl Analysed {
    pub fn new(file: SourceFile, loader: &dyn Loader) -> Self {
        let mut sources = Sources::default();
        let root = sources.add(file);
        let Analysis {
            diagnostics,
            index,
            ghost,
        } = analysis::analyse(&mut sources, root, loader);
        Self {
            sources,
            root,
            diagnostics,
            index,
            ghost,
        }
    }

    pub fn language(&self) -> Language {
        Language::of(
            self.sources.name(self.root),
            self.sources.text(self.root),
            Language::Lisp,
        )
    }

    pub fn error_count(&self) -> usize {
        self.diagnostics
            .iter()
            .filter(|found| found.is_error())
            .count()
    }

    pub fn text(&self, span: Span) -> &str {
        &self.sources.text(span.file())[span.bytes()]
    }

    /// The module of the file with this name.
    pub fn module(&self, name: &str) -> Option<&Module> {
        let mut modules = self.index.modules.iter();
        modules.find(|module| self.sources.name(module.file) == name)
    }

    /// The modules that are not the library's.
    pub fn own_modules(&self) -> impl Iterator<Item = &Module> {
        let modules = self.index.modules.iter();
        modules.filter(|module| !self.sources.is_library(module.file))
    }

    /// What a file defines outside its functions and blocks, in the order of the source.
    pub fn definitions(&self, file: FileId) -> Vec<&Symbol> {
        let is_wanted = |symbol: &&Symbol| {
            symbol.scope.is_none() && symbol.definition.is_some_and(|span| span.file() == file)
        };
        let mut symbols = Vec::from_iter(self.index.symbols.iter().filter(is_wanted));
        symbols.sort_by_key(|symbol| symbol.definition);
        symbols
    }

    pub fn occurrences_in(&self, file: FileId) -> &[Occurrence] {
        let all = &self.index.occurrences;
        let start = all.partition_point(|found| found.span.file() < file);
        &all[start..all.partition_point(|found| found.span.file() <= file)]
    }

    /// The name that holds an offset, or ends there.
    pub fn occurrence_at(&self, file: FileId, offset: usize) -> Option<Occurrence> {
        let all = self.occurrences_in(file);
        let first = all.get(all.partition_point(|found| found.span.bytes().end < offset));
        first
            .copied()
            .filter(|found| found.span.bytes().start <= offset)
    }

    /// Whether a symbol is the library's, or built in.
    pub fn is_predefined(&self, symbol: &Symbol) -> bool {
        symbol
            .definition
            .is_none_or(|span| self.sources.is_library(span.file()))
    }
}
