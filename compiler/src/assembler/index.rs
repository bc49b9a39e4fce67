//! Finds where each name is defined and used, for editors.
//!
//! It reads the statements as they are written, so it also covers a macro that is never used and a
//! branch that is not taken. Definitions of one name in one scope are one symbol.

use rustc_hash::{FxHashMap, FxHashSet};

use super::files::Files;
use super::origin::Trail;
use super::symbols::{Scope, SymbolKind as Meaning, Symbols};
use super::syntax::{
    Expression, ExpressionKind, Header, MAX_NESTING, Name, Sequence, Statement, StatementKind,
};
use crate::analysis::{Index, Module, Occurrence, Symbol, SymbolId, SymbolKind};
use crate::source::{FileId, Span};

pub(super) fn index(files: &Files, root: FileId) -> Index {
    let mut indexer = Indexer {
        files,
        root,
        index: Index::default(),
        names: Symbols::new(files.processor),
        uses: Vec::new(),
        seen: FxHashSet::default(),
        parameters: FxHashMap::default(),
        defining: FxHashMap::default(),
    };
    let mut context = Context {
        scope: Scope::PROGRAM,
        block: None,
        depth: 0,
    };
    indexer.file(root, &mut context);
    for (name, scope) in std::mem::take(&mut indexer.uses) {
        indexer
            .find(&name, scope)
            .inspect(|&symbol| indexer.occur(&name, symbol));
    }
    indexer.finish()
}

struct Indexer<'a, 'b> {
    files: &'a Files<'b>,
    root: FileId,
    index: Index,
    /// Holds the scopes. Each name stands for the number of its symbol.
    names: Symbols,
    /// Names may be used before their definitions, so these are looked up last.
    uses: Vec<(Name, Scope)>,
    seen: FxHashSet<FileId>,
    /// Those of each macro.
    parameters: FxHashMap<SymbolId, Vec<SymbolId>>,
    /// The parameters whose arguments a macro defines, and as what.
    defining: FxHashMap<SymbolId, SymbolKind>,
}

#[derive(Clone, Copy)]
struct Context {
    scope: Scope,
    /// The text of the innermost block that has a scope.
    block: Option<Span>,
    depth: usize,
}

/// Macros are named apart from operands. No other name has a blank in it.
fn macro_key(name: &Name) -> Name {
    Name {
        text: format!("macro {}", name.text).into(),
        span: name.span,
    }
}

impl Indexer<'_, '_> {
    fn file(&mut self, file: FileId, context: &mut Context) {
        if let Some(statements) = self.files.parsed(file).filter(|_| self.seen.insert(file)) {
            self.block(statements, context);
        }
    }

    fn block(&mut self, statements: &[Statement], context: &mut Context) {
        if context.depth <= MAX_NESTING {
            context.depth += 1;
            statements
                .iter()
                .for_each(|statement| self.statement(statement, context));
            context.depth -= 1;
        }
    }

    fn statement(&mut self, statement: &Statement, context: &mut Context) {
        let span = statement.span;
        match &statement.kind {
            StatementKind::Label(name) => {
                self.define(name, SymbolKind::Label, span, context);
                if !name.text.starts_with('@') {
                    context.scope.start_local_label_group();
                }
            }
            StatementKind::Constant(name, value) | StatementKind::Alias(name, value) => {
                self.define(name, SymbolKind::Constant, span, context);
                self.expression(value, context);
            }
            StatementKind::Variables(variables) => {
                for (name, size) in variables {
                    self.define(name, SymbolKind::Variable, span, context);
                    size.iter().for_each(|size| self.expression(size, context));
                }
            }
            StatementKind::Instruction(name, operands) => {
                let called = self.find(&macro_key(name), context.scope);
                self.uses.push((macro_key(name), context.scope));
                for (position, operand) in operands.iter().enumerate() {
                    let parameter = called.and_then(|id| self.parameters.get(&id)?.get(position));
                    match (
                        parameter.and_then(|id| self.defining.get(id)),
                        &operand.kind,
                    ) {
                        (Some(&kind), ExpressionKind::Name(name)) => {
                            self.define(name, kind, span, context)
                        }
                        _ => self.expression(operand, context),
                    }
                }
            }
            StatementKind::Include(path) => self.include(path, span, context),
            StatementKind::Block(header, body, whole) => self.header(header, body, *whole, context),
            StatementKind::Comment(_) | StatementKind::Error(_) | StatementKind::Row(_) => {}
        }
    }

    fn include(&mut self, path: &str, span: Span, context: &mut Context) {
        let Some(file) = self.files.found(path, span) else {
            return;
        };
        self.index.imports.push((span, file));
        let mut library = Context {
            scope: Scope::LIBRARY,
            block: None,
            ..*context
        };
        self.file(
            file,
            if self.files.is_library(file) {
                &mut library
            } else {
                context
            },
        );
    }

    fn header(&mut self, header: &Header, body: &[Statement], whole: Span, context: &mut Context) {
        let mut inner = Context {
            scope: self.names.scope_inside(context.scope),
            block: Some(whole),
            ..*context
        };
        match header {
            Header::Macro(name, parameters) => {
                let id = self.bind(
                    &macro_key(name),
                    &name.text,
                    SymbolKind::Macro,
                    whole,
                    context,
                );
                let names = parameters.iter().map(|name| name.text.to_string());
                self.index.symbols[id].signatures = vec![names.collect()];
                let bind = |name: &Name| {
                    self.bind(name, &name.text, SymbolKind::Parameter, name.span, &inner)
                };
                let parameters = parameters.iter().map(bind).collect();
                self.parameters.insert(id, parameters);
            }
            Header::Routine(name) => self.define(name, SymbolKind::Routine, whole, context),
            Header::For(name, sequence) => {
                self.bind(name, &name.text, SymbolKind::Parameter, name.span, &inner);
                let items = match sequence {
                    Sequence::Range(start, end) => vec![start, end],
                    Sequence::List(items) => items.iter().collect(),
                };
                items.iter().for_each(|item| self.expression(item, context));
            }
            Header::Test(title) if whole.file() == self.root => {
                self.index.tests.push((title.clone(), whole));
            }
            Header::Test(_) | Header::Invalid(_) => {}
            Header::If(condition) | Header::Else(Some(condition)) => {
                self.expression(condition, context);
                return self.block(body, context);
            }
            Header::Else(None) => return self.block(body, context),
        }
        self.block(body, &mut inner);
    }

    fn expression(&mut self, expression: &Expression, context: &Context) {
        match &expression.kind {
            ExpressionKind::Number(_) => {}
            ExpressionKind::Name(name) => self.uses.push((name.clone(), context.scope)),
            ExpressionKind::Call(_, name) => {
                self.uses
                    .extend([name.clone(), macro_key(name)].map(|name| (name, context.scope)));
            }
            ExpressionKind::Memory(inner) | ExpressionKind::Unary(_, inner) => {
                self.expression(inner, context)
            }
            ExpressionKind::Binary(_, left, right) => {
                self.expression(left, context);
                self.expression(right, context);
            }
        }
    }

    /// To define a parameter is to define its argument.
    fn define(&mut self, name: &Name, kind: SymbolKind, form: Span, context: &Context) {
        match self.find(name, context.scope) {
            Some(id) if self.index.symbols[id].kind == SymbolKind::Parameter => {
                self.defining.insert(id, kind);
                self.occur(name, id);
            }
            _ => _ = self.bind(name, &name.text, kind, form, context),
        }
    }

    fn bind(
        &mut self,
        key: &Name,
        name: &str,
        kind: SymbolKind,
        form: Span,
        context: &Context,
    ) -> SymbolId {
        let meaning = Meaning::Counter(self.index.symbols.len() as i64);
        let origin = Trail::default().at(key.span);
        if self
            .names
            .bind(key, context.scope, origin, meaning)
            .is_err()
            && let Some(first) = self.find(key, context.scope)
        {
            self.occur(key, first);
            return first;
        }
        self.index.add(Symbol {
            form: Some(form),
            scope: context.block,
            ..Symbol::new(name, kind, Some(key.span))
        })
    }

    fn find(&self, name: &Name, scope: Scope) -> Option<SymbolId> {
        match self.names.find(&name.text, scope)?.kind {
            Meaning::Counter(id) => Some(id as SymbolId),
            _ => None,
        }
    }

    fn occur(&mut self, name: &Name, symbol: SymbolId) {
        let span = name.span;
        self.index.occurrences.push(Occurrence { span, symbol });
    }

    /// Every file's top-level names are visible, and the program's hide the library's.
    fn finish(mut self) -> Index {
        let mut files = Vec::from_iter(self.seen);
        files.sort_by_key(|&file| (self.files.is_library(file), file));
        for file in files {
            let is_exported = |symbol: &Symbol| {
                symbol.scope.is_none() && symbol.definition.is_some_and(|span| span.file() == file)
            };
            let symbols = self.index.symbols.iter().enumerate();
            let exports = symbols.filter(|(_, symbol)| is_exported(symbol));
            let exports = Vec::from_iter(exports.map(|(id, symbol)| (symbol.name.clone(), id)));
            self.index.visible.extend(exports.clone());
            self.index.modules.push(Module { file, exports });
        }
        self.index
    }
}
