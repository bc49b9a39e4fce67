//! Where variables live, and the checks on those that may have no value yet.

use super::{Lowering, ONE, ZERO};
use crate::home::Home;
use crate::ir::Value;
use crate::javascript::tree::{Variable, VariableId};
use crate::source::Span;

const REACHED: &str = "is declared";
const FILLED: &str = "is assigned";

#[derive(Clone, Copy, Default)]
pub(super) struct Storage {
    value: Option<Home>,
    /// Says whether the declaration has run, for a variable that may be used early.
    is_reached: Option<Home>,
    /// Says whether it has been assigned, for a variable that starts empty.
    is_filled: Option<Home>,
}

impl Lowering<'_, '_, '_> {
    pub(super) fn enter_module(&mut self, variables: &[VariableId]) {
        self.allocate(variables, true);
    }

    pub(super) fn enter_scope(&mut self, variables: &[VariableId]) {
        self.allocate(variables, false);
    }

    /// Makes homes for the variables that need them before their declarations.
    fn allocate(&mut self, variables: &[VariableId], is_global: bool) {
        for &id in variables {
            let variable = &self.tree.variables[id];
            let needs_home =
                variable.lambda.is_none() && (variable.is_early || variable.starts_empty);
            let mut storage = Storage {
                value: needs_home.then(|| self.blank_home(id, None, is_global)),
                is_reached: variable
                    .is_early
                    .then(|| self.blank_home(id, Some(REACHED), is_global)),
                is_filled: variable
                    .starts_empty
                    .then(|| self.blank_home(id, Some(FILLED), is_global)),
            };
            if is_global && variable.lambda.is_none() && !needs_home {
                let global = self
                    .builder()
                    .declare_global(&variable.name.text, variable.name.span);
                storage.value = Some(Home::NewGlobal(global));
            }
            self.storage.insert(id, storage);
        }
    }

    fn blank_home(&mut self, id: VariableId, flag: Option<&str>, is_global: bool) -> Home {
        let (name, span) = self.introduce(id, flag);
        Home::blank(self.builder(), &name, is_global, span)
    }

    fn local(&mut self, id: VariableId, flag: Option<&str>, value: Value) -> Home {
        let (name, span) = self.introduce(id, flag);
        Home::Local(self.builder().local(&name, value, span))
    }

    /// Names a variable or one of its flags, and says where debuggers are to show it.
    fn introduce(&mut self, id: VariableId, flag: Option<&str>) -> (String, Span) {
        let Variable { name, scope, .. } = &self.tree.variables[id];
        let (text, shown) = match flag {
            Some(flag) => (
                format!("{} {flag}", name.text),
                Span::new(scope.file(), 0..0),
            ),
            None => (name.text.to_string(), *scope),
        };
        self.builder().scope(Some(shown));
        (text, name.span)
    }

    fn storage(&self, variable: VariableId) -> Storage {
        self.storage.get(&variable).copied().unwrap_or_default()
    }

    /// Runs a declaration that has a value.
    pub(super) fn initialise(&mut self, id: VariableId, value: Value) {
        let (name, span) = self.introduce(id, None);
        let home = match self.storage(id).value {
            None if self.tree.variables[id].is_assigned => self.local(id, None, value),
            None => Home::Value(self.builder().bind(&name, value, span)),
            Some(home) => home.initialise(self.builder(), value, span),
        };
        self.storage.entry(id).or_default().value = Some(home);
        self.reach(id);
    }

    /// What a variable holds, and whether it holds anything.
    pub(super) fn contents(&mut self, id: VariableId, span: Span) -> [Value; 2] {
        let Storage {
            value, is_filled, ..
        } = self.storage(id);
        [value, is_filled].map(|home| home.map_or(ZERO, |home| home.read(self.builder(), span)))
    }

    /// Gives a variable a home that earlier closures do not share, as each turn of a loop does.
    pub(super) fn renew(&mut self, id: VariableId, [value, is_filled]: [Value; 2]) {
        let old = self.storage(id);
        let new = Storage {
            value: Some(self.local(id, None, value)),
            is_filled: old
                .is_filled
                .map(|_| self.local(id, Some(FILLED), is_filled)),
            ..old
        };
        self.storage.insert(id, new);
    }

    /// Makes the home of a method's `this`, which exists before the object does.
    pub(super) fn reserve(&mut self, id: VariableId) {
        self.storage.entry(id).or_default().value = Some(self.local(id, None, ZERO));
    }

    pub(super) fn reach(&mut self, id: VariableId) {
        self.put(
            self.storage(id).is_reached,
            ONE,
            self.tree.variables[id].name.span,
        );
    }

    pub(super) fn read_variable(&mut self, id: VariableId, span: Span) -> Value {
        let storage = self.storage(id);
        self.check_reached(id, span);
        let fault = "is still undefined: declare it with a value, such as `null` or -1";
        self.check_flag(storage.is_filled, id, fault, span);
        match (self.tree.variables[id].lambda, storage.value) {
            (Some(lambda), _) => self.lambda_value(lambda, span),
            (None, home) => home
                .expect("a variable that is used early has a home from the start")
                .read(self.builder(), span),
        }
    }

    pub(super) fn assign_variable(&mut self, id: VariableId, value: Value, span: Span) {
        let storage = self.storage(id);
        self.check_reached(id, span);
        self.put(storage.value, value, span);
        self.put(storage.is_filled, ONE, span);
    }

    pub(super) fn check_reached(&mut self, id: VariableId, span: Span) {
        self.check_flag(
            self.storage(id).is_reached,
            id,
            "is used before its declaration",
            span,
        );
    }

    fn check_flag(&mut self, flag: Option<Home>, id: VariableId, fault: &str, span: Span) {
        if let Some(flag) = flag {
            let message = format!("`{}` {fault}", self.tree.variables[id].name.text);
            flag.require(self.builder(), &message, span);
        }
    }

    fn put(&mut self, home: Option<Home>, value: Value, span: Span) {
        if let Some(home) = home {
            home.assign(self.builder(), value, span);
        }
    }
}
