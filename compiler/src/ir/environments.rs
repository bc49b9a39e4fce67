//! Keeps the code for captures in proportion to the source.
//!
//! A function captures what it uses, and all that the functions which it mentions capture. In a
//! chain of N local functions that each use one variable, that makes N²/2 captures. In such a case,
//! a function that would capture many variables of one owner captures one *environment* instead: a
//! balanced tree of pairs, which the owner builds as soon as it has defined those variables.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use rustc_hash::FxHashMap;
use smallvec::smallvec;

use super::captures::{Captures, makers};
use super::{
    BlockId, CallGraph, Function, FunctionId, Instruction, Operand, Operation, START, Variable,
};

/// Where environments are used, a function captures at most this many variables of an owner.
const MAX_CAPTURES: usize = 8;
/// They are used if the captures would exceed that many for each function and each use, and this.
const SPARE_CAPTURES: usize = 200;

/// The functions that use some variables of one owner, with those variables.
type Uses = BTreeMap<FunctionId, Vec<Variable>>;

/// Functions that mention each other, and so capture the same variables.
struct Group {
    members: Vec<FunctionId>,
    /// For each member, the earlier groups that it mentions.
    mentioned: Vec<Vec<usize>>,
}

pub(super) fn share(functions: &mut [Function], captures: &mut [Captures]) {
    let makers = &makers(functions);
    let mut owners = BTreeMap::<FunctionId, Uses>::new();
    for (index, own) in captures.iter().enumerate() {
        for &(owner, variable) in own.passed.keys() {
            let uses = owners.entry(owner).or_default();
            uses.entry(FunctionId::new(index))
                .or_default()
                .push(variable);
        }
    }
    for (owner, uses) in owners {
        let count: usize = uses.values().map(Vec::len).sum();
        if count > MAX_CAPTURES {
            let positions = positions(&functions[owner]);
            let groups = groups(owner, &functions[owner], &positions, &uses, makers);
            let members: usize = groups.iter().map(|group| group.members.len()).sum();
            let limit = MAX_CAPTURES * (count + members) + SPARE_CAPTURES;
            if captures_exceed(limit, &groups, &uses) {
                pack(owner, &groups, &uses, positions, functions, captures);
            }
        }
    }
}

/// The rank of a block in a breadth-first search, the block, and a number of its instructions. Of
/// two positions of which one dominates the other, that one is less.
type Position = (usize, BlockId, usize);

/// The position just after each variable's definition, if that can be reached.
fn positions(function: &Function) -> Vec<Option<Position>> {
    let mut positions = function.per_variable(None);
    let mut is_seen = vec![false; function.blocks.len()];
    let (mut pending, mut rank) = (VecDeque::from([START]), 0);
    while let Some(id) = pending.pop_front() {
        if !std::mem::replace(&mut is_seen[id], true) {
            let block = &function.blocks[id];
            for (index, variable) in block.defined().enumerate() {
                positions[variable] =
                    Some((rank, id, (index + 1).saturating_sub(block.parameters.len())));
            }
            pending.extend(block.successors());
            rank += 1;
        }
    }
    positions
}

/// The functions that the owner leads to and that need its variables, each group after those that it mentions.
fn groups(
    owner: FunctionId,
    function: &Function,
    positions: &[Option<Position>],
    uses: &Uses,
    makers: &[Vec<FunctionId>],
) -> Vec<Group> {
    let mut nodes: Vec<_> = uses.keys().copied().collect();
    let mut node_of: FxHashMap<_, _> = nodes.iter().copied().zip(0..).collect();
    let mut edges = vec![Vec::new(); nodes.len()];
    let mut callee = 0;
    while callee < nodes.len() {
        for &maker in makers[nodes[callee]]
            .iter()
            .filter(|&&maker| maker != owner)
        {
            let node = *node_of.entry(maker).or_insert_with(|| {
                nodes.push(maker);
                edges.push(Vec::new());
                nodes.len() - 1
            });
            edges[node].push(FunctionId::new(callee));
        }
        callee += 1;
    }
    let graph = CallGraph::new(edges);
    // Only where the owner makes a closure are its variables sure to be defined.
    let mut is_made = vec![false; graph.groups.len()];
    for instruction in function.instructions() {
        if let Operation::Closure(made) = instruction.operation
            && let Some(&node) = node_of.get(&made)
        {
            is_made[graph.group_of[node]] |= positions[instruction.result].is_some();
        }
    }
    let mut groups = Vec::new();
    for (index, members) in graph.groups.iter().enumerate().rev() {
        let members = if is_made[index] { &members[..] } else { &[] };
        let mentioned = members.iter().map(|&member| {
            let all = graph.edges[member].iter().map(|&node| graph.group_of[node]);
            all.filter(|&other| other != index).collect()
        });
        let mentioned: Vec<Vec<_>> = mentioned.collect();
        mentioned
            .iter()
            .flatten()
            .for_each(|&other| is_made[other] = true);
        let members = members.iter().map(|&member| nodes[member]).collect();
        groups.push(Group { members, mentioned });
    }
    groups.reverse();
    groups
}

impl Group {
    /// What each member needs, given what each earlier group captures.
    fn needs(&self, uses: &Uses, captured: &[BTreeSet<Variable>]) -> Vec<BTreeSet<Variable>> {
        let needs = |(member, mentioned): (_, &Vec<usize>)| {
            let passed_on = mentioned.iter().flat_map(|&group| &captured[group]);
            let own = uses.get(member).into_iter().flatten();
            own.chain(passed_on).copied().collect()
        };
        let members = self.members.iter().zip(&self.mentioned);
        members.map(needs).collect()
    }
}

fn captures_exceed(limit: usize, groups: &[Group], uses: &Uses) -> bool {
    let (mut captured, mut total) = (Vec::new(), 0);
    groups.iter().any(|group| {
        let all: BTreeSet<_> = group.needs(uses, &captured).into_iter().flatten().collect();
        total += all.len() * group.members.len();
        captured.push(all);
        total > limit
    })
}

fn pack(
    owner: FunctionId,
    groups: &[Group],
    uses: &Uses,
    mut positions: Vec<Option<Position>>,
    functions: &mut [Function],
    captures: &mut [Captures],
) {
    let mut captured = Vec::new();
    let mut insertions = BTreeMap::<_, Vec<_>>::new();
    for group in groups {
        let needs = group.needs(uses, &captured);
        let all: BTreeSet<_> = needs.iter().flatten().copied().collect();
        let last = all.iter().filter_map(|&variable| positions[variable]).max();
        let Some(last) = last.filter(|_| all.len() > MAX_CAPTURES) else {
            captured.push(all);
            continue;
        };
        let leaves = Vec::from_iter(all);
        let code = insertions.entry(last).or_default();
        let environment = build(&leaves, &mut functions[owner], code);
        positions.resize(functions[owner].variable_count, Some(last));
        captured.push([environment].into());
        for (&member, needed) in group.members.iter().zip(needs) {
            let (function, own) = (&mut functions[member], &mut captures[member]);
            let tree = own.capture((owner, environment), function);
            let mut code = Vec::new();
            for variable in needed {
                let result = own.capture((owner, variable), function);
                own.passed.remove(&(owner, variable));
                own.unpacked.insert((owner, variable), result);
                let leaf = select(tree, &leaves, variable, function, &mut code);
                code.push(Instruction::copy(result, leaf.into(), function.origin()));
            }
            function.blocks[START].instructions.splice(..0, code);
        }
    }
    for ((_, block, index), code) in insertions.into_iter().rev() {
        functions[owner].blocks[block]
            .instructions
            .splice(index..index, code);
    }
}

/// Adds to `code` what makes a balanced tree of the leaves.
fn build(leaves: &[Variable], function: &mut Function, code: &mut Vec<Instruction>) -> Variable {
    if let &[leaf] = leaves {
        return leaf;
    }
    let (left, right) = leaves.split_at(leaves.len() / 2);
    let halves = [left, right].map(|half| Operand::from(build(half, function, code)));
    let tree = function.new_variable();
    let (halves, origin) = (halves.into(), function.origin());
    code.push(Instruction::new(tree, Operation::Cons, halves, origin));
    tree
}

/// Adds to `code` what takes one leaf out of such a tree. The leaves are in ascending order.
fn select(
    mut tree: Variable,
    mut leaves: &[Variable],
    wanted: Variable,
    function: &mut Function,
    code: &mut Vec<Instruction>,
) -> Variable {
    while leaves.len() > 1 {
        let (left, right) = leaves.split_at(leaves.len() / 2);
        let (half, operation) = match wanted < right[0] {
            true => (left, Operation::Car),
            false => (right, Operation::Cdr),
        };
        let part = function.new_variable();
        let (whole, origin) = (smallvec![tree.into()], function.origin());
        code.push(Instruction::new(part, operation, whole, origin));
        (tree, leaves) = (part, half);
    }
    tree
}
