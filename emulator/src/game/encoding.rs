//! The world and the ghosts' programs as values in Lambda-Man's machine.

use super::{Actor, Cell, Position, Tick, World};
use crate::gcc::{Machine, Value};
use crate::ghc::{self, Argument, Instruction};

/// Keeps the encoded map from move to move, so that a move does not cost the map's area.
pub(super) struct WorldEncoder {
    map: Value,
}

impl WorldEncoder {
    pub(super) fn new(machine: &mut Machine, world: &World) -> Self {
        let rows = world.map().rows();
        let rows: Vec<Value> = rows.map(|row| machine.list(&codes(row))).collect();
        Self {
            map: machine.list(&rows),
        }
    }

    /// Empties one cell. Pairs are immutable, so all that leads to it is copied.
    pub(super) fn clear(&mut self, machine: &mut Machine, Position { x, y }: Position) {
        self.map = replace(machine, &self.map, y, |machine, row| {
            replace(machine, row, x, |_, _| number(Cell::Empty as u8))
        });
    }

    pub(super) fn encode(&self, machine: &mut Machine, world: &World) -> Value {
        let countdown =
            |end: Option<Tick>| Value::from(end.map_or(0, |end| end - world.tick()) as i32);
        let Actor {
            position,
            direction,
        } = world.lambda_man();
        let position = machine.pair(&number(position.x), &number(position.y));
        let lambda_man = machine.tuple(&[
            countdown(world.fright_ends()),
            position,
            number(direction as u8),
            number(world.lives()),
            Value::from(world.score() as i32),
        ]);
        let ghosts = machine.build_from_postfix(&ghosts_in_postfix(world));
        let fruit = countdown(world.fruit_goes());
        machine.tuple(&[self.map.clone(), lambda_man, ghosts, fruit])
    }
}

fn number(byte: u8) -> Value {
    Value::from(i32::from(byte))
}

fn codes(row: &[Cell]) -> Vec<Value> {
    row.iter().map(|&cell| number(cell as u8)).collect()
}

/// The list of (vitality, (x, y), direction), for [`Machine::build_from_postfix`].
fn ghosts_in_postfix(world: &World) -> Vec<Option<i32>> {
    const PAIR: Option<i32> = None;
    let mut postfix = Vec::with_capacity(8 * world.ghosts().len() + 1);
    for (ghost, &vitality) in world.ghosts().iter().zip(world.vitalities()) {
        let Position { x, y } = ghost.position;
        let bytes = [vitality as u8, x, y, ghost.direction as u8];
        let [vitality, x, y, direction] = bytes.map(|byte| Some(byte.into()));
        postfix.extend([vitality, x, y, PAIR, direction, PAIR, PAIR]);
    }
    postfix.push(Some(0));
    postfix.extend(world.ghosts().iter().map(|_| PAIR));
    postfix
}

/// The list with one item changed, which shares all that follows that item.
fn replace(
    machine: &mut Machine,
    list: &Value,
    index: u8,
    change: impl FnOnce(&mut Machine, &Value) -> Value,
) -> Value {
    let mut items = Vec::with_capacity(usize::from(index) + 1);
    let mut rest = list.clone();
    for _ in 0..=index {
        let (item, tail) = machine.split(&rest).expect("the position is on the map");
        items.push(item);
        rest = tail;
    }
    items[usize::from(index)] = change(machine, &items[usize::from(index)]);
    machine.prepend(&items, &rest)
}

/// A list of instructions for each of the ghosts, who take turns over the programs.
pub(super) fn ghost_programs(
    machine: &mut Machine,
    programs: &[ghc::Program],
    ghosts: usize,
) -> Value {
    let encode = |program: &ghc::Program| {
        let instructions = program.instructions().iter();
        let encoded: Vec<Value> = instructions
            .map(|&instruction| encode_instruction(machine, instruction))
            .collect();
        machine.list(&encoded)
    };
    let distinct: Vec<Value> = programs.iter().take(ghosts).map(encode).collect();
    let by_ghost: Vec<Value> = distinct.iter().cycle().take(ghosts).cloned().collect();
    machine.list(&by_ghost)
}

fn encode_instruction(machine: &mut Machine, instruction: Instruction) -> Value {
    let (opcode, untagged, arguments): (u8, Option<u8>, &[Argument]) = match instruction {
        Instruction::Mov(to, source) => (0, None, &[to, source]),
        Instruction::Inc(to) => (1, None, &[to]),
        Instruction::Dec(to) => (2, None, &[to]),
        Instruction::Arithmetic(kind, to, source) => (3 + kind as u8, None, &[to, source]),
        Instruction::Jump(kind, target, x, y) => (10 + kind as u8, Some(target), &[x, y]),
        Instruction::Int(service) => (13, Some(service), &[]),
        Instruction::Hlt => (14, None, &[]),
    };
    let tagged = arguments
        .iter()
        .map(|&argument| encode_argument(machine, argument));
    let arguments: Vec<Value> = untagged.map(number).into_iter().chain(tagged).collect();
    let arguments = machine.list(&arguments);
    machine.pair(&number(opcode), &arguments)
}

fn encode_argument(machine: &mut Machine, argument: Argument) -> Value {
    let (tag, byte) = match argument {
        Argument::Register(register) => (0, register as u8),
        Argument::ProgramCounter => (0, 8),
        Argument::Indirect(register) => (1, register as u8),
        Argument::Constant(constant) => (2, constant),
        Argument::Memory(address) => (3, address),
    };
    machine.pair(&number(tag), &number(byte))
}
