//! The champion Lambda-Man. His ghosts' scenarios are in their source, and `asm` runs them.

use std::fs;
use std::sync::LazyLock;

use lambdaman_emulator::game::{Event, Game, Map, Outcome, Rules, Settings};
use lambdaman_emulator::{gcc, ghc};

use crate::support::{Finished, Scratch, entries, repository};

static CHAMPION: LazyLock<gcc::Program> =
    LazyLock::new(|| bot(&Scratch::new().lman("build example:champion").success()));

/// Loops to the limit of 1,024 instructions through those that cost most to predict.
const COSTLIEST_GHOST: &str = "inc c\nxor [c],255\nor [c],[d]\nmov a,c\nint 5\nint 7\nadd d,a\n\
                      mov a,d\nand a,3\nint 0\nmov pc,0";

fn bot(code: &str) -> gcc::Program {
    gcc::Program::new(gcc::read(code).unwrap()).unwrap()
}

fn ghost(code: &str) -> ghc::Program {
    code.parse().unwrap()
}

fn example_ghost(name: &str) -> ghc::Program {
    ghost(
        &Scratch::new()
            .lman(&format!("asm example:{name}"))
            .success(),
    )
}

fn generated(options: &str) -> Map {
    let text = Scratch::new().lman(&format!("map generate {options}"));
    text.success().parse().unwrap()
}

fn settings(rules: Rules) -> Settings {
    let mut settings = Settings::default();
    settings.rules = rules;
    settings
}

/// A bot that fails a move whenever the champion's simulation is wrong.
fn prediction_checker(rules: &str) -> gcc::Program {
    let scratch = Scratch::new();
    let mut build = scratch.command("build");
    build.arg(repository(&format!("tests/champion/{rules}.lm")));
    bot(&Finished::run(&mut build).success())
}

/// The maps and ghosts of the conformance games, and larger maps with more cunning ghosts.
fn test_games() -> Vec<(String, Map, Vec<ghc::Program>)> {
    let read = |path: &_| fs::read_to_string(path).unwrap();
    let mut test_games = Vec::new();
    for folder in entries(&repository("tests/conformance/games")) {
        let mut files = entries(&folder);
        files.retain(|path| path.extension().is_some_and(|ending| ending == "ghc"));
        let ghosts = files.iter().map(|path| ghost(&read(path))).collect();
        let map: Map = read(&folder.join("map.txt")).parse().unwrap();
        if !map.ghost_starts().is_empty() {
            test_games.push((folder.display().to_string(), map, ghosts));
        }
    }
    let team = ["champion0", "patrol", "right-hand"].map(example_ghost);
    let team = [&team[..], &[ghost(COSTLIEST_GHOST)]].concat();
    for seed in 1..=8 {
        let options = format!("--size 19 --ghosts {seed} --power-pills 40 --seed {seed}");
        let mut team = team.clone();
        team.rotate_left(seed % 4);
        test_games.push((options.clone(), generated(&options), team));
    }
    test_games
}

#[test]
fn his_predictions_agree_with_the_emulator() {
    let test_games = test_games();
    for (rules, rules_name) in [(Rules::Spec, "spec"), (Rules::Reference, "reference")] {
        let prediction_checker = prediction_checker(rules_name);
        let (mut moves, mut ghosts_eaten) = (0, 0);
        for (name, map, ghosts) in &test_games {
            let mut game = Game::new(map, &prediction_checker, ghosts, settings(rules));
            while game.world().outcome().is_none() && game.statistics().moves < 500 {
                game.step();
                let is_meal = |event: &&Event| matches!(event, Event::GhostEaten { .. });
                ghosts_eaten += game.events().iter().filter(is_meal).count();
            }
            moves += game.statistics().moves;
            assert_eq!(game.statistics().failures, [], "{name} under {rules_name}");
        }
        assert!(
            moves > 2000 && ghosts_eaten > 10,
            "{moves} moves, {ghosts_eaten} ghosts"
        );
    }
}

#[test]
fn he_eats_every_ghost_and_both_fruits_and_wins_with_all_his_lives() {
    let rows = [
        "###########",
        r"#\...#...o#",
        "#.##...##.#",
        "#.##.#.##.#",
        "#..%.#=..=#",
        "###########",
    ];
    let map: Map = rows.join("\n").parse().unwrap();
    let pills = rows.concat().matches('.').count() as u64;
    let ghosts = [example_ghost("patrol")];
    let mut game = Game::new(&map, &CHAMPION, &ghosts, settings(Rules::Spec));
    assert_eq!(game.finish(), Outcome::Won);
    assert_eq!(
        game.world().score(),
        4 * (10 * pills + 50 + 200 + 400 + 2 * 100)
    );
    assert_eq!(game.statistics().failures, []);
}

#[test]
fn he_fails_no_move_in_crowds_or_against_ghosts_that_burn_every_instruction() {
    let (burner, hunter) = (ghost(COSTLIEST_GHOST), example_ghost("champion0"));
    for (options, ghost) in [
        ("--size 21 --ghosts 4", &burner),
        ("--size 64 --ghosts 64 --power-pills 64", &burner),
        ("--size 64 --ghosts 64 --power-pills 64", &hunter),
        ("--size 256 --ghosts 256 --power-pills 256", &burner),
    ] {
        let (map, ghosts) = (generated(options), [ghost.clone()]);
        let mut game = Game::new(&map, &CHAMPION, &ghosts, settings(Rules::Spec));
        while game.world().outcome().is_none() && game.statistics().moves < 40 {
            game.step();
        }
        assert_eq!(game.statistics().failures, [], "{options}");
        assert!(game.world().score() > 100, "{options}");
    }
}

#[test]
fn without_the_optimiser_he_fails_no_move() {
    let unoptimised = bot(&Scratch::new().lman("build -O0 example:champion").success());
    for (options, ghost) in [
        ("--size 21 --ghosts 4", example_ghost("champion0")),
        (
            "--size 41 --ghosts 100 --power-pills 20",
            ghost(COSTLIEST_GHOST),
        ),
    ] {
        let (map, ghosts) = (generated(options), [ghost]);
        let mut game = Game::new(&map, &unoptimised, &ghosts, settings(Rules::Spec));
        while game.world().outcome().is_none() && game.statistics().moves < 20 {
            game.step();
        }
        assert_eq!(game.statistics().failures, [], "{options}");
        assert!(game.world().score() > 50, "{options}");
    }
}
