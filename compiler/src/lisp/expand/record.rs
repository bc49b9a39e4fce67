//! Records and enums, which become ordinary functions and patterns over pairs.
//!
//! A record is the tuple of its fields. A variant without fields is its number, and one with
//! fields is the tuple of its number and them.

use std::rc::Rc;

use super::body::{Pending, Scan};
use super::built_in::Form;
use super::scope::{Binding, Namespace};
use super::{Expander, Result};
use crate::analysis::SymbolKind;
use crate::frontend::{Reported, closest};
use crate::lisp::limits;
use crate::lisp::syntax::{Identifier, Place, Syntax};
use crate::lisp::tree::{
    Arm, Expression, Kind, Pattern, Primitive, Record, RecordId, Statement, Tag, VariableId,
};

/// What one of a constructor's derived names does.
#[derive(Clone, Copy)]
enum Member {
    Make,
    Predicate,
    Update,
    Field(usize),
}

impl Record {
    pub(super) fn number(&self) -> i32 {
        self.tag.map_or(0, |tag| tag.number)
    }

    pub(super) fn usage(&self) -> String {
        let words = [&self.name].into_iter().chain(&self.fields);
        format!(
            "({})",
            words.map(|word| &*word.name).collect::<Vec<_>>().join(" ")
        )
    }

    pub(super) fn pattern(&self, fields: Vec<Pattern>) -> Pattern {
        let has_fields = !fields.is_empty();
        let fields = Pattern::of_fields(fields, self.tag.is_none().then_some(self.id));
        match self.tag {
            Some(tag) => Pattern::Variant(tag, has_fields.then(|| Box::new(fields))),
            None => fields,
        }
    }

    /// The names of the values that come with this, and that are exported with it.
    pub(super) fn member_names(&self) -> impl Iterator<Item = Identifier> {
        self.members().into_iter().map(|(name, _)| name)
    }

    fn members(&self) -> Vec<(Identifier, Member)> {
        let name = &self.name;
        let mut members = match self.tag {
            None => vec![(name.renamed(format!("make-{name}")), Member::Make)],
            Some(_) => vec![
                (name.clone(), Member::Make),
                (name.renamed(format!("{name}?")), Member::Predicate),
            ],
        };
        if !self.fields.is_empty() {
            members.push((name.renamed(format!("{name}-with")), Member::Update));
        }
        for (index, field) in self.fields.iter().enumerate() {
            let mut accessor = name.renamed(format!("{name}-{field}"));
            accessor.place.span = field.place.span;
            members.push((accessor, Member::Field(index)));
        }
        members
    }

    /// How many items of the tuple come before the fields.
    fn offset(&self) -> usize {
        self.tag.is_some().into()
    }

    fn make(&self, mut fields: Vec<Expression>) -> Kind {
        let tag = self
            .tag
            .map(|tag| Kind::Integer(tag.number).at(self.name.place));
        fields.splice(..0, tag);
        Kind::Primitive(Primitive::Tuple, fields)
    }

    fn read(&self, field: usize, whole: Expression) -> Kind {
        let place = whole.place;
        let apply = |primitive, operand| Kind::Primitive(primitive, vec![operand]).at(place);
        let rest = (0..self.offset() + field).fold(whole, |rest, _| apply(Primitive::Cdr, rest));
        match field + 1 == self.fields.len() {
            true => rest.kind,
            false => apply(Primitive::Car, rest).kind,
        }
    }

    fn recognise(&self, subject: Expression) -> Kind {
        let place = subject.place;
        let arm = |pattern, answer| Arm {
            pattern,
            place,
            guard: None,
            body: Kind::Integer(answer).at(place),
        };
        let pattern = self.pattern(self.fields.iter().map(|_| Pattern::Ignore).collect());
        Kind::Match(
            Box::new(subject),
            vec![arm(pattern, 1), arm(Pattern::Ignore, 0)],
        )
    }
}

impl Expander<'_> {
    pub(super) fn identifier(&mut self, syntax: &Syntax, form: Form) -> Result<Identifier> {
        syntax
            .identifier()
            .ok_or_else(|| self.malformed(form, syntax.place))
    }

    fn constructor(
        &mut self,
        name: &Syntax,
        fields: &[Syntax],
        tag: Option<Tag>,
        form: Form,
    ) -> Result<Rc<Record>> {
        if fields.len() > limits::PARTS {
            let message = format!("this has more than {} fields", limits::PARTS);
            return Err(self.error(name.place, message, "keep so many values in an array"));
        }
        // Each accessor walks past the fields before its own.
        self.spend(fields.len().pow(2) / 2, name.place)?;
        let name = self.identifier(name, form)?;
        let fields = fields.iter().map(|field| self.identifier(field, form));
        let fields = fields.collect::<Result<_>>()?;
        let id = RecordId::new(self.tree.records.len());
        self.tree.constructions.insert(name.place, id);
        let record = Rc::new(Record {
            id,
            name,
            fields,
            tag,
        });
        self.tree.records.push(Rc::clone(&record));
        Ok(record)
    }

    pub(super) fn define_record(&mut self, syntax: &Syntax, scan: &mut Scan) -> Result<()> {
        let form = Form::DefineRecord;
        let operands = syntax.operands();
        let ([name, _], Some(fields @ [_, ..])) =
            (operands, operands.last().and_then(Syntax::list))
        else {
            return Err(self.malformed(form, syntax.place));
        };
        let record = self.constructor(name, fields, None, form)?;
        self.define_constructor(&record, syntax.place, scan);
        Ok(())
    }

    pub(super) fn define_enum(&mut self, syntax: &Syntax, scan: &mut Scan) -> Result<()> {
        let form = Form::DefineEnum;
        let Some((name, items @ [_, ..])) = syntax.operands().split_first() else {
            return Err(self.malformed(form, syntax.place));
        };
        let name = self.identifier(name, form)?;
        let bare = items
            .iter()
            .filter(|item| item.operands().is_empty())
            .count();
        let with_fields = items.len() - bare;
        let (mut variants, first) = (Vec::new(), RecordId::new(self.tree.records.len()));
        for (number, item) in (0..).zip(items) {
            let name = item.list().and_then(<[_]>::first).unwrap_or(item);
            let tag = Tag {
                number,
                first,
                bare,
                with_fields,
            };
            let variant = self.constructor(name, item.operands(), Some(tag), form)?;
            self.define_constructor(&variant, syntax.place, scan);
            variants.push(variant);
        }
        self.index_definition(&name, SymbolKind::Enum, syntax.place, []);
        self.define(
            Namespace::Type,
            &name,
            Binding::Enum(name.clone(), variants.into()),
        );
        Ok(())
    }

    fn define_constructor(&mut self, constructor: &Rc<Record>, form: Place, scan: &mut Scan) {
        self.index_record(constructor, form);
        let itself = Binding::Constructor(constructor.clone());
        self.define(Namespace::Type, &constructor.name, itself.clone());
        for (name, member) in constructor.members() {
            let (arity, place) = (constructor.fields.len(), name.place);
            let mut unary = |body: &dyn Fn(Expression) -> Kind| {
                self.function_of(1, place, |mut operands| body(operands.remove(0)))
            };
            let function = match member {
                Member::Predicate => unary(&|subject| constructor.recognise(subject)),
                Member::Field(index) => unary(&|whole| constructor.read(index, whole)),
                Member::Make if arity > 0 => {
                    self.function_of(arity, place, |fields| constructor.make(fields))
                }
                Member::Make => {
                    self.define(Namespace::Value, &name, itself.clone());
                    continue;
                }
                Member::Update => {
                    let update = Binding::Update(constructor.clone());
                    self.define(Namespace::Value, &name, update);
                    continue;
                }
            };
            let variable = self.define_variable(&name);
            self.tree.variables[variable].is_used = true;
            if let Member::Field(index) = member {
                self.tree
                    .accessors
                    .insert(variable, (constructor.id, index));
            }
            scan.define(Pattern::Bind(variable), Pending::Done(function.at(place)));
        }
    }

    /// `(name-with record (field value) ...)` shares all that follows the last changed field.
    pub(super) fn update(&mut self, record: &Record, syntax: &Syntax) -> Result<Expression> {
        let place = syntax.place;
        let [whole, changes @ ..] = syntax.operands() else {
            return Err(self.malformed_update(record, place));
        };
        let mut statements = Vec::new();
        let whole = self.remember(whole, &mut statements);
        let mut changed = vec![None; record.fields.len()];
        for change in changes {
            let Some([field, value]) = change.list() else {
                return Err(self.malformed_update(record, change.place));
            };
            let value = self.remember(value, &mut statements);
            if changed[self.field_index(record, field)?]
                .replace(value)
                .is_some()
            {
                let hint = "remove one of the changes";
                return Err(self.error(field.place, "this field is changed twice", hint));
            }
        }
        // The items to rebuild, the last of which may be a tuple of several unchanged fields.
        let rebuilt = changed
            .iter()
            .rposition(Option::is_some)
            .map_or(1, |last| last + 2);
        changed.truncate(rebuilt);
        let (mut patterns, mut items) = (Vec::new(), Vec::new());
        patterns.resize_with(record.offset(), || Pattern::Ignore);
        for new in changed {
            let item = new.unwrap_or_else(|| self.temporary(place));
            patterns.push(new.map_or(Pattern::Bind(item), |_| Pattern::Ignore));
            items.push(Kind::Variable(item).at(place));
        }
        let whole = Kind::Variable(whole).at(syntax.operands()[0].place);
        statements.push(Statement::sequential(
            Pattern::of_fields(patterns, Some(record.id)),
            whole,
        ));
        self.tree.constructions.insert(place, record.id);
        Ok(record.make(items).at(place).after(statements, place))
    }

    fn remember(&mut self, syntax: &Syntax, statements: &mut Vec<Statement>) -> VariableId {
        let variable = self.temporary(syntax.place);
        let value = self.expression(syntax);
        statements.push(Statement::sequential(Pattern::Bind(variable), value));
        variable
    }

    fn field_index(&mut self, record: &Record, field: &Syntax) -> Result<usize> {
        let Some(wanted) = field.name() else {
            return Err(self.malformed_update(record, field.place));
        };
        let names = || record.fields.iter().map(|field| &*field.name);
        if let Some(index) = names().position(|name| name == wanted) {
            self.index_field(field, &record.fields[index]);
            return Ok(index);
        }
        let message = format!("`{}` has no field `{wanted}`", record.name);
        let error = self.history.error(field.place, message);
        Err(self.problems.add(match closest(wanted, names()) {
            None => error.with_hint(format!("it is `{}`", record.usage())),
            near => error.of_unknown(wanted, near),
        }))
    }

    fn malformed_update(&mut self, record: &Record, place: Place) -> Reported {
        let name = &record.name;
        let hint = format!("write `({name}-with {name} (field value) ...)`");
        self.error(place, format!("malformed `{name}-with`"), hint)
    }
}
