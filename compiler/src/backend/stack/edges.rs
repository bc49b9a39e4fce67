//! Carries the demand from block to block.

use std::mem;

use super::{Action, JumpArguments, Round, Scheduler, Step};
use crate::ir::{BlockId, Effect, Exit, Operand, Origin, START, Transfer, Variable};

/// The most values that stay on the stack from one block to the next.
const MAX_CARRIED: usize = 16;
/// How far into an expression the scheduler looks for what it is computed from.
const MAX_DEPTH: usize = 4;

impl Scheduler<'_> {
    /// Keeps values that are needed after a loop on the stack, beneath the loop's own. An inner loop learns of
    /// those that an outer one carries on the second round.
    pub(super) fn survey(&mut self) {
        let has_any = |loops: &[Option<BlockId>]| loops.iter().any(Option::is_some);
        for _ in [&self.loops.innermost, &self.loops.outer]
            .into_iter()
            .filter(|loops| has_any(loops))
        {
            let in_slot = self.spill_info.in_slot.clone();
            self.round(Round::Survey);
            self.spill_info.in_slot = in_slot;
        }
    }

    /// If `side` leaves the loop, makes the loop carry what `side` wants from before it.
    fn note_loop_exit(&mut self, side: BlockId) {
        let around = self.loops.innermost[self.block];
        if let Some(header) = around.filter(|_| self.loops.innermost[side] != around) {
            let is_earlier = |operand: &&Operand| {
                operand
                    .variable()
                    .is_none_or(|variable| self.homes[variable] < header)
            };
            let earlier = self.entry[side].iter().take_while(is_earlier).copied();
            let mut carried: Vec<_> = earlier.collect();
            carried.truncate(self.worth_carrying(&carried));
            self.entry[header] = carried;
        }
    }

    /// How many of the values there are up to the last one that would otherwise need a slot.
    fn worth_carrying(&self, values: &[Operand]) -> usize {
        let last = values
            .iter()
            .rposition(|&operand| self.spill_info.candidate(operand).is_some());
        last.map_or(0, |last| last + 1)
    }

    pub(super) fn exit(&mut self, exit: &Exit) {
        let beneath = match exit.transfer {
            Transfer::Jump(target) => return self.jump(target, exit),
            Transfer::Branch(yes, no) => self.reconcile(yes, no, exit.origin),
            _ => Vec::new(),
        };
        for &operand in beneath.iter().chain(&exit.operands) {
            self.push(operand, exit.origin);
        }
    }

    fn jump(&mut self, target: BlockId, exit: &Exit) {
        let parameters = &self.function.blocks[target].parameters;
        let pairs = || {
            parameters
                .iter()
                .copied()
                .zip(exit.operands.iter().copied())
        };
        let entry = self.entry[target].clone();
        for &operand in &entry {
            let argument = pairs().find(|&(parameter, _)| operand == parameter.into());
            self.push(
                argument.map_or(operand, |(_, argument)| argument),
                exit.origin,
            );
        }
        let is_stored = |parameter: Variable| {
            !entry.contains(&parameter.into())
                && (target <= self.block || self.spill_info.in_slot[parameter])
        };
        let (mut stacked, moves): (Vec<_>, Vec<_>) = pairs()
            .filter(|&(parameter, _)| is_stored(parameter))
            .partition(|&(_, argument)| self.spill_info.candidate(argument).is_some());
        // A likely accumulator goes deepest, where it can stay. Where the order is free it is the
        // parameters', in which the values may make a whole new frame.
        let may_fill_frame = stacked.len() > 2 && self.spill_info.recursive;
        let is_free = may_fill_frame
            && stacked
                .iter()
                .all(|&(_, argument)| self.is_made_from_slots(argument, MAX_DEPTH));
        stacked.sort_by_key(|&(parameter, argument)| {
            (
                self.spill_info.in_slot[parameter],
                (!is_free).then_some(argument),
            )
        });
        stacked
            .iter()
            .for_each(|&(_, argument)| self.push(argument, exit.origin));
        self.jump_arguments[self.block] = JumpArguments {
            stacked: stacked
                .into_iter()
                .map(|(parameter, _)| parameter)
                .collect(),
            moves,
        };
    }

    /// Whether the value can be computed at any point of the block, with nothing from the stack.
    fn is_made_from_slots(&self, value: Operand, depth: usize) -> bool {
        let Some(variable) = self.spill_info.candidate(value) else {
            return true;
        };
        self.definitions[variable].is_some_and(|made| {
            let mut operands = made.operands.iter();
            depth > 0
                && self.homes[variable] == self.block
                && made.operation.effect() == Effect::Pure
                && operands.all(|&operand| self.is_made_from_slots(operand, depth - 1))
        })
    }

    /// Chooses one stack for both sides of a branch, and adds the loads and drops that each then needs.
    fn reconcile(&mut self, yes: BlockId, no: BlockId, origin: Origin) -> Vec<Operand> {
        if self.round == Round::Survey {
            [yes, no]
                .into_iter()
                .for_each(|side| self.note_loop_exit(side));
        }
        let fails =
            |side: BlockId| matches!(self.function.blocks[side].exit.transfer, Transfer::Fail(_));
        let pairs = self.entry[yes].iter().zip(&self.entry[no]);
        let shared = pairs.take_while(|(one, other)| one == other).count();
        let claim = |side: BlockId| {
            let next = self.entry[side]
                .get(shared)
                .and_then(|&next| self.spill_info.candidate(next));
            (!fails(side), next.is_some(), self.loops.frequency[side])
        };
        let (winner, loser) = if claim(no) > claim(yes) {
            (no, yes)
        } else {
            (yes, no)
        };
        let loser_fails = fails(loser);
        self.load_beyond(loser, shared, origin);
        let rest = self.entry[winner][shared..].iter();
        let extra = rest
            .take_while(|&&operand| loser_fails || self.spill_info.candidate(operand).is_some())
            .count();
        self.load_beyond(winner, shared + extra, origin);
        if !loser_fails {
            let drop = Step {
                action: Action::Drop,
                origin,
            };
            self.steps[loser].extend(std::iter::repeat_n(drop, extra));
        }
        mem::take(&mut self.entry[winner])
    }

    /// Makes a block load for itself all but the first `kept` of the values that it expects.
    fn load_beyond(&mut self, block: BlockId, kept: usize, origin: Origin) {
        for operand in self.entry[block].split_off(kept).into_iter().rev() {
            self.load_in(block, operand, origin);
        }
    }

    /// Records what the block expects on the stack, and says whether its back edges assumed the same.
    pub(super) fn start(&mut self) -> bool {
        let id = self.block;
        self.load_down_to(if id == START { 0 } else { MAX_CARRIED });
        self.load_from(|this, operand| {
            let parameter = operand
                .variable()
                .filter(|&variable| this.homes[variable] == id);
            parameter.is_some_and(|variable| {
                this.spill_info.in_slot[variable] || this.demanded[variable] > 1
            })
        });
        let mut wanted: Vec<_> = self.demand.iter().map(|&(operand, _)| operand).collect();
        let mut settled = true;
        if self.graph.is_header(id) {
            match self.round {
                Round::Survey => wanted.clone_from(&self.entry[id]),
                Round::Explore => wanted.truncate(self.worth_carrying(&wanted)),
                Round::Settle => {
                    let pairs = wanted.iter().zip(&self.entry[id]);
                    wanted.truncate(pairs.take_while(|(now, before)| now == before).count());
                }
            }
            settled = wanted == self.entry[id];
            self.load_down_to(wanted.len());
            for &parameter in &self.function.blocks[id].parameters {
                self.spill_info.in_slot[parameter] |= self.demanded[parameter] == 0;
            }
        }
        self.entry[id] = wanted;
        while self.pop().is_some() {}
        settled
    }
}
