//! Copies a join point's test to the jumps that decide it, so that `and`, `or`, `not`, inlined
//! predicates and the fallbacks of a `match` cost nothing but their own branches.
//!
//! ```text
//! b1: jump b3(0)                b1: jump no
//! b2: t = Greater x, 9          b2: t = Greater x, 9
//!     jump b3(t)                    if t then yes else no
//! b3(c):
//!     if c then yes else no
//! ```
//!
//! The copies are left for `simplify` to fold. A loop's header is never copied.

use rustc_hash::FxHashMap;

use super::Context;
use crate::ir::{
    Block, BlockId, Exit, Function, Graph, Instruction, Operand, Operation, Transfer, Variable,
};

/// The most instructions that are copied with a test.
const MAX_COPIED: usize = 6;

pub(super) fn run(function: &mut Function, _: &Context) -> bool {
    let graph = Graph::new(function);
    let mut copier = Copier::new(function);
    let mut built = function.per_variable(false);
    for instruction in function.instructions() {
        built[instruction.result] = matches!(
            instruction.operation,
            Operation::Cons | Operation::Closure(_)
        );
    }
    let mut tests = FxHashMap::default();
    for block in function
        .blocks
        .iter()
        .filter(|block| matches!(block.exit.transfer, Transfer::Branch(..)))
    {
        *tests.entry(block.exit.operands[0]).or_insert(0) += 1;
    }
    let is_known = |operand: Operand| match operand {
        Operand::Variable(variable) => built.get(variable.index()) == Some(&true),
        other => !matches!(other, Operand::Global(_)),
    };
    // Later joins go first, so that a test climbs a whole nest of them in one run.
    for join in function.block_ids().rev() {
        if graph.predecessors[join].len() < 2 || graph.is_header(join) {
            continue;
        }
        for &from in &graph.predecessors[join] {
            let (block, arguments) = (&function.blocks[join], &function.blocks[from].exit.operands);
            let is_empty = || {
                block
                    .instructions
                    .iter()
                    .all(|each| each.operation == Operation::Copy)
            };
            let pays = block.instructions.len() <= MAX_COPIED
                && match block.exit.transfer {
                    Transfer::Jump(_) => {
                        block.instructions.is_empty() && block.exit.operands.len() <= MAX_COPIED
                    }
                    Transfer::Branch(..) => {
                        let condition = block.exit.operands[0];
                        let is_passed = block
                            .parameters
                            .iter()
                            .any(|&each| condition == each.into());
                        let is_repeated = tests.get(&condition).is_some_and(|&count| count > 1);
                        (is_empty() && (is_passed || is_repeated))
                            || decides(block, arguments, is_known)
                    }
                    _ => false,
                };
            if pays {
                copier.copy(function, from, join);
            }
        }
    }
    copier.finish(function)
}

/// Whether the block's condition follows from its arguments.
fn decides(block: &Block, arguments: &[Operand], is_known: impl Fn(Operand) -> bool) -> bool {
    let passed = block.parameters.iter().zip(arguments);
    let mut known: Vec<Operand> = passed
        .filter(|&(_, &argument)| is_known(argument))
        .map(|(&each, _)| each.into())
        .collect();
    for instruction in &block.instructions {
        let operation = instruction.operation;
        if operation.is_call() {
            return false;
        }
        let folds = operation.is_arithmetic()
            || matches!(
                operation,
                Operation::Atom | Operation::Car | Operation::Cdr | Operation::Copy
            );
        let is_ready =
            |operand: &Operand| matches!(operand, Operand::Integer(_)) || known.contains(operand);
        if folds && instruction.operands.iter().all(is_ready) {
            known.push(instruction.result.into());
        }
    }
    known.contains(&block.exit.operands[0])
}

/// Replaces jumps by copies of their targets.
pub(super) struct Copier {
    /// Whether each variable is used outside the block that defines it.
    travels: Vec<bool>,
    /// The blocks whose branches have been given edges of their own.
    shared: FxHashMap<BlockId, Transfer>,
    changed: bool,
}

impl Copier {
    pub(super) fn new(function: &Function) -> Self {
        let homes = function.homes();
        let mut travels = function.per_variable(false);
        for id in function.block_ids() {
            for variable in function.blocks[id].operands().filter_map(Operand::variable) {
                travels[variable] |= homes[variable] != id;
            }
        }
        Self {
            travels,
            shared: FxHashMap::default(),
            changed: false,
        }
    }

    /// `from` must end in a jump to `target`, and not be part of a loop that `target` heads.
    pub(super) fn copy(&mut self, function: &mut Function, from: BlockId, target: BlockId) {
        self.changed = true;
        let Block {
            parameters,
            mut instructions,
            exit,
        } = function.blocks[target].clone();
        let arguments = std::mem::take(&mut function.blocks[from].exit.operands);
        let mut renamed: FxHashMap<Variable, Operand> =
            parameters.iter().copied().zip(arguments).collect();
        let rename = |operands: &mut [Operand], renamed: &FxHashMap<_, _>| {
            for operand in operands {
                *operand = *operand
                    .variable()
                    .and_then(|each| renamed.get(&each))
                    .unwrap_or(operand);
            }
        };
        for instruction in &mut instructions {
            rename(&mut instruction.operands, &renamed);
            let original = std::mem::replace(&mut instruction.result, function.new_variable());
            renamed.insert(original, instruction.result.into());
        }
        // Later blocks know the values by their old variables, which so get several definitions.
        let mut travelling: Vec<_> = function.blocks[target].defined().collect();
        travelling.retain(|each| self.travels.get(each.index()) == Some(&true));
        travelling.sort_unstable();
        travelling.dedup();
        instructions.extend(
            travelling
                .iter()
                .map(|each| Instruction::copy(*each, renamed[each], exit.origin)),
        );

        let Exit {
            mut transfer,
            mut operands,
            origin,
        } = exit;
        rename(&mut operands, &renamed);
        if let Transfer::Branch(..) = transfer {
            let own_edges = |function: &mut Function, sides: Transfer| {
                sides.map_targets(|side| function.add_edge(side, origin))
            };
            let sides = *self.shared.entry(target).or_insert_with(|| {
                function.blocks[target].exit.transfer = own_edges(function, transfer);
                transfer
            });
            transfer = own_edges(function, sides);
        }
        function.blocks[from].instructions.extend(instructions);
        function.blocks[from].exit = Exit::new(transfer, operands, origin);
    }

    /// Makes the function whole again, and says whether anything was copied.
    pub(super) fn finish(self, function: &mut Function) -> bool {
        if self.changed {
            function.order_blocks();
            function.restore_single_assignment();
            function.tidy();
        }
        self.changed
    }
}
