//! Makes finished code count its own cycles, in a slot of the global frame.
//!
//! An *increment* is `LD counter; LDC n; ADD; ST counter`. Few places get one, so the counter lags
//! behind the truth. At each point of the code the lag is at most a number that is known here, the
//! point's *potential*, and a reading adds that to the counter.
//!
//! Procedures are taken callees first. Each gets its increments from [`placement`], and a *price*:
//! the most that a call of it adds to the lag. A caller counts the price as part of its own code.

mod bounds;
mod counted_loops;
mod flow;
mod placement;
mod routines;

use lambdaman_emulator::gcc::{Address, Instruction};
use rustc_hash::FxHashMap;

pub use self::bounds::Cost;
pub(crate) use self::bounds::ProcedureCost;
pub(super) use self::bounds::costs;
pub(super) use self::counted_loops::mark_counted_loops;
use self::flow::{Place, Procedure};
pub(super) use self::routines::CounterHelper;
use super::assembler::{Label, Unit};
use crate::ir::{BlockId, CallGraph, FunctionId};

/// The cycles that an increment takes.
const INCREMENT: i64 = 4;
/// The price of every closure, since its callers do not know which they have. It is enough for a
/// function as short as `(lambda (a b) (+ a b))` to need no increment.
const CLOSURE_PRICE: i64 = 4;

/// What the instructions do not tell of themselves.
#[derive(Default)]
pub(super) struct Annotations {
    /// For each instruction, how many parents up the global frame is.
    pub(super) depths: Vec<u32>,
    pub(super) notes: FxHashMap<Address, Note>,
    /// The units that closures enter, and whether the program itself may apply each.
    pub(super) closures: Vec<(Unit, bool)>,
}

#[derive(Clone, Copy)]
pub(super) enum Note {
    /// A `TSEL` takes its first side with this chance, and not half the time.
    Chance(f64),
    /// What an `AP`, a `TAP` or a `SEL` enters.
    Call(Callee),
    /// A `TAP` only changes frames, and goes on here.
    Jump(Label),
    /// The instruction faults.
    Fault,
    /// The constant of an `LDC` is to get this multiple of the potential added.
    Potential(i32),
    /// The instruction runs once in each turn of the loop with this header.
    Turn(BlockId),
    /// The constant of an `LDC` is to be the cycles of such a turn.
    TurnPrice(BlockId),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Callee {
    Unit(Unit),
    /// Any closure that the program may apply.
    Applied,
    /// Any closure, a bot's step function too.
    Step,
    /// A routine that adds at most this to the lag.
    Priced(u32),
}

/// What to change in the code.
#[derive(Default)]
pub(super) struct Plan {
    /// Where each increment goes, and what it adds.
    increments: Vec<(Place, i64)>,
    /// What to add to the constants of `LDC`s.
    adjustments: FxHashMap<Address, i64>,
}

/// The code, with the address of each label and unit.
#[derive(Clone, Copy)]
pub(super) struct Code<'a> {
    pub(super) instructions: &'a [Instruction],
    pub(super) addresses: &'a [Address],
    pub(super) units: &'a FxHashMap<Unit, Label>,
    pub(super) annotations: &'a Annotations,
}

impl Plan {
    /// The unit at address 0 starts after `start` cycles.
    pub(super) fn new(code: Code, start: u32) -> Self {
        let procedures = flow::procedures(code);
        let callees = |procedure: &Procedure| procedure.callees.clone();
        let calls = CallGraph::new(procedures.iter().map(callees).collect());
        let mut plan = Self::default();
        let mut prices = vec![CLOSURE_PRICE; procedures.len()];
        let mut reads = vec![false; calls.groups.len()];
        let mut potentials = vec![Vec::new(); procedures.len()];
        for (index, group) in calls.groups.iter().enumerate() {
            let flows = || group.iter().map(|&id| (id, &procedures[id]));
            reads[index] = flows().any(|(id, procedure)| {
                let mut called = calls.edges[id].iter();
                procedure.flow.reads() || called.any(|&callee| reads[calls.group_of[callee]])
            });
            let recurs = |callee: FunctionId| calls.group_of[callee] == index;
            let is_recursive = calls.is_recursive(group[0]);
            // A recursion needs its prices beforehand. Those of its base cases cost no increment.
            for (id, procedure) in flows().filter(|(_, own)| is_recursive && !own.is_closure) {
                let price = |callee| (!recurs(callee)).then(|| prices[callee]);
                prices[id] = placement::price_without_recursion(&procedure.flow, &price);
            }
            for (id, procedure) in flows() {
                let price = (is_recursive || procedure.is_closure).then_some(prices[id]);
                let settles = |callee| reads[index] && recurs(callee);
                let placed = placement::place(&procedure.flow, price, &prices, &settles);
                plan.increments.extend(placed.increments);
                for &(address, header) in procedure
                    .flow
                    .nodes
                    .iter()
                    .flat_map(|node| &node.turn_prices)
                {
                    let price = placed.turn_prices.get(&header);
                    plan.adjustments
                        .extend(price.map(|&price| (address, price)));
                }
                (prices[id], potentials[id]) = (placed.price, placed.potentials);
            }
        }
        plan.adjust_readings(&procedures, &calls, &potentials, start);
        plan
    }

    /// Potentials count from a procedure's start. Going from callers to callees, this adds the most
    /// by which the counter may lag there.
    fn adjust_readings(
        &mut self,
        procedures: &[Procedure],
        calls: &CallGraph,
        potentials: &[Vec<i64>],
        start: u32,
    ) {
        let mut lags = vec![None; calls.groups.len()];
        lags[calls.group_of[flow::ENTRY]] = Some(i64::from(start));
        for (index, group) in calls.groups.iter().enumerate().rev() {
            let lag = lags[index].unwrap_or(0);
            for &id in group {
                let Procedure { flow, callees, .. } = &procedures[id];
                let choices = callees.iter().filter(|_| flow.nodes.is_empty());
                let choices = choices.map(|&callee| (callee, 0));
                let nodes = || flow.nodes.iter().zip(&potentials[id]);
                let sites =
                    nodes().filter_map(|(node, potential)| Some((node.callee?, potential + 1)));
                for (callee, potential) in choices.chain(sites) {
                    let inner = &mut lags[calls.group_of[callee]];
                    *inner = (*inner).max(Some(lag + potential));
                }
                for (node, potential) in nodes() {
                    self.adjustments
                        .extend(node.readings.iter().map(|&(address, factor)| {
                            let offset = i64::from(address + 1 - node.start);
                            (address, i64::from(factor) * (lag + potential + offset))
                        }));
                }
            }
        }
    }

    /// Gives the new code, where each instruction has the address of the old one that it is or
    /// belongs to. The labels in `addresses` move with the code, and more may be added.
    pub(super) fn apply(
        mut self,
        instructions: &[Instruction],
        addresses: &mut Vec<Address>,
        depths: &[u32],
        counter: u32,
    ) -> (Vec<(Instruction, Address)>, Vec<Address>) {
        self.increments.sort_unstable_by_key(|&(place, _)| place);
        let mut increments = self.increments.into_iter().peekable();
        let (mut code, mut moved, mut stubs) = (Vec::new(), Vec::new(), Vec::new());
        for (address, &instruction) in (0..).zip(instructions) {
            moved.push(code.len() as Address);
            let mut own = vec![match (instruction, self.adjustments.get(&address)) {
                (Instruction::Ldc(constant), Some(&more)) => {
                    Instruction::Ldc(constant.wrapping_add(more as i32))
                }
                _ => instruction,
            }];
            let mut position = 0;
            while let Some(((_, spot), cycles)) = increments.next_if(|((at, _), _)| *at == address)
            {
                let increment = increment(depths[address as usize], counter, cycles);
                match (spot, own[position]) {
                    (flow::Spot::Before, _) => {
                        own.splice(..0, increment);
                        position += increment.len();
                    }
                    (flow::Spot::Side(side), Instruction::Tsel(yes, no)) => {
                        let mut targets = [yes, no];
                        let stub = (addresses.len() + stubs.len()) as Label;
                        let target = std::mem::replace(&mut targets[side], stub);
                        own[position] = Instruction::Tsel(targets[0], targets[1]);
                        stubs.push((code.len() + own.len()) as Address);
                        own.extend(increment);
                        own.extend([Instruction::Ldc(0), Instruction::Tsel(target, target)]);
                    }
                    _ => own.extend(increment),
                }
            }
            code.extend(own.into_iter().map(|instruction| (instruction, address)));
        }
        moved.push(code.len() as Address);
        for address in addresses.iter_mut() {
            *address = moved[*address as usize];
        }
        addresses.extend(stubs);
        (code, moved)
    }
}

fn increment(depth: u32, counter: u32, cycles: i64) -> [Instruction; INCREMENT as usize] {
    use Instruction::{Add, Ld, Ldc, St};
    [
        Ld(depth, counter),
        Ldc(cycles as i32),
        Add,
        St(depth, counter),
    ]
}
