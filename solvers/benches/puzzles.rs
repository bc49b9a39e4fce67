//! The four solvers, each on a hard case.

use divan::Bencher;
use divan::counter::ItemsCount;
use lambdaman_solvers::bridge::{Crossing, Goal};
use lambdaman_solvers::cups::Ring;
use lambdaman_solvers::rush::{Board, Metric, Search};
use lambdaman_solvers::twenty48::{Expectimax, Game};

fn main() {
    divan::main();
}

#[divan::bench(sample_count = 10)]
fn a_million_cups() -> u64 {
    let mut ring = Ring::new(&[3, 8, 9, 1, 2, 5, 4, 6, 7], 1_000_000).unwrap();
    ring.play(10_000_000);
    ring.product()
}

/// An item is a move.
#[divan::bench(args = [2, 3, 4], sample_count = 5)]
fn expectimax_at_depth(bencher: Bencher, depth: u8) {
    const MOVES: usize = 500;
    bencher
        .counter(ItemsCount::new(MOVES))
        .with_inputs(|| (Game::new(1), Expectimax::new(depth)))
        .bench_local_refs(|(game, player)| {
            for _ in 0..MOVES {
                game.play(player.choose(game.board()).unwrap());
            }
        });
}

#[divan::bench(args = [Search::BreadthFirst, Search::AStar])]
fn rush_hour(bencher: Bencher, search: Search) {
    let board: Board = "BoCCDEBFGoDEBFGAAHIIIJoHooxJKKoxoLLo".parse().unwrap();
    bencher.bench(|| board.solve(search, Metric::Moves));
}

/// Open road before a chasm that cannot be jumped leaves the search nothing to prune.
#[divan::bench(sample_count = 10)]
fn the_longest_bridge(bencher: Bencher) {
    let lane = format!("{}{}\n", ".".repeat(450), "0".repeat(49));
    let road = format!("2\n1\n{}0\n0 1 1\n0 2 1", lane.repeat(4));
    let start: Crossing = road.parse().unwrap();
    bencher.bench(|| start.solve(Goal::Best));
}
