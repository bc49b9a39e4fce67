//! Works out what can be known without running the program, in one walk down the dominator tree.
//!
//! ```text
//!     p = Cons x, 7                 t = Greater x, 9
//!     t = Greater x, 9              if t then b1 else b2
//!     if t then b1 else b2      b1: return 7
//! b1: a = Car p
//!     u = Greater a, 0
//!     if u then b3 else b4
//! b3: b = Cdr p
//!     return b
//! ```
//!
//! It folds constants, takes apart the pairs and closures that it saw made, reuses the results of
//! pure instructions and calls, and drops the tests that earlier ones decide.
//!
//! A call's result is not kept across a recursive call unless it is known to be an integer. It
//! could be a long list, of which every level of the recursion would then hold one.

mod algebra;
mod facts;
mod parameters;

use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use self::algebra::Expression;
use self::facts::Fact;
use super::globals::is_constant;
use super::{Context, tail_duplication};
use crate::ir::{
    Block, BlockId, Exit, Function, FunctionId, GlobalId, Graph, Instruction, Operand, Operation,
    START, Scopes, Substitution, Transfer, Variable,
};

pub(super) fn run(id: FunctionId, function: &mut Function, context: &Context) -> bool {
    let reshaped = walk(id, function, context, |_, _| {});
    if reshaped {
        function.tidy();
    }
    reshaped
}

/// Simplifies the function, and finds the blocks whose jumps would profit from a copy of their
/// target. Gives `None`, and needs tidying, if a branch went instead.
pub(super) fn profitable_jumps(
    id: FunctionId,
    function: &mut Function,
    context: &Context,
) -> Option<Vec<bool>> {
    let mut profitable = vec![false; function.blocks.len()];
    let reshaped = walk(id, function, context, |simplifier, function| {
        let block = simplifier.block;
        let exit = &function.blocks[block].exit;
        if let Transfer::Jump(target) = exit.transfer
            && target > block
            && tail_duplication::may_fold(&function.blocks[target])
        {
            profitable[block] = simplifier.would_fold(&function.blocks[target], &exit.operands);
        }
    });
    (!reshaped).then_some(profitable)
}

/// Calls `at_exit` at the end of each block, and says whether a branch went.
fn walk(
    itself: FunctionId,
    function: &mut Function,
    context: &Context,
    mut at_exit: impl FnMut(&mut Simplifier, &Function),
) -> bool {
    let graph = Graph::new(function);
    let mut simplifier = Simplifier {
        context,
        itself,
        epoch: 0,
        graph: &graph,
        substitution: parameters::redundant(function, &graph),
        definitions: function.per_variable(None),
        facts: function.per_variable(Fact::UNKNOWN),
        available: FxHashMap::with_capacity_and_hasher(function.variable_count, FxBuildHasher),
        globals: FxHashMap::default(),
        earlier_facts: Scopes::new(),
        arrivals: vec![Arrival::Never; function.blocks.len()],
        block: START,
        reshaped: false,
    };
    simplifier.arrivals[START] = Arrival::Jumps(SmallVec::new());
    let last_recursion = function.block_ids().rfind(|&id| {
        let mut instructions = function.blocks[id].instructions.iter();
        instructions.any(|call| context.calls.may_reenter(itself, call.operation))
    });
    for &id in &graph.preorder {
        simplifier.enter(id);
        if graph.is_header(id) {
            // A recursive call later in the loop comes before this block in the next trip.
            simplifier.epoch += usize::from(last_recursion >= Some(id));
            for (index, &parameter) in function.blocks[id].parameters.iter().enumerate() {
                simplifier.facts[parameter] = parameters::tested(function, &graph, id, index);
            }
        }
        simplifier.visit(&mut function.blocks[id], graph.is_header(id));
        at_exit(&mut simplifier, function);
    }
    simplifier.substitution.apply(function);
    simplifier.reshaped
}

/// What all the arguments for each parameter have in common: perhaps their very value.
type Arguments = SmallVec<[(Option<Operand>, Fact); 1]>;

/// How control has been seen to reach a block.
#[derive(Clone)]
enum Arrival {
    Never,
    Jumps(Arguments),
    /// With the condition, and whether it held.
    Branch(Operand, bool),
}

struct Simplifier<'a> {
    context: &'a Context<'a>,
    itself: FunctionId,
    /// Goes up wherever the walk passes what may be a recursive call.
    epoch: usize,
    graph: &'a Graph,
    substitution: Substitution,
    definitions: Vec<Option<Expression>>,
    facts: Vec<Fact>,
    /// The value that each expression has, wherever the block dominates, and its epoch.
    available: FxHashMap<Expression, (Operand, BlockId, usize)>,
    /// The globals that this function has defined as constants.
    globals: FxHashMap<GlobalId, Operand>,
    /// The facts to restore on leaving the blocks where newer ones hold.
    earlier_facts: Scopes<(Variable, Fact)>,
    arrivals: Vec<Arrival>,
    block: BlockId,
    /// Whether a branch has gone, so that another walk may know more.
    reshaped: bool,
}

impl Simplifier<'_> {
    fn enter(&mut self, block: BlockId) {
        self.block = block;
        for (variable, fact) in self.earlier_facts.lapsed(block, self.graph) {
            self.facts[variable] = fact;
        }
    }

    fn visit(&mut self, block: &mut Block, is_header: bool) {
        match std::mem::replace(&mut self.arrivals[self.block], Arrival::Never) {
            Arrival::Never => return,
            Arrival::Branch(condition, held) => self.assume(condition, held),
            Arrival::Jumps(_) if is_header => {}
            Arrival::Jumps(arguments) => {
                for (&parameter, (value, fact)) in block.parameters.iter().zip(arguments) {
                    self.facts[parameter] = fact;
                    if let Some(value) =
                        value.filter(|_| self.resolve(parameter.into()) == parameter.into())
                    {
                        self.substitution.set(parameter, value);
                    }
                }
            }
        }
        block
            .instructions
            .retain_mut(|instruction| self.instruction(instruction));
        self.exit(&mut block.exit);
    }

    /// Says whether the instruction is still needed.
    fn instruction(&mut self, instruction: &mut Instruction) -> bool {
        let mut operands = std::mem::take(&mut instruction.operands);
        operands
            .iter_mut()
            .for_each(|operand| *operand = self.resolve(*operand));
        let mut expression = (instruction.operation, operands);
        let mut value = self.reduce(&mut expression);
        let is_pure = expression
            .0
            .effect_among(&self.context.effects)
            .is_deterministic();
        if value.is_none() && is_pure {
            value = self.reuse(&expression, instruction.result.into());
        }
        if value.is_none() {
            self.observe(instruction.result, &expression);
            value = self.facts[instruction.result]
                .constant()
                .map(Operand::Integer);
        }
        if let Some(value) = value {
            self.substitution.set(instruction.result, value);
            return false;
        }
        self.epoch += usize::from(self.context.calls.may_reenter(self.itself, expression.0));
        if let Operation::DefineGlobal(global) = expression.0
            && is_constant(expression.1[0])
        {
            self.globals.insert(global, expression.1[0]);
        }
        self.definitions[instruction.result] =
            is_pure.then(|| (expression.0, expression.1[..].into()));
        (instruction.operation, instruction.operands) = expression;
        true
    }

    /// Gives the value that the expression is known to have. If there is none, it has `value` now.
    fn reuse(&mut self, expression: &Expression, value: Operand) -> Option<Operand> {
        let mut key: Expression = (expression.0, expression.1[..].into());
        if key.0.is_commutative() && key.1[0] > key.1[1] {
            key.1.reverse();
        }
        let earlier = self.available.get(&key).filter(|&&(known, home, epoch)| {
            let is_small = !key.0.is_call() || self.fact(known).is_integer == Some(true);
            self.graph.dominates(home, self.block) && (is_small || epoch == self.epoch)
        });
        let Some(&(known, ..)) = earlier else {
            let epoch =
                self.epoch + usize::from(self.context.calls.may_reenter(self.itself, key.0));
            self.available.insert(key, (value, self.block, epoch));
            return None;
        };
        let known = self.resolve(known);
        let decided = self.fact(known).constant();
        let decided = decided.filter(|_| expression.0.is_test());
        Some(decided.map_or(known, Operand::Integer))
    }

    fn exit(&mut self, exit: &mut Exit) {
        exit.operands
            .iter_mut()
            .for_each(|operand| *operand = self.resolve(*operand));
        if let Transfer::Branch(mut yes, mut no) = exit.transfer {
            let mut condition = exit.operands[0];
            let decided = self.fact(condition).truth();
            while let Some((Operation::Equal, &[negated, Operand::Integer(0)])) =
                self.definition(condition)
                && decided.is_none()
            {
                (condition, yes, no) = (negated, no, yes);
            }
            if let Some(holds) = decided.or(self.fact(condition).truth()) {
                *exit = Exit::goto(if holds { yes } else { no }, exit.origin);
                self.reshaped = true;
            } else {
                (exit.transfer, exit.operands[0]) = (Transfer::Branch(yes, no), condition);
                self.arrivals[yes] = Arrival::Branch(condition, true);
                self.arrivals[no] = Arrival::Branch(condition, false);
            }
        }
        if let Transfer::Jump(target) = exit.transfer {
            let known = |&operand: &Operand| (Some(operand), self.fact(operand));
            let mut arguments: Arguments = exit.operands.iter().map(known).collect();
            if let Arrival::Jumps(earlier) = &self.arrivals[target] {
                for (now, before) in arguments.iter_mut().zip(earlier) {
                    *now = (now.0.filter(|_| now.0 == before.0), now.1.either(before.1));
                }
            }
            self.arrivals[target] = Arrival::Jumps(arguments);
        }
    }

    /// Whether, coming from here, the block's branch is decided or what it returns gets simpler.
    fn would_fold(&mut self, block: &Block, arguments: &[Operand]) -> bool {
        let parameters = block.parameters.iter().copied();
        let mut values: SmallVec<[_; 8]> = parameters.zip(arguments.iter().copied()).collect();
        let value_of = |values: &[(Variable, Operand)], this: &mut Self, operand: Operand| {
            let known = values
                .iter()
                .find(|&&(variable, _)| operand == variable.into());
            known.map_or_else(|| this.resolve(operand), |&(_, value)| value)
        };
        for instruction in &block.instructions {
            let operands = instruction
                .operands
                .iter()
                .map(|&operand| value_of(&values, self, operand));
            let mut expression = (instruction.operation, operands.collect());
            let value = self.reduce(&mut expression).or_else(|| {
                let &(value, home, _) = self.available.get(&expression)?;
                self.graph.dominates(home, self.block).then_some(value)
            });
            values.extend(value.map(|value| (instruction.result, value)));
        }
        match block.exit.transfer {
            Transfer::Branch(..) => {
                let condition = value_of(&values, self, block.exit.operands[0]);
                self.fact(condition).truth().is_some()
            }
            _ => values.len() > arguments.len(),
        }
    }

    fn resolve(&mut self, operand: Operand) -> Operand {
        match self.substitution.resolve(operand) {
            Operand::Global(global) => *self
                .globals
                .get(&global)
                .unwrap_or(&Operand::Global(global)),
            other => other,
        }
    }

    fn definition(&self, operand: Operand) -> Option<(Operation, &[Operand])> {
        let (operation, operands) = self.definitions[operand.variable()?].as_ref()?;
        Some((*operation, operands))
    }
}
