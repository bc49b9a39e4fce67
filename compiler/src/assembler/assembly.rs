//! Assembled code, with the source of every address.

use std::fmt::{self, Display, Write};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::origin::{Origin, file_and_line};
use crate::columns::{align_columns, with_comment};
use crate::diagnostic::Diagnostic;
use crate::source::Sources;

/// The instructions of either processor, and where each came from.
///
/// It displays as plain text that the organisers' parser accepts.
#[derive(Clone, Debug)]
pub struct Assembly<Instruction> {
    pub(super) instructions: Vec<Instruction>,
    pub(super) origins: Vec<Origin>,
    /// In the order of their addresses.
    pub(super) labels: Vec<(Arc<str>, usize)>,
    /// What `.comment` has attached to each address.
    pub(super) comments: FxHashMap<usize, String>,
    pub(super) warnings: Vec<Diagnostic>,
}

impl<Instruction: Display> Assembly<Instruction> {
    /// The instructions, by address.
    pub fn instructions(&self) -> &[Instruction] {
        &self.instructions
    }

    /// The source of the instruction at an address, if there is one.
    pub fn origin(&self, address: usize) -> Option<&Origin> {
        self.origins.get(address)
    }

    /// The labels and routines with their addresses, in order. A private name may occur many times.
    pub fn labels(&self) -> impl Iterator<Item = (&str, usize)> {
        self.labels
            .iter()
            .map(|(name, address)| (&**name, *address))
    }

    /// Likely mistakes that did not stop the assembly.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// A table of each instruction's address, text and source line.
    pub fn listing(&self, sources: &Sources) -> String {
        let mut rows = Vec::new();
        for (address, origin) in self.origins.iter().enumerate() {
            let instruction = self.instructions[address].to_string();
            let line = file_and_line(origin.span, sources);
            let source = origin.statement(sources);
            rows.push(vec![format!("{address:5}"), instruction, line, source]);
        }
        let lines = align_columns(&rows, |column| column == 0);

        let mut listing = String::new();
        let mut labels = self.labels().peekable();
        for (address, line) in lines.iter().enumerate() {
            while let Some((name, _)) = labels.next_if(|(_, at)| *at == address) {
                _ = writeln!(listing, "{name}:");
            }
            _ = writeln!(listing, "{line}");
        }
        listing.extend(labels.map(|(name, _)| format!("{name}:\n")));
        listing
    }
}

impl<Instruction: Display> Display for Assembly<Instruction> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut instructions = self.instructions.iter().enumerate();
        instructions.try_for_each(|(address, instruction)| match self.comments.get(&address) {
            Some(comment) => writeln!(out, "{}", with_comment(instruction, comment)),
            None => writeln!(out, "{instruction}"),
        })
    }
}
