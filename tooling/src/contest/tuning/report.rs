//! The ranking of a finished search, and the verdict on its winner.

use std::fmt::{self, Display};

use serde_json::{Map, Value, json};

use super::search::{Candidate, Search, gain, log_ratio};
use crate::contest::Comparison;
use crate::contest::table::Table;
use crate::text::{counted, printable, with_commas};

/// The table for people stops after this many settings.
const MAX_ROWS: usize = 20;

pub struct Report<'a> {
    pub search: &'a Search,
    /// The winner as A and the present values as B, on fresh maps.
    pub confirmation: Option<Comparison<'a>>,
    pub games: u64,
}

impl Report<'_> {
    /// Those that lasted longer come first. The present values follow those that beat them.
    fn ranking(&self) -> Vec<&Candidate> {
        let Search {
            present,
            challengers,
            side,
            ..
        } = self.search;
        let is_ahead = |other: &&Candidate| gain(other, present, *side) > 0.0;
        let mut ranking = Vec::from_iter(challengers);
        ranking.insert(challengers.iter().take_while(is_ahead).count(), present);
        ranking
    }

    fn ratio(&self, candidate: &Candidate) -> f64 {
        log_ratio(candidate, &self.search.present).exp()
    }

    /// The winner, if the fresh maps bear it out.
    fn better(&self) -> Option<&Candidate> {
        let is_confirmed = self.confirmation.as_ref()?.better() == Some(0);
        self.search.winner().filter(|_| is_confirmed)
    }

    pub fn json(&self) -> Value {
        let values = |candidate: &Candidate| -> Map<_, _> {
            let setting = candidate.setting.iter();
            setting
                .map(|constant| (constant.name.to_string(), constant.value.into()))
                .collect()
        };
        let ranking = self.ranking().into_iter().map(|candidate| {
            json!({
                "values": values(candidate),
                "maps": candidate.scores.len(),
                "ratio": self.ratio(candidate),
                "failed_moves": candidate.failed_moves,
            })
        });
        json!({
            "side": self.search.side,
            "games": self.games,
            "present": values(&self.search.present),
            "ranking": ranking.collect::<Value>(),
            "confirmation": self.confirmation.as_ref().map(Comparison::json),
            "better": self.better().map(values),
        })
    }
}

impl Display for Report<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (ranking, present) = (self.ranking(), &self.search.present);
        let describe = |candidate: &Candidate| printable(&Candidate::describe(&candidate.setting));
        let mut table = Table::new(["", "maps", self.search.side.verb(), "failed moves"]);
        for candidate in ranking.iter().take(MAX_ROWS) {
            let mark = if candidate.setting == present.setting {
                " (present)"
            } else {
                ""
            };
            let figures = [
                with_commas(candidate.scores.len() as u64),
                format!("{:.3}", self.ratio(candidate)),
                with_commas(candidate.failed_moves),
            ];
            table.add(&(describe(candidate) + mark), figures);
        }
        let (settings, games) = (
            counted(ranking.len() as u64, "setting"),
            counted(self.games, "game"),
        );
        write!(
            out,
            "{settings} in {games}; scores are ratios to the present values'\n\n{table}"
        )?;
        if ranking.len() > MAX_ROWS {
            writeln!(out, "and {} more", ranking.len() - MAX_ROWS)?;
        }
        let (Some(winner), Some(confirmation)) = (self.search.winner(), &self.confirmation) else {
            return writeln!(out, "\nNothing did better than the present values.");
        };
        let (maps, ratio) = (
            counted(confirmation.maps() as u64, "fresh map"),
            confirmation.describe_ratio("the present values"),
        );
        writeln!(out, "\nOn {maps}, {} {ratio}.", describe(winner))?;
        match self.better() {
            Some(_) => writeln!(out, "{} is better.", describe(winner)),
            None => writeln!(
                out,
                "Nothing is shown to be better than the present values."
            ),
        }
    }
}
