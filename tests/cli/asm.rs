//! `lman asm`, and assembly wherever else a program is taken.

use crate::support::{Finished, Scratch, entries, repository};

const ALWAYS_RIGHT: &str =
    ".const RIGHT = 1\nLDC 0\nLDF step\nCONS\nRTN\nstep: LDC 0\nLDC RIGHT\nCONS\nRTN\n";

#[test]
fn includes_are_found_beside_the_file_that_names_them() {
    let scratch = Scratch::new();
    scratch
        .write(
            "a/main.gasm",
            ".include \"parts/one.gasm\"\n.include \"two.gasm\"\nint TWO",
        )
        .write("a/parts/one.gasm", ".include \"../two.gasm\"\nint TWO - 1")
        .write("a/two.gasm", b".const TWO = 2 ; caf\xe9\r\n");
    assert_eq!(scratch.lman("asm a/main.gasm").success(), "int 1\nint 2\n");
    assert_eq!(
        scratch.lman("asm a/main.gasm -D TWO=8").success(),
        "int 7\nint 8\n"
    );
}

#[test]
fn reports_go_to_standard_output_and_the_code_to_its_file() {
    let scratch = Scratch::new();
    scratch.write("ghost.gasm", ".var moves\nspin: jeq spin, [moves], 0");
    let finished = scratch.lman("asm ghost.gasm -o out.ghc --listing --size");
    assert!(
        finished
            .stderr
            .starts_with("warning: this jump goes to itself")
    );
    let reports = finished.success();
    assert!(reports.starts_with("spin:\n    0  jeq 0,[0],0  ghost.gasm:2  jeq spin, [moves], 0\n"));
    assert!(reports.contains("1 of 256 instructions, 1 of 256 bytes"));
    assert_eq!(scratch.read("out.ghc"), "jeq 0,[0],0\n");
}

#[test]
fn an_error_leaves_the_old_output_as_it_was() {
    let scratch = Scratch::new();
    scratch
        .write("bad.gasm", "hlt\njmp nowhere")
        .write("out.ghc", "old");
    let message = scratch.lman("asm bad.gasm -o out.ghc").failure(1);
    assert!(message.contains("unknown name `nowhere`") && message.contains("bad.gasm:2:5"));
    assert_eq!(scratch.read("out.ghc"), "old");
}

#[test]
fn gcc_text_loses_its_labels_and_directives() {
    let scratch = Scratch::new();
    scratch
        .write("named.gcc", ALWAYS_RIGHT)
        .write("plain.gcc", "ldf the-end\nthe-end: rtn");
    let plain = "LDC 0\nLDF 4\nCONS\nRTN\nLDC 0\nLDC 1\nCONS\nRTN\n";
    assert_eq!(scratch.lman("asm named.gcc").success(), plain);
    assert_eq!(scratch.lman("asm plain.gcc").success(), "LDF 1\nRTN\n");
}

#[test]
fn play_reports_a_ghost_s_mishaps_at_their_source_lines() {
    let scratch = Scratch::new();
    scratch
        .write("bot.gcc", ALWAYS_RIGHT)
        .write(
            "map.txt",
            "########\n#\\....%#\n########\n#= ##= #\n########\n",
        )
        .write("divides.gasm", ".macro share\n  div a, b\n.endm\nshare")
        .write("spins.gasm", "\nagain: inc a\n  jmp again");
    let command = "play --map map.txt --lambdaman bot.gcc --ghost divides.gasm --ghost spins.gasm";
    let summary = scratch.lman(command).success();
    for expected in [
        "divided by zero at divides.gasm:2: div a, b  <- share at divides.gasm:4",
        "spins.gasm, longest run 1024 of 1024",
        "hit the limit at spins.gasm:2: inc a",
    ] {
        assert!(summary.contains(expected), "{summary}");
    }
}

#[test]
fn every_example_ghost_has_tests_and_passes_them() {
    let scratch = Scratch::new();
    for ghost in entries(&repository("examples/ghosts"))
        .iter()
        .filter(|path| path.is_file())
    {
        let finished = Finished::run(scratch.command("test").arg(ghost));
        assert_eq!(finished.stderr, "");
        assert!(finished.success().starts_with("ok "), "{}", ghost.display());
    }
}

#[test]
fn every_command_takes_the_same_ghosts() {
    let scratch = Scratch::new();
    scratch.write("entry/lambdaman.gcc", ALWAYS_RIGHT).write(
        "map.txt",
        "########\n#\\....%#\n########\n#=     #\n########\n",
    );
    for label in [
        "done", "$done", "all-done", "%done?", "done'", ".done", "1st",
    ] {
        let ghost = format!("jeq {label}, a, 0,\ninc b\n{label}:\nhlt\n");
        scratch
            .write("entry/ghost0.ghc", &ghost)
            .write("ghost", &ghost);
        for file in ["entry/ghost0.ghc", "ghost", "-"] {
            let lman = |command: &str| {
                scratch
                    .lman_reading(&format!("{command} {file}"), &ghost)
                    .success()
            };
            assert_eq!(lman("asm"), "jeq 2,a,0\ninc b\nhlt\n");
            lman("check");
            lman("test");
            lman("play --map map.txt --lambdaman entry/lambdaman.gcc --ghost");
        }
        let league = scratch.lman("tournament entry entry --map map.txt");
        assert!(!(league.stderr.clone() + &league.success()).contains("forfeit"));
    }
}

#[test]
fn every_command_takes_the_same_gcc_text() {
    let scratch = Scratch::new();
    for label in ["$yes", "oh-yes", "%yes?", "yes'", ".yes", "1st"] {
        for seven in ["LDC\n7", "N equ 7\nLDC N"] {
            let text = format!("LDC 1 TSEL {label} {label}\n{label}:\n{seven} RTN");
            scratch.write("a.gcc", &text).write("a.txt", &text);
            for file in ["a.gcc", "a.txt", "-"] {
                let lman = |command: &str| {
                    scratch
                        .lman_reading(&format!("{command} {file}"), &text)
                        .success()
                };
                assert_eq!(lman("asm -D UNUSED"), "LDC 1\nTSEL 2 2\nLDC 7\nRTN\n");
                assert!(lman("asm --listing").contains(&format!("{label}:\n    2  LDC 7")));
                assert_eq!(lman("run"), "7\n");
                lman("check");
            }
        }
    }
}

#[test]
fn a_failing_ghost_test_shows_its_traces() {
    let scratch = Scratch::new();
    let test = |way| format!(".test \"{way}\"\n#####\n#\\= #\n#####\nexpect {way}\n.endtest\n");
    scratch.write(
        "ghost.gasm",
        format!("mov a, 1\nint 8\nint 0\n{}{}", test(1), test(3)),
    );
    let messages = scratch.lman("test ghost.gasm").failure(1);
    assert_eq!(
        messages
            .matches("trace: ghost0 1 1 0 0 0 0 0 0 0\n")
            .count(),
        1,
        "{messages}"
    );
}
