//! Finds the functions that only take a part of their argument, which a debugger can then apply.

use rustc_hash::FxHashMap;

use crate::lisp::schedule::schedule;
use crate::lisp::tree::{Expression, Kind, Primitive, Tree, VariableId};
use crate::source_map::shape::Accessor;

/// Accessors of accessors could double the length of a path again and again.
const MAX_PATH: usize = 1000;

/// Each comes after those that it calls.
pub(super) fn accessors(tree: &Tree) -> Vec<Accessor> {
    let (mut paths, mut accessors) = (FxHashMap::default(), Vec::new());
    for index in schedule(tree, 0..tree.statements.len()) {
        if let Some((id, lambda)) = tree.function(&tree.statements[index])
            && let [parameter] = lambda.parameters[..]
            && let Some(path) = path(&lambda.body, parameter, &paths)
        {
            let field = tree
                .accessors
                .get(&id)
                .map(|&(record, index)| &tree.records[record].fields[index]);
            accessors.push(Accessor {
                name: tree.variables[id].name.to_string(),
                field: field.map(ToString::to_string),
                path: path.clone(),
            });
            paths.insert(id, path);
        }
    }
    accessors
}

fn path(
    expression: &Expression,
    parameter: VariableId,
    known: &FxHashMap<VariableId, String>,
) -> Option<String> {
    let (last, operands) = match &expression.kind {
        &Kind::Variable(variable) => return (variable == parameter).then(String::new),
        Kind::Primitive(Primitive::Car, operands) => ("a", operands),
        Kind::Primitive(Primitive::Cdr, operands) => ("d", operands),
        Kind::Call(callee, operands) if let Kind::Variable(function) = callee.kind => {
            (known.get(&function)?.as_str(), operands)
        }
        _ => return None,
    };
    let whole = path(operands.first()?, parameter, known)? + last;
    (whole.len() <= MAX_PATH).then_some(whole)
}
