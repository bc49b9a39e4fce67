//! `--help` and `lman completions`.

use crate::support::Scratch;

/// The commands that a page of help lists.
fn commands(help: &str) -> impl Iterator<Item = &str> {
    let list = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    list.map_while(|line| line.split_whitespace().next())
        .filter(|name| *name != "help")
}

#[test]
fn every_command_has_an_example() {
    let scratch = Scratch::new();
    let mut waiting = vec![String::new()];
    let mut seen = 0;
    while let Some(command) = waiting.pop() {
        let help = scratch.lman(&format!("{command} --help")).success();
        let examples = help.split_once("\nExample").unwrap_or_default().1;
        assert!(examples.contains(&format!("lman{command} ")), "{help}");
        waiting.extend(commands(&help).map(|name| format!("{command} {name}")));
        seen += 1;
    }
    assert!(seen > 15, "only {seen} pages were found");
}

#[test]
fn completions_know_every_command() {
    let scratch = Scratch::new();
    let help = scratch.lman("--help").success();
    for shell in ["bash", "elvish", "fish", "powershell", "zsh"] {
        let script = scratch.lman(&format!("completions {shell}")).success();
        for word in commands(&help).chain(["watch-files"]) {
            assert!(script.contains(word), "{shell} lacks {word}");
        }
    }
}

#[test]
fn only_build_lists_the_passes() {
    let scratch = Scratch::new();
    for command in ["build", "play", "run", "test", "profile", "debug", "repl"] {
        let help = scratch.lman(&format!("{command} --help")).success();
        assert!(help.contains("--without"), "{help}");
        assert_eq!(help.contains("unroll-loops"), command == "build", "{help}");
    }
}
