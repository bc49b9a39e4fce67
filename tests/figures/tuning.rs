//! How often `lman tune` recovers a spoilt constant, and how often it claims a gain that is none.

use serde_json::Value;

use crate::support::Scratch;

/// Runs on maps that no other `run` has.
fn tune(scratch: &Scratch, arguments: &str, run: u64) -> Value {
    let seed = 1 + run * 10_000;
    scratch
        .lman(&format!("tune {arguments} --seed {seed} --json"))
        .json()
}

pub(crate) fn tuning() {
    let scratch = Scratch::project();
    for (arguments, name) in [
        ("-D clearance=4 --vary clearance=0..6", "clearance"),
        ("example:wave -D horizon=1 --vary horizon=1..12", "horizon"),
    ] {
        let chosen = (0..20).map(|run| tune(&scratch, arguments, run)["better"][name].to_string());
        println!("{arguments}: {}", Vec::from_iter(chosen).join(" "));
    }

    // `luck` changes every game, and no value of it is better than another. That needs the map in
    // the seed: one sequence of random moves for all maps really can be better than another.
    let random_moves = "(import random) (define luck 0) (define generator 0)
        (define (start-generator! world)
          (define hash (for/fold (hash 0) ((row in (world-map world)) (cell in row)) (+ (* 31 hash) cell)))
          (set! generator (make-random (+ hash luck))))
        (define (at-times-random way)
          (if (= (random-below! generator 20) 0) (random-below! generator 4) way))
        (define (main world _ghost-programs) (start-generator! world)";
    scratch.replace(
        "lambdaman.lm",
        "(define (main world _ghost-programs)",
        random_moves,
    );
    scratch.replace(
        "lambdaman.lm",
        "((direction . _) direction)",
        "((direction . _) (at-times-random direction))",
    );
    let arguments = "--vary luck=0..8 --games 400";
    let reports = Vec::from_iter((0..200).map(|run| tune(&scratch, arguments, run)));
    let count = |key| {
        reports
            .iter()
            .filter(|report| !report[key].is_null())
            .count()
    };
    let (winners, claims) = (count("confirmation"), count("better"));
    println!(
        "a random seed: of {} searches, {winners} had a winner and {claims} claimed a gain",
        reports.len()
    );
}
