//! Parses a line that was typed at the prompt. `help.rs` says what each command does.

use std::str::{FromStr, SplitWhitespace};

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::help::{COMMANDS, INFO_COMMANDS, Usage, help};
use super::stepping::StepKind;

pub(super) enum Command {
    /// The words of a location and a condition.
    Break(Vec<String>),
    /// The words of an expression.
    Watch(Vec<String>),
    /// The numbers of the breakpoints.
    Delete(Vec<usize>),
    Resume(Resume),
    Run,
    Start,
    /// A number of moves.
    Back(u64),
    Frame(Option<usize>),
    Up(usize),
    Down(usize),
    Show(Show),
    Help(String),
    Quit,
}

/// The commands that let the program go on. Most say how many times, which is at least once.
#[derive(Clone, Copy)]
pub(super) enum Resume {
    Continue(u32),
    Step(StepKind, u32),
    Move(u32),
    /// The index of a ghost.
    Ghost(usize),
    Lambdaman,
}

/// The commands that change nothing.
pub(super) enum Show {
    Backtrace { full: bool },
    Print { full: bool, words: Vec<String> },
    Info(Info),
    List(Option<String>),
    Disassemble(Option<String>),
    Board,
}

/// `Registers` and `Memory` may name a ghost.
#[derive(Clone, Copy)]
pub(super) enum Info {
    Locals,
    Globals,
    Stacks,
    Frames,
    Registers(Option<usize>),
    Memory(Option<usize>),
    Breakpoints,
}

pub(super) fn parse(line: &str) -> Result<Command> {
    let mut parser = Parser(line.split_whitespace());
    let command = parser.command().and_then(|command| match parser.0.next() {
        Some(word) => bail!("unexpected argument '{word}'"),
        None => Ok(command),
    });
    command.map_err(|error| anyhow!("{error}; try `help`"))
}

/// The words that have not been read yet.
struct Parser<'a>(SplitWhitespace<'a>);

impl Parser<'_> {
    fn command(&mut self) -> Result<Command> {
        let word = self.0.next().unwrap_or_default();
        Ok(match Usage::find(COMMANDS, word)?.name() {
            "break" => Command::Break(self.rest()?),
            "watch" => Command::Watch(self.rest()?),
            "delete" => Command::Delete(self.rest()?),
            "continue" => Command::Resume(Resume::Continue(self.count()?)),
            "step" => self.step(StepKind::Step)?,
            "next" => self.step(StepKind::Next)?,
            "stepi" => self.step(StepKind::Instruction)?,
            "nexti" => self.step(StepKind::NextInstruction)?,
            "finish" => Command::Resume(Resume::Step(StepKind::Finish, 1)),
            "move" => Command::Resume(Resume::Move(self.count()?)),
            "ghost" => Command::Resume(Resume::Ghost(
                self.optional()?.context("`ghost` needs an index")?,
            )),
            "lambdaman" => Command::Resume(Resume::Lambdaman),
            "run" => Command::Run,
            "start" => Command::Start,
            "back" => Command::Back(self.optional()?.unwrap_or(1)),
            "frame" => Command::Frame(self.optional()?),
            "up" => Command::Up(self.optional()?.unwrap_or(1)),
            "down" => Command::Down(self.optional()?.unwrap_or(1)),
            "backtrace" => Command::Show(Show::Backtrace {
                full: self.flag("full"),
            }),
            "print" => {
                let (full, words) = (self.flag("--full"), self.rest()?);
                ensure!(!words.is_empty(), "`print` needs an expression");
                Command::Show(Show::Print { full, words })
            }
            "info" => self.info()?,
            "list" => Command::Show(Show::List(self.optional()?)),
            "disassemble" => Command::Show(Show::Disassemble(self.optional()?)),
            "board" => Command::Show(Show::Board),
            "quit" => Command::Quit,
            _ => Command::Help(help(&Vec::from_iter(&mut self.0))?),
        })
    }

    fn step(&mut self, kind: StepKind) -> Result<Command> {
        Ok(Command::Resume(Resume::Step(kind, self.count()?)))
    }

    fn info(&mut self) -> Result<Command> {
        let word = self.0.next().unwrap_or("help");
        let info = match Usage::find(INFO_COMMANDS, word)?.name() {
            "locals" => Info::Locals,
            "globals" => Info::Globals,
            "stacks" => Info::Stacks,
            "frames" => Info::Frames,
            "registers" => Info::Registers(self.optional()?),
            "memory" => Info::Memory(self.optional()?),
            "breakpoints" => Info::Breakpoints,
            _ => {
                let words: Vec<_> = ["info"].into_iter().chain(&mut self.0).collect();
                return Ok(Command::Help(help(&words)?));
            }
        };
        Ok(Command::Show(Show::Info(info)))
    }

    fn optional<T: FromStr>(&mut self) -> Result<Option<T>> {
        let parse = |word: &str| {
            word.parse()
                .map_err(|_| anyhow!("invalid value '{word}' for a number"))
        };
        self.0.next().map(parse).transpose()
    }

    fn rest<T: FromStr>(&mut self) -> Result<Vec<T>> {
        std::iter::from_fn(|| self.optional().transpose()).collect()
    }

    fn count(&mut self) -> Result<u32> {
        let times = self.optional()?.unwrap_or(1);
        ensure!(times > 0, "invalid value '0' for a number of times");
        Ok(times)
    }

    /// Reads the next word if it is this one.
    fn flag(&mut self, word: &str) -> bool {
        self.0.clone().next() == Some(word) && self.0.next().is_some()
    }
}
