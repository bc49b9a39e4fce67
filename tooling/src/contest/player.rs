//! One side of a game, for commands that treat bots and ghosts alike.

use anyhow::Result;
use lambdaman_compiler::Options;

use super::{Matchup, NamedBot, NamedMap, NamedTeam, Side};
use crate::program::{Ghost, LambdaMan, Warn};
use crate::source::ProgramSource;

pub enum Player {
    Bot(NamedBot),
    Team(NamedTeam),
}

impl Player {
    /// A bot has one program, and a team up to four.
    pub fn build(side: Side, name: &str, programs: &[ProgramSource], warn: Warn) -> Result<Self> {
        Ok(match side {
            Side::Lambdaman => Self::Bot(NamedBot::build(name, &programs[0], warn)?),
            Side::Ghosts => Self::Team(NamedTeam::build(name, programs, warn)?),
        })
    }

    pub fn played_with(self, arguments: Vec<String>) -> Self {
        match self {
            Self::Bot(bot) => Self::Bot(bot.played_with(arguments)),
            Self::Team(team) => Self::Team(team.played_with(arguments)),
        }
    }

    /// Its games, by map and then by opponent. The opponents must be of the other side.
    pub fn games<'a>(
        &'a self,
        opponents: &'a [Self],
        maps: &'a [NamedMap],
    ) -> impl Iterator<Item = Matchup<'a>> {
        maps.iter().flat_map(move |map| {
            opponents
                .iter()
                .map(move |opponent| match (self, opponent) {
                    (Self::Bot(bot), Self::Team(team)) | (Self::Team(team), Self::Bot(bot)) => {
                        Matchup { map, bot, team }
                    }
                    _ => unreachable!("opponents are built for the other side"),
                })
        })
    }
}

impl NamedBot {
    pub fn build(name: &str, source: &ProgramSource, warn: Warn) -> Result<Self> {
        let bot = LambdaMan::build(source, &Options::default(), warn)?;
        Ok(Self::new(name, bot.program))
    }
}

impl NamedTeam {
    pub fn build(name: &str, sources: &[ProgramSource], warn: Warn) -> Result<Self> {
        let programs = sources
            .iter()
            .map(|source| Ok(Ghost::build(source, warn)?.program));
        Ok(Self::new(name, programs.collect::<Result<_>>()?))
    }
}
