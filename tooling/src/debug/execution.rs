//! Runs the programs, and decides where they stop.

use anyhow::Result;
use lambdaman_emulator::game::{Event, Failure, Game, Tick};
use lambdaman_emulator::ghc;

use super::breakpoints::Hit;
use super::processor::{Core, Ending, Granularity, Processor};
use super::program::Player;
use super::stepping::{self, StepKind, Stepping};
use super::view::GameState;
use super::{Abort, Debugger, Goal, Move};
use crate::fault::{self, Failures};
use crate::report::{Summary, trace};
use crate::setup::{GameSetup, RunSetup};
use crate::text::with_commas;

/// The top of the stack is shown up to this many pairs after `finish`.
const RETURNED_PAIRS: usize = 20;

impl Debugger<'_> {
    pub(super) fn play_run(&mut self, run: &RunSetup) -> Result<(), Abort> {
        self.run_to_end(Player::LambdaMan, Core::Gcc(&mut run.start()), None)?;
        self.command_loop(None, None, 0)
    }

    pub(super) fn play_game(&mut self, setup: &GameSetup) -> Result<(), Abort> {
        let (mut game, mut failures) = (setup.game(), Failures::new(&setup.lambda_man, false));
        while let Some(tick) = game.next_tick() {
            self.play_tick(&mut game, tick, &mut failures)?;
        }
        let (game, failures) = (&game, &failures);
        let summary = Summary {
            setup,
            game,
            failures,
        };
        self.console.print(&summary.to_string())?;
        self.command_loop(None, Some(GameState::of(game, game.world().tick())), 0)
    }

    /// All programs see the same world, so their order does not matter. The ghosts run first, on
    /// copies of their processors, because Lambda-Man's run also advances the game.
    fn play_tick(
        &mut self,
        game: &mut Game,
        tick: Tick,
        failures: &mut Failures,
    ) -> Result<(), Abort> {
        for ghost in 0..game.world().ghosts().len() {
            if let Some(run) = game.preview_ghost(ghost) {
                let game_state = GameState::of(game, tick);
                let core = Core::Ghc(run.into());
                self.run_to_end(Player::Ghost(ghost), core, Some(game_state))?;
            }
        }
        if !game.lambda_man_is_due() {
            game.step();
            return Ok(());
        }
        let (world, ghosts) = (&game.world().clone(), &game.ghost_processors().to_vec());
        let game_state = Some(GameState {
            tick,
            world,
            ghosts,
        });
        let mut flow = Ok(());
        game.step_with(|machine| {
            flow = self.run_to_end(Player::LambdaMan, Core::Gcc(machine), game_state);
            failures.watch(machine);
        });
        flow?;
        failures.record(game);
        for event in game.events() {
            if let Event::LambdaManFailed(
                failure @ (Failure::MainResult(_) | Failure::MoveResult(_)),
            ) = event
                && self.is_new_failure(failure)
            {
                self.console.print(&format!(
                    "Failed{}: {failure}\n",
                    self.move_description(Player::LambdaMan)
                ))?;
                self.command_loop(None, game_state, 0)?;
            }
        }
        Ok(())
    }

    /// Takes one run from its first instruction to its end.
    fn run_to_end(
        &mut self,
        player: Player,
        core: Core,
        game_state: Option<GameState>,
    ) -> Result<(), Abort> {
        let mut processor = Processor::new(player, self.programs.of(player), core);
        self.begin_move(player, game_state.map_or(0, |game_state| game_state.tick));
        if let Goal::Beginning = self.goal {
            let hit = Hit::at(0, "Stopped at the start");
            self.pause(&mut processor, game_state, hit)?;
        }
        let mut stop = self.first_line(&processor);
        let ending = loop {
            if let Some(hit) = self.breakpoint_hit(&processor).or(stop) {
                self.pause(&mut processor, game_state, hit)?;
            }
            let ending = processor.advance(self.granularity(&processor));
            self.show_traces(&mut processor, game_state)?;
            match ending {
                Some(ending) => break ending,
                None => {
                    stop = self
                        .first_line(&processor)
                        .or_else(|| self.stop_level(&processor))
                }
            }
        };
        self.end_move(&mut processor, game_state, &ending)
    }

    fn begin_move(&mut self, player: Player, tick: Tick) {
        let number = self.history.next_move(player);
        let previous = self.history.moves.insert(player, Move { number, tick });
        let due = self
            .breakpoints
            .due(player, previous.map(|last| last.tick), tick);
        match (&self.goal, due) {
            (&Goal::Move(who, wanted) | &Goal::Rewind(who, wanted), _)
                if (who, wanted) == (player, number) =>
            {
                self.goal = Goal::FirstLine("Stopped".into());
            }
            (Goal::Rewind(..), _) | (_, None) => {}
            (_, Some(heading)) => self.goal = Goal::FirstLine(heading),
        }
    }

    fn end_move(
        &mut self,
        processor: &mut Processor,
        game_state: Option<GameState>,
        ending: &Ending,
    ) -> Result<(), Abort> {
        let is_watched =
            game_state.is_none() || matches!(self.goal, Goal::Stepping(_) | Goal::FirstLine(_));
        let is_new_failure = match ending {
            Ending::Done => false,
            Ending::Fault(fault) => self.is_new_failure(&fault.clone().into()),
            Ending::GhostFault(mishap) => self.is_new_ghost_fault(processor, *mishap),
        };
        if let Ending::Done = ending {
            if is_watched {
                self.console
                    .print(&(processor.describe(ending, game_state.is_some()) + "\n"))?;
            }
        } else if is_new_failure || is_watched {
            let hit = Hit::at(
                processor.stack().blamed().number,
                processor.describe(ending, game_state.is_some()),
            );
            self.pause(processor, game_state, hit)?;
        }
        if let Goal::Stepping(_) | Goal::FirstLine(_) = self.goal {
            self.goal = Goal::Move(processor.player, self.history.next_move(processor.player));
        }
        Ok(())
    }

    fn is_new_failure(&mut self, failure: &Failure) -> bool {
        let known = &mut self.history.failures;
        let map = self.programs.of(Player::LambdaMan).symbols.source_map();
        let is_known = known.iter().any(|old| fault::is_same(old, failure, map));
        let is_new_failure = !is_known && !matches!(self.goal, Goal::Rewind(..));
        known.extend(is_new_failure.then(|| failure.clone()));
        is_new_failure
    }

    fn is_new_ghost_fault(&mut self, processor: &Processor, ending: ghc::Ending) -> bool {
        // A ghost can pass the limit at any address, so the address does not tell such faults apart.
        let address = (ending != ghc::Ending::OutOfCycles).then(|| processor.address());
        let mishap = (processor.program.index, ending, address);
        let known = &mut self.history.ghost_faults;
        let is_new_failure = !known.contains(&mishap) && !matches!(self.goal, Goal::Rewind(..));
        known.extend(is_new_failure.then_some(mishap));
        is_new_failure
    }

    fn granularity(&self, processor: &Processor) -> Granularity<'_> {
        match &self.goal {
            Goal::Rewind(..) => Granularity::Free,
            Goal::Stepping(stepping) if stepping.is_waiting(processor) => {
                self.breakpoints.granularity(true)
            }
            Goal::Stepping(_) | Goal::FirstLine(_) => Granularity::Instruction,
            _ => self.breakpoints.granularity(false),
        }
    }

    /// Ctrl-C or a breakpoint. Either stops the processor before it reaches its goal.
    fn breakpoint_hit(&mut self, processor: &Processor) -> Option<Hit> {
        if self.console.is_interrupted() {
            return Some(Hit::at(0, "Interrupted"));
        }
        if let Goal::Rewind(..) = self.goal {
            return None;
        }
        let hit = self.breakpoints.hit(processor)?;
        if matches!(self.goal, Goal::Breakpoint) && self.repeats > 0 {
            self.repeats -= 1;
            return None;
        }
        Some(hit)
    }

    fn first_line(&self, processor: &Processor) -> Option<Hit> {
        match &self.goal {
            Goal::FirstLine(heading) => Some(Hit::at(stepping::user_line(processor)?, heading)),
            _ => None,
        }
    }

    fn stop_level(&mut self, processor: &Processor) -> Option<Hit> {
        let Goal::Stepping(stepping) = &mut self.goal else {
            return None;
        };
        let level = stepping.stop_level(processor)?;
        if self.repeats > 0 {
            self.repeats -= 1;
            let symbols = self.programs.of(processor.player).symbols;
            let level = processor.inner_level(level);
            *stepping = Stepping::new(stepping.step_kind, symbols, processor, &level);
            return None;
        }
        let has_returned =
            stepping.step_kind == StepKind::Finish && stepping.has_returned(processor);
        let heading = match &processor.core {
            Core::Gcc(machine) if has_returned && let Some(top) = machine.data_stack().next() => {
                format!("Returned, with {top:.RETURNED_PAIRS$} on top of the data stack")
            }
            _ => String::new(),
        };
        Some(Hit::at(level, heading))
    }

    fn show_traces(
        &self,
        processor: &mut Processor,
        game_state: Option<GameState>,
    ) -> Result<(), Abort> {
        let traces = processor.take_traces();
        if traces.is_empty() || matches!(self.goal, Goal::Rewind(..)) {
            return Ok(());
        }
        let line = |event: &Event| match (event, game_state) {
            (Event::LambdaManTraced(value), None) => Some(format!("trace: {value}\n")),
            _ => Some(format!(
                "trace: {} {}\n",
                game_state?.tick,
                trace::traced(event)?
            )),
        };
        self.console
            .print(&traces.iter().filter_map(line).collect::<String>())?;
        // A run outside a game may never end, so it is given up once nobody reads its traces.
        match self.console.is_closed() && game_state.is_none() {
            true => Err(Abort::Quit),
            false => Ok(()),
        }
    }

    /// " in move 3 of ghost 0, on tick 390"
    pub(super) fn move_description(&self, player: Player) -> String {
        match self.history.moves[&player] {
            Move { number: 0, .. } => " in Lambda-Man's main, on tick 0".into(),
            Move { number, tick } => {
                let (number, tick) = (with_commas(number), with_commas(tick.into()));
                format!(" in move {number} of {player}, on tick {tick}")
            }
        }
    }
}
