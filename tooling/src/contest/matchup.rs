//! One game of a tournament or a comparison.

use lambdaman_emulator::game::{Game, Outcome, Rules, Settings, World};
use xxhash_rust::xxh3::xxh3_128;

use super::named::{NamedBot, NamedMap, NamedTeam};
use super::results::{Ending, GameResult};

/// A game to be played.
#[derive(Clone, Copy)]
pub struct Matchup<'a> {
    pub map: &'a NamedMap,
    pub bot: &'a NamedBot,
    pub team: &'a NamedTeam,
}

impl Matchup<'_> {
    /// A hash of all that decides the game. Results files store it, so it must never change.
    pub fn key(self, rules: Rules) -> String {
        let map = self.map.fingerprint;
        let (bot, team) = (self.bot.fingerprint, self.team.fingerprint);
        let rules = match rules {
            Rules::Spec => "0",
            Rules::Reference => "1",
            other => &format!("{other:?}"),
        };
        let text = format!("{rules} {map:x} {bot:x} {team:x}");
        format!("{:032x}", xxh3_128(text.as_bytes()))
    }

    pub fn play(self, settings: Settings, key: &str) -> GameResult {
        let Self { map, bot, team } = self;
        let mut game = Game::new(&map.contents, &bot.contents, &team.contents, settings);
        let outcome = game.finish();
        let (world, statistics) = (game.world(), game.statistics());
        let ghost_runs = statistics.ghosts.iter().map(|ghost| ghost.longest_run);
        GameResult {
            map: map.name.clone(),
            lambdaman: bot.name.clone(),
            ghosts: team.name.clone(),
            outcome: outcome.to_string(),
            score: world.score(),
            lives: world.lives(),
            tick: world.tick(),
            cycles: statistics.cycles,
            failed_moves: statistics.failed_moves(),
            costliest_move: Some(statistics.costliest_move.map_or(0, |(_, cycles)| cycles)),
            costliest_ghost_move: Some(ghost_runs.max().unwrap_or(0).into()),
            key: key.into(),
            ending: None,
            command: None,
        }
    }

    /// A result of this game, which may have been stored under other names, as a report needs it.
    pub fn complete(self, stored: &GameResult, rules: Rules) -> GameResult {
        let Self { map, bot, team } = self;
        let ending = match stored.outcome == Outcome::Won.to_string() {
            true => Ending::Cleared,
            false if stored.tick == World::new(&map.contents, rules).time_limit() => {
                Ending::OutOfTime
            }
            false => Ending::Caught,
        };
        let rules = (rules == Rules::Reference).then(|| ["--rules", "reference"].map(String::from));
        let arguments = [
            &bot.play_arguments,
            &team.play_arguments,
            &map.play_arguments,
        ];
        let arguments: Option<Vec<_>> = arguments.into_iter().cloned().collect();
        let words = arguments.map(|arguments| {
            arguments
                .into_iter()
                .flatten()
                .chain(rules.into_iter().flatten())
        });
        GameResult {
            map: map.name.clone(),
            lambdaman: bot.name.clone(),
            ghosts: team.name.clone(),
            ending: Some(ending),
            command: words.map(|words| format!("lman play {}", shell_words::join(words))),
            ..stored.clone()
        }
    }
}
