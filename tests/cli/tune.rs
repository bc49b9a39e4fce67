//! `lman tune`, and what `compare` says of a close call.

use serde_json::json;

use crate::support::Scratch;

const SMALL: &str = "--size 15x11 --ghosts 2";

#[test]
fn a_spoilt_constant_is_recovered_and_an_idle_one_is_left_alone() {
    let scratch = Scratch::project();
    scratch.replace(
        "lambdaman.lm",
        "(define clearance 1)",
        "(define clearance 5) (define _idle 2)",
    );
    let command =
        format!("tune --vary clearance=1,3..6 --vary _idle=1..3 --games 400 {SMALL} --json");
    let report = scratch.lman(&command).json();
    assert_eq!(
        report["better"],
        json!({"clearance": 1, "_idle": 2}),
        "{}",
        report["ranking"]
    );
    assert!(report["games"].as_u64().unwrap() <= 400);

    // The weak ones were dropped early, and the winner was confirmed on other maps.
    let maps = |rank: usize| report["ranking"][rank]["maps"].as_u64().unwrap();
    assert!(maps(14) * 4 < maps(0), "{}", report["ranking"]);
    assert_eq!(
        report["confirmation"]["games"][0]["map"],
        format!("seed {}", maps(0) + 1)
    );

    let text = scratch
        .lman(&format!("tune --vary _idle=0..3 --games 100 {SMALL}"))
        .success();
    assert!(
        text.ends_with("Nothing did better than the present values.\n"),
        "{text}"
    );
}

#[test]
fn ghosts_are_tuned_to_concede_less_and_a_value_that_cannot_be_built_is_left_out() {
    let scratch = Scratch::project();
    scratch.replace(
        "ghost0.gasm",
        "    if c == FRIGHTENED",
        ".const FLEES_WHEN = 0\n    if c == FLEES_WHEN",
    );
    let finished = scratch.lman(&format!(
        "tune --vary FLEES_WHEN=0,1,999 --against lambdaman.lm --games 300 {SMALL} --json"
    ));
    assert!(
        finished.stderr.contains("FLEES_WHEN=999 is left out"),
        "{finished:?}"
    );
    let report = finished.json();
    assert_eq!(
        [&report["side"], &report["better"]],
        [&json!("ghosts"), &json!({"FLEES_WHEN": 1})]
    );
    assert!(report["ranking"][0]["ratio"].as_f64().unwrap() < 1.0);
}

#[test]
fn a_search_resumes_from_its_results_on_any_number_of_threads() {
    let scratch = Scratch::project();
    let command = format!("tune -D clearance=3 --games 120 {SMALL} --results games.jsonl");
    let whole = scratch.lman(&command).success();
    let games = scratch.read("games.jsonl");
    scratch.write(
        "games.jsonl",
        String::from_iter(games.split_inclusive('\n').take(40)),
    );
    assert_eq!(scratch.lman(&format!("{command} -j 1")).success(), whole);
    assert_eq!(
        scratch.read("games.jsonl").lines().count(),
        games.lines().count()
    );
}

#[test]
fn a_small_budget_or_a_few_maps_limit_the_search() {
    let scratch = Scratch::project();
    let finished = scratch.lman(&format!(
        "tune --vary sight=0..9999 --vary clearance=0..9999 --games 100 {SMALL}"
    ));
    assert!(
        finished.stderr.contains("a random 7 of them"),
        "{finished:?}"
    );
    scratch.lman(&format!("tune --time 0.2s {SMALL}")).success();
    let maps = "--map example:small example:default example:rings example:lambda";
    let report = scratch
        .lman(&format!("tune -D clearance=6 {maps} --json"))
        .json();
    assert_eq!(
        [
            &report["ranking"][0]["maps"],
            &report["confirmation"]["maps"]
        ],
        [2, 2]
    );

    assert!(
        scratch
            .lman("tune --map map.txt")
            .failure(1)
            .contains("at least 3")
    );
    for flags in [
        "--games 3",
        "--time 5x",
        "--vary sight=6",
        "--vary sight=1 --vary sight=2",
        "--vary sight",
    ] {
        scratch.lman(&format!("tune {flags}")).failure(2);
    }
}

#[test]
fn a_close_call_says_how_many_more_maps_would_decide() {
    let scratch = Scratch::project();
    let command = format!("compare -D sight=3 --maps 20 {SMALL}");
    let more = scratch.lman(&format!("{command} --json")).json()["more_maps"]
        .as_u64()
        .unwrap();
    let text = scratch.lman(&command).success();
    assert!(
        text.replace(',', "")
            .contains(&format!("about {more} more maps would decide")),
        "{text}"
    );
}
