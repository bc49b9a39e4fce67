//! Reads a library module's comments, and measures the costs that they ask for.
//!
//! `;;;` lines describe the module, and `;;; given NAME = VALUE` names a sample value. `;;` lines
//! describe the definition below them, and `;; cost EXPRESSION` asks for that expression's cycles.

use std::collections::HashMap;
use std::fs;

use lambdaman_compiler::{Options, SourceFile, Sources};
use lambdaman_emulator::gcc::{self, Engine, Program};

use crate::support::repository;

#[derive(Default)]
pub(super) struct Module {
    pub(super) name: String,
    pub(super) description: Vec<String>,
    pub(super) samples: Vec<(String, String)>,
    pub(super) definitions: Vec<Definition>,
    /// The names in its `export` form.
    pub(super) exports: Vec<String>,
}

#[derive(Default)]
pub(super) struct Definition {
    /// How it is used: a name, a call, or the form that defines a record or an enum.
    pub(super) signature: String,
    pub(super) description: Vec<String>,
    pub(super) measured: Vec<String>,
}

impl Module {
    pub(super) fn read(name: &str) -> Self {
        let text = fs::read_to_string(repository(&format!("stdlib/library/{name}.lm"))).unwrap();
        let mut module = Self {
            name: name.into(),
            ..Self::default()
        };
        let mut pending = Definition::default();
        let mut rest = text.as_str();
        while let Some((line, later)) = rest.split_once('\n') {
            if let Some(sample) = line.strip_prefix(";;; given ") {
                let (name, value) = sample.split_once(" = ").unwrap();
                module.samples.push((name.into(), value.into()));
            } else if let Some(words) = line.strip_prefix(";;;") {
                module.description.push(words.trim().into());
            } else if let Some(expression) = line.strip_prefix(";; cost ") {
                pending.measured.push(expression.into());
            } else if let Some(words) = line.strip_prefix(";; ") {
                pending.description.push(words.into());
            } else if line.starts_with("(export ") {
                module.exports = items(rest).split_off(1);
            } else if !pending.description.is_empty() {
                pending.signature = signature(rest);
                module.definitions.push(std::mem::take(&mut pending));
            }
            rest = later;
        }
        module
    }

    /// The cycles of each measured expression, for samples that the optimiser cannot see into.
    pub(super) fn costs(&self) -> HashMap<&str, u64> {
        let measured = self
            .definitions
            .iter()
            .flat_map(|definition| &definition.measured);
        let measured: Vec<_> = measured.map(String::as_str).collect();
        let program = self.harness(&measured);
        let cycles = |expression: usize, probe| {
            let report = gcc::run(
                &program,
                &[expression as i32, probe],
                Engine::Interpreter,
                None,
            );
            assert!(
                report.fault.is_none(),
                "{}: {report:?}",
                measured[expression]
            );
            report.cycles
        };
        // The empty probe spends one cycle on its 0.
        let cost = |index| cycles(index, 5) - cycles(index, 4) + 1;
        (0..measured.len())
            .map(|index| (measured[index], cost(index)))
            .collect()
    }

    /// `(main i 5)` evaluates expression `i`, and `(main i 4)` does all the same around a 0. A table
    /// takes equally long to find these two slots.
    fn harness(&self, measured: &[&str]) -> Program {
        let names: Vec<_> = self.samples.iter().map(|(name, _)| name.as_str()).collect();
        let names = names.join(" ");
        let samples = self
            .samples
            .iter()
            .map(|(name, value)| format!("({name} {value})"));
        let probes = measured.iter().enumerate();
        let probes =
            probes.map(|(index, expression)| format!("({index} (lambda ({names}) {expression}))"));
        let text = format!(
            "(import integer list {})
             (define (main which slot)
               (let* ({}
                      (probe (case which {}))
                      (probes (make-table 8 1 8 (list 0 0 0 0 (lambda ({names}) 0) probe) 0)))
                 (atom? ((table-ref probes slot) {names}))))",
            self.name,
            samples.collect::<String>(),
            probes.collect::<String>(),
        );
        let mut sources = Sources::default();
        let file = sources.add(SourceFile {
            name: "costs.lm".into(),
            text,
        });
        match lambdaman_compiler::compile(&mut sources, file, &(), &Options::default()) {
            Ok(build) => Program::new(build.instructions().to_vec()).unwrap(),
            Err(errors) => panic!("{}", errors[0].render(&sources, false)),
        }
    }
}

impl Definition {
    /// The name that exports it.
    pub(super) fn name(&self) -> &str {
        let mut words = self.signature.split(['(', ')', ' ']);
        words
            .find(|word| !word.is_empty() && !word.starts_with("define-"))
            .unwrap()
    }
}

/// The signature of the definition at the start of the text.
fn signature(text: &str) -> String {
    let mut parts = items(text);
    if parts[0] == "define" {
        parts = match parts.swap_remove(1) {
            call if call.starts_with('(') => items(&call),
            name => return name,
        };
        // A parameter that is a pattern goes by the name of its record.
        for pattern in parts
            .iter_mut()
            .filter(|part| part.starts_with('(') && !part.contains(" . "))
        {
            *pattern = items(pattern).swap_remove(0);
        }
    }
    format!("({})", parts.join(" "))
}

/// The items of the bracketed form at the start of the text, each on one line.
fn items(text: &str) -> Vec<String> {
    let (mut items, mut depth) = (vec![String::new()], 0);
    for character in text.chars().skip(1) {
        depth += i32::from(character == '(') - i32::from(character == ')');
        match depth {
            ..0 => break,
            0 if character.is_whitespace() => items.push(String::new()),
            _ => items.last_mut().unwrap().push(character),
        }
    }
    items.retain(|item| !item.is_empty());
    items
}
