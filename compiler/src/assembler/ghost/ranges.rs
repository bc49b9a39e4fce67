//! Runs a ghost's instructions on ranges of values, for [`run_bound`](super::run_bound).
//!
//! Forgetting a range is always safe. A state keeps only those that a later jump needs, so that
//! paths which differ in nothing else meet again.

use std::collections::BTreeSet;

use lambdaman_emulator::ghc::{Argument, Comparison, Instruction, Operation, Register};

/// A register, or a byte of memory at a constant address.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Location {
    Register(u8),
    Memory(u8),
}

pub(super) type Locations = BTreeSet<Location>;

const A: Location = Location::Register(Register::A as u8);
const B: Location = Location::Register(Register::B as u8);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Range {
    low: u8,
    high: u8,
    /// Whether it is the index of this ghost, so that asking about that ghost gives an answer.
    is_own_index: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct State {
    pub(super) address: u8,
    /// Sorted. A location that is not here may hold anything.
    ranges: Vec<(Location, Range)>,
}

impl Location {
    fn of(argument: Argument) -> Option<Self> {
        match argument {
            Argument::Register(register) => Some(Self::Register(register as u8)),
            Argument::Memory(address) => Some(Self::Memory(address)),
            _ => None,
        }
    }
}

impl Range {
    const ANY: Self = Self::new(0, u8::MAX);

    const fn new(low: u8, high: u8) -> Self {
        Self {
            low,
            high,
            is_own_index: false,
        }
    }

    /// The bytes that a range of integers wraps to.
    fn wrapped(low: i32, high: i32) -> Self {
        match low >> 8 == high >> 8 {
            true => Self::new(low as u8, high as u8),
            false => Self::ANY,
        }
    }

    fn exact(self) -> Option<u8> {
        (self.low == self.high).then_some(self.low)
    }

    fn hull(self, other: Self) -> Self {
        Self::new(self.low.min(other.low), self.high.max(other.high))
    }

    fn within(self, low: i32, high: i32) -> Option<Self> {
        let (low, high) = (low.max(self.low.into()), high.min(self.high.into()));
        (low <= high).then_some(Self {
            low: low as u8,
            high: high as u8,
            ..self
        })
    }

    /// What is left if it differs from the other.
    fn except(self, other: Self) -> Option<Self> {
        let is_other = |end| i32::from(other.exact() == Some(end));
        let (low, high) = (i32::from(self.low), i32::from(self.high));
        self.within(low + is_other(self.low), high - is_other(self.high))
    }

    fn combined(self, operation: Operation, other: Self) -> Self {
        let [low, high, least, most] = [self.low, self.high, other.low, other.high].map(i32::from);
        let is_exact = low == high && least == most;
        match operation {
            Operation::Add => Self::wrapped(low + least, high + most),
            Operation::Sub => Self::wrapped(low - most, high - least),
            Operation::Mul => Self::wrapped(low * least, high * most),
            Operation::Div => Self::wrapped(low / most.max(1), high / least.max(1)),
            Operation::And if is_exact => Self::wrapped(low & least, low & least),
            Operation::Or if is_exact => Self::wrapped(low | least, low | least),
            Operation::Xor if is_exact => Self::wrapped(low ^ least, low ^ least),
            Operation::And => Self::wrapped(0, high.min(most)),
            Operation::Or | Operation::Xor => Self::wrapped(
                0,
                ((high.max(most) + 1) as u32).next_power_of_two() as i32 - 1,
            ),
        }
    }

    /// The two ranges, given the comparison's answer. `None` if it cannot be that.
    fn assuming(self, comparison: Comparison, holds: bool, other: Self) -> Option<[Self; 2]> {
        let ordered = |small: Self, large: Self, gap: i32| {
            let lesser = small.within(0, i32::from(large.high) - gap)?;
            Some([lesser, large.within(i32::from(small.low) + gap, 255)?])
        };
        let swapped = |[x, y]: [Self; 2]| [y, x];
        match (comparison, holds) {
            (Comparison::Less, true) => ordered(self, other, 1),
            (Comparison::Less, false) => ordered(other, self, 0).map(swapped),
            (Comparison::Greater, true) => ordered(other, self, 1).map(swapped),
            (Comparison::Greater, false) => ordered(self, other, 0),
            (Comparison::Equal, true) => {
                Some([self.within(other.low.into(), other.high.into())?; 2])
            }
            (Comparison::Equal, false) => Some([self.except(other)?, other.except(self)?]),
        }
    }
}

impl State {
    pub(super) const START: Self = Self {
        address: 0,
        ranges: Vec::new(),
    };

    /// The states that one more instruction may lead to, unless it ends the run.
    pub(super) fn successors(&self, code: &[Instruction], needed: &[Locations]) -> Vec<Self> {
        let here = usize::from(self.address);
        let mut after = self.clone();
        // A jump to itself falls through.
        let target = |to: u8| {
            if to == self.address {
                here + 1
            } else {
                to.into()
            }
        };
        let mut successors = Vec::new();
        match code[here] {
            Instruction::Hlt => {}
            Instruction::Mov(Argument::ProgramCounter, source) => {
                let Range { low, high, .. } = self.read(source);
                successors.extend((low..=high).map(|to| (target(to), self.clone())));
            }
            Instruction::Jump(comparison, to, x, y) => {
                for (holds, next) in [(true, target(to)), (false, here + 1)] {
                    let ranges = self.read(x).assuming(comparison, holds, self.read(y));
                    successors.extend(ranges.map(|ranges| {
                        let mut state = self.clone();
                        let compared = [x, y].map(Location::of).into_iter().zip(ranges);
                        for (location, range) in
                            compared.filter_map(|(at, range)| Some((at?, range)))
                        {
                            state.set(location, range);
                        }
                        (next, state)
                    }));
                }
            }
            other => {
                after.execute(other);
                successors.push((here + 1, after));
            }
        }
        let arrive = |(next, mut state): (usize, Self)| {
            // The program counter is a byte, so it wraps after a program of full length.
            state.address = next as u8;
            let needed = needed.get(usize::from(state.address))?;
            state
                .ranges
                .retain(|(location, range)| needed.contains(location) && *range != Range::ANY);
            Some(state)
        };
        successors.into_iter().filter_map(arrive).collect()
    }

    fn execute(&mut self, instruction: Instruction) {
        let one = Range::new(1, 1);
        let (destination, range) = match instruction {
            Instruction::Mov(to, from) => (to, self.read(from)),
            Instruction::Inc(to) => (to, self.read(to).combined(Operation::Add, one)),
            Instruction::Dec(to) => (to, self.read(to).combined(Operation::Sub, one)),
            Instruction::Arithmetic(operation, to, from) => {
                (to, self.read(to).combined(operation, self.read(from)))
            }
            Instruction::Int(service) => return self.interrupt(service),
            Instruction::Jump(..) | Instruction::Hlt => return,
        };
        if let Argument::Indirect(register) = destination {
            let Range { low, high, .. } = self.read(Argument::Register(register));
            let is_reached =
                |location| matches!(location, Location::Memory(at) if (low..=high).contains(&at));
            self.ranges.retain(|&(location, _)| !is_reached(location));
        } else if let Some(location) = Location::of(destination) {
            self.set(location, range);
        }
    }

    fn interrupt(&mut self, service: u8) {
        let (a, b) = (self.get(A), self.get(B));
        let own_index = Range {
            is_own_index: true,
            ..Range::ANY
        };
        let (vitality, direction) = (Range::new(0, 2), Range::new(0, 3));
        let [a, b] = match service {
            1 | 4 | 5 => [Range::ANY; 2],
            3 => [own_index, b],
            6 if a.is_own_index => [vitality, direction],
            6 => [a.hull(vitality), b.hull(direction)],
            7 => [Range::new(0, 6), b],
            _ => [a, b],
        };
        self.set(A, a);
        self.set(B, b);
    }

    fn read(&self, argument: Argument) -> Range {
        match argument {
            Argument::Constant(constant) => Range::new(constant, constant),
            Argument::ProgramCounter => Range::new(self.address, self.address),
            _ => Location::of(argument).map_or(Range::ANY, |location| self.get(location)),
        }
    }

    fn get(&self, location: Location) -> Range {
        let found = self
            .ranges
            .binary_search_by_key(&location, |&(known, _)| known);
        found.map_or(Range::ANY, |index| self.ranges[index].1)
    }

    fn set(&mut self, location: Location, range: Range) {
        match self
            .ranges
            .binary_search_by_key(&location, |&(known, _)| known)
        {
            Ok(index) => self.ranges[index].1 = range,
            Err(index) => self.ranges.insert(index, (location, range)),
        }
    }
}

/// For each address, the locations on which a computed jump or one of the `followed` tests may depend.
pub(super) fn needed(code: &[Instruction], followed: &[usize]) -> Vec<Locations> {
    let successors: Vec<_> = (0..code.len())
        .map(|address| likely_successors(code, address))
        .collect();
    let mut needed = vec![Locations::new(); code.len()];
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for address in (0..code.len()).rev() {
            let later = successors[address]
                .iter()
                .filter_map(|&next| needed.get(next));
            let mut locations: Locations = later.flatten().copied().collect();
            step_back(code[address], followed.contains(&address), &mut locations);
            changed |= locations != needed[address];
            needed[address] = locations;
        }
    }
    needed
}

/// A computed jump is taken to go to the constants that are stored in its source, if there are any.
fn likely_successors(code: &[Instruction], address: usize) -> Vec<usize> {
    match code[address] {
        Instruction::Hlt => Vec::new(),
        Instruction::Jump(_, target, ..) => vec![target.into(), address + 1],
        Instruction::Mov(Argument::ProgramCounter, Argument::Constant(target)) => {
            vec![target.into()]
        }
        Instruction::Mov(Argument::ProgramCounter, source) => {
            let stored = code.iter().filter_map(|&instruction| match instruction {
                Instruction::Mov(to, Argument::Constant(target)) if to == source => {
                    Some(target.into())
                }
                _ => None,
            });
            let stored: Vec<_> = stored.collect();
            let is_return = matches!(source, Argument::Memory(_)) && !stored.is_empty();
            if is_return {
                stored
            } else {
                (0..code.len()).collect()
            }
        }
        _ => vec![address + 1],
    }
}

/// Turns what is needed after the instruction into what is needed before it.
fn step_back(instruction: Instruction, is_followed: bool, needed: &mut Locations) {
    let (destination, sources) = match instruction {
        Instruction::Jump(_, _, x, y) if is_followed => (Argument::ProgramCounter, [x, y]),
        Instruction::Mov(to, from) => (to, [from; 2]),
        Instruction::Inc(to) | Instruction::Dec(to) => (to, [to; 2]),
        Instruction::Arithmetic(_, to, from) => (to, [to, from]),
        Instruction::Int(1 | 4 | 5) => {
            return needed.retain(|&location| location != A && location != B);
        }
        Instruction::Int(3 | 7) => return needed.retain(|&location| location != A),
        Instruction::Int(6) if needed.contains(&B) => return needed.extend([A]),
        _ => return,
    };
    if let Argument::Indirect(register) = destination {
        // The address decides which bytes may be overwritten.
        if let Some(Location::Memory(_)) = needed.last() {
            needed.insert(Location::Register(register as u8));
        }
    } else if Location::of(destination).is_none_or(|location| needed.remove(&location)) {
        needed.extend(sources.into_iter().filter_map(Location::of));
    }
}
