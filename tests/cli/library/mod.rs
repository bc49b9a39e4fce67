//! The standard library: its own tests, the promises on its costs, and its manual.

mod costs;
mod manual;

use crate::support::{Finished, Scratch, entries, repository};

#[test]
fn library_passes_its_tests() {
    let files = entries(&repository("tests/library"));
    for level in ["-O0", "-O1"] {
        let mut command = Scratch::new().command("test");
        command.current_dir(repository("")).arg(level).args(&files);
        let finished = Finished::run(&mut command);
        assert_eq!(finished.stderr, "");
        assert!(finished.success().ends_with(" passed, 0 failed\n"));
    }
}

#[test]
fn unused_modules_add_no_code() {
    let scratch = Scratch::new();
    let main = "(define (main n) (* n n))";
    let modules = manual::MODULES.join(" ");
    scratch
        .write("bare.lm", main)
        .write("laden.lm", format!("(import {modules}) {main}"));
    assert_eq!(
        scratch.lman("build laden.lm").success(),
        scratch.lman("build bare.lm").success()
    );
}

#[test]
fn arrays_keep_to_their_cycle_budgets() {
    let module = costs::Module::read("array");
    let costs = module.costs();
    for (length, budget) in [(256, 50), (65_536, 95), (1_000_000, 115)] {
        for access in [
            format!("(array-ref length-{length} i)"),
            format!("(array-set! length-{length} i 7)"),
        ] {
            assert!(
                costs[access.as_str()] <= budget,
                "{access} takes {}",
                costs[access.as_str()]
            );
        }
    }
}

#[test]
fn the_largest_map_becomes_a_grid_within_a_move() {
    assert!(costs::Module::read("grid").costs()["(rows->grid rows)"] < 3_000_000);
}

#[test]
fn sixteen_million_elements_fit_in_ten_million_cells() {
    let scratch = Scratch::new();
    scratch.write(
        "full.lm",
        "(import array)
         (define (main n)
           (let ((array (make-array n 1)))
             (array-set! array (- n 1) 5)
             (+ (array-ref array 0) (array-ref array (- n 1)))))",
    );
    assert_eq!(
        scratch.lman("run full.lm 16777216 --json").json()["result"],
        "6"
    );
}
