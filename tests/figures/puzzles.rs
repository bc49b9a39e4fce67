//! `lman solve` against the recorded answers in `puzzles/` and in the solvers' tests.

use lambdaman_solvers::rush::Board;
use serde_json::{Value, json};

use crate::support::{Scratch, repository};
use crate::table::{Row, rows};

/// Runs `lman solve` with `--on native` or `--on gcc`.
struct Solver<'a>(&'a str);

type Check = fn(&Solver, &Row);

const PUZZLES: [(&str, Check); 4] = [
    ("tests/figures/puzzles/cups.tsv", cups),
    ("tests/figures/puzzles/2048-moves.tsv", one_move_of_2048),
    ("solvers/tests/solvers/rush.tsv", rush_hour),
    ("tests/figures/puzzles/bridge.tsv", the_bridge),
];

/// Panics at the first wrong answer.
pub(crate) fn answers(solver: &str) {
    let mut right = 0;
    for (path, check) in PUZZLES {
        for case in rows(path) {
            check(&Solver(solver), &case);
            right += 1;
        }
    }
    println!("All {right} answers are right with `--on {solver}`");
}

impl Solver<'_> {
    /// The arguments may name `input` as `-`.
    fn solve(&self, arguments: &str, input: &str) -> Value {
        let command = format!("solve {arguments} --json --on {}", self.0);
        Scratch::new().lman_reading(&command, input).json()
    }
}

fn number(case: &Row, column: &str) -> i64 {
    case[column].parse().unwrap()
}

fn cups(solver: &Solver, case: &Row) {
    let solve = |options| solver.solve(&format!("cups {} {options}", case["input"]), "");
    assert_eq!(solve("")["labels"], case["part1"]);
    let small = solve("--cups 1000 --moves 10000");
    assert_eq!(
        small["product"],
        number(case, "product_1000_cups_10000_moves")
    );
    let full = solve("--cups 1000000 --moves 10000000");
    assert_eq!(full["product"], number(case, "part2"));
}

fn one_move_of_2048(solver: &Solver, case: &Row) {
    let arguments = format!(
        "2048 --board {} --move {}",
        case["board"], case["direction"]
    );
    let answer = solver.solve(&arguments, "");
    assert_eq!(answer["board"].to_string(), format!("[{}]", case["result"]));
    assert_eq!(answer["points"], number(case, "points"), "{arguments}");
}

/// There may be several shortest solutions, so the one found is replayed.
fn rush_hour(solver: &Solver, case: &Row) {
    let (text, answer) = (&case["board"], solver.solve("rush -", &case["board"]));
    let moves: Option<Vec<String>> = serde_json::from_value(answer["solution"].clone()).unwrap();
    let count = moves.as_ref().map_or(-1, |moves| moves.len() as i64);
    assert_eq!(count, number(case, "moves"), "{text}");
    let board: Board = text.parse().unwrap();
    assert!(
        moves.is_none_or(|moves| board.verify(&moves.join("\n")).is_ok()),
        "{text}"
    );
}

fn the_bridge(solver: &Solver, case: &Row) {
    let path = repository(&format!(
        "tests/figures/puzzles/bridge/{}.txt",
        case["name"]
    ));
    let answer = solver.solve("bridge -", &std::fs::read_to_string(path).unwrap());
    let found = answer["commands"]
        .as_array()
        .map(|commands| json!([answer["survivors"], commands.len()]));
    let best = (case["solvable"] == "1")
        .then(|| json!([number(case, "best_survivors"), number(case, "turns_best")]));
    assert_eq!(found, best, "{}", case["name"]);
}
