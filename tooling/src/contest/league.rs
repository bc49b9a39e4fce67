//! A tournament's games, summed up as standings and scores.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt;

use lambdaman_emulator::tournament::{Pairing, RoundRobin, Standing};
use serde_json::{Value, json};

use super::Side;
use super::named::{Entry, NamedMap};
use super::results::{GameResult, highest};
use super::table::Table;
use crate::text::{counted, printable, with_commas};

/// The text lists the matches only up to this many.
const MAX_LISTED_MATCHES: usize = 30;

/// The two games of a pair of entries on one map. In each, one of them is Lambda-Man.
pub(super) struct Match<'a> {
    pub(super) map: usize,
    /// The winner's first.
    pub(super) games: [&'a GameResult; 2],
}

impl Match<'_> {
    pub(super) fn winner(&self) -> Option<&str> {
        let [first, second] = self.games;
        (first.score > second.score).then_some(&first.lambdaman)
    }

    /// "alice beats bob".
    pub(super) fn result(&self) -> String {
        let verb = if self.winner().is_some() {
            "beats"
        } else {
            "draws with"
        };
        format!(
            "{} {verb} {}",
            self.games[0].lambdaman, self.games[1].lambdaman
        )
    }
}

pub struct League<'a> {
    pub(super) entries: &'a [Entry],
    pub(super) maps: &'a [NamedMap],
    games: BTreeMap<Pairing, GameResult>,
    /// How many games the whole tournament has; a shard plays fewer.
    scheduled: usize,
    /// The entries' indices, best first. Those with equal points are listed by name.
    ranking: Vec<(usize, Standing)>,
}

impl<'a> League<'a> {
    pub fn new(
        entries: &'a [Entry],
        maps: &'a [NamedMap],
        round_robin: &RoundRobin,
        games: BTreeMap<Pairing, GameResult>,
    ) -> Self {
        let standings = round_robin.standings(|game| Some(games.get(&game)?.score));
        let mut ranking: Vec<_> = standings.into_iter().enumerate().collect();
        ranking.sort_by_key(|&(index, standing)| {
            let Entry { name, sides } = &entries[index];
            (Reverse(standing.points()), sides.is_err(), name)
        });
        Self {
            entries,
            maps,
            games,
            scheduled: round_robin.games().count(),
            ranking,
        }
    }

    pub fn json(&self) -> Value {
        let standings = self.ranking.iter().map(|&(index, standing)| {
            let entry = &self.entries[index];
            json!({
                "name": entry.name,
                "place": self.place(standing),
                "points": standing.points(),
                "won": standing.won,
                "drawn": standing.drawn,
                "lost": standing.lost,
                "costliest_move": self.costliest_move(index),
                "costliest_ghost_move": self.costliest_ghost_move(index),
                "forfeit": entry.sides.as_ref().err(),
            })
        });
        let matches = self.matches().map(|played| {
            json!({
                "map": self.maps[played.map].name,
                "entries": played.games.map(|game| &game.lambdaman),
                "scores": played.games.map(|game| game.score),
                "winner": played.winner(),
            })
        });
        json!({
            "standings": standings.collect::<Value>(),
            "matches": matches.collect::<Value>(),
            "games": Vec::from_iter(self.games.values()),
            "complete": self.games.len() == self.scheduled,
        })
    }

    /// Those of which both games have been played, by map.
    pub(super) fn matches(&self) -> impl Iterator<Item = Match<'_>> {
        self.games.iter().filter_map(|(&game, first)| {
            let swapped = Pairing {
                lambda_man: game.ghosts,
                ghosts: game.lambda_man,
                ..game
            };
            let mut games = [first, self.games.get(&swapped).filter(|_| game < swapped)?];
            games.sort_by_key(|game| Reverse(game.score));
            Some(Match {
                map: game.map,
                games,
            })
        })
    }

    fn write_matches(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if (1..=MAX_LISTED_MATCHES).contains(&self.matches().count()) {
            let mut table = Table::new(["match", "first's game", "second's game"]);
            for played in self.matches() {
                let name = format!("{}: {}", self.maps[played.map].name, played.result());
                table.add(&name, played.games.map(GameResult::score_and_ending));
            }
            write!(out, "\n{table}")?;
        }
        writeln!(
            out,
            "\n--games lists every game, with the command that plays it again."
        )
    }

    /// "12 games on 2 maps".
    pub(super) fn games_and_maps(&self) -> String {
        let games = counted(self.scheduled as u64, "game");
        let maps = counted(self.maps.len() as u64, "map");
        match self.games.len() {
            played if played < self.scheduled => format!("{played} of {games} on {maps}"),
            _ => format!("{games} on {maps}"),
        }
    }

    pub(super) fn standings(&self) -> Table {
        let mut table = Table::new([
            "entry",
            "points",
            "won",
            "drawn",
            "lost",
            Side::Lambdaman.mean_heading(),
            Side::Ghosts.mean_heading(),
            "failed moves",
            "costliest move",
            "of a ghost",
        ]);
        for &(index, standing) in &self.ranking {
            let own = || self.games_where(move |game| game.lambda_man == index);
            let figures = [
                with_commas(standing.points()),
                with_commas(standing.won),
                with_commas(standing.drawn),
                with_commas(standing.lost),
                figure_text(mean(own())),
                figure_text(mean(self.games_where(|game| game.ghosts == index))),
                with_commas(own().map(|record| record.failed_moves).sum()),
                figure_text(self.costliest_move(index)),
                figure_text(self.costliest_ghost_move(index)),
            ];
            table.add(&self.label(self.place(standing), index), figures);
        }
        table
    }

    fn costliest_move(&self, entry: usize) -> Option<u64> {
        let games = self.games_where(|game| game.lambda_man == entry);
        highest(games, |game| game.costliest_move)
    }

    fn costliest_ghost_move(&self, entry: usize) -> Option<u64> {
        let games = self.games_where(|game| game.ghosts == entry);
        highest(games, |game| game.costliest_ghost_move)
    }

    /// Entries with equal points share a place, and the places after it are skipped: 1, 1, 3.
    fn place(&self, standing: Standing) -> usize {
        1 + (self.ranking).partition_point(|(_, other)| other.points() > standing.points())
    }

    /// The entries that played, best first, each with its place.
    pub(super) fn players(&self) -> impl Iterator<Item = (usize, usize)> {
        let places = self.ranking.iter();
        let places = places.map(|&(index, standing)| (self.place(standing), index));
        places.filter(|&(_, index)| self.entries[index].sides.is_ok())
    }

    /// For each of the [`players`](Self::players), its Lambda-Man's mean score against the ghosts
    /// of each, on one map or on all.
    pub(super) fn scores(&self, map: Option<usize>) -> Vec<Vec<Option<u64>>> {
        let maps = map.map_or(0..self.maps.len(), |map| map..map + 1);
        let cell = |lambda_man, ghosts| {
            mean(maps.clone().filter_map(|map| {
                self.games.get(&Pairing {
                    map,
                    lambda_man,
                    ghosts,
                })
            }))
        };
        let row = |(_, bot)| self.players().map(|(_, team)| cell(bot, team)).collect();
        self.players().map(row).collect()
    }

    pub(super) fn forfeits(&self) -> impl Iterator<Item = (&str, &str)> {
        let entries = self.entries.iter();
        entries.filter_map(|entry| Some((&*entry.name, &**entry.sides.as_ref().err()?)))
    }

    /// An entry's name, after its place.
    fn label(&self, place: impl fmt::Display, index: usize) -> String {
        let digits = self.ranking.len().to_string().len();
        format!("{place:>digits$} {}", self.entries[index].name)
    }

    fn games_where(&self, keep: impl Fn(&Pairing) -> bool) -> impl Iterator<Item = &GameResult> {
        let games = self.games.iter().filter(move |(game, _)| keep(game));
        games.map(|(_, record)| record)
    }

    /// Columns go by place, since names would make them too wide. Entries that share the first place
    /// are 1.1 and 1.2 here.
    fn matrix(&self) -> Table {
        let players: Vec<_> = self.players().collect();
        let mut keys = Vec::new();
        for tied in players.chunk_by(|one, next| one.0 == next.0) {
            match tied {
                [(place, _)] => keys.push(place.to_string()),
                _ => keys.extend((1..=tied.len()).map(|number| format!("{}.{number}", tied[0].0))),
            }
        }
        let mut table = Table::new(std::iter::once(String::new()).chain(keys.clone()));
        for ((key, &(_, index)), scores) in keys.iter().zip(&players).zip(self.scores(None)) {
            table.add(&self.label(key, index), scores.into_iter().map(figure_text));
        }
        table
    }
}

impl fmt::Display for League<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}\n\n{}", self.games_and_maps(), self.standings())?;
        if !self.games.is_empty() {
            let title = "Mean score of each row's Lambda-Man against each column's ghosts";
            write!(out, "\n{title}\n{}", self.matrix())?;
            self.write_matches(out)?;
        }
        self.forfeits().try_for_each(|(name, reason)| {
            let text = format!("{} forfeits: {reason}", printable(name));
            let lines: Vec<_> = text.lines().map(printable).collect();
            writeln!(out, "\n{}", lines.join("\n"))
        })
    }
}

fn mean<'a>(records: impl Iterator<Item = &'a GameResult>) -> Option<u64> {
    let add = |(sum, count), record: &GameResult| (sum + u128::from(record.score), count + 1);
    let (sum, count) = records.fold((0, 0), add);
    Some((sum + count / 2).checked_div(count)? as u64)
}

pub(super) fn figure_text(figure: Option<u64>) -> String {
    figure.map_or("-".into(), with_commas)
}
