//! The contest's round robin: which games it has, and what they are worth.
//!
//! Entries and maps go by their indices. Playing the games is left to the caller, who may spread
//! them over threads or machines.
//!
//! ```
//! use lambdaman_emulator::tournament::RoundRobin;
//!
//! let round_robin = RoundRobin::new(1, &[true, true, true]);
//! assert_eq!(round_robin.games().count(), 6);
//! let standings = round_robin.standings(|game| Some([500, 500, 10][game.lambda_man]));
//! assert_eq!(Vec::from_iter(standings.iter().map(|standing| standing.points())), [3, 3, 0]);
//! ```

use std::cmp::Ordering;

/// One game: an entry's Lambda-Man against another's ghosts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Pairing {
    /// The map.
    pub map: usize,
    /// The entry whose Lambda-Man plays.
    pub lambda_man: usize,
    /// The entry whose ghosts play.
    pub ghosts: usize,
}

/// How an entry's matches went. A match is two games on one map, with the sides swapped.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Standing {
    /// Matches in which it scored more, or that its opponent forfeited.
    pub won: u64,
    /// Matches with equal scores.
    pub drawn: u64,
    /// Matches in which it scored less, or that it forfeited.
    pub lost: u64,
}

impl Standing {
    /// Two for a win and one for a draw.
    pub fn points(self) -> u64 {
        2 * self.won + self.drawn
    }
}

/// A match between each two entries on each map.
#[derive(Clone, Debug)]
pub struct RoundRobin {
    maps: usize,
    can_play: Vec<bool>,
}

impl RoundRobin {
    /// `can_play` has an item for each entry. One that cannot play forfeits all its matches.
    pub fn new(maps: usize, can_play: &[bool]) -> Self {
        Self {
            maps,
            can_play: can_play.into(),
        }
    }

    /// The games to be played, by map, then Lambda-Man, then ghosts.
    pub fn games(&self) -> impl Iterator<Item = Pairing> {
        self.pairings()
            .filter(|game| self.can_play[game.lambda_man] && self.can_play[game.ghosts])
    }

    /// A standing for each entry, in their order. A match that lacks a `score` does not count.
    pub fn standings(&self, score: impl Fn(Pairing) -> Option<u64>) -> Vec<Standing> {
        let mut standings = vec![Standing::default(); self.can_play.len()];
        for game in self.pairings() {
            let standing = &mut standings[game.lambda_man];
            match self.verdict(game, &score) {
                Some(Ordering::Greater) => standing.won += 1,
                Some(Ordering::Equal) => standing.drawn += 1,
                Some(Ordering::Less) => standing.lost += 1,
                None => {}
            }
        }
        standings
    }

    /// How the match of this game went for its Lambda-Man.
    fn verdict(&self, game: Pairing, score: impl Fn(Pairing) -> Option<u64>) -> Option<Ordering> {
        let rematch = Pairing {
            lambda_man: game.ghosts,
            ghosts: game.lambda_man,
            ..game
        };
        match (self.can_play[game.lambda_man], self.can_play[game.ghosts]) {
            (true, true) => Some(score(game)?.cmp(&score(rematch)?)),
            (true, false) => Some(Ordering::Greater),
            (false, _) => Some(Ordering::Less),
        }
    }

    fn pairings(&self) -> impl Iterator<Item = Pairing> {
        let entries = self.can_play.len();
        let all = (0..self.maps * entries * entries).map(move |index| Pairing {
            map: index / entries / entries,
            lambda_man: index / entries % entries,
            ghosts: index % entries,
        });
        all.filter(|game| game.lambda_man != game.ghosts)
    }
}
