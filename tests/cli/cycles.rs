//! The cycles that the example programs and the workloads take, so that no change to them or to the compiler goes
//! unnoticed. To accept new figures: `UPDATE_EXPECT=1 cargo test --workspace --test cli cycles`.

use std::fmt::Write;
use std::fs;

use crate::support::{Scratch, repository};
use crate::table::rows;

/// The champion spends much of its allowance on every move, so its game has to be short.
const CORRIDOR: &str = "########\n#\\..%#=#\n########\n";

const RUNS: [&str; 7] = [
    "play --map small.txt --ghost example:tiny --lambdaman example:wave",
    "play --map small.txt --ghost example:tiny --lambdaman example:astar",
    "play --map corridor.txt --ghost example:tiny --lambdaman example:champion",
    "solve cups 389125467 --on gcc",
    "solve 2048 --board 2,2,4,4,0,2,0,2,8,8,8,0,2,4,8,16 --move L --on gcc",
    "solve rush jam.txt --on gcc",
    "solve bridge road.txt --on gcc",
];

#[test]
fn examples_keep_their_cycles() {
    let scratch = Scratch::new();
    scratch.write("corridor.txt", CORRIDOR);
    for (folder, name) in [
        ("maps", "small.txt"),
        ("puzzles", "jam.txt"),
        ("puzzles", "road.txt"),
    ] {
        let path = repository("examples").join(folder).join(name);
        scratch.write(name, fs::read(path).unwrap());
    }
    let mut table = String::new();
    for run in RUNS {
        let result = scratch.lman(&format!("{run} --json")).json();
        assert_eq!(result["failed_moves"].as_u64().unwrap_or(0), 0, "{run}");
        writeln!(table, "{:10}  {run}", result["cycles"].as_u64().unwrap()).unwrap();
    }
    for row in rows("tests/figures/workloads.tsv") {
        let (file, argument) = (&row["file"], &row["argument"]);
        let source = repository("tests/figures/workloads").join(file);
        scratch.write(file, fs::read(source).unwrap());
        let run = format!("run {file} {argument}");
        let result = scratch.lman(&format!("{run} --json")).json();
        assert_eq!(result["result"], row["result"], "{run}");
        writeln!(table, "{:10}  {run}", result["cycles"].as_u64().unwrap()).unwrap();
    }
    expect_test::expect_file![repository("tests/cli/cycles.txt")].assert_eq(&table);
}
