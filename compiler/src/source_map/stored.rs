//! A source map's tables, and their form as JSON.

use std::ops::Range;

use lambdaman_emulator::gcc::{Address, Instruction};
use serde::{Deserialize, Serialize};

use super::layout::Layout;
use super::shape::Shapes;
use super::{SourceMap, SourceStatements};
use crate::ir::Round;
use crate::source::{SourceFile, Span};

const VERSION: u32 = 1;

/// An index into the table of places.
pub(crate) type CodePointId = u32;

/// Why a text is not a source map.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SourceMapError {
    /// It is not JSON of the right shape.
    #[error("not a source map: {0}")]
    Syntax(String),
    /// It was written by a later release.
    #[error("the source map has version {0}, and this release reads version {VERSION}")]
    Version(u32),
    /// One of its tables points outside another, or outside a file.
    #[error("the source map is damaged: its tables do not fit together")]
    Inconsistent,
    /// It was saved for other code.
    #[error("the source map is stale: it was saved for other code")]
    Stale,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Tables {
    pub(super) functions: Vec<Definition>,
    pub(super) places: Vec<CodePoint>,
    /// The place of each instruction.
    pub(super) instructions: Vec<CodePointId>,
    pub(super) entries: Vec<(Address, u32)>,
    pub(super) locals: Vec<(Range<Address>, VariableSlot)>,
    pub(super) globals: Vec<VariableSlot>,
    pub(super) failures: Vec<Failure>,
    pub(super) names: Vec<Name>,
    #[serde(default)]
    pub(super) optimised: bool,
    #[serde(default)]
    pub(super) recursions: Vec<Recursion>,
    #[serde(default)]
    pub(super) layout: Option<Layout>,
    #[serde(default)]
    pub(super) shapes: Shapes,
    /// The text of each `log`, with a placeholder for each value.
    #[serde(default)]
    pub(super) logs: Vec<String>,
    /// Worked out only when the map is stored or a debugger asks.
    #[serde(default)]
    pub(super) statements: Option<SourceStatements>,
}

/// A file's index, and a range of its bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct Extent(pub(super) usize, pub(super) usize, pub(super) usize);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Definition {
    pub(super) name: String,
    pub(super) extent: Option<Extent>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct CodePoint {
    pub(super) function: u32,
    pub(super) extent: Option<Extent>,
    /// The call at which the function was inlined. It comes earlier in the table.
    pub(super) caller: Option<CodePointId>,
    /// Only an instruction's own place has one, so that a call has one place in all rounds.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) round: Option<Round>,
    /// The index of its text, if the instruction traces for a `log`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) log: Option<u32>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Recursion {
    /// The function's definition.
    pub(super) extent: Extent,
    pub(super) opening: Extent,
    pub(super) merged: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct VariableSlot {
    pub(super) name: String,
    pub(super) extent: Extent,
    /// A global has none.
    pub(super) scope: Option<Extent>,
    /// The call at which its function was inlined.
    pub(super) caller: Option<CodePointId>,
    pub(super) depth: u32,
    pub(super) slot: u32,
    pub(super) in_cell: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Name {
    pub(super) text: String,
    pub(super) extent: Extent,
    pub(super) scope: Option<Extent>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Failure {
    pub(super) address: Address,
    pub(super) message: String,
    pub(super) has_culprit: bool,
    /// The message with a placeholder for each value, if the culprit is a tuple of such values.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) template: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct Document {
    version: u32,
    /// The [`fingerprint`] of the code that the tables describe.
    code: String,
    files: Vec<File>,
    #[serde(flatten)]
    tables: Tables,
}

#[derive(Serialize, Deserialize)]
struct File {
    name: String,
    text: String,
}

#[derive(Deserialize)]
struct Header {
    version: u32,
}

impl From<Span> for Extent {
    fn from(span: Span) -> Self {
        Self(span.file().index(), span.bytes().start, span.bytes().end)
    }
}

impl SourceMap {
    /// The whole map, source texts included, as one line of JSON, which will suit only `code`.
    pub fn to_json(&self, code: &[Instruction]) -> String {
        let file = |&id| File {
            name: self.sources.name(id).to_owned(),
            text: self.sources.text(id).to_owned(),
        };
        let document = Document {
            version: VERSION,
            code: fingerprint(code),
            files: self.files.iter().map(file).collect(),
            tables: Tables {
                statements: Some(self.statements(code)),
                ..Tables::clone(&self.tables)
            },
        };
        serde_json::to_string(&document).expect("the tables have only strings for keys")
    }

    /// Reads what [`to_json`](Self::to_json) wrote for the same `code`.
    pub fn from_json(text: &str, code: &[Instruction]) -> Result<Self, SourceMapError> {
        let syntax = |error: serde_json::Error| SourceMapError::Syntax(error.to_string());
        let Header { version } = serde_json::from_str(text).map_err(syntax)?;
        if version != VERSION {
            return Err(SourceMapError::Version(version));
        }
        let document: Document = serde_json::from_str(text).map_err(syntax)?;
        if document.code != fingerprint(code) {
            return Err(SourceMapError::Stale);
        }
        let Document {
            files, mut tables, ..
        } = document;
        // Without a layout, the routines are known by the names that they had in the first release.
        let routine = |name| {
            (0..)
                .zip(&tables.functions)
                .find(|(_, function)| function.name == name)
        };
        let [cell, table] =
            ["<captured variable>", "<table access>"].map(|name| Some(routine(name)?.0));
        tables
            .layout
            .get_or_insert_with(|| Layout::of_first_release(cell, table));
        let mut starts = tables
            .statements
            .iter()
            .flat_map(|all| all.lines.iter().chain(&all.calls));
        if !tables.fit(&files) || starts.any(|&(address, _)| address as usize >= code.len()) {
            return Err(SourceMapError::Inconsistent);
        }
        let files = files
            .into_iter()
            .map(|File { name, text }| SourceFile { name, text });
        Ok(Self::with_files(files, tables))
    }
}

/// The 64-bit FNV-1a hash of the instructions' text, a line for each. Comments do not count.
fn fingerprint(code: &[Instruction]) -> String {
    let bytes = code
        .iter()
        .flat_map(|instruction| format!("{instruction}\n").into_bytes());
    let hash = bytes.fold(0xcbf2_9ce4_8422_2325, |hash: u64, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)
    });
    format!("{hash:016x}")
}

impl Tables {
    fn fit(&self, files: &[File]) -> bool {
        let locals = self.locals.iter().map(|(_, local)| local);
        let variables = locals.chain(&self.globals);
        let names = self.names.iter();
        let recursions = self.recursions.iter();
        let mut extents = variables
            .flat_map(|variable| [Some(variable.extent), variable.scope])
            .chain(names.flat_map(|name| [Some(name.extent), name.scope]))
            .chain(self.functions.iter().map(|function| function.extent))
            .chain(self.places.iter().map(|place| place.extent))
            .flatten()
            .chain(recursions.flat_map(|found| [found.extent, found.opening]));
        let entered = self.entries.iter().map(|&(_, function)| function);
        let mut functions = entered.chain(self.places.iter().map(|place| place.function));
        let is_text = |Extent(file, start, end)| {
            files
                .get(file)
                .is_some_and(|file| file.text.get(start..end).is_some())
        };
        extents.all(is_text)
            && functions.all(|function| (function as usize) < self.functions.len())
            && (0..)
                .zip(&self.places)
                .all(|(index, place)| place.caller < Some(index))
    }
}
