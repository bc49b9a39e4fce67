//! Inlay hints: the cycles of functions and loops, and the sizes of a ghost's routines.
//!
//! Cycles need a compilation, which runs as a job. Until it ends, an editor that can be told to ask
//! again gets the old hints of the functions that have not changed. Any other waits.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::Result;
use lambdaman_compiler::analysis::{self, Cost, FunctionCost, SymbolKind};
use lambdaman_compiler::{SourceFile, Sources};
use lambdaman_emulator::ghc::Program;
use lsp_server::{ErrorCode, Request, RequestId, Response};
use lsp_types::request::{InlayHintRefreshRequest, Request as _};
use lsp_types::{InlayHint, InlayHintLabel, InlayHintParams};
use serde::Deserialize;

use super::Server;
use super::workspace::View;
use crate::analysed::Analysed;
use crate::text::{counted, with_commas};

/// A label, for the end of the line that holds an offset.
type Hint = (usize, String);

/// Hints by the text of their functions, with offsets into that text.
type ByText = HashMap<String, Vec<Hint>>;

#[derive(Default)]
pub(super) struct Hints {
    /// The latest of each document, and the state of it that they are for.
    measured: HashMap<String, (Arc<Analysed>, ByText)>,
    is_measuring: bool,
    waiting: Vec<Request>,
    has_given_old_hints: bool,
    refreshes: i32,
}

impl Hints {
    pub(super) fn forget(&mut self, name: &str) {
        self.measured.remove(name);
    }
}

impl Server {
    pub(super) fn inlay_hints(&mut self, request: &Request) -> Result<()> {
        let parameters = InlayHintParams::deserialize(&request.params)?;
        let Some(view) = self
            .workspace
            .view(&parameters.text_document.uri)?
            .filter(|view| !view.is_library())
        else {
            self.respond(&request.id, ());
            return Ok(());
        };
        let known = self.hints.measured.get(view.name());
        let hints = match known {
            _ if view.language().is_for_ghosts() => of_ghost(&view),
            Some((_, by_text)) => of_functions(&view, by_text),
            None => Vec::new(),
        };
        let is_current = known.is_some_and(|(analysed, _)| Arc::ptr_eq(analysed, &view.analysed));
        if !is_current && !view.language().is_for_ghosts() && view.analysed.error_count() == 0 {
            let can_refresh =
                known.is_some() && self.client["workspace"]["inlayHint"]["refreshSupport"] == true;
            self.measure(&view);
            if !can_refresh {
                self.hints.waiting.push(request.clone());
                return Ok(());
            }
            self.hints.has_given_old_hints = true;
        }
        let lines = view.lines();
        let hint = |(offset, label)| InlayHint {
            position: lines.position(lines.line_end(offset)),
            label: InlayHintLabel::String(label),
            kind: None,
            text_edits: None,
            tooltip: None,
            padding_left: Some(true),
            padding_right: None,
            data: None,
        };
        let wanted = parameters.range.start.line..=parameters.range.end.line;
        let hints = hints
            .into_iter()
            .map(hint)
            .filter(|hint| wanted.contains(&hint.position.line));
        self.respond(&request.id, Vec::from_iter(hints));
        Ok(())
    }

    pub(super) fn cancel_hints(&mut self, id: &RequestId) {
        let cancelled = self
            .hints
            .waiting
            .extract_if(.., |request| request.id == *id);
        let code = ErrorCode::RequestCanceled as i32;
        (self.outbox).extend(
            cancelled.map(|request| Response::new_err(request.id, code, "cancelled".into()).into()),
        );
    }

    /// Starts to compile a document, unless another is being compiled. Either way, requests are made again.
    fn measure(&mut self, view: &View) {
        if std::mem::replace(&mut self.hints.is_measuring, true) {
            return;
        }
        let (name, analysed, files) = (
            view.name().to_owned(),
            view.analysed.clone(),
            self.workspace.files.clone(),
        );
        let file = SourceFile {
            name: name.clone(),
            text: view.text().into(),
        };
        let work = move || {
            let mut sources = Sources::default();
            let file = sources.add(file);
            let costs = analysis::costs(&mut sources, file, &files);
            let entry = |cost: &FunctionCost| {
                (
                    sources.text(file)[cost.form.bytes()].to_owned(),
                    of_function(cost),
                )
            };
            Ok(costs.iter().map(entry).collect())
        };
        self.start(work, move |server, by_text| {
            server.hints.is_measuring = false;
            server
                .hints
                .measured
                .insert(name, (analysed, by_text.unwrap_or_default()));
            std::mem::take(&mut server.hints.waiting)
                .into_iter()
                .for_each(|request| server.request(request));
            if std::mem::take(&mut server.hints.has_given_old_hints) {
                server.hints.refreshes += 1;
                let method = InlayHintRefreshRequest::METHOD.into();
                server
                    .outbox
                    .push(Request::new(server.hints.refreshes.into(), method, ()).into());
            }
        });
    }
}

fn of_function(function: &FunctionCost) -> Vec<Hint> {
    let turns = function.turns.iter();
    let turns = turns.map(|(span, cost)| {
        (
            span.bytes().start - function.form.bytes().start,
            label(cost, " a turn"),
        )
    });
    let mut hints = Vec::from_iter(
        function
            .call
            .iter()
            .map(|cost| (0, label(cost, "")))
            .chain(turns),
    );
    hints.sort();
    hints.dedup();
    hints
}

/// "12 cycles", or "12 to 20 cycles a turn + calls".
fn label(cost: &Cost, unit: &str) -> String {
    let mut label = counted(cost.most, "cycle") + unit;
    if cost.least < cost.most {
        label = format!("{} to {label}", with_commas(cost.least));
    }
    let omitted = [
        (cost.omits_calls, " + calls"),
        (cost.omits_arrays, " + arrays"),
        (cost.omits_loops, " + inner loops"),
    ];
    label.extend(
        omitted
            .into_iter()
            .filter_map(|(is_omitted, words)| is_omitted.then_some(words)),
    );
    label
}

fn of_functions(view: &View, by_text: &ByText) -> Vec<Hint> {
    let mut hints = Vec::new();
    for symbol in view.analysed.definitions(view.file) {
        // The function is the whole definition, or the `lambda` at its end.
        let Some(form) = symbol
            .form
            .filter(|_| symbol.kind == SymbolKind::Function && symbol.derived_from.is_empty())
        else {
            continue;
        };
        let (text, start) = (view.analysed.text(form), form.bytes().start);
        let lambda = text
            .find("(lambda")
            .map(|offset| (offset, text[offset..text.len() - 1].trim_end()));
        for (offset, text) in [(0, text)].into_iter().chain(lambda) {
            let known = by_text.get(text).into_iter().flatten();
            hints.extend(known.map(|(inner, label)| (start + offset + inner, label.clone())));
        }
    }
    hints
}

fn of_ghost(view: &View) -> Vec<Hint> {
    let Some(ghost) = &view.analysed.ghost else {
        return Vec::new();
    };
    let (code, routines, limit) = (ghost.code(), ghost.routines(), Program::MAX_INSTRUCTIONS);
    let left = limit - code.instructions().len();
    let label = |size: usize| {
        format!(
            "{}, {left} of {limit} left",
            counted(size as u64, "instruction")
        )
    };
    let mut hints = Vec::new();
    let first = code
        .origin(0)
        .filter(|_| view.file == view.analysed.root && !routines[0].addresses().is_empty());
    let place = first.map(|origin| {
        origin
            .trail()
            .last()
            .map_or(origin.span(), |outer| outer.span())
    });
    let place = place.filter(|&span| {
        view.analysed
            .definitions(view.file)
            .iter()
            .all(|symbol| symbol.form.is_none_or(|form| !form.contains(span)))
    });
    hints.extend(place.map(|span| {
        (
            span.bytes().start,
            format!("main: {}", label(routines[0].addresses().len())),
        )
    }));
    for symbol in view.analysed.definitions(view.file) {
        if let Some(span) = symbol
            .definition
            .filter(|_| symbol.kind == SymbolKind::Routine)
        {
            let routine = routines[1..]
                .iter()
                .find(|routine| routine.name() == symbol.name);
            let text = routine.map_or("never called".into(), |routine| {
                label(routine.addresses().len())
            });
            hints.push((span.bytes().start, text));
        }
    }
    hints
}
