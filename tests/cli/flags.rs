//! No flag is ignored in silence: it is honoured, refused, or warned about.

use crate::play::{PLAY, corridor};

#[test]
fn max_cycles_lowers_the_limits_of_a_game() {
    let scratch = corridor();
    let profile = |limit| {
        let game = PLAY.replacen("play", "profile", 1);
        scratch
            .lman(&format!("{game} --max-cycles {limit} --json"))
            .json()
    };
    let wanted = serde_json::json!({"tick": 0, "cycles": 3, "limit": 3, "failed": true});
    assert_eq!(profile(3)["moves"][0], wanted);
    assert_eq!(profile(4)["moves"][1]["failed"], false);
    assert_eq!(profile(10_000_000)["moves"][1]["limit"], 3_072_000);
    let debug = PLAY.replacen("play", "debug", 1) + " --max-cycles 3";
    let session = scratch.lman_reading(&debug, "continue\n").success();
    assert!(session.contains("the limit of 3 cycles"), "{session}");
}

#[test]
fn top_shortens_the_tables_in_json() {
    let profile = corridor().lman("profile right.gcc --top 2 --json").json();
    assert_eq!(profile["sections"][0]["lines"].as_array().unwrap().len(), 2);
}

#[test]
fn a_flag_of_another_mode_is_wrong_usage() {
    for arguments in [
        "2048 --minutes 1 --seed 3",
        "2048 --delay 1 --json",
        "2048 --move L --games 1",
        "--json 2048 --watch",
        "--json 2048 --interactive",
        "--json rush example:jam --show",
        "--json bridge --player",
        "--json bridge example:road --show",
        "bridge example:road --first --turn-time 5",
        "bridge --player --first-turn-time 5",
        "bridge example:road --dot - --json",
        "bridge example:road --dot - --show",
    ] {
        corridor().lman(&format!("solve {arguments}")).failure(2);
    }
}

#[test]
fn a_flag_with_nothing_to_act_on_gets_a_warning() {
    let scratch = corridor();
    scratch.write("a.lm", "(define (main) 1)");
    for (arguments, flag) in [
        ("run right.gcc -O0", "-O0"),
        ("profile a.lm --engine native", "--engine"),
        ("profile a.lm --moves", "--moves"),
        ("profile a.lm --top 1 --folded -", "--top"),
        ("build a.lm -O0 --emit inline", "--emit"),
    ] {
        let run = scratch.lman(arguments);
        assert!(run.stderr.contains(&format!("warning: {flag}")), "{run:#?}");
        run.success();
    }
    let run = scratch.lman("build a.lm --emit lowered,inline,optimised");
    assert_eq!(run.stderr, "");
}
