//! Renaming.

use serde_json::json;

use super::{Editor, FOLDER, covered};
use crate::support::{entries, repository};

/// The new texts of the files that change, or the reason for a refusal.
fn renamed(files: &[(&str, &str)], marker: &str, new: &str) -> Result<Vec<String>, String> {
    let mut editor = Editor::new(files);
    let edit = editor.try_ask("rename", files[0].0, marker, json!({ "newName": new }));
    Ok(editor
        .apply(&edit.map_err(|error| error.message)?)
        .into_iter()
        .map(|(_, text)| text)
        .collect())
}

#[test]
fn a_macros_own_variable_is_not_its_callers() {
    let text = "(define-syntax-rule (swap! a b) (let ((old a)) (set! a b) (set! b old)))
(define (main old new) (swap! old new) old)";
    let with = |marker, new| renamed(&[("a.lm", text)], marker, new).unwrap().remove(0);
    let (first, second) = text.split_once('\n').unwrap();
    assert_eq!(
        with("main ‸old", "kept"),
        format!("{first}\n{}", second.replace("old", "kept"))
    );
    assert_eq!(
        with("((‸old", "new"),
        format!("{}\n{second}", first.replace("old", "new"))
    );
    assert_eq!(
        with("swap! ‸a", "x"),
        text.replace(" a b", " x b").replace("old a", "old x")
    );
}

#[test]
fn records_take_their_derived_names_along() {
    let shapes = "(export point)\n(define-record point (x y))\n(define-enum plan (flee x))";
    let main = "(import (prefix (only shapes point) s:))
(define (main (s:point x _)) (s:point-x (s:point-with (s:make-point x 1) (x 2))))";
    let files = [("shapes.lm", shapes), ("main.lm", main)];
    assert_eq!(
        renamed(&files, "record ‸point", "spot").unwrap(),
        [main, shapes].map(|text| text.replace("point", "spot"))
    );
    let expected = [
        main.replace("point-x", "point-column")
            .replace("(x 2)", "(column 2)"),
        shapes.replace("(x y)", "(column y)"),
    ];
    assert_eq!(renamed(&files, "(‸x y)", "column").unwrap(), expected);
    assert_eq!(
        renamed(&[files[1], files[0]], "point-‸x", "column").unwrap(),
        expected
    );

    let mut editor = Editor::new(&[files[1], files[0]]);
    assert_eq!(
        covered(
            main,
            &editor.ask("prepareRename", "main.lm", "s:ma‸ke-point")
        ),
        "2 point"
    );

    let text = "(define-enum plan idle (flee from))\n(define (main p) (match p (idle (flee? p)) ((flee _) (flee-from (flee 1)))))";
    assert_eq!(
        renamed(&[("a.lm", text)], "(‸flee from", "run").unwrap(),
        [text.replace("flee", "run")]
    );
}

#[test]
fn a_change_of_meaning_is_refused() {
    let text = "(define limit 9)\n(define (f n) (let ((m 1)) (car (cons (+ m n) limit))))\n(define (main) (f 1))";
    for (marker, new, reason) in [
        ("(f ‸n", "m", "a name would change its meaning near a.lm:2"),
        ("‸limit", "n", "a name would change its meaning near a.lm:2"),
        ("((‸m", "car", "cannot rename `m` to `car`"),
        ("‸limit", "f", "`f` is defined twice"),
        ("‸limit", "two words", "is not a name"),
        ("‸limit", "12", "is not a name"),
        ("‸cons", "pair", "belongs to the language or its library"),
        ("‸main", "start", "has to stay"),
    ] {
        let refusal = renamed(&[("a.lm", text)], marker, new).unwrap_err();
        assert!(refusal.contains(reason), "{marker}: {refusal}");
    }
}

#[test]
fn a_name_that_javascript_imports_is_refused() {
    let script = "import { addOne } from \"./part.lm\";\nconsole.log(addOne(1));\n";
    let refusal = renamed(
        &[
            ("part.lm", "(define (add-one n) (+ n 1))"),
            ("bot.js", script),
        ],
        "‸add-one",
        "next",
    )
    .unwrap_err();
    assert!(
        refusal.contains("bot.js:1: the module does not export `addOne`"),
        "{refusal}"
    );
}

#[test]
fn assembly_renames_both_branches_and_all_ghosts_that_share_a_part() {
    let first = ".if defined(FAST)\n.const STEP = 2\n.else\n.const STEP = 1\n.endif\n.include \"part.gasm\"\n";
    let (second, part) = (".const STEP = 3\n.include \"part.gasm\"\n", "add a, STEP\n");
    let files = [
        ("a.gasm", first),
        ("b.gasm", second),
        ("c.gasm", ".const STEP = 4\n"),
        ("part.gasm", part),
    ];
    assert_eq!(
        renamed(&files, "‸STEP", "STRIDE").unwrap(),
        [first, second, part].map(|text| text.replace("STEP", "STRIDE"))
    );
    assert!(
        renamed(&files, "‸STEP", "h")
            .unwrap_err()
            .contains("is a register")
    );
}

/// The optimiser's output does not depend on names, but its comments do.
#[test]
fn renaming_in_the_champion_keeps_his_code() {
    let mut paths = entries(&repository("examples/bots/champion"));
    paths.insert(0, repository("examples/bots/champion.lm"));
    let name = |path: &std::path::PathBuf| {
        path.strip_prefix(repository("examples/bots"))
            .unwrap()
            .to_string_lossy()
            .replace('\\', "/")
    };
    let files = Vec::from_iter(
        paths
            .iter()
            .map(|path| (name(path), std::fs::read_to_string(path).unwrap())),
    );
    let mut editor = Editor::new(&Vec::from_iter(
        files.iter().map(|(name, text)| (&**name, &**text)),
    ));
    let code = |editor: &Editor| {
        let text = editor
            .scratch
            .lman_in(FOLDER, "build -O0 champion.lm")
            .success();
        Vec::from_iter(
            text.lines()
                .map(|line| line.split(';').next().unwrap().to_owned()),
        )
    };
    let before = code(&editor);
    let mut random = fastrand::Rng::with_seed(19);
    let mut count = 0;
    while count < 8 {
        let (name, _) = random.choice(&files).unwrap();
        let text = editor.scratch.read(&format!("{FOLDER}/{name}"));
        editor.client.edit(name, &text);
        let new = json!({ "newName": format!("renamed{count}") });
        let offset = text.floor_char_boundary(random.usize(..text.len()));
        match editor.client.ask_at("rename", name, offset, new) {
            Err(refusal) => assert!(
                !refusal.message.contains("cannot rename"),
                "{}",
                refusal.message
            ),
            Ok(edit) => {
                for (name, text) in editor.apply(&edit) {
                    editor.scratch.write(&format!("{FOLDER}/{name}"), text);
                }
                count += 1;
            }
        }
        editor.client.texts.remove(name);
        editor.client.notify(
            "textDocument/didClose",
            json!({ "textDocument": { "uri": editor.client.uri(name) } }),
        );
    }
    assert!(code(&editor) == before);
}
