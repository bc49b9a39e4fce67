//! Carries out the user's commands, until one of them lets the programs go on.

use anyhow::{Result, bail};

use super::breakpoints::Hit;
use super::command::{self, Command, Count, Resume};
use super::motion::{Gait, Motion};
use super::processor::Processor;
use super::program::Player;
use super::view::{Scene, View};
use super::{Debugger, Goal, Leave};

/// What comes of a command.
enum Reply {
    Text(String),
    Resume,
    Leave(Leave),
}

/// Where things stand.
#[derive(Clone, Copy)]
struct Halt<'h> {
    processor: Option<&'h Processor<'h>>,
    scene: Option<Scene<'h>>,
    selected: usize,
}

impl<'a> Debugger<'a> {
    /// Says where a processor has stopped and why, and converses there.
    pub(super) fn halt(
        &mut self,
        processor: &mut Processor,
        scene: Option<Scene>,
        Hit { headline, level }: Hit,
    ) -> Result<(), Leave> {
        processor.sound_depth();
        if !headline.is_empty() {
            let occasion = scene.map(|_| self.occasion(processor.player));
            let occasion = occasion.unwrap_or_default();
            let (what, detail) = headline.split_at(headline.find(':').unwrap_or(headline.len()));
            self.console.print(&format!("{what}{occasion}{detail}\n"))?;
        }
        let by_instruction = matches!(&self.goal, Goal::Motion(motion)
            if matches!(motion.gait, Gait::Instruction | Gait::NextInstruction));
        let halt = Halt {
            processor: Some(processor),
            scene,
            selected: level,
        };
        self.console
            .print(&self.view(halt).whereabouts(by_instruction)?)?;
        self.converse(Some(processor), scene, level)
    }

    pub(super) fn converse(
        &mut self,
        processor: Option<&Processor>,
        scene: Option<Scene>,
        selected: usize,
    ) -> Result<(), Leave> {
        let mut halt = Halt {
            processor,
            scene,
            selected,
        };
        self.repeats = 0;
        while let Some(line) = self.console.read_line()? {
            let reply = command::parse(&line).and_then(|command| {
                if let Command::Resume(_)
                | Command::Back { .. }
                | Command::Up { .. }
                | Command::Down { .. } = command
                {
                    self.console.allow_repeat(line);
                }
                self.obey(command, &mut halt)
            });
            match reply {
                Ok(Reply::Text(text)) => self.console.print(&text)?,
                Ok(Reply::Resume) => return Ok(()),
                Ok(Reply::Leave(leave)) => return Err(leave),
                Err(error) => self.console.report(&error),
            }
        }
        Err(Leave::Quit)
    }

    fn view<'v>(&'v self, halt: Halt<'v>) -> View<'v, 'a> {
        View {
            programs: &self.programs,
            breakpoints: &self.breakpoints,
            scene: halt.scene,
            processor: halt.processor,
            selected: halt.selected,
            colour: self.console.has_colour(),
        }
    }

    fn obey(&mut self, command: Command, halt: &mut Halt) -> Result<Reply> {
        let view = self.view(*halt);
        let text = match command {
            Command::Break { words } => {
                let (here, site) = (view.standpoint(), view.site().ok());
                self.breakpoints.add(&words, &self.programs, here, site)?
            }
            Command::Delete { numbers } => {
                self.breakpoints.delete(&numbers)?;
                String::new()
            }
            Command::Frame { number } => self.select(halt, number.unwrap_or(halt.selected))?,
            Command::Up { levels } => self.select(halt, halt.selected.saturating_add(levels))?,
            Command::Down { levels } => match halt.selected.checked_sub(levels) {
                Some(number) => self.select(halt, number)?,
                None => bail!("there is no level below 0 in the backtrace"),
            },
            Command::Help(text) => text,
            Command::Show(show) => view.show(show)?,
            Command::Resume(resume) => return self.resume(resume, halt),
            Command::Run => return Ok(self.restart(Goal::Breakpoint)),
            Command::Start => return Ok(self.restart(Goal::Rewind(Player::LambdaMan, 0))),
            Command::Back { moves } => return self.back(moves, halt),
            Command::Quit => return Ok(Reply::Leave(Leave::Quit)),
        };
        Ok(Reply::Text(text))
    }

    fn select(&self, halt: &mut Halt, selected: usize) -> Result<String> {
        let text = self.view(Halt { selected, ..*halt }).whereabouts(false)?;
        halt.selected = selected;
        Ok(text)
    }

    fn restart(&mut self, goal: Goal<'a>) -> Reply {
        self.goal = goal;
        Reply::Leave(Leave::Restart)
    }

    fn back(&mut self, moves: u64, halt: &Halt) -> Result<Reply> {
        if halt.scene.is_none() {
            bail!("only a game has moves; `run` starts the program again");
        }
        let player = halt.player();
        let latest = self.history.next_move(player) - 1;
        // A move that is over counts as one to go back over.
        let moves = moves.saturating_sub(halt.processor.is_none().into());
        let first = u64::from(player != Player::LambdaMan);
        Ok(self.restart(Goal::Rewind(
            player,
            latest.saturating_sub(moves).max(first),
        )))
    }

    fn resume(&mut self, resume: Resume, halt: &mut Halt) -> Result<Reply> {
        match halt.scene {
            Some(scene) if scene.world.outcome().is_some() => {
                bail!("the game is over; try `back` or `run`")
            }
            Some(_) => {}
            None if matches!(resume, Resume::Move(_) | Resume::Lambdaman) => {
                bail!("only a game has moves")
            }
            None => _ = self.view(*halt).processor()?,
        }
        let once = Count { times: 1 };
        let (gait, count) = match resume {
            Resume::Continue(count) => {
                (self.goal, self.repeats) = (Goal::Breakpoint, count.times - 1);
                return Ok(Reply::Resume);
            }
            Resume::Move(count) => return Ok(self.head_for(halt.player(), count)),
            Resume::Ghost { index } => return Ok(self.head_for(self.programs.ghost(index)?, once)),
            Resume::Lambdaman => return Ok(self.head_for(Player::LambdaMan, once)),
            Resume::Step(count) => (Gait::Step, count),
            Resume::Next(count) => (Gait::Next, count),
            Resume::Stepi(count) => (Gait::Instruction, count),
            Resume::Nexti(count) => (Gait::NextInstruction, count),
            Resume::Finish => (Gait::Finish, once),
        };
        let Some(processor) = halt.processor else {
            return Ok(self.head_for(Player::LambdaMan, once));
        };
        let symbols = self.programs.of(processor.player).symbols;
        let mut level = self.view(*halt).level()?;
        if gait == Gait::Step && level.call > 0 {
            level = processor.inner_level(0);
        } else if gait == Gait::Step && count.times == 1 {
            // The call that `step` should enter has been inlined, and starts right here.
            let is_own = |&number: &usize| symbols.is_own(&processor.inner_level(number).frame);
            if let Some(inner) = (0..level.number).rfind(is_own) {
                return self.select(halt, inner).map(Reply::Text);
            }
        }
        self.goal = Goal::Motion(Motion::new(gait, symbols, processor, &level));
        self.repeats = count.times - 1;
        Ok(Reply::Resume)
    }

    fn head_for(&mut self, player: Player, count: Count) -> Reply {
        let number = self.history.next_move(player) + u64::from(count.times - 1);
        self.goal = Goal::Move(player, number);
        Reply::Resume
    }
}

impl Halt<'_> {
    fn player(&self) -> Player {
        self.processor.map(|processor| processor.player).unwrap_or_default()
    }
}
