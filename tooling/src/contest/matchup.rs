//! One game of a tournament or a comparison.

use lambdaman_emulator::game::{Game, Rules, Settings};
use xxhash_rust::xxh3::xxh3_128;

use super::contender::{Board, Bot, Team};
use super::results::Record;

/// A game to be played.
#[derive(Clone, Copy)]
pub struct Fixture<'a> {
    pub board: &'a Board,
    pub bot: &'a Bot,
    pub team: &'a Team,
}

impl Fixture<'_> {
    /// A hash of all that decides the game. Results files store it, so it must never change.
    pub fn key(self, rules: Rules) -> String {
        let Self { board, bot, team } = self;
        let [map, bot, team] = [board.fingerprint, bot.fingerprint, team.fingerprint];
        let rules = match rules {
            Rules::Spec => "0",
            Rules::Reference => "1",
            other => &format!("{other:?}"),
        };
        let text = format!("{rules} {map:x} {bot:x} {team:x}");
        format!("{:032x}", xxh3_128(text.as_bytes()))
    }

    pub fn play(self, settings: Settings, key: &str) -> Record {
        let Self { board, bot, team } = self;
        let mut game = Game::new(&board.contents, &bot.contents, &team.contents, settings);
        let outcome = game.finish();
        let (world, statistics) = (game.world(), game.statistics());
        Record {
            map: board.name.clone(),
            lambdaman: bot.name.clone(),
            ghosts: team.name.clone(),
            outcome: outcome.to_string(),
            score: world.score(),
            lives: world.lives(),
            tick: world.tick(),
            cycles: statistics.cycles,
            failed_moves: statistics.failed_moves(),
            key: key.into(),
        }
    }
}
