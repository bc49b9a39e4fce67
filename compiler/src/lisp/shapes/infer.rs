//! Follows the values of a tree from where they are made to where they are used.

use super::graph::{Class, Graph, Node, Part};
use super::library;
use crate::lisp::schedule::schedule;
use crate::lisp::tree::{
    Expression, Kind, Pattern, Primitive, RecordId, Statement, Tree, VariableId,
};
use crate::source::{Sources, Span};

/// Past this many nodes, each further use of a function has an unknown result.
const MAX_NODES: usize = 2_000_000;

pub(super) struct Inference<'a> {
    pub(super) tree: &'a Tree,
    pub(super) sources: &'a Sources,
    pub(super) graph: Graph,
    variables: Vec<Option<Node>>,
    /// Whether each variable is a top-level function whose signature is complete.
    is_generic: Vec<bool>,
    /// The user's variables, and the expressions whose values may be shown.
    pub(super) places: Vec<(Span, Node)>,
}

impl<'a> Inference<'a> {
    /// Covers the user's statements and tests, and whatever they need of the library.
    pub(super) fn of(tree: &'a Tree, sources: &'a Sources) -> Self {
        let mut inference = Self {
            tree,
            sources,
            graph: Graph::default(),
            variables: vec![None; tree.variables.len()],
            is_generic: vec![false; tree.variables.len()],
            places: Vec::new(),
        };
        let tested = tree
            .tests
            .iter()
            .flat_map(|test| test.body.mentions.iter().copied());
        for index in schedule(tree, tree.own_statements(sources).chain(tested)) {
            inference.top_level(&tree.statements[index]);
        }
        for test in &tree.tests {
            inference.expression(&test.body.value);
        }
        inference
    }

    fn top_level(&mut self, statement: &Statement) {
        let Some((function, _)) = self.tree.function(statement) else {
            let value = self.statement(statement);
            if statement.is_expression {
                self.note(statement.value.place.span, value);
            }
            return;
        };
        // A function that was mentioned before its turn is in a ring, and has one signature for all.
        let own = self.variables[function].unwrap_or_else(|| self.graph.unknown());
        self.variables[function] = Some(own);
        let signature = match self.tree.accessors.get(&function) {
            Some(&(record, index)) => self.accessor(record, index),
            None => library::signature(self, function)
                .unwrap_or_else(|| self.expression(&statement.value)),
        };
        self.graph.unify(own, signature);
        self.is_generic[function] = true;
    }

    fn statement(&mut self, statement: &Statement) -> Node {
        let value = self.expression(&statement.value);
        if !matches!(statement.pattern, Pattern::Ignore | Pattern::Bind(_)) {
            self.note(statement.value.place.span, value);
        }
        self.pattern(&statement.pattern, value);
        value
    }

    fn note(&mut self, span: Span, node: Node) {
        if !self.sources.is_library(span.file()) {
            self.places.push((span, node));
        }
    }

    fn variable(&mut self, id: VariableId) -> Node {
        let name = &self.tree.variables[id].name;
        match self.variables[id] {
            Some(_) if self.is_generic[id] && self.graph.size() > MAX_NODES => {
                self.graph.add(Class::Mixed, [])
            }
            Some(node) if self.is_generic[id] => self
                .graph
                .instantiate(node, !self.sources.is_library(name.place.span.file())),
            Some(node) => node,
            None => {
                let node = library::variable_shape(self, name);
                let node = *self.variables[id].insert(node.unwrap_or_else(|| self.graph.unknown()));
                if self.tree.top_level_home(id).is_some() {
                    self.graph.share(node);
                }
                if !name.name.is_empty() {
                    self.note(name.place.span, node);
                }
                node
            }
        }
    }

    fn expression(&mut self, expression: &Expression) -> Node {
        let (place, span) = (expression.place, expression.place.span);
        let constructed = || self.tree.constructions.get(&place).copied();
        match &expression.kind {
            Kind::Integer(_) if let Some(variant) = constructed() => self.record(variant).0,
            // It is also false, the empty list and "nothing".
            Kind::Integer(0) | Kind::Invalid => self.graph.unknown(),
            Kind::Integer(_) => self.graph.add(Class::Integer, []),
            Kind::Variable(id) => self.variable(*id),
            Kind::Assign(id, value) => {
                let (variable, value) = (self.variable(*id), self.expression(value));
                self.graph.unify(variable, value);
                self.graph.unknown()
            }
            Kind::Primitive(Primitive::Tuple, items) if let Some(record) = constructed() => {
                let is_variant = self.tree.records[record].tag.is_some();
                let items = self.expressions(&items[usize::from(is_variant)..]);
                let ((whole, fields), given) = (self.record(record), self.tuple(&items));
                self.graph.unify(fields, given);
                whole
            }
            Kind::Primitive(primitive, operands) => {
                let operands = self.expressions(operands);
                self.primitive(*primitive, &operands, span)
            }
            Kind::Call(callee, arguments) => {
                let (function, arguments) = (self.expression(callee), self.expressions(arguments));
                if self.tree.is_equality(callee) {
                    arguments
                        .iter()
                        .for_each(|&argument| self.note(span, argument));
                }
                let result = self.graph.unknown();
                let wanted = self.function(&arguments, result);
                self.graph.unify(function, wanted);
                result
            }
            Kind::Lambda(lambda) => {
                let parameters =
                    Vec::from_iter(lambda.parameters.iter().map(|&id| self.variable(id)));
                let result = self.expression(&lambda.body);
                self.function(&parameters, result)
            }
            Kind::Cond(clauses, otherwise) => {
                let result = self.expression(otherwise);
                for clause in clauses {
                    let test = self.expression(&clause.test);
                    let value = clause
                        .body
                        .as_ref()
                        .map_or(test, |body| self.expression(body));
                    self.graph.unify(result, value);
                }
                result
            }
            Kind::Match(subject, arms) => {
                let (subject, result) = (self.expression(subject), self.graph.unknown());
                self.note(span, subject);
                for arm in arms {
                    self.pattern(&arm.pattern, subject);
                    self.expressions(arm.guard.as_slice());
                    let value = self.expression(&arm.body);
                    self.graph.unify(result, value);
                }
                result
            }
            Kind::Block(statements, result) => {
                statements
                    .iter()
                    .for_each(|statement| _ = self.statement(statement));
                self.expression(result)
            }
            Kind::Fail(_, culprit) => {
                if let Some(culprit) = culprit {
                    let culprit = self.expression(culprit);
                    self.note(span, culprit);
                }
                self.graph.unknown()
            }
        }
    }

    fn expressions(&mut self, all: &[Expression]) -> Vec<Node> {
        all.iter().map(|inner| self.expression(inner)).collect()
    }

    fn primitive(&mut self, primitive: Primitive, operands: &[Node], span: Span) -> Node {
        use Primitive::*;
        let graph = &mut self.graph;
        match (primitive, operands) {
            (Add | Subtract | Multiply | Divide | BitAnd | CyclesUsed | CyclesLeft, _) => {
                graph.add(Class::Integer, [])
            }
            (Car, &[pair]) => graph.part(pair, Part::Car),
            (Cdr, &[pair]) => graph.part(pair, Part::Cdr),
            (Tuple, _) => self.tuple(operands),
            (List, _) => {
                let empty = graph.add(Class::Empty, []);
                let cons =
                    |rest, &item| graph.add(Class::List, [(Part::Car, item), (Part::Cdr, rest)]);
                operands.iter().rfold(empty, cons)
            }
            (Trace | Log(_), &[value]) => {
                self.note(span, value);
                value
            }
            (CountedStep, &[step]) => step,
            (MakeCell, &[item]) => graph.add(Class::Unknown, [(Part::Item, item)]),
            (MakeTable(_), &[_, items, fill]) => self.array(items, fill),
            (TableRef | ConstantTableRef | CellRef, &[container, ..]) => {
                graph.part(container, Part::Item)
            }
            (TableSet | TableFill | CellSet, &[container, .., value]) => {
                let item = graph.part(container, Part::Item);
                graph.unify(item, value);
                graph.unknown()
            }
            _ => graph.unknown(),
        }
    }

    fn pattern(&mut self, pattern: &Pattern, value: Node) {
        match pattern {
            Pattern::Ignore | Pattern::Integer(_) | Pattern::Same(_) => {}
            Pattern::Bind(id) => {
                let variable = self.variable(*id);
                self.graph.unify(variable, value);
            }
            Pattern::Pair(halves) | Pattern::Fields(halves, _) => {
                if let &Pattern::Fields(_, Some(record)) = pattern {
                    let (whole, fields) = self.record(record);
                    self.graph.unify(whole, value);
                    if self.tree.records[record].tag.is_some() {
                        return self.pattern(&halves[1], fields);
                    }
                }
                for (part, half) in [Part::Car, Part::Cdr].into_iter().zip(&**halves) {
                    let part = self.graph.part(value, part);
                    self.pattern(half, part);
                }
            }
            Pattern::Variant(tag, fields) => {
                self.graph.classify(value, Class::Enum(tag.first));
                let tuple = self.graph.part(value, Part::Fields(tag.number));
                fields.iter().for_each(|fields| self.pattern(fields, tuple));
            }
            Pattern::All(parts) | Pattern::Any(parts) => {
                parts.iter().for_each(|part| self.pattern(part, value))
            }
        }
    }

    /// A new record or variant, and the tuple of its fields. A record of one field is just that field.
    pub(super) fn record(&mut self, id: RecordId) -> (Node, Node) {
        let (record, fields) = (&self.tree.records[id], self.graph.unknown());
        if let Some(tag) = record.tag {
            return (
                self.graph
                    .add(Class::Enum(tag.first), [(Part::Fields(tag.number), fields)]),
                fields,
            );
        }
        if record.fields.len() > 1 {
            self.graph.classify(fields, Class::Record(id));
            library::add_field_shapes(self, id, fields);
        }
        (fields, fields)
    }

    pub(super) fn field(&mut self, record: RecordId, tuple: Node, index: usize) -> Node {
        let rest = (0..index).fold(tuple, |rest, _| self.graph.part(rest, Part::Cdr));
        match index + 1 < self.tree.records[record].fields.len() {
            true => self.graph.part(rest, Part::Car),
            false => rest,
        }
    }

    fn accessor(&mut self, record: RecordId, index: usize) -> Node {
        let (whole, fields) = self.record(record);
        let field = self.field(record, fields, index);
        self.function(&[whole], field)
    }

    pub(super) fn function(&mut self, parameters: &[Node], result: Node) -> Node {
        let parameters = (0..).map(Part::Parameter).zip(parameters.iter().copied());
        self.graph
            .add(Class::Unknown, parameters.chain([(Part::Result, result)]))
    }

    fn tuple(&mut self, items: &[Node]) -> Node {
        let cons = |rest, item| {
            self.graph
                .add(Class::Unknown, [(Part::Car, item), (Part::Cdr, rest)])
        };
        let tuple = items.iter().copied().rev().reduce(cons);
        tuple.unwrap_or_else(|| self.graph.unknown())
    }

    pub(super) fn list_of(&mut self, item: Node) -> Node {
        let list = self.graph.add(Class::List, [(Part::Car, item)]);
        let rest = self.graph.part(list, Part::Cdr);
        self.graph.unify(list, rest);
        list
    }

    /// An array of a list's items, and then of `fill`.
    pub(super) fn array(&mut self, items: Node, fill: Node) -> Node {
        let list = self.list_of(fill);
        self.graph.unify(list, items);
        self.graph.add(Class::Unknown, [(Part::Item, fill)])
    }
}
