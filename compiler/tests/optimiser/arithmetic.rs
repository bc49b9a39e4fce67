//! The arithmetic that replaces masks and tests, held against Rust's at the edges of 32 bits.

use fastrand::Rng;
use lambdaman_compiler::Options;

use crate::{build, support};

/// Requires that `body` gives `expected(n)`, for numbers near each of `edges` and some random ones.
#[track_caller]
fn agrees(body: &str, edges: &[i32], expected: impl Fn(i32) -> i32) {
    let text = format!("(import integer) (define (main n) {body})");
    let build = build(&text, &Options::default());
    let edges = edges.iter().chain(&[0, i32::MIN]);
    let near = edges.flat_map(|&edge| (-8..8).map(move |step| edge.wrapping_add(step)));
    let mut rng = Rng::with_seed(1);
    for n in near.chain((0..30).map(|_| rng.i32(..))) {
        let result = support::run(&build, &[n]).result;
        assert_eq!(result, Some(expected(n).to_string()), "{body} of {n}");
    }
}

#[test]
fn remainders_are_tested_exactly() {
    for divisor in [2, 3, 4, 5, 6, 7, 256, 1_000_003, 1 << 30, i32::MAX] {
        for (wanted, added) in [(0, 0), (1, 0), (divisor - 1, 5), (1, -1), (divisor, 0)] {
            let body = format!("(if (= (mod (+ n {added}) {divisor}) {wanted}) 10 20)");
            let hit = wanted.wrapping_sub(added);
            let edges = [hit, hit.wrapping_add(divisor), hit.wrapping_sub(divisor)];
            let holds = |n: i32| n.wrapping_add(added).rem_euclid(divisor) == wanted;
            agrees(&body, &edges, |n| if holds(n) { 10 } else { 20 });
        }
    }
}

#[test]
fn ranges_are_tested_exactly() {
    let ranges = [(0, 6), (-3, 4), (5, 5), (i32::MIN + 1, -5), (-9, i32::MAX)];
    for ((low, high), added) in ranges.into_iter().zip([0, 1, -1, 7, 0]) {
        let body = format!("(let ((x (+ n {added}))) (if (and (>= x {low}) (< x {high})) 10 20))");
        let holds = |n: i32| (low..high).contains(&n.wrapping_add(added));
        agrees(&body, &[low, high], |n| if holds(n) { 10 } else { 20 });
    }
}

#[test]
fn constant_masks_keep_their_bits() {
    let masks = [
        0,
        1,
        -1,
        0xf0,
        -256,
        0x5555_5555,
        1 << 30,
        i32::MIN,
        i32::MAX,
    ];
    for mask in masks {
        agrees(&format!("(bit-and n {mask})"), &[mask], |n| n & mask);
        agrees(&format!("(bit-or {mask} n)"), &[mask], |n| n | mask);
        agrees(&format!("(bit-xor n {mask})"), &[mask], |n| n ^ mask);
    }
}

#[test]
fn two_variables_keep_their_common_bits() {
    for factor in [1, -1, 3, 0x0101_0101, -0x61c8_8647] {
        let expected = |n: i32| n & n.wrapping_mul(factor).wrapping_add(9);
        agrees(
            &format!("(bit-and n (+ (* n {factor}) 9))"),
            &[255, 65_536],
            expected,
        );
    }
}
