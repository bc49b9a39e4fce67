//! Each sample program against its native solver, on generated inputs.

use fastrand::Rng;
use serde_json::Value;

use crate::support::{Finished, Scratch, entries, repository};

/// The answers of the native solver and of the sample, without the sample's cycles.
fn both(scratch: &Scratch, arguments: &str) -> [Vec<Value>; 2] {
    ["native", "gcc"].map(|solver| {
        let lines = scratch
            .lman(&format!("solve {arguments} --json --on {solver}"))
            .success();
        let read = |line| {
            let mut answer: Value = serde_json::from_str(line).unwrap();
            let cycles = answer.as_object_mut().unwrap().remove("cycles");
            assert_eq!(cycles.is_some(), solver == "gcc");
            answer
        };
        lines.lines().map(read).collect()
    })
}

/// Requires the same answer from both, and gives it.
#[track_caller]
fn agreed_answer(scratch: &Scratch, arguments: &str) -> Value {
    let [mut native, sample] = both(scratch, arguments);
    assert_eq!(sample, native, "{arguments}");
    native.remove(0)
}

fn commas(numbers: impl IntoIterator<Item = u64>) -> String {
    let words: Vec<_> = numbers
        .into_iter()
        .map(|number| number.to_string())
        .collect();
    words.join(",")
}

#[test]
fn the_samples_pass_their_own_tests() {
    let mut samples = entries(&repository("examples/puzzles"));
    samples.retain(|path| path.extension().is_some_and(|extension| extension == "lm"));
    assert_eq!(samples.len(), 4);
    Finished::run(Scratch::new().command("test").args(&samples)).success();
}

#[test]
fn cups() {
    let (scratch, mut random) = (Scratch::new(), Rng::with_seed(1));
    for cups in [4, 5, 9, 300, 70_000] {
        let mut labels = random.choose_multiple(1..=cups, 12);
        random.shuffle(&mut labels);
        let (labels, moves) = (commas(labels), random.u32(1..5000));
        agreed_answer(
            &scratch,
            &format!("cups {labels} --cups {cups} --moves {moves} --labels 400"),
        );
    }
    let wide = agreed_answer(&scratch, "cups 1,100000,99999 --cups 100000 --moves 0");
    assert_eq!(wide["product"], 9_999_900_000u64);
}

/// All moves cost much the same, so a thousandth of them shows what the whole puzzle takes.
#[test]
fn a_million_cups_take_at_most_ten_billion_cycles() {
    let cycles = |moves: u32| {
        let arguments = format!("solve cups 389125467 --cups 1000000 --moves {moves}");
        let answer = Scratch::new()
            .lman(&(arguments + " --on gcc --json"))
            .json();
        answer["cycles"].as_u64().unwrap()
    };
    let laying_out = cycles(0);
    let whole = laying_out + 1000 * (cycles(10_000) - laying_out);
    assert!(whole <= 10_000_000_000, "{whole}");
}

#[test]
fn one_move_of_2048() {
    let (scratch, mut random) = (Scratch::new(), Rng::with_seed(2));
    for direction in ["L", "R", "U", "D"] {
        let tiles = commas((0..16).map(|_| [0, 2, 32768, 65536][random.usize(..4)]));
        agreed_answer(
            &scratch,
            &format!("2048 --board {tiles} --move {direction}"),
        );
    }
}

#[test]
fn whole_games_of_2048_move_for_move() {
    let scratch = Scratch::new();
    agreed_answer(&scratch, "2048 --depth 0 --seed 4294967290 --games 10");
    agreed_answer(&scratch, "2048 --depth 1 --seed 2");
    agreed_answer(&scratch, "2048 --depth 2 --seed 3 --until 128");
    // From this depth on, unlikely lines are dropped.
    agreed_answer(&scratch, "2048 --depth 4 --seed 4 --until 8");
}

/// A lot in Fogleman's format, with as many vehicles and walls as happen to fit.
fn random_board(random: &mut Rng) -> String {
    let mut cells = ['o'; 36];
    let red = 12 + random.usize(..3);
    cells[red..red + 2].fill('A');
    let mut letters = 'B'..='Z';
    for _ in 0..random.usize(25..70) {
        let (track, size) = (
            random.usize(..6),
            [1, 2, 2, 2, 2, 2, 2, 2, 3, 3, 3][random.usize(..11)],
        );
        let (offset, horizontal) = (random.usize(..=6 - size), track != 2 && random.bool());
        let place = |along| {
            if horizontal {
                track * 6 + along
            } else {
                along * 6 + track
            }
        };
        let covered: Vec<_> = (offset..offset + size).map(place).collect();
        if covered.iter().all(|&cell| cells[cell] == 'o') {
            let letter = if size == 1 {
                'x'
            } else {
                letters.next().unwrap()
            };
            covered.into_iter().for_each(|cell| cells[cell] = letter);
        }
    }
    cells.iter().chain(&['\n']).collect()
}

#[test]
fn rush_hour() {
    let (scratch, mut random) = (Scratch::new(), Rng::with_seed(3));
    scratch.write(
        "lots.txt",
        (0..30)
            .map(|_| random_board(&mut random))
            .collect::<String>(),
    );
    for (fewest, search) in [
        ("moves", "bfs"),
        ("moves", "astar"),
        ("steps", "bfs"),
        ("steps", "astar"),
    ] {
        let [native, sample] = both(
            &scratch,
            &format!("rush lots.txt --fewest {fewest} --search {search}"),
        );
        assert_eq!((native.len(), sample.len()), (30, 30));
        let solvable = native
            .iter()
            .filter(|answer| answer[fewest].is_number())
            .count();
        assert!((5..28).contains(&solvable), "{solvable}");
        for (board_text, (native, sample)) in scratch
            .read("lots.txt")
            .lines()
            .zip(native.iter().zip(&sample))
        {
            assert_eq!(sample[fewest], native[fewest], "{board_text}");
            match serde_json::from_value::<Vec<String>>(sample["solution"].clone()) {
                Ok(moves) => assert!(solves(board_text, &moves), "{board_text}: {moves:?}"),
                Err(_) => assert_eq!(sample["states"], native["states"], "{board_text}"),
            }
        }
    }
}

fn solves(board_text: &str, moves: &[String]) -> bool {
    let board: lambdaman_solvers::rush::Board = board_text.parse().unwrap();
    board.verify(&moves.join("\n")).is_ok()
}

#[test]
fn the_bridge() {
    let (scratch, mut random) = (Scratch::new(), Rng::with_seed(4));
    let mut solvable = 0;
    for round in 0..12 {
        let (length, bikes) = (random.usize(20..90), round % 4 + 1);
        let mut road = format!("{bikes}\n{}\n", random.usize(1..=bikes));
        for _ in 0..4 {
            road.extend((0..length).map(|_| if random.u8(..8) == 0 { '0' } else { '.' }));
            road.push('\n');
        }
        road += &format!("{}\n", random.u8(..6));
        road.extend(
            random
                .choose_multiple(0..4, bikes)
                .iter()
                .map(|lane| format!("0 {lane} 1\n")),
        );
        scratch.write("road.txt", road);
        let goal = if round % 3 == 0 { "--first" } else { "" };
        solvable += usize::from(
            agreed_answer(&scratch, &format!("bridge road.txt {goal}"))["commands"].is_array(),
        );
    }
    assert!(solvable >= 4, "{solvable}");
}
