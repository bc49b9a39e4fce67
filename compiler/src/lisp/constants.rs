//! Finds the top-level definitions that are integer constants.

use rustc_hash::FxHashMap;

use super::schedule::schedule;
use super::syntax::Context;
use super::tree::{Expression, Kind, Pattern, Primitive, Tree, VariableId};
use crate::constant::Constant;
use crate::ir::Operation;

impl Tree {
    /// A value that a macro wrote is left out, since its text may serve other definitions too.
    pub(super) fn constants(&self) -> Vec<Constant> {
        let (mut values, mut constants) = (FxHashMap::default(), Vec::new());
        for index in schedule(self, 0..self.statements.len()) {
            let statement = &self.statements[index];
            if let Pattern::Bind(id) = statement.pattern
                && self.variables[id].assignments == 0
                && let Some(value) = evaluate(&statement.value, &values)
            {
                values.insert(id, value);
                let (name, place) = (&self.variables[id].name, statement.value.place);
                if [name.place.context, place.context] == [Context::Source; 2] {
                    constants.push(Constant {
                        name: name.to_string(),
                        expression: place.span,
                        value: value.into(),
                    });
                }
            }
        }
        constants
    }
}

fn evaluate(expression: &Expression, values: &FxHashMap<VariableId, i32>) -> Option<i32> {
    let (primitive, operands) = match &expression.kind {
        Kind::Integer(integer) => return Some(*integer),
        Kind::Variable(variable) => return values.get(variable).copied(),
        Kind::Primitive(primitive, operands) => (primitive, operands),
        _ => return None,
    };
    let operands = operands.iter().map(|operand| evaluate(operand, values));
    let operands: Vec<_> = operands.collect::<Option<_>>()?;
    let (&first, rest) = operands.split_first()?;
    let operation = match primitive {
        Primitive::Subtract if rest.is_empty() => return Some(first.wrapping_neg()),
        Primitive::Add => Operation::Add,
        Primitive::Subtract => Operation::Subtract,
        Primitive::Multiply => Operation::Multiply,
        Primitive::Divide => Operation::Divide,
        _ => return None,
    };
    rest.iter()
        .try_fold(first, |x, &y| operation.evaluate(x, y))
}
