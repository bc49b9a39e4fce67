//! Large programs compile, to the right result and to code in proportion.

use crate::shapes::SHAPES;
use crate::{both_levels, build, support};

#[test]
fn optimising_a_large_program_keeps_its_result_and_bounds_its_growth() {
    for (name, shape) in SHAPES {
        let [plain, optimised] = both_levels().map(|options| build(&shape(1000), &options));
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
