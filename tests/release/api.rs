//! The part of the release's public API that its own programs do not use. `.ci/check-release`
//! compiles this with them, and nothing in it runs.
#![allow(dead_code)]

use std::error::Error;
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::str::FromStr;

use lambdaman_compiler::*;
use lambdaman_emulator::game::{self, *};
use lambdaman_emulator::gcc::{self, Cause, InstructionError, Kind, Machine, Value};
use lambdaman_emulator::ghc::{self, Argument, Comparison, Operation, Processor, ProgramError, Register};
use lambdaman_emulator::tournament::{Pairing, RoundRobin, Standing};
use lambdaman_emulator::ReadError;
use lambdaman_solvers::{bridge, cups, rush, twenty48};

macro_rules! implement {
    ([$($bounds:tt)+]: $($type:ty),+) => {
        const _: fn() = || {
            fn check<T: $($bounds)+>() {}
            $(check::<$type>();)+
        };
    };
}

implement!([Send + Sync + Debug]: Expansion, Entry, TestSuite, Test, Pass, bridge::Listener, twenty48::Expectimax);
implement!([Send + Sync + Debug + Clone]: Assembly<gcc::Instruction>, GhostAssembly, Routine, Variable, Scenario, Origin, Build,
    SourceMap, Options, Session, Sources, GhostRun, gcc::Program, Processor, RoundRobin, cups::Ring, twenty48::Game, twenty48::Network);
implement!([Send + Sync + Debug + Clone + Eq]: SourceFile, Event, Map, Failure, FailureGroup, World, Statistics, GhostStatistics,
    gcc::Report, InstructionError, ghc::Program, ProgramError, ReadError, bridge::Crossing, rush::Board, rush::Outcome,
    lambdaman_solvers::Error);
implement!([Send + Sync + Debug + Clone + Eq + Hash]: Diagnostic, gcc::Fault, Cause);
implement!([Send + Sync + Debug + Copy + PartialEq]: Recipe);
implement!([Send + Sync + Debug + Copy + Eq]: SourceVariable, SourceName, SourceRecursion, SourceFailure, Flaw, Mishap, Actor,
    Settings, RecipeError, gcc::ProgramTooLarge, ghc::Ending, Standing, bridge::Goal, rush::Slide, rush::Search, rush::Metric);
implement!([Send + Sync + Debug + Copy + Eq + Hash]: SourceFrame, Cell, Outcome, Vitality, Position, Rules, Kind, gcc::Engine,
    gcc::Instruction, Register, Argument, Operation, Comparison, ghc::Instruction, bridge::Command, twenty48::Board, twenty48::Direction);
implement!([Send + Sync + Debug + Copy + Ord + Hash]: FileId, Span, Direction, Pairing);
implement!([Debug + Clone]: gcc::Outcome, Value);
implement!([Copy]: gcc::ValueView, gcc::FrameView, gcc::ControlEntry);
implement!([Default]: Options, Session, Sources, Position, Rules, Recipe, Settings, Statistics, GhostStatistics, gcc::Engine,
    ghc::Program, Standing, bridge::Listener, twenty48::Board, twenty48::Network);
implement!([Display]: Assembly<gcc::Instruction>, Expansion, Direction, Flaw, Map, Outcome, Position, Kind, gcc::Instruction,
    gcc::ValueView, Register, Argument, Operation, Comparison, ghc::Instruction, ghc::Program, bridge::Command, bridge::Crossing,
    rush::Board, rush::Slide);
implement!([FromStr]: Map, ghc::Program, bridge::Command, bridge::Crossing, rush::Board, rush::Slide);
implement!([Send + Sync + Error]: UnknownPass, SourceMapError, Failure, RecipeError, gcc::Fault, Cause, gcc::ProgramTooLarge,
    InstructionError, ProgramError, ReadError, lambdaman_solvers::Error);

fn functions_constants_and_fields<'a>() {
    let _: fn(&Origin, String) -> Diagnostic = Origin::warning;
    let _: fn(Direction) -> Direction = Direction::opposite;
    let _: fn(Processor, &'a World, usize) -> GhostRun<'a> = GhostRun::new;
    let _: fn(&mut GhostRun<'a>) -> ghc::Ending = GhostRun::finish;
    let _: fn(&Map, Position) -> Cell = Map::cell;
    let _: [fn(&Map) -> Position; 2] = [Map::lambda_man_start, Map::fruit];
    let _: fn(&str) -> Result<Map, ReadError> = Map::read_scene;
    let _: fn(&Game) -> &Machine = Game::machine;
    let _: fn(&Map, Rules) -> World = World::new;
    let _: fn(&mut World, usize, Position, Direction, Vitality) = World::stage_ghost;
    let _: fn(&mut World, Position) = World::stage_lambda_man;
    let _: fn(&World) -> Rules = World::rules;
    let _: fn(&mut Machine) = Machine::undo;
    let _: fn(&mut Machine, &Value, &Value) -> Value = Machine::pair;
    let _: fn(&mut Machine, &[Value], &Value) -> Value = Machine::prepend;
    let _: fn(&ghc::Program) -> Processor = Processor::new;
    let _: fn(&Processor) -> &ghc::Program = Processor::program;
    let _: fn(&mut Processor) -> &mut [u8] = Processor::memory_mut;
    let _: fn(&rush::Board) -> bool = rush::Board::is_solved;
    let _: [usize; 4] = [Map::MAX_SIDE, Map::MAX_GHOSTS, gcc::MAX_INSTRUCTIONS, ghc::Program::MAX_INSTRUCTIONS];
    let _: fn(GhostStatistics) -> u64 = |statistics| statistics.cycles;
    let _: fn(gcc::ProgramTooLarge) -> usize = |error| error.instructions;
}

/// The type still has these variants or fields. Without a final `_`, it has no others.
macro_rules! covered_by {
    ($type:ty: $($pattern:pat),+) => {
        const _: fn($type) = |value| match value { $($pattern => {})+ };
    };
}

covered_by!(SourceFile: SourceFile { name: _, text: _ });
covered_by!(Position: Position { x: _, y: _ });
covered_by!(Pairing: Pairing { map: _, lambda_man: _, ghosts: _ });
covered_by!(Direction: Direction::Up, Direction::Right, Direction::Down, Direction::Left);
covered_by!(Cell: Cell::Wall, Cell::Empty, Cell::Pill, Cell::PowerPill, Cell::Fruit, Cell::LambdaManStart, Cell::GhostStart);
covered_by!(game::Outcome: Outcome::Won, Outcome::Lost);
covered_by!(Vitality: Vitality::Normal, Vitality::Frightened, Vitality::Invisible);
covered_by!(Kind: Kind::Integer, Kind::Pair, Kind::Closure);
covered_by!(gcc::ControlEntry: gcc::ControlEntry::Join(_), gcc::ControlEntry::Return(_, _));
covered_by!(Register: Register::A, Register::B, Register::C, Register::D, Register::E, Register::F, Register::G, Register::H);
covered_by!(Argument: Argument::Register(_), Argument::ProgramCounter, Argument::Indirect(_), Argument::Constant(_), Argument::Memory(_));
covered_by!(Operation: Operation::Add, Operation::Sub, Operation::Mul, Operation::Div, Operation::And, Operation::Or, Operation::Xor);
covered_by!(Comparison: Comparison::Less, Comparison::Equal, Comparison::Greater);
covered_by!(bridge::Command: bridge::Command::Speed, bridge::Command::Wait, bridge::Command::Jump, bridge::Command::Up,
    bridge::Command::Down, bridge::Command::Slow);
covered_by!(twenty48::Direction: twenty48::Direction::Left, twenty48::Direction::Right, twenty48::Direction::Up, twenty48::Direction::Down);

mod instructions {
    use lambdaman_emulator::gcc::{self, Instruction::*};
    use lambdaman_emulator::ghc::{self, Instruction::*};

    covered_by!(gcc::Instruction: Ldc(_), Ld(_, _), St(_, _), Add, Sub, Mul, Div, Ceq, Cgt, Cgte, Atom, Cons, Car, Cdr, Sel(_, _),
        Join, Tsel(_, _), Ldf(_), Ap(_), Tap(_), Rtn, Dum(_), Rap(_), Trap(_), Stop, Dbug, Brk);
    covered_by!(ghc::Instruction: Mov(_, _), Inc(_), Dec(_), Arithmetic(_, _, _), Jump(_, _, _, _), Int(_), Hlt);
}

covered_by!(SourceMapError: SourceMapError::Stale, _);
covered_by!(Event: Event::FrightEnded, Event::FruitAppeared, Event::FruitWent, Event::FruitEaten { points: _ }, _);
covered_by!(Failure: Failure::NoStep, _);
covered_by!(Flaw: Flaw::OutOfReach { position: _, pills: _ }, _);
covered_by!(RecipeError: RecipeError::Size, RecipeError::Ghosts, RecipeError::Loopiness, RecipeError::Crowded { room: _ }, _);
covered_by!(Cause: Cause::WrongKind { expected: _, found: _ }, Cause::EmptyStack, Cause::NoJoinEntry, Cause::NoReturnEntry,
    Cause::MissingFrame { depth: _ }, Cause::MissingSlot { slot: _, size: _ }, Cause::DummyFrame, Cause::FrameMismatch { size: _ },
    Cause::DivisionByZero, Cause::OutsideProgram, Cause::CycleLimit { limit: _ }, Cause::MemoryLimit, _);
covered_by!(InstructionError: InstructionError::UnknownMnemonic, InstructionError::OperandCount { wanted: _, found: _ },
    InstructionError::OutOfRange(_), _);
covered_by!(ProgramError: ProgramError::UnknownMnemonic, ProgramError::ArgumentCount { wanted: _, found: _ },
    ProgramError::ConstantDestination, ProgramError::ProgramCounterDestination, ProgramError::ComputedTarget,
    ProgramError::UnknownInterrupt, ProgramError::TooLong, _);
