//! Definitions, references, symbols, hovers and semantic tokens.

use serde_json::{Value, json};

use super::{Editor, items};

const MAIN: &str = "\
(import list (prefix shapes s:))

(define (main n)
  (for/sum (n in (reverse (list n)))
    (s:point-x (s:moved (s:make-point n 0)))))
";

const SHAPES: &str = "\
; Points.

; A place on the *map*, as <x, y>.
(define-record point (x y))

(define (moved (and old (point x _))) (point-with old (x (+ x 1))))

(define-syntax-rule (unused value) (moved value))

(test \"moves\" (= (point-x (moved (make-point 1 2))) 2))
";

fn editor() -> Editor {
    Editor::new(&[("main.lm", MAIN), ("shapes.lm", SHAPES)])
}

fn definition(editor: &mut Editor, name: &str, marker: &str) -> String {
    let location = editor.ask("definition", name, marker);
    editor.place(&location)
}

fn references(editor: &mut Editor, name: &str, marker: &str) -> Vec<String> {
    items(&editor.ask("references", name, marker))
        .iter()
        .map(|found| editor.place(found))
        .collect()
}

#[test]
fn definitions_are_found_through_macros_prefixes_and_records() {
    let mut editor = editor();
    for (marker, place) in [
        ("(list ‸n)", "main.lm:3 n"),
        ("make-point ‸n", "main.lm:4 n"),
        ("s:mo‸ved", "shapes.lm:6 moved"),
        ("s:point-x‸", "shapes.lm:4 x"),
        ("‸s:make-point", "shapes.lm:4 point"),
        ("prefix sha‸pes", "shapes.lm:1 "),
    ] {
        assert_eq!(
            definition(&mut editor, "main.lm", marker),
            place,
            "{marker}"
        );
    }
}

#[test]
fn the_library_can_be_opened_and_navigated() {
    let mut editor = editor();
    let location = editor.ask("definition", "main.lm", "‸reverse");
    let place = editor.place(&location);
    assert!(
        place.starts_with("list.lm:") && place.ends_with(" reverse"),
        "{place}"
    );

    let location = editor.ask("definition", "main.lm", "‸for/sum");
    let uri = location["uri"].as_str().unwrap();
    let (_, text) = editor.file(uri);
    assert!(editor.client.edit(uri, &text).is_empty());
    assert!(definition(&mut editor, uri, "(‸for/fold (total 0) clauses").ends_with(" for/fold"));
}

#[test]
fn references_cover_importers_and_macros_that_are_never_used() {
    let mut editor = editor();
    editor.client.edit("shapes.lm", SHAPES);
    assert_eq!(
        references(&mut editor, "shapes.lm", "(‸moved (and"),
        [
            "main.lm:5 s:moved",
            "shapes.lm:6 moved",
            "shapes.lm:8 moved",
            "shapes.lm:10 moved"
        ]
    );
    assert_eq!(
        references(&mut editor, "shapes.lm", "(‸x y)"),
        [
            "main.lm:5 s:point-x",
            "shapes.lm:4 x",
            "shapes.lm:6 x",
            "shapes.lm:10 point-x"
        ]
    );
    assert_eq!(
        items(&editor.ask("documentHighlight", "shapes.lm", "and ‸old")).len(),
        2
    );
}

#[test]
fn half_written_forms_still_have_their_names() {
    let mut editor = Editor::new(&[(
        "a.lm",
        "(define (f first)\n  (if (g first\n\n(define (g x) x)\n",
    )]);
    assert_eq!(definition(&mut editor, "a.lm", "(g ‸first"), "a.lm:1 first");
    assert_eq!(definition(&mut editor, "a.lm", "(‸g first"), "a.lm:4 g");
}

const GHOST: &str = "\
.include \"ghost.gasm\"
.include \"counter.gasm\"
    counter moves
first:
@again: inc [moves]
    jlt @again, [moves], LEFT
second:
@again: call legal_moves
    jeq @again, a, 0
    mov a,
";

const COUNTER: &str = "; Makes a byte.\n.macro counter name\n    .var name\n.endm\n";

#[test]
fn assembly_follows_includes_macros_and_local_labels() {
    let mut editor = Editor::new(&[("g.gasm", GHOST), ("counter.gasm", COUNTER)]);
    for (marker, place) in [
        ("‸counter moves", "counter.gasm:2 counter"),
        ("inc [‸moves]", "g.gasm:3 moves"),
        ("jlt ‸@again", "g.gasm:5 @again"),
        ("jeq ‸@again", "g.gasm:8 @again"),
        ("\"cou‸nter.gasm", "counter.gasm:1 "),
    ] {
        assert_eq!(definition(&mut editor, "g.gasm", marker), place, "{marker}");
    }
    assert!(definition(&mut editor, "g.gasm", "‸LEFT").starts_with("ghost.gasm:"));
    assert_eq!(
        references(&mut editor, "g.gasm", "counter ‸moves"),
        ["g.gasm:3 moves", "g.gasm:5 moves", "g.gasm:6 moves"]
    );
    assert!(
        hover(&mut editor, "g.gasm", "‸counter moves")
            .contains("counter name\n```\n\nMakes a byte.")
    );
    assert!(hover(&mut editor, "g.gasm", "‸legal_moves").contains(" instructions"));
    assert!(hover(&mut editor, "g.gasm", "‸jlt").contains("jlt target, x, y"));
}

fn hover(editor: &mut Editor, name: &str, marker: &str) -> String {
    editor.ask("hover", name, marker)["contents"]["value"]
        .as_str()
        .unwrap()
        .into()
}

#[test]
fn hovers_show_comments_as_text_and_the_costs_of_the_library() {
    let mut editor = editor();
    assert_eq!(
        hover(&mut editor, "main.lm", "s:make-‸point"),
        "```lambdaman\n(make-point x y)\n(define-record point (x y))\n```\n\n\
         A place on the \\*map\\*, as \\<x, y\\>.\n\nFrom shapes.lm."
    );
    assert!(hover(&mut editor, "main.lm", "‸reverse").contains(" cycles for `(reverse "));
    assert!(hover(&mut editor, "main.lm", "‸define").contains("Defines a function"));
    assert_eq!(hover(&mut editor, "main.lm", "prefix ‸shapes"), "Points.");
}

#[test]
fn symbols_of_a_file_and_of_the_project() {
    let mut editor = editor();
    let names = |symbols: &Value| {
        Vec::from_iter(
            items(symbols)
                .iter()
                .map(|symbol| symbol["name"].as_str().unwrap().to_owned()),
        )
    };
    let found = editor
        .client
        .request("workspace/symbol", json!({ "query": "MvD" }))
        .unwrap();
    assert_eq!(
        (names(&found), editor.place(&found[0]["location"])),
        (vec!["moved".into()], "shapes.lm:6 moved".into())
    );

    editor.client.edit("shapes.lm", SHAPES);
    let outline = editor.ask("documentSymbol", "shapes.lm", "");
    assert_eq!(
        names(&outline),
        ["point", "moved", "unused", "test \"moves\""]
    );
    assert_eq!(names(&outline[0]["children"]), ["x", "y"]);
}

#[test]
fn semantic_tokens_tell_the_kinds_of_names() {
    let mut editor = Editor::new(&[("a.lm", "#|😀\nb|# (define (f x)\n  (if x \"é\" 12))")]);
    let data = editor.ask("semanticTokens/full", "a.lm", "");
    let (comment, function, keyword, number, parameter, string) = (0, 3, 4, 8, 9, 11);
    let (declared, predefined) = (1, 2);
    let expected = [
        [0, 0, 4, comment, 0],
        [1, 0, 3, comment, 0],
        [0, 5, 6, keyword, predefined],
        [0, 8, 1, function, declared],
        [0, 2, 1, parameter, declared],
        [1, 3, 2, keyword, predefined],
        [0, 3, 1, parameter, 0],
        [0, 2, 3, string, 0],
        [0, 4, 2, number, 0],
    ];
    assert_eq!(data["data"], json!(expected.concat()));
}
