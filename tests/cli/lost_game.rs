//! From a lost game to its cause: deaths, events, parts of a game, and playing a game again.

use serde_json::{Value, json};

use crate::faults::assert_holds;
use crate::support::{Finished, Scratch};

const LOSING: &str = "--lambdaman example:starter";

fn deaths(scratch: &Scratch, arguments: &str) -> Vec<Value> {
    let game = scratch.lman(&format!("play {arguments} --json")).json();
    game["deaths"].as_array().unwrap().clone()
}

#[test]
fn a_death_has_its_tick_place_and_ghost() {
    let scratch = Scratch::new();
    scratch.write("map.txt", "#######\n#\\  =.#\n#######\n#= %###\n#######\n");
    scratch.write(
        "still.lm",
        "(define (main _ _) (cons 0 (lambda (state _) (cons state 0))))",
    );
    scratch.write("left.ghc", "mov a,3\nint 0\nhlt\n");
    let game = "--lambdaman still.lm --ghost left.ghc --map map.txt";
    let expected = [390, 780, 1170].map(|tick| json!({"tick": tick, "x": 1, "y": 1, "ghost": 0}));
    assert_eq!(deaths(&scratch, game), expected);
    let text = scratch
        .lman(&format!("play {game} --trace - --events"))
        .success();
    assert_holds(
        &text,
        &[
            "390 death 1 1 ghost0\n",
            "caught          on tick 780 at (1, 1), by ghost 0 (left.ghc)\n",
        ],
    );
}

#[test]
fn events_account_for_the_score_and_are_not_traced_by_default() {
    let scratch = Scratch::new();
    assert_eq!(scratch.lman("play --trace plain.txt").status, Some(0));
    assert_eq!(scratch.read("plain.txt").lines().count(), 1);
    let game = scratch
        .lman("play --trace events.txt --events --json")
        .json();
    let trace = scratch.read("events.txt");
    let points = trace
        .lines()
        .map(|line| match Vec::from_iter(line.split(' '))[1..] {
            ["power-pill", ..] => 50,
            ["eats", _, points] => points.parse().unwrap(),
            _ => 0,
        });
    let pills = std::fs::read_to_string(crate::support::repository("examples/maps/default.txt"))
        .unwrap()
        .matches('.')
        .count() as u64;
    let eaten = pills - game["pills_left"].as_u64().unwrap();
    let bonus = if game["outcome"] == "won" {
        game["lives"].as_u64().unwrap() + 1
    } else {
        1
    };
    assert_eq!(
        game["score"],
        (points.sum::<u64>() + 10 * eaten) * bonus,
        "{trace}"
    );
    assert_holds(
        &trace,
        &["power-pill", "fright-ends", "25400 fruit-appears"],
    );
}

#[test]
fn the_debugger_stops_at_the_last_move_before_each_death_and_changes_nothing() {
    let scratch = Scratch::new();
    for seed in 1..=6 {
        let game = format!("{LOSING} --seed {seed} --size 15x11");
        let moves = scratch
            .lman(&format!("profile {game} --part ghosts --json"))
            .json();
        let ticks = Vec::from_iter(
            moves["moves"]
                .as_array()
                .unwrap()
                .iter()
                .map(|turn| turn["tick"].as_u64().unwrap()),
        );
        let deaths = deaths(&scratch, &game);
        let before = |death: &Value| {
            *ticks
                .iter()
                .rfind(|&&tick| tick <= death["tick"].as_u64().unwrap())
                .unwrap()
        };
        let script = format!("break death\n{}", "continue\n".repeat(deaths.len() + 1));
        let transcript = scratch
            .lman_reading(&format!("debug {game}"), &script)
            .success();
        let stops = transcript.lines().filter_map(|line| {
            line.split_once(": he is about to be caught")?
                .0
                .rsplit(' ')
                .next()
        });
        let stops = Vec::from_iter(stops.map(|tick| tick.replace(',', "").parse::<u64>().unwrap()));
        assert_eq!(
            stops,
            Vec::from_iter(deaths.iter().map(before)),
            "{transcript}"
        );
        assert!(
            transcript.ends_with(&scratch.lman(&format!("play {game}")).success()),
            "{transcript}"
        );
    }
}

#[test]
fn a_game_stops_after_the_tick_that_is_given() {
    let scratch = Scratch::new();
    let game = scratch.lman("play --until-tick 1,000 --json").json();
    let profile = scratch.lman("profile --until-tick 1000 --json").json();
    assert_eq!(
        [&game["outcome"], &game["moves"], &game["cycles"]],
        [&Value::Null, &json!(7), &profile["cycles"]]
    );
    let transcript = scratch
        .lman_reading("debug --until-tick 1000", "continue\n")
        .success();
    assert_holds(
        &transcript,
        &["Stopped in move 7 of Lambda-Man", "Stopped with"],
    );
}

#[test]
fn part_of_a_profile_has_the_figures_of_the_whole() {
    let scratch = Scratch::new();
    let profile = |flags: &str| {
        scratch
            .lman(&format!("profile --map example:small --json {flags}"))
            .json()
    };
    let (whole, costliest) = (profile(""), profile("--part costliest"));
    assert_eq!(
        [&costliest["sections"][0], &costliest["moves"]],
        [&whole["sections"][1], &whole["moves"]]
    );
    let cycles = Vec::from_iter(
        whole["moves"]
            .as_array()
            .unwrap()
            .iter()
            .map(|turn| turn["cycles"].as_u64().unwrap()),
    );
    let number = (1..cycles.len())
        .rev()
        .max_by_key(|&number| cycles[number])
        .unwrap();
    let one = profile(&format!("--move {number}"));
    assert_eq!(one["sections"][0]["lines"], whole["sections"][1]["lines"]);
    let sampled = profile("--every 4");
    assert_eq!(
        sampled["sections"][0]["cycles"],
        cycles.iter().step_by(4).skip(1).sum::<u64>()
    );
    assert_eq!(sampled["sections"][1], whole["sections"][1]);
    assert!(
        scratch
            .lman("profile --map example:small --move 9999")
            .failure(1)
            .contains("there is no move 9999")
    );
}

#[cfg(unix)]
#[test]
fn ctrl_c_gives_what_there_is_so_far() {
    use std::io::{BufRead, BufReader};
    use std::process::Stdio;

    use rustix::process::{Pid, Signal, kill_process};

    // Nothing can catch him, and each move passes its limit, so the game would take hours.
    let scratch = Scratch::new();
    let wall = "#".repeat(256);
    scratch.write(
        "map.txt",
        format!(
            "{wall}\n#\\#.#%{}\n{}",
            &wall[6..],
            format!("{wall}\n").repeat(254)
        ),
    );
    let bot = "(define (spin) (spin)) (define (main _ _) (cons 0 (lambda (_ _) (for (n from 0 below 2000) (trace n)) (spin))))";
    scratch.write("bot.lm", bot);
    for (command, output, wanted) in [
        (
            "play --replay out.html",
            "Stopped with 1 pill",
            "\"outcome\":null",
        ),
        ("profile --flame out.html", "", "The game so far"),
    ] {
        let mut command = scratch.command(&format!(
            "{command} --lambdaman bot.lm --map map.txt --trace /dev/stderr"
        ));
        let mut child = command
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let mut lines = BufReader::new(child.stderr.take().unwrap()).lines();
        lines.next();
        kill_process(Pid::from_child(&child), Signal::INT).unwrap();
        lines.for_each(drop);
        let finished = child.wait_with_output().unwrap();
        assert!(
            finished.status.success() && String::from_utf8_lossy(&finished.stdout).contains(output)
        );
        assert!(scratch.read("out.html").contains(wanted));
    }
}

#[test]
fn the_command_of_each_reported_game_plays_that_game() {
    let scratch = Scratch::new();
    for team in ["team's", "other"] {
        Finished::run(scratch.command("new").arg(team)).success();
    }
    scratch.replace(
        "other/lambdaman.lm",
        "(define sight 6)",
        "(define far 3) (define sight far)",
    );
    for command in [
        "tournament team's other -D far=2 --map other/map.txt example:rings --rules reference",
        "compare team's -D sight=2 --against example:tiny,example:patrol --maps 2 --seed 9 --size 15x11 --ghosts 2 --loopiness 0.3 --asymmetric",
    ] {
        let (report, text) = (
            scratch.lman(&format!("{command} --json")).json(),
            scratch.lman(&format!("{command} --games")).success(),
        );
        for game in report["games"].as_array().unwrap() {
            let line = game["command"].as_str().unwrap();
            let again = Finished::run(
                scratch
                    .command("")
                    .args(&shell_words::split(line).unwrap()[1..])
                    .arg("--json"),
            )
            .json();
            assert_eq!(
                [&again["score"], &again["tick"], &again["cycles"]],
                [&game["score"], &game["tick"], &game["cycles"]],
                "{line}"
            );
            assert!(
                text.contains(&format!(
                    ", {}\n    {line}\n",
                    game["ending"].as_str().unwrap()
                )),
                "{text}"
            );
        }
    }
}
