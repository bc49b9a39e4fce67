//! `lman tournament`: standings, results files and shards.

use serde_json::{Value, json};

use crate::play::{ALWAYS_RIGHT, CORRIDOR};
use crate::support::Scratch;

const TOURNAMENT: &str = "tournament right left down --map maps --json";

/// Entries that always go one way, on two maps. `right` scores 120 and 20, `left` 0 and 10, and
/// `down` nothing.
pub(crate) fn three_entries() -> Scratch {
    let scratch = Scratch::new();
    for (name, direction) in [("right", 1), ("down", 2), ("left", 3)] {
        let bot = ALWAYS_RIGHT.replace("LDC 1", &format!("LDC {direction}"));
        scratch.write(&format!("{name}/solution/lambdaman.gcc"), bot);
        scratch.write(
            &format!("{name}/solution/ghost0.ghc"),
            format!("mov a,{direction}"),
        );
    }
    scratch.write("maps/corridor.txt", CORRIDOR);
    scratch.write("maps/fork.txt", "#######\n#.\\.%.#\n#######\n");
    scratch
}

pub(crate) fn points(report: &Value) -> Value {
    let standings = report["standings"].as_array().unwrap().iter();
    standings
        .map(|entry| json!([entry["name"], entry["points"]]))
        .collect()
}

fn games_in(results: &str) -> usize {
    results.matches("\"score\"").count()
}

#[test]
fn a_win_takes_two_points_and_a_draw_one() {
    let scratch = three_entries();
    let report = scratch.lman(&format!("{TOURNAMENT} -j 1")).json();
    assert_eq!(
        points(&report),
        json!([["right", 8], ["left", 3], ["down", 1]])
    );
    assert_eq!(report["games"].as_array().unwrap().len(), 12);
    assert_eq!(scratch.lman(&format!("{TOURNAMENT} -j 3")).json(), report);
    insta::assert_snapshot!(
        scratch
            .lman("tournament right left down --map maps")
            .success()
    );
}

#[test]
fn options_may_come_between_the_entries_of_which_there_are_two_at_least() {
    let scratch = three_entries();
    let report = scratch
        .lman("tournament right left --json down --map maps")
        .json();
    assert_eq!(report, scratch.lman(TOURNAMENT).json());
    assert!(
        scratch
            .lman("tournament right")
            .failure(2)
            .contains("two entries")
    );
}

#[test]
fn a_killed_run_resumes() {
    let scratch = three_entries();
    let resume = format!("{TOURNAMENT} --results r.jsonl");
    let report = scratch.lman(&resume).json();
    let whole = scratch.read("r.jsonl");
    assert!(whole.starts_with("{\"format\":\"lman results\",\"version\":1}\n"));

    for length in [0, 7, 30, 38, 60, whole.len() / 2, whole.len() - 1] {
        scratch.write("r.jsonl", &whole[..length]);
        assert_eq!(scratch.lman(&resume).json(), report, "cut at {length}");
        let mended = scratch.read("r.jsonl");
        assert!(scratch.lman(&resume).stderr.contains("12 of 12 games"));
        assert_eq!(scratch.read("r.jsonl"), mended);
    }
}

#[test]
fn only_what_changed_is_played_again() {
    let scratch = three_entries();
    let games_after = |options: &str| {
        scratch
            .lman(&format!("{TOURNAMENT} --results r.jsonl {options}"))
            .success();
        games_in(&scratch.read("r.jsonl"))
    };
    assert_eq!(games_after(""), 12);
    scratch.write("down/solution/ghost0.ghc", "MOV A, 2 ; the same code");
    assert_eq!(games_after(""), 12);
    scratch.write("down/solution/ghost0.ghc", "hlt");
    assert_eq!(games_after(""), 16);
    scratch.write("maps/fork.txt", "######\n#.\\.%#\n######\n");
    assert_eq!(games_after(""), 22);
    assert_eq!(games_after("--rules reference"), 34);
}

#[test]
fn shards_merge_into_the_whole() {
    let scratch = three_entries();
    let whole = scratch.lman(TOURNAMENT).json();
    for shard in 1..=3 {
        let run = scratch.lman(&format!(
            "{TOURNAMENT} --shard {shard}/3 --results {shard}.jsonl"
        ));
        assert_eq!(run.json()["complete"], false);
        assert_eq!(games_in(&scratch.read(&format!("{shard}.jsonl"))), 4);
    }
    let joined = ["1.jsonl", "2.jsonl", "3.jsonl"].map(|name| scratch.read(name));
    scratch.write("joined.jsonl", joined.concat());
    let unended = joined.each_ref().map(|text| text.trim_end()).concat();
    for options in [
        "--merge 1.jsonl 2.jsonl 3.jsonl",
        "--results joined.jsonl",
        "--merge -",
    ] {
        let run = scratch.lman_reading(&format!("{TOURNAMENT} {options}"), &unended);
        assert!(run.stderr.contains("12 of 12 games"), "{run:#?}");
        assert_eq!(run.json(), whole);
    }
    let unkept = scratch.lman(&format!("{TOURNAMENT} --shard 1/3"));
    assert!(unkept.stderr.contains("cannot be merged"), "{unkept:#?}");
    scratch
        .lman(&format!("{TOURNAMENT} --shard 0/3"))
        .failure(2);
}

#[test]
fn results_saved_as_utf16_stay_readable() {
    let scratch = three_entries();
    let resume = format!("{TOURNAMENT} --results r.jsonl");
    scratch.lman(&format!("{resume} --shard 1/2")).success();
    let text = format!("\u{feff}{}", scratch.read("r.jsonl").replace('\n', "\r\n"));
    scratch.write(
        "r.jsonl",
        Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes)),
    );
    assert!(scratch.lman(&resume).stderr.contains("6 of 12 games"));
    assert!(scratch.lman(&resume).stderr.contains("12 of 12 games"));
}

#[test]
fn a_file_of_another_kind_is_left_alone() {
    let header = |version| format!("{{\"format\":\"lman results\",\"version\":{version}}}\n");
    for (text, wanted) in [
        ("my notes\n".into(), "r.jsonl:1: this is not a results file"),
        (
            "{\n  \"settings\": 1\n}\n".into(),
            "this is not a results file",
        ),
        (header(2), "version 2"),
        (
            header(1) + "{\"score\":1}\n",
            "r.jsonl:2: this is not the result",
        ),
    ] {
        let scratch = three_entries();
        scratch.write("r.jsonl", &text);
        let message = scratch
            .lman(&format!("{TOURNAMENT} --results r.jsonl"))
            .failure(1);
        assert!(message.contains(wanted), "{message}");
        assert_eq!(scratch.read("r.jsonl"), text);
    }
}

#[test]
#[cfg(unix)]
fn names_and_reasons_stay_text_in_the_report() {
    let scratch = three_entries();
    scratch
        .write("<b>&/lambdaman.gcc", "<script>")
        .write("<i>.txt", CORRIDOR);
    scratch
        .lman("tournament right left <b>& --map <i>.txt --html r.html")
        .success();
    let page = scratch.read("r.html");
    for wanted in [
        "&lt;b&gt;&amp; forfeits",
        "&lt;script&gt;",
        "&lt;i&gt;",
        ">120</td>",
    ] {
        assert!(page.contains(wanted), "no {wanted} in {page}");
    }
    assert!(
        !["<b>", "<i>", "<script"]
            .iter()
            .any(|tag| page.contains(tag))
    );
}

#[test]
fn entries_level_on_points_share_a_place() {
    let scratch = three_entries();
    scratch
        .write("twin/lambdaman.gcc", ALWAYS_RIGHT)
        .write("twin/ghost0.ghc", "mov a,1");
    let tournament = "tournament twin down right --map maps --html r.html";
    let report = scratch.lman(&format!("{tournament} --json")).json();
    let places = [0, 1, 2].map(|row| &report["standings"][row]["place"]);
    assert_eq!(places, [1, 1, 3]);
    let (text, page) = (scratch.lman(tournament).success(), scratch.read("r.html"));
    for label in ["1 right", "1 twin", "3 down"] {
        assert!(text.contains(&format!("\n{label} ")), "{text}");
        assert!(page.contains(&format!("<th>{label}</th>")), "{page}");
    }
}
