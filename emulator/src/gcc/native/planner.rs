//! Region selection: grows a [`Plan`] from its root along the profiled jumps, likeliest first.

use std::collections::BinaryHeap;
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};

use super::plan::{CompilerInput, Edge, InlineContext, Node, Plan, Role, Speculation};
use super::supported::{has_precondition, is_supported};
use super::table::Table;
use crate::gcc::processor::JOIN_FLAG;
use crate::gcc::{Address, Instruction};

/// A region stops growing at this many instructions.
const MAX_REGION_SIZE: u32 = 600;

/// Code that has several callers is copied into each if it has at most this many instructions.
const MAX_DUPLICATED_SIZE: u32 = 40;

/// A path that is less likely than this is left out.
const MIN_WEIGHT: f32 = 0.03;

/// A caller that makes this share of a function's calls may inline it, whatever its size.
const MAIN_CALLER_SHARE: f32 = 0.6;

/// A region that begins after a call follows the returns that are at least this likely.
const LIKELY_RETURN: f32 = 0.5;

/// Longer straight-line code is split into blocks of this many instructions.
const MAX_BLOCK_LENGTH: usize = 200;

/// The result of each search for a decision tree, by address. Compiled code points into the tables'
/// rows, so they are never dropped.
pub(super) type Tables = FxHashMap<Address, Option<Arc<Table>>>;

pub(super) fn plan(
    root: Address,
    speculation: Speculation,
    input: CompilerInput,
    has_region: &dyn Fn(Address) -> bool,
    tables: &mut Tables,
) -> Plan {
    let mut planner = Planner {
        plan: Plan {
            nodes: Vec::new(),
            size: 0,
            speculation,
        },
        root,
        input,
        has_region,
        tables,
        known: FxHashMap::default(),
        candidates: Vec::new(),
        queue: BinaryHeap::new(),
        returns: Vec::new(),
        unlikely: Vec::new(),
        spilled_returns: FxHashSet::default(),
    };
    planner.add_node(root, InlineContext::new(), 1.0);
    loop {
        while let Some((_, index)) = planner.queue.pop() {
            planner.consider(index);
        }
        planner.predict_returns();
        planner.reconsider_loops();
        if planner.queue.is_empty() {
            return planner.plan;
        }
    }
}

struct Planner<'a> {
    plan: Plan,
    root: Address,
    input: CompilerInput<'a>,
    has_region: &'a dyn Fn(Address) -> bool,
    tables: &'a mut Tables,
    known: FxHashMap<(Address, InlineContext), usize>,
    candidates: Vec<Candidate>,
    /// Indices of candidates, by the bits of their weight.
    queue: BinaryHeap<(u32, usize)>,
    /// Candidates for returns to entries in memory, which wait for `predict_returns`.
    returns: Vec<usize>,
    /// Candidates that seemed too unlikely, which wait for `reconsider_loops`.
    unlikely: Vec<usize>,
    /// The addresses in the control entries that recursive calls write to memory.
    spilled_returns: FxHashSet<Address>,
}

/// An edge that is an exit for now, and could lead to a node.
struct Candidate {
    node: usize,
    edge: usize,
    context: InlineContext,
    /// How likely a run of the region is to get here.
    weight: f32,
    /// Whether other code goes there too, so that only a small target is worth a copy.
    shared: bool,
}

impl Planner<'_> {
    fn consider(&mut self, index: usize) {
        let Candidate {
            node,
            edge,
            weight,
            shared,
            ..
        } = self.candidates[index];
        let target = self.plan.nodes[node].edges[edge].0;
        let key = (target, self.candidates[index].context.clone());
        let next = match self.known.get(&key).copied() {
            Some(next) => next,
            None if self.plan.size >= MAX_REGION_SIZE => return,
            None if weight < MIN_WEIGHT => return self.unlikely.push(index),
            None if (shared || (self.has_region)(target)) && !self.is_small(target) => return,
            None => self.add_node(target, key.1, weight),
        };
        self.plan.nodes[node].edges[edge].1 = Edge::Node(next);
    }

    /// Queues the returns that unwind the region's own recursion.
    fn predict_returns(&mut self) {
        let unwinding = pushed_address(self.input.program, self.root.wrapping_sub(1)).is_some();
        self.returns.retain(|&index| {
            let candidate = &mut self.candidates[index];
            let target = self.plan.nodes[candidate.node].edges[candidate.edge].0;
            let own = self.spilled_returns.contains(&target) || target == self.root;
            let wanted = own || (unwinding && candidate.weight >= LIKELY_RETURN);
            if wanted {
                candidate.shared = !own;
                candidate.weight = candidate.weight.max(LIKELY_RETURN);
                self.queue.push((candidate.weight.to_bits(), index));
            }
            !wanted
        });
    }

    /// Queues the exits of loops. An exit is unlikely in any one iteration, but is taken as often
    /// as the loop is entered.
    fn reconsider_loops(&mut self) {
        self.unlikely.retain(|&index| {
            let candidate = &mut self.candidates[index];
            let leaves_loop = self.plan.is_in_loop(candidate.node);
            if leaves_loop {
                candidate.weight = self.plan.nodes[candidate.node].weight / 2.0;
                self.queue.extend(
                    (candidate.weight >= MIN_WEIGHT).then_some((candidate.weight.to_bits(), index)),
                );
            }
            !leaves_loop
        });
    }

    fn add_node(&mut self, address: Address, context: InlineContext, weight: f32) -> usize {
        let index = self.plan.nodes.len();
        let (table, instructions) = self.block_at(address);
        self.known.insert((address, context.clone()), index);
        let mut node = Node {
            address,
            table,
            instructions,
            edges: Vec::new(),
            otherwise: Edge::Exit,
            context,
            weight,
            role: Role::None,
        };
        self.plan.size += node.size();
        if node.instructions.is_empty() {
            node.otherwise = Edge::Unsupported;
        } else {
            self.add_edges(&mut node);
        }
        self.plan.nodes.push(node);
        index
    }

    fn add_edges(&mut self, node: &mut Node) {
        let (program, profile) = (self.input.program, self.input.profile);
        let last = node.instructions.end - 1;
        if let Instruction::Rtn | Instruction::Join = program[last as usize] {
            return self.add_returns(node);
        }
        let targets = self.targets(last);
        let is_profile_complete =
            node.table.is_none() && !targets.is_empty() && !profile.is_megamorphic(last);
        if is_profile_complete && self.plan.speculation >= Speculation::Branches {
            node.otherwise = Edge::Bail;
        }
        let pushed = pushed_address(program, last);
        let calls = pushed.is_some() || matches!(program[last as usize], Instruction::Tap(_));
        let total: f32 = targets.iter().map(|&(_, count)| count as f32).sum();
        for (target, count) in targets {
            let mut context: InlineContext = node.context.iter().copied().chain(pushed).collect();
            if pushed.is_some_and(|pushed| {
                node.context.contains(&pushed) || self.reuses_existing_copy(target)
            }) {
                self.spilled_returns
                    .extend(context.drain(..).map(|address| address % JOIN_FLAG));
            }
            // A rare jump that is still hot in absolute terms keeps the weight of its node.
            let frequency = count as f32 / self.input.tuning.threshold as f32;
            let weight = (node.weight * count as f32 / total).max(frequency.min(node.weight));
            let shared =
                calls && (count as f32) < MAIN_CALLER_SHARE * profile.entry_count(target) as f32;
            let index = self.add_candidate(node, target, context, weight, shared);
            self.queue.push((weight.to_bits(), index));
        }
    }

    fn add_returns(&mut self, node: &mut Node) {
        if let Some((&address, context)) = node.context.split_last() {
            let (target, context) = (address % JOIN_FLAG, InlineContext::from(context));
            if (target as usize) < self.input.program.len() {
                let index = self.add_candidate(node, target, context, node.weight, false);
                self.queue.push((node.weight.to_bits(), index));
            }
            return;
        }
        let targets = self.targets(node.instructions.end - 1);
        let total: f32 = targets.iter().map(|&(_, count)| count as f32).sum();
        let shares = targets
            .iter()
            .map(|&(target, count)| (target, count as f32 / total));
        for (target, share) in shares.filter(|&(_, share)| share >= MIN_WEIGHT) {
            let weight = node.weight * share;
            let index = self.add_candidate(node, target, InlineContext::new(), weight, true);
            self.returns.push(index);
        }
    }

    /// Gives an edge to the node that is about to be added.
    fn add_candidate(
        &mut self,
        from: &mut Node,
        target: Address,
        context: InlineContext,
        weight: f32,
        shared: bool,
    ) -> usize {
        let (node, edge) = (self.plan.nodes.len(), from.edges.len());
        from.edges.push((target, Edge::Exit));
        self.candidates.push(Candidate {
            node,
            edge,
            context,
            weight,
            shared,
        });
        self.candidates.len() - 1
    }

    /// Whether a call to the address should go to the copy that the region has already.
    fn reuses_existing_copy(&mut self, address: Address) -> bool {
        self.known.contains_key(&(address, InlineContext::new()))
            && (address == self.root || !self.is_small(address))
    }

    /// Where an instruction is expected to go and how often, likeliest first.
    fn targets(&self, address: Address) -> SmallVec<[(Address, u32); 8]> {
        use Instruction::*;
        let program = self.input.program;
        let mut targets: SmallVec<_> = self.input.profile.targets(address).collect();
        match program[..=address as usize] {
            [.., Sel(yes, no) | Tsel(yes, no)]
                if self.input.tuning.threshold == 0 || targets.is_empty() =>
            {
                targets = smallvec![(yes, 1), (no, 1)];
                targets.dedup();
            }
            [.., Ldf(target), Ap(_) | Tap(_) | Rap(_) | Trap(_)] if targets.is_empty() => {
                targets.push((target, 1))
            }
            [.., last] if !last.transfers_control() => targets.push((address + 1, 1)),
            _ => {}
        }
        targets.retain(|&mut (target, _)| (target as usize) < program.len());
        targets.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        targets
    }

    fn table_at(&mut self, address: Address) -> Option<Arc<Table>> {
        let program = self.input.program;
        let recognise = || Table::recognise(program, address, self.input.profile).map(Arc::new);
        if !Table::may_start_at(program, address) {
            return None;
        }
        let table = self.tables.entry(address).or_insert_with(recognise).clone();
        table.filter(|table| {
            self.plan.speculation >= Speculation::Branches || table.open_ended == [true; 2]
        })
    }

    /// A block ends after a jump, or before a table, a jump's target or an unsupported instruction.
    fn block_at(&mut self, start: Address) -> (Option<Arc<Table>>, Range<Address>) {
        if let Some(table) = self.table_at(start) {
            return (Some(Arc::clone(&table)), table.leaf.clone());
        }
        let mut end = start;
        for &instruction in self.input.program[start as usize..]
            .iter()
            .take(MAX_BLOCK_LENGTH)
        {
            let starts_block = end > start
                && (self.input.profile.entry_count(end) > 0 || has_precondition(instruction));
            if starts_block || !is_supported(instruction) || self.table_at(end).is_some() {
                break;
            }
            end += 1;
            if instruction.transfers_control() {
                break;
            }
        }
        (None, start..end)
    }

    /// Whether the code from an address to its return, with all that it calls, is small enough to
    /// copy.
    fn is_small(&mut self, entry: Address) -> bool {
        let program = self.input.program;
        let mut seen = FxHashSet::from_iter([entry]);
        let (mut pending, mut size) = (vec![entry], 0);
        while let Some(start) = pending.pop() {
            let (_, instructions) = self.block_at(start);
            size += instructions.len() as u32;
            if instructions.is_empty() || size > MAX_DUPLICATED_SIZE {
                return false;
            }
            let last = instructions.end - 1;
            if let Instruction::Rtn | Instruction::Join = program[last as usize] {
                continue;
            }
            let mut next = Vec::from_iter(self.targets(last).iter().map(|&(target, _)| target));
            if pushed_address(program, last).is_some() {
                if next.contains(&entry) {
                    return false;
                }
                next.extend(
                    ((instructions.end as usize) < program.len()).then_some(instructions.end),
                );
            }
            pending.extend(next.into_iter().filter(|&address| seen.insert(address)));
        }
        true
    }
}

/// The address in the control entry that an instruction pushes, if it does.
fn pushed_address(program: &[Instruction], address: Address) -> Option<Address> {
    match program.get(address as usize)? {
        Instruction::Sel(..) => Some(address + 1 + JOIN_FLAG),
        Instruction::Ap(_) | Instruction::Rap(_) => Some(address + 1),
        _ => None,
    }
}
