//! Valid programs with a few tokens changed are refused or built, but never cause a panic.
//! With `LMAN_NODE=node`, Node must find no syntax error in those that are built.

use lambdaman_compiler::Options;

use crate::cases::MODULES;
use crate::support;

const PROGRAMS: [&str; 9] = [
    include_str!("programs/classes.js"),
    include_str!("programs/labels.js"),
    include_str!("programs/missing.js"),
    include_str!("programs/typed-arrays.js"),
    include_str!("programs/control.js"),
    include_str!("programs/objects.js"),
    include_str!("programs/order.js"),
    include_str!("programs/scopes.js"),
    include_str!("programs/semicolons.js"),
];

/// Lists the syntax errors in some modules, each with its text.
const SYNTAX_ERRORS: &str = r"
    const errors = JSON.parse(fs.readFileSync(0, 'utf8')).flatMap((text) => {
      try { new vm.SourceTextModule(text); return []; } catch (error) { return [`${error}\n${text}`]; }
    });
    console.log(JSON.stringify(errors));";

/// Most changes put one word for another, which lets more programs reach the later stages.
fn damage(text: &str, rng: &mut fastrand::Rng) -> String {
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric();
    let mut pieces: Vec<_> = text
        .as_bytes()
        .chunk_by(|one, next| is_word(one) && is_word(next))
        .collect();
    let words: Vec<_> = (0..pieces.len())
        .filter(|&index| is_word(&pieces[index][0]))
        .collect();
    for _ in 0..rng.u8(1..3) {
        let [one, other] = [(); 2].map(|()| words[rng.usize(..words.len())]);
        match rng.u8(..6) {
            0 => pieces[one + 1] = b"",
            1 => pieces[one + 1] = pieces[other + 1],
            2 => pieces[one + 1] = b"\n",
            _ => pieces[one] = pieces[other],
        }
    }
    String::from_utf8(pieces.concat()).unwrap()
}

#[test]
fn damaged_programs_cause_no_panic() {
    let (mut built, mut refused) = (Vec::new(), 0);
    for seed in support::seeds(if support::node().is_some() { 40 } else { 6 }) {
        let mut rng = fastrand::Rng::with_seed(seed);
        for program in PROGRAMS.map(|program| damage(program, &mut rng)) {
            match std::panic::catch_unwind(|| {
                support::build(&program, MODULES, &Options::unoptimised())
            }) {
                Ok(Ok(_)) => built.push(program),
                Ok(Err(errors))
                    if errors.contains("hint: ") && !errors.contains("a fault in the compiler") =>
                {
                    refused += 1
                }
                other => panic!("seed {seed}: {other:?}\n{program}"),
            }
        }
    }
    assert!(!built.is_empty() && refused > 0, "{refused} refused");
    let errors: Vec<String> = support::ask_node(SYNTAX_ERRORS, &built).unwrap_or_default();
    assert!(errors.is_empty(), "{}", errors.join("\n"));
}
