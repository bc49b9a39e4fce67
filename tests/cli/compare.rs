//! `lman compare`.

use serde_json::json;

use crate::tournament::field;

#[test]
fn two_maps_give_a_wide_interval() {
    // The ratios are 120 (the score of 0 counts as 1) and 2.
    let run = field().lman("compare right left --against down --map maps --json");
    let report = run.json();
    let (mean, margin) = (240f64.ln() / 2.0, 12.706 * 60f64.ln() / 2.0);
    let logarithm = |value: &serde_json::Value| value.as_f64().unwrap().ln();
    assert!((logarithm(&report["ratio"]) - mean).abs() < 1e-9);
    assert!((logarithm(&report["interval"][1]) - (mean + margin)).abs() < 1e-9);
    assert_eq!(report["a"]["mean_score"], 70.0);
    assert_eq!(report["better"], json!(null));
}

#[test]
fn a_clear_lead_gets_a_verdict_whoever_is_named_first() {
    let scratch = field();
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
    let scratch = field();
    scratch
        .write("west.ghc", "mov a,3\nint 0")
        .write("east.ghc", "mov a,1\nint 0");
    scratch.write(
        "race.txt",
        format!(
            "{0}\n#\\...=......%{1}#\n{0}\n",
            "#".repeat(54),
            " ".repeat(40)
        ),
    );
    let arguments =
        "compare west.ghc,east.ghc east.ghc --against right --map race.txt race.txt --json";
    let report = scratch.lman(arguments).json();
    assert_eq!(
        (&report["side"], &report["better"]),
        (&json!("ghosts"), &json!("a")),
        "{report}"
    );
}
