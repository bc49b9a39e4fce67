//! Lists the functions and variables at the top level of a file, for their documentation.

use super::reader;
use super::syntax::{Expression, ExpressionId, Keyword, Statement};
use crate::analysis::{Index, Module, Symbol, SymbolKind};
use crate::frontend::Problems;
use crate::source::FileId;

pub(super) fn index(file: FileId, text: &str) -> Index {
    let syntax = reader::read(file, text, &mut Problems::default()).unwrap_or_default();
    let (mut index, mut exports) = (Index::default(), Vec::new());
    for &statement in &syntax.body {
        let (declaration, form) = &syntax.statements[statement];
        let function = match declaration {
            Statement::Function(_, function) => Some(function),
            Statement::Declaration(Keyword::Const, only) if only.len() == 1 => {
                match only[0].value.map(|value| syntax.unparenthesised(value)) {
                    Some(Expression::Function(_, function)) => Some(function),
                    _ => None,
                }
            }
            _ => None,
        };
        let written = |&parameter: &ExpressionId| text[syntax.span(parameter).bytes()].to_owned();
        let signature =
            function.map(|function| Vec::from_iter(function.parameters.iter().map(written)));
        let kind = function.map_or(SymbolKind::Variable, |_| SymbolKind::Function);
        for (_, name) in syntax.declared_by(&[statement]) {
            let id = index.add(Symbol {
                form: Some(*form),
                signatures: Vec::from_iter(signature.clone()),
                ..Symbol::new(&name.text, kind, Some(name.span))
            });
            exports.push((name.text.to_string(), id));
        }
    }
    index.modules.push(Module { file, exports });
    index
}
