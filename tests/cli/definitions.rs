//! `-D NAME=VALUE`.

use crate::support::Scratch;

fn result(scratch: &Scratch, arguments: &str) -> String {
    scratch
        .lman(&format!("run {arguments}"))
        .success()
        .trim_end()
        .into()
}

#[test]
fn a_lisp_constant_is_replaced_wherever_it_is_defined() {
    let scratch = Scratch::new();
    let main =
        "(import part)\n(define twice(* 2 base))\n(define (main) (list base twice far-away))";
    scratch
        .write("main.lm", main)
        .write("part.lm", "(define base 3) (define far-away (- 5))");
    for (flags, expected) in [
        ("", "(3, (6, (-5, 0)))"),
        ("-D base=10", "(10, (20, (-5, 0)))"),
        ("-D base=10 -D twice=6", "(10, (6, (-5, 0)))"),
        ("-D twice=-1 -D far-away=0x10 -O0", "(3, (-1, (16, 0)))"),
        ("-D base=1 -D base=2", "(2, (4, (-5, 0)))"),
    ] {
        assert_eq!(
            result(&scratch, &format!("main.lm {flags}")),
            expected,
            "{flags}"
        );
    }
}

#[test]
fn a_javascript_constant_is_replaced_whatever_its_expression() {
    let scratch = Scratch::new();
    scratch.write("part.lm", "(define base 3)");
    for value in [
        "7",
        "-7",
        "(1 << 8) - 1",
        "2 * (3 + 4)",
        "(7)",
        "-(7)",
        "1e3",
        "(2) ** (3)",
    ] {
        let imports = "import { base } from './part.lm';";
        scratch.write(
            "main.js",
            format!("{imports} const N={value}; function main() {{ return N * 100 + base; }}"),
        );
        assert_eq!(
            result(&scratch, "main.js -D N=-2 -D base=5"),
            "-195",
            "{value}"
        );
    }
}

#[test]
fn a_name_that_is_unknown_or_ambiguous_or_no_constant_is_refused() {
    let scratch = Scratch::new();
    let main = "(import (prefix part p:)) (define n 1) (define items '(1)) (define count 0)
        (define (main) (set! count (car items)) (+ count n p:n))";
    scratch
        .write("main.lm", main)
        .write("part.lm", "(define n 10)");
    for name in ["m", "items", "count", "main", "eating-ticks", "other.lm:n"] {
        let error = scratch.lman(&format!("run main.lm -D {name}=2")).failure(1);
        assert!(
            error.contains(&format!(
                "no integer constant `{name}`; the constants are n"
            )),
            "{error}"
        );
    }
    let error = scratch.lman("run main.lm -D n=2").failure(1);
    assert!(
        error.contains("ambiguous; write main.lm:n or part.lm:n"),
        "{error}"
    );
    assert_eq!(result(&scratch, "main.lm -D part.lm:n=20"), "22");
    for flag in ["n", "n=", "=1", "n=1.5", "n=4294967296"] {
        scratch.lman(&format!("run main.lm -D {flag}")).failure(2);
    }
    scratch.write("broken.lm", "(define n 1) (define (main) (nope n))");
    let error = scratch.lman("run broken.lm -D n=2").failure(1);
    assert!(error.contains("unknown name `nope`"), "{error}");
}

#[test]
fn a_ghost_gets_the_constant_of_the_branch_that_is_taken() {
    let scratch = Scratch::project();
    let ghost =
        ".const WIDE = 0\n.if WIDE\n.const N = 1\n.else\nN = 2\n.endif\nmov a, N\nint 8\nhlt\n";
    scratch.write("ghost0.gasm", ghost);
    let trace = scratch
        .lman("play -D N=7 -D WIDE=1 -D sight=5 --trace -")
        .success();
    assert!(trace.starts_with("130 ghost0 1 7 0"), "{trace}");
}

#[test]
fn every_command_that_builds_takes_it() {
    let scratch = Scratch::project();
    scratch
        .lman("pack example:wave example:tiny -o rival.zip --no-sources")
        .success();
    let commands = [
        "build",
        "check",
        "test",
        "play",
        "profile",
        "debug",
        "pack",
        "snapshot",
        "compare --maps 1",
        "tune --games 40",
        "tournament . rival.zip",
        "repl lambdaman.lm",
    ];
    for command in commands {
        scratch.lman(&format!("{command} -D sight=5")).success();
        let error = scratch.lman(&format!("{command} -D site=5")).failure(1);
        assert!(
            error.contains("no integer constant `site`"),
            "{command}: {error}"
        );
    }
    scratch.write("uses.lm", "(import lambdaman)");
    let printed = scratch
        .lman_reading("repl uses.lm -D sight=9", "sight\n(+ sight 1)\n")
        .success();
    assert!(
        printed.starts_with("9  ;") && printed.contains("\n10  ;"),
        "{printed}"
    );
}

#[test]
fn it_is_the_same_as_editing_the_source() {
    let scratch = Scratch::project();
    let defined = scratch.lman("build -D clearance=3").success();
    let comparison = scratch
        .lman("compare -D clearance=3 --maps 4 --json")
        .json();
    assert_eq!(comparison["b"]["name"], "lambdaman.lm");
    assert!(comparison["ratio"].as_f64().unwrap() < 0.9, "{comparison}");
    scratch.replace(
        "lambdaman.lm",
        "(define clearance 1)",
        "(define clearance 3)",
    );
    assert!(scratch.lman("build").success() == defined);
}
