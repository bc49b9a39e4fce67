//! `lman doc`, and `:doc` at the prompt.

use lambdaman_compiler::Language;
use lambdaman_tooling::documentation::{Entry, library};

use crate::support::Scratch;

#[test]
fn the_library_has_descriptions_and_costs() {
    let scratch = Scratch::new();
    let text = scratch.lman("doc queue-add").success();
    assert!(
        text.starts_with("(queue-add queue item)\n    The queue with `item` at its back.\n"),
        "{text}"
    );
    assert!(
        text.ends_with(" cycles for `(queue-add waiting 7)`\n    From queue.\n"),
        "{text}"
    );
    assert_eq!(scratch.lman("doc queueAdd").success(), text);

    let page = scratch.lman("doc queue").success();
    assert!(
        page.contains("Module queue\n    First-in, first-out queues.")
            && page.contains("(queue-rest queue)")
    );
    assert!(
        !page.contains("given") && !page.contains("queue-front"),
        "{page}"
    );
    assert!(
        scratch
            .lman("doc steer_away")
            .success()
            .contains(" instructions")
    );
    assert!(scratch.lman("doc").success().contains("\npriority-queue "));
    assert!(
        scratch
            .lman("doc queue-ad")
            .failure(1)
            .contains("did you mean `queue-add`?")
    );
}

#[test]
fn every_built_in_name_is_described() {
    let library = library::analysed(Language::Lisp);
    let symbols = library
        .index
        .visible
        .iter()
        .map(|&(_, id)| &library.index.symbols[id]);
    let built_in = Vec::from_iter(symbols.filter(|symbol| symbol.definition.is_none()));
    assert!(built_in.len() > 40);
    for symbol in built_in {
        assert_ne!(
            Entry::of(library, symbol).description,
            "",
            "{}",
            symbol.name
        );
    }
}

#[test]
fn a_projects_own_files_are_searched_from_any_folder() {
    let scratch = Scratch::project();
    scratch
        .write("parts/tools.lm", "; Tools.\n\n(export twice)\n\n; Doubles \u{1b}[31m.\n(define (twice n) (+ n n))\n(define (hidden) 1)")
        .write("parts/tools.js", "/**\n * Triples.\n */\nexport function thrice(n) { return 3 * n; }\n");
    let doc = |name| scratch.lman_in("parts", &format!("doc {name}")).success();
    assert!(doc("twice").starts_with("(twice n)\n    Doubles \u{fffd}[31m.\n    From "));
    assert!(doc("thrice").starts_with("thrice(n)\n    Triples.\n"));
    assert_eq!(
        doc("tools.lm"),
        "Module tools.lm\n    Tools.\n\n(twice n)\n    Doubles \u{fffd}[31m.\n"
    );
}

#[test]
fn the_prompt_describes_its_own_definitions_and_the_library() {
    let scratch = Scratch::new();
    scratch.write("tools.lm", "; Doubles.\n(define (twice n) (+ n n))");
    let text = scratch
        .lman_reading(
            "repl",
            "(import tools)\n:doc twice\n:doc car\n:doc nothing-at-all\n(twice 2)\n",
        )
        .success();
    assert!(
        text.starts_with("(twice n)\n    Doubles.\n    From tools.lm.\n(car pair)\n"),
        "{text}"
    );
    assert!(text.contains("\n4  ; "), "{text}");
}

#[test]
fn a_javascript_project_gets_declarations_of_the_library() {
    let scratch = Scratch::new();
    scratch.lman("new . --js").success();
    let declarations = scratch.read("library.d.ts");
    assert!(declarations.contains("  export function isEdible(cell: LispValue): boolean;\n"));
    assert_eq!(scratch.lman("doc --typescript").success(), declarations);
}
