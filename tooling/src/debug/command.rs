//! Parses a line that was typed at the prompt. `help.rs` says what each command does.

use std::str::{FromStr, SplitWhitespace};

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::help::{COMMANDS, INFO_COMMANDS, Usage, help};

pub(super) enum Command {
    Break { words: Vec<String> },
    Delete { numbers: Vec<usize> },
    Resume(Resume),
    Run,
    Start,
    Back { moves: u64 },
    Frame { number: Option<usize> },
    Up { levels: usize },
    Down { levels: usize },
    Show(Show),
    Help(String),
    Quit,
}

/// The commands that let the program go on.
#[derive(Clone, Copy)]
pub(super) enum Resume {
    Continue(Count),
    Step(Count),
    Next(Count),
    Stepi(Count),
    Nexti(Count),
    Finish,
    Move(Count),
    Ghost { index: usize },
    Lambdaman,
}

/// How many times to repeat a command: at least once.
#[derive(Clone, Copy)]
pub(super) struct Count {
    pub(super) times: u32,
}

/// The commands that change nothing.
pub(super) enum Show {
    Backtrace { full: bool },
    Print { full: bool, words: Vec<String> },
    Info(Info),
    List { place: Option<String> },
    Disassemble { place: Option<String> },
    Board,
}

#[derive(Clone, Copy)]
pub(super) enum Info {
    Locals,
    Globals,
    Stacks,
    Frames,
    Registers { ghost: Option<usize> },
    Memory { ghost: Option<usize> },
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
            "break" => Command::Break {
                words: self.rest()?,
            },
            "delete" => Command::Delete {
                numbers: self.rest()?,
            },
            "continue" => Command::Resume(Resume::Continue(self.count()?)),
            "step" => Command::Resume(Resume::Step(self.count()?)),
            "next" => Command::Resume(Resume::Next(self.count()?)),
            "stepi" => Command::Resume(Resume::Stepi(self.count()?)),
            "nexti" => Command::Resume(Resume::Nexti(self.count()?)),
            "finish" => Command::Resume(Resume::Finish),
            "move" => Command::Resume(Resume::Move(self.count()?)),
            "ghost" => Command::Resume(Resume::Ghost {
                index: self.optional()?.context("`ghost` needs an index")?,
            }),
            "lambdaman" => Command::Resume(Resume::Lambdaman),
            "run" => Command::Run,
            "start" => Command::Start,
            "back" => Command::Back {
                moves: self.optional()?.unwrap_or(1),
            },
            "frame" => Command::Frame {
                number: self.optional()?,
            },
            "up" => Command::Up {
                levels: self.optional()?.unwrap_or(1),
            },
            "down" => Command::Down {
                levels: self.optional()?.unwrap_or(1),
            },
            "backtrace" => Command::Show(Show::Backtrace {
                full: self.flag("full"),
            }),
            "print" => {
                let (full, words) = (self.flag("--full"), self.rest()?);
                ensure!(!words.is_empty(), "`print` needs an expression");
                Command::Show(Show::Print { full, words })
            }
            "info" => self.info()?,
            "list" => Command::Show(Show::List {
                place: self.optional()?,
            }),
            "disassemble" => Command::Show(Show::Disassemble {
                place: self.optional()?,
            }),
            "board" => Command::Show(Show::Board),
            "quit" => Command::Quit,
            _ => Command::Help(help(&Vec::from_iter(&mut self.0))?),
        })
    }

    fn info(&mut self) -> Result<Command> {
        let word = self.0.next().unwrap_or("help");
        let info = match Usage::find(INFO_COMMANDS, word)?.name() {
            "locals" => Info::Locals,
            "globals" => Info::Globals,
            "stacks" => Info::Stacks,
            "frames" => Info::Frames,
            "registers" => Info::Registers {
                ghost: self.optional()?,
            },
            "memory" => Info::Memory {
                ghost: self.optional()?,
            },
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

    fn count(&mut self) -> Result<Count> {
        let times = self.optional()?.unwrap_or(1);
        ensure!(times > 0, "invalid value '0' for a number of times");
        Ok(Count { times })
    }

    /// Reads the next word if it is this one.
    fn flag(&mut self, word: &str) -> bool {
        self.0.clone().next() == Some(word) && self.0.next().is_some()
    }
}
