//! Keeps the editor's list of errors and warnings up to date.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use anyhow::Result;
use lambdaman_compiler::analysis::Mistake;
use lambdaman_compiler::{Diagnostic, Language, Span};
use lsp_types::notification::PublishDiagnostics;
use lsp_types::{
    DiagnosticRelatedInformation, DiagnosticSeverity, DiagnosticTag, PublishDiagnosticsParams, Url,
};

use super::position::Lines;
use super::workspace::{Cached, View, Workspace};
use super::{Phase, Server, guarded};

/// Diagnostics by the name of their file.
type ByFile = BTreeMap<String, Vec<lsp_types::Diagnostic>>;

#[derive(Default)]
pub(super) struct Diagnostics {
    /// The documents to check, the most urgent first.
    stale: VecDeque<String>,
    /// What the check of each document has found, in it and in its imports.
    found: BTreeMap<String, ByFile>,
    published: ByFile,
    has_job: bool,
}

impl Diagnostics {
    /// Any document may import the one that has changed.
    pub(super) fn mark_stale<'a>(
        &mut self,
        changed: Option<String>,
        all: impl Iterator<Item = &'a String>,
    ) {
        if let Some(name) = &changed {
            self.found.remove(name);
        }
        let others = Vec::from_iter(all.filter(|&name| Some(name) != changed.as_ref()).cloned());
        self.stale = changed.into_iter().chain(others).collect();
        self.stale
            .make_contiguous()
            .sort_by_key(|name| self.found.contains_key(name));
    }

    fn check(
        &mut self,
        workspace: &mut Workspace,
        name: &str,
    ) -> Result<Vec<PublishDiagnosticsParams>> {
        let view = workspace.view_of(name)?;
        let mut found = ByFile::new();
        for diagnostic in view
            .analysed
            .diagnostics
            .iter()
            .filter(|_| !view.is_library())
        {
            for place in places(&view, diagnostic) {
                let file = view.analysed.sources.name(place.file());
                found
                    .entry(file.into())
                    .or_default()
                    .push(convert(workspace, &view, diagnostic, place));
            }
        }
        // Each edit gets an answer, even if nothing has changed.
        let is_edited = self.found.insert(name.into(), found).is_none();
        Ok(self.changes(workspace, Some(name).filter(|_| is_edited)))
    }

    pub(super) fn forget(
        &mut self,
        workspace: &Workspace,
        name: &str,
        uri: Url,
    ) -> Vec<PublishDiagnosticsParams> {
        self.found.remove(name);
        self.published.remove(name);
        let cleared = PublishDiagnosticsParams::new(uri, Vec::new(), None);
        [cleared]
            .into_iter()
            .chain(self.changes(workspace, None))
            .collect()
    }

    /// An open file shows what its own check has found, and any other what its importers' have.
    fn changes(
        &mut self,
        workspace: &Workspace,
        edited: Option<&str>,
    ) -> Vec<PublishDiagnosticsParams> {
        let files = self
            .found
            .values()
            .flat_map(ByFile::keys)
            .chain(self.published.keys());
        let files = BTreeSet::from_iter(files.map(String::as_str).chain(edited).map(str::to_owned));
        let mut changes = Vec::new();
        for file in files {
            let document = workspace.documents.get(&file);
            if document.is_some() && !self.found.contains_key(&file) {
                continue;
            }
            let checks = self
                .found
                .iter()
                .filter(|&(checked, _)| document.is_none() || *checked == file);
            let mut all = Vec::new();
            for diagnostic in checks.filter_map(|(_, found)| found.get(&file)).flatten() {
                all.extend((!all.contains(diagnostic)).then(|| diagnostic.clone()));
            }
            if self.published.remove(&file).unwrap_or_default() != all || edited == Some(&file) {
                let version = document.map(|document| document.version);
                changes.extend(
                    workspace
                        .uri(&file)
                        .map(|uri| PublishDiagnosticsParams::new(uri, all.clone(), version)),
                );
            }
            self.published
                .extend((!all.is_empty()).then_some((file, all)));
        }
        changes
    }
}

impl Server {
    /// Checks a document that a change may have affected. Gives false if there is none to check now.
    ///
    /// One that has been edited is checked at once, since requests about it will follow. The others
    /// are analysed by jobs, so that they delay no answer.
    pub fn check_next(&mut self) -> bool {
        let Diagnostics {
            stale,
            found,
            has_job,
            ..
        } = &mut self.diagnostics;
        let is_ready = |name: &mut String| {
            self.phase == Phase::Running && (!*has_job || !found.contains_key(name))
        };
        let Some(name) = stale.pop_front_if(is_ready) else {
            return false;
        };
        let is_slow = Language::of_name(&name) != Some(Language::GhostAssembly)
            && !name.starts_with("<library>");
        if !found.contains_key(&name) || !is_slow || self.workspace.is_current(&name) {
            self.check(&name);
            return true;
        }
        *has_job = true;
        let (files, root) = (self.workspace.files.clone(), name.clone());
        self.start(
            move || Cached::new(&files, &root),
            move |server, cached| {
                server.diagnostics.has_job = false;
                if let Some(cached) = cached.ok().filter(|_| !server.workspace.is_current(&name)) {
                    server.workspace.keep(cached);
                }
                // After a later change it is closed, or waiting to be checked again.
                if server.workspace.documents.contains_key(&name)
                    && !server.diagnostics.stale.contains(&name)
                {
                    server.check(&name);
                }
            },
        );
        true
    }

    fn check(&mut self, name: &str) {
        match guarded(|| self.diagnostics.check(&mut self.workspace, name)) {
            Ok(changes) => self.publish(changes),
            Err(error) => self.log(format!("{name}: {error:#}")),
        }
    }

    pub(super) fn publish(&mut self, changes: Vec<PublishDiagnosticsParams>) {
        changes
            .into_iter()
            .for_each(|change| self.notify::<PublishDiagnostics>(change));
    }
}

/// Where to show a diagnostic. An error in another file is also shown at the use or import that leads to it.
fn places(view: &View, diagnostic: &Diagnostic) -> Vec<Span> {
    let (analysed, own) = (&view.analysed, diagnostic.span());
    if own.file() == view.file {
        return vec![own];
    }
    let is_in_library = analysed.sources.is_library(own.file());
    let imports = analysed
        .index
        .imports
        .iter()
        .filter(|&&(_, file)| file == own.file());
    let mut causes =
        (diagnostic.related().map(|(span, _)| span)).chain(imports.map(|&(span, _)| span));
    let cause =
        causes.find(|span| span.file() == view.file && (diagnostic.is_error() || is_in_library));
    match is_in_library {
        true => vec![cause.unwrap_or(Span::new(view.file, 0..0))],
        false => [own].into_iter().chain(cause).collect(),
    }
}

pub(super) fn convert(
    workspace: &Workspace,
    view: &View,
    diagnostic: &Diagnostic,
    place: Span,
) -> lsp_types::Diagnostic {
    let analysed = &view.analysed;
    let origin = (place != diagnostic.span()).then_some((diagnostic.span(), "found here"));
    let related = origin
        .into_iter()
        .chain(diagnostic.related())
        .filter_map(|(span, label)| {
            let message = if label.is_empty() { "see also" } else { label }.into();
            Some(DiagnosticRelatedInformation {
                location: workspace.location(analysed, span)?,
                message,
            })
        });
    let hint = diagnostic.hint().map(|hint| format!("\nhint: {hint}"));
    let is_unused = matches!(
        diagnostic.mistake(),
        Some(Mistake::UnusedName | Mistake::UnusedImport)
    );
    lsp_types::Diagnostic {
        range: Lines::new(analysed.sources.text(place.file())).range(place.bytes()),
        severity: Some(if diagnostic.is_error() {
            DiagnosticSeverity::ERROR
        } else {
            DiagnosticSeverity::WARNING
        }),
        source: Some("lman".into()),
        message: format!("{}{}", diagnostic.message(), hint.unwrap_or_default()),
        related_information: Some(Vec::from_iter(related)).filter(|all| !all.is_empty()),
        tags: is_unused.then(|| vec![DiagnosticTag::UNNECESSARY]),
        ..Default::default()
    }
}
