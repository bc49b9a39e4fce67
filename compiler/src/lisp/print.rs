//! A [`Tree`] as source text, which shows what the macros have made of a program.
//!
//! Every local variable becomes a `define`. Where two variables of one top-level form have the same
//! name, the later ones get a number: `i`, `i%2`.

use rustc_hash::FxHashMap;

use super::expand::primitive_name;
use super::tree::{Expression, Kind, Lambda, Pattern, Primitive, Statement, Tree, VariableId};
use crate::source::Sources;
use crate::source_map::LOG_PLACEHOLDER;

const WIDTH: usize = 100;

/// The top level of the user's files, or just the definitions of one name.
pub(super) fn text(tree: &Tree, sources: &Sources, name: Option<&str>) -> String {
    let defines = |index: &usize, name: &str| {
        let variables = tree.statements[*index].pattern.variables();
        variables
            .iter()
            .any(|&id| &*tree.variables[id].name.name == name)
    };
    let chosen: Vec<_> = match name {
        Some(name) => {
            Vec::from_iter((0..tree.statements.len()).rfind(|index| defines(index, name)))
        }
        None => tree.own_statements(sources).collect(),
    };
    let (mut text, mut last_file) = (String::new(), None);
    for statement in chosen.into_iter().map(|index| &tree.statements[index]) {
        let file = statement.value.place.span.file();
        if last_file.replace(file) != Some(file) {
            text += &format!("; {}\n", sources.base_name(file));
        }
        Printer::new(tree, statement)
            .statement(statement)
            .write(0, &mut text);
        text += "\n\n";
    }
    text.pop();
    text
}

enum Form {
    Atom(String),
    /// The items, and their width on one line.
    List(Vec<Form>, usize),
}

fn atom(text: impl ToString) -> Form {
    Form::Atom(text.to_string())
}

fn list(items: impl IntoIterator<Item = Form>) -> Form {
    let items = Vec::from_iter(items);
    let width = items.iter().map(|item| item.width() + 1).sum::<usize>() + 1;
    Form::List(items, width)
}

fn headed(head: &str, items: impl IntoIterator<Item = Form>) -> Form {
    list([atom(head)].into_iter().chain(items))
}

impl Form {
    fn width(&self) -> usize {
        match self {
            Self::Atom(text) => text.chars().count(),
            Self::List(_, width) => *width,
        }
    }

    fn write(&self, column: usize, out: &mut String) {
        let items = match self {
            Self::Atom(text) => return out.push_str(text),
            Self::List(items, _) => items,
        };
        // How many items share the first line, and how far in the others are.
        let (on_first_line, indent) = match items.first() {
            _ if column + self.width() <= WIDTH || column > WIDTH => (items.len(), 0),
            Some(Self::Atom(head)) => match &**head {
                "define" | "lambda" | "let" | "match" | "match-define" => (2, 2),
                _ if head.len() <= 12 => (2, head.len() + 2),
                _ => (1, 2),
            },
            _ => (1, 1),
        };
        out.push('(');
        let mut next = column + 1;
        for (index, item) in items.iter().enumerate() {
            if index >= on_first_line {
                next = column + indent;
                *out += &format!("\n{:next$}", "");
            } else if index > 0 {
                out.push(' ');
            }
            item.write(next, out);
            next += item.width() + 1;
        }
        out.push(')');
    }
}

/// Prints one top-level statement.
struct Printer<'a> {
    tree: &'a Tree,
    locals: FxHashMap<VariableId, String>,
    /// How many things have each name.
    counts: FxHashMap<&'a str, usize>,
}

impl<'a> Printer<'a> {
    fn new(tree: &'a Tree, statement: &Statement) -> Self {
        let outer_names = statement
            .value
            .descendants()
            .filter_map(|inner| match &inner.kind {
                &Kind::Variable(id) | &Kind::Assign(id, _) => tree
                    .top_level_home(id)
                    .map(|_| &*tree.variables[id].name.name),
                Kind::Primitive(primitive, operands) => {
                    Some(primitive_name(*primitive, operands.len()))
                }
                _ => None,
            });
        let (locals, counts) = (
            FxHashMap::default(),
            outer_names.map(|name| (name, 1)).collect(),
        );
        Self {
            tree,
            locals,
            counts,
        }
    }

    fn variable(&mut self, id: VariableId) -> Form {
        let name = &*self.tree.variables[id].name.name;
        if self.tree.top_level_home(id).is_some() && !name.is_empty() {
            return atom(name);
        }
        atom(self.locals.entry(id).or_insert_with(|| {
            let count = self.counts.entry(name).or_default();
            *count += 1;
            match *count == 1 && !name.is_empty() {
                true => name.to_owned(),
                false => format!("{name}%{count}"),
            }
        }))
    }

    fn statement(&mut self, Statement { pattern, value, .. }: &Statement) -> Form {
        match (pattern, &value.kind) {
            (Pattern::Ignore, _) => self.expression(value),
            (&Pattern::Bind(id), Kind::Lambda(lambda)) => self.function("define", Some(id), lambda),
            (&Pattern::Bind(id), _) => {
                headed("define", [self.variable(id), self.expression(value)])
            }
            _ => headed(
                "match-define",
                [self.pattern(pattern), self.expression(value)],
            ),
        }
    }

    fn function(&mut self, head: &str, name: Option<VariableId>, lambda: &Lambda) -> Form {
        let variables = name.iter().chain(&lambda.parameters);
        let header = list(variables.map(|&id| self.variable(id)));
        headed(head, [header].into_iter().chain(self.body(&lambda.body)))
    }

    /// The forms of a place that can hold definitions.
    fn body(&mut self, mut expression: &Expression) -> Vec<Form> {
        let mut forms = Vec::new();
        while let Kind::Block(statements, result) = &expression.kind {
            forms.extend(statements.iter().map(|statement| self.statement(statement)));
            expression = result;
        }
        forms.push(self.expression(expression));
        forms
    }

    fn all<'e>(&mut self, expressions: impl IntoIterator<Item = &'e Expression>) -> Vec<Form> {
        expressions
            .into_iter()
            .map(|inner| self.expression(inner))
            .collect()
    }

    fn expression(&mut self, expression: &Expression) -> Form {
        match &expression.kind {
            Kind::Integer(integer) => atom(integer),
            Kind::Variable(id) => self.variable(*id),
            Kind::Assign(id, value) => headed("set!", [self.variable(*id), self.expression(value)]),
            Kind::Primitive(primitive, operands) => {
                let shape = match primitive {
                    Primitive::MakeTable(shape) => vec![atom(shape.slots()), atom(shape.stride())],
                    Primitive::Log(text) => {
                        vec![atom(format!(
                            "{:?}",
                            self.tree.logs[*text].replace(LOG_PLACEHOLDER, "_")
                        ))]
                    }
                    _ => Vec::new(),
                };
                let name = primitive_name(*primitive, operands.len());
                headed(name, shape.into_iter().chain(self.all(operands)))
            }
            Kind::Call(..) => list(self.all(expression.children())),
            Kind::Lambda(lambda) => self.function("lambda", None, lambda),
            Kind::Cond(clauses, otherwise) => {
                let mut forms = Vec::new();
                for clause in clauses {
                    let test = self.expression(&clause.test);
                    let body = clause.body.iter().flat_map(|body| self.body(body));
                    forms.push(list([test].into_iter().chain(body)));
                }
                forms.push(headed("else", self.body(otherwise)));
                headed("cond", forms)
            }
            Kind::Match(subject, arms) => {
                let mut forms = vec![self.expression(subject)];
                for arm in arms {
                    let mut items = vec![self.pattern(&arm.pattern)];
                    items.extend(
                        arm.guard
                            .iter()
                            .flat_map(|guard| [atom("when"), self.expression(guard)]),
                    );
                    forms.push(list(items.into_iter().chain(self.body(&arm.body))));
                }
                headed("match", forms)
            }
            Kind::Block(..) => headed("let", [list([])].into_iter().chain(self.body(expression))),
            Kind::Fail(message, culprit) => {
                let culprit = self.all(culprit.as_deref());
                headed(
                    "error",
                    [atom(format!("{message:?}"))].into_iter().chain(culprit),
                )
            }
            Kind::Invalid => unreachable!("a tree with errors is not printed"),
        }
    }

    fn pattern(&mut self, pattern: &Pattern) -> Form {
        let mut parts =
            |parts: &[Pattern]| Vec::from_iter(parts.iter().map(|part| self.pattern(part)));
        match pattern {
            Pattern::Ignore => atom("_"),
            Pattern::Bind(id) => self.variable(*id),
            Pattern::Integer(integer) => atom(integer),
            Pattern::Same(id) => headed("=", [self.variable(*id)]),
            Pattern::Pair(halves) | Pattern::Fields(halves, _) => headed("cons", parts(&**halves)),
            Pattern::Variant(tag, None) => atom(tag.number),
            Pattern::Variant(tag, Some(fields)) => {
                headed("cons", [atom(tag.number), self.pattern(fields)])
            }
            Pattern::All(all) => headed("and", parts(all)),
            Pattern::Any(any) => headed("or", parts(any)),
        }
    }
}
