//! Where variables live, and the checks on those that may have no value yet.

use super::{Lowering, ONE, ZERO};
use crate::frontend::Storage;
use crate::ir::{Local, Value};
use crate::javascript::tree::{Variable, VariableId};
use crate::source::Span;

const DECLARED: &str = "is declared";
const ASSIGNED: &str = "is assigned";

#[derive(Clone, Copy, Default)]
pub(super) struct StoredVariable {
    value: Option<Storage>,
    /// Says whether the declaration has run, for a variable that may be used early.
    is_declared: Option<Storage>,
    /// Says whether it has been assigned, for a variable that starts undefined, and faults if it is read then.
    has_value: Option<Storage>,
}

impl Lowering<'_, '_, '_> {
    pub(super) fn enter_module(&mut self, variables: &[VariableId]) {
        self.allocate(variables, true);
    }

    pub(super) fn enter_scope(&mut self, variables: &[VariableId]) {
        self.allocate(variables, false);
    }

    /// Allocates the variables that need storage before their declarations run.
    fn allocate(&mut self, variables: &[VariableId], is_global: bool) {
        for &id in variables {
            let variable = &self.tree.variables[id];
            let needs_storage = variable.lambda.is_none()
                && (variable.may_be_used_early || variable.starts_undefined);
            let of = self.typing.variables[&id];
            let may_be_undefined = variable.starts_undefined && self.typing.gives_undefined(of);
            let mut allocate_if = |is_needed: bool, flag| {
                let (name, span) = is_needed.then(|| self.debug_name(id, flag))?;
                Some(Storage::zeroed(self.builder(), &name, is_global, span))
            };
            let mut stored = StoredVariable {
                value: allocate_if(needs_storage, None),
                is_declared: allocate_if(variable.may_be_used_early, Some(DECLARED)),
                has_value: allocate_if(
                    variable.starts_undefined && !may_be_undefined,
                    Some(ASSIGNED),
                ),
            };
            if may_be_undefined {
                let undefined = self.undefined(of, variable.name.span);
                self.assign_if_stored(stored.value, undefined, variable.name.span);
            }
            if is_global && variable.lambda.is_none() && !needs_storage {
                let name = &variable.name;
                let global = self.builder().declare_global(&name.text, name.span);
                stored.value = Some(Storage::NewGlobal(global));
            }
            self.stored.insert(id, stored);
        }
    }

    fn local(&mut self, id: VariableId, flag: Option<&str>, value: Value) -> Storage {
        let (name, span) = self.debug_name(id, flag);
        Storage::Local(self.builder().local(&name, value, span))
    }

    /// A variable of the compiler's own, which starts as 0. Debuggers do not show it.
    pub(super) fn hidden_local(&mut self, name: &str, span: Span) -> Local {
        self.builder().scope(Some(Span::new(span.file(), 0..0)));
        self.builder().local(name, ZERO, span)
    }

    /// Names a variable or one of its flags, and says where debuggers are to show it.
    fn debug_name(&mut self, id: VariableId, flag: Option<&str>) -> (String, Span) {
        let Variable { name, scope, .. } = &self.tree.variables[id];
        let nowhere = Span::new(scope.file(), 0..0);
        let (text, shown) = match flag {
            Some(flag) => (format!("{} {flag}", name.text), nowhere),
            None => (name.text.to_string(), *scope),
        };
        self.builder().scope(Some(shown));
        (text, name.span)
    }

    fn stored(&self, variable: VariableId) -> StoredVariable {
        self.stored.get(&variable).copied().unwrap_or_default()
    }

    /// Runs a declaration that has a value.
    pub(super) fn initialise(&mut self, id: VariableId, value: Value) {
        let (name, span) = self.debug_name(id, None);
        let storage = match self.stored(id).value {
            None if self.tree.variables[id].is_assigned => self.local(id, None, value),
            None => Storage::Value(self.builder().bind(&name, value, span)),
            Some(storage) => storage.initialise(self.builder(), value, span),
        };
        self.stored.entry(id).or_default().value = Some(storage);
        self.mark_declared(id);
    }

    /// A variable's value, and its flag for having been assigned.
    pub(super) fn contents(&mut self, id: VariableId, span: Span) -> [Value; 2] {
        let stored = self.stored(id);
        [stored.value, stored.has_value]
            .map(|storage| storage.map_or(ZERO, |storage| storage.read(self.builder(), span)))
    }

    /// Gives a loop variable new storage, which the closures of earlier iterations do not share.
    pub(super) fn copy_for_iteration(&mut self, id: VariableId, [value, has_value]: [Value; 2]) {
        let mut stored = self.stored(id);
        stored.value = Some(self.local(id, None, value));
        if let Some(flag) = &mut stored.has_value {
            *flag = self.local(id, Some(ASSIGNED), has_value);
        }
        self.stored.insert(id, stored);
    }

    /// Allocates a literal's `this`, which its methods capture before the object exists.
    pub(super) fn reserve(&mut self, id: VariableId) {
        self.stored.entry(id).or_default().value = Some(self.local(id, None, ZERO));
    }

    pub(super) fn mark_declared(&mut self, id: VariableId) {
        let span = self.tree.variables[id].name.span;
        self.assign_if_stored(self.stored(id).is_declared, ONE, span);
    }

    pub(super) fn read_variable(&mut self, id: VariableId, span: Span) -> Value {
        let stored = self.stored(id);
        self.check_declared(id, span);
        let fault = "is still undefined: declare it with a value, or test it with `=== undefined`";
        self.check_flag(stored.has_value, id, fault, span);
        match (self.tree.variables[id].lambda, stored.value) {
            (Some(lambda), _) => self.lambda_value(lambda, span),
            (None, storage) => storage
                .expect("a variable that is used early has storage from the start")
                .read(self.builder(), span),
        }
    }

    pub(super) fn assign_variable(&mut self, id: VariableId, value: Value, span: Span) {
        let stored = self.stored(id);
        self.check_declared(id, span);
        self.assign_if_stored(stored.value, value, span);
        self.assign_if_stored(stored.has_value, ONE, span);
    }

    pub(super) fn check_declared(&mut self, id: VariableId, span: Span) {
        let fault = "is used before its declaration";
        self.check_flag(self.stored(id).is_declared, id, fault, span);
    }

    fn check_flag(&mut self, flag: Option<Storage>, id: VariableId, fault: &str, span: Span) {
        if let Some(flag) = flag {
            let message = format!("`{}` {fault}", self.tree.variables[id].name.text);
            flag.require(self.builder(), &message, span);
        }
    }

    fn assign_if_stored(&mut self, storage: Option<Storage>, value: Value, span: Span) {
        if let Some(storage) = storage {
            storage.assign(self.builder(), value, span);
        }
    }
}
