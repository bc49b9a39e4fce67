//! Where a front end keeps a variable.

use crate::ir::{Builder, GlobalId, Local, Value};
use crate::source::Span;

#[derive(Clone, Copy)]
pub(crate) enum Storage {
    Value(Value),
    Local(Local),
    Global(GlobalId),
    /// A global that has yet to be given its first value.
    NewGlobal(GlobalId),
}

impl Storage {
    /// A variable that can be assigned, and is 0 until then.
    pub(crate) fn zeroed(builder: &mut Builder, name: &str, is_global: bool, span: Span) -> Self {
        let zero = Value::integer(0);
        match is_global {
            true => {
                Self::NewGlobal(builder.declare_global(name, span)).initialise(builder, zero, span)
            }
            false => Self::Local(builder.local(name, zero, span)),
        }
    }

    /// Runs the variable's definition, and gives its storage from then on.
    pub(crate) fn initialise(self, builder: &mut Builder, value: Value, span: Span) -> Self {
        if let Self::NewGlobal(global) = self {
            builder.define_global(global, value, span);
            return Self::Global(global);
        }
        self.assign(builder, value, span);
        self
    }

    pub(crate) fn read(self, builder: &mut Builder, span: Span) -> Value {
        match self {
            Self::Value(value) => value,
            Self::Local(local) => builder.read(local, span),
            Self::Global(global) | Self::NewGlobal(global) => builder.read_global(global, span),
        }
    }

    pub(crate) fn assign(self, builder: &mut Builder, value: Value, span: Span) {
        match self {
            Self::Value(_) => unreachable!("an assigned variable is never a plain value"),
            Self::Local(local) => builder.assign(local, value, span),
            Self::Global(global) | Self::NewGlobal(global) => {
                builder.assign_global(global, value, span)
            }
        }
    }

    /// Faults with a message if the variable is 0.
    pub(crate) fn require(self, builder: &mut Builder, message: &str, span: Span) {
        let (flag, set, clear) = (self.read(builder, span), builder.label(0), builder.label(0));
        builder.branch(flag, set, clear, span);
        builder.place(clear);
        builder.fail(message, None, span);
        builder.place(set);
    }
}
