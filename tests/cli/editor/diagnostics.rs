//! Diagnostics, quick fixes and formatting.

use serde_json::Value;

use super::{Editor, FOLDER, covered, edited, items};

/// Each diagnostic of a text, as `line text: message`.
fn problems(editor: &mut Editor, name: &str, text: &str) -> Vec<String> {
    let describe = |found: Value| {
        let message = found["message"]
            .as_str()
            .unwrap()
            .lines()
            .next()
            .unwrap()
            .to_owned();
        format!("{}: {message}", covered(text, &found["range"]))
    };
    editor
        .client
        .edit(name, text)
        .into_iter()
        .map(describe)
        .collect()
}

#[test]
fn columns_count_utf16_units_after_a_byte_order_mark_and_crlf() {
    let mut editor = Editor::new(&[("a.lm", "")]);
    let text = "\u{feff}(define (é) nope)\r\n(define (main) (list \"😀é\" (é) cra))\r\n";
    assert_eq!(
        problems(&mut editor, "a.lm", text),
        ["1 nope: unknown name `nope`", "2 cra: unknown name `cra`"]
    );
    assert!(problems(&mut editor, "a.lm", "(define (main) 1)").is_empty());
}

#[test]
fn an_unsaved_module_changes_the_diagnostics_of_its_importer() {
    let main = "(import part)\n(define (main) (twice 1))\n";
    let mut editor = Editor::new(&[("main.lm", main), ("part.lm", "(define (twice n) (* 2 n))")]);
    let uri = editor.client.uri("main.lm");
    editor.client.edit("part.lm", "(define (double n) (* 2 n))");
    let published = editor
        .client
        .wait_for(|message| message["params"]["uri"] == uri.as_str());
    assert_eq!(
        covered(main, &published["params"]["diagnostics"][0]["range"]),
        "2 twice"
    );

    editor.client.edit("never-saved.lm", "(define (twice n) n)");
    assert!(problems(&mut editor, "main.lm", &main.replace("part", "never-saved")).is_empty());
}

#[test]
fn an_error_in_a_closed_module_shows_there_and_at_the_import() {
    let main = "(import part)\n(define (main) (f))\n";
    let mut editor = Editor::new(&[("main.lm", ""), ("part.lm", "(define (f) nope)")]);
    assert_eq!(
        problems(&mut editor, "main.lm", main),
        ["1 part: unknown name `nope`"]
    );
    let uri = editor.client.uri("part.lm");
    let is_of_part = |message: &Value| message["params"]["uri"] == uri.as_str();
    assert_eq!(
        items(&editor.client.wait_for(is_of_part)["params"]["diagnostics"]).len(),
        1
    );

    editor
        .scratch
        .write(&format!("{FOLDER}/part.lm"), "(define (f) 1)");
    editor.client.notify(
        "workspace/didChangeWatchedFiles",
        serde_json::json!({ "changes": [] }),
    );
    assert!(items(&editor.client.wait_for(is_of_part)["params"]["diagnostics"]).is_empty());
}

#[test]
fn a_part_of_a_ghost_sees_the_names_of_the_ghost() {
    let ghost = ".const SPEED = 2\n.include \"parts/move.gasm\"\n";
    let mut editor = Editor::new(&[
        ("other.lm", ""),
        ("ghost.gasm", ghost),
        ("parts/move.gasm", ""),
    ]);
    assert_eq!(
        problems(
            &mut editor,
            "parts/move.gasm",
            "mov a, SPEED\nmov b, SPED\n"
        ),
        ["2 SPED: unknown name `SPED`"]
    );
}

#[test]
fn assembly_reads_on_after_syntax_errors() {
    let text = "\
.const LIMIT =
.macro step a b (
inner: inc a
.endm
    if a <
        mov a, LIMIT
        step 1, 2
    endif
    jmp nowhere
";
    assert_eq!(
        problems(&mut Editor::new(&[("g.gasm", "")]), "g.gasm", text),
        [
            "1 .const LIMIT =: this line ends too soon",
            "2 (: unexpected `(`",
            "5 if a <: this line ends too soon",
            "9 nowhere: unknown name `nowhere`"
        ]
    );
}

#[test]
fn javascript_reads_on_after_syntax_errors() {
    let text = "\
function first(a) {
  const b = a +;
  if (b > 1 {
    return b;
  }
  return b + one;
}

function second(items) {
  for (let i = 0 i < 3; i++) {
    items.push(i, 0.5);
  }
  items.push(two;
  return Infinity + three;

function main() {
  return first(second([])) + four;
}
";
    let mut editor = Editor::new(&[("b.js", "")]);
    let found = problems(&mut editor, "b.js", text);
    let places = Vec::from_iter(
        found
            .iter()
            .map(|problem| problem.split(':').next().unwrap()),
    );
    assert_eq!(
        places,
        [
            "2 ;",
            "3 {",
            "6 one",
            "9 {",
            "10 i",
            "13 ;",
            "14 Infinity",
            "14 three",
            "17 four"
        ],
        "{found:#?}"
    );
    assert_eq!(editor.ask("hover", "b.js", "first"), Value::Null);
}

/// The text after the fix with this title.
#[track_caller]
fn fixed(name: &str, text: &str, title: &str) -> String {
    let mut editor = Editor::new(&[
        (name, text),
        ("tools/pairs.lm", "(define (swap (a . b)) (cons b a))"),
    ]);
    let actions = editor.ask("codeAction", name, "");
    let action = items(&actions)
        .iter()
        .find(|action| action["title"] == title);
    let new = editor
        .apply(&action.unwrap_or_else(|| panic!("{actions:#}"))["edit"])
        .remove(0)
        .1;
    assert_eq!(problems(&mut editor, name, &new), [""; 0]);
    new
}

#[test]
fn fixes_add_imports() {
    assert_eq!(
        fixed(
            "a.lm",
            "; About.\r\n\r\n(define (main) (reverse '()))\r\n",
            "Import `list`"
        ),
        "; About.\r\n\r\n(import list)\r\n\r\n(define (main) (reverse '()))\r\n"
    );
    assert_eq!(
        fixed(
            "a.lm",
            "(import box set)\n(define (main) (make-box (min empty-set 1)))",
            "Import `integer`"
        ),
        "(import box integer set)\n(define (main) (make-box (min empty-set 1)))"
    );
    assert!(
        fixed(
            "a.lm",
            "(define (main) (swap '(1 . 2)))",
            "Import `tools/pairs`"
        )
        .starts_with("(import tools/pairs)\n")
    );
    assert_eq!(
        fixed("g.gasm", "    face LEFT\n", "Include `ghost.gasm`"),
        ".include \"ghost.gasm\"\n\n    face LEFT\n"
    );
}

#[test]
fn fixes_correct_spelling() {
    assert_eq!(
        fixed("a.lm", "(define (main p) (cra p))", "Change to `car`"),
        "(define (main p) (car p))"
    );
    assert_eq!(
        fixed(
            "a.lm",
            "(define (main p) (revrse p))",
            "Change to `reverse`, from `list`"
        ),
        "(import list)\n\n(define (main p) (reverse p))"
    );
    assert_eq!(
        fixed("g.gasm", "jeq dnoe, a, 1\ndone: hlt", "Change to `done`"),
        "jeq done, a, 1\ndone: hlt"
    );
}

#[test]
fn fixes_remove_what_is_unused() {
    let text = "(define (main) (let ((spare 1)) (set! spare 2) 3))";
    assert_eq!(
        fixed("a.lm", text, "Rename to `_spare`"),
        text.replace("spare", "_spare")
    );
    let text = "(define (main) 1)\n\n; Unused.\n(define (old n)\n  (old n))\n\n; The end.\n";
    assert_eq!(
        fixed("a.lm", text, "Remove `old`"),
        "(define (main) 1)\n\n; The end.\n"
    );
    assert_eq!(
        fixed(
            "a.lm",
            "(import list)\n\n(define (main) 1)",
            "Remove the import"
        ),
        "(define (main) 1)"
    );
    assert_eq!(
        fixed(
            "a.lm",
            "(import box list)\n(reverse 0)",
            "Remove the import"
        ),
        "(import list)\n(reverse 0)"
    );
}

#[test]
fn formatting_changes_only_the_lines_that_need_it() {
    let text = "; é\r\n(define (main n)\r\n(+  n\r\n1))\r\n";
    let mut editor = Editor::new(&[("a.lm", text)]);
    let edits = editor.ask("formatting", "a.lm", "");
    assert_eq!(edits[0]["range"]["start"]["line"], 2);
    assert_eq!(
        edited(text, items(&edits)),
        "; é\r\n(define (main n)\r\n  (+ n\r\n     1))\r\n"
    );
    editor.client.edit("a.lm", "(define (main n)\n(+  n");
    assert_eq!(editor.ask("formatting", "a.lm", ""), Value::Null);
}
