//! `lman snapshot`.

use crate::support::{Finished, Scratch, repository};

/// After a change to the compiler or the examples, run `lman snapshot --update` in `examples`.
#[test]
fn the_examples_are_as_their_snapshots_say() {
    let mut command = Scratch::new().command("snapshot");
    let finished = Finished::run(command.current_dir(repository("examples")));
    assert!(
        finished.stderr.ends_with("4 snapshots unchanged\n"),
        "{}{}",
        finished.stdout,
        finished.stderr
    );
}

#[test]
fn a_change_is_shown_until_it_is_accepted() {
    let scratch = Scratch::project();
    scratch.write("below/.keep", "");
    scratch.lman("snapshot").success();
    scratch.write(
        "snapshots/bot.gcc",
        scratch.read("snapshots/bot.gcc").replace('\n', "\r\n"),
    );
    scratch.lman_in("below", "snapshot").success();

    scratch.replace(
        "lambdaman.lm",
        "  (define here",
        "  (trace 77)\n  (define here",
    );
    scratch.replace(
        "ghost0.gasm",
        "    own_state",
        "    own_state\n    mov d, a",
    );
    let finished = scratch.lman("snapshot");
    for wanted in [
        "@@ lambdaman.step:\n",
        "+    DBUG\n",
        "mov d,a",
        "-ok      ghost0.gasm: heads for",
    ] {
        assert!(
            finished.stdout.contains(wanted),
            "no {wanted} in {}",
            finished.stdout
        );
    }
    assert!(finished.failure(1).contains("3 snapshots changed"));
    scratch.lman("snapshot").failure(1);
    scratch.lman("snapshot --update").success();
    scratch.lman("snapshot").success();
}

#[test]
fn only_snapshots_of_this_version_are_replaced_or_removed() {
    let scratch = Scratch::project();
    scratch
        .write("snapshots/notes.txt", "mine")
        .write("snapshots/ghost3.txt", "; lman snapshot 1\nold\n");
    scratch.lman("snapshot").failure(1);
    scratch.lman("snapshot --update").success();
    assert!(!scratch.path("snapshots/ghost3.txt").exists());
    assert_eq!(scratch.read("snapshots/notes.txt"), "mine");
    for (text, message) in [
        ("mine", "is not a snapshot"),
        ("; lman snapshot 2\n", "has version 2"),
    ] {
        scratch.write("snapshots/tests.txt", text);
        assert!(
            scratch
                .lman("snapshot --update")
                .failure(1)
                .contains(message)
        );
        assert_eq!(scratch.read("snapshots/tests.txt"), text);
    }
}
