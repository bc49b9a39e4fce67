//! The code behind tables.

use lambdaman_compiler::Options;

use crate::{both_levels, build, support};

/// Ten elements in parts of four, with one spare slot.
const NESTED: &str = "
    (define (part length items) (make-table 4 1 length items -1))
    (define table
      (make-table 4 4 0 (list (part 4 '(0 1 2 3)) (part 4 '(4 5)) (part 2 '(8 9 10))) (part 0 '())))";

#[test]
fn every_index_is_found_or_refused() {
    let read = format!("{NESTED} (define (main i) (table-ref table i))");
    let write = format!(
        "{NESTED} (define (main i) (table-set! table i 77) (for/fold (sum 0) (j from 0 below 10) (+ sum (table-ref table j))))"
    );
    let elements = [0, 1, 2, 3, 4, 5, -1, -1, 8, 9];
    for options in both_levels() {
        for index in (-5..20).chain([i32::MIN, i32::MAX]) {
            let element = usize::try_from(index)
                .ok()
                .and_then(|index| elements.get(index));
            let changed_sum = element.map(|old| elements.iter().sum::<i32>() - old + 77);
            for (text, expected) in [(&read, element.copied()), (&write, changed_sum)] {
                let build = build(text, &options);
                let report = support::run(&build, &[index]);
                assert_eq!(
                    report.result,
                    expected.map(|value| value.to_string()),
                    "{index}"
                );
                let failure = report
                    .fault
                    .and_then(|fault| build.source_map().failure(fault.address));
                assert_eq!(
                    failure.map(|failure| failure.message),
                    expected
                        .xor(Some(0))
                        .map(|_| "index out of range for its table")
                );
            }
        }
    }
}

#[test]
fn the_dearest_access_stays_within_its_budget() {
    for (length, budget) in [(256, 50), (65_536, 95), (1_000_000, 115)] {
        let cycles = |access: &str, index: i32| {
            let text = format!(
                "(import array) (define a (make-array {length} 0)) (define (main i) {access})"
            );
            support::run(&build(&text, &Options::default()), &[index]).cycles
        };
        for index in [0, length - 1] {
            for access in ["(array-ref a i)", "(array-set! a i i)"] {
                let cost = cycles(&format!("{access} {access}"), index) - cycles(access, index);
                assert!(
                    cost <= budget,
                    "{access} takes {cost} cycles at {index} of {length}"
                );
            }
        }
    }
}
