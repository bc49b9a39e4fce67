//! The commands that show the state of a stopped program.

use std::fmt::Write;

use anyhow::{Context, Result, bail};
use lambdaman_emulator::game::{Game, Tick, World};
use lambdaman_emulator::gcc::{Address, Machine};
use lambdaman_emulator::ghc;

use super::breakpoints::Breakpoints;
use super::command::{Info, Show};
use super::expression::{Evaluated, Expression};
use super::location::{self, LookupScope, Site};
use super::processor::{Core, Processor};
use super::program::{Player, Program, Programs};
use super::state;
use crate::report::maze;
use crate::symbols::{self, Binding, Level, excerpt};
use crate::text::{counted, printable};

/// `print` shows a value up to this many pairs, and a list of variables up to so many.
const PRINTED_PAIRS: usize = 200;
const LISTED_PAIRS: usize = 20;

/// `list` and `disassemble` show this many lines on each side.
const CONTEXT: usize = 5;

/// A game, as a tick begins.
#[derive(Clone, Copy)]
pub(super) struct GameState<'a> {
    pub(super) tick: Tick,
    pub(super) world: &'a World,
    pub(super) ghosts: &'a [ghc::Processor],
}

impl<'a> GameState<'a> {
    pub(super) fn of(game: &'a Game, tick: Tick) -> Self {
        let (world, ghosts) = (game.world(), game.ghost_processors());
        Self {
            tick,
            world,
            ghosts,
        }
    }
}

pub(super) struct View<'v, 'a> {
    pub(super) programs: &'v Programs<'a>,
    pub(super) breakpoints: &'v Breakpoints<'a>,
    pub(super) game_state: Option<GameState<'v>>,
    /// There is none once a run is over.
    pub(super) processor: Option<&'v Processor<'v>>,
    /// The number of the selected level.
    pub(super) selected: usize,
    pub(super) colour: bool,
}

impl<'v, 'a> View<'v, 'a> {
    pub(super) fn show(&self, command: Show) -> Result<String> {
        match command {
            Show::Backtrace { full } => self.backtrace(full),
            Show::Print { full, words } => self.print(&words.join(" "), full),
            Show::Info(info) => self.info(info),
            Show::List(place) => self.list(place.as_deref()),
            Show::Disassemble(place) => self.disassemble(place.as_deref()),
            Show::Board => self.board(),
        }
    }

    pub(super) fn processor(&self) -> Result<&'v Processor<'v>> {
        self.processor.context(match self.game_state {
            Some(_) => "no program is running; try `back` or `run`",
            None => "the program is not running; `run` starts it again",
        })
    }

    pub(super) fn level(&self) -> Result<Level<'v>> {
        let level = self.processor()?.stack().levels().nth(self.selected);
        level.with_context(|| format!("there is no level {} in the backtrace", self.selected))
    }

    /// The selected level's row of the backtrace and its line, and then its instruction if that is
    /// asked for or is all there is.
    pub(super) fn current_line(&self, with_instruction: bool) -> Result<String> {
        let (processor, level) = (self.processor()?, self.level()?);
        let symbols = processor.program.symbols;
        let row = processor.stack().describe(&level, &self.locals(&level));
        let mut text = row + "\n";
        if let Some(span) = level.frame.span {
            let (number, line) = (symbols.line(span).number, symbols.line_text(span));
            _ = writeln!(text, "{number:>5}  {line}");
        }
        if with_instruction || level.frame.span.is_none() {
            let instruction = processor.program.instruction(level.address);
            let instruction = instruction.unwrap_or("(outside the program)".into());
            _ = writeln!(text, "{:>5}  {instruction}", format!("*{}", level.address));
        }
        Ok(text)
    }

    pub(super) fn lookup_scope(&self) -> LookupScope<'a> {
        let player = self.processor.map(|processor| processor.player);
        let program = self.programs.of(player.unwrap_or_default());
        let frame = self.level().ok().map(|level| level.frame);
        let span = frame.filter(|frame| program.symbols.is_own(frame));
        LookupScope {
            program,
            file: span.and_then(|frame| Some(frame.span?.file())),
        }
    }

    /// The selected level's instruction.
    pub(super) fn site(&self) -> Result<Site> {
        let Level {
            address,
            inlined_calls: level,
            ..
        } = self.level()?;
        Ok(Site { address, level })
    }

    fn backtrace(&self, full: bool) -> Result<String> {
        let stack = self.processor()?.stack();
        Ok(stack.render(|level| match full {
            false => stack.describe(level, &self.locals(level)),
            true => {
                let row = stack.describe(level, &[]);
                let line = |binding: Binding| format!("\n      {binding:.LISTED_PAIRS$}");
                row + &self.locals(level).into_iter().map(line).collect::<String>()
            }
        }))
    }

    fn print(&self, text: &str, full: bool) -> Result<String> {
        let processor = self.processor()?;
        let evaluated = text
            .parse::<Expression>()?
            .read(processor, &self.level()?)?;
        let (text, symbols) = (printable(text), processor.program.symbols);
        Ok(match evaluated {
            Evaluated::Missing(definition) => {
                let (line, source) = (symbols.line(definition), symbols.line_text(definition));
                format!("{text} = {evaluated}\n  defined at {line}: {source}\n")
            }
            _ if full => format!("{text} = {evaluated}\n"),
            _ => format!("{text} = {evaluated:.PRINTED_PAIRS$}\n"),
        })
    }

    fn info(&self, info: Info) -> Result<String> {
        Ok(match info {
            Info::Locals | Info::Globals => self.variables(matches!(info, Info::Locals))?,
            Info::Stacks => state::stacks(self.machine()?, self.processor()?.program.symbols),
            Info::Frames => {
                let (machine, symbols) = (self.machine()?, self.processor()?.program.symbols);
                state::frames(symbols.frame_of_call(machine, self.level()?.call))
            }
            Info::Registers(None) if let Ok(machine) = self.machine() => {
                let cycles = counted(machine.cycles(), "cycle");
                format!("pc {}, after {cycles}\n", machine.address())
            }
            Info::Registers(ghost) => state::registers(self.ghost(ghost)?),
            Info::Memory(ghost) => state::memory(self.ghost(ghost)?),
            Info::Breakpoints => self.breakpoints.to_string(),
        })
    }

    fn locals(&self, level: &Level) -> Vec<Binding<'v>> {
        let map = self
            .processor
            .and_then(|processor| processor.program.symbols.source_map());
        let both = map.zip(self.machine().ok());
        both.map_or(Vec::new(), |(map, machine)| {
            symbols::locals(map, machine, level)
        })
    }

    /// A ghost's variables are all listed either way.
    fn variables(&self, are_local: bool) -> Result<String> {
        let Processor { program, core, .. } = self.processor()?;
        let line = |binding: Binding| format!("{binding:.LISTED_PAIRS$}\n");
        let text: String = match (core, program.symbols.source_map()) {
            (Core::Gcc(_), None) => bail!("machine code has no variables; try `info frames`"),
            (Core::Gcc(_), _) if are_local => {
                self.locals(&self.level()?).into_iter().map(line).collect()
            }
            (Core::Gcc(machine), Some(map)) => {
                let is_own =
                    |binding: &Binding| !map.sources().is_library(binding.definition.file());
                let globals = symbols::globals(map, machine).into_iter();
                globals.filter(is_own).map(line).collect()
            }
            (Core::Ghc(run), _) => {
                let assembly = program.ghost_assembly().into_iter();
                let variables = assembly.flat_map(|ghost| ghost.variables());
                let lines = variables.map(|variable| {
                    let bytes = run.processor().memory()[variable.addresses()].to_vec();
                    let (name, bytes) = (printable(variable.name()), Evaluated::Bytes(bytes));
                    format!("{name} = {bytes}\n")
                });
                lines.collect()
            }
        };
        Ok(if text.is_empty() {
            "No variables\n".into()
        } else {
            text
        })
    }

    fn machine(&self) -> Result<&'v Machine> {
        match &self.processor()?.core {
            Core::Gcc(machine) => Ok(machine),
            Core::Ghc(_) => bail!("a ghost has no stacks or frames; try `info registers`"),
        }
    }

    /// The ghost of that index, or else the stopped one.
    fn ghost(&self, index: Option<usize>) -> Result<&'v ghc::Processor> {
        let asked = index.map(|index| self.programs.ghost(index)).transpose()?;
        if let Some(Processor { player, core, .. }) = self.processor
            && let Core::Ghc(run) = core
            && asked.is_none_or(|asked| asked == *player)
        {
            return Ok(run.processor());
        }
        match (asked, self.game_state) {
            (Some(Player::Ghost(index)), Some(game_state)) => game_state
                .ghosts
                .get(index)
                .context("in a test, only the stopped ghost can be shown"),
            _ => bail!("no ghost is stopped; in a game, give one's index"),
        }
    }

    fn locate(&self, place: Option<&str>) -> Result<(Program<'a>, Site)> {
        let here = self.lookup_scope();
        let Some(text) = place else {
            return Ok((here.program, self.site()?));
        };
        let place = location::find(text, here, self.programs.all())?;
        Ok((place.program, place.sites[0]))
    }

    fn list(&self, place: Option<&str>) -> Result<String> {
        let (Program { symbols, .. }, site) = self.locate(place)?;
        let Some(span) = symbols.frames(site.address)[site.level].span else {
            bail!("there is no source here; try `list main` or `disassemble`");
        };
        let centre = symbols.line(span).number;
        let lines = (1..).zip(symbols.sources().text(span.file()).lines());
        let near = lines.filter(|&(number, _)| centre.abs_diff(number) <= CONTEXT);
        let row = |(number, line)| {
            let mark = marker(number == centre && place.is_none());
            format!("{mark}{number:>4}  {}", excerpt(line))
                .trim_end()
                .to_owned()
                + "\n"
        };
        Ok(near.map(row).collect())
    }

    fn disassemble(&self, place: Option<&str>) -> Result<String> {
        let (program, Site { address, .. }) = self.locate(place)?;
        let first = address.saturating_sub(if place.is_none() {
            CONTEXT as Address
        } else {
            0
        });
        let row = |listed: Address| {
            let mark = marker(listed == address && place.is_none());
            let frame = program.symbols.frames(listed)[0];
            let line = frame
                .span
                .map(|span| format!(" at {}", program.symbols.line(span)));
            let (text, line) = (program.instruction(listed)?, line.unwrap_or_default());
            Some(format!(
                "{mark}{listed:>4}  {text:<16} ; {}{line}\n",
                frame.function
            ))
        };
        Ok((first..=first.saturating_add(2 * CONTEXT as Address))
            .filter_map(row)
            .collect())
    }

    fn board(&self) -> Result<String> {
        let GameState { tick, world, .. } = self.game_state.context("only a game has a board")?;
        let mut text = maze::status(world, tick) + "\n";
        text += &maze::draw(world, self.colour, None);
        let ghosts = (0..).map(Player::Ghost).zip(world.ghosts().iter().copied());
        for (player, actor) in [(Player::LambdaMan, world.lambda_man())]
            .into_iter()
            .chain(ghosts)
        {
            let (at, way) = (actor.position, actor.direction);
            _ = writeln!(text, "{player} is at ({}, {}), facing {way}", at.x, at.y);
        }
        Ok(text)
    }
}

fn marker(is_here: bool) -> &'static str {
    if is_here { "=>" } else { "  " }
}
