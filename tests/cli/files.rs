//! Untidy input, and output that goes wrong.

use std::fs::File;

use crate::play::{ALWAYS_RIGHT, CORRIDOR, PLAY, corridor};
use crate::support::{Finished, Scratch, entries};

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
fn an_output_replaces_the_old_file_and_leaves_no_draft() {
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
fn a_closed_pipe_ends_an_endless_run_quietly() {
    let scratch = Scratch::new();
    scratch.write("chatter.gcc", "LDC 1\nDBUG\nLDC 1\nTSEL 0 0\n");
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let run = Finished::run(scratch.command("run chatter.gcc").stdout(writer));
    assert_eq!((run.status, run.stderr.as_str()), (Some(0), ""));
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error() {
    let full = File::options().write(true).open("/dev/full").unwrap();
    let message = Finished::run(corridor().command(PLAY).stdout(full)).failure(1);
    assert!(
        message.contains("cannot write to standard output"),
        "{message}"
    );
}
