//! `lman compare`.

use serde_json::json;

use crate::tournament::three_entries;

#[test]
fn two_maps_give_a_wide_interval() {
    // The ratios are 120 (the score of 0 counts as 1) and 2.
    let run = three_entries().lman("compare right left --against down --map maps --json");
    let report = run.json();
    let (mean, margin) = (240f64.ln() / 2.0, 12.706 * 60f64.ln() / 2.0);
    let logarithm = |value: &serde_json::Value| value.as_f64().unwrap().ln();
    assert!((logarithm(&report["ratio"]) - mean).abs() < 1e-9);
    assert!((logarithm(&report["interval"][1]) - (mean + margin)).abs() < 1e-9);
    assert_eq!(report["a"]["mean_score"], 70.0);
    assert_eq!(report["better"], json!(null));
}

#[test]
fn identical_maps_count_once() {
    for maps in [
        "--map maps/fork.txt maps/fork.txt",
        "--maps 5 --size 5x5 --ghosts 0 --power-pills 0 --loopiness 1",
    ] {
        let run = three_entries().lman(&format!("compare right left --against down {maps} --json"));
        assert!(run.stderr.contains("leaves 1 different map of"), "{run:#?}");
        let report = run.json();
        assert_eq!(
            (&report["maps"], &report["better"]),
            (&json!(1), &json!(null))
        );
    }
}

#[test]
fn a_clear_lead_gets_a_verdict_whoever_is_named_first() {
    let scratch = three_entries();
    scratch.write("crash.gcc", "CAR");
    let options = "--against down --maps 8 --size 9x7 --ghosts 0 --loopiness 1";
    for (rivals, verdict) in [
        ("right crash.gcc", "A is better."),
        ("crash.gcc right", "B is better."),
        ("right right", "They are level on every map."),
    ] {
        let report = scratch
            .lman(&format!("compare {rivals} {options}"))
            .success();
        assert_eq!(report.lines().last(), Some(verdict), "{report}");
    }
}

#[test]
fn ghosts_that_concede_less_are_better() {
    let scratch = three_entries();
    scratch
        .write("west.ghc", "mov a,3\nint 0")
        .write("east.ghc", "mov a,1\nint 0");
    for room in [40, 41] {
        let (wall, rest) = ("#".repeat(14 + room), " ".repeat(room));
        scratch.write(
            &format!("races/{room}.txt"),
            format!("{wall}\n#\\...=......%{rest}#\n{wall}\n"),
        );
    }
    let arguments = "compare west.ghc,east.ghc east.ghc --against right --map races --json";
    let report = scratch.lman(arguments).json();
    assert_eq!(
        (&report["side"], &report["better"]),
        (&json!("ghosts"), &json!("a")),
        "{report}"
    );
}
