//! `lman play --watch`, `--watch-files` and `--replay`. `tests/browser` drives the page itself.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::support::Scratch;

const CORRIDOR: &str = "######\n#\\..%#\n######\n";

fn bot(direction: u8) -> String {
    format!("(import way) (define (main _ _) (cons 0 (lambda (_ _) (cons 0 (+ way {direction})))))")
}

fn corridor() -> Scratch {
    let scratch = Scratch::new();
    scratch
        .write("map.txt", CORRIDOR)
        .write("way.lm", "(define way 0)")
        .write("bot.lm", bot(1));
    scratch
}

#[test]
fn a_pipe_gets_a_plain_frame_for_each_move() {
    let output = corridor()
        .lman("play --map map.txt --lambdaman bot.lm --watch")
        .success();
    let corridors: Vec<_> = output.lines().filter(|line| line.contains('\\')).collect();
    assert_eq!(corridors, ["#\\.. #", "# \\. #", "#  \\ #"]);
    assert!(
        output.contains("tick 264  score 80  lives 3  0 pills left\n"),
        "{output}"
    );
    assert!(!output.contains('\x1b'), "{output}");
}

#[test]
fn saving_or_creating_any_source_plays_again_even_after_an_error() {
    let scratch = corridor();
    let mut command = scratch.command("play --map map.txt --lambdaman bot.lm --watch-files --json");
    let mut child = command
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut results = BufReader::new(child.stdout.take().unwrap())
        .lines()
        .map(Result::unwrap);
    let mut notes = BufReader::new(child.stderr.take().unwrap())
        .lines()
        .map(Result::unwrap);
    let mut next_game = || results.find(|line| !line.is_empty()).unwrap();

    assert!(next_game().contains(r#""outcome":"won""#));
    scratch.write("way.lm", "(define way");
    assert!(notes.any(|line| line.starts_with("error")));
    scratch.write("way.lm", "(define way 2) ; turn round");
    assert!(next_game().contains(r#""outcome":"lost""#));
    scratch.write("way.lm", "(import later) (define way offset)");
    assert!(notes.any(|line| line.contains("`later`")));
    scratch.write("later.lm", "(define offset 0)");
    assert!(next_game().contains(r#""outcome":"won""#));
    child.kill().unwrap();
    child.wait().unwrap();
}

#[test]
fn built_in_examples_cannot_be_watched() {
    let error = Scratch::new()
        .lman("play --map example:small --watch-files")
        .failure(1);
    assert!(error.contains("there is no file to watch"), "{error}");
}

#[test]
fn a_replay_holds_the_game_and_no_markup_of_the_user() {
    let scratch = corridor();
    scratch.write("<!--<script>.lm", bot(1));
    scratch
        .lman("play --map map.txt --lambdaman <!--<script>.lm --replay game.html")
        .success();
    let page = scratch.read("game.html");
    let (_, recording) = page.split_once(r#"type="application/json">"#).unwrap();
    let (recording, _) = recording.split_once('<').unwrap();
    let recording: serde_json::Value = serde_json::from_str(recording).unwrap();
    assert_eq!(recording["lambdaManName"], "<!--<script>.lm");
    assert_eq!(recording["tracks"], serde_json::json!(["(1,1)-D127r137r"]));
    assert_eq!(
        recording["eaten"],
        serde_json::json!([[127, [2, 1]], [264, [3, 1]]])
    );
    assert_eq!(recording["outcome"], "won");
}
