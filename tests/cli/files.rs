//! Untidy input, and output that goes wrong.

use std::fs::File;

use crate::play::{ALWAYS_RIGHT, CORRIDOR, PLAY, corridor};
use crate::support::{Scratch, entries};

#[test]
fn files_from_windows_play_the_same() {
    let utf16 = |text: &str| -> Vec<u8> {
        let text = format!("\u{feff}\n{}\n", text).replace('\n', " \r\n");
        text.encode_utf16().flat_map(u16::to_le_bytes).collect()
    };
    let scratch = corridor();
    scratch.write("idle.ghc", "hlt");
    let tidy = scratch.lman(PLAY).success();
    scratch.write("map.txt", utf16(CORRIDOR));
    scratch.write("right.gcc", utf16(ALWAYS_RIGHT));
    scratch.write("idle.ghc", b"; caf\xe9\r\n\tHLT");
    assert_eq!(scratch.lman(PLAY).success(), tidy);
}

#[test]
fn a_file_that_cannot_be_read_is_named() {
    let scratch = Scratch::new();
    let huge = File::create(scratch.path("huge.gcc")).unwrap();
    huge.set_len(65 << 20).unwrap();
    for (file, wanted) in [
        ("absent.gcc", "cannot read absent.gcc: "),
        ("huge.gcc", "larger than the limit of 64 MiB"),
        ("example:absent", "maps/default.txt"),
    ] {
        let message = scratch.lman(&format!("run {file}")).failure(1);
        assert!(message.contains(wanted), "{message}");
    }
}

#[test]
fn an_output_replaces_the_old_file_and_leaves_no_temporary_file() {
    let scratch = corridor();
    scratch.write("logs/game.log", "old");
    scratch
        .lman(&format!("{PLAY} --trace logs/game.log"))
        .success();
    assert_eq!(scratch.read("logs/game.log"), "401 won score 120 lives 3\n");
    assert_eq!(entries(&scratch.path("logs")).len(), 1);
}

#[test]
fn an_input_is_never_overwritten() {
    let scratch = corridor();
    let message = scratch
        .lman(&format!("{PLAY} --trace ./map.txt"))
        .failure(1);
    assert!(message.contains("it is also an input"), "{message}");
    assert_eq!(scratch.read("map.txt"), CORRIDOR);
}

#[test]
fn two_outputs_cannot_share_a_file() {
    let scratch = corridor();
    scratch
        .write("a.lm", "(define (main) 1)")
        .write("logs/old", "");
    for arguments in [
        &format!("{PLAY} --trace same --replay logs/../same"),
        "profile a.lm --flame same --folded same",
        "build a.lm -o ./same --source-map same",
    ] {
        let message = scratch.lman(arguments).failure(1);
        assert!(message.contains("another output"), "{message}");
        assert!(!scratch.path("same").exists());
    }
}

#[test]
fn a_refused_build_leaves_no_source_map() {
    let scratch = Scratch::new();
    scratch
        .write("a.lm", "(define (main) 1)")
        .write("out/old", "");
    scratch.lman("build a.lm -o a.lm --source-map").failure(1);
    let message = scratch.lman("build a.lm -o out --source-map").failure(2);
    assert!(message.contains("needs a file name"), "{message}");
    assert_eq!(
        entries(&scratch.path("")),
        ["a.lm", "out"].map(|name| scratch.path(name))
    );
}

#[test]
fn standard_input_may_be_in_any_language() {
    let scratch = corridor();
    for program in [
        "; Doubles.\n(define (main n) (* 2 n))",
        "// Doubles.\nfunction main(n) { return 2 * n; }",
        "start: LD 0 0\nLDC 2\nMUL\nRTN",
    ] {
        assert_eq!(scratch.lman_reading("run - 3", program).success(), "6\n");
        scratch.lman_reading("check -", program).success();
    }
    for ghost in ["mov a,1\nint 0", ".const WAY = 1\nmov a, WAY\nint 0"] {
        let play = scratch.lman_reading(&PLAY.replace("idle.ghc", "-"), ghost);
        assert!(play.success().starts_with("Won"));
        scratch.lman_reading("check -", ghost).success();
    }
}

#[test]
fn standard_input_is_refused_where_it_cannot_serve() {
    let scratch = corridor();
    for (arguments, reason) in [
        ("play --map - --watch-files", "cannot be watched"),
        (
            "play --lambdaman right.gcc --ghost - --watch-files",
            "cannot be watched",
        ),
        ("play --ghost - --ghost -", "only once"),
        ("debug - 3", "the commands come from there"),
        ("tournament a b --results -", "both read and added to"),
    ] {
        let message = scratch.lman_reading(arguments, "hlt").failure(2);
        assert!(message.contains(reason), "{message}");
    }
    assert!(!scratch.path("-").exists());
}

#[test]
fn what_is_not_text_is_not_quoted() {
    let scratch = corridor();
    scratch
        .lman("pack right.gcc idle.ghc -o entry.zip")
        .success();
    scratch.write("program", b"\x7fELF\x02\x01\x01\0\0\0\0\0");
    for (file, wanted) in [
        ("entry.zip", "is an archive"),
        ("program", "is not a text file"),
    ] {
        let message = scratch.lman(&format!("build {file}")).failure(1);
        assert!(
            message.starts_with(&format!("error: {file} {wanted}")),
            "{message}"
        );
    }
}

#[test]
fn a_debugger_script_may_have_any_line_endings() {
    let scratch = corridor();
    let session = |script: &str| scratch.lman_reading("debug right.gcc", script).success();
    for script in ["stepi\rbt\r", "\u{feff}stepi\r\nbt"] {
        assert_eq!(session(script), session("stepi\nbt\n"));
    }
}
