//! One run of a ghost's program: the interrupts through which it sees the world.

use super::{Direction, Event, Position, Rules, World};
use crate::ghc::{Ending, Processor};

/// The game's side of a run.
pub(super) struct Interrupts<'a> {
    pub(super) world: &'a World,
    pub(super) ghost: usize,
    pub(super) request: Direction,
    /// Where `INT 8` goes, if anywhere.
    pub(super) traces: Option<&'a mut Vec<Event>>,
}

impl Interrupts<'_> {
    /// What a processor calls for each interrupt.
    #[inline]
    pub(super) fn handler(&mut self) -> impl FnMut(u8, u8, &mut [u8]) {
        #[inline(always)]
        |service, address, registers| self.serve(service, address, registers)
    }

    #[inline(always)]
    fn serve(&mut self, service: u8, address: u8, registers: &mut [u8]) {
        let world = self.world;
        let (a, b) = (registers[0], registers[1]);
        let asked_about = usize::from(a);
        let coordinates = |position: Position| [position.x, position.y];
        let answer = match service {
            0 => return self.request(a),
            1 => coordinates(world.lambda_man().position),
            3 => [self.ghost as u8, b],
            4..=6 if asked_about >= world.ghosts().len() => return,
            4 => coordinates(world.map().ghost_starts()[asked_about]),
            5 => coordinates(world.ghosts()[asked_about].position),
            6 => [
                world.vitalities()[asked_about] as u8,
                world.ghosts()[asked_about].direction as u8,
            ],
            7 => [world.cell(Position { x: a, y: b }) as u8, b],
            8 => return self.trace(address, registers),
            _ => return,
        };
        [registers[0], registers[1]] = answer;
    }

    fn request(&mut self, code: u8) {
        self.request = match (Direction::from_code(code.into()), self.world.rules()) {
            (Some(direction), _) => direction,
            (None, Rules::Spec) => self.world.ghosts()[self.ghost].direction,
            (None, Rules::Reference) => self.request,
        };
    }

    #[cold]
    fn trace(&mut self, address: u8, registers: &[u8]) {
        if let Some(traces) = &mut self.traces {
            traces.push(Event::GhostTraced {
                ghost: self.ghost,
                address,
                registers: std::array::from_fn(|index| registers[index]),
            });
        }
    }
}

/// One decision of one ghost, apart from any game, for tests and debuggers.
///
/// ```
/// use lambdaman_emulator::game::{Direction, GhostRun, Rules, World};
/// use lambdaman_emulator::ghc::Processor;
///
/// let world = World::new(&"######\n#\\.=%#\n######".parse()?, Rules::Spec);
/// let mut run = GhostRun::new(Processor::new(&"mov a,3\nint 0".parse()?), &world, 0);
/// assert_eq!(run.step(), None);
/// assert_eq!(run.processor().registers()[0], 3);
/// run.finish();
/// assert_eq!(run.direction(), Some(Direction::Left));
/// # Ok::<(), lambdaman_emulator::ReadError>(())
/// ```
#[derive(Clone, Debug)]
pub struct GhostRun<'a> {
    processor: Processor,
    world: &'a World,
    ghost: usize,
    request: Direction,
    traces: Vec<Event>,
    ending: Option<Ending>,
}

impl<'a> GhostRun<'a> {
    /// Stops before address 0. The processor keeps the registers and data that it comes with.
    ///
    /// # Panics
    /// If the world has no such ghost.
    pub fn new(mut processor: Processor, world: &'a World, ghost: usize) -> Self {
        processor.restart();
        Self {
            processor,
            world,
            ghost,
            request: world.ghosts()[ghost].direction,
            traces: Vec::new(),
            ending: None,
        }
    }

    /// Runs one instruction, and says how the run ended once it has.
    pub fn step(&mut self) -> Option<Ending> {
        self.run_until(self.processor.cycles() + 1)
    }

    fn run_until(&mut self, cycles: u32) -> Option<Ending> {
        if self.ending.is_none() {
            let mut interrupts = Interrupts {
                world: self.world,
                ghost: self.ghost,
                request: self.request,
                traces: Some(&mut self.traces),
            };
            self.ending = self.processor.resume(cycles, interrupts.handler());
            self.request = interrupts.request;
        }
        self.ending
    }

    /// Runs to the end.
    pub fn finish(&mut self) -> Ending {
        loop {
            if let Some(ending) = self.run_until(Processor::MAX_CYCLES) {
                return ending;
            }
        }
    }

    /// The processor as it is now. A clone can go on to the ghost's next run.
    pub fn processor(&self) -> &Processor {
        &self.processor
    }

    /// The direction that the ghost has asked for so far.
    pub fn request(&self) -> Direction {
        self.request
    }

    /// The way that the rules send the ghost, given that request, unless it is walled in.
    pub fn direction(&self) -> Option<Direction> {
        self.world.steer_ghost(self.ghost, self.request)
    }

    /// An [`Event::GhostTraced`] for each `INT 8` so far.
    pub fn traces(&self) -> &[Event] {
        &self.traces
    }
}
