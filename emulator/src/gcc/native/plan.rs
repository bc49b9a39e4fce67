//! Choosing what goes into a region.
//!
//! A region is a graph of straight runs of instructions, grown from its root along the jumps that
//! the profile has seen, likeliest first. A run appears once for each *context*, the control
//! entries that are being kept out of memory, so following a call inlines it and its return is a
//! plain jump. A recursive call writes its context out, and goes on with an empty one.

use std::collections::BinaryHeap;
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Runner;
use super::code::Code;
use super::table::Table;
use crate::gcc::limits::LARGE_DUMMY;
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

/// An instruction that walks more frames or takes more arguments is left to the interpreter.
const LARGEST_OPERAND: u32 = 1024;

/// Slots past this one have offsets that do not fit in an instruction, and no frame has them.
const LARGEST_SLOT: u32 = 1 << 26;

/// What a region may take for granted, and bail if it is wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Daring {
    /// Only that the program does not fault.
    None,
    /// Also that jumps go only where they have gone before.
    Jumps,
    /// Also that `ATOM` meets no closure, and that a frame has the slots that any branch uses.
    Shapes,
}

impl Daring {
    /// The daring for a region that has been compiled that often already.
    pub(super) fn after(versions: u32) -> Self {
        match versions {
            0..2 => Self::Shapes,
            2..4 => Self::Jumps,
            _ => Self::None,
        }
    }
}

/// The trees that have been looked at, by address. Compiled code points into their rows.
pub(super) type Tables = FxHashMap<Address, Option<Arc<Table>>>;

pub(super) struct Plan {
    /// The root is the first.
    pub(super) nodes: Vec<Node>,
    /// The cycles in all nodes. No path is longer without passing the head of a loop.
    pub(super) size: u32,
    pub(super) daring: Daring,
}

pub(super) struct Node {
    pub(super) address: Address,
    /// The tree at its address, if any, in which case the run is the leaf.
    pub(super) table: Option<Arc<Table>>,
    /// Only the last instruction may jump. It is empty at an unsupported instruction.
    pub(super) run: Range<Address>,
    /// The addresses that it is expected to go to, likeliest first.
    pub(super) edges: Vec<(Address, Edge)>,
    /// What to do at any other address.
    pub(super) otherwise: Edge,
    pub(super) context: Context,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Edge {
    Node(usize),
    /// Writes out the state, and jumps to the address's own region.
    Exit,
    /// Writes out the state for the interpreter.
    Unsupported,
    Bail,
}

/// The addresses in control entries, innermost last.
type Context = Vec<Address>;

pub(super) fn jumps(instruction: Instruction) -> bool {
    use Instruction::*;
    matches!(
        instruction,
        Sel(..) | Tsel(..) | Join | Rtn | Ap(_) | Tap(_) | Rap(_) | Trap(_)
    )
}

pub(super) fn is_supported(instruction: Instruction) -> bool {
    use Instruction::*;
    match instruction {
        Stop | Dbug | Dum(LARGE_DUMMY..) => false,
        Ld(depth, slot) | St(depth, slot) => depth <= LARGEST_OPERAND && slot <= LARGEST_SLOT,
        Ap(count) | Tap(count) | Rap(count) | Trap(count) => count <= LARGEST_OPERAND,
        _ => true,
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

impl Plan {
    pub(super) fn new(
        root: Address,
        daring: Daring,
        runner: &Runner,
        code: &Code,
        tables: &mut Tables,
    ) -> Self {
        let plan = Self {
            nodes: Vec::new(),
            size: 0,
            daring,
        };
        let mut planner = Planner {
            plan,
            root,
            runner,
            code,
            tables,
            known: FxHashMap::default(),
            candidates: Vec::new(),
            queue: BinaryHeap::new(),
            returns: Vec::new(),
            written: FxHashSet::default(),
        };
        planner.add_node(root, Context::new(), 1.0);
        loop {
            while let Some((_, index)) = planner.queue.pop() {
                planner.consider(index);
            }
            planner.predict_returns();
            if planner.queue.is_empty() {
                return planner.plan;
            }
        }
    }

    /// The nodes in reverse postorder, each with whether a later one jumps back to it.
    pub(super) fn order(&self) -> Vec<(usize, bool)> {
        let mut order = Vec::new();
        let mut open: Vec<Option<bool>> = vec![None; self.nodes.len()];
        let mut heads_loop = vec![false; self.nodes.len()];
        let mut path = vec![(0, self.nodes[0].edges.iter().rev())];
        open[0] = Some(true);
        while let Some((node, edges)) = path.last_mut() {
            match edges.next() {
                Some(&(_, Edge::Node(next))) => match open[next] {
                    Some(is_open) => heads_loop[next] |= is_open,
                    None => {
                        open[next] = Some(true);
                        path.push((next, self.nodes[next].edges.iter().rev()));
                    }
                },
                Some(_) => {}
                None => {
                    open[*node] = Some(false);
                    order.push((*node, heads_loop[*node]));
                    path.pop();
                }
            }
        }
        order.reverse();
        order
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
        let key = (target, std::mem::take(&mut self.candidates[index].context));
        let next = match self.known.get(&key).copied() {
            Some(next) => next,
            None if self.plan.size >= REGION_SIZE || weight < LEAST_WEIGHT => return,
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
                candidate.weight = candidate.weight.max(if own { 0.5 } else { 0.0 });
                self.queue.push((candidate.weight.to_bits(), index));
            }
            !wanted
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
        };
        if node.run.is_empty() {
            node.otherwise = Edge::Unsupported;
        } else {
            self.add_edges(&mut node, weight);
        }
        self.plan.nodes.push(node);
        index
    }

    fn add_edges(&mut self, node: &mut Node, weight: f32) {
        let (program, profile) = (self.runner.program, &self.runner.shared.profile);
        let last = node.run.end - 1;
        let returns = matches!(program[last as usize], Instruction::Rtn | Instruction::Join);
        let mut context = node.context.clone();
        let resumed = context
            .pop_if(|_| returns)
            .map(|address| address % JOIN_FLAG);
        let resumed = resumed.filter(|&address| (address as usize) < program.len());
        let targets = match resumed {
            Some(address) => vec![(address, 1)],
            None if returns && !node.context.is_empty() => Vec::new(),
            None => self.targets(last),
        };
        let trusted =
            !returns && node.table.is_none() && !targets.is_empty() && !profile.is_crowded(last);
        if trusted && self.plan.daring >= Daring::Jumps {
            node.otherwise = Edge::Bail;
        }
        let pushed = pushed_address(program, last);
        let calls = pushed.is_some() || matches!(program[last as usize], Instruction::Tap(_));
        let reenters = pushed.is_some_and(|address| context.contains(&address));
        context.extend(pushed);
        let total: f32 = targets.iter().map(|&(_, count)| count as f32).sum();
        for (target, count) in targets {
            // A loop is left as often as it is entered, however unlikely that is each time round.
            let frequency = count as f32 / self.runner.tuning.threshold as f32;
            let mut candidate = Candidate {
                node: self.plan.nodes.len(),
                edge: node.edges.len(),
                context: context.clone(),
                weight: weight * count as f32 / total,
                shared: calls
                    && (count as f32) < MAIN_CALLER_SHARE * profile.arrivals(target) as f32,
            };
            if reenters
                || (pushed.is_some() && self.known.contains_key(&(target, Context::new())))
                    && (target == self.root || !self.is_small(target))
            {
                self.written.extend(
                    candidate
                        .context
                        .drain(..)
                        .map(|address| address % JOIN_FLAG),
                );
            }
            if returns && resumed.is_none() {
                self.returns.push(self.candidates.len());
            } else {
                candidate.weight = candidate.weight.max(frequency.min(weight));
                self.queue
                    .push((candidate.weight.to_bits(), self.candidates.len()));
            }
            self.candidates.push(candidate);
            node.edges.push((target, Edge::Exit));
        }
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
            [.., last] if !jumps(last) => targets.push((address + 1, 1)),
            _ => {}
        }
        targets.retain(|&(target, _)| (target as usize) < program.len());
        targets.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        targets
    }

    fn table_at(&mut self, address: Address) -> Option<Arc<Table>> {
        let program = self.runner.program;
        let recognise = || Table::recognise(program, address).map(Arc::new);
        Table::may_start_at(program, address)
            .then(|| self.tables.entry(address).or_insert_with(recognise).clone())?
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
            if jumps(instruction) {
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
