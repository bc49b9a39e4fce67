//! Sound programs with a few words moved about are refused or built, but never cause a panic.

use lambdaman_compiler::Options;

use crate::support;

const PROGRAMS: [&str; 4] = [
    include_str!("programs/hygiene.lm"),
    include_str!("programs/modules.lm"),
    include_str!("programs/patterns.lm"),
    include_str!("programs/scopes.lm"),
];

fn damage(text: &str, rng: &mut fastrand::Rng) -> String {
    let spaced = text.replace('(', " ( ").replace(')', " ) ");
    let mut words: Vec<_> = spaced
        .split(' ')
        .filter(|word| !word.trim().is_empty())
        .collect();
    for _ in 0..rng.u8(1..4) {
        let (target, source) = (rng.usize(..words.len()), rng.usize(..words.len()));
        match rng.u8(..8) {
            0 => words[target] = words[source],
            // Leaving the brackets alone lets more of the programs reach the later stages.
            _ if ["(", ")"]
                .iter()
                .any(|bracket| [words[target], words[source]].contains(bracket)) => {}
            1 => _ = words.remove(target),
            2 => words.insert(target, words[source]),
            _ => words[target] = words[source],
        }
    }
    words.join(" ")
}

#[test]
fn damaged_programs_cause_no_panic() {
    let (mut built, mut refused) = (0, 0);
    for seed in crate::generated::seeds() {
        let mut rng = fastrand::Rng::with_seed(seed);
        let (program, modules) = support::split(rng.choice(PROGRAMS).unwrap());
        // As top-level expressions, the tests become part of the program.
        let program = damage(&program.replace("(test ", "(begin "), &mut rng);
        let program = format!("{program}\n(define (main) 0)");
        match std::panic::catch_unwind(|| {
            support::build(&program, &modules, &Options::unoptimised())
        }) {
            Ok(Ok(_)) => built += 1,
            Ok(Err(errors)) if !errors.contains("a fault in the compiler") => refused += 1,
            other => panic!("seed {seed}: {other:?}\n{program}"),
        }
    }
    assert!(built > 0 && refused > 0, "{built} built, {refused} refused");
}
