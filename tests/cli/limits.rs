//! Input that is past every limit is refused with a message, within 4 GB of address space.
#![cfg(target_os = "linux")]

use std::process::Command;

use crate::support::{Finished, Scratch};

/// Runs `lman` from a shell, so that the arguments may hold redirections.
fn capped(scratch: &Scratch, arguments: &str) -> Finished {
    let script = format!("ulimit -v 4000000; exec \"$0\" {arguments}");
    let mut shell = Command::new("sh");
    shell.args(["-c", &script, env!("CARGO_BIN_EXE_lman")]);
    Finished::run(shell.current_dir(scratch.path("")))
}

#[track_caller]
fn assert_refused(command: &str, file: &str, text: &str, cause: &str) {
    let scratch = Scratch::new();
    scratch.write(file, text);
    let error = capped(&scratch, &format!("{command} {file}")).failure(1);
    assert!(error.contains(cause), "{file}: {error}");
    assert!(error.len() < 10_000, "{file}: {} bytes", error.len());
}

#[test]
fn deep_brackets() {
    let nest = "(".repeat(200_000) + "1" + &")".repeat(200_000);
    assert_refused("build", "deep.lm", &nest, "nest");
    assert_refused("asm", "deep.gasm", &format!("mov a, {nest}"), "tokens");
}

#[test]
fn a_macro_that_doubles() {
    let lisp = format!(
        "(define-syntax-rule (twice x) (+ x x)) (define (main) {}1{})",
        "(twice ".repeat(60),
        ")".repeat(60)
    );
    assert_refused("build", "doubles.lm", &lisp, "macro");

    let level = |n: u32| format!(".macro m{n}\nm{0}\nm{0}\n.endm\n", n - 1);
    let levels: String = (1..=60).map(level).collect();
    let ghost = format!(".macro m0\ninc a\n.endm\n{levels}m60");
    assert_refused("asm", "doubles.gasm", &ghost, "doubles.gasm:");
}

#[test]
fn a_file_that_includes_itself() {
    assert_refused("build", "me.lm", "(import me)", "import");
    assert_refused("asm", "me.gasm", ".include \"me.gasm\"", "itself");
    assert_refused("asm", "me.gcc", ".include \"me.gcc\"", "itself");
}

#[test]
fn a_huge_frame() {
    assert_refused("run", "huge.gcc", "DUM 2000000000\nRTN", "memory");
}

#[test]
fn endless_recursion() {
    let source = "(define (down n) (cons (down (+ n 1)) n)) (define (main) (down 0))";
    assert_refused("run", "endless.lm", source, "memory");
}

#[test]
fn a_huge_map() {
    let map = ("#".repeat(300) + "\n").repeat(300);
    assert_refused("play --map", "huge.txt", &map, "256");
}

#[test]
fn an_endless_file() {
    let error = capped(&Scratch::new(), "run /dev/zero").failure(1);
    assert!(error.contains("limit of 64 MiB"), "{error}");
}

#[test]
fn a_value_that_shares_structure_is_cut_short() {
    let scratch = Scratch::new();
    let source = "(define (main n) (for/fold (pair 0) (_ from 0 below n) (cons pair pair)))";
    scratch.write("shares.lm", source);
    let printed = capped(&scratch, "run shares.lm 64").success();
    assert!(printed.starts_with("((((") && printed.contains("(cut short)"));
    assert!(printed.len() < 10_000_000);
}

#[test]
fn a_full_disk_is_an_error() {
    let scratch = Scratch::new();
    for arguments in [
        "asm example:tiny",
        "asm example:tiny -o /dev/full",
        "completions bash",
        "map generate",
        "solve cups 389125467",
    ] {
        let error = capped(&scratch, &format!("{arguments} >/dev/full")).failure(1);
        assert!(error.contains("No space left"), "{arguments}: {error}");
    }
}
