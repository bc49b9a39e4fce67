//! What to say about a name that means nothing.

use super::scope::{Binding, Namespace};
use super::{Expander, Table};
use crate::diagnostic::closest;
use crate::lisp::syntax::{Context, Identifier};
use crate::problems::Reported;
use crate::source::{Sources, Span};

/// Forms of other languages, and what to write for them.
const FOREIGN_FORMS: &[(&[&str], &str)] = &[
    (&["defun", "defn", "def", "defvar"], "`define`"),
    (&["fn", "fun", "λ"], "`lambda`"),
    (
        &["defmacro", "define-macro"],
        "`define-syntax` or `define-syntax-rule`",
    ),
    (
        &["struct", "defstruct", "define-struct", "define-record-type"],
        "`define-record`",
    ),
    (&["require", "include", "load", "use"], "`import`"),
    (
        &["do", "dotimes", "dolist"],
        "`for`, `while` or a named `let`",
    ),
];

/// Values of other languages, and what to write for them.
const FOREIGN_VALUES: &[(&[&str], &str)] = &[
    (&["nil", "null"], "`'()` or `0`"),
    (&["true"], "`#t` or `1`"),
    (&["false"], "`#f` or `0`"),
    (
        &["eq?", "eqv?", "=="],
        "`=` for integers, or `equal?` for pairs",
    ),
    (&["display", "print", "write", "debug"], "`trace`"),
    (&["setq", "setf"], "`set!`"),
    (&["progn"], "`begin`"),
    (
        &["set-car!", "set-cdr!"],
        "a new pair, or use an array: pairs never change",
    ),
];

pub(super) fn library_modules<'a>() -> impl Iterator<Item = &'a str> {
    lambdaman_stdlib::names().filter_map(|name| name.strip_suffix(".lm"))
}

fn translation(table: &[(&[&str], &'static str)], name: &str) -> Option<&'static str> {
    let row = table.iter().find(|(names, _)| names.contains(&name));
    row.map(|&(_, ours)| ours)
}

impl Expander<'_> {
    pub(super) fn unknown(&mut self, namespace: Namespace, name: &Identifier) -> Reported {
        if self.modules[self.module].imports.is_incomplete || self.problems.has_given_up() {
            return Reported;
        }
        let (noun, general) = match namespace {
            Namespace::Value => ("name", "define it, or import the module that does"),
            Namespace::Type => (
                "record or variant",
                "a list pattern is `(list a b)`, and a pair is `(a . b)`",
            ),
        };
        let hint = (self.hint_of_elsewhere(namespace, name))
            .or_else(|| self.hint_of_spelling(namespace, name))
            .or_else(|| self.hint_of_library_spelling(namespace, name))
            .unwrap_or_else(|| general.to_owned());
        self.error(name.place, format!("unknown {noun} `{name}`"), hint)
    }

    /// Whether the operands of this unknown name are unlikely to be expressions.
    pub(super) fn is_foreign_form(&self, head: &Identifier) -> bool {
        let forms = self
            .built_in
            .iter()
            .filter(|(_, binding)| matches!(binding, Binding::Form(_)));
        // A short name is near to too many others.
        let forms = forms
            .map(|((_, name), _)| &**name)
            .filter(|name| name.len() > 4);
        translation(FOREIGN_FORMS, &head.name)
            .or(closest(&head.name, forms))
            .is_some()
    }

    /// The name is right, but belongs to another scope, module or language.
    fn hint_of_elsewhere(&mut self, namespace: Namespace, name: &Identifier) -> Option<String> {
        let key = (namespace, name.name.clone());
        if self
            .locals
            .keys()
            .any(|(space, local, _)| (space, local) == (&key.0, &key.1))
        {
            return Some(
                "a macro's names are its own; pass the name to the macro as an argument".to_owned(),
            );
        }
        if namespace == Namespace::Value && self.find(Namespace::Type, name).is_some() {
            let maker = name.renamed(format!("make-{name}"));
            return Some(match self.find(namespace, &maker) {
                Some(_) => format!("`{name}` is a record; `{maker}` makes one"),
                None => format!("`{name}` is an enum; its values are its variants"),
            });
        }
        if let Some(module) = self.library_index().get(&key) {
            return Some(format!("it is in the library: add `(import {module})`"));
        }
        let written = (namespace, name.name.clone(), Context::Source);
        let mut loaded = self
            .modules
            .iter()
            .filter(|module| module.exports.is_some());
        if let Some(module) = loaded.find(|module| {
            module.definitions.contains_key(&written) && !self.sources.is_library(module.file)
        }) {
            let file = self.sources.name(module.file);
            return Some(format!(
                "{file} defines it: export it there, and import it here"
            ));
        }
        let foreign =
            translation(FOREIGN_FORMS, &name.name).or(translation(FOREIGN_VALUES, &name.name));
        foreign.map(|ours| format!("write {ours}"))
    }

    fn hint_of_spelling(&self, namespace: Namespace, name: &Identifier) -> Option<String> {
        let module = &self.modules[self.module];
        let defined = self.locals.keys().chain(module.definitions.keys());
        let defined =
            defined.filter(|(.., context)| [Context::Source, name.place.context].contains(context));
        let outside = module.imports.names().chain(self.built_in.keys());
        let visible = (defined.map(|(space, name, _)| (space, name)))
            .chain(outside.map(|(space, name)| (space, name)));
        let visible = visible.filter(|(space, _)| **space == namespace);
        let near = closest(&name.name, visible.map(|(_, name)| &**name))?;
        Some(format!("did you mean `{near}`?"))
    }

    fn hint_of_library_spelling(
        &mut self,
        namespace: Namespace,
        name: &Identifier,
    ) -> Option<String> {
        let index = self.library_index();
        let exported = index.keys().filter(|(space, _)| *space == namespace);
        let near = closest(&name.name, exported.map(|(_, name)| &**name))?;
        let module = index[&(namespace, near.into())];
        Some(format!("did you mean `{near}`, from `(import {module})`?"))
    }

    fn library_index(&mut self) -> &Table<&'static str> {
        let is_in_library = self.sources.is_library(self.modules[self.module].file);
        self.library_index
            .get_or_insert_with(|| match is_in_library {
                true => Table::default(),
                false => index_library(),
            })
    }
}

fn index_library() -> Table<&'static str> {
    let mut sources = Sources::default();
    let mut expander = Expander::new(&mut sources, &());
    let place = Span::new(expander.modules[0].file, 0..0).into();
    let mut index = Table::default();
    for name in library_modules() {
        let Ok(module) = expander.find_module(name, place) else {
            continue;
        };
        for key in expander.modules[module]
            .exports
            .iter()
            .flat_map(Table::keys)
        {
            index.entry(key.clone()).or_insert(name);
        }
    }
    index
}
