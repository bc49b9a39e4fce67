//! What `lman doc`, the prompt and editors say of a name or a module.

pub(crate) mod built_in;
pub mod comments;
mod declarations;
pub mod library;
mod search;

use std::fmt::{self, Display, Formatter};
use std::ops::Range;

use lambdaman_compiler::Language;
use lambdaman_compiler::analysis::{Symbol, SymbolKind};

use self::comments::DefinitionComment;
pub use self::declarations::typescript_declarations;
pub use self::search::{overview, search};
use crate::analysed::Analysed;
use crate::text::counted;

/// The definition of a value is shown if it has at most this many bytes.
const LONGEST_DEFINITION: usize = 100;

/// The documentation of one name.
pub struct Entry {
    pub name: String,
    pub language: Language,
    /// The operands of each way to call it.
    pub signatures: Vec<Vec<String>>,
    /// The source of a record, an enum or a short constant.
    pub definition: Option<String>,
    pub description: String,
    /// Such as "12 cycles for `(length items)`".
    pub costs: Vec<String>,
    /// The library's module, or else the file, that defines it.
    pub module: Option<String>,
}

impl Entry {
    pub fn of(analysed: &Analysed, symbol: &Symbol) -> Self {
        let (sources, language) = (&analysed.sources, analysed.language());
        let file = symbol.definition.map(|span| span.file());
        if let Some(entry) = file
            .is_none()
            .then(|| built_in::entry(language, &symbol.name))
            .flatten()
        {
            return entry;
        }
        let comment = symbol
            .form
            .map(|form| DefinitionComment::read(sources.text(form.file()), form.bytes()));
        let DefinitionComment {
            description,
            mut measured,
        } = comment.unwrap_or_default();
        let is_derived = !symbol.derived_from.is_empty();
        let is_type = matches!(
            symbol.kind,
            SymbolKind::Record | SymbolKind::Field | SymbolKind::Enum | SymbolKind::Variant
        );
        let is_value = matches!(symbol.kind, SymbolKind::Variable | SymbolKind::Constant);
        let form = symbol.form.filter(|form| {
            is_type || is_derived || (is_value && form.bytes().len() <= LONGEST_DEFINITION)
        });
        measured.retain(|expression| {
            !is_derived || expression.starts_with(&format!("({} ", symbol.name))
        });
        let module = file.map(|file| match sources.is_library(file) {
            true => library::module_name(sources.name(file)),
            false => sources.name(file),
        });
        let cost = |expression: &String| {
            let cycles = library::cycles(module?, expression)?;
            Some(format!("{} for `{expression}`", counted(cycles, "cycle")))
        };
        Self {
            name: symbol.name.clone(),
            language,
            signatures: symbol.signatures.clone(),
            definition: form
                .map(|form| Vec::from_iter(analysed.text(form).split_whitespace()).join(" ")),
            description,
            costs: measured
                .iter()
                .filter_map(cost)
                .chain(routine_size(analysed, symbol))
                .collect(),
            module: module.filter(|_| symbol.scope.is_none()).map(str::to_owned),
        }
    }

    /// A call with these operands, and the bytes of each operand in it.
    pub fn call(&self, operands: &[String]) -> (String, Vec<Range<usize>>) {
        let (mut text, first, between, end) = match self.language {
            Language::Lisp => (format!("({}", self.name), " ", " ", ")"),
            Language::JavaScript => (format!("{}(", self.name), "", ", ", ")"),
            _ => (self.name.clone(), " ", ", ", ""),
        };
        let mut places = Vec::new();
        for operand in operands {
            text += if places.is_empty() { first } else { between };
            places.push(text.len()..text.len() + operand.len());
            text += operand;
        }
        (text + end, places)
    }

    /// How it is called and defined, or else its name.
    pub fn usages(&self) -> Vec<String> {
        let calls = self.signatures.iter().map(|operands| self.call(operands).0);
        let usages = Vec::from_iter(calls.chain(self.definition.clone()));
        if usages.is_empty() {
            vec![self.name.clone()]
        } else {
            usages
        }
    }
}

fn routine_size(analysed: &Analysed, symbol: &Symbol) -> Option<String> {
    let owner = match analysed.is_predefined(symbol) {
        _ if symbol.kind != SymbolKind::Routine => return None,
        true => library::analysed(Language::GhostAssembly),
        false => analysed,
    };
    let routines = owner.ghost.as_ref()?.routines();
    let routine = routines[1..]
        .iter()
        .find(|routine| routine.name() == symbol.name)?;
    let size = counted(routine.addresses().len() as u64, "instruction");
    Some(format!("{size}, without the routines that it calls"))
}

impl Display for Entry {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        self.usages()
            .iter()
            .try_for_each(|usage| writeln!(out, "{usage}"))?;
        for line in self
            .description
            .lines()
            .chain(self.costs.iter().map(String::as_str))
        {
            writeln!(out, "{}", format!("    {line}").trim_end())?;
        }
        Ok(())
    }
}
