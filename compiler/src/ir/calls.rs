//! Which functions call which, and what follows from that.

use super::{
    Block, Effect, Function, FunctionId, Instruction, Loops, Operand, Operation, Program, START,
    Transfer,
};

impl Instruction {
    /// The function that this calls by name, if it does.
    pub(crate) fn callee(&self) -> Option<FunctionId> {
        match self.operation {
            Operation::Call(callee) => Some(callee),
            _ => None,
        }
    }
}

impl Block {
    /// Visits each mention of a function. `visit` is told how much is bound, if it is a closure.
    fn for_each_mention(&self, mut visit: impl FnMut(FunctionId, Option<usize>)) {
        for instruction in &self.instructions {
            match instruction.operation {
                Operation::Call(id) => visit(id, None),
                Operation::Closure(id) => visit(id, Some(instruction.operands.len())),
                _ => {}
            }
        }
        self.operands().for_each(|operand| {
            if let Operand::Function(id) = operand {
                visit(id, Some(0));
            }
        });
    }

    pub(crate) fn calls_of(&self, callee: FunctionId) -> impl Iterator<Item = &Instruction> {
        let instructions = self.instructions.iter();
        instructions.filter(move |call| call.callee() == Some(callee))
    }

    /// Whether it has neither an effect nor a call.
    pub(crate) fn is_pure(&self) -> bool {
        let mut instructions = self.instructions.iter();
        instructions.all(|instruction| instruction.operation.effect() == Effect::Pure)
    }
}

impl Function {
    /// The functions that this one calls by name, once for each call.
    pub(crate) fn callees(&self) -> impl Iterator<Item = FunctionId> {
        self.instructions().filter_map(Instruction::callee)
    }

    /// The closures that this function makes, each with the number of parameters that it binds.
    pub(crate) fn closures(&self) -> Vec<(FunctionId, usize)> {
        let mut closures = Vec::new();
        for block in &self.blocks {
            block.for_each_mention(|function, bound| {
                closures.extend(bound.map(|bound| (function, bound)));
            });
        }
        closures
    }

    /// Every mention of a function.
    pub(crate) fn references(&self) -> Vec<FunctionId> {
        let mut references = Vec::new();
        for block in &self.blocks {
            block.for_each_mention(|function, _| references.push(function));
        }
        references
    }

    /// Replaces every mention of a function. `to` is told how much is bound, if it is a closure.
    pub(crate) fn redirect(&mut self, to: impl Fn(FunctionId, Option<usize>) -> FunctionId) {
        for instruction in self.instructions_mut() {
            match &mut instruction.operation {
                Operation::Call(id) => *id = to(*id, None),
                Operation::Closure(id) => *id = to(*id, Some(instruction.operands.len())),
                _ => {}
            }
        }
        self.operands_mut().for_each(|operand| {
            if let Operand::Function(id) = operand {
                *id = to(*id, Some(0));
            }
        });
    }

    pub(crate) fn calls(&self, callee: FunctionId) -> bool {
        self.has(Operation::Call(callee))
    }

    pub(crate) fn calls_of(&self, callee: FunctionId) -> impl Iterator<Item = &Instruction> {
        self.blocks
            .iter()
            .flat_map(move |block| block.calls_of(callee))
    }

    /// The most calls of `callee` on any path, where one in a loop counts twice.
    pub(crate) fn most_calls_in_a_run(&self, callee: FunctionId) -> usize {
        let loops = Loops::of(self);
        let mut most = vec![0; self.blocks.len()];
        for id in self.block_ids().rev() {
            let block = &self.blocks[id];
            let own = block.calls_of(callee).count();
            let later = block.successors().map(|next| most[next]).max();
            most[id] = own * (1 + usize::from(loops.innermost[id].is_some())) + later.unwrap_or(0);
        }
        most[START]
    }

    /// Whether the function recurs at most once, on one changing argument.
    pub(crate) fn is_plain_walk(&self, itself: FunctionId) -> bool {
        let changing = self
            .invariant_parameters(itself)
            .into_iter()
            .filter(|invariant| !invariant);
        changing.count() < 2 && self.most_calls_in_a_run(itself) < 2
    }

    /// For each parameter, whether all of the function's calls of itself pass it on unchanged.
    pub(crate) fn invariant_parameters(&self, itself: FunctionId) -> Vec<bool> {
        let mut invariant = vec![true; self.parameters().len()];
        let recursive = self.calls_of(itself);
        for call in recursive {
            for (index, &parameter) in self.parameters().iter().enumerate() {
                invariant[index] &= call.operands[index] == parameter.into();
            }
        }
        invariant
    }
}

/// A graph over functions, cut into *groups* whose members can all reach each other.
#[derive(Debug, Default)]
pub(crate) struct CallGraph {
    pub(crate) edges: Vec<Vec<FunctionId>>,
    /// Each group comes after those that it reaches.
    pub(crate) groups: Vec<Vec<FunctionId>>,
    pub(crate) group_of: Vec<usize>,
    /// Whether each group may read the cycle counter. It is empty if none does.
    reads_counter: Vec<bool>,
}

impl CallGraph {
    /// Of a graph [of possible calls](Self::of_possible_calls), just the calls by name.
    fn named_calls(&self) -> Self {
        let (_, functions) = self.edges.split_last().expect("it has the extra node");
        let named = |callees: &Vec<FunctionId>| {
            let callees = callees.iter().copied();
            callees.filter(|id| id.index() < functions.len()).collect()
        };
        Self::new(functions.iter().map(named).collect())
    }

    pub(crate) fn of_references(program: &Program) -> Self {
        Self::new(program.functions.iter().map(Function::references).collect())
    }

    /// Has one more node, last, that stands for whatever closure an `Apply` may enter.
    pub(crate) fn of_possible_calls(program: &Program) -> Self {
        let unknown = FunctionId::new(program.functions.len());
        let (mut edges, mut entered) = (Vec::new(), Vec::new());
        let mut reads_itself = Vec::new();
        // Visiting each block once is quicker on a large program than a walk for each fact.
        for function in &program.functions {
            let (mut callees, mut applies, mut reads) = (Vec::new(), false, false);
            for block in &function.blocks {
                block.for_each_mention(|id, bound| match bound {
                    Some(_) => entered.push(id),
                    None => callees.push(id),
                });
                for instruction in &block.instructions {
                    applies |= instruction.operation == Operation::Apply;
                    reads |= instruction.operation.reads_counter();
                }
            }
            callees.extend(applies.then_some(unknown));
            edges.push(callees);
            reads_itself.push(reads);
        }
        let step = step_function(program).map(|step| step.function);
        if let Some(position) = entered.iter().position(|&id| Some(id) == step) {
            entered.remove(position);
        }
        edges.push(entered);
        let mut graph = Self::new(edges);
        if reads_itself.contains(&true) {
            for group in &graph.groups {
                let reads = group.iter().any(|&id| {
                    let mut called = graph.edges[id].iter().map(|&callee| graph.group_of[callee]);
                    reads_itself.get(id.index()) == Some(&true)
                        || called.any(|group| graph.reads_counter.get(group) == Some(&true))
                });
                graph.reads_counter.push(reads);
            }
        }
        graph
    }

    /// Finds the groups by Gabow's path-based search, without recursion.
    pub(crate) fn new(edges: Vec<Vec<FunctionId>>) -> Self {
        const OPEN: usize = usize::MAX;
        let mut groups = Vec::new();
        let mut group_of = vec![OPEN; edges.len()];
        let mut position = vec![None; edges.len()];
        let (mut path, mut boundaries) = (Vec::new(), Vec::new());
        let mut pending: Vec<_> = (0..edges.len())
            .rev()
            .map(|i| (FunctionId::new(i), false))
            .collect();
        while let Some((node, leaving)) = pending.pop() {
            match position[node] {
                None => {
                    position[node] = Some(path.len());
                    boundaries.push(path.len());
                    path.push(node);
                    pending.push((node, true));
                    pending.extend(edges[node].iter().map(|&next| (next, false)));
                }
                Some(start) if leaving => {
                    if boundaries.pop_if(|boundary| *boundary == start).is_some() {
                        let group: Vec<_> = path.drain(start..).rev().collect();
                        group
                            .iter()
                            .for_each(|&member| group_of[member] = groups.len());
                        groups.push(group);
                    }
                }
                Some(start) if group_of[node] == OPEN => {
                    boundaries.truncate(boundaries.partition_point(|&boundary| boundary <= start));
                }
                Some(_) => {}
            }
        }
        Self {
            edges,
            groups,
            group_of,
            reads_counter: Vec::new(),
        }
    }

    pub(crate) fn is_recursive(&self, function: FunctionId) -> bool {
        !self.is_alone(function) || self.edges[function].contains(&function)
    }

    /// In a graph [of possible calls](Self::of_possible_calls): whether an operation in `caller`
    /// may run `caller` again. That is assumed of a function that is newer than the graph.
    pub(crate) fn may_reenter(&self, caller: FunctionId, operation: Operation) -> bool {
        let unknown = self.edges.len() - 1;
        let is_new = |function: FunctionId| function.index() >= unknown;
        match operation {
            Operation::Call(_) | Operation::Apply if is_new(caller) => true,
            Operation::Call(callee) => {
                is_new(callee) || self.group_of[callee] == self.group_of[caller]
            }
            Operation::Apply => self.group_of[unknown] == self.group_of[caller],
            _ => false,
        }
    }

    pub(crate) fn has_barriers(&self) -> bool {
        !self.reads_counter.is_empty()
    }

    /// In a graph of possible calls: whether the operation may read the cycle counter.
    pub(crate) fn is_barrier(&self, operation: Operation) -> bool {
        let unknown = self.edges.len() - 1;
        match operation {
            _ if !self.has_barriers() => false,
            Operation::Call(callee) => {
                callee.index() >= unknown || self.reads_counter[self.group_of[callee]]
            }
            Operation::Apply => self.reads_counter[self.group_of[unknown]],
            _ => operation.reads_counter(),
        }
    }

    /// In a graph of possible calls: the functions that an `Apply` may enter.
    pub(crate) fn applied(&self) -> &[FunctionId] {
        &self.edges[self.edges.len() - 1]
    }

    /// Whether no other function is in the same group.
    pub(crate) fn is_alone(&self, function: FunctionId) -> bool {
        self.groups[self.group_of[function]].len() == 1
    }

    /// Every function, callees first.
    pub(crate) fn bottom_up(&self) -> impl DoubleEndedIterator<Item = FunctionId> {
        self.groups.iter().flatten().copied()
    }
}

impl Program {
    /// It cannot if it makes just one, and ends with that.
    pub(crate) fn may_apply_counted_step(&self) -> bool {
        let instructions = self.functions.iter().flat_map(Function::instructions);
        let steps = instructions.filter(|step| step.operation == Operation::CountedStep);
        steps.count() > 1 || !step_function(self).is_some_and(|step| step.is_counted)
    }
}

struct Step {
    function: FunctionId,
    is_counted: bool,
}

/// The function whose closure the program makes only to end with it, as a bot does with its step
/// function. No code of the program gets hold of that closure, so no `Apply` enters it.
fn step_function(program: &Program) -> Option<Step> {
    let mut function = &program.functions[program.entry];
    let main = sole_result(function)?.callee();
    if let Some(main) = main {
        function = &program.functions[main];
    }
    let pair = sole_result(function).filter(|last| last.operation == Operation::Cons)?;
    let mentions = program.functions.iter().flat_map(Function::references);
    if main.is_some_and(|main| mentions.filter(|&id| id == main).count() > 1) {
        return None;
    }
    let (uses, definitions) = (function.use_counts(), function.definitions());
    let mut closure = pair.operands[1];
    loop {
        let is_counted = closure != pair.operands[1];
        let made = match closure {
            Operand::Function(function) => {
                return Some(Step {
                    function,
                    is_counted,
                });
            }
            Operand::Variable(variable) if uses[variable] == 1 => definitions[variable]?,
            _ => return None,
        };
        match made.operation {
            Operation::Closure(function) => {
                return Some(Step {
                    function,
                    is_counted,
                });
            }
            Operation::CountedStep => closure = made.operands[0],
            _ => return None,
        }
    }
}

/// The instruction that the function ends with, if it returns in one place.
fn sole_result(function: &Function) -> Option<&Instruction> {
    let blocks = function.blocks.iter();
    let mut returns = blocks.filter(|block| block.exit.transfer == Transfer::Return);
    returns
        .next()
        .filter(|_| returns.next().is_none())?
        .returned()
}

/// The effect of calling each function, given the program's graph of possible calls.
pub(crate) fn effects(program: &Program, possible_calls: &CallGraph) -> Vec<Effect> {
    let mut effects = vec![Effect::Pure; program.functions.len()];
    for group in possible_calls.named_calls().groups {
        let members = || group.iter().map(|&member| &program.functions[member]);
        let (mut effect, mut ends) = (Effect::Pure, false);
        for block in members().flat_map(|function| &function.blocks) {
            let mut recurs = false;
            for instruction in &block.instructions {
                effect = effect.and(instruction.operation.effect_among(&effects));
                recurs |= instruction.callee().is_some_and(|to| group == [to]);
            }
            match block.exit.transfer {
                Transfer::Fail(_) => effect = effect.and(Effect::Fails),
                Transfer::Return => ends |= !recurs,
                _ => {}
            }
        }
        // A call that plainly never ends is kept, though dropping it would change no result.
        let effect = if ends { effect } else { Effect::Writes };
        group.iter().for_each(|&member| effects[member] = effect);
    }
    effects
}
