//! Carries out the user's commands, until one of them lets the programs go on.

use anyhow::{Result, bail};

use super::breakpoints::Hit;
use super::command::{self, Command, Resume};
use super::processor::Processor;
use super::program::Player;
use super::stepping::{StepKind, Stepping};
use super::view::{GameState, View};
use super::watch::Watch;
use super::{Abort, Debugger, Goal};

/// The result of a command.
enum Reply {
    Text(String),
    Resume,
    Abort(Abort),
}

/// Where the debugger has stopped, and which level of the call stack is selected.
#[derive(Clone, Copy)]
struct Pause<'h> {
    processor: Option<&'h Processor<'h>>,
    game_state: Option<GameState<'h>>,
    selected: usize,
}

impl<'a> Debugger<'a> {
    /// Says where a processor has stopped and why, and reads commands there.
    pub(super) fn pause(
        &mut self,
        processor: &mut Processor,
        game_state: Option<GameState>,
        Hit { heading, level }: Hit,
    ) -> Result<(), Abort> {
        processor.refresh_depth();
        if !heading.is_empty() {
            let move_description = game_state.map(|_| self.move_description(processor.player));
            let move_description = move_description.unwrap_or_default();
            let (what, detail) = heading.split_at(heading.find(':').unwrap_or(heading.len()));
            self.console
                .print(&format!("{what}{move_description}{detail}\n"))?;
        }
        let by_instruction = matches!(&self.goal, Goal::Stepping(stepping)
            if matches!(stepping.step_kind, StepKind::Instruction | StepKind::NextInstruction));
        let pause = Pause {
            processor: Some(processor),
            game_state,
            selected: level,
        };
        self.console
            .print(&self.view(pause).current_line(by_instruction)?)?;
        self.command_loop(Some(processor), game_state, level)
    }

    pub(super) fn command_loop(
        &mut self,
        processor: Option<&Processor>,
        game_state: Option<GameState>,
        selected: usize,
    ) -> Result<(), Abort> {
        let mut pause = Pause {
            processor,
            game_state,
            selected,
        };
        self.repeats = 0;
        while let Some(line) = self.console.read_line()? {
            let reply = command::parse(&line).and_then(|command| {
                if let Command::Resume(_) | Command::Back(_) | Command::Up(_) | Command::Down(_) =
                    command
                {
                    self.console.allow_repeat(line);
                }
                self.execute(command, &mut pause)
            });
            match reply {
                Ok(Reply::Text(text)) => self.console.print(&text)?,
                Ok(Reply::Resume) => return Ok(()),
                Ok(Reply::Abort(abort)) => return Err(abort),
                Err(error) => self.console.report(&error),
            }
        }
        Err(Abort::Quit)
    }

    fn view<'v>(&'v self, pause: Pause<'v>) -> View<'v, 'a> {
        View {
            programs: &self.programs,
            breakpoints: &self.breakpoints,
            game_state: pause.game_state,
            processor: pause.processor,
            selected: pause.selected,
            colour: self.console.has_colour(),
        }
    }

    fn execute(&mut self, command: Command, pause: &mut Pause) -> Result<Reply> {
        let view = self.view(*pause);
        let text = match command {
            Command::Break(words) => {
                let (here, site) = (view.lookup_scope(), view.site().ok());
                self.breakpoints.add(&words, &self.programs, here, site)?
            }
            Command::Watch(words) => {
                let watch = Watch::new(
                    &words.join(" "),
                    view.lookup_scope().program,
                    pause.processor.zip(view.level().ok()),
                )?;
                self.breakpoints.add_watch(watch)
            }
            Command::Delete(numbers) => {
                self.breakpoints.delete(&numbers)?;
                String::new()
            }
            Command::Frame(number) => self.select(pause, number.unwrap_or(pause.selected))?,
            Command::Up(levels) => self.select(pause, pause.selected.saturating_add(levels))?,
            Command::Down(levels) => match pause.selected.checked_sub(levels) {
                Some(number) => self.select(pause, number)?,
                None => bail!("there is no level below 0 in the backtrace"),
            },
            Command::Help(text) => text,
            Command::Show(show) => view.show(show)?,
            Command::Resume(resume) => return self.resume(resume, pause),
            Command::Run => return Ok(self.restart(Goal::Breakpoint)),
            Command::Start if !self.programs.has_lambda_man() => {
                return Ok(self.restart(Goal::Beginning));
            }
            Command::Start => return Ok(self.restart(Goal::Rewind(Player::LambdaMan, 0))),
            Command::Back(moves) => return self.back(moves, pause),
            Command::Quit => return Ok(Reply::Abort(Abort::Quit)),
        };
        Ok(Reply::Text(text))
    }

    fn select(&self, pause: &mut Pause, selected: usize) -> Result<String> {
        let text = self
            .view(Pause { selected, ..*pause })
            .current_line(false)?;
        pause.selected = selected;
        Ok(text)
    }

    fn restart(&mut self, goal: Goal<'a>) -> Reply {
        self.goal = goal;
        self.breakpoints.forget_watched_values();
        Reply::Abort(Abort::Restart)
    }

    fn back(&mut self, moves: u64, pause: &Pause) -> Result<Reply> {
        if pause.game_state.is_none() {
            bail!("only a game has moves; `run` starts the program again");
        }
        let player = pause.player();
        let latest = self.history.next_move(player) - 1;
        // A move that is over counts as one to go back over.
        let moves = moves.saturating_sub(pause.processor.is_none().into());
        let first = u64::from(player != Player::LambdaMan);
        Ok(self.restart(Goal::Rewind(
            player,
            latest.saturating_sub(moves).max(first),
        )))
    }

    fn resume(&mut self, resume: Resume, pause: &mut Pause) -> Result<Reply> {
        match pause.game_state {
            Some(game_state) if game_state.world.outcome().is_some() => {
                bail!("the game is over; try `back` or `run`")
            }
            Some(_) => {}
            None if matches!(resume, Resume::Move(_) | Resume::Lambdaman) => {
                bail!("only a game has moves")
            }
            None => _ = self.view(*pause).processor()?,
        }
        let (step_kind, count) = match resume {
            Resume::Continue(count) => {
                (self.goal, self.repeats) = (Goal::Breakpoint, count - 1);
                return Ok(Reply::Resume);
            }
            Resume::Move(count) => return Ok(self.run_to_move(pause.player(), count)),
            Resume::Ghost(index) => {
                return Ok(self.run_to_move(self.programs.ghost(index)?, 1));
            }
            Resume::Lambdaman => return Ok(self.run_to_move(Player::LambdaMan, 1)),
            Resume::Step(step_kind, count) => (step_kind, count),
        };
        let Some(processor) = pause.processor else {
            return Ok(self.run_to_move(Player::LambdaMan, 1));
        };
        let symbols = self.programs.of(processor.player).symbols;
        let mut level = self.view(*pause).level()?;
        if step_kind == StepKind::Step && level.call > 0 {
            level = processor.inner_level(0);
        } else if step_kind == StepKind::Step && count == 1 {
            // The call that `step` should enter has been inlined, and starts right here.
            let is_own = |&number: &usize| symbols.is_own(&processor.inner_level(number).frame);
            if let Some(inner) = (0..level.number).rfind(is_own) {
                return self.select(pause, inner).map(Reply::Text);
            }
        }
        self.goal = Goal::Stepping(Stepping::new(step_kind, symbols, processor, &level));
        self.repeats = count - 1;
        Ok(Reply::Resume)
    }

    fn run_to_move(&mut self, player: Player, count: u32) -> Reply {
        let number = self.history.next_move(player) + u64::from(count - 1);
        self.goal = Goal::Move(player, number);
        Reply::Resume
    }
}

impl Pause<'_> {
    fn player(&self) -> Player {
        self.processor
            .map(|processor| processor.player)
            .unwrap_or_default()
    }
}
