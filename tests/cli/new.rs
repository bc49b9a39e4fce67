//! `lman new`.

use crate::support::Scratch;

#[test]
fn the_suggested_commands_work_and_the_bot_wins() {
    for (flag, bot, tests) in [
        ("", "lambdaman.lm", "3 passed"),
        ("--js", "lambdaman.js", "2 passed"),
    ] {
        let scratch = Scratch::new();
        let advice = scratch.lman(&format!("new teams/équipe {flag}")).success();
        let commands = advice
            .lines()
            .filter_map(|line| line.strip_prefix("  lman "));
        let run = |arguments| scratch.lman_in("teams/équipe", arguments).success();
        let outputs: Vec<_> = commands.chain(["tune --games 60"]).map(run).collect();
        assert!(
            outputs[0].starts_with("Won") && outputs[0].contains(bot),
            "{outputs:?}"
        );
        assert!(outputs[1].contains(tests), "{outputs:?}");
        assert!(outputs[2].contains("B is better"), "{outputs:?}");
        assert!(outputs[3].contains("=1 (present)"), "{outputs:?}");
    }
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
