//! The example bots.

use lambdaman_emulator::game::{Game, Map, Settings};
use lambdaman_emulator::gcc::{self, Program};

use crate::support::Scratch;

const BOTS: [&str; 3] = ["example:wave", "example:wave.js", "example:astar"];

#[test]
fn bots_clear_a_maze_without_ghosts() {
    let scratch = Scratch::new();
    scratch
        .lman("map generate --size 45x31 --ghosts 0 --loopiness 0.1 -o maze.txt")
        .success();
    for bot in BOTS {
        let result = scratch
            .lman(&format!("play --map maze.txt --lambdaman {bot} --json"))
            .json();
        assert_eq!(
            (&result["outcome"], &result["failed_moves"]),
            (&"won".into(), &0.into()),
            "{bot}"
        );
    }
}

#[test]
fn bots_fail_no_move_among_the_most_ghosts_on_the_largest_map() {
    let scratch = Scratch::new();
    scratch
        .lman("map generate --size 256x256 --ghosts 256 -o maze.txt")
        .success();
    for bot in BOTS {
        let result = scratch
            .lman(&format!("play --map maze.txt --lambdaman {bot} --json"))
            .json();
        assert_eq!(result["failed_moves"], 0, "{bot}");
        assert!(result["score"].as_u64().unwrap() > 100, "{bot}");
    }
}

#[test]
fn bots_live_memory_stays_level() {
    let scratch = Scratch::new();
    // The pill that is walled in makes the game last until time runs out.
    let rows = [
        "#################",
        r"#\.....o......#.#",
        "#.#####.#####.###",
        "#.......%.....# #",
        "#################",
    ];
    let map: Map = rows.join("\n").parse().unwrap();
    for bot in BOTS {
        let code = scratch.lman(&format!("build {bot}")).success();
        let program = Program::new(gcc::read(&code).unwrap()).unwrap();
        let mut game = Game::new(&map, &program, &[], Settings::default());
        let mut samples = Vec::new();
        while game.world().outcome().is_none() {
            let is_sampled = game.statistics().moves % 100 == 99;
            game.step_with(|machine| samples.extend(is_sampled.then(|| machine.live_cells())));
        }
        assert!(samples.len() > 10, "{bot}: {samples:?}");
        assert!(
            samples.iter().all(|&cells| cells < samples[0] + 100),
            "{bot}: {samples:?}"
        );
    }
}
