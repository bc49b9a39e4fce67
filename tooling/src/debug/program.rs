//! The programs under the debugger, and the players who run them.

use std::fmt::{self, Display};

use anyhow::{Result, bail};
use lambdaman_compiler::{GhostAssembly, SourceRecursion, SourceStatements};
use lambdaman_emulator::gcc::{self, Address};

use crate::program::Ghost;
use crate::setup::Target;
use crate::symbols::{Frame, Symbols};

/// Lambda-Man or a ghost. A run outside a game counts as Lambda-Man's.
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
    /// Only compiled code has them.
    pub(super) statements: Option<&'a SourceStatements>,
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

impl<'a> Programs<'a> {
    pub(super) fn new(
        target: &'a Target,
        symbols: &'a [Symbols<'a>],
        statements: Option<&'a SourceStatements>,
    ) -> Self {
        let (programs, ghosts) = match target {
            Target::Run(_) => (&[][..], 0),
            Target::Game(setup) => (&setup.ghosts[..], setup.map.ghost_starts().len()),
        };
        let lambda_man = Code::Gcc(target.lambda_man().program.instructions());
        let codes = std::iter::once(lambda_man).chain(programs.iter().map(Code::Ghc));
        let program = |(index, (code, symbols))| Program {
            index,
            symbols,
            code,
            statements: statements.filter(|_| index == 0),
        };
        let all = codes.zip(symbols).enumerate().map(program).collect();
        Self { all, ghosts }
    }

    pub(super) fn all(&self) -> &[Program<'a>] {
        &self.all
    }

    /// For a ghost's test, in which Lambda-Man has no program and any ghost may be chosen.
    pub(super) fn of_ghost(ghost: &'a Ghost, symbols: &'a Symbols<'a>) -> Self {
        let program = Program {
            index: 1,
            symbols,
            code: Code::Ghc(ghost),
            statements: None,
        };
        Self {
            all: vec![program],
            ghosts: usize::from(u8::MAX) + 1,
        }
    }

    pub(super) fn has_lambda_man(&self) -> bool {
        self.all[0].index == 0
    }

    pub(super) fn of(&self, player: Player) -> Program<'a> {
        match player {
            _ if self.all.len() == 1 => self.all[0],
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
            Code::Ghc(ghost) => Some(&ghost.assembly),
        }
    }

    /// Which copy of an unrolled loop's body a frame is in, if any.
    pub(super) fn round(&self, address: Address, level: usize) -> Option<usize> {
        self.symbols.source_map()?.round(address, level)
    }

    /// What the optimiser has made of the recursion of a frame's function.
    pub(super) fn recursion(&self, frame: &Frame) -> Option<SourceRecursion> {
        let map = self.symbols.source_map()?;
        map.recursion(frame.function.definition?)
    }

    /// An instruction's frames, innermost first, if it is a stopping point of the innermost.
    pub(super) fn source(&self, address: Address) -> Option<Vec<Frame<'a>>> {
        let stop = self
            .statements
            .and_then(|statements| statements.stops.get(address as usize));
        stop.is_none_or(|&level| level == Some(0))
            .then(|| self.symbols.frames(address))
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
