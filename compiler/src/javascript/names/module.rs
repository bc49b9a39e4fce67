//! Loading modules, and their imports and exports.

use std::rc::Rc;

use super::scope::{Binding, Exports};
use super::{Resolver, Result};
use crate::frontend::{Reported, did_you_mean};
use crate::javascript::syntax::{Alias, File, Import, Imported, Keyword, Name};
use crate::javascript::tree::{LispRole, LispValue, Pattern, Statement};
use crate::javascript::{limits, reader};
use crate::language::Language;
use crate::lisp::foreign;
use crate::source::{FileId, SourceFile, Span};

pub(super) struct Module {
    file: FileId,
    /// `None` while its imports are being loaded.
    exports: Option<Result<Rc<Exports>>>,
}

impl Resolver<'_, '_> {
    /// Resolves a file after those that it imports, and gives its exports.
    pub(super) fn load(&mut self, file: FileId) -> Result<Rc<Exports>> {
        let index = self.modules.len();
        self.modules.push(Module {
            file,
            exports: None,
        });
        let text = self.lisp.sources().text(file);
        let (syntax, whole) = (
            reader::read(file, text, self.problems),
            Span::new(file, 0..text.len()),
        );
        let exports = syntax.map(|syntax| self.module(Rc::new(syntax), whole, index == 0));
        self.modules[index].exports = Some(exports.clone());
        exports
    }

    fn module(&mut self, file: Rc<File>, whole: Span, is_root: bool) -> Rc<Exports> {
        self.import_depth += 1;
        let paths = file.imports.iter().map(|import| &import.path);
        let imported: Vec<_> = paths.map(|path| self.find_module(path)).collect();
        self.import_depth -= 1;
        self.file = file.clone();
        let mut exports = Exports::new();
        let block = self.block(whole, |this| {
            for (import, available) in file.imports.iter().zip(imported) {
                this.import(import, available, &mut exports);
            }
            this.declare_vars(&file.body);
            let statements = this.declare_and_resolve(&file.body);
            let declared = file.declared_by(&file.exported);
            let listed = (file.exports.iter()).map(|alias| (&alias.original, &alias.new));
            for (original, new) in declared.map(|(_, name)| (name, name)).chain(listed) {
                let binding = this.find(original).unwrap_or(Binding::Invalid);
                this.export(new, binding, &mut exports);
            }
            if is_root
                && let Some(Binding::Variable(main) | Binding::Imported(main)) =
                    this.scopes.find("main")
            {
                this.main = Some(main);
            }
            statements
        });
        self.tree.modules.push(block);
        self.tree
            .skipped_names
            .extend(file.skipped_names.iter().cloned());
        for name in &file.skipped_names {
            exports.entry(name.clone()).or_insert(Binding::Invalid);
        }
        Rc::new(exports)
    }

    fn import(&mut self, import: &Import, available: Result<Rc<Exports>>, exports: &mut Exports) {
        let named = |this: &mut Self, alias: &Alias| {
            let available = available.clone();
            let found = available.and_then(|available| this.exported(&available, &alias.original));
            found.unwrap_or(Binding::Invalid)
        };
        for imported in &import.names {
            match imported {
                Imported::Namespace(name) => {
                    let namespace = available.clone().map(Binding::Namespace);
                    self.bind(name, namespace.unwrap_or(Binding::Invalid));
                }
                Imported::Named(alias) => {
                    let binding = named(self, alias);
                    self.bind(&alias.new, binding);
                }
                Imported::ReExport(alias) => {
                    let binding = named(self, alias);
                    self.export(&alias.new, binding, exports);
                }
            }
        }
    }

    /// `export default name` exports the value that the variable has at that point. One that cannot
    /// change is passed on as it is, so that a function stays generic and keeps its defaults.
    pub(super) fn export_default(&mut self, Alias { original, new }: &Alias) -> Option<Statement> {
        let binding = match self.find(original).unwrap_or(Binding::Invalid) {
            Binding::Variable(id) | Binding::Imported(id) => {
                if matches!(self.tree.variables[id].keyword, Keyword::Let | Keyword::Var) {
                    let value = self.read(Binding::Variable(id), original);
                    let value = self.node_or_invalid(value, original.span);
                    let copy = self.declare(new, Keyword::Const);
                    self.dead_zone.mark_declared(copy);
                    return Some(Statement::Declare(Pattern::Declare(copy), value));
                }
                let _ = self.require_declared(id, original.span);
                Binding::Imported(id)
            }
            other => other,
        };
        self.bind(new, binding);
        None
    }

    fn export(&mut self, name: &Name, binding: Binding, exports: &mut Exports) {
        let binding = match binding {
            Binding::Variable(variable) => Binding::Imported(variable),
            other => other,
        };
        if exports.insert(name.text.clone(), binding).is_some() {
            let message = format!("`{}` is exported twice", name.text);
            let hint = "remove one of them";
            self.refuse(name.span, message, hint);
        }
    }

    pub(super) fn exported(&mut self, exports: &Exports, name: &Name) -> Result<Binding> {
        if let Some(binding) = exports.get(&name.text) {
            return Ok(binding.clone());
        }
        let names = exports.keys().map(|name| &**name);
        let words = names.filter(|name| !name.contains(['-', '?', '!']));
        let suggestion = did_you_mean(&name.text, words);
        let hint = match &suggestion {
            _ if &*name.text == "default" => {
                "write `import { name } from` or `import * as name from`"
            }
            Some(hint) => hint,
            None => {
                "a Lisp name such as `cell-at` is spelt `cellAt`, and macros cannot be imported"
            }
        };
        let message = format!("the module does not export `{}`", name.text);
        Err(self.refuse(name.span, message, hint))
    }

    /// A path without an extension means JavaScript if there is such a file, and otherwise Lisp.
    fn find_module(&mut self, path: &Name) -> Result<Rc<Exports>> {
        if let Some(exports) = self.node_module(path) {
            return exports.map(Rc::new);
        }
        let is_script = Language::of_name(&path.text) == Some(Language::JavaScript);
        let script = if is_script {
            path.text.to_string()
        } else {
            format!("{}.js", path.text)
        };
        let beside = self.lisp.sources().name(path.span.file());
        let found = match is_script || path.text.starts_with('.') {
            true => self.loader.load(beside, &script),
            false => Ok(None),
        };
        match found {
            Ok(Some(source)) => self.script(source, path),
            Ok(None) if is_script => {
                let hint = "the path starts from this file's folder; the library's modules are named like \"game\"";
                Err(self.refuse(path.span, format!("unknown module `{script}`"), hint))
            }
            Ok(None) => {
                let exports = self.lisp.import(&path.text, path.span).ok_or(Reported)?;
                Ok(Rc::new(lisp_exports(exports, &path.text)))
            }
            Err(cause) => {
                let message = format!("cannot read the module `{script}`");
                Err(self.refuse(path.span, message, cause))
            }
        }
    }

    fn script(&mut self, source: SourceFile, path: &Name) -> Result<Rc<Exports>> {
        let sources = self.lisp.sources();
        let mut modules = self.modules.iter();
        let known = modules.find(|module| sources.name(module.file) == source.name);
        match known.map(|module| module.exports.clone()) {
            Some(Some(exports)) => exports,
            Some(None) => {
                let message = format!("import cycle: `{}` imports itself", path.text);
                let hint = "move what the files share into a module that imports neither";
                Err(self.refuse(path.span, message, hint))
            }
            None if self.import_depth >= limits::IMPORTS.get() => {
                let message = format!("imports nest more than {} deep", limits::IMPORTS);
                let hint = "does a file import itself by another path?";
                Err(self.refuse(path.span, message, hint))
            }
            None => {
                let file = sources.add(source);
                self.load(file)
            }
        }
    }
}

/// The library's functions that give a position.
const POSITIONS: &[&str] = &[
    "lambda-man-position",
    "ghost-position",
    "make-position",
    "key->position",
    "neighbour",
];

/// Offers each export under its Lisp name, and under its JavaScript spellings unless those are taken.
fn lisp_exports(exports: foreign::Exports, path: &str) -> Exports {
    let mut all = Exports::new();
    // Sorted, `ghost` comes before `ghost?`, and so keeps its name.
    for (name, export) in exports {
        let role = match (path.trim_end_matches(".lm"), &*name) {
            ("game", "make-bot") => LispRole::MakeBot,
            ("game", "make-move") => LispRole::MakeMove,
            ("game" | "geometry", name) if POSITIONS.contains(&name) => LispRole::Position,
            _ if name.ends_with('?') => LispRole::Predicate,
            _ => LispRole::Plain,
        };
        let binding = Binding::Lisp(LispValue { export, role });
        for spelling in spellings(&name) {
            all.entry(spelling.into())
                .or_insert_with(|| binding.clone());
        }
        all.insert(name.into(), binding);
    }
    all
}

/// What JavaScript calls a Lisp name. A question such as `edible?` is also `isEdible`.
pub fn spellings(name: &str) -> Vec<String> {
    let question = name
        .ends_with('?')
        .then(|| camel_case(&format!("is-{name}")));
    [camel_case(name)].into_iter().chain(question).collect()
}

/// `cell-at` is `cellAt`, `list->array` is `listToArray`, and `position=?` is `positionEqual`.
fn camel_case(name: &str) -> String {
    let name = name
        .replace("->", "-to-")
        .replace('=', "-equal")
        .replace(['?', '!'], "");
    let mut words = name.split(['-', '/']);
    let mut spelling = words.next().unwrap_or_default().to_owned();
    for word in words {
        let mut letters = word.chars();
        spelling.extend(letters.next().into_iter().flat_map(char::to_uppercase));
        spelling.extend(letters);
    }
    spelling
}
