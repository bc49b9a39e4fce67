//! The referee of The Bridge, with our own player and with faulty ones.

use serde_json::Value;

use crate::support::{Finished, Scratch};

/// So long that only a player that hangs can miss it.
const LONG_LIMITS: &str = "--first-turn-time 60000 --turn-time 60000";

fn judge(scratch: &Scratch, limits: &str, player: &[&str]) -> Value {
    let mut command = scratch.command(&format!(
        "solve bridge example:road --json {limits} --referee"
    ));
    let finished = Finished::run(command.args(player));
    assert_eq!(finished.status, Some(0), "{finished:#?}");
    finished.json()
}

#[test]
fn our_player_wins_with_the_best_plan() {
    let scratch = Scratch::new();
    let plan = scratch.lman("solve bridge example:road --json").json();
    for solver in ["native", "gcc"] {
        let player = [
            env!("CARGO_BIN_EXE_lman"),
            "solve",
            "bridge",
            "--player",
            "--on",
            solver,
        ];
        let verdict = judge(&scratch, LONG_LIMITS, &player);
        assert_eq!(verdict["outcome"], "won");
        assert_eq!(verdict["commands"], plan["commands"]);
    }
}

#[test]
fn a_faulty_player_loses_and_is_told_why() {
    let scratch = Scratch::new();
    let cases = [
        ("yes SPEED", "too few bikes are left"),
        ("yes SLOW", "the turns ran out"),
        (
            "echo WAIT; exit 3",
            "on turn 2 the player ended (exit status: 3)",
        ),
        ("kill -KILL $$", "on turn 1 the player ended (signal: 9"),
        (
            r"printf 'FLY\033\n'",
            r#"on turn 1 the player said "FLY\u{1b}", which"#,
        ),
        (r"yes | tr -d '\n'", "on turn 1 the player said \"yyy"),
    ];
    for (script, reason) in cases {
        let verdict = judge(&scratch, LONG_LIMITS, &["sh", "-c", script]);
        assert_eq!(verdict["outcome"], "lost");
        assert!(
            verdict["reason"].as_str().unwrap().starts_with(reason),
            "{verdict}"
        );
    }
}

#[test]
fn a_command_in_one_word_is_split_but_not_expanded() {
    let verdict = judge(&Scratch::new(), LONG_LIMITS, &["echo 'a  b' $HOME; true"]);
    assert_eq!(
        verdict["reason"],
        r#"on turn 1 the player said "a  b $HOME; true", which is not a command"#
    );
}

/// The sleeper shares the referee's standard error, so this returns only once it has been ended.
#[test]
fn a_player_that_hangs_is_ended_with_its_children() {
    let player = ["sh", "-c", "echo WAIT; (sleep 60; touch survived) & wait"];
    let scratch = Scratch::new();
    let verdict = judge(&scratch, "--first-turn-time 60000", &player);
    assert_eq!(
        verdict["reason"],
        "on turn 2 the player did not reply within 150 ms"
    );
    assert!(!scratch.path("survived").exists());
}
