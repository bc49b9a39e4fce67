//! Seeded tests on generated programs.

use fastrand::Rng;
use lambdaman_emulator::ghc::{Argument, Instruction, Program, Register};

use crate::support::{assert_tests_pass, ghost};

fn any_argument(rng: &mut Rng) -> Argument {
    let register = Register::ALL[rng.usize(..8)];
    // Small numbers make jumps that land on other jumps.
    let number = if rng.bool() { rng.u8(..) } else { rng.u8(..9) };
    [
        Argument::Register(register),
        Argument::ProgramCounter,
        Argument::Indirect(register),
        Argument::Constant(number),
        Argument::Memory(number),
    ][rng.usize(..5)]
}

fn any_program(rng: &mut Rng) -> Program {
    let mnemonics = "mov inc dec add sub mul div and or xor jlt jeq jgt int hlt";
    let mnemonics: Vec<&str> = mnemonics.split(' ').collect();
    let length = rng.usize(..=256);
    let attempts = std::iter::repeat_with(|| {
        let arguments: Vec<Argument> = (0..rng.usize(..4)).map(|_| any_argument(rng)).collect();
        Instruction::new(mnemonics[rng.usize(..mnemonics.len())], &arguments)
    });
    Program::new(attempts.flatten().take(length).collect()).unwrap()
}

#[test]
fn printing_and_reading_any_program_changes_nothing() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..100 {
        let program = any_program(&mut rng);
        let text = program.to_string();
        assert_eq!(text.parse::<Program>().unwrap(), program);
        assert_eq!(ghost(&text).unwrap().program(), &program);

        let untidy = text
            .to_uppercase()
            .replace(',', "\t, ")
            .replace('\n', " ; é\r\n\r\n");
        assert_eq!(
            ghost(&format!("\u{feff}{untidy}")).unwrap().program(),
            &program
        );
    }
}

#[test]
fn damaged_source_gives_a_program_or_errors() {
    let library = lambdaman_stdlib::file("ghost.gasm").unwrap();
    let lines = library
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with(';'));
    let lines: Vec<&str> = lines
        .chain(["call steer_towards", "call distance"])
        .collect();
    let words: Vec<&str> = library.split_whitespace().collect();
    let mut rng = Rng::with_seed(2);
    let mut refused = 0;
    for _ in 0..200 {
        let mut lines: Vec<String> = lines.iter().map(|line| line.to_string()).collect();
        let (one, other) = (rng.usize(..lines.len()), rng.usize(..lines.len()));
        match rng.u8(..3) {
            0 => lines.swap(one, other),
            1 => lines[one] = lines[other].clone(),
            _ => lines[one] += words[rng.usize(..words.len())],
        }
        if let Err(errors) = ghost(&lines.join("\n")) {
            assert!(
                errors.starts_with("error: ") && errors.contains("main.gasm:"),
                "{errors}"
            );
            refused += 1;
        }
    }
    assert!(
        (20..200).contains(&refused),
        "{refused} of 200 were refused"
    );
}

/// The registers that generated conditions read, with the values that they hold.
const KNOWN: [(&str, u8); 4] = [("a", 0), ("b", 1), ("c", 254), ("d", 255)];

/// A condition's text, and whether it holds.
fn any_condition(rng: &mut Rng, depth: u8) -> (String, bool) {
    let mut operand = || {
        let (register, value) = KNOWN[rng.usize(..KNOWN.len())];
        (
            if rng.bool() {
                register.to_owned()
            } else {
                value.to_string()
            },
            value,
        )
    };
    if depth == 0 {
        let ((left, x), (right, y)) = (operand(), operand());
        let relations = [
            ("<", x < y),
            ("<=", x <= y),
            ("==", x == y),
            ("!=", x != y),
            (">=", x >= y),
            (">", x > y),
        ];
        return match relations.get(rng.usize(..=relations.len())) {
            Some((sign, holds)) => (format!("{left} {sign} {right}"), *holds),
            None => (left, x != 0),
        };
    }
    let [(left, x), (right, y)] = [(); 2].map(|()| {
        let depth = rng.u8(..depth);
        any_condition(rng, depth)
    });
    match rng.u8(..3) {
        0 => (format!("({left}) && ({right})"), x && y),
        1 => (format!("({left}) || ({right})"), x || y),
        _ => (format!("!({left})"), !x),
    }
}

#[test]
fn structures_take_the_branches_that_their_conditions_select() {
    let mut rng = Rng::with_seed(3);
    let setup: String = KNOWN
        .iter()
        .map(|(register, value)| format!("mov {register}, {value}\n"))
        .collect();
    for _ in 0..300 {
        let [(first, x), (second, y), (third, z)] = [(); 3].map(|()| any_condition(&mut rng, 3));
        let expected = match (x, y, z) {
            (false, ..) => 0,
            (_, true, _) => 2,
            (_, _, true) => 100,
            _ => 22,
        };
        assert_tests_pass(&format!(
            "{setup}call choose
            .routine choose
                while e < 2 && ({first})
                    inc e
                    if {second}\n inc h\n continue
                    elif {third}\n add h, 100\n break
                    else\n add h, 10
                    endif
                    inc h
                endwhile
            .endroutine
            .test \"arms\"\n####\n#=\\#\n####\n move 1\n check h == {expected}\n.endtest"
        ));
    }
}
