//! Cuts the code into procedures, and each of those into a graph of straight runs.

use lambdaman_emulator::gcc::{Address, Instruction};
use rustc_hash::FxHashMap;

use super::{Callee, Code, Note};
use crate::backend::assembler::Unit;
use crate::ir::{BlockId, FunctionId};

/// The procedure that the program starts in.
pub(super) const ENTRY: FunctionId = FunctionId::new(0);

/// Flow is passed along the edges this many times, which is about how often a loop is taken to run.
const SWEEPS: usize = 12;

/// What a call may enter. A choice among closures has callees and no code.
pub(super) struct Procedure {
    pub(super) unit: Option<Unit>,
    pub(super) flow: Flow,
    pub(super) callees: Vec<FunctionId>,
    pub(super) is_closure: bool,
}

#[derive(Default)]
pub(super) struct Flow {
    pub(super) nodes: Vec<Node>,
    pub(super) entries: Vec<usize>,
    /// The nodes, each after those that it leads to, unless it does so round a loop.
    pub(super) postorder: Vec<usize>,
}

/// Instructions that run in order. A call is a node of its own.
pub(super) struct Node {
    pub(super) start: Address,
    /// Not counting the callee's price.
    pub(super) cycles: i64,
    /// Whether it calls one of a table's routines, which count for themselves.
    pub(super) uses_table: bool,
    pub(super) callee: Option<FunctionId>,
    /// The addresses with a [`Note::Potential`], and its factor.
    pub(super) readings: Vec<(Address, i32)>,
    /// The addresses with a [`Note::TurnPrice`].
    pub(super) turn_prices: Vec<(Address, BlockId)>,
    pub(super) edges: Vec<Edge>,
}

#[derive(Clone, Copy)]
pub(super) struct Edge {
    /// `None` for a return.
    pub(super) target: Option<usize>,
    /// Where an increment for this edge goes. A tail call leaves no room for one.
    pub(super) place: Option<Place>,
    /// The loop whose turns pass this way. Their price serves as the edge's increment.
    pub(super) turn: Option<BlockId>,
    chance: f64,
    /// For one call of the procedure.
    pub(super) frequency: f64,
}

pub(super) type Place = (Address, Spot);

/// A position at an instruction.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Spot {
    /// Between its labels and itself.
    Before,
    /// Before the labels of the next.
    After,
    /// On a side of a `TSEL` whose target has other ways in, so that it needs a jump too.
    Side(usize),
}

impl Flow {
    pub(super) fn reads(&self) -> bool {
        self.nodes.iter().any(|node| !node.readings.is_empty())
    }
}

/// The procedures that can run, with [`ENTRY`] first.
pub(super) fn procedures(code: Code) -> Vec<Procedure> {
    let mut finder = Finder {
        code,
        is_target: vec![false; code.instructions.len() + 1],
        frameless_entries: FxHashMap::default(),
        found: Vec::new(),
        ids: FxHashMap::default(),
    };
    finder.find_targets();
    let entry = code.units.iter().find(|&(_, &label)| label == 0);
    finder.id(Callee::Unit(*entry.expect("the entry is the first unit").0));
    for &(closure, _) in &code.annotations.closures {
        finder.id(Callee::Unit(closure));
    }
    let closures: FxHashMap<_, _> = code.annotations.closures.iter().copied().collect();
    let mut procedures = Vec::new();
    while let Some(&callee) = finder.found.get(procedures.len()) {
        procedures.push(match callee {
            Callee::Unit(unit) => {
                let flow = finder.flow(unit);
                Procedure {
                    unit: Some(unit),
                    callees: flow.nodes.iter().filter_map(|node| node.callee).collect(),
                    flow,
                    is_closure: closures.contains_key(&unit),
                }
            }
            _ => finder.choice(callee),
        });
    }
    procedures
}

struct Finder<'a> {
    code: Code<'a>,
    is_target: Vec<bool>,
    /// A `SEL` enters its procedure at either of two addresses.
    frameless_entries: FxHashMap<Unit, [Address; 2]>,
    found: Vec<Callee>,
    ids: FxHashMap<Callee, FunctionId>,
}

impl Finder<'_> {
    fn find_targets(&mut self) {
        for (address, &instruction) in (0..).zip(self.code.instructions) {
            let labels = match (instruction, self.note(address)) {
                (Instruction::Tsel(yes, no) | Instruction::Sel(yes, no), _) => [yes, no],
                (_, Some(Note::Jump(label))) => [label; 2],
                _ => continue,
            };
            let targets = labels.map(|label| self.code.addresses[label as usize]);
            for target in targets {
                self.is_target[target as usize] = true;
            }
            if let (Instruction::Sel(..), Some(Note::Call(Callee::Unit(unit)))) =
                (instruction, self.note(address))
            {
                self.frameless_entries.insert(unit, targets);
            }
        }
    }

    fn note(&self, address: Address) -> Option<Note> {
        self.code.annotations.notes.get(&address).copied()
    }

    fn id(&mut self, callee: Callee) -> FunctionId {
        *self.ids.entry(callee).or_insert_with(|| {
            self.found.push(callee);
            FunctionId::new(self.found.len() - 1)
        })
    }

    /// The closures that a call of an unknown one chooses from.
    fn choice(&mut self, callee: Callee) -> Procedure {
        let closures = self.code.annotations.closures.iter();
        // A step is any function, or a routine that the program could apply as well.
        let is_possible = |&&(unit, is_applied): &&(Unit, bool)| match callee {
            Callee::Applied => is_applied,
            _ => is_applied || matches!(unit, Unit::Function(_)),
        };
        let possible = closures.filter(is_possible);
        Procedure {
            unit: None,
            flow: Flow::default(),
            callees: possible
                .map(|&(unit, _)| self.id(Callee::Unit(unit)))
                .collect(),
            is_closure: true,
        }
    }

    fn flow(&mut self, unit: Unit) -> Flow {
        let start = self.code.addresses[self.code.units[&unit] as usize];
        let entries = self
            .frameless_entries
            .get(&unit)
            .map_or(vec![start], |both| both.to_vec());
        let mut starts = Starts::default();
        let entries = entries
            .into_iter()
            .map(|entry| starts.node(entry, false))
            .collect();
        let mut nodes = Vec::new();
        while let Some(&(start, is_call)) = starts.all.get(nodes.len()) {
            nodes.push(match is_call {
                true => self.call(start, &mut starts),
                false => self.run(start, &mut starts),
            });
        }
        let mut flow = Flow {
            nodes,
            entries,
            postorder: Vec::new(),
        };
        flow.avoid_jumps();
        flow.order();
        flow.estimate();
        flow
    }

    fn call(&mut self, address: Address, starts: &mut Starts) -> Node {
        let mut node = Node::new(address);
        node.cycles = 1;
        match self.note(address) {
            Some(Note::Call(Callee::Priced(price))) => {
                node.uses_table = price == 0;
                node.cycles += i64::from(price);
            }
            Some(Note::Call(callee)) => node.callee = Some(self.id(callee)),
            _ => unreachable!("every call is annotated"),
        }
        node.edges
            .push(match self.code.instructions[address as usize] {
                Instruction::Tap(_) => Edge::new(None, None, 1.0),
                _ => Edge::new(
                    Some(starts.node(address + 1, false)),
                    Some((address, Spot::After)),
                    1.0,
                ),
            });
        node
    }

    /// The instructions from `start` up to the next call, target or transfer.
    fn run(&self, start: Address, starts: &mut Starts) -> Node {
        use Instruction::{Ap, Join, Rtn, Sel, Stop, Tap, Tsel};
        let mut node = Node::new(start);
        for address in start.. {
            if address > start && self.is_target[address as usize] {
                let next = starts.node(address, false);
                node.edges = vec![Edge::new(Some(next), Some((address - 1, Spot::After)), 1.0)];
                break;
            }
            let (note, before) = (self.note(address), Some((address, Spot::Before)));
            let mut to = |label| Some(starts.node(self.code.addresses[label as usize], false));
            node.cycles += 1;
            node.edges = match (self.code.instructions[address as usize], note) {
                (_, Some(Note::Fault)) | (Stop, _) => Vec::new(),
                (_, Some(Note::Jump(label))) => vec![Edge::new(to(label), before, 1.0)],
                (Tsel(yes, no), _) if yes == no => vec![Edge::new(to(yes), before, 1.0)],
                (Tsel(yes, no), _) => {
                    let chance = if let Some(Note::Chance(chance)) = note {
                        chance
                    } else {
                        0.5
                    };
                    let sides = [(yes, chance), (no, 1.0 - chance)].into_iter().enumerate();
                    let edge = |(side, (label, chance))| {
                        Edge::new(to(label), Some((address, Spot::Side(side))), chance)
                    };
                    sides.map(edge).collect()
                }
                (Rtn | Join, _) => vec![Edge::new(None, before, 1.0)],
                (Ap(_) | Tap(_) | Sel(..), _) => {
                    node.cycles -= 1;
                    vec![Edge::new(Some(starts.node(address, true)), before, 1.0)]
                }
                (_, Some(Note::Turn(header))) => {
                    let next = Some(starts.node(address + 1, false));
                    let edge = Edge::new(next, Some((address, Spot::After)), 1.0);
                    vec![Edge {
                        turn: Some(header),
                        ..edge
                    }]
                }
                (_, Some(Note::TurnPrice(header))) => {
                    node.turn_prices.push((address, header));
                    continue;
                }
                (_, Some(Note::Potential(factor))) => {
                    node.readings.push((address, factor));
                    continue;
                }
                _ => continue,
            };
            break;
        }
        node
    }
}

/// Numbers the nodes as they are met, by their addresses and by whether they are calls.
#[derive(Default)]
struct Starts {
    all: Vec<(Address, bool)>,
    numbers: FxHashMap<(Address, bool), usize>,
}

impl Starts {
    fn node(&mut self, address: Address, is_call: bool) -> usize {
        *self.numbers.entry((address, is_call)).or_insert_with(|| {
            self.all.push((address, is_call));
            self.all.len() - 1
        })
    }
}

impl Node {
    fn new(start: Address) -> Self {
        Self {
            start,
            cycles: 0,
            uses_table: false,
            callee: None,
            readings: Vec::new(),
            turn_prices: Vec::new(),
            edges: Vec::new(),
        }
    }
}

impl Edge {
    fn new(target: Option<usize>, place: Option<Place>, chance: f64) -> Self {
        Self {
            target,
            place,
            turn: None,
            chance,
            frequency: 0.0,
        }
    }
}

impl Flow {
    /// Puts the increment for a side of a branch at its target, if that has no other way in.
    fn avoid_jumps(&mut self) {
        let mut ways_in = vec![0; self.nodes.len()];
        let edges = self.nodes.iter().flat_map(|node| &node.edges);
        for target in edges
            .filter_map(|edge| edge.target)
            .chain(self.entries.iter().copied())
        {
            ways_in[target] += 1;
        }
        let starts: Vec<_> = self.nodes.iter().map(|node| node.start).collect();
        for edge in self.nodes.iter_mut().flat_map(|node| &mut node.edges) {
            if let (Some((_, Spot::Side(_))), Some(target)) = (edge.place, edge.target)
                && ways_in[target] == 1
            {
                edge.place = Some((starts[target], Spot::Before));
            }
        }
    }

    fn order(&mut self) {
        let mut is_seen = vec![false; self.nodes.len()];
        let mut pending: Vec<_> = self.entries.iter().map(|&entry| (entry, false)).collect();
        while let Some((node, is_leaving)) = pending.pop() {
            if is_leaving {
                self.postorder.push(node);
            } else if !std::mem::replace(&mut is_seen[node], true) {
                pending.push((node, true));
                let targets = self.nodes[node].edges.iter().filter_map(|edge| edge.target);
                pending.extend(targets.map(|target| (target, false)));
            }
        }
    }

    fn estimate(&mut self) {
        let mut inflow = vec![0.0; self.nodes.len()];
        for _ in 0..SWEEPS {
            self.entries.iter().for_each(|&entry| inflow[entry] += 1.0);
            for &node in self.postorder.iter().rev() {
                let flow = std::mem::take(&mut inflow[node]);
                for edge in &mut self.nodes[node].edges {
                    edge.frequency = flow * edge.chance;
                    edge.target
                        .into_iter()
                        .for_each(|target| inflow[target] += edge.frequency);
                }
            }
        }
    }
}
