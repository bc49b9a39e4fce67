//! Every command that takes a program takes JavaScript.

use crate::support::{Finished, Scratch};

const SUM: &str = r#"import { square } from "./lib/square.js";
function main(n) {
  const items = [1, 2, 3];
  console.log(square(n));
  return items[n];
}
"#;

const BOT: &str = r#"import { makeBot, makeMove, right } from "game";
const main = () => makeBot({ moves: 0 }, (state) => makeMove({ moves: state.moves + 1 }, right));
"#;

fn project() -> Scratch {
    let scratch = Scratch::new();
    scratch
        .write("sum.js", SUM)
        .write(
            "lib/square.js",
            "import { ONE } from '../one.js'\nexport const square = (n) => ONE * n * n\n",
        )
        .write("one.js", "export const ONE = 1;")
        .write("bot.js", BOT)
        .write("map.txt", "######\n#\\..%#\n######\n");
    scratch
}

#[test]
fn a_program_is_checked_built_run_and_profiled() {
    let scratch = project();
    scratch.lman("check sum.js lib/square.js").success();
    scratch.lman("build sum.js -o sum.gcc").success();
    for program in ["sum.js", "sum.gcc"] {
        let report = scratch.lman(&format!("run {program} 2 --json")).json();
        assert_eq!(
            (&report["result"], &report["trace"][0]),
            (&"3".into(), &"4".into())
        );
    }
    let profile = scratch.lman("profile sum.js 2").success();
    assert!(profile.contains("square"), "{profile}");
}

#[test]
fn the_debugger_shows_variables() {
    let scratch = project();
    scratch.write("commands", "break square.js:2\ncontinue\nprint n\n");
    let commands = std::fs::File::open(scratch.path("commands")).unwrap();
    let shown = Finished::run(scratch.command("debug sum.js 2").stdin(commands)).success();
    assert!(shown.contains("n = 2"), "{shown}");
}

#[test]
fn a_fault_is_shown_at_its_line() {
    let shown = project().lman("run sum.js 3").failure(1);
    assert!(
        shown.contains("index out of range") && shown.contains("sum.js:5:10"),
        "{shown}"
    );
}

#[test]
fn a_module_that_two_paths_lead_to_runs_once() {
    let scratch = project();
    scratch
        .write("one.js", "console.log(1); export const ONE = 1;")
        .write(
            "both.js",
            "import './lib/square.js'; import './one'; import './lib/../one.js';",
        );
    assert_eq!(
        scratch.lman("run both.js --json").json()["trace"],
        serde_json::json!(["1"])
    );
}

#[test]
fn a_bot_is_packed_and_enters_a_tournament() {
    let scratch = project();
    scratch
        .write("loose/solution/lambdaman.js", BOT)
        .write("loose/solution/ghost0.ghc", "hlt\n");
    scratch
        .lman("pack bot.js example:tiny -o packed.zip")
        .success();
    let result = scratch
        .lman("tournament loose packed.zip --map map.txt --json")
        .json();
    let scores: Vec<_> = result["games"]
        .as_array()
        .unwrap()
        .iter()
        .map(|game| game["score"].as_u64())
        .collect();
    assert_eq!(scores, [Some(80), Some(80)]);
}

#[test]
fn the_example_wins_the_built_in_game() {
    let result = Scratch::new()
        .lman("play --lambdaman example:wave.js --json")
        .json();
    assert_eq!(
        (&result["outcome"], &result["failed_moves"]),
        (&"won".into(), &0.into())
    );
}
