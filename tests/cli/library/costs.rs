//! Measures the costs that the comments of a library module ask for.

use std::collections::HashMap;

use lambdaman_compiler::analysis::SymbolKind;
use lambdaman_compiler::{Language, Options, SourceFile, Sources};
use lambdaman_emulator::gcc::{self, Engine, Program};
use lambdaman_tooling::documentation::comments::{DefinitionComment, ModuleComment};
use lambdaman_tooling::documentation::{Entry, library};

pub(super) struct Module {
    pub(super) name: String,
    pub(super) comment: ModuleComment,
    /// What it defines and exports, without the parts of records and enums.
    pub(super) definitions: Vec<(Entry, DefinitionComment)>,
}

impl Module {
    pub(super) fn read(name: &str) -> Self {
        let library = library::analysed(Language::Lisp);
        let (_, module) = library::modules(Language::Lisp)
            .find(|&(own, _)| own == name)
            .unwrap();
        let text = library.sources.text(module.file);
        let mut symbols = library.definitions(module.file);
        symbols.retain(|symbol| {
            let is_part = !symbol.derived_from.is_empty()
                || matches!(symbol.kind, SymbolKind::Field | SymbolKind::Variant);
            !is_part
                && module
                    .exports
                    .iter()
                    .any(|&(_, id)| std::ptr::eq(&library.index.symbols[id], *symbol))
        });
        let definitions = symbols.iter().map(|symbol| {
            (
                Entry::of(library, symbol),
                DefinitionComment::read(text, symbol.form.unwrap().bytes()),
            )
        });
        Self {
            name: name.into(),
            comment: ModuleComment::read(text),
            definitions: definitions.collect(),
        }
    }

    /// The cycles of each measured expression, for samples that the optimiser cannot see into.
    pub(super) fn costs(&self) -> HashMap<&str, u64> {
        let measured = self
            .definitions
            .iter()
            .flat_map(|(_, comment)| &comment.measured);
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
        let names: Vec<_> = self
            .comment
            .samples
            .iter()
            .map(|(name, _)| name.as_str())
            .collect();
        let names = names.join(" ");
        let samples = self
            .comment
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
