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
#[test]
fn a_crowd_of_variables_survives_a_recursive_call() {
    let (_, crowd) = SHAPES.iter().find(|&&(name, _)| name == "crowd").unwrap();
    let term = |n: i32, i: i32| if n < i { n + i } else { n / i }.pow(2);
    let sum = |n: i32| (1..=200).map(|i| term(n, i)).sum::<i32>();
    let expected: i32 = [7, 3, 1, 0].map(sum).iter().sum();
    for options in both_levels() {
        let report = support::run(&build(&crowd(400), &options), &[7]);
        assert_eq!(report.result, Some(expected.to_string()));
    }
}
