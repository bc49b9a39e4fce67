//! Finds the modules that a file imports, and brings their names into it.

use std::collections::hash_map::Entry;
use std::rc::Rc;

use super::built_in::Form;
use super::module::{Role, with_members};
use super::scope::{Binding, Namespace};
use super::suggest::library_modules;
use super::{Expander, Result, Table};
use crate::diagnostic::{Diagnostic, Mistake};
use crate::frontend::{Reported, closest, did_you_mean};
use crate::lisp::limits;
use crate::lisp::syntax::{Context, Place, Syntax};
use crate::source::SourceFile;

/// Looking for a file is slow, and a macro could ask for it endlessly.
const STEPS_PER_IMPORT: usize = 400;

#[derive(Default)]
pub(super) struct Imports {
    list: Vec<Import>,
    names: Table<Imported>,
    /// Whether one has failed, after which unknown names are not reported.
    pub is_incomplete: bool,
}

struct Import {
    name: Rc<str>,
    place: Place,
    is_used: bool,
}

struct Imported {
    binding: Binding,
    import: usize,
    /// Another import that gives the name another meaning, which matters only if it is used.
    rival: Option<usize>,
}

impl Imports {
    pub(super) fn names(&self) -> impl Iterator<Item = &(Namespace, Rc<str>)> {
        self.names.keys()
    }

    pub(super) fn bindings(&self) -> impl Iterator<Item = (&(Namespace, Rc<str>), &Binding)> {
        self.names.iter().map(|(key, found)| (key, &found.binding))
    }

    pub(super) fn get(&self, key: &(Namespace, Rc<str>)) -> Option<&Binding> {
        Some(&self.names.get(key)?.binding)
    }

    fn add(&mut self, name: Rc<str>, place: Place, bindings: Table<Binding>) {
        let import = self.list.len();
        // A module that offers nothing is imported for what its top level does.
        let is_used = bindings.is_empty();
        self.list.push(Import {
            name,
            place,
            is_used,
        });
        for (key, binding) in bindings {
            match self.names.entry(key) {
                Entry::Vacant(entry) => {
                    _ = entry.insert(Imported {
                        binding,
                        import,
                        rival: None,
                    })
                }
                Entry::Occupied(entry) if entry.get().binding.is_same(&binding) => {
                    self.list[import].is_used = true
                }
                Entry::Occupied(entry) => entry.into_mut().rival = Some(import),
            }
        }
    }
}

impl Expander<'_> {
    pub(super) fn import_all(&mut self, syntax: &Syntax) -> Result<()> {
        for item in syntax.operands() {
            let found = self.import(item);
            let imports = &mut self.modules[self.module].imports;
            match found {
                Ok((name, bindings)) => imports.add(name, item.place, bindings),
                Err(Reported) => imports.is_incomplete = true,
            }
        }
        Ok(())
    }

    /// The name of the module that an item of `import` means, and the names that it brings.
    fn import(&mut self, item: &Syntax) -> Result<(Rc<str>, Table<Binding>)> {
        if let Some(name) = item.identifier().map(|name| name.name).or(item.string()) {
            self.spend(STEPS_PER_IMPORT, item.place)?;
            let module = self.find_module(&name, item.place)?;
            self.index_import(item.place.span, self.modules[module].file);
            return Ok((
                name,
                self.modules[module].exports.clone().unwrap_or_default(),
            ));
        }
        let mut inner = |inner| self.nested(item.place, |this| this.import(inner));
        match item.list() {
            Some([word, module, wanted @ ..]) if word.is("only") => {
                let (name, all) = inner(module)?;
                let chosen = self.listed(&name, &all, wanted)?;
                Ok((name, chosen))
            }
            Some([word, module, unwanted @ ..]) if word.is("except") => {
                let (name, mut all) = inner(module)?;
                let left_out = self.listed(&name, &all, unwanted)?;
                all.retain(|key, _| !left_out.contains_key(key));
                Ok((name, all))
            }
            Some([word, module, prefix]) if word.is("prefix") => {
                let (name, all) = inner(module)?;
                let prefix = self.identifier(prefix, Form::Import)?;
                let prefixed = |((namespace, name), binding)| {
                    ((namespace, format!("{prefix}{name}").into()), binding)
                };
                Ok((name, all.into_iter().map(prefixed).collect()))
            }
            _ => Err(self.malformed(Form::Import, item.place)),
        }
    }

    /// The bindings that a list of names means. A record or an enum stands for all its names.
    fn listed(
        &mut self,
        module: &str,
        all: &Table<Binding>,
        wanted: &[Syntax],
    ) -> Result<Table<Binding>> {
        let mut chosen = Table::default();
        for item in wanted {
            let name = self.identifier(item, Form::Import)?;
            let found = with_members(&name, &mut |namespace, name| {
                all.get(&(namespace, name.name.clone())).cloned()
            });
            if found.is_empty() {
                let near = did_you_mean(&name.name, all.keys().map(|(_, name)| &**name));
                let hint = (self.hint_of_hidden_module(module, &name.name))
                    .or(near)
                    .unwrap_or_else(|| "a module offers only what its `export` lists".to_owned());
                let message = format!("`{module}` does not export `{name}`");
                return Err(self.error(name.place, message, hint));
            }
            self.index_listed(&name, &found);
            chosen.extend(found);
        }
        Ok(chosen)
    }

    /// Loads a module, unless it has been loaded already.
    pub(super) fn find_module(&mut self, name: &str, place: Place) -> Result<usize> {
        let (source, role) = self.module_source(name, place)?;
        let has_name = |module: &super::Module| self.sources.name(module.file) == source.name;
        match self.modules.iter().position(has_name) {
            Some(module) if self.modules[module].exports.is_some() => Ok(module),
            Some(module) => Err(self.import_cycle(module, name, place)),
            None if self.import_chain.len() >= limits::IMPORTS.get() => {
                let message = format!("imports nest more than {} deep", limits::IMPORTS);
                let error = Diagnostic::error(place.span, message);
                Err(self
                    .problems
                    .give_up(error.with_hint("does a file import itself by another path?")))
            }
            None => {
                let file = self.sources.add(source);
                self.import_chain.push((self.module, place));
                let module = self.load(file, role);
                self.import_chain.pop();
                Ok(module)
            }
        }
    }

    /// Looks beside the importing file, then in the library.
    fn module_source(&mut self, name: &str, place: Place) -> Result<(SourceFile, Role)> {
        let path = format!("{}.lm", name.strip_suffix(".lm").unwrap_or(name));
        let importer = &self.modules[self.module];
        let beside = match importer.role {
            Role::Library => Ok(None),
            _ => self.loader.load(self.sources.name(importer.file), &path),
        };
        let error = |message| self.history.error(place, message);
        let error = match (beside, SourceFile::library(&path)) {
            (Ok(Some(source)), _) => return Ok((source, Role::Imported)),
            (Ok(None), Some(source)) => return Ok((source, Role::Library)),
            (Ok(None), None) => {
                let error = error(format!("unknown module `{name}`"));
                match closest(name, library_modules()) {
                    None => error.with_hint(format!(
                        "there is no `{path}` beside this file or in the library"
                    )),
                    near => error.of_unknown(name, near),
                }
            }
            (Err(cause), _) => error(format!("cannot read the module `{name}`")).with_hint(cause),
        };
        Err(self.problems.add(error))
    }

    fn import_cycle(&mut self, module: usize, name: &str, place: Place) -> Reported {
        let steps = self
            .import_chain
            .iter()
            .skip_while(|(importer, _)| *importer != module);
        let error = self
            .history
            .error(place, format!("import cycle: `{name}` imports itself"));
        let error = steps.fold(error, |error, (_, step)| {
            error.with_related(step.span, "by way of this import")
        });
        let hint = match library_modules().any(|library| library == name) {
            true => format!("`{name}.lm` here hides the library's module of that name; rename it"),
            false => "move what the files share into a module that imports neither".to_owned(),
        };
        self.problems.add(error.with_hint(hint))
    }

    pub(super) fn find_import(
        &mut self,
        module: usize,
        key: &(Namespace, Rc<str>),
        place: Place,
    ) -> Option<Binding> {
        let Imports { list, names, .. } = &mut self.modules[module].imports;
        let found = names.get(key)?;
        list[found.import].is_used = true;
        if let Some(rival) = found.rival {
            let (name, first, second) = (&key.1, &list[found.import], &list[rival]);
            let message = format!(
                "both `{}` and `{}` export `{name}`",
                first.name, second.name
            );
            let hint = format!(
                "import one as `(only {0} ...)` or `(prefix {0} {0}:)`",
                second.name
            );
            let error = self.history.error(place, message).with_hint(hint);
            let error = error.with_related(first.place.span, "");
            self.problems.add(error.with_related(second.place.span, ""));
        }
        Some(found.binding.clone())
    }

    pub(in crate::lisp) fn warn_of_unused_imports(&mut self) {
        let modules = self
            .modules
            .iter()
            .filter(|module| module.role != Role::Library);
        for import in modules.flat_map(|module| &module.imports.list) {
            if !import.is_used && import.place.context == Context::Source {
                let message = format!("nothing from `{}` is used", import.name);
                let warning = Diagnostic::warning(import.place.span, message);
                let warning = warning.with_mistake(Mistake::UnusedImport);
                self.problems.add(warning.with_hint("remove the import"));
            }
        }
    }
}
