//! Records where each name is defined and used, for editors.
//!
//! A symbol is known by the text that defines it, so all the copies that macros make of one
//! definition are one symbol.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::scope::{Binding, Namespace};
use super::{Expander, Table};
use crate::analysis::{self, Index, Occurrence, Symbol, SymbolId, SymbolKind};
use crate::lisp::macros::Home;
use crate::lisp::syntax::{Context, Datum, Identifier, Place, Syntax};
use crate::lisp::tree::Record;
use crate::source::{FileId, Span};

type Key = (Option<Span>, Rc<str>);

#[derive(Default)]
pub(in crate::lisp) struct Indexer {
    index: Index,
    ids: FxHashMap<Key, SymbolId>,
    /// Names in text that may never be expanded, until their block has declared all of its own.
    pending: Vec<(Identifier, Home)>,
    /// What such names would mean. An expansion of the same text overrules that.
    guesses: Vec<Occurrence>,
}

impl Expander<'_> {
    /// The indexer, if there is one and the name stands in the source just as it is.
    fn indexer_for(&mut self, name: &Identifier) -> Option<&mut Indexer> {
        let span = name.place.span;
        let is_written = || self.sources.text(span.file()).get(span.bytes()) == Some(&name.name);
        self.indexer.as_mut().filter(|_| is_written())
    }

    fn key(&self, binding: &Binding) -> Key {
        let of = |name: &Identifier| (Some(name.place.span), name.name.clone());
        match binding {
            Binding::Variable(variable) => of(&self.tree.variables[*variable].name),
            Binding::Form(form) => (None, form.manual().0.into()),
            Binding::Operator(operator) => (None, operator.name.into()),
            Binding::Macro(rules) => of(&rules.name),
            Binding::Constructor(record) => of(&record.name),
            Binding::Update(record) => of(&record.name.renamed(format!("{}-with", record.name))),
            Binding::Enum(name, _) => of(name),
        }
    }

    fn symbol_of(&mut self, binding: &Binding) -> Option<SymbolId> {
        let key = self.key(binding);
        let Indexer { index, ids, .. } = self.indexer.as_mut()?;
        let built_in = match binding {
            Binding::Form(_) => SymbolKind::Form,
            Binding::Operator(_) => SymbolKind::Function,
            _ => return ids.get(&key).copied(),
        };
        let add = |(_, name): &Key| index.add(Symbol::new(name, built_in, None));
        Some(*ids.entry(key).or_insert_with_key(add))
    }

    /// The innermost of a form and the uses of macros that wrote it, whose text holds the name.
    fn form_around(&self, name: &Identifier, form: Place) -> Option<Span> {
        let calls = self.history.trail(form).map(|step| step.call);
        let mut spans = [form].into_iter().chain(calls).map(|place| place.span);
        spans.find(|span| span.contains(name.place.span))
    }

    /// The symbol that this very text defines. It is made if need be.
    fn symbol_at(&mut self, name: &Identifier, kind: SymbolKind) -> Option<SymbolId> {
        self.indexer_for(name)?;
        let span = name.place.span;
        let scope = self
            .scope
            .map(|scope| self.form_around(name, scope).unwrap_or(span));
        let Indexer { index, ids, .. } = self.indexer.as_mut()?;
        let add = || {
            index.add(Symbol {
                scope,
                ..Symbol::new(&name.name, kind, Some(span))
            })
        };
        Some(
            *ids.entry((Some(span), name.name.clone()))
                .or_insert_with(add),
        )
    }

    pub(super) fn index_variable(&mut self, name: &Identifier) {
        self.symbol_at(name, SymbolKind::Variable);
    }

    /// Notes that `form` defines the name, and how that is called.
    pub(super) fn index_definition<'s>(
        &mut self,
        name: &Identifier,
        kind: SymbolKind,
        form: Place,
        signatures: impl IntoIterator<Item = &'s [Syntax]>,
    ) -> Option<SymbolId> {
        let id = self.symbol_at(name, kind)?;
        let words = |operands: &[Syntax]| {
            let word = |operand| self.operand_text(operand, kind == SymbolKind::Function);
            operands.iter().map(word).collect()
        };
        let signatures = signatures.into_iter().map(words).collect();
        let form = self.form_around(name, form);
        let symbol = &mut self.indexer.as_mut()?.index.symbols[id];
        (symbol.kind, symbol.form, symbol.signatures) = (kind, form, signatures);
        Some(id)
    }

    /// A parameter that is a pattern goes by the name of its whole, or of its record.
    fn operand_text(&self, operand: &Syntax, is_parameter: bool) -> String {
        let whole = match operand.list().filter(|_| is_parameter) {
            Some([and, whole, ..]) if and.is("and") => whole.name(),
            Some([head, ..]) => head.name(),
            _ => operand.name(),
        };
        let span = operand.place.span;
        let text = whole.unwrap_or(&self.sources.text(span.file())[span.bytes()]);
        Vec::from_iter(text.split_whitespace()).join(" ")
    }

    pub(super) fn index_parameter(&mut self, syntax: &Syntax) {
        if let Some(name) = syntax.identifier().filter(|name| !name.is_wildcard()) {
            self.symbol_at(&name, SymbolKind::Parameter);
        }
    }

    /// Adds a record or variant, its fields, and the names that are derived from them.
    pub(super) fn index_record(&mut self, record: &Record, form: Place) -> Option<()> {
        let name = &record.name;
        let kind = record
            .tag
            .map_or(SymbolKind::Record, |_| SymbolKind::Variant);
        let own = self.index_definition(name, kind, form, [])?;
        let field = |field| self.index_definition(field, SymbolKind::Field, form, []);
        let fields = Vec::from_iter(record.fields.iter().map(field));
        let Indexer { index, ids, .. } = self.indexer.as_mut()?;
        let field_names = Vec::from_iter(record.fields.iter().map(ToString::to_string));
        if !field_names.is_empty() {
            index.symbols[own].signatures = vec![field_names.clone()];
        }
        for member in record
            .member_names()
            .filter(|member| member.name != name.name)
        {
            let (key, length) = (
                (Some(member.place.span), member.name.clone()),
                member.name.len(),
            );
            let mut symbol = Symbol {
                name: member.to_string(),
                kind: SymbolKind::Function,
                definition: key.0,
                signatures: vec![vec![name.to_string()]],
                derived_from: vec![(0..name.name.len(), own)],
                ..index.symbols[own].clone()
            };
            let mut places = record.fields.iter().map(|field| field.place.span);
            if let Some(position) = places.position(|span| span == member.place.span) {
                let part = fields[position].map(|field| (name.name.len() + 1..length, field));
                symbol.derived_from.extend(part);
            } else if *member.name == format!("make-{name}") {
                symbol.signatures = vec![field_names.clone()];
                symbol.derived_from = vec![(length - name.name.len()..length, own)];
            } else if member.name.ends_with("-with") {
                symbol.kind = SymbolKind::Form;
                symbol.signatures[0].extend(["(field value)".into(), "...".into()]);
            }
            ids.entry(key).or_insert_with(|| index.add(symbol));
        }
        Some(())
    }

    /// Adds the variables of a macro's rule. Its other names are guessed.
    pub(super) fn index_rule(&mut self, keywords: &[Rc<str>], rule: &[Syntax], form: Place) {
        if self.indexer.is_none() {
            return;
        }
        let is_free = |name: &Identifier| {
            !keywords.contains(&name.name) && !name.is_wildcard() && &*name.name != "..."
        };
        let outer = self.scope.replace(form);
        let mut variables = FxHashMap::default();
        for name in names_in(&rule[0]).skip(1).filter(is_free) {
            variables.insert(name.key(), self.symbol_at(&name, SymbolKind::Parameter));
        }
        self.scope = outer;
        for name in names_in(&rule[1]).filter(is_free) {
            match variables.get(&name.key()) {
                Some(&symbol) => self.index_occurrence(&name, symbol),
                None => self.guess_later(name),
            }
        }
    }

    fn index_occurrence(&mut self, name: &Identifier, symbol: Option<SymbolId>) {
        let span = name.place.span;
        if let Some((indexer, symbol)) = self.indexer_for(name).zip(symbol) {
            indexer.index.occurrences.push(Occurrence { span, symbol });
        }
    }

    pub(super) fn index_use(&mut self, name: &Identifier, binding: &Binding) {
        if self.indexer_for(name).is_some() {
            let symbol = self.symbol_of(binding);
            self.index_occurrence(name, symbol);
        }
    }

    /// The use at the head of a form.
    pub(super) fn index_head(&mut self, form: &Syntax, binding: &Binding) {
        form.head().inspect(|head| self.index_use(head, binding));
    }

    /// A name in a list of exports or imports, with all that it has brought.
    pub(super) fn index_listed(&mut self, name: &Identifier, found: &Table<Binding>) {
        for (_, binding) in found.iter().filter(|((_, own), _)| *own == name.name) {
            self.index_use(name, binding);
        }
    }

    pub(super) fn index_field(&mut self, used: &Syntax, field: &Identifier) {
        let symbol = self.symbol_at(field, SymbolKind::Field);
        used.identifier()
            .inspect(|name| self.index_occurrence(name, symbol));
    }

    pub(super) fn index_import(&mut self, span: Span, file: FileId) {
        if let Some(indexer) = &mut self.indexer {
            indexer.index.imports.push((span, file));
        }
    }

    /// Keeps the names of a form that could not be expanded, such as one that is half written.
    pub(super) fn index_faulty(&mut self, syntax: &Syntax) {
        let is_wanted = self.indexer.is_some() && !self.problems.has_given_up();
        if is_wanted && syntax.place.context == Context::Source {
            names_in(syntax).for_each(|name| self.guess_later(name));
        }
    }

    fn guess_later(&mut self, name: Identifier) {
        let home = self.here();
        if let Some(indexer) = self.indexer_for(&name) {
            indexer.pending.push((name, home));
        }
    }

    /// Looks up the names that the innermost scope has kept for later.
    pub(super) fn index_guesses(&mut self) {
        let here = self.here();
        let is_here =
            |(_, home): &mut (_, Home)| (home.module, home.depth) == (here.module, here.depth);
        while let Some(indexer) = &mut self.indexer
            && let Some((name, home)) = indexer.pending.pop_if(is_here)
        {
            let mut spaces = [Namespace::Value, Namespace::Type].into_iter();
            let binding = spaces.find_map(|space| self.meaning(space, &name, home).cloned());
            let symbol = binding.and_then(|binding| self.symbol_of(&binding));
            if let Some((indexer, symbol)) = self.indexer.as_mut().zip(symbol) {
                let span = name.place.span;
                indexer.guesses.push(Occurrence { span, symbol });
            }
        }
    }

    /// Completes the index, once the root module has been expanded.
    pub(in crate::lisp) fn take_index(&mut self) -> Index {
        if self.indexer.is_none() {
            return Index::default();
        }
        let owned = |((_, name), binding): (&(Namespace, Rc<str>), &Binding)| {
            (name.clone(), binding.clone())
        };
        let root = &self.modules[self.module];
        let own = root
            .definitions
            .iter()
            .filter(|((.., context), _)| *context == Context::Source);
        let own = own.map(|((_, name, _), found)| (name.clone(), found.binding.clone()));
        let outside = root.imports.bindings().chain(&self.built_in).map(owned);
        let visible = self.named_symbols(own.chain(outside).collect());
        let mut modules = Vec::new();
        for module in 0..self.modules.len() {
            let exports = self.modules[module].exports.iter().flatten().map(owned);
            modules.push(analysis::Module {
                file: self.modules[module].file,
                exports: self.named_symbols(exports.collect()),
            });
        }
        let Indexer {
            mut index, guesses, ..
        } = self.indexer.take().unwrap_or_default();
        let known: FxHashSet<_> = index.occurrences.iter().map(|known| known.span).collect();
        (index.occurrences).extend(guesses.iter().filter(|guess| !known.contains(&guess.span)));
        let tests = self.tree.tests.iter().map(|test| {
            let call = self.history.trail(test.place).last().map(|step| step.call);
            (test.name.to_string(), call.unwrap_or(test.place).span)
        });
        Index {
            visible,
            modules,
            tests: tests.collect(),
            ..index
        }
    }

    /// Sorted by name. Of namesakes, the one that comes first here stays first.
    fn named_symbols(&mut self, all: Vec<(Rc<str>, Binding)>) -> Vec<(String, SymbolId)> {
        let named =
            |(name, binding): (Rc<str>, _)| Some((name.to_string(), self.symbol_of(&binding)?));
        let mut named = Vec::from_iter(all.into_iter().filter_map(named));
        named.sort_by(|one, other| one.0.cmp(&other.0));
        named.dedup();
        named
    }
}

/// The names in a piece of syntax, in order.
fn names_in(syntax: &Syntax) -> impl Iterator<Item = Identifier> {
    let mut pending = vec![syntax];
    std::iter::from_fn(move || {
        loop {
            let next = pending.pop()?;
            match &next.datum {
                Datum::Name(_) => return next.identifier(),
                Datum::List(items) => pending.extend(items.iter().rev()),
                Datum::Dotted(items, tail) => pending.extend(items.iter().chain([&**tail]).rev()),
                _ => {}
            }
        }
    })
}
