//! Input that would exhaust the stack, the memory or the user's patience is refused.

use lambdaman_compiler::assemble_gcc;

use crate::support::{ghost, source};

/// Definitions numbered from 1 to `count`, each in terms of the one before.
fn chain(count: usize, link: impl Fn(usize, usize) -> String) -> String {
    (1..=count)
        .map(|number| link(number, number - 1) + "\n")
        .collect()
}

#[track_caller]
fn assert_refused(text: &str, cause: &str) {
    let errors = ghost(text).expect_err("the program should be refused");
    assert!(errors.contains(cause), "{errors:.2000}");
}

#[test]
fn a_macro_that_doubles_is_refused_even_if_it_makes_no_code() {
    let doubles = chain(60, |this, last| {
        format!(".macro m{this}\nm{last}\nm{last}\n.endm")
    });
    assert_refused(
        &format!(".macro m0\n.endm\n{doubles}m60"),
        "more than 500000 tokens",
    );
}

#[test]
fn blank_lines_and_comments_are_no_tokens_and_keep_the_line_numbers() {
    let padding = "\n \t\r\n; a: comment\n".repeat(1000);
    assert_refused(
        &format!("hlt{padding}.top: jmp .top{padding}  bad"),
        ":6001:3",
    );
}

#[test]
fn an_endless_repetition_is_refused() {
    assert_refused(".for i in 0..1 << 62\n.endfor", "more than 500000 tokens");
}

#[test]
fn repeating_a_huge_name_is_refused() {
    let text = format!(
        ".for i in 0..90000\n.const {} = 1\n.endfor",
        "x".repeat(100_000)
    );
    assert_refused(&text, "more than 500000 tokens");
}

#[test]
fn a_condition_that_doubles_is_refused() {
    let doubles = chain(60, |this, last| {
        format!(".macro m{this} x\nm{last} x && x\n.endm")
    });
    let text = format!(".macro m0 x\nif x\nendif\n.endm\n{doubles}m60 a < b");
    assert_refused(&text, "more than 10000 comparisons");
}

#[test]
fn deep_nesting_is_refused() {
    assert_refused(
        &format!("mov a, {}1", "(".repeat(200_000)),
        "at most 1000 tokens",
    );
    assert_refused(
        &format!("mov a, {}1", "-".repeat(990)),
        "nests more than 300 deep",
    );
    assert_refused(
        &format!("if {}a\nendif", "!".repeat(990)),
        "nests more than 300 deep",
    );
    assert_refused(&".if 1\n".repeat(200_000), "blocks nest more than 100 deep");
    let forwards = chain(5000, |this, last| format!(".const c{last} = c{this}"));
    assert_refused(&forwards, "nests more than 300 deep");
}

#[test]
fn long_chains_of_constants_and_routines_assemble() {
    let constants = chain(5000, |this, last| {
        format!(".const c{this} = c{last} | c{last}")
    });
    let routines = chain(5000, |this, last| {
        format!(".routine r{last}\ncall r{this}\n.endroutine")
    });
    let text =
        format!(".const c0 = 7\n{constants}{routines}.routine r5000\n.endroutine\nint c5000");
    assert_eq!(ghost(&text).unwrap().program().to_string(), "int 7\n");
}

#[test]
fn code_and_data_may_be_exactly_full() {
    let full = ".var bytes[256]\n.for i in 0..256\ninc [bytes + i]\n.endfor\n";
    assert_eq!(ghost(full).unwrap().program().instructions().len(), 256);
    assert_refused(&format!("{full}hlt"), "has 257 instructions");
    assert_refused(&format!("{full}.var more"), "takes 257 bytes");
    assert_refused(
        &format!("{}end:", full.replace("inc [bytes + i]", "jmp end")),
        "the program is full",
    );
}

#[test]
fn a_source_with_too_many_tokens_is_refused() {
    let labels = "a:".repeat(200_000);
    assert_refused(
        &format!("{labels}\n{}", "(".repeat(700_000)),
        "more than 1000000 tokens",
    );
}

#[test]
fn gcc_text_with_too_many_instructions_is_refused_at_the_first_of_them() {
    let (mut sources, file) = source("main.gcc", &"RTN\n".repeat(3 << 20));
    let errors = assemble_gcc(&mut sources, file, &(), &[]).unwrap_err();
    assert_eq!(
        errors[0].message(),
        "a program has at most 1048576 instructions"
    );
    assert_eq!(errors[0].span().bytes().start, 4 << 20);
}
