//! One search of one board, natively or by the sample.

use std::time::{Duration, Instant};

use anyhow::Result;
use lambdaman_emulator::gcc::Program;
use lambdaman_solvers::rush::{Board, Metric, Search, Slide};
use lambdaman_tooling::text::with_commas;
use serde_json::json;

use crate::commands::solve::sample::{self, SampleRun};

#[derive(Clone, Copy, Default, PartialEq, serde::Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub(super) enum SearchName {
    /// Breadth-first search
    #[default]
    Bfs,
    /// A*, guided by the vehicles that block the red car
    Astar,
}

pub(super) struct SearchResult {
    pub(super) solution: Option<Vec<Slide>>,
    pub(super) states: usize,
    pub(super) cycles: Option<u64>,
    search: SearchName,
    time: Duration,
}

impl SearchResult {
    pub(super) fn to_line(&self) -> String {
        let name = match self.search {
            SearchName::Bfs => "breadth-first",
            SearchName::Astar => "A*",
        };
        let states = with_commas(self.states as u64);
        let milliseconds = self.time.as_secs_f64() * 1e3;
        format!("  {name:<13} {states:>9} states {milliseconds:>10.3} ms\n")
    }

    pub(super) fn to_json(&self) -> serde_json::Value {
        json!({"search": self.search, "states": self.states, "seconds": self.time.as_secs_f64()})
    }
}

pub(super) fn attempt(
    board: &Board,
    search: SearchName,
    fewest: Metric,
    sample: Option<&Program>,
) -> Result<SearchResult> {
    let started = Instant::now();
    let mut run = sample.map(SampleRun::new);
    let (solution, states) = match &mut run {
        Some(run) => search_by_sample(run, board, search, fewest)?,
        None => search_natively(board, search, fewest),
    };
    Ok(SearchResult {
        solution,
        states,
        cycles: run.map(|run| run.cycles),
        search,
        time: started.elapsed(),
    })
}

/// A solution if there is one, and the number of positions met.
type Found = (Option<Vec<Slide>>, usize);

fn search_natively(board: &Board, search: SearchName, fewest: Metric) -> Found {
    let search = match search {
        SearchName::Bfs => Search::BreadthFirst,
        SearchName::Astar => Search::AStar,
    };
    let outcome = board.solve(search, fewest);
    (outcome.solution, outcome.states)
}

fn search_by_sample(
    run: &mut SampleRun,
    board: &Board,
    search: SearchName,
    fewest: Metric,
) -> Result<Found> {
    let cells = run.string(&board.to_string().replace('\n', ""));
    let reach = if fewest == Metric::Steps { 1 } else { 4 };
    let is_guided = i32::from(search == SearchName::Astar);
    let red_car = board.red_car() as i32;
    let answer = run.main(&[cells, red_car.into(), reach.into(), is_guided.into()])?;
    let (states, moves) = run.split_pair(&answer)?;
    let words = sample::solution(moves).map(|moves| run.items(moves));
    let mut decode = |word| Ok(String::from_utf8(run.integers(word)?)?.parse()?);
    let slides = words.map(|words| words.into_iter().map(&mut decode).collect::<Result<_>>());
    Ok((slides.transpose()?, sample::integer(&states)?))
}
