//! Runs the programs, and decides where they stop.

use anyhow::Result;
use lambdaman_emulator::game::{Event, Failure, Game, Tick};
use lambdaman_emulator::ghc;

use super::breakpoints::Hit;
use super::motion::{self, Gait, Motion};
use super::processor::{Core, Ending, Pace, Processor};
use super::program::Player;
use super::view::Scene;
use super::{Debugger, Goal, Leave, Move};
use crate::fault::{self, Failures};
use crate::report::{Summary, trace};
use crate::setup::{GameSetup, RunSetup};
use crate::text::with_commas;

/// The top of the stack is shown up to this many pairs after `finish`.
const RETURNED_PAIRS: usize = 20;

impl Debugger<'_> {
    pub(super) fn follow_run(&mut self, run: &RunSetup) -> Result<(), Leave> {
        self.follow(Player::LambdaMan, Core::Gcc(&mut run.start()), None)?;
        self.converse(None, None, 0)
    }

    pub(super) fn follow_game(&mut self, setup: &GameSetup) -> Result<(), Leave> {
        let (mut game, mut failures) = (setup.game(), Failures::new(&setup.lambda_man, false));
        while let Some(tick) = game.next_tick() {
            self.follow_tick(&mut game, tick, &mut failures)?;
        }
        let (game, failures) = (&game, &failures);
        let summary = Summary {
            setup,
            game,
            failures,
        };
        self.console.print(&summary.to_string())?;
        self.converse(None, Some(Scene::of(game, game.world().tick())), 0)
    }

    /// Everyone decides on the same world, so the order is free: the ghosts go first, on copies of
    /// their processors, since Lambda-Man's run cannot be had apart from the tick itself.
    fn follow_tick(
        &mut self,
        game: &mut Game,
        tick: Tick,
        failures: &mut Failures,
    ) -> Result<(), Leave> {
        for ghost in 0..game.world().ghosts().len() {
            if let Some(run) = game.preview_ghost(ghost) {
                let scene = Scene::of(game, tick);
                self.follow(Player::Ghost(ghost), Core::Ghc(run.into()), Some(scene))?;
            }
        }
        if !game.lambda_man_is_due() {
            game.step();
            return Ok(());
        }
        let (world, ghosts) = (&game.world().clone(), &game.ghost_processors().to_vec());
        let scene = Some(Scene {
            tick,
            world,
            ghosts,
        });
        let mut flow = Ok(());
        game.step_with(|machine| {
            flow = self.follow(Player::LambdaMan, Core::Gcc(machine), scene);
            failures.watch(machine);
        });
        flow?;
        failures.record(game);
        for event in game.events() {
            if let Event::LambdaManFailed(
                failure @ (Failure::MainResult(_) | Failure::MoveResult(_)),
            ) = event
                && self.is_news(failure)
            {
                self.console.print(&format!(
                    "Failed{}: {failure}\n",
                    self.occasion(Player::LambdaMan)
                ))?;
                self.converse(None, scene, 0)?;
            }
        }
        Ok(())
    }

    /// Takes one run from its first instruction to its end.
    fn follow(&mut self, player: Player, core: Core, scene: Option<Scene>) -> Result<(), Leave> {
        let mut processor = Processor::new(player, self.programs.of(player), core);
        self.begin_move(player, scene.map_or(0, |scene| scene.tick));
        if let Goal::Beginning = self.goal {
            self.halt(&mut processor, scene, Hit::at(0, "Stopped at the start"))?;
        }
        let mut stop = self.first_line(&processor);
        let ending = loop {
            if let Some(hit) = self.obstacle(&processor).or(stop) {
                self.halt(&mut processor, scene, hit)?;
            }
            let ending = processor.advance(self.pace(&processor));
            self.show_traces(&mut processor, scene)?;
            match ending {
                Some(ending) => break ending,
                None => {
                    stop = self
                        .first_line(&processor)
                        .or_else(|| self.arrival(&processor))
                }
            }
        };
        self.end_move(&mut processor, scene, &ending)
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
            (_, Some(headline)) => self.goal = Goal::FirstLine(headline),
        }
    }

    fn end_move(
        &mut self,
        processor: &mut Processor,
        scene: Option<Scene>,
        ending: &Ending,
    ) -> Result<(), Leave> {
        let is_watched =
            scene.is_none() || matches!(self.goal, Goal::Motion(_) | Goal::FirstLine(_));
        let is_news = match ending {
            Ending::Done => false,
            Ending::Fault(fault) => self.is_news(&fault.clone().into()),
            Ending::Mishap(mishap) => self.is_new_mishap(processor, *mishap),
        };
        if let Ending::Done = ending {
            if is_watched {
                self.console
                    .print(&(processor.describe(ending, scene.is_some()) + "\n"))?;
            }
        } else if is_news || is_watched {
            let hit = Hit::at(
                processor.stack().blamed().number,
                processor.describe(ending, scene.is_some()),
            );
            self.halt(processor, scene, hit)?;
        }
        if let Goal::Motion(_) | Goal::FirstLine(_) = self.goal {
            self.goal = Goal::Move(processor.player, self.history.next_move(processor.player));
        }
        Ok(())
    }

    fn is_news(&mut self, failure: &Failure) -> bool {
        let known = &mut self.history.failures;
        let map = self.programs.of(Player::LambdaMan).symbols.source_map();
        let is_known = known.iter().any(|old| fault::is_same(old, failure, map));
        let is_news = !is_known && !matches!(self.goal, Goal::Rewind(..));
        known.extend(is_news.then(|| failure.clone()));
        is_news
    }

    fn is_new_mishap(&mut self, processor: &Processor, ending: ghc::Ending) -> bool {
        // The limit strikes at any address.
        let address = (ending != ghc::Ending::OutOfCycles).then(|| processor.address());
        let mishap = (processor.program.index, ending, address);
        let known = &mut self.history.mishaps;
        let is_news = !known.contains(&mishap) && !matches!(self.goal, Goal::Rewind(..));
        known.extend(is_news.then_some(mishap));
        is_news
    }

    fn pace(&self, processor: &Processor) -> Pace<'_> {
        match &self.goal {
            Goal::Rewind(..) => Pace::Free,
            Goal::Motion(motion) if motion.is_waiting(processor) => self.breakpoints.pace(true),
            Goal::Motion(_) | Goal::FirstLine(_) => Pace::Instruction,
            _ => self.breakpoints.pace(false),
        }
    }

    /// Whatever stops the processor here, no matter where it was heading.
    fn obstacle(&mut self, processor: &Processor) -> Option<Hit> {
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
            Goal::FirstLine(headline) => Some(Hit::at(motion::own_line(processor)?, headline)),
            _ => None,
        }
    }

    fn arrival(&mut self, processor: &Processor) -> Option<Hit> {
        let Goal::Motion(motion) = &mut self.goal else {
            return None;
        };
        let level = motion.arrival(processor)?;
        if self.repeats > 0 {
            self.repeats -= 1;
            let symbols = self.programs.of(processor.player).symbols;
            *motion = Motion::new(
                motion.gait,
                symbols,
                processor,
                &processor.inner_level(level),
            );
            return None;
        }
        let has_returned = motion.gait == Gait::Finish && motion.has_returned(processor);
        let headline = match &processor.core {
            Core::Gcc(machine) if has_returned && let Some(top) = machine.data_stack().next() => {
                format!("Returned, with {top:.RETURNED_PAIRS$} on top of the data stack")
            }
            _ => String::new(),
        };
        Some(Hit::at(level, headline))
    }

    fn show_traces(&self, processor: &mut Processor, scene: Option<Scene>) -> Result<(), Leave> {
        let traces = processor.take_traces();
        if traces.is_empty() || matches!(self.goal, Goal::Rewind(..)) {
            return Ok(());
        }
        let line = |event: &Event| match (event, scene) {
            (Event::LambdaManTraced(value), None) => Some(format!("trace: {value}\n")),
            _ => Some(format!(
                "trace: {} {}\n",
                scene?.tick,
                trace::traced(event)?
            )),
        };
        self.console
            .print(&traces.iter().filter_map(line).collect::<String>())?;
        // A run by itself may trace for ever, and nobody could see it or stop it.
        match self.console.is_closed() && scene.is_none() {
            true => Err(Leave::Quit),
            false => Ok(()),
        }
    }

    /// " in move 3 of ghost 0, on tick 390"
    pub(super) fn occasion(&self, player: Player) -> String {
        match self.history.moves[&player] {
            Move { number: 0, .. } => " in Lambda-Man's main, on tick 0".into(),
            Move { number, tick } => {
                let (number, tick) = (with_commas(number), with_commas(tick.into()));
                format!(" in move {number} of {player}, on tick {tick}")
            }
        }
    }
}
