//! Sequences of definitions and expressions: bodies, and the top level of a module.
//!
//! A first scan declares every name, so that definitions may refer to each other in any order.
//! Only then are the values expanded.

use super::built_in::Form;
use super::pattern::Purpose;
use super::scope::{Binding, Namespace};
use super::{Expander, OpenBlock, Result};
use crate::analysis::SymbolKind;
use crate::lisp::syntax::{Datum, Identifier, Place, Syntax};
use crate::lisp::tree::{Expression, Home, Kind, Pattern, Statement, VariableId};

/// What a scan finds.
#[derive(Default)]
pub(super) struct Scan {
    pub statements: Vec<(Pattern, Pending)>,
    /// The `export` and `test` forms, which wait until everything is defined.
    pub directives: Vec<(Form, Syntax)>,
    ends_in_expression: bool,
}

/// The value of a statement, before it is expanded.
pub(super) enum Pending {
    Expression(Syntax),
    /// A whole `(define (name parameter ...) body ...)`.
    Function(Syntax),
    /// A new value for something that a session has already defined.
    Replacement(VariableId, Box<Pending>),
    Done(Expression),
}

impl Scan {
    fn append(&mut self, other: Self) {
        self.statements.extend(other.statements);
        self.directives.extend(other.directives);
        self.ends_in_expression = other.ends_in_expression;
    }

    pub(super) fn define(&mut self, pattern: Pattern, value: Pending) {
        self.statements.push((pattern, value));
        self.ends_in_expression = false;
    }

    fn evaluate(&mut self, value: Pending) {
        self.statements.push((Pattern::Ignore, value));
        self.ends_in_expression = true;
    }

    pub(super) fn ends_in_expression(&self) -> bool {
        self.ends_in_expression
    }
}

impl Expander<'_> {
    pub(super) fn body(&mut self, forms: &[Syntax], place: Place) -> Expression {
        self.in_block(place, |this| {
            let scan = this.scan(forms);
            for (form, syntax) in &scan.directives {
                this.misplaced(*form, syntax.place);
            }
            let mut statements = this.statements(scan.statements, 0);
            let result = statements.pop_if(|_| scan.ends_in_expression);
            let result = result.map(|statement| statement.value).unwrap_or_else(|| {
                let place = forms.last().map_or(place, |last| last.place);
                if scan.directives.is_empty() {
                    this.error(place, "this body has no value", "end it with an expression");
                }
                Kind::Invalid.at(place)
            });
            result.after(statements, place)
        })
    }

    /// Does some work in a new scope whose definitions may refer to each other.
    pub(super) fn in_block<T>(&mut self, form: Place, work: impl FnOnce(&mut Self) -> T) -> T {
        self.open_blocks.push(OpenBlock::default());
        let result = self.scoped(form, work);
        self.open_blocks.pop();
        result
    }

    /// Declares what the forms define. Those that are plainly definitions go first, so that a macro
    /// may be used above its definition.
    pub(super) fn scan(&mut self, forms: &[Syntax]) -> Scan {
        let plain: Vec<_> = forms
            .iter()
            .map(|form| self.scan_definition(form))
            .collect();
        let mut whole = Scan::default();
        for (form, scan) in forms.iter().zip(plain) {
            whole.append(scan.unwrap_or_else(|| self.scan_other(form)));
        }
        whole
    }

    fn head_binding(&mut self, syntax: &Syntax) -> Option<Binding> {
        self.find(Namespace::Value, &syntax.head()?)
    }

    fn scan_definition(&mut self, syntax: &Syntax) -> Option<Scan> {
        let Binding::Form(form) = self.head_binding(syntax)? else {
            return None;
        };
        let mut scan = Scan::default();
        // A faulty definition has been reported, and simply defines less.
        let _ = match form {
            Form::Define => self.definition(syntax, &mut scan),
            Form::MatchDefine => self.match_definition(syntax, &mut scan),
            Form::DefineRecord => self.define_record(syntax, &mut scan),
            Form::DefineEnum => self.define_enum(syntax, &mut scan),
            Form::DefineSyntax | Form::DefineSyntaxRule => self.define_macro(form, syntax),
            Form::Import if self.locals.depth() == 0 => self.import_all(syntax),
            Form::Import | Form::Export | Form::Test | Form::TestCycles | Form::TestFault => {
                scan.directives.push((form, syntax.clone()));
                Ok(())
            }
            _ => return None,
        };
        self.index_head(syntax, &Binding::Form(form));
        Some(scan)
    }

    fn scan_other(&mut self, syntax: &Syntax) -> Scan {
        let place = syntax.place;
        let mut scan = Scan::default();
        let inner = match self.head_binding(syntax) {
            Some(begin @ Binding::Form(Form::Begin)) => {
                self.index_head(syntax, &begin);
                self.nested(place, |this| Ok(this.scan(syntax.operands())))
            }
            Some(Binding::Macro(rules)) => self.nested(place, |this| {
                let rewritten = this.rewrite(&rules, syntax)?;
                Ok(this.scan(&[rewritten]))
            }),
            _ => {
                scan.evaluate(Pending::Expression(syntax.clone()));
                return scan;
            }
        };
        inner.unwrap_or_else(|_| {
            self.index_faulty(syntax);
            scan.evaluate(Pending::Done(Kind::Invalid.at(place)));
            scan
        })
    }

    fn definition(&mut self, syntax: &Syntax, scan: &mut Scan) -> Result<()> {
        let place = syntax.place;
        let [target, rest @ ..] = syntax.operands() else {
            return Err(self.malformed(Form::Define, place));
        };
        let (name, value) = match (&target.datum, rest) {
            (Datum::List(items) | Datum::Dotted(items, _), _) if !items.is_empty() => {
                (&items[0], Some(Pending::Function(syntax.clone())))
            }
            (_, [value]) => (target, Some(Pending::Expression(value.clone()))),
            _ => (target, None),
        };
        let name = name
            .identifier()
            .ok_or_else(|| self.malformed(Form::Define, name.place))?;
        let value = value.unwrap_or_else(|| {
            self.malformed(Form::Define, place);
            Pending::Done(Kind::Invalid.at(place))
        });
        let lambda = rest.first().and_then(Syntax::list);
        let parameters = match (target.list(), lambda) {
            (Some([_, parameters @ ..]), _) => Some(parameters),
            (_, Some([head, parameters, ..])) if head.is("lambda") => parameters.list(),
            _ => None,
        };
        let kind = parameters.map_or(SymbolKind::Variable, |_| SymbolKind::Function);
        self.index_definition(&name, kind, place, parameters);
        self.define_or_replace(&name, value, scan);
        Ok(())
    }

    fn define_or_replace(&mut self, name: &Identifier, value: Pending, scan: &mut Scan) {
        match self.session_variable(name) {
            Some(old) => scan.define(Pattern::Ignore, Pending::Replacement(old, Box::new(value))),
            None => scan.define(Pattern::Bind(self.define_variable(name)), value),
        }
    }

    fn match_definition(&mut self, syntax: &Syntax, scan: &mut Scan) -> Result<()> {
        let [pattern, value] = syntax.operands() else {
            return Err(self.malformed(Form::MatchDefine, syntax.place));
        };
        let pattern = self.pattern(pattern, Purpose::Bind);
        scan.define(pattern, Pending::Expression(value.clone()));
        Ok(())
    }

    /// Expands the statements that a scan found, which the innermost block numbers from `first`.
    pub(super) fn statements(
        &mut self,
        found: Vec<(Pattern, Pending)>,
        first: usize,
    ) -> Vec<Statement> {
        self.index_guesses();
        for (number, (pattern, _)) in (first..).zip(&found) {
            self.give_home(pattern, number);
        }
        let expand = |(number, (pattern, value))| {
            self.statement(Some(number), pattern, |this| this.value(value))
        };
        (first..).zip(found).map(expand).collect()
    }

    pub(super) fn give_home(&mut self, pattern: &Pattern, statement: usize) {
        let depth = self.open_blocks.len() - 1;
        for variable in pattern.variables() {
            self.tree.variables[variable].home = Some(Home { depth, statement });
        }
    }

    /// Expands a statement of the innermost block, and notes which others it mentions.
    pub(super) fn statement(
        &mut self,
        number: Option<usize>,
        pattern: Pattern,
        value: impl FnOnce(&mut Self) -> Expression,
    ) -> Statement {
        let depth = self.open_blocks.len() - 1;
        self.open_blocks[depth] = OpenBlock {
            statement: number,
            mentions: Vec::new(),
        };
        let value = value(self);
        let mut mentions = std::mem::take(&mut self.open_blocks[depth]).mentions;
        mentions.sort_unstable();
        mentions.dedup();
        Statement {
            is_expression: matches!(pattern, Pattern::Ignore),
            pattern,
            value,
            mentions,
        }
    }

    fn value(&mut self, pending: Pending) -> Expression {
        match pending {
            Pending::Expression(syntax) => self.expression(&syntax),
            Pending::Function(syntax) => {
                let (place, operands) = (syntax.place, syntax.operands());
                let function = self.nested(place, |this| {
                    let header = this.parameter_list(&operands[0], Form::Define)?;
                    Ok(this.lambda(&header[1..], &operands[1..], place))
                });
                function.unwrap_or(Kind::Invalid.at(place))
            }
            Pending::Replacement(variable, value) => {
                let value = self.value(*value);
                let place = value.place;
                self.assign(variable, value).at(place)
            }
            Pending::Done(expression) => expression,
        }
    }
}
