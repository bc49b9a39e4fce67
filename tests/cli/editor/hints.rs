//! Inlay hints, and the lenses on tests.

use serde_json::{Value, json};

use super::{Editor, FOLDER, items};

/// Each hint as `line label`.
fn hints(editor: &mut Editor, name: &str) -> Vec<String> {
    let describe = |hint: &Value| {
        format!(
            "{} {}",
            hint["position"]["line"].as_u64().unwrap() + 1,
            hint["label"].as_str().unwrap()
        )
    };
    items(&editor.ask("inlayHint", name, ""))
        .iter()
        .map(describe)
        .collect()
}

const FUNCTIONS: &str = "\
(import array list)
(define (square n) (* n n))
(define (magnitude n) (if (< n 0) (- 0 n) n))
(define (steps n)
  (let next ((n n) (total 0))
    (if (> n 1) (next (/ n 2) (+ total 1)) total)))
(define (twice f) (f (f 1)))
(define (first-of array) (array-ref array 0))
(define cube (lambda (n) (* n (square n))))
(define (area n)
  (for/sum (y from 0 below n)
    (for/sum (x from 0 below n)
      (* x y))))
";

#[test]
fn hints_give_the_cycles_that_the_emulator_counts() {
    let mut editor = Editor::new(&[("a.lm", FUNCTIONS)]);
    // A table hides which function is called. Two of its slots take equally long to find.
    let cycles = |function: &str, argument: i32| {
        let text = format!(
            "(import a)
             (define (main slot n) (atom? ((table-ref (make-table 8 1 8 (list 0 0 0 0 (lambda (_) 0) {function}) 0) slot) n)))"
        );
        editor.scratch.write(&format!("{FOLDER}/run.lm"), text);
        let run = |slot| {
            let command = format!("run --json --without unroll-loops run.lm {slot} {argument}");
            editor.scratch.lman_in(FOLDER, &command).json()["cycles"]
                .as_u64()
                .unwrap()
        };
        // The empty function takes two.
        run(5) - run(4) + 2
    };
    let expected = [
        format!("2 {} cycles", cycles("square", 3)),
        format!(
            "3 {} to {} cycles",
            cycles("magnitude", 3),
            cycles("magnitude", -3)
        ),
        format!(
            "5 {} cycles a turn",
            cycles("steps", 64) - cycles("steps", 32)
        ),
    ];
    let cube = format!("9 {} cycles", cycles("cube", 3));
    let found = hints(&mut editor, "a.lm");
    assert_eq!((&found[..3], &found[5]), (&expected[..], &cube));
    let without_numbers = found
        .iter()
        .map(|hint| format!("{}{}", &hint[..2], hint.split_once("cycles").unwrap().1));
    assert_eq!(
        Vec::from_iter(without_numbers)[3..],
        [
            "7  + calls",
            "8  + arrays",
            "9 ",
            "11 a turn + inner loops",
            "12 a turn"
        ]
    );
}

#[test]
fn a_variable_that_another_module_assigns_is_no_constant() {
    let state = "(define size 0)\n(define (resize! n) (set! size n))";
    let mut editor = Editor::new(&[
        ("a.lm", "(import state)\n(define (area) (* size size))"),
        ("state.lm", state),
    ]);
    assert_eq!(hints(&mut editor, "a.lm"), ["2 4 cycles"]);
}

#[test]
fn unchanged_functions_keep_their_hints_until_the_editor_is_told_to_ask_again() {
    let capabilities = json!({ "workspace": { "inlayHint": { "refreshSupport": true } } });
    let mut editor = Editor::with_capabilities(&[("a.lm", "(define (f n) n)\n")], capabilities);
    assert_eq!(hints(&mut editor, "a.lm"), ["1 2 cycles"]);
    editor
        .client
        .edit("a.lm", "(define (g n) (+ n\n(define (f n) n)\n");
    assert_eq!(hints(&mut editor, "a.lm"), ["2 2 cycles"]);
    editor
        .client
        .edit("a.lm", "(define (g n) (+ n 1))\n(define (f n) n)\n");
    assert_eq!(hints(&mut editor, "a.lm"), ["2 2 cycles"]);
    editor
        .client
        .wait_for(|message| message["method"] == "workspace/inlayHint/refresh");
    assert_eq!(hints(&mut editor, "a.lm"), ["1 4 cycles", "2 2 cycles"]);
}

#[test]
fn a_ghosts_routines_show_their_sizes() {
    let text = "; Doubles.\n    call double\n.routine double\n    add a, a\n.endroutine\n.routine spare\n.endroutine\n";
    assert_eq!(
        hints(&mut Editor::new(&[("g.gasm", text)]), "g.gasm"),
        [
            "2 main: 3 instructions, 251 of 256 left",
            "3 2 instructions, 251 of 256 left",
            "6 never called"
        ]
    );
}

#[test]
fn a_lens_runs_its_test_on_the_unsaved_text() {
    let ghost = "mov a, 1\nint 0\n.test \"goes right\"\n#####\n# =\\#\n#####\nexpect 1\n.endtest\n";
    let mut editor = Editor::new(&[("a.lm", ""), ("g.gasm", "")]);
    editor.client.edit(
        "a.lm",
        "(test \"sum\" (= (+ 1 1) 2))\n(test \"sum again\" (= (+ 1 1) 3))\n",
    );
    editor.client.edit("g.gasm", ghost);
    for (name, index, line, has_passed, report) in [
        ("a.lm", 0, 0, true, "Passed: sum ("),
        ("a.lm", 1, 1, false, "expected 3, but got 2"),
        ("g.gasm", 0, 2, true, "Passed: goes right"),
    ] {
        let lens = editor.ask("codeLens", name, "")[index].clone();
        assert_eq!(lens["range"]["start"]["line"], line);
        assert_eq!(
            editor
                .client
                .request("workspace/executeCommand", lens["command"].clone())
                .unwrap(),
            has_passed
        );
        let shown = editor
            .client
            .wait_for(|message| message["method"] == "window/showMessage");
        assert!(
            shown["params"]["message"]
                .as_str()
                .unwrap()
                .contains(report),
            "{shown}"
        );
    }
}
