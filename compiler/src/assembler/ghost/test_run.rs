//! Runs a ghost's test, using the emulator's world and interrupts.

use lambdaman_emulator::game::{Direction, Event, GhostRun, Rules, World};
use lambdaman_emulator::ghc::{Argument, Ending, Processor};

use super::output::GhostAssembly;
use super::scenario::{Action, Scenario};
use crate::assembler::origin::Origin;
use crate::diagnostic::Diagnostic;

impl GhostAssembly {
    /// Runs one of this ghost's [`tests`](Self::tests). Gives the number of instructions executed, or the first step that failed.
    pub fn run(&self, scenario: &Scenario) -> Result<u64, Diagnostic> {
        self.run_traced(scenario, &mut |_| {})
    }

    /// Runs a test as [`run`](Self::run) does, and passes on an [`Event::GhostTraced`] for each
    /// `int TRACE`.
    pub fn run_traced(
        &self,
        scenario: &Scenario,
        on_trace: &mut dyn FnMut(&Event),
    ) -> Result<u64, Diagnostic> {
        self.run_with(scenario, &mut |_, _, _| {}, on_trace)
    }

    /// Runs a test as [`run`](Self::run) does. Before each move, `on_move` gets the ghost's index,
    /// its run and the world.
    pub fn run_observed(
        &self,
        scenario: &Scenario,
        on_move: &mut dyn FnMut(usize, &GhostRun, &World),
    ) -> Result<u64, Diagnostic> {
        self.run_with(scenario, on_move, &mut |_| {})
    }

    fn run_with(
        &self,
        scenario: &Scenario,
        on_move: &mut dyn FnMut(usize, &GhostRun, &World),
        on_trace: &mut dyn FnMut(&Event),
    ) -> Result<u64, Diagnostic> {
        let ghosts = scenario.map.ghost_starts().len();
        let mut test = TestRun {
            assembly: self,
            world: World::new(&scenario.map, Rules::Spec),
            processors: vec![Processor::new(&self.program); ghosts],
            ghost: 0,
            cycles: 0,
            on_move,
            on_trace,
        };
        for (action, origin) in &scenario.actions {
            test.perform(*action, origin)?;
        }
        Ok(test.cycles)
    }
}

struct TestRun<'a> {
    assembly: &'a GhostAssembly,
    world: World,
    processors: Vec<Processor>,
    /// The index of the ghost under test.
    ghost: usize,
    cycles: u64,
    on_move: &'a mut dyn FnMut(usize, &GhostRun, &World),
    on_trace: &'a mut dyn FnMut(&Event),
}

struct Move {
    request: Direction,
    taken: Option<Direction>,
}

impl TestRun<'_> {
    fn perform(&mut self, action: Action, origin: &Origin) -> Result<(), Diagnostic> {
        let (ghost, world) = (self.ghost, &mut self.world);
        let (actor, vitality) = (world.ghosts()[ghost], world.vitalities()[ghost]);
        match action {
            Action::ChooseGhost(ghost) => self.ghost = ghost,
            Action::Face(direction) => {
                world.stage_ghost(ghost, actor.position, direction, vitality)
            }
            Action::SetVitality(vitality) => {
                world.stage_ghost(ghost, actor.position, actor.direction, vitality)
            }
            Action::PutLambdaMan(position) => world.stage_lambda_man(position),
            Action::Store { address, value } => {
                self.processors[ghost].memory_mut()[usize::from(address)] = value
            }
            Action::Move { count } => {
                (0..count).try_for_each(|_| self.make_move(origin).map(drop))?
            }
            Action::Expect(expected) => self.expect(expected, origin)?,
            Action::Check(x, relation, y) => {
                let (x, y) = (self.read(x), self.read(y));
                if !relation.holds(x.into(), y.into()) {
                    return Err(origin.error(format!("the check fails: its sides are {x} and {y}")));
                }
            }
        }
        Ok(())
    }

    fn expect(&mut self, expected: Direction, origin: &Origin) -> Result<(), Diagnostic> {
        let from = self.world.ghosts()[self.ghost].position;
        let Move { request, taken } = self.make_move(origin)?;
        let expectation = format!("expected {expected} from {from}");
        let error = |outcome| origin.error(format!("{expectation}, but the ghost {outcome}"));
        match taken {
            Some(taken) if taken == expected => Ok(()),
            Some(taken) if taken == request => Err(error(format!("went {taken}"))),
            Some(taken) => Err(error(format!("went {taken}")).with_hint(format!(
                "it asked for {request}, which is a wall or the way back"
            ))),
            None => Err(error("is walled in".to_owned())),
        }
    }

    fn make_move(&mut self, origin: &Origin) -> Result<Move, Diagnostic> {
        let (ghost, limit) = (self.ghost, Processor::MAX_CYCLES);
        let mut run = GhostRun::new(self.processors[ghost].clone(), &self.world, ghost);
        (self.on_move)(ghost, &run, &self.world);
        let failure = match run.finish() {
            Ending::DividedByZero => Some("the ghost divided by zero".to_owned()),
            Ending::OutOfCycles => {
                Some(format!("the ghost ran for more than {limit} instructions"))
            }
            _ => None,
        };
        run.traces().iter().for_each(&mut *self.on_trace);
        if let Some(message) = failure {
            let failing_origin = self.assembly.code.origin(run.processor().address().into());
            let error = failing_origin.unwrap_or(origin).error(message);
            return Err(error.with_related(origin.span, "in this move"));
        }
        let (request, taken) = (run.request(), run.direction());
        self.cycles += u64::from(run.processor().cycles());
        self.processors[ghost] = run.processor().clone();
        if let Some(direction) = taken {
            let position = self.world.ghosts()[ghost].position.towards(direction);
            self.world
                .stage_ghost(ghost, position, direction, self.world.vitalities()[ghost]);
        }
        Ok(Move { request, taken })
    }

    fn read(&self, argument: Argument) -> u8 {
        let processor = &self.processors[self.ghost];
        let data = |address: u8| processor.memory()[usize::from(address)];
        match argument {
            Argument::Constant(constant) => constant,
            Argument::ProgramCounter => processor.address(),
            Argument::Register(register) => processor.registers()[register as usize],
            Argument::Indirect(register) => data(processor.registers()[register as usize]),
            Argument::Memory(address) => data(address),
        }
    }
}
