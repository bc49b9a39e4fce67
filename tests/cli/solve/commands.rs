//! The options, files and messages of `lman solve`.

use std::fs::File;

use serde_json::json;

use crate::support::{Finished, Scratch};

const GRID: &str = "...A..\n...A..\nXX.A..\n......\n...CCx\n......\n";
const WALLED: &str = "ooooooooooooAAooxooooooooooooooooooo";

#[test]
fn cups_prints_labels_and_product() {
    let scratch = Scratch::new();
    let answer = scratch.lman("solve cups 389125467 --json").json();
    assert_eq!(answer, json!({"labels": "67384529", "product": 42}));
    let text = scratch
        .lman("solve cups 12,1,7 --cups 12 --moves 0 --labels 3")
        .success();
    assert_eq!(text, "labels: 7,2,3\nproduct: 14\n");
}

#[test]
fn mistakes_are_named() {
    let scratch = Scratch::new();
    scratch
        .write("bad.txt", GRID.replace("CC", "C."))
        .write("net", "weights");
    let cases = [
        ("cups 12e45", 1, "`e` is not a label"),
        ("cups 12245", 1, "two cups are labelled 2"),
        (
            "cups 1 --cups 16777216 --on gcc",
            1,
            "at most 16777215 cups",
        ),
        ("2048 --board 2,4 --move L", 1, "16 cells, not 2"),
        ("2048 --board 2,4", 2, "--move"),
        (
            "2048 --train --on gcc",
            2,
            "--train cannot be used with --on gcc",
        ),
        ("2048 --train --weights net", 1, "not a file of weights"),
        ("rush bad.txt", 1, "bad.txt:5:4"),
        ("bridge bad.txt", 1, "bad.txt:1:1"),
        (
            "bridge example:road --referee ./missing",
            1,
            "cannot run ./missing",
        ),
    ];
    for (arguments, status, cause) in cases {
        let message = scratch.lman(&format!("solve {arguments}")).failure(status);
        assert!(message.contains(cause), "{message}");
    }
    assert_eq!(scratch.read("net"), "weights");
}

#[test]
fn boards_are_answered_in_order_and_their_solutions_verify() {
    let scratch = Scratch::new();
    let line = GRID.replace('\n', "");
    scratch
        .write("one.txt", GRID)
        .write("many.txt", format!("{line}\n{WALLED}\n").repeat(200));
    let solve = |jobs| {
        scratch
            .lman(&format!("solve rush many.txt one.txt -o out -j {jobs}"))
            .success()
    };
    let text = solve(4);
    assert_eq!(text, solve(1));
    let lines: Vec<_> = text.lines().collect();
    assert_eq!(lines[399], "many.txt#400: no solution among 3 states");
    assert!(
        lines[400].starts_with("one.txt: 3 moves, 9 steps"),
        "{text}"
    );
    assert_eq!(scratch.read("out/many-399.sol"), "CL2\nAD3\nXR4\n");
    assert!(!scratch.path("out/many-400.sol").exists());

    let shown = scratch
        .lman("solve rush one.txt --verify out --show")
        .success();
    assert!(
        shown.ends_with("3. XR4\n......\n......\n....XX\n...A..\n.CCA.x\n...A..\n"),
        "{shown}"
    );
    scratch.write("wrong.sol", "CL2\nXR4\n");
    let message = scratch
        .lman("solve rush one.txt --verify wrong.sol")
        .failure(1);
    assert!(message.contains("X would run into A") && message.contains("wrong.sol:2"));
}

#[test]
fn only_a_board_without_a_solution_may_lack_its_file() {
    let scratch = Scratch::new();
    scratch.write("grid.txt", GRID).write("walled.txt", WALLED);
    scratch.lman("solve rush walled.txt -o out").success();
    let verify = |board| scratch.lman(&format!("solve rush {board} --verify out"));
    assert_eq!(
        verify("walled.txt").success(),
        "walled.txt: no solution exists\n"
    );
    assert!(verify("grid.txt").failure(1).contains("grid.sol"));
}

#[test]
fn no_solution_overwrites_another() {
    let scratch = Scratch::new();
    scratch.write("a/one.txt", GRID).write("b/one.txt", GRID);
    let message = scratch
        .lman("solve rush a/one.txt b/one.txt -o out")
        .failure(1);
    assert!(message.contains("would both be one.sol"), "{message}");
}

#[test]
fn the_two_searches_can_be_compared() {
    let answer = Scratch::new()
        .lman("solve rush example:jam --compare --json")
        .json();
    let [breadth_first, a_star] = [0, 1].map(|index| &answer["searches"][index]);
    assert_eq!(
        (&breadth_first["search"], &a_star["search"]),
        (&json!("bfs"), &json!("astar"))
    );
    assert!(a_star["states"].as_u64() < breadth_first["states"].as_u64());
    assert!(a_star["seconds"].is_f64());
}

#[test]
fn a_crossing_is_drawn_and_its_tree_written() {
    let scratch = Scratch::new();
    scratch.write("road.txt", "1\n1\n.0.\n...\n...\n...\n3\n0 0 1\n");
    let text = scratch
        .lman("solve bridge road.txt --show --dot tree.dot")
        .success();
    assert!(
        text.contains("1. JUMP: column 3, speed 3\n.0.B\n...|\n"),
        "{text}"
    );
    assert!(
        text.ends_with("1 survivor after 2 turns: JUMP SPEED\n"),
        "{text}"
    );
    assert!(
        scratch
            .read("tree.dot")
            .contains("[label=JUMP, penwidth=4]")
    );
}

#[test]
fn a_person_who_copies_the_player_gets_its_game() {
    let scratch = Scratch::new();
    let game = scratch.lman("solve 2048 --seed 9 --depth 0 --json").json();
    let key = |direction| ['a', 'd', 'w', 's']["LRUD".find(direction).unwrap()];
    scratch.write(
        "keys",
        game["directions"]
            .as_str()
            .unwrap()
            .chars()
            .map(key)
            .collect::<String>(),
    );
    let mut command = scratch.command("solve 2048 --seed 9 --interactive");
    let played = Finished::run(command.stdin(File::open(scratch.path("keys")).unwrap())).success();
    let watched = scratch
        .lman("solve 2048 --seed 9 --depth 0 --watch")
        .success();
    assert_eq!(played.lines().last(), watched.lines().last());
    assert_eq!(played.matches("move ").count(), game["moves"]);
}

#[test]
fn training_can_be_resumed_and_its_network_plays() {
    let scratch = Scratch::new();
    for (file, games) in [("whole", 20), ("parts", 15), ("parts", 5)] {
        let finished = scratch.lman(&format!(
            "solve 2048 --train --games {games} --weights {file}"
        ));
        assert!(finished.stderr.contains("mean score"), "{finished:?}");
    }
    let play = |file| {
        scratch
            .lman(&format!("solve 2048 --weights {file} --games 3"))
            .success()
    };
    assert_eq!(play("whole"), play("parts"));
    assert!(play("whole").ends_with(" of 3 games\n"));
}

#[cfg(unix)]
#[test]
fn interrupted_training_keeps_its_weights() {
    use std::io::{BufRead, BufReader};
    use std::process::Stdio;

    use rustix::process::{Pid, Signal, kill_process};

    let scratch = Scratch::new();
    let mut command = scratch.command("solve 2048 --train --minutes 60");
    command.stdout(Stdio::null()).stderr(Stdio::piped());
    let mut trainer = command.spawn().unwrap();
    let mut progress = BufReader::new(trainer.stderr.take().unwrap()).lines();
    assert!(progress.next().unwrap().unwrap().contains("Ctrl-C"));
    kill_process(Pid::from_child(&trainer), Signal::INT).unwrap();
    assert!(trainer.wait().unwrap().success());
    scratch.lman("solve 2048 --weights 2048.weights").success();
}
