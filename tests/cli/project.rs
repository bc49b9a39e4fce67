//! Commands in a folder with `lman.toml`, and what `test` and the games take without one.

use crate::support::Scratch;

#[test]
fn commands_find_the_project_from_below() {
    let scratch = Scratch::project();
    scratch.write("deep/er/.keep", "");
    let game = scratch.lman_in("deep/er", "play --json").json();
    assert_eq!(
        [&game["lambdaman"], &game["map"]],
        ["../../lambdaman.lm", "../../map.txt"]
    );
    assert_eq!(game["ghosts"][0]["program"], "../../ghost0.gasm");
    for command in [
        "build",
        "check",
        "test",
        "profile",
        "debug",
        "compare --maps 2",
        "pack",
    ] {
        scratch.lman_in("deep/er", command).success();
    }
    let name = scratch
        .path("")
        .file_name()
        .unwrap()
        .to_str()
        .unwrap()
        .to_owned();
    assert!(scratch.path(&format!("{name}.zip")).exists());
}

#[test]
fn without_a_project_arguments_are_needed_as_before() {
    let scratch = Scratch::new();
    for command in [
        "build",
        "check",
        "test",
        "compare",
        "tune",
        "pack",
        "snapshot",
        "pack example:wave",
    ] {
        let error = scratch.lman(command).failure(2);
        assert!(error.contains("lman.toml"), "{command}: {error}");
    }
    let summary = scratch.lman("play --map example:small").success();
    for name in [
        "example:bots/wave.lm",
        "example:ghosts/patrol.gasm",
        "example:maps/small.txt",
    ] {
        assert!(summary.contains(name), "{summary}");
    }
}

#[test]
fn test_and_check_cover_each_source_once() {
    let scratch = Scratch::project();
    scratch
        .write(
            "lib/shared.lm",
            "(define (f unused) 1) (test \"shared\" (= (f 0) 2))",
        )
        .write(
            "one.lm",
            "(import \"lib/shared\") (test \"one\" (= (f 0) 1))",
        )
        .write(
            "other.lm",
            "(import \"lib/shared\") (test \"other\" (= (f 0) 1))",
        )
        .write("part.gasm", "mov b, FROM_GHOST\n")
        .write(
            "ghost1.gasm",
            ".const FROM_GHOST = 1\n.include \"part.gasm\"\nhlt\n",
        )
        .replace("lman.toml", "vary =", "exclude = [\"drafts\"]\nvary =");
    for skipped in [
        ".hidden/a.lm",
        "node_modules/a.js",
        "drafts/a.lm",
        "inner/a.lm",
        "inner/lman.toml",
    ] {
        scratch.write(skipped, "((");
    }
    let finished = scratch.lman("test");
    assert!(
        finished.stdout.ends_with("5 passed, 1 failed\n"),
        "{finished:?}"
    );
    assert_eq!(finished.failure(1).matches("warning:").count(), 1);
    assert!(
        scratch
            .lman("check")
            .stderr
            .ends_with("0 errors, 1 warning\n")
    );

    let report = scratch.lman("test one.lm --json").json();
    assert_eq!([&report["passed"], &report["failed"]], [1, 1]);
    assert_eq!(report["tests"][1]["file"], "lib/shared.lm");
    assert!(
        report["tests"][1]["failure"]
            .as_str()
            .unwrap()
            .contains("expected 2, but got 1")
    );
}

#[test]
fn test_takes_folders_and_says_when_it_finds_nothing() {
    let scratch = Scratch::new();
    scratch.write("src/main.lm", "(import part) (define (main) n)");
    scratch.write("src/part.lm", "(define n 1) (test \"n\" (= n 1))");
    assert!(
        scratch
            .lman("test src ./src/part.lm")
            .success()
            .ends_with("1 passed, 0 failed\n")
    );
    for arguments in ["test src/main.lm", "test src --filter none"] {
        let finished = scratch.lman(arguments);
        assert!(finished.stderr.contains("found no test"), "{finished:?}");
        finished.success();
    }
}

#[test]
fn a_mistake_in_the_manifest_is_shown_at_its_place() {
    for (line, message, column) in [
        ("gosts = []", "unknown field `gosts`", 1),
        ("maps = \"map.txt\"", "invalid type", 8),
        (
            "maps = [\"map.txt\", \"lost.txt\"]",
            "cannot read lost.txt",
            20,
        ),
        ("ghosts = [\"lambdaman.lm\"]", "a ghost must be a .gasm", 11),
        ("ghosts = ['a', 'b', 'c', 'd', 'e']", "at most 4", 31),
        (
            "opponents = [\"example:nobody\"]",
            "there is no example",
            14,
        ),
        ("vary = [\"sight=9..1\"]", "a range counts up", 9),
        ("version = 2", "only version 1", 11),
        ("maps = [map.txt]", "must be quoted", 9),
    ] {
        let scratch = Scratch::project();
        scratch.write(
            "lman.toml",
            format!("\u{feff}bot = \"lambdaman.lm\"\r\n{line}\r\n"),
        );
        let error = scratch.lman("play").failure(1);
        assert!(
            error.contains(message) && error.contains(&format!("lman.toml:2:{column}")),
            "{error}"
        );
    }
}

#[test]
fn games_take_entries_teams_and_seeds() {
    let scratch = Scratch::new();
    scratch.lman("new team").success();
    scratch.lman_in("team", "pack -o ../team.zip").success();
    scratch
        .lman("map generate --seed 7 --size 15x11 -o seven.txt")
        .success();
    std::fs::rename(
        scratch.path("team/lambdaman.lm"),
        scratch.path("team/bot.lm"),
    )
    .unwrap();
    scratch.replace("team/lman.toml", "lambdaman.lm", "bot.lm");
    let ending = |arguments: &str| {
        let game = scratch.lman(&format!("play --json {arguments}")).json();
        [
            game["score"].clone(),
            game["tick"].clone(),
            game["cycles"].clone(),
        ]
    };
    let expected = ending("--lambdaman team/bot.lm --ghost team/ghost0.gasm --map seven.txt");
    for sides in [
        "team --ghost team",
        "team.zip --ghost team.zip",
        "team --ghost example:tiny,example:tiny",
    ] {
        let arguments = format!("--lambdaman {sides} --seed 7 --size 15x11");
        assert_eq!(ending(&arguments), expected, "{arguments}");
        scratch.lman(&format!("profile {arguments}")).success();
        scratch.lman(&format!("debug {arguments}")).success();
    }
    scratch.lman("play --map seven.txt --seed 7").failure(2);
}

#[test]
fn what_only_a_macro_of_a_module_mentions_is_not_unused() {
    let scratch = Scratch::new();
    let module = "(import list) (export twice) (define (helper x) x) (define (idle) 0)
        (define-syntax-rule (twice x) (helper (append x x)))";
    let report = scratch
        .write("module.lm", module)
        .lman("check . --json")
        .json();
    let messages = report["diagnostics"]
        .as_array()
        .unwrap()
        .iter()
        .map(|found| &found["message"]);
    assert_eq!(Vec::from_iter(messages), ["`idle` is never used"]);
}
