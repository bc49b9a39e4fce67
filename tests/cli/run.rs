//! `lman run`.

use serde_json::json;

use crate::support::Scratch;

const SUBTRACT: &str = "LD 0 0\nDBUG\nLD 0 0\nLD 0 1\nSUB\nRTN\n";

#[test]
fn traces_and_the_result_go_to_standard_output() {
    let run = Scratch::new()
        .write("a.gcc", SUBTRACT)
        .lman("run a.gcc 3 -4");
    assert_eq!(run.stderr, "6 cycles\n");
    assert_eq!(run.success(), "trace: 3\n7\n");
}

#[test]
fn the_cycle_limit_is_exact() {
    let scratch = Scratch::new();
    scratch.write("a.gcc", SUBTRACT);
    assert_eq!(
        scratch.lman("run a.gcc 3 1 --max-cycles 6 --json").json(),
        json!({"trace": ["3"], "result": "2", "fault": null, "cycles": 6})
    );
    let message = scratch.lman("run a.gcc 3 1 --max-cycles 5").failure(1);
    assert!(message.contains("the limit of 5 cycles"), "{message}");
}

#[test]
fn a_mistake_is_shown_at_its_place() {
    let run = Scratch::new()
        .write("a.gcc", "RTN\n  LD 1\n")
        .lman("run a.gcc");
    let message = run.failure(1);
    assert!(message.contains("takes 2 operands"), "{message}");
    assert!(message.contains("a.gcc:2:3"), "{message}");
    assert!(!message.contains('\x1b'), "colour in a pipe: {message}");
}

#[test]
fn a_ghost_is_refused() {
    let run = Scratch::new().write("a.ghc", "hlt").lman("run a.ghc");
    assert!(run.failure(1).contains("a.ghc is a ghost"));
}
