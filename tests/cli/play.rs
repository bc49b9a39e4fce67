//! `lman play`.

use crate::support::Scratch;

/// Plays the game that [`corridor`] sets up.
pub(crate) const PLAY: &str = "play --map map.txt --lambdaman right.gcc --ghost idle.ghc";
pub(crate) const CORRIDOR: &str = "#######\n#\\...%#\n#######\n#= = ##\n#######\n";
pub(crate) const ALWAYS_RIGHT: &str = "LDC 0\nLDF 4\nCONS\nRTN\nLDC 0\nLDC 1\nCONS\nRTN\n";

/// A game that Lambda-Man wins on tick 401 with 120 points.
pub(crate) fn corridor() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("map.txt", CORRIDOR);
    scratch
        .write("right.gcc", ALWAYS_RIGHT)
        .write("idle.ghc", "");
    scratch
}

#[test]
fn the_summary_gives_the_outcome_and_the_costs() {
    insta::assert_snapshot!(corridor().lman(PLAY).success(), @r"
    Won
      score           120
      lives           3
      ticks           401
      map             map.txt
      bot             right.gcc
      moves           3
      main            4 cycles, 0.0% of the limit
      costliest move  4 cycles, 0.0% of the limit, on tick 127
      failed moves    0
      ghost           idle.ghc, longest run 0 of 1024 instructions
    ");
}

#[test]
fn repeated_failures_are_grouped() {
    let scratch = corridor();
    scratch.write("right.gcc", ALWAYS_RIGHT.replace("LDC 1", "LDC 4"));
    scratch.write("idle.ghc", "inc a\ndiv a,b");
    scratch.write("busy.ghc", "inc a\nmov pc,0");
    let arguments = format!("{PLAY} --ghost busy.ghc");
    let summary = scratch.lman(&arguments).success();
    for wanted in [
        "Lost: time ran out with 3 pills left",
        "560 times from tick 127: the move gave (0, 4)",
        "547 times from tick 130: divided by zero at address 1",
        "busy.ghc, longest run 1024 of 1024",
        "538 times from tick 132: hit the limit at address 0",
    ] {
        assert!(summary.contains(wanted), "no {wanted} in {summary}");
    }
    let report = scratch.lman(&format!("{arguments} --json")).json();
    assert_eq!(report["failed_moves"], 560);
    assert_eq!(report["ghost_cycles"], 547 * 2 + 538 * 1024);
}

#[test]
fn a_fifth_ghost_program_is_wrong_usage() {
    let run = corridor().lman(&format!("{PLAY}{}", " --ghost idle.ghc".repeat(4)));
    assert!(run.failure(2).contains("at most 4"));
}

#[test]
fn bad_input_is_shown_at_its_place_and_leaves_the_old_trace() {
    for (file, text, place) in [
        ("map.txt", "####\n#\\?#\n####\n", "map.txt:2:3"),
        ("right.gcc", "RTN\nJUMP 0\n", "right.gcc:2:1"),
        ("idle.ghc", "hlt\n\nint 9\n", "idle.ghc:3:5"),
    ] {
        let scratch = corridor();
        scratch.write(file, text).write("old.log", "precious");
        let message = scratch.lman(&format!("{PLAY} --trace old.log")).failure(1);
        assert!(message.contains(place), "{message}");
        assert_eq!(scratch.read("old.log"), "precious");
    }
}

#[test]
fn the_built_in_bot_wins_the_built_in_game() {
    let report = Scratch::new().lman("play --json").json();
    assert_eq!(report["outcome"], "won");
    assert_eq!(report["failed_moves"], 0);
}
