//! Finds the variables that may be used in their temporal dead zone, before their declarations have
//! run. Only those are checked at run time.
//!
//! A block's statements run in the order of the text, so a counter of declarations serves as a clock.
//! A use inside a function may happen as soon as anything that runs has mentioned that function.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::javascript::tree::{LambdaId, Tree, VariableId};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Thing {
    Variable(VariableId),
    Lambda(LambdaId),
}

#[derive(Default)]
pub(super) struct Timing {
    /// When each declaration that has been passed was.
    reached: FxHashMap<VariableId, usize>,
    /// What is mentioned by code of the function that owns it, and when.
    mentions: Vec<(usize, Thing)>,
    /// The variables that each function takes from the one directly around it.
    captures: FxHashMap<LambdaId, Vec<VariableId>>,
}

impl Timing {
    pub(super) fn reach(&mut self, variable: VariableId) {
        self.reached.insert(variable, self.reached.len());
    }

    pub(super) fn is_reached(&self, variable: VariableId) -> bool {
        self.reached.contains_key(&variable)
    }

    pub(super) fn mention(&mut self, thing: Thing) {
        self.mentions.push((self.reached.len(), thing));
    }

    pub(super) fn capture(&mut self, lambda: LambdaId, variable: VariableId) {
        self.captures.entry(lambda).or_default().push(variable);
    }

    /// Also gives the variables that their owners may come to use.
    pub(super) fn mark_early(mut self, tree: &mut Tree) -> FxHashSet<VariableId> {
        let mut used = FxHashSet::default();
        for (time, thing) in self.mentions {
            let mut pending = vec![thing];
            while let Some(thing) = pending.pop() {
                match thing {
                    // Only the first mention of a function matters, and the mentions are in order.
                    Thing::Lambda(lambda) => {
                        let captured = self.captures.remove(&lambda).into_iter().flatten();
                        pending.extend(captured.map(Thing::Variable));
                    }
                    Thing::Variable(id) => {
                        used.insert(id);
                        let variable = &mut tree.variables[id];
                        variable.is_early |= self.reached.get(&id).is_some_and(|&at| time <= at);
                        pending.extend(variable.lambda.map(Thing::Lambda));
                    }
                }
            }
        }
        used
    }
}
