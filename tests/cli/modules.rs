//! A file is one module, however its path is spelt.

#![cfg(unix)]

use std::fs;
use std::os::unix::fs::symlink;

use crate::play::CORRIDOR;
use crate::support::{Finished, Scratch};

const COUNTER_LM: &str = "(define n 0) (define (bump!) (set! n (+ n 1))) (define (total) n)";

/// `bot/` with links to itself and to its files, beside `shared/`.
fn project() -> Scratch {
    let scratch = Scratch::new();
    scratch
        .write("bot/counter.lm", COUNTER_LM)
        .write("bot/counter.js", "export const counter = { n: 0 };")
        .write("bot/counter.gasm", ".const WAY = 1");
    fs::create_dir(scratch.path("shared")).unwrap();
    symlink("../bot", scratch.path("shared/folder")).unwrap();
    for extension in ["lm", "js", "gasm"] {
        let link = scratch.path(&format!("shared/link.{extension}"));
        symlink(format!("../bot/counter.{extension}"), link).unwrap();
    }
    scratch
}

/// Writes programs that reach `bot/counter` both directly and from `shared/` by this path.
fn import_twice(scratch: &Scratch, path: &str) {
    let user = format!("(import {path:?}) (export touch!) (define (touch!) (bump!))");
    let main = "(import counter \"../shared/user\") (define (main) (touch!) (total))";
    scratch
        .write("shared/user.lm", user)
        .write("bot/main.lm", main);
    let user = format!(
        "import {{ counter }} from '{path}.js'; export function touch() {{ counter.n++; }}"
    );
    let main = "import { counter } from './counter.js'; import { touch } from '../shared/user.js';
        function main() { touch(); return counter.n; }";
    scratch
        .write("shared/user.js", user)
        .write("bot/main.js", main);
    let main = ".include \"counter.gasm\"\n.include \"../shared/user.gasm\"\nmov a, WAY";
    scratch
        .write("shared/user.gasm", format!(".include \"{path}.gasm\""))
        .write("bot/main.gasm", main);
}

#[test]
fn a_module_is_loaded_once_from_any_folder_and_by_any_path() {
    let scratch = project();
    let absolute = scratch.path("bot/counter").display().to_string();
    let spellings = [
        "../bot/counter",
        "./link",
        "./folder/counter",
        "./folder/../bot/counter",
    ];
    for path in spellings.into_iter().chain([&*absolute]) {
        import_twice(&scratch, path);
        for (folder, prefix) in [("", "bot/"), ("bot", ""), ("shared", "folder/")] {
            let lman = |command: &str, extension: &str| {
                let mut command = scratch.command(&format!("{command} {prefix}main.{extension}"));
                Finished::run(command.current_dir(scratch.path(folder))).success()
            };
            assert_eq!(lman("run", "lm"), "1\n", "{path} from {folder}");
            assert_eq!(lman("run", "js"), "1\n", "{path} from {folder}");
            assert!(lman("asm", "gasm").starts_with("mov a,1"));
        }
    }
}

#[test]
fn the_main_file_imported_back_is_a_cycle() {
    let scratch = project();
    scratch
        .write(
            "bot/main.lm",
            "(import \"../shared/user\") (define (main) 1)",
        )
        .write("shared/user.lm", "(import \"folder/main\")");
    let message = scratch.lman("run bot/main.lm").failure(1);
    assert!(
        message.contains("cycle") && !message.contains("folder/main.lm"),
        "{message}"
    );
}

#[test]
fn a_link_imports_from_its_own_folder_and_from_its_targets() {
    let scratch = project();
    let lisp = "(import counter own) (define (main) (+ (total) own))";
    let script = "import { counter } from './counter.js'; function main() { return counter.n; }";
    scratch
        .write("bot/main.lm", lisp)
        .write("bot/own.lm", "(define own 1)")
        .write("shared/own.lm", "(define own 2)")
        .write("bot/main.js", script)
        .write("shared/counter.js", "export const counter = { n: 5 };");
    symlink("../bot/main.lm", scratch.path("shared/main.lm")).unwrap();
    symlink("../bot/main.js", scratch.path("shared/main.js")).unwrap();
    assert_eq!(scratch.lman("run shared/main.lm").success(), "2\n");
    assert_eq!(scratch.lman("run shared/main.js").success(), "0\n");
}

#[test]
fn a_module_in_an_archive_is_loaded_once() {
    let scratch = project();
    let bot = "(import counter \"../shared/user\")
        (define (main _w _g) (touch!) (cons 0 (lambda (_s _w) (cons 0 (total)))))";
    scratch
        .write("bot/lambdaman.lm", bot)
        .write("bot/ghost0.ghc", "")
        .write("map.txt", CORRIDOR);
    for path in ["./link", "./folder/counter", "./folder/../bot/counter"] {
        import_twice(&scratch, path);
        let mut builder = tar::Builder::new(Vec::new());
        builder.follow_symlinks(false);
        for folder in ["bot", "shared"] {
            builder
                .append_dir_all(folder, scratch.path(folder))
                .unwrap();
        }
        scratch.write("team.tgz", builder.into_inner().unwrap());
        let report = scratch
            .lman("tournament team.tgz bot --map map.txt --json")
            .json();
        for game in [0, 1] {
            assert_eq!(report["games"][game]["score"], 120, "{path}: {report}");
        }
    }
}
