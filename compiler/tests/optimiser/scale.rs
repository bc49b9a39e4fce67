//! Large programs compile, to the right result and to code in proportion.

use crate::shapes::SHAPES;
use crate::{both_levels, build, support};

#[test]
fn optimising_a_large_program_keeps_its_result_and_bounds_its_growth() {
    for (name, shape) in SHAPES {
        let [plain, optimised] = both_levels().map(|options| build(&shape(400), &options));
        let [expected, actual] = [&plain, &optimised].map(|build| support::run(build, &[7]));
        assert!(expected.result.is_some(), "{name}: {expected:?}");
        assert_eq!(
            (actual.result, actual.traces),
            (expected.result, expected.traces),
            "{name}"
        );
        let (before, after) = (plain.instructions().len(), optimised.instructions().len());
        assert!(
            after <= 2 * before,
            "{name} grows from {before} to {after} instructions"
        );
    }
}

/// Both levels give up on following so many variables, so here they cannot check each other.
/// The smaller count passes the limit for one block, and the larger that for a whole function.
#[test]
fn a_crowd_of_variables_survives_a_recursive_call() {
    let (_, crowd) = SHAPES.iter().find(|&&(name, _)| name == "crowd").unwrap();
    let term = |n: i64, i: i64| if n < i { n + i } else { n / i }.pow(2);
    for count in [200, 1200] {
        let sum = |n: i64| (1..=count).map(|i| term(n, i)).sum::<i64>();
        let expected = [7, 3, 1, 0].map(sum).iter().sum::<i64>() as i32;
        for options in both_levels() {
            let report = support::run(&build(&crowd(2 * count as usize), &options), &[7]);
            assert_eq!(report.result, Some(expected.to_string()), "{count}");
        }
    }
}

/// Each local function uses a local value of its own, and calls the next, or the first after the last.
#[test]
fn local_functions_take_code_in_proportion_to_their_number() {
    for last in [
        "(define (end x) x)",
        "(define (end x) (if (> x 0) x (f0 1)))",
    ] {
        let text = |count: i32| {
            let link = |i: i32| {
                let next = if i + 1 < count {
                    format!("f{}", i + 1)
                } else {
                    "end".to_owned()
                };
                format!(
                    "(define v{i} (* n {i})) (define (f{i} x) (if (< x 0) ({next} ({next} 0)) (- ({next} (+ x v{i})) 1)))"
                )
            };
            let links: String = (0..count).map(link).collect();
            format!("(define (main n) {links} {last} (f0 1))")
        };
        for options in both_levels() {
            let [small, large] = [60, 240].map(|count| {
                let build = build(&text(count), &options);
                let expected = 1 + 7 * (0..count).sum::<i32>() - count;
                assert_eq!(
                    support::run(&build, &[7]).result,
                    Some(expected.to_string())
                );
                build.instructions().len()
            });
            assert!(
                large < 5 * small,
                "{small} and {large} instructions: {last}"
            );
        }
    }
}
