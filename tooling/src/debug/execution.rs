//! Runs the programs, and decides where they stop.

use anyhow::Result;
use lambdaman_compiler::{Diagnostic, Sources};
use lambdaman_emulator::game::{Event, Failure, Game, GhostRun, Tick};
use lambdaman_emulator::ghc;

use super::breakpoints::Hit;
use super::processor::{Core, Ending, Granularity, Processor};
use super::program::Player;
use super::stepping::{self, StepKind, Stepping};
use super::view::GameState;
use super::{Abort, Debugger, Goal, Move};
use crate::fault::{self, Failures};
use crate::report::{Summary, trace};
use crate::setup::{GameSetup, GhostTestSetup, RunSetup};
use crate::text::with_commas;

/// The top of the stack is shown up to this many pairs after `finish`.
const RETURNED_PAIRS: usize = 20;

impl Debugger<'_> {
    pub(super) fn play_run(&mut self, run: &RunSetup) -> Result<(), Abort> {
        let mut machine = run.start();
        run.lambda_man.describe_traces(&mut machine, true);
        self.run_to_end(Player::LambdaMan, Core::Gcc(&mut machine), None)?;
        if let (Some(test), Some(map)) = (&run.test, run.lambda_man.source_map()) {
            let outcome = machine.finish();
            self.show_verdict(
                test.verdict_with(&machine, &outcome, Some(map)),
                map.sources(),
            )?;
        }
        self.command_loop(None, None, 0)
    }

    pub(super) fn play_ghost_test(&mut self, test: &GhostTestSetup) -> Result<(), Abort> {
        let (ghost, mut flow) = (&test.ghost, Ok(()));
        let verdict = ghost
            .assembly
            .run_observed(test.scenario(), &mut |index, run, world| {
                if flow.is_ok() {
                    let game_state = GameState {
                        tick: 0,
                        world,
                        ghosts: &[],
                    };
                    flow = self.run_to_end(
                        Player::Ghost(index),
                        Core::Ghc(run.clone().into()),
                        Some(game_state),
                    );
                }
            });
        flow?;
        self.show_verdict(verdict.map(drop), &ghost.sources)?;
        self.command_loop(None, None, 0)
    }

    fn show_verdict(&self, verdict: Result<(), Diagnostic>, sources: &Sources) -> Result<()> {
        self.console.print(&match verdict {
            Ok(()) => "The test passes\n".into(),
            Err(error) => format!(
                "The test fails:\n{}\n",
                error.render(sources, self.console.has_colour()).trim_end()
            ),
        })
    }

    pub(super) fn play_game(&mut self, setup: &GameSetup) -> Result<(), Abort> {
        let (mut game, mut failures) = (setup.game(), Failures::new(&setup.lambda_man, false));
        while let Some(tick) = setup.next_tick(&game) {
            self.play_tick(setup, &mut game, tick, &mut failures)?;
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
        setup: &GameSetup,
        game: &mut Game,
        tick: Tick,
        failures: &mut Failures,
    ) -> Result<(), Abort> {
        for ghost in 0..game.world().ghosts().len() {
            if let Some(run) = game.preview_ghost(ghost) {
                if self.can_skip(&run, Player::Ghost(ghost)) {
                    self.history.add_move(Player::Ghost(ghost), tick);
                    continue;
                }
                let game_state = GameState::of(game, tick);
                let core = Core::Ghc(run.into());
                self.run_to_end(Player::Ghost(ghost), core, Some(game_state))?;
            }
        }
        if !game.lambda_man_is_due() {
            game.step();
            return Ok(());
        }
        if !self.goal.is_silent()
            && self.breakpoints.on_death(None).is_some()
            && let Some(death) = game.preview_death()
            && let Some(number) = self.breakpoints.on_death(Some(death.ghost))
        {
            let death = setup.describe_death(&death);
            self.stop_at_move(format!(
                "Breakpoint {number}: he is about to be caught {death}"
            ));
        }
        let (world, ghosts) = (&game.world().clone(), &game.ghost_processors().to_vec());
        let game_state = Some(GameState {
            tick,
            world,
            ghosts,
        });
        let mut flow = Ok(());
        game.step_with(|machine| {
            setup.lambda_man.describe_traces(machine, true);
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

    /// Whether a ghost's run has no stop, no trace and no fault, so that it need not be stepped.
    fn can_skip(&self, run: &GhostRun, player: Player) -> bool {
        match self.goal {
            Goal::Move(who, _) | Goal::Rewind(who, _) if who == player => false,
            Goal::Rewind(..) | Goal::Tick(_) => true,
            Goal::Breakpoint | Goal::Move(..) if !self.breakpoints.concern_ghosts() => {
                let mut run = run.clone();
                run.finish() == ghc::Ending::Halted && run.traces().is_empty()
            }
            _ => false,
        }
    }

    /// Stops at the first line of the move that is about to start, unless `continue N` passes it.
    fn stop_at_move(&mut self, heading: String) {
        match self.goal {
            Goal::Breakpoint if self.repeats > 0 => self.repeats -= 1,
            _ => self.goal = Goal::FirstLine(heading),
        }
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
        let previous = self.history.add_move(player, tick);
        let due = self
            .breakpoints
            .due(player, previous.map(|last| last.tick), tick);
        match (&self.goal, due) {
            (&Goal::Move(who, wanted) | &Goal::Rewind(who, wanted), _)
                if (who, wanted) == (player, number) =>
            {
                self.goal = Goal::FirstLine("Stopped".into());
            }
            (&Goal::Tick(wanted), _) if player == Player::LambdaMan && tick >= wanted => {
                self.goal = Goal::FirstLine("Stopped".into());
            }
            (Goal::Rewind(..) | Goal::Tick(_), _) | (_, None) => {}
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
        let is_new_failure = !is_known && !self.goal.is_silent();
        known.extend(is_new_failure.then(|| failure.clone()));
        is_new_failure
    }

    fn is_new_ghost_fault(&mut self, processor: &Processor, ending: ghc::Ending) -> bool {
        // A ghost can pass the limit at any address, so the address does not tell such faults apart.
        let address = (ending != ghc::Ending::OutOfCycles).then(|| processor.address());
        let mishap = (processor.program.index, ending, address);
        let known = &mut self.history.ghost_faults;
        let is_new_failure = !known.contains(&mishap) && !self.goal.is_silent();
        known.extend(is_new_failure.then_some(mishap));
        is_new_failure
    }

    fn granularity(&self, processor: &Processor) -> Granularity<'_> {
        match &self.goal {
            Goal::Rewind(..) | Goal::Tick(_) => Granularity::Free,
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
        if self.goal.is_silent() {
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
                format!(
                    "Returned, with {} on top of the data stack",
                    processor.show(top, RETURNED_PAIRS)
                )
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
        if traces.is_empty() || self.goal.is_silent() {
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
            Move { number, tick: 0 } => format!(" in move {number} of {player}"),
            Move { number, tick } => {
                let (number, tick) = (with_commas(number), with_commas(tick.into()));
                format!(" in move {number} of {player}, on tick {tick}")
            }
        }
    }
}
