//! The programs under the debugger, and the players who run them.

use std::fmt::{self, Display};

use anyhow::{Result, bail};
use lambdaman_compiler::{GhostAssembly, Span};
use lambdaman_emulator::gcc::Instruction::Ldc;
use lambdaman_emulator::gcc::{self, Address};
use rustc_hash::FxHashSet;

use crate::load::{Ghost, LambdaMan};
use crate::subject::Subject;
use crate::symbols::{Frame, Symbols};

/// Whoever has a processor. Apart from a game there is only Lambda-Man's.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) enum Player {
    #[default]
    LambdaMan,
    Ghost(usize),
}

#[derive(Clone, Copy)]
pub(super) struct Program<'a> {
    /// 0 for Lambda-Man's, and from 1 for the ghosts'.
    pub(super) index: usize,
    pub(super) symbols: &'a Symbols<'a>,
    pub(super) code: Code<'a>,
    prologues: &'a Prologues,
}

#[derive(Clone, Copy)]
pub(super) enum Code<'a> {
    Gcc(&'a [gcc::Instruction]),
    Ghc(&'a Ghost),
}

pub(super) struct Programs<'a> {
    all: Vec<Program<'a>>,
    /// How many the map has.
    ghosts: usize,
}

/// The instructions of unoptimised code that copy a function's arguments to their variables.
pub(super) struct Prologues(FxHashSet<Address>);

impl Prologues {
    pub(super) fn new(lambda_man: &LambdaMan) -> Self {
        let Some(map) = lambda_man.source_map() else {
            return Self(FxHashSet::default());
        };
        let code = lambda_man.program.instructions();
        let names: FxHashSet<_> = map.names().map(|name| name.definition).collect();
        let is_prologue = |&address: &Address| {
            let frame = map.frames(address).next();
            let span = frame.and_then(|frame| frame.span);
            // A variable that starts as a constant is no parameter.
            let is_constant = matches!(code.get(address as usize), None | Some(Ldc(_)));
            span.is_some_and(|span| names.contains(&span))
                && (!is_constant || span == frame.and_then(|frame| frame.definition))
        };
        let prologue = |(entry, _)| (entry..Address::MAX).take_while(is_prologue);
        Self(map.entries().flat_map(prologue).collect())
    }
}

impl<'a> Programs<'a> {
    pub(super) fn new(
        subject: &'a Subject,
        symbols: &'a [Symbols<'a>],
        prologues: &'a Prologues,
    ) -> Self {
        let (programs, ghosts) = match subject {
            Subject::Run(_) => (&[][..], 0),
            Subject::Game(setup) => (&setup.ghosts[..], setup.map.ghost_starts().len()),
        };
        let lambda_man = Code::Gcc(subject.lambda_man().program.instructions());
        let codes = std::iter::once(lambda_man).chain(programs.iter().map(Code::Ghc));
        let program = |(index, (code, symbols))| Program {
            index,
            symbols,
            code,
            prologues,
        };
        let all = codes.zip(symbols).enumerate().map(program).collect();
        Self { all, ghosts }
    }

    pub(super) fn all(&self) -> &[Program<'a>] {
        &self.all
    }

    pub(super) fn of(&self, player: Player) -> Program<'a> {
        match player {
            Player::LambdaMan => self.all[0],
            Player::Ghost(ghost) => self.all[1 + ghost % (self.all.len() - 1)],
        }
    }

    pub(super) fn ghost(&self, index: usize) -> Result<Player> {
        match self.ghosts {
            count if index < count => Ok(Player::Ghost(index)),
            0 => bail!("there are no ghosts"),
            count => bail!("there is no ghost {index}; the last is {}", count - 1),
        }
    }
}

impl<'a> Program<'a> {
    pub(super) fn addresses(&self) -> std::ops::Range<Address> {
        let length = match self.code {
            Code::Gcc(code) => code.len(),
            Code::Ghc(ghost) => ghost.program.instructions().len(),
        };
        0..length as Address
    }

    /// The text of an instruction.
    pub(super) fn instruction(&self, address: Address) -> Option<String> {
        let address = address as usize;
        Some(match self.code {
            Code::Gcc(code) => code.get(address)?.to_string(),
            Code::Ghc(ghost) => ghost.program.instructions().get(address)?.to_string(),
        })
    }

    pub(super) fn ghost_assembly(&self) -> Option<&'a GhostAssembly> {
        match self.code {
            Code::Gcc(_) => None,
            Code::Ghc(ghost) => ghost.source.as_ref().map(|(_, assembly)| assembly),
        }
    }

    /// An instruction's frames, innermost first, unless it is no place to stop: the compiler's own
    /// code, and a function's before its parameters are in their slots.
    pub(super) fn source(&self, address: Address) -> Option<Vec<Frame<'a>>> {
        let frames = self.symbols.frames(address);
        let Frame { function, span, .. } = frames[0];
        let is_prologue = |span: Span| Some(span) == function.definition;
        match self.symbols {
            Symbols::Compiled(_) if span.is_none_or(is_prologue) => None,
            Symbols::Compiled(_) if self.prologues.0.contains(&address) => None,
            _ => Some(frames),
        }
    }
}

impl Display for Player {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::LambdaMan => out.write_str("Lambda-Man"),
            Self::Ghost(index) => write!(out, "ghost {index}"),
        }
    }
}
