//! Runs the commands in the manual, each page in a folder of its own with a copy of `examples`.
//!
//! | Block | Is |
//! |---|---|
//! | `sh` | run, and must succeed |
//! | `console` | `$ command` lines with their output, where a line `...` skips any lines |
//! | starting with `; file NAME` or `// file NAME` | saved under that name, that line included |
//! | `bash` | left alone: it is slow, interactive, or needs more than `lman` |
#![cfg(unix)]

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use rayon::prelude::*;

use crate::support::{Finished, Scratch, entries, repository};

fn pages() -> Vec<PathBuf> {
    let mut pages = entries(&repository("docs"));
    pages.extend(entries(&repository("")));
    pages.retain(|path| path.extension().is_some_and(|extension| extension == "md"));
    pages
}

/// The language and the text of each fenced block.
fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    let fenced = page.split("\n```").skip(1).step_by(2);
    fenced.filter_map(|block| block.split_once('\n'))
}

/// A shell session, in which `cd` lasts from one command to the next.
struct Shell {
    scratch: Scratch,
    folder: PathBuf,
}

impl Shell {
    fn new() -> Self {
        let scratch = Scratch::new();
        let folder = scratch.path("");
        let mut copy = Command::new("cp");
        Finished::run(copy.arg("-R").arg(repository("examples")).arg(&folder)).success();
        Self { scratch, folder }
    }

    /// Standard error is merged into standard output, as at a terminal.
    fn run(&mut self, script: &str) -> Finished {
        let lman = Path::new(env!("CARGO_BIN_EXE_lman")).parent().unwrap();
        let mut shell = Command::new("bash");
        shell
            .args(["-e", "-o", "pipefail", "-c"])
            .arg(format!("exec 2>&1; trap 'pwd >\"$LAST\"' EXIT\n{script}"))
            .current_dir(&self.folder)
            .env("LAST", self.scratch.path(".folder"))
            .env(
                "PATH",
                format!("{}:{}", lman.display(), env::var("PATH").unwrap()),
            );
        let finished = Finished::run(&mut shell);
        self.folder = self.scratch.read(".folder").trim_end().into();
        finished
    }

    /// Runs or saves a block, and gives the differences from what it states.
    fn follow(&mut self, language: &str, text: &str) -> Vec<String> {
        let first = text.lines().next().unwrap_or_default();
        let mut markers = ["; file ", "// file "].iter();
        if let Some(name) = markers.find_map(|marker| first.strip_prefix(marker)) {
            fs::write(self.folder.join(name), format!("{text}\n")).unwrap();
        }
        match language {
            "sh" => {
                let finished = self.run(text);
                let failed = finished.status != Some(0);
                Vec::from_iter(failed.then(|| format!("{text}\nfailed:\n{}", finished.stdout)))
            }
            "console" => format!("\n{text}")
                .split("\n$ ")
                .skip(1)
                .filter_map(|exchange| self.compare(exchange))
                .collect(),
            _ => Vec::new(),
        }
    }

    fn compare(&mut self, exchange: &str) -> Option<String> {
        let exchange = exchange.replace("\\\n", "");
        let (command, expected) = exchange.split_once('\n').unwrap_or((&exchange, ""));
        let printed = self.run(command).stdout;
        let agrees = matches_output(&lines(expected), &lines(&printed));
        (!agrees)
            .then(|| format!("$ {command}\nshould print:\n{expected}\nbut printed:\n{printed}"))
    }
}

fn lines(text: &str) -> Vec<&str> {
    text.trim_end().lines().map(str::trim_end).collect()
}

fn matches_output(expected: &[&str], printed: &[&str]) -> bool {
    match expected {
        [] => printed.is_empty(),
        ["...", rest @ ..] => {
            (0..=printed.len()).any(|skip| matches_output(rest, &printed[skip..]))
        }
        [line, rest @ ..] => printed.first() == Some(line) && matches_output(rest, &printed[1..]),
    }
}

#[test]
fn commands_do_what_the_pages_say() {
    let mistakes = pages().into_par_iter().flat_map_iter(|page| {
        let (text, mut shell) = (fs::read_to_string(&page).unwrap(), Shell::new());
        let mistakes = blocks(&text).flat_map(|(language, text)| shell.follow(language, text));
        Vec::from_iter(mistakes.map(|mistake| format!("{}:\n{mistake}", page.display())))
    });
    let mistakes: Vec<_> = mistakes.collect();
    assert!(mistakes.is_empty(), "{}", mistakes.join("\n"));
}

/// The anchor that GitHub gives each heading.
fn anchors(page: &str) -> impl Iterator<Item = String> {
    let headings = page.lines().filter(|line| line.starts_with('#'));
    headings.map(|heading| {
        let mut anchor = heading.trim_start_matches(['#', ' ']).replace(' ', "-");
        anchor.retain(|letter| letter.is_alphanumeric() || letter == '-');
        anchor.to_lowercase()
    })
}

#[test]
fn links_lead_somewhere() {
    for page in pages() {
        let text = fs::read_to_string(&page).unwrap();
        let prose: String = text.split('`').step_by(2).collect();
        let links = prose
            .split("](")
            .skip(1)
            .filter_map(|rest| rest.split(')').next());
        for link in links.filter(|link| !link.starts_with("https://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = match file {
                "" => page.clone(),
                _ => page.with_file_name("").join(file),
            };
            let has_anchor = || anchors(&fs::read_to_string(&target).unwrap()).any(|a| a == anchor);
            let leads = target.exists() && (anchor.is_empty() || has_anchor());
            assert!(leads, "{} links to {link}", page.display());
        }
    }
}
