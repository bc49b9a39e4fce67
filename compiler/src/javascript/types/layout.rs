//! Decides what each object stores.
//!
//! A method of a class takes no room in its objects, and is called directly, if no other object of
//! their family has a member of its name. A field that only some objects of a family have is stored
//! in all of them, as `undefined` in those that lack it.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Inference;
use super::family::{Family, Traits};
use super::missing::Source;
use super::store::Type;
use crate::javascript::tree::{Class, LambdaId, Missing};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::javascript) enum Member {
    /// The object holds its value. That of a method is a closure that knows `this`.
    Field,
    /// The object holds a closure that computes the value.
    StoredGetter,
    Method(LambdaId),
    Getter(LambdaId),
}

impl Member {
    fn of(name: &str, class: Option<&Class>) -> Self {
        let Some(class) = class else {
            return Self::Field;
        };
        let member = match class
            .methods
            .iter()
            .find(|method| *method.name.text == *name)
        {
            Some(method) if method.is_getter => Self::Getter(method.lambda),
            Some(method) => Self::Method(method.lambda),
            None => Self::Field,
        };
        if class.is_global {
            member
        } else {
            member.stored()
        }
    }

    fn stored(self) -> Self {
        match self {
            Self::Field | Self::Method(_) => Self::Field,
            Self::StoredGetter | Self::Getter(_) => Self::StoredGetter,
        }
    }
}

impl Inference<'_> {
    pub(super) fn lay_out_objects(&mut self) {
        let absent = self.absent_fields();
        let mut literals = Vec::new();
        let mut classes = FxHashMap::default();
        for (literal, object) in std::mem::take(&mut self.literals) {
            let (found, class) = (self.typing.types[&literal.id], object.class.as_ref());
            let family = self.store.family(found);
            let mut names = self.typing.fields[&literal.id].clone();
            let lacking = absent
                .get(&family)
                .into_iter()
                .flatten()
                .filter(|(name, _)| !names.contains(name));
            let lacking = Vec::from_iter(lacking.map(|(name, &field)| (name.clone(), field)));
            names.extend(lacking.iter().map(|(name, _)| name.clone()));
            for name in &names {
                let member = Member::of(name, class);
                let known = self
                    .typing
                    .members
                    .entry((family, name.clone()))
                    .or_insert(member);
                if known.stored() != member.stored() {
                    let message = format!(
                        "`{name}` is a getter in only some of the objects that meet this one"
                    );
                    self.refuse(
                        literal.span,
                        message,
                        "rename the getter, or make it a method",
                    );
                } else if *known != member {
                    *known = member.stored();
                }
            }
            let own = class.map(|_| literal.id);
            let mut traits = Traits::empty();
            traits.set(Traits::LACKS_FIELD, !lacking.is_empty());
            traits.set(
                Traits::CLASSES_DIFFER,
                *classes.entry(family).or_insert(own) != own,
            );
            self.store.mark(found, traits);
            self.typing.absent_fields.insert(literal.id, lacking);
            literals.push((literal.id, family, names));
        }
        for (literal, family, mut names) in literals {
            names.retain(|name| {
                let member = self.typing.members[&(family, name.clone())];
                member == member.stored()
            });
            self.typing.fields.insert(literal, names);
        }
    }

    /// The fields that some object of each family lacks. One type stands for all those of a field.
    fn absent_fields(&mut self) -> FxHashMap<Family, BTreeMap<Rc<str>, Type>> {
        let mut absent: FxHashMap<_, BTreeMap<_, _>> = FxHashMap::default();
        for (family, name, field) in std::mem::take(&mut self.store.absent_fields) {
            let (span, source) = (self.tree.fields[&name], Source::Always(Missing::UNDEFINED));
            let fields = absent.entry(self.store.family_root(family)).or_default();
            let any = self.any();
            let all = *fields.entry(name).or_insert(any);
            let kinds = self.store.possible_kinds(field);
            *self.store.instance_kinds.entry(all.id).or_default() |= kinds;
            self.sites
                .sources
                .extend([(field, source, span), (all, source, span)]);
        }
        absent
    }
}
