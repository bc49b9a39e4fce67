//! Growing a [`Plan`] from its root along the jumps that the profile has seen, likeliest first.

use std::collections::BinaryHeap;
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Runner;
use super::code::Code;
use super::plan::{Context, Daring, Edge, Node, Plan, is_supported};
use super::table::Table;
use crate::gcc::processor::JOIN_FLAG;
use crate::gcc::{Address, Instruction};

/// A region stops growing at this many instructions.
const REGION_SIZE: u32 = 600;

/// Code that is wanted in several places is copied into each if it is no longer than this.
const SMALL_SIZE: u32 = 40;

/// A path that is less likely than this is left out.
const LEAST_WEIGHT: f32 = 0.03;

/// A caller that makes this share of a function's calls may inline it, whatever its size.
const MAIN_CALLER_SHARE: f32 = 0.6;

/// A region that begins after a call follows the returns that are at least this likely.
const LIKELY_RETURN: f32 = 0.5;

/// Long straight code is cut into runs of this many instructions.
const LONGEST_RUN: usize = 200;

/// The trees that have been looked at, by address. Compiled code points into their rows.
pub(super) type Tables = FxHashMap<Address, Option<Arc<Table>>>;

pub(super) fn plan(
    root: Address,
    daring: Daring,
    runner: &Runner,
    code: &Code,
    tables: &mut Tables,
) -> Plan {
    let mut planner = Planner {
        plan: Plan {
            nodes: Vec::new(),
            size: 0,
            daring,
        },
        root,
        runner,
        code,
        tables,
        known: FxHashMap::default(),
        candidates: Vec::new(),
        queue: BinaryHeap::new(),
        returns: Vec::new(),
        unlikely: Vec::new(),
        written: FxHashSet::default(),
    };
    planner.add_node(root, Context::new(), 1.0);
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
    runner: &'a Runner<'a>,
    code: &'a Code,
    tables: &'a mut Tables,
    known: FxHashMap<(Address, Context), usize>,
    candidates: Vec<Candidate>,
    /// Indices of candidates, by the bits of their weight.
    queue: BinaryHeap<(u32, usize)>,
    /// Candidates for returns to entries in memory, which wait for `predict_returns`.
    returns: Vec<usize>,
    /// Candidates that seemed too unlikely, which wait for `reconsider_loops`.
    unlikely: Vec<usize>,
    /// The addresses in the control entries that recursive calls write to memory.
    written: FxHashSet<Address>,
}

/// An edge that is an exit for now, and could lead to a node.
struct Candidate {
    node: usize,
    edge: usize,
    context: Context,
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
            None if self.plan.size >= REGION_SIZE => return,
            None if weight < LEAST_WEIGHT => return self.unlikely.push(index),
            None if (shared || self.code.has_entry(target)) && !self.is_small(target) => return,
            None => self.add_node(target, key.1, weight),
        };
        self.plan.nodes[node].edges[edge].1 = Edge::Node(next);
    }

    /// Queues the returns that unwind the region's own recursion.
    fn predict_returns(&mut self) {
        let unwinding = pushed_address(self.runner.program, self.root.wrapping_sub(1)).is_some();
        self.returns.retain(|&index| {
            let candidate = &mut self.candidates[index];
            let target = self.plan.nodes[candidate.node].edges[candidate.edge].0;
            let own = self.written.contains(&target) || target == self.root;
            let wanted = own || (unwinding && candidate.weight >= LIKELY_RETURN);
            if wanted {
                candidate.shared = !own;
                candidate.weight = candidate.weight.max(LIKELY_RETURN);
                self.queue.push((candidate.weight.to_bits(), index));
            }
            !wanted
        });
    }

    /// A loop is left as often as it is entered, however unlikely that is each time round.
    fn reconsider_loops(&mut self) {
        self.unlikely.retain(|&index| {
            let candidate = &mut self.candidates[index];
            let leaves_loop = self.plan.is_in_loop(candidate.node);
            if leaves_loop {
                candidate.weight = self.plan.nodes[candidate.node].weight / 2.0;
                self.queue.extend(
                    (candidate.weight >= LEAST_WEIGHT)
                        .then_some((candidate.weight.to_bits(), index)),
                );
            }
            !leaves_loop
        });
    }

    fn add_node(&mut self, address: Address, context: Context, weight: f32) -> usize {
        let index = self.plan.nodes.len();
        let (table, run) = self.run_at(address);
        self.known.insert((address, context.clone()), index);
        self.plan.size +=
            run.len().max(1) as u32 + table.as_ref().map_or(0, |table| *table.cycles.end() as u32);
        let mut node = Node {
            address,
            table,
            run,
            edges: Vec::new(),
            otherwise: Edge::Exit,
            context,
            weight,
        };
        if node.run.is_empty() {
            node.otherwise = Edge::Unsupported;
        } else {
            self.add_edges(&mut node);
        }
        self.plan.nodes.push(node);
        index
    }

    fn add_edges(&mut self, node: &mut Node) {
        let (program, profile) = (self.runner.program, &self.runner.shared.profile);
        let last = node.run.end - 1;
        if let Instruction::Rtn | Instruction::Join = program[last as usize] {
            return self.add_returns(node);
        }
        let targets = self.targets(last);
        let trusted = node.table.is_none() && !targets.is_empty() && !profile.is_crowded(last);
        if trusted && self.plan.daring >= Daring::Jumps {
            node.otherwise = Edge::Bail;
        }
        let pushed = pushed_address(program, last);
        let calls = pushed.is_some() || matches!(program[last as usize], Instruction::Tap(_));
        let total: f32 = targets.iter().map(|&(_, count)| count as f32).sum();
        for (target, count) in targets {
            let mut context: Context = node.context.iter().copied().chain(pushed).collect();
            if pushed.is_some_and(|pushed| node.context.contains(&pushed) || self.is_body(target)) {
                self.written
                    .extend(context.drain(..).map(|address| address % JOIN_FLAG));
            }
            // A jump that is hot in its own right is worth as much as the way to it.
            let frequency = count as f32 / self.runner.tuning.threshold as f32;
            let weight = (node.weight * count as f32 / total).max(frequency.min(node.weight));
            let shared =
                calls && (count as f32) < MAIN_CALLER_SHARE * profile.arrivals(target) as f32;
            let index = self.add_candidate(node, target, context, weight, shared);
            self.queue.push((weight.to_bits(), index));
        }
    }

    fn add_returns(&mut self, node: &mut Node) {
        if let Some((&address, context)) = node.context.split_last() {
            let (target, context) = (address % JOIN_FLAG, context.to_vec());
            if (target as usize) < self.runner.program.len() {
                let index = self.add_candidate(node, target, context, node.weight, false);
                self.queue.push((node.weight.to_bits(), index));
            }
            return;
        }
        let targets = self.targets(node.run.end - 1);
        let total: f32 = targets.iter().map(|&(_, count)| count as f32).sum();
        let shares = targets
            .iter()
            .map(|&(target, count)| (target, count as f32 / total));
        for (target, share) in shares.filter(|&(_, share)| share >= LEAST_WEIGHT) {
            let index = self.add_candidate(node, target, Context::new(), node.weight * share, true);
            self.returns.push(index);
        }
    }

    /// Gives an edge to the node that is about to be added.
    fn add_candidate(
        &mut self,
        from: &mut Node,
        target: Address,
        context: Context,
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
    fn is_body(&mut self, address: Address) -> bool {
        self.known.contains_key(&(address, Context::new()))
            && (address == self.root || !self.is_small(address))
    }

    /// Where an instruction is expected to go and how often, likeliest first.
    fn targets(&self, address: Address) -> Vec<(Address, u32)> {
        use Instruction::*;
        let program = self.runner.program;
        let mut targets: Vec<_> = self.runner.shared.profile.targets(address).collect();
        match program[..=address as usize] {
            [.., Sel(yes, no) | Tsel(yes, no)]
                if self.runner.tuning.threshold == 0 || targets.is_empty() =>
            {
                targets = vec![(yes, 1), (no, 1)];
                targets.dedup();
            }
            [.., Ldf(target), Ap(_) | Tap(_) | Rap(_) | Trap(_)] if targets.is_empty() => {
                targets.push((target, 1))
            }
            [.., last] if !last.transfers_control() => targets.push((address + 1, 1)),
            _ => {}
        }
        targets.retain(|&(target, _)| (target as usize) < program.len());
        targets.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        targets
    }

    fn table_at(&mut self, address: Address) -> Option<Arc<Table>> {
        let program = self.runner.program;
        let recognise =
            || Table::recognise(program, address, &self.runner.shared.profile).map(Arc::new);
        if !Table::may_start_at(program, address) {
            return None;
        }
        let table = self.tables.entry(address).or_insert_with(recognise).clone();
        table.filter(|table| self.plan.daring >= Daring::Jumps || table.open_ended == [true; 2])
    }

    /// A run ends after a jump, or before a table, a jump's target or an unsupported instruction.
    fn run_at(&mut self, start: Address) -> (Option<Arc<Table>>, Range<Address>) {
        if let Some(table) = self.table_at(start) {
            return (Some(Arc::clone(&table)), table.leaf.clone());
        }
        let mut end = start;
        for &instruction in self.runner.program[start as usize..]
            .iter()
            .take(LONGEST_RUN)
        {
            let landed_on = end > start && self.runner.shared.profile.arrivals(end) > 0;
            if landed_on || !is_supported(instruction) || self.table_at(end).is_some() {
                break;
            }
            end += 1;
            if instruction.transfers_control() {
                break;
            }
        }
        (None, start..end)
    }

    /// Whether the code from an address to its return, with all that it calls, is worth a copy.
    fn is_small(&mut self, entry: Address) -> bool {
        let program = self.runner.program;
        let mut seen = FxHashSet::from_iter([entry]);
        let (mut pending, mut size) = (vec![entry], 0);
        while let Some(start) = pending.pop() {
            let (_, run) = self.run_at(start);
            size += run.len() as u32;
            if run.is_empty() || size > SMALL_SIZE {
                return false;
            }
            let last = run.end - 1;
            if let Instruction::Rtn | Instruction::Join = program[last as usize] {
                continue;
            }
            let mut next: Vec<_> = self
                .targets(last)
                .iter()
                .map(|&(target, _)| target)
                .collect();
            if pushed_address(program, last).is_some() {
                if next.contains(&entry) {
                    return false;
                }
                next.extend(((run.end as usize) < program.len()).then_some(run.end));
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
