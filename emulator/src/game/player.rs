//! How the game calls Lambda-Man's program.

use super::encoding::{self, WorldEncoder};
use super::{Direction, Event, Failure, MAIN_CYCLES, MOVE_CYCLES, Position, World};
use crate::gcc::{self, Engine, Machine, Value};
use crate::ghc;

/// A hook for debuggers. It gets the machine before a run's first instruction, and may advance it.
pub(super) type Driver<'a> = &'a mut dyn FnMut(&mut Machine);

pub(super) struct Player {
    machine: Machine,
    encoder: WorldEncoder,
    /// The state and the step closure, once `main` has given them.
    state_and_step: Option<(Value, Value)>,
    /// Applies to each run, if it is below the contest's limit.
    pub(super) max_cycles: u64,
}

impl Player {
    pub(super) fn new(program: &gcc::Program, world: &World, engine: Engine, traces: bool) -> Self {
        let mut machine = Machine::new(program, engine);
        if !traces {
            machine.discard_traces();
        }
        Self {
            encoder: WorldEncoder::new(&mut machine, world),
            machine,
            state_and_step: None,
            max_cycles: u64::MAX,
        }
    }

    pub(super) fn machine(&self) -> &Machine {
        &self.machine
    }

    pub(super) fn run_main(
        &mut self,
        world: &World,
        ghosts: &[ghc::Program],
        driver: Driver,
        events: &mut Vec<Event>,
    ) {
        let programs = encoding::ghost_programs(&mut self.machine, ghosts, world.ghosts().len());
        let world = self.encoder.encode(&mut self.machine, world);
        self.machine
            .start_run(&[world, programs], Some(MAIN_CYCLES.min(self.max_cycles)));
        let closure = |machine: &Machine, value: Value| {
            let is_closure = machine.view(&value).as_closure().is_some();
            is_closure.then_some(value)
        };
        self.state_and_step = self.complete(driver, events, closure, Failure::MainResult);
    }

    /// The direction that he asks for, unless the move fails.
    pub(super) fn decide(
        &mut self,
        world: &World,
        driver: Driver,
        events: &mut Vec<Event>,
    ) -> Option<Direction> {
        let Some((state, step)) = self.state_and_step.clone() else {
            events.push(Event::LambdaManRan { cycles: 0 });
            events.push(Event::LambdaManFailed(Failure::NoStep));
            return None;
        };
        let world = self.encoder.encode(&mut self.machine, world);
        let limit = Some(MOVE_CYCLES.min(self.max_cycles));
        self.machine.start_call(&step, &[state, world], limit);
        let direction = |_: &Machine, value: Value| Direction::from_code(value.as_integer()?);
        let Some((state, request)) = self.complete(driver, events, direction, Failure::MoveResult)
        else {
            self.machine.undo();
            return None;
        };
        self.state_and_step = Some((state, step));
        Some(request)
    }

    /// What [`decide`](Self::decide) would give, without making the move.
    pub(super) fn preview_request(&mut self, world: &World) -> Option<Direction> {
        let (state, step) = self.state_and_step.clone()?;
        let world = self.encoder.encode(&mut self.machine, world);
        let limit = Some(MOVE_CYCLES.min(self.max_cycles));
        self.machine
            .trial_call(&step, &[state, world], limit, |result| {
                Direction::from_code(result.as_pair()?.1.as_integer()?)
            })
    }

    /// Notes that a pill or a power pill has gone.
    pub(super) fn clear(&mut self, position: Position) {
        self.encoder.clear(&mut self.machine, position);
    }

    /// Finishes a run that must give a pair of a state and something that `accept` takes.
    fn complete<T>(
        &mut self,
        driver: Driver,
        events: &mut Vec<Event>,
        accept: impl FnOnce(&Machine, Value) -> Option<T>,
        wrong_result: fn(String) -> Failure,
    ) -> Option<(Value, T)> {
        let machine = &mut self.machine;
        driver(machine);
        let gcc::Outcome { result, cycles, .. } = machine.finish();
        let traces = machine.take_traces().into_iter();
        events.extend(traces.map(Event::LambdaManTraced));
        events.push(Event::LambdaManRan { cycles });

        let accepted = result.map_err(Failure::Fault).and_then(|value| {
            let value = value.ok_or_else(|| wrong_result("nothing".into()))?;
            machine
                .split(&value)
                .and_then(|(state, second)| Some((state, accept(machine, second)?)))
                .ok_or_else(|| wrong_result(describe(machine, &value)))
        });
        accepted
            .map_err(|failure| events.push(Event::LambdaManFailed(failure)))
            .ok()
    }
}

/// Prints a result briefly. The state is left out, since it would hide the half that is wrong.
fn describe(machine: &Machine, result: &Value) -> String {
    let result = machine.view(result);
    match result.as_pair() {
        Some((state, second)) if state.as_pair().is_some() => format!("(..., {second:.8})"),
        _ => format!("{result:.8}"),
    }
}
