//! Changes to a function that many passes need.

use std::mem;

use super::{
    Block, BlockId, Exit, Function, FunctionId, Instruction, NameId, Named, Operand, Operands,
    Operation, Origin, START, Transfer, Variable,
};

/// More names than this for one variable, from a deep chain of inlined calls, are dropped.
const MAX_NAMES: usize = 4;

/// Variables that are to be replaced.
pub(crate) struct Substitution(Vec<Option<Operand>>);

impl Substitution {
    pub(crate) fn new(function: &Function) -> Self {
        Self(function.per_variable(None))
    }

    pub(crate) fn set(&mut self, variable: Variable, replacement: Operand) {
        self.0[variable] = Some(replacement);
    }

    /// What an operand stands for in the end.
    pub(crate) fn resolve(&mut self, operand: Operand) -> Operand {
        let mut end = operand;
        while let Some(&Some(next)) = end
            .variable()
            .and_then(|variable| self.0.get(variable.index()))
        {
            end = next;
        }
        let mut step = operand;
        while let Some(variable) = step.variable().filter(|_| step != end) {
            step = self.0[variable].replace(end).unwrap_or(end);
        }
        end
    }

    /// Makes two variables stand for the same one, so that this also serves as a union-find.
    pub(crate) fn union(&mut self, one: Variable, other: Variable) {
        let (one, other) = (self.head(one), self.head(other));
        if one != other {
            self.set(one, other.into());
        }
    }

    /// The representative of a variable's set.
    pub(crate) fn head(&mut self, member: Variable) -> Variable {
        self.resolve(member.into()).variable().unwrap_or(member)
    }

    /// Replaces every use. A replaced variable hands its names on.
    pub(crate) fn apply(mut self, function: &mut Function) {
        function
            .operands_mut()
            .for_each(|operand| *operand = self.resolve(*operand));
        function.variable_names.retain_mut(|named| {
            let replacement = self.resolve(named.variable.into()).variable();
            replacement
                .map(|replacement| named.variable = replacement)
                .is_some()
        });
    }
}

impl Block {
    /// Moves the block out, leaving one that is unreachable.
    pub(crate) fn take(&mut self) -> Self {
        mem::replace(self, Self::new(Exit::unreachable(self.exit.origin)))
    }

    fn rename(&mut self, mut rename: impl FnMut(Variable) -> Variable) {
        let results = self
            .instructions
            .iter_mut()
            .map(|instruction| &mut instruction.result);
        let defined = self.parameters.iter_mut().chain(results);
        defined.for_each(|variable| *variable = rename(*variable));
        self.operands_mut().for_each(|operand| {
            if let Operand::Variable(variable) = operand {
                *variable = rename(*variable);
            }
        });
    }
}

impl Function {
    /// Moves the function out, leaving one without blocks.
    pub(crate) fn take(&mut self) -> Self {
        mem::replace(self, Self::empty(self.name))
    }

    /// A function without even a start block.
    pub(crate) fn empty(name: NameId) -> Self {
        Self {
            name,
            blocks: Vec::new(),
            variable_count: 0,
            is_cold: false,
            variable_names: Vec::new(),
        }
    }

    /// Joins each block to a lone predecessor that jumps to it, and [orders](Self::order_blocks) them.
    pub(crate) fn tidy(&mut self) {
        let order = self.reverse_postorder();
        let mut entries = vec![0; self.blocks.len()];
        for &id in &order {
            self.blocks[id]
                .successors()
                .for_each(|target| entries[target] += 1);
        }
        let mut substitution = None;
        for &id in &order {
            while let Transfer::Jump(target) = self.blocks[id].exit.transfer
                && entries[target] == 1
            {
                entries[target] = 0;
                let next = self.blocks[target].take();
                for (&parameter, &argument) in
                    next.parameters.iter().zip(&self.blocks[id].exit.operands)
                {
                    substitution
                        .get_or_insert_with(|| Substitution::new(self))
                        .set(parameter, argument);
                }
                self.blocks[id].instructions.extend(next.instructions);
                self.blocks[id].exit = next.exit;
            }
        }
        let is_kept = |&id: &BlockId| id == START || entries[id] > 0;
        self.arrange(order.into_iter().filter(is_kept));
        if let Some(substitution) = substitution {
            substitution.apply(self);
        }
    }

    /// Drops unreachable blocks, and puts the rest in reverse postorder: only a jump back to a
    /// loop's header then goes to an earlier block.
    pub(crate) fn order_blocks(&mut self) {
        self.arrange(self.reverse_postorder().into_iter());
    }

    fn arrange(&mut self, order: impl Iterator<Item = BlockId>) {
        let mut renumbered = vec![START; self.blocks.len()];
        let mut blocks = Vec::with_capacity(self.blocks.len());
        for id in order {
            renumbered[id] = BlockId::new(blocks.len());
            blocks.push(self.blocks[id].take());
        }
        for block in &mut blocks {
            block.exit.transfer = block.exit.transfer.map_targets(|target| renumbered[target]);
        }
        self.blocks = blocks;
    }

    fn reverse_postorder(&self) -> Vec<BlockId> {
        let mut seen = vec![false; self.blocks.len()];
        let mut order = Vec::with_capacity(self.blocks.len());
        let mut pending = vec![(START, false)];
        while let Some((id, leaving)) = pending.pop() {
            if leaving {
                order.push(id);
            } else if !mem::replace(&mut seen[id], true) {
                pending.push((id, true));
                pending.extend(self.blocks[id].successors().map(|next| (next, false)));
            }
        }
        order.reverse();
        order
    }

    /// Numbers the variables from 0 in the order of their definitions, with no gaps.
    pub(crate) fn renumber(&mut self) {
        let mut numbers = self.per_variable(None);
        self.variable_count = 0;
        let mut is_in_order = true;
        let defined = self.blocks.iter().flat_map(Block::defined);
        defined.for_each(|variable| {
            is_in_order &= variable.index() == self.variable_count;
            numbers[variable] = Some(Variable::new(self.variable_count));
            self.variable_count += 1;
        });
        for block in self.blocks.iter_mut().filter(|_| !is_in_order) {
            block.rename(|variable| numbers[variable].expect("a used variable is defined"));
        }
        let mut names = mem::take(&mut self.variable_names);
        names.retain_mut(|named| {
            numbers[named.variable]
                .map(|new| named.variable = new)
                .is_some()
        });
        names.sort_by_key(|named| named.variable);
        names.dedup();
        let of_each = names.chunk_by(|one, other| one.variable == other.variable);
        self.variable_names = of_each
            .flat_map(|names| names.iter().take(MAX_NAMES))
            .copied()
            .collect();
    }

    /// Adds a copy of another function's blocks, with variables of their own, and gives the first.
    /// The copy is the last run of blocks, and nothing jumps to it yet.
    pub(crate) fn graft(&mut self, other: &Function) -> BlockId {
        let (first_block, first_variable) = (self.blocks.len(), self.variable_count);
        let shift = |variable: Variable| Variable::new(variable.index() + first_variable);
        self.variable_count += other.variable_count;
        for mut block in other.blocks.iter().cloned() {
            block.rename(shift);
            block.exit.transfer = block
                .exit
                .transfer
                .map_targets(|to| BlockId::new(to.index() + first_block));
            self.blocks.push(block);
        }
        let names = other.variable_names.iter();
        self.variable_names.extend(names.map(|&named| Named {
            variable: shift(named.variable),
            ..named
        }));
        BlockId::new(first_block)
    }

    /// Moves the start block elsewhere, so that it can be jumped to, and gives its new place. The
    /// function gets `arity` fresh parameters, and its new start block leads nowhere yet.
    pub(crate) fn detach_start(&mut self, arity: usize) -> BlockId {
        let origin = self.origin();
        let body = self.blocks[START].take();
        self.blocks[START].exit.origin = origin;
        self.blocks[START].parameters = self.new_variables(arity);
        self.add_block(body)
    }

    pub(crate) fn new_variables(&mut self, count: usize) -> Vec<Variable> {
        (0..count).map(|_| self.new_variable()).collect()
    }

    /// Adds an instruction to the end of a block, and gives its result.
    pub(crate) fn append(
        &mut self,
        block: BlockId,
        operation: Operation,
        operands: &[Operand],
        origin: Origin,
    ) -> Operand {
        let result = self.new_variable();
        let instruction = Instruction::new(result, operation, operands.into(), origin);
        self.blocks[block].instructions.push(instruction);
        result.into()
    }

    /// Ends a block by returning the result of a call.
    pub(crate) fn end_with_call(
        &mut self,
        block: BlockId,
        callee: FunctionId,
        arguments: &[Operand],
        origin: Origin,
    ) {
        let result = self.append(block, Operation::Call(callee), arguments, origin);
        self.blocks[block].exit = Exit::returning(result, origin);
    }

    /// Adds a block with fresh parameters, which leads nowhere yet.
    pub(crate) fn add_join(&mut self, arity: usize, origin: Origin) -> (BlockId, Operands) {
        let parameters = self.new_variables(arity);
        let values = operands(&parameters);
        let id = self.add_block(Block::new(Exit::unreachable(origin)));
        self.blocks[id].parameters = parameters;
        (id, values)
    }

    /// Adds a block that only jumps, for a branch to go to.
    pub(crate) fn add_edge(&mut self, target: BlockId, origin: Origin) -> BlockId {
        self.add_block(Block::new(Exit::goto(target, origin)))
    }
}

/// Variables as operands.
pub(crate) fn operands(variables: &[Variable]) -> Operands {
    variables.iter().map(|&variable| variable.into()).collect()
}

/// Keeps the items that are marked, and any beyond the marks.
pub(crate) fn keep_marked<L>(items: &mut L, marks: &[bool])
where
    L: Default + IntoIterator + FromIterator<L::Item>,
{
    if marks.contains(&false) {
        let mut marks = marks.iter();
        let all = mem::take(items).into_iter();
        *items = all.filter(|_| *marks.next().unwrap_or(&true)).collect();
    }
}
