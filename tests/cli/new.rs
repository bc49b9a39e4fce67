//! `lman new`.

use crate::support::{Finished, Scratch};

#[test]
fn the_suggested_commands_work_and_the_bot_wins() {
    let scratch = Scratch::new();
    let advice = scratch.lman("new teams/équipe").success();
    let commands = advice
        .lines()
        .filter_map(|line| line.strip_prefix("  lman "));
    let outputs: Vec<_> = commands
        .map(|arguments| {
            let mut command = scratch.command(arguments);
            Finished::run(command.current_dir(scratch.path("teams/équipe"))).success()
        })
        .collect();
    assert!(outputs[0].to_lowercase().contains("won"), "{outputs:?}");
    assert!(outputs[1].contains("3 passed"), "{outputs:?}");
}

#[test]
fn the_folder_is_an_entry() {
    let scratch = Scratch::new();
    scratch.lman("new one").success();
    scratch.lman("new other").success();
    let result = scratch.lman("tournament one other --map one/map.txt --json");
    assert_eq!(result.json()["games"].as_array().unwrap().len(), 2);
}

#[test]
fn nothing_is_replaced() {
    let scratch = Scratch::new();
    scratch.write("team/map.txt", "mine");
    let error = scratch.lman("new team").failure(1);
    assert!(error.contains("map.txt already exists"), "{error}");
    assert_eq!(scratch.read("team/map.txt"), "mine");
    assert!(!scratch.path("team/lambdaman.lm").exists());
}
