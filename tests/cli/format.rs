//! `lman fmt`.

use std::fs;
use std::path::Path;

use lambdaman_compiler::analysis::{self, TokenKind};
use lambdaman_compiler::{Language, Options, SourceFile, Sources, Translation};
use lambdaman_tooling::format::format;

use crate::support::{Scratch, entries, repository};

/// Each file in `tests/format` has a text, a line of dashes, and the text formatted.
#[test]
fn cases_get_their_layout() {
    for path in entries(&repository("tests/format")) {
        let case = fs::read_to_string(&path).unwrap();
        let (text, _) = case.split_once("----\n").unwrap();
        let new = Scratch::new().lman_reading("fmt -", text).success();
        expect_test::expect_file![path].assert_eq(&format!("{text}----\n{new}"));
    }
}

#[test]
fn files_are_rewritten_unless_they_have_syntax_errors() {
    let scratch = Scratch::new();
    let (faulty, clean) = ("(define  (f)\n(g \"open\n", "\u{feff}(define x 1)\r\n");
    scratch
        .write("a.lm", "(define (f)\r\n  unknown )")
        .write("bad.lm", faulty)
        .write("bot.js", "let  x;")
        .write("clean.lm", clean)
        .write("ghost.gasm", ".include \"parts/part.gasm\"\n")
        .write("parts/part.gasm", "mov a,1");
    let checked = scratch.lman("fmt --check .");
    assert_eq!(checked.stdout.replace('\\', "/"), "a.lm\nparts/part.gasm\n");
    assert!(checked.failure(1).contains("bad.lm:2:4"));
    assert_eq!(scratch.read("parts/part.gasm"), "mov a,1");

    scratch.lman("fmt .").failure(1);
    assert_eq!(scratch.read("a.lm"), "(define (f)\r\n  unknown)\r\n");
    assert_eq!(scratch.read("parts/part.gasm"), "    mov a, 1\n");
    assert_eq!(
        [scratch.read("bad.lm"), scratch.read("clean.lm")],
        [faulty, clean]
    );
    assert_eq!(scratch.lman("fmt --check a.lm parts").success(), "");
    assert!(
        scratch
            .lman("fmt bot.js")
            .failure(1)
            .contains("only .lm and .gasm")
    );
    assert_eq!(scratch.lman_reading("fmt -", faulty).stdout, "");
}

#[test]
fn the_deepest_nesting_can_be_formatted() {
    let text = format!("{}1{}\n", "(f 1 ".repeat(1_999), ")".repeat(1_999));
    let new = formatted(Language::Lisp, &text);
    assert!(new.len() < 2 * text.len() && formatted(Language::Lisp, &new) == new);
}

fn file(language: Language, text: &str) -> SourceFile {
    SourceFile {
        name: format!("file.{}", language.extension()),
        text: text.into(),
    }
}

fn formatted(language: Language, text: &str) -> String {
    format(&file(language, text), language).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

fn machine_code(language: Language, text: &str) -> Option<String> {
    let mut sources = Sources::default();
    let file = sources.add(file(language, text));
    Some(
        match lambdaman_compiler::translate(
            &mut sources,
            file,
            language,
            &(),
            &Options::unoptimised(),
            &[],
        )
        .ok()?
        {
            Translation::Compiled(build) => format!("{:?}", build.instructions()),
            Translation::Ghost(ghost) => ghost.program().to_string(),
            other => panic!("{other:?}"),
        },
    )
}

/// The same tokens with other blanks between them, and some more comments.
fn scrambled(language: Language, text: &str, random: &mut fastrand::Rng) -> String {
    let (mut new, mut end) = (String::new(), 0);
    let (mut needs_break, joins_lines) = (false, random.bool());
    for (kind, bytes) in analysis::tokens(language, text) {
        let gap = &text[end..bytes.start];
        let choices: &[_] = match gap {
            _ if needs_break || (language.is_for_ghosts() && gap.contains('\n')) => {
                &["\n", "\n\t", "\n\n\n   ", "\n ; new\n"]
            }
            "" if language.is_for_ghosts() || joins_lines || kind != TokenKind::Close => &[""],
            _ if language.is_for_ghosts() || joins_lines => &[" ", "\t", "   "],
            _ => &[
                " ",
                " ",
                " ",
                "  ",
                "\n",
                "\n\n ",
                " ; new\n",
                " #| new\n |# ",
                " #;(new) ",
            ],
        };
        let follows_dotted_tail = kind == TokenKind::Close;
        new += random
            .choice(choices)
            .unwrap()
            .trim_end_matches(if follows_dotted_tail {
                "#;(new) "
            } else {
                "\0"
            });
        new += &text[bytes.clone()];
        (end, needs_break) = (bytes.end, text[bytes].starts_with(';'));
    }
    new.replace(". #;(new)", ".")
}

#[test]
fn formatting_is_idempotent_and_keeps_comments_and_code() {
    let mut random = fastrand::Rng::with_seed(2014);
    let mut compiled = 0;
    for folder in [
        "stdlib/library",
        "examples/bots",
        "examples/ghosts",
        "examples/puzzles",
    ] {
        for path in entries(&repository(folder)) {
            let language = Language::of_name(&Path::to_string_lossy(&path));
            let Some(language @ (Language::Lisp | Language::GhostAssembly)) = language else {
                continue;
            };
            let original = fs::read_to_string(&path).unwrap();
            let code = machine_code(language, &original);
            compiled += usize::from(code.is_some());
            for _ in 0..4 {
                let text = scrambled(language, &original, &mut random);
                let new = formatted(language, &text);
                assert_eq!(formatted(language, &new), new, "{}", path.display());
                assert_eq!(
                    String::from_iter(new.split_whitespace()),
                    String::from_iter(text.split_whitespace())
                );
                assert!(
                    code.is_none() || machine_code(language, &new) == code,
                    "{}",
                    path.display()
                );
            }
        }
    }
    assert!(compiled >= 8, "{compiled}");
}
