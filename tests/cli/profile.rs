//! `lman profile`.

use serde_json::{Value, json};

use crate::faults::{CORRIDOR, DEEP, assert_holds};
use crate::support::Scratch;

const SQUARES: &str = "\
(define (square n)
  (* n n))
(define (squares n)
  (if (= n 0)
      0
      (cons (square n) (squares (- n 1)))))
(define (main n)
  (cons (squares n) (square n)))
";

fn sum(rows: &Value, pointer: &str) -> u64 {
    let rows = rows.as_array().unwrap().iter();
    rows.map(|row| row.pointer(pointer).unwrap().as_u64().unwrap())
        .sum()
}

fn row<'a>(rows: &'a Value, key: &str, value: &str) -> &'a Value {
    let found = rows
        .as_array()
        .unwrap()
        .iter()
        .find(|row| row[key] == value);
    found.unwrap_or_else(|| panic!("no {value} in {rows}"))
}

#[track_caller]
fn assert_adds_up(section: &Value, cycles: &Value) {
    assert_eq!(section["cycles"], *cycles);
    for rows in [&section["functions"], &section["lines"]] {
        assert_eq!(sum(rows, "/self/cycles"), *cycles);
        assert_eq!(sum(rows, "/self/cells"), section["cells"]);
        for row in rows.as_array().unwrap() {
            let [own, total] = ["self", "total"].map(|key| row[key]["cycles"].as_u64());
            assert!(own <= total && total <= cycles.as_u64(), "{row}");
        }
    }
}

fn folded_sum(text: &str) -> u64 {
    let weight = |line: &str| line.rsplit_once(' ').unwrap().1.parse::<u64>().unwrap();
    text.lines().map(weight).sum()
}

#[test]
fn the_totals_are_the_runs_cycles_however_it_ends() {
    let scratch = Scratch::new();
    scratch.write("squares.lm", SQUARES).write("deep.lm", DEEP);
    scratch.write("wild.gcc", "LDC 1\nTSEL 9 9");
    scratch.lman("build squares.lm -o squares.gcc").success();
    for arguments in [
        "squares.lm 100",
        "squares.lm 100 -O0",
        "squares.lm 100 --max-cycles 333",
        "squares.lm 100 --max-cycles 0",
        "squares.gcc 100",
        "deep.lm 2000",
        "wild.gcc",
    ] {
        let run = scratch.lman(&format!("run {arguments} --json"));
        let profile = scratch.lman(&format!("profile {arguments} --json --folded out.txt"));
        assert_eq!(profile.status, run.status, "{arguments}");
        assert_adds_up(&profile.json()["sections"][0], &run.json()["cycles"]);
        assert_eq!(folded_sum(&scratch.read("out.txt")), run.json()["cycles"]);
    }
}

#[test]
fn inlined_functions_and_lines_have_their_own_costs() {
    let scratch = Scratch::new();
    scratch.write("squares.lm", SQUARES);
    let profile = scratch.lman("profile squares.lm 1000 --json").json();
    let (functions, lines) = (
        &profile["sections"][0]["functions"],
        &profile["sections"][0]["lines"],
    );
    let square = row(functions, "function", "square");
    assert!(square["self"]["cycles"].as_u64() > Some(1000), "{square}");
    assert_eq!(square["total"], square["self"]);
    assert_eq!(row(lines, "place", "squares.lm:2")["self"], square["self"]);
    assert!(row(lines, "place", "squares.lm:6")["self"]["cells"].as_u64() >= Some(1000));
    let stacks = scratch.lman("profile squares.lm 1000 --folded -").success();
    assert_holds(
        &stacks,
        &["main;square ", "main;squares ", "main;squares;square "],
    );
}

#[test]
fn machine_code_is_counted_exactly() {
    let text = "LDC 1\nLDC 2\nLDF pair\nAP 2\nCDR\nAP 9\npair: LD 0 0\nLD 0 1\nCONS\nRTN";
    let scratch = Scratch::new();
    scratch.write("a.gcc", text);
    let section = &scratch.lman("profile a.gcc --json").json()["sections"][0];
    let start = row(&section["functions"], "function", "@0");
    // The closure and the frame. The `AP` that faults allocates nothing.
    assert_eq!(start["self"], json!({"cycles": 6, "cells": 3}));
    assert_eq!(start["total"], json!({"cycles": 10, "cells": 4}));
    let call = row(&section["lines"], "place", "address 3, a.gcc:4");
    assert_eq!(call["total"], json!({"cycles": 5, "cells": 3}));
    assert_eq!(
        scratch.lman("profile a.gcc --folded -").stdout,
        "@0 6\n@0;pair 4\n"
    );
    assert_eq!(
        scratch.lman("profile a.gcc --folded - --by cells").stdout,
        "@0 3\n@0;pair 1\n"
    );
}

#[test]
fn the_peak_of_live_cells_is_found_though_they_die_before_the_end() {
    let text = "
        (define (build n items) (if (= n 0) items (build (- n 1) (cons n items))))
        (define (main n) (for (_ from 0 below 5) (trace (car (build n 0)))))";
    let profile = Scratch::new()
        .write("a.lm", text)
        .lman("profile a.lm 10000 -O0 --json");
    let peak = profile.json()["peak_live_cells"].as_u64().unwrap();
    assert!((9_000..10_100).contains(&peak), "{peak}");
}

#[test]
fn a_games_profile_agrees_with_the_game() {
    let scratch = Scratch::new();
    let options = "--map example:small --ghost example:patrol --ghost example:tiny --json --trace";
    let game = scratch.lman(&format!("play {options} play.log")).json();
    let profile = scratch
        .lman(&format!("profile {options} profile.log"))
        .json();
    let sections = profile["sections"].as_array().unwrap();
    assert_adds_up(&sections[0], &game["cycles"]);
    assert_adds_up(&sections[1], &game["costliest_move_cycles"]);
    assert_eq!(sum(&sections[2..].into(), "/cycles"), game["ghost_cycles"]);
    assert_adds_up(&sections[2], &sections[2]["cycles"]);
    let main = row(&sections[2]["functions"], "function", "main");
    assert_eq!(main["total"]["cycles"], sections[2]["cycles"]);
    assert_eq!(sum(&profile["moves"], "/cycles"), game["cycles"]);
    assert_eq!(
        profile["moves"].as_array().unwrap().len() - 1,
        game["moves"]
    );
    assert_eq!(scratch.read("profile.log"), scratch.read("play.log"));
}

#[test]
fn the_table_of_a_game_in_machine_code() {
    let scratch = Scratch::new();
    let bot = "LDC 0\nLDF step\nCONS\nRTN\nstep: LDC 0\nLDC 1\nCONS\nRTN";
    scratch.write("right.gcc", bot).write("map.txt", CORRIDOR);
    scratch.write("spin.ghc", "mov a,3\ndec a\njgt 1,a,0");
    let options = "--lambdaman right.gcc --ghost spin.ghc --map map.txt --moves --top 2";
    insta::assert_snapshot!(scratch.lman(&format!("profile {options}")).success());
}

#[test]
fn names_stay_text() {
    let text = "(define (<script>&x n) (cons n n))\n(define (main n) (cons (<script>&x n) n))";
    let scratch = Scratch::new();
    scratch.write("a.lm", text);
    scratch.write("a.gcc", "LDF a\"onclick=x\nTAP 0\na\"onclick=x: RTN");
    scratch.lman("profile a.lm 1 --flame a.html").success();
    let page = scratch.read("a.html");
    assert!(
        page.contains("&lt;script&gt;&amp;x") && !page.contains("<script>"),
        "{page}"
    );
    assert!(!page.contains("http") && !page.contains("src="), "{page}");
    scratch.lman("profile a.gcc --flame b.html").success();
    assert!(!scratch.read("b.html").contains("\"onclick"));
}

#[test]
fn a_run_and_a_game_exclude_each_other() {
    let scratch = Scratch::new();
    for arguments in ["a.lm --map m.txt", "--json --folded -"] {
        scratch.lman(&format!("profile {arguments}")).failure(2);
    }
}
