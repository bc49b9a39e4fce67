//! `lman map`, and the example maps.

use crate::support::{Finished, Scratch, entries, repository};

#[test]
fn the_examples_keep_every_rule() {
    let maps = entries(&repository("examples/maps"));
    let report = Finished::run(Scratch::new().command("map check --strict").args(&maps)).success();
    assert_eq!(report.matches("keeps every rule").count(), maps.len());
}

/// The manual gives this command, and results files rely on a seed keeping its map.
#[test]
fn a_seed_always_gives_the_same_map() {
    let generate = "map generate --size 65x41 --ghosts 12 --power-pills 12 --seed";
    let scratch = Scratch::new();
    let city = std::fs::read_to_string(repository("examples/maps/city.txt")).unwrap();
    assert_eq!(scratch.lman(&format!("{generate} 1")).success(), city);
    assert_ne!(scratch.lman(&format!("{generate} 2")).success(), city);
}

#[test]
fn an_impossible_recipe_is_wrong_usage() {
    for (options, wanted) in [
        ("--size 300x300", "from 5 to 256"),
        ("--size big", "looks like 31x21"),
        ("--ghosts 257", "at most 256 ghosts"),
        ("--loopiness NaN", "from 0 to 1"),
        ("--size 5", "room for only 5"),
    ] {
        let message = Scratch::new()
            .lman(&format!("map generate {options}"))
            .failure(2);
        assert!(message.contains(wanted), "{message}");
    }
}

#[test]
fn flaws_are_warnings_at_their_places() {
    let scratch = Scratch::new();
    scratch.write(
        "m.txt",
        "\n #########\n #\\.#..# #\n #%.######\n #########\n",
    );
    let run = scratch.lman("map check m.txt");
    for wanted in [
        "cannot reach (4, 1), and cannot win without the 2 pills",
        "m.txt:3:6",
        "the 2 x 2 square from (1, 1) has no wall",
        "m.txt:3:3",
    ] {
        assert!(run.stderr.contains(wanted), "{run:#?}");
    }
    assert!(run.success().ends_with("plays, but has 2 flaws\n"));
    scratch.lman("map check --strict m.txt").failure(1);
}

#[test]
fn a_broken_map_does_not_hide_the_next() {
    let run = Scratch::new()
        .write("m.txt", "###")
        .lman("map check m.txt example:small.txt");
    assert!(run.stdout.contains("small.txt: 13 x 8"), "{run:#?}");
    assert!(run.failure(1).contains("the map has no start"));
}

#[test]
fn a_folder_stands_for_its_maps() {
    let scratch = crate::tournament::three_entries();
    let report = scratch.lman("map check maps").success();
    assert_eq!(report.lines().count(), 2, "{report}");
    assert!(report.contains("fork.txt: 7 x 3"), "{report}");
}

#[test]
fn a_map_without_a_fruit_cell_plays_but_fails_the_check() {
    let scratch = crate::tournament::three_entries();
    // Stands still, and traces how long the fruit will stay.
    let watcher = "LDC 0 LDF 4 CONS RTN LD 0 1 CDR CDR CDR DBUG LDC 0 LDC 0 CONS RTN";
    scratch.write("watcher.gcc", watcher);
    for (cell, has_fruit) in [('%', true), ('.', false)] {
        scratch.write("m.txt", format!("#######\n#\\..{cell}.#\n#######\n"));
        let play = scratch.lman("play --map m.txt --lambdaman watcher.gcc --trace log");
        assert_eq!(
            play.stderr.contains("warning: the map has no fruit cell"),
            !has_fruit
        );
        play.success();
        let log = scratch.read("log");
        let saw_fruit = log
            .lines()
            .any(|line| line.contains("lambdaman") && !line.ends_with(" 0"));
        assert_eq!(saw_fruit, has_fruit);
    }
    scratch.lman("tournament right left --map m.txt").success();
    let message = scratch.lman("map check m.txt").failure(1);
    assert!(message.contains("error: the map has no fruit cell"));
}
