//! What the fuzz targets share.

use lambdaman_compiler::{Diagnostic, FileId, Options, SourceFile, Sources, compile};
use lambdaman_emulator::gcc::{self, Engine, Program, Report};

/// Translates a text. If it is refused, each message must point into its file, and render.
pub fn translate<T>(
    name: &str,
    text: &str,
    translator: impl FnOnce(&mut Sources, FileId) -> Result<T, Vec<Diagnostic>>,
) -> Option<(Sources, T)> {
    let mut sources = Sources::default();
    let (name, text) = (name.into(), text.into());
    let file = sources.add(SourceFile { name, text });
    let diagnostics = match translator(&mut sources, file) {
        Ok(translation) => return Some((sources, translation)),
        Err(diagnostics) => diagnostics,
    };
    assert!(diagnostics.iter().any(Diagnostic::is_error));
    for diagnostic in diagnostics {
        let span = diagnostic.span();
        assert!(sources.text(span.file()).get(span.bytes()).is_some());
        assert!(!diagnostic.message().contains("a fault in the compiler"));
        assert!(!diagnostic.render(&sources, false).is_empty());
    }
    None
}

/// A program that does not fault must give the same when it is optimised.
pub fn compare_builds(name: &str, text: &str) {
    let run = |options: Options| -> Option<Report> {
        let (_, build) = translate(name, text, |sources, file| {
            compile(sources, file, &(), &options)
        })?;
        let program = Program::new(build.instructions().to_vec()).unwrap();
        Some(gcc::run(
            &program,
            &[3, 5],
            Engine::Interpreter,
            Some(50_000),
        ))
    };
    let Some(plain) = run(Options::unoptimised()) else {
        return;
    };
    let optimised = run(Options::default()).expect("optimising refuses nothing");
    // A closure prints its address, which optimising may change.
    let shows_closure = plain
        .traces
        .iter()
        .chain(&plain.result)
        .any(|text| text.contains('{'));
    if plain.fault.is_none() && plain.cycles < 10_000 && !shows_closure {
        assert_eq!(
            (plain.result, plain.traces),
            (optimised.result, optimised.traces)
        );
    }
}
