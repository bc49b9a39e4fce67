//! Loads and parses a program's files, each once.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::origin::Trail;
use super::parse::{max_tokens, parse};
use super::problem::{Errors, Problem, Stopped};
use super::syntax::{Processor, Statement};
use crate::frontend::did_you_mean;
use crate::source::{FileId, Loader, SourceFile, Sources, Span};

pub(super) struct Files<'a> {
    sources: &'a mut Sources,
    loader: &'a dyn Loader,
    pub(super) processor: Processor,
    tokens_left: usize,
    by_name: FxHashMap<String, FileId>,
    /// The resolved file for each including file and path.
    by_path: FxHashMap<(FileId, String), FileId>,
    parsed: FxHashMap<FileId, Rc<[Statement]>>,
}

impl<'a> Files<'a> {
    pub(super) fn new(
        sources: &'a mut Sources,
        loader: &'a dyn Loader,
        processor: Processor,
    ) -> Self {
        Self {
            sources,
            loader,
            processor,
            tokens_left: max_tokens(processor),
            by_name: FxHashMap::default(),
            by_path: FxHashMap::default(),
            parsed: FxHashMap::default(),
        }
    }

    pub(super) fn is_library(&self, file: FileId) -> bool {
        self.sources.is_library(file)
    }

    pub(super) fn is_parsed(&self, file: FileId) -> bool {
        self.parsed.contains_key(&file)
    }

    pub(super) fn parsed(&self, file: FileId) -> Option<&[Statement]> {
        self.parsed.get(&file).map(|statements| &**statements)
    }

    /// The file of the `.include` at `span`, if it has been resolved.
    pub(super) fn found(&self, path: &str, span: Span) -> Option<FileId> {
        self.by_path.get(&(span.file(), path.to_owned())).copied()
    }

    /// The statements that can be read. The other lines are reported.
    pub(super) fn statements(
        &mut self,
        file: FileId,
        trail: &Trail,
        errors: &mut Errors,
    ) -> Result<Rc<[Statement]>, Stopped> {
        if !self.is_parsed(file) {
            let name = self.sources.name(file).to_owned();
            self.by_name.insert(name, file);
            let parsed = parse(self.sources, file, self.processor, &mut self.tokens_left);
            self.parsed.insert(file, parsed.statements);
            errors.report_syntax(parsed.problems, parsed.skipped_names, trail)?;
            if parsed.is_cut_short {
                return Err(Stopped);
            }
        }
        Ok(Rc::clone(&self.parsed[&file]))
    }

    /// Turns the `-D` definitions into a source file, so that errors in them have a span.
    pub(super) fn of_definitions(&mut self, definitions: &[String]) -> FileId {
        let line = |definition: &String| {
            let (name, value) = definition.split_once('=').unwrap_or((definition, "1"));
            format!(".const {name} = {value}\n")
        };
        self.sources.add(SourceFile {
            name: "<command line>".to_owned(),
            text: definitions.iter().map(line).collect(),
        })
    }

    /// Resolves the path of the `.include` at `span`.
    pub(super) fn find(&mut self, path: &str, span: Span) -> Result<FileId, Problem> {
        let key = (span.file(), path.to_owned());
        if let Some(file) = self.by_path.get(&key) {
            return Ok(*file);
        }
        let found = self.load(path, span)?;
        let file =
            *(self.by_name.entry(found.name.clone())).or_insert_with(|| self.sources.add(found));
        self.by_path.insert(key, file);
        Ok(file)
    }

    fn load(&self, path: &str, span: Span) -> Result<SourceFile, Problem> {
        let beside = match self.is_library(span.file()) {
            true => Ok(None),
            false => self.loader.load(self.sources.name(span.file()), path),
        };
        beside
            .map_err(|cause| Problem::new(span, format!("cannot read `{path}`: {cause}")))?
            .or_else(|| SourceFile::library(path))
            .ok_or_else(|| {
                let message = format!("there is no `{path}` beside this file or in the library");
                let problem = Problem::new(span, message);
                match did_you_mean(path, lambdaman_stdlib::names()) {
                    Some(hint) => problem.with_hint(hint),
                    None => problem,
                }
            })
    }
}
