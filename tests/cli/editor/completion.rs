//! Completion and signature help.

use serde_json::Value;

use super::{Editor, edited, items};

/// Asks about the text at its `‸`.
fn ask(method: &str, name: &str, marked: &str) -> Value {
    let text = marked.replace('‸', "");
    let near = [
        ("tools.lm", "(define (shuffle items) items)"),
        ("user.lm", "(import a)\n(define (shout) 1)"),
    ];
    Editor::new(&[(name, &text), near[0], near[1]]).ask(method, name, marked)
}

fn labels(name: &str, marked: &str) -> Vec<String> {
    let mut all = items(&ask("completion", name, marked)).to_vec();
    all.sort_by_key(|item| item["sortText"].to_string());
    all.iter()
        .map(|item| item["label"].as_str().unwrap().into())
        .collect()
}

/// The text after choosing an item.
fn completed(name: &str, marked: &str, label: &str) -> String {
    let all = ask("completion", name, marked);
    let item = items(&all)
        .iter()
        .find(|item| item["label"] == label)
        .unwrap_or_else(|| panic!("{all:#}"));
    let mut edits = item["additionalTextEdits"]
        .as_array()
        .cloned()
        .unwrap_or_default();
    edits.push(item["textEdit"].clone());
    edited(&marked.replace('‸', ""), &edits)
}

#[test]
fn local_names_come_first_even_in_an_unclosed_form() {
    let text = "(define (other zebra-c) zebra-c)\n(define zebra-a 1)\n(define (f zebra-z)\n  (for (zebra-y in '())\n    (+ zeb‸";
    assert_eq!(labels("a.lm", text), ["zebra-y", "zebra-z", "zebra-a"]);
    assert_eq!(
        labels(
            "a.lm",
            "(define (f zebra)\n  (let ((inner 1)) inner)\n  (+ 1\n     ‸"
        )[..2],
        ["zebra", "!="]
    );
    assert!(labels("a.lm", "; ca‸").is_empty());
    assert!(labels("a.lm", "(log \"ca‸\")").is_empty());
}

#[test]
fn a_name_from_elsewhere_brings_its_import() {
    assert_eq!(
        completed("a.lm", "(import list)\n(queue-a‸)", "queue-add"),
        "(import list queue)\n(queue-add)"
    );
    assert_eq!(
        completed("a.lm", "(define (f) (shuf‸", "shuffle"),
        "(import tools)\n\n(define (f) (shuffle"
    );
    assert_eq!(
        completed("a.lm", "(import list)\n(rev‸", "reverse"),
        "(import list)\n(reverse"
    );
    assert_eq!(
        completed("a.lm", "rev‸", "reverse"),
        "(import list)\n\nreverse"
    );
    assert_eq!(
        completed("g.gasm", "    call leg‸", "legal_moves"),
        ".include \"ghost.gasm\"\n\n    call legal_moves"
    );
    assert!(
        !labels("a.lm", "(shou‸").contains(&"shout".to_owned()),
        "that import would make a cycle"
    );
}

#[test]
fn imports_and_statements_have_their_own_choices() {
    assert_eq!(
        labels("a.lm", "(import list que‸"),
        ["priority-queue", "queue"]
    );
    assert_eq!(labels("g.gasm", ".include \"gh‸"), ["\"ghost.gasm\""]);
    assert_eq!(
        labels("g.gasm", ".var jlength\n.macro jolt\n.endm\ntop: jl‸"),
        ["jle", "jlt", "jolt"]
    );
    assert_eq!(
        labels("g.gasm", ".var jlength\n.macro jolt\n.endm\n inc [jl‸"),
        ["jlength"]
    );
    assert_eq!(completed("g.gasm", ".rou‸", ".routine"), ".routine");
}

/// The active signature, with its active parameter between bars.
fn signature(name: &str, marked: &str) -> String {
    let help = ask("signatureHelp", name, marked);
    let number = |value: &Value| value.as_u64().unwrap() as usize;
    let signature = &help["signatures"][number(&help["activeSignature"])];
    let mut label = signature["label"].as_str().unwrap().to_owned();
    for offset in items(&signature["parameters"][number(&help["activeParameter"])]["label"])
        .iter()
        .rev()
    {
        label.insert(number(offset), '|');
    }
    label
}

#[test]
fn signature_help_follows_the_cursor() {
    let defined = "(define (area (x . y) scale) (* x y scale))\n";
    assert_eq!(
        signature("a.lm", &format!("{defined}(area ‸")),
        "(area |(x . y)| scale)"
    );
    assert_eq!(
        signature("a.lm", &format!("{defined}(area '(1 . 2) (+ 1 2)‸")),
        "(area (x . y) |scale|)"
    );
    assert_eq!(
        signature("a.lm", &format!("{defined}(area '(1 . 2) ; no\n  1‸)")),
        "(area (x . y) |scale|)"
    );
    assert_eq!(
        signature("a.lm", "(when 1 2 3 4 ‸"),
        "(when test |body| ...)"
    );
    assert_eq!(signature("a.lm", "(assert 1 ‸"), "(assert test |message|)");
    assert_eq!(
        signature("g.gasm", "top: jlt top, a‸"),
        "jlt target, |x|, y"
    );
    assert_eq!(
        signature("g.gasm", ".include \"ghost.gasm\"\n difference a, ‸"),
        "difference x, |y|"
    );
}
