//! Standard output that is closed or full, and text that could control a terminal.

use crate::play::{ALWAYS_RIGHT, CORRIDOR, PLAY, corridor};
use crate::support::{Finished, Scratch, entries};

const RUSH_BOARD: &str = "............AA......................\n";

fn into_closed_pipe(scratch: &Scratch, arguments: &str, input: &str) -> Finished {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let input = std::fs::File::open(scratch.write("input", input).path("input")).unwrap();
    Finished::run(scratch.command(arguments).stdin(input).stdout(writer))
}

#[test]
fn a_closed_pipe_ends_endless_work_quietly() {
    let scratch = Scratch::new();
    let spin = "LDC 1\nDBUG\nLDC 1\nTSEL 2 2\n";
    scratch
        .write("spin.gcc", spin)
        .write("chatter.gcc", spin.replace("2 2", "0 0"));
    for arguments in [
        "run spin.gcc",
        "debug chatter.gcc",
        "solve 2048 --games 4000000000 --depth 0",
    ] {
        let run = into_closed_pipe(&scratch, arguments, "continue\n");
        assert_eq!((run.status, run.stderr.as_str()), (Some(0), ""));
    }
}

#[test]
fn every_file_is_written_despite_a_closed_pipe() {
    let scratch = corridor();
    scratch
        .write("many.txt", RUSH_BOARD.repeat(300))
        .write("a.lm", "(define (main) 1)");
    into_closed_pipe(&scratch, "solve rush many.txt --output solutions", "").success();
    assert_eq!(entries(&scratch.path("solutions")).len(), 300);
    for (arguments, files) in [
        (
            &*format!("{PLAY} --watch --replay a.html --trace a.log"),
            &["a.html", "a.log"][..],
        ),
        (&format!("{PLAY} --trace - --replay b.html"), &["b.html"]),
        ("profile a.lm --folded - --flame c.html", &["c.html"]),
        ("build a.lm --source-map a.map", &["a.map"]),
    ] {
        into_closed_pipe(&scratch, arguments, "").success();
        assert!(files.iter().all(|file| !scratch.read(file).is_empty()));
    }
    assert_eq!(scratch.read("a.log"), "401 won score 120 lives 3\n");
}

#[test]
fn a_closed_pipe_keeps_the_exit_status() {
    let scratch = corridor();
    scratch
        .write("bad.lm", "(define (main) unknown)")
        .write("fault.lm", "(define (main n) (trace 1) (car n))")
        .write("tests.lm", "(test \"a\" (= 1 1)) (test \"b\" (= 1 2))");
    for arguments in [
        "check --json bad.lm",
        "run fault.lm 1",
        "run fault.lm 1 --json",
        "profile fault.lm 1",
        "test tests.lm",
        "map check map.txt bad.lm map.txt",
        "debug right.gcc",
    ] {
        into_closed_pipe(&scratch, arguments, "stepi\nnonsense\n").failure(1);
    }
    into_closed_pipe(&scratch, "--help", "").success();
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error() {
    for arguments in [PLAY, "map generate", "--help", "--version", "help play"] {
        let full = std::fs::File::options().write(true).open("/dev/full");
        let message = Finished::run(corridor().command(arguments).stdout(full.unwrap())).failure(1);
        assert!(
            message.contains("cannot write to standard output"),
            "{message}"
        );
    }
}

#[test]
#[cfg(unix)]
fn control_characters_in_names_are_not_printed() {
    const NAME: &str = "a\x1b[2J\x07\r\u{9b}\x7fb";
    let scratch = corridor();
    for (extension, text) in [
        ("gcc", ALWAYS_RIGHT),
        ("gasm", "div a, b ; \x1b[2J"),
        ("txt", CORRIDOR),
        ("rush", RUSH_BOARD),
        (
            "lm",
            "(define (main _w _g) (error \"\x1b[2J\")) (test \"\x1b\" (main 0 0))",
        ),
    ] {
        scratch.write(&format!("{NAME}.{extension}"), text);
    }
    for arguments in [
        "play --map @.txt --lambdaman @.lm --ghost @.gasm --trace -",
        "play --map @.txt --lambdaman @.gcc --ghost @.gasm --json",
        "profile --map @.txt --lambdaman @.gcc --ghost @.gasm",
        "run @.lm 0 0",
        "run @.lm 0 0 --json",
        "build @.lm --emit lowered,gcc",
        "test @.lm",
        "check @.lm @.txt",
        "map check @.txt @.lm",
        "asm @.gasm --listing --size",
        "solve rush @.rush",
        "pack @.gcc @.gasm -o @.zip",
        "tournament @.zip @ --map @.txt",
        "compare @.gcc @.zip --map @.txt",
        "new @.new",
        "run @.absent",
        "run --@",
        "run right.gcc --engine @",
    ] {
        let words = arguments.split(' ').map(|word| word.replace('@', NAME));
        let run = Finished::run(scratch.command("").args(words));
        let is_raw = |character: char| character.is_control() && character != '\n';
        assert!(
            !run.stdout.contains(is_raw) && !run.stderr.contains(is_raw),
            "{arguments}: {run:#?}"
        );
    }
}
