//! What to say about a name that means nothing.

use super::scope::{Binding, Key, Namespace};
use super::{Expander, Table};
use crate::diagnostic::Diagnostic;
use crate::frontend::{Reported, closest};
use crate::lisp::syntax::{Context, Identifier};
use crate::lisp::tree::{Variable, VariableId};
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
    (
        &[
            "values",
            "let-values",
            "let*-values",
            "define-values",
            "call-with-values",
        ],
        "a pair or a `(tuple a b c)`, and take it apart with a pattern, as in `(let (((a . b) (f))) ...)`",
    ),
    (
        &["loop", "recur"],
        "a named `let`, as in `(let next ((i 0)) ... (next (+ i 1)))`",
    ),
    (
        &["for*", "doseq"],
        "`for` with a list of clauses, which nest",
    ),
    (
        &["for*/list"],
        "`for/list` with a list of clauses, which nest",
    ),
    (
        &["for/vector"],
        "`(list->array (for/list ...))`, with `(import array)`",
    ),
    (
        &["in-range", "in-naturals", "in-list"],
        "a clause such as `(i from 0 below n)` or `(x in items)`",
    ),
    (
        &["->", "->>", "~>"],
        "the calls nested, or name each step with `let*`",
    ),
    (
        &["printf", "println", "displayln", "format", "prn", "newline"],
        "`(trace value)`, or `(trace (list a b))` for several: the machine has no text output",
    ),
    (
        &["check-equal?", "check-true", "deftest", "is"],
        "`(test \"name\" (equal? actual expected))`",
    ),
    (&["require", "include", "load", "use", "ns"], "`import`"),
    (&["provide"], "`export`"),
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
    (&["add1", "1+", "inc"], "`(+ n 1)`"),
    (&["sub1", "1-", "dec"], "`(- n 1)`"),
    (&["positive?"], "`(> n 0)`"),
    (&["negative?"], "`(< n 0)`"),
    (&["empty?", "nil?"], "`null?`"),
    (&["number?", "integer?"], "`atom?`"),
    (&["second"], "`cadr`"),
    (&["third"], "`caddr`"),
    (&["/=", "<>", "not="], "`!=`"),
    (
        &["set-car!", "set-cdr!"],
        "a new pair, or use an array: pairs never change",
    ),
];

/// What other languages call the library's functions.
const FOREIGN_FUNCTIONS: &[(&[&str], &str)] = &[
    (&["modulo", "%"], "mod"),
    (&["rem"], "remainder"),
    (&["expt", "pow"], "power"),
    (&["sqrt", "isqrt", "integer-sqrt"], "square-root"),
    (&["bitwise-and", "logand"], "bit-and"),
    (&["bitwise-or", "bitwise-ior", "logior"], "bit-or"),
    (&["bitwise-xor", "logxor"], "bit-xor"),
    (&["bitwise-not", "lognot"], "bit-not"),
    (&["arithmetic-shift", "ash"], "shift-left"),
    (&["foldl", "fold-left", "reduce"], "fold"),
    (&["foldr"], "fold-right"),
    (&["list-tail", "nthcdr"], "drop"),
    (&["list-head"], "take"),
    (&["nth"], "list-ref"),
    (&["iota"], "range"),
    (&["make-list"], "replicate"),
    (&["member", "memq", "memv"], "member?"),
    (&["assq", "assv"], "assoc"),
    (&["any", "ormap", "some"], "any?"),
    (&["every", "andmap"], "all?"),
    (&["mapcar"], "map"),
    (&["flat-map", "mapcat"], "append-map"),
    (&["make-vector"], "make-array"),
    (&["build-vector"], "build-array"),
    (&["vector", "list->vector"], "list->array"),
    (&["vector->list"], "array->list"),
    (&["vector-ref", "aref"], "array-ref"),
    (&["vector-set!"], "array-set!"),
    (&["vector-length"], "array-length"),
    (&["vector-fill!"], "array-fill!"),
    (&["make-hash", "make-hash-table"], "empty-map"),
    (&["hash-ref"], "map-ref"),
    (&["hash-set", "hash-set!"], "map-set"),
    (&["random"], "random-below!"),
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
        let (hint, suggestion) = match self.hint_of_elsewhere(namespace, name) {
            Some(hint) => (
                hint,
                translation(FOREIGN_FUNCTIONS, &name.name).map(str::to_owned),
            ),
            None => (self.hint_of_spelling(namespace, name))
                .or_else(|| self.hint_of_library_spelling(namespace, name))
                .map_or((general.to_owned(), None), |(hint, near)| {
                    (hint, Some(near))
                }),
        };
        let error = self
            .history
            .error(name.place, format!("unknown {noun} `{name}`"));
        (self.problems).add(
            error
                .with_hint(hint)
                .of_unknown(&name.name, suggestion.as_deref()),
        )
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
        let is_local = |(space, local, _): &Key| (space, local) == (&key.0, &key.1);
        if self.locals.keys().any(is_local) {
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
        if let Some(&module) = self.library_index().get(&key) {
            let advice = format!("it is in the library: add `(import {module})`");
            return Some(
                self.hint_of_hidden_module(module, &name.name)
                    .unwrap_or(advice),
            );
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
        if let Some(ours) = translation(FOREIGN_FUNCTIONS, &name.name)
            && let Some(&module) = self.library_index().get(&(namespace, ours.into()))
        {
            let advice = format!("write `{ours}`, from `(import {module})`");
            return Some(self.hint_of_hidden_module(module, ours).unwrap_or(advice));
        }
        let foreign =
            translation(FOREIGN_FORMS, &name.name).or(translation(FOREIGN_VALUES, &name.name));
        foreign.map(|ours| format!("write {ours}"))
    }

    /// An arm's whole pattern is a variable that nothing uses, and is spelt much like a variant.
    pub(super) fn warn_if_misspelt_variant(&mut self, variable: VariableId) {
        let Variable { name, is_used, .. } = &self.tree.variables[variable];
        if *is_used || name.name.starts_with('_') || name.place.context != Context::Source {
            return;
        }
        let name = name.clone();
        let Some(near) = self.closest_visible(Namespace::Type, &name) else {
            return;
        };
        let near = name.renamed(near.to_owned());
        if let Some(Binding::Constructor(_)) = self.find(Namespace::Value, &near) {
            let message = format!("`{name}` is not a variant, so this pattern fits every value");
            let warning = Diagnostic::warning(name.place.span, message);
            self.problems
                .add(warning.of_unknown(&name.name, Some(&near.name)));
            self.tree.variables[variable].is_used = true;
        }
    }

    /// A hint, and the name that it suggests.
    fn hint_of_spelling(
        &self,
        namespace: Namespace,
        name: &Identifier,
    ) -> Option<(String, String)> {
        let near = self.closest_visible(namespace, name)?;
        Some((format!("did you mean `{near}`?"), near.to_owned()))
    }

    fn closest_visible(&self, namespace: Namespace, name: &Identifier) -> Option<&str> {
        let module = &self.modules[self.module];
        let defined = self.locals.keys().chain(module.definitions.keys());
        let defined =
            defined.filter(|(.., context)| [Context::Source, name.place.context].contains(context));
        let outside = module.imports.names().chain(self.built_in.keys());
        let visible = (defined.map(|(space, name, _)| (space, name)))
            .chain(outside.map(|(space, name)| (space, name)));
        let visible = visible.filter(|(space, _)| **space == namespace);
        closest(&name.name, visible.map(|(_, name)| &**name))
    }

    fn hint_of_library_spelling(
        &mut self,
        namespace: Namespace,
        name: &Identifier,
    ) -> Option<(String, String)> {
        let index = self.library_index();
        let exported = index.keys().filter(|(space, _)| *space == namespace);
        let near = closest(&name.name, exported.map(|(_, name)| &**name))?;
        let module = index[&(namespace, near.into())];
        let near = near.to_owned();
        let advice = format!("did you mean `{near}`, from `(import {module})`?");
        Some((
            self.hint_of_hidden_module(module, &near).unwrap_or(advice),
            near,
        ))
    }

    /// What to say if the library's `module` exports `name`, but `(import module)` finds a file.
    pub(super) fn hint_of_hidden_module(&mut self, module: &str, name: &str) -> Option<String> {
        let mut exporters = [Namespace::Value, Namespace::Type].into_iter();
        let is_exported =
            exporters.any(|space| self.library_index().get(&(space, name.into())) == Some(&module));
        let (importer, path) = (
            self.sources.name(self.modules[self.module].file),
            format!("{module}.lm"),
        );
        (is_exported && matches!(self.loader.load(importer, &path), Ok(Some(_)))).then(|| {
            format!("`{name}` is in the library's `{module}`, but `{path}` beside this file hides that module; rename the file")
        })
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
        let exports = expander.modules[module].exports.iter();
        for key in exports.flat_map(Table::keys) {
            index.entry(key.clone()).or_insert(name);
        }
    }
    index
}
