//! Modules: one file each, with its own definitions, tests and exports.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::built_in::Form;
use super::import::Imports;
use super::scope::{Binding, Definition, Key, Namespace};
use super::{Expander, Result, Table};
use crate::lisp::foreign::Meaning;
use crate::lisp::syntax::{Context, Datum, Identifier, Syntax};
use crate::lisp::tree::{Pattern, Test, VariableId};
use crate::lisp::{limits, reader};
use crate::source::{FileId, SourceFile, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::lisp) enum Role {
    /// The file that was asked for.
    Root,
    /// What has been typed at a prompt, where a name may be defined again.
    Session,
    /// A user's file that another imports.
    Imported,
    Library,
}

pub(super) struct Module {
    /// The file being read; a session has several.
    pub file: FileId,
    pub role: Role,
    pub definitions: FxHashMap<Key, Definition>,
    pub imports: Imports,
    pub names_in_macros: Vec<Identifier>,
    /// `None` until the module has been expanded.
    pub exports: Option<Table<Binding>>,
}

impl Expander<'_> {
    pub(super) fn load_prelude(&mut self) {
        let prelude = SourceFile::library("prelude.lm").expect("the library has a prelude");
        let file = self.sources.add(prelude);
        let prelude = self.load(file, Role::Library);
        let exports = self.modules[prelude].exports.clone();
        self.built_in.extend(exports.unwrap_or_default());
    }

    /// Expands the file that was asked for, and gives its `main`.
    pub(in crate::lisp) fn root(&mut self, file: FileId) -> Option<VariableId> {
        self.module = self.load(file, Role::Root);
        let main = self.main();
        if let Some(main) = main {
            self.tree.variables[main].is_used = true;
        } else {
            self.use_names_in_macros();
        }
        main
    }

    /// A module's macros may be used only by other files, which then use what the macros mention.
    fn use_names_in_macros(&mut self) {
        for name in std::mem::take(&mut self.modules[self.module].names_in_macros) {
            if let Some(Binding::Variable(variable)) = self.find(Namespace::Value, &name) {
                self.tree.variables[variable].is_used = true;
            }
        }
    }

    /// Expands one entry of a session, and says whether it ends in an expression.
    pub(in crate::lisp) fn entry(&mut self, file: FileId) -> bool {
        if self.modules[self.module].role != Role::Session {
            self.module = self.new_module(file, Role::Session);
        }
        self.modules[self.module].file = file;
        let (_, ends_in_expression) = self.top_level(file);
        ends_in_expression
    }

    /// The values that a module exports, for the import at `span` in a file of another language.
    pub(in crate::lisp) fn foreign_import(
        &mut self,
        path: &str,
        span: Span,
    ) -> Option<Vec<(String, Meaning)>> {
        self.module = self.new_module(span.file(), Role::Imported);
        let module = self.find_module(path, span.into()).ok()?;
        Some(self.exported_values(module))
    }

    /// The values that one of the compiler's own modules exports.
    pub(in crate::lisp) fn embed(&mut self, source: SourceFile) -> Vec<(String, Meaning)> {
        let file = self.sources.add(source);
        let module = self.load(file, Role::Library);
        self.exported_values(module)
    }

    fn exported_values(&self, module: usize) -> Vec<(String, Meaning)> {
        let value = |((namespace, name), binding): (&(_, Rc<str>), &Binding)| {
            let meaning = match (namespace, binding) {
                (Namespace::Value, Binding::Variable(variable)) => Meaning::Variable(*variable),
                (Namespace::Value, Binding::Constructor(variant)) => {
                    Meaning::Integer(variant.number())
                }
                _ => return None,
            };
            Some((name.to_string(), meaning))
        };
        let exports = self.modules[module].exports.iter().flatten();
        exports.filter_map(value).collect()
    }

    /// The variable that a new definition of `name` replaces, if this is the top level of a session.
    pub(super) fn session_variable(&self, name: &Identifier) -> Option<VariableId> {
        let is_replaceable =
            self.modules[self.module].role == Role::Session && self.locals.depth() == 0;
        let variable = self.own_variable(name.name.clone(), name.place.context);
        variable.filter(|_| is_replaceable)
    }

    fn own_variable(&self, name: Rc<str>, context: Context) -> Option<VariableId> {
        let definitions = &self.modules[self.module].definitions;
        match definitions.get(&(Namespace::Value, name, context))?.binding {
            Binding::Variable(variable) => Some(variable),
            _ => None,
        }
    }

    /// The module's own `main`, or one that it imports.
    fn main(&mut self) -> Option<VariableId> {
        let name = Identifier {
            name: "main".into(),
            place: Span::new(self.modules[self.module].file, 0..0).into(),
        };
        match self.find(Namespace::Value, &name)? {
            Binding::Variable(variable) => Some(variable),
            _ => None,
        }
    }

    fn new_module(&mut self, file: FileId, role: Role) -> usize {
        self.modules.push(Module {
            file,
            role,
            definitions: FxHashMap::default(),
            imports: Imports::default(),
            names_in_macros: Vec::new(),
            exports: None,
        });
        self.modules.len() - 1
    }

    pub(super) fn load(&mut self, file: FileId, role: Role) -> usize {
        let module = self.new_module(file, role);
        let importer = std::mem::replace(&mut self.module, module);
        let (listed, _) = self.top_level(file);
        let exports = listed.unwrap_or_else(|| self.default_exports());
        for binding in exports.values() {
            if let Binding::Variable(variable) = *binding {
                self.tree.variables[variable].is_used = true;
            }
        }
        self.modules[module].exports = Some(exports);
        self.module = importer;
        module
    }

    /// Gives what the file's `export` forms list, if it has any, and whether it ends in an expression.
    fn top_level(&mut self, file: FileId) -> (Option<Table<Binding>>, bool) {
        let text = self.sources.text(file);
        let granted = (text.len() * limits::STEPS_PER_BYTE).min(self.steps_for_size);
        self.steps_for_size -= granted;
        self.steps += granted;
        let forms = reader::read(file, text, &mut self.problems);
        let scan = self.scan(&forms);
        let ends_in_expression = scan.ends_in_expression();
        let statements = self.statements(scan.statements, self.tree.statements.len());
        self.tree.statements.extend(statements);
        let mut exports = None;
        for (form, syntax) in scan.directives {
            let _ = match form {
                Form::Export => self.export(&syntax, exports.get_or_insert_default()),
                _ => self.test(form, &syntax),
            };
        }
        (exports, ends_in_expression)
    }

    /// A module without an `export` form exports all that it defines, unless it is a program.
    fn default_exports(&self) -> Table<Binding> {
        let module = &self.modules[self.module];
        if module.role == Role::Root && self.own_variable("main".into(), Context::Source).is_some()
        {
            return Table::default();
        }
        let definitions = module.definitions.iter();
        let written = definitions.filter(|((.., context), _)| *context == Context::Source);
        written
            .map(|((namespace, name, _), found)| {
                ((*namespace, name.clone()), found.binding.clone())
            })
            .collect()
    }

    fn export(&mut self, syntax: &Syntax, exports: &mut Table<Binding>) -> Result<()> {
        for item in syntax.operands() {
            let name = self.identifier(item, Form::Export)?;
            let found = with_members(&name, &mut |namespace, name| self.find(namespace, name));
            if found.is_empty() {
                self.unknown(Namespace::Value, &name);
            }
            self.index_listed(&name, &found);
            exports.extend(found);
        }
        Ok(())
    }

    fn test(&mut self, form: Form, syntax: &Syntax) -> Result<()> {
        let role = self.modules[self.module].role;
        if role == Role::Library {
            return Ok(());
        }
        let (place, operands) = (syntax.place, syntax.operands());
        let name = operands.first().and_then(Syntax::string);
        let name = name.ok_or_else(|| self.malformed(form, place))?;
        let (most_cycles, forms) = match (form, &operands[1..]) {
            (
                Form::TestCycles,
                [
                    Syntax {
                        datum: Datum::Integer(most @ 0..),
                        ..
                    },
                    forms @ ..,
                ],
            ) => (Some(*most as u64), forms),
            (Form::TestCycles, _) => return Err(self.malformed(form, place)),
            (_, forms) => (None, forms),
        };
        let body = self.statement(None, Pattern::Ignore, |this| this.body(forms, place));
        if role != Role::Imported {
            self.tree.tests.push(Test {
                name,
                place,
                expects_fault: form == Form::TestFault,
                most_cycles,
                body,
            });
        }
        Ok(())
    }
}

/// All that a name stands for in a list of exports or imports: a record brings its functions, and
/// an enum its variants.
pub(super) fn with_members(
    name: &Identifier,
    find: &mut dyn FnMut(Namespace, &Identifier) -> Option<Binding>,
) -> Table<Binding> {
    let constructors = match find(Namespace::Type, name) {
        Some(Binding::Constructor(constructor)) => vec![constructor],
        Some(Binding::Enum(_, variants)) => variants.to_vec(),
        _ => Vec::new(),
    };
    let mut wanted = vec![
        (Namespace::Value, name.clone()),
        (Namespace::Type, name.clone()),
    ];
    for constructor in constructors {
        wanted.push((Namespace::Type, constructor.name.clone()));
        let members = constructor.member_names();
        wanted.extend(members.map(|member| (Namespace::Value, member)));
    }
    let entry = |(namespace, name): (_, Identifier)| {
        Some(((namespace, name.name.clone()), find(namespace, &name)?))
    };
    wanted.into_iter().filter_map(entry).collect()
}
