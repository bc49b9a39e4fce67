use std::path::Path;

use lambdaman_compiler::{
    Diagnostic, FileId, GhostAssembly, Loader, SourceFile, Sources, assemble_ghost,
};

/// Finds every included file in `included/`.
pub(crate) struct Included;

impl Loader for Included {
    fn load(&self, _: &str, path: &str) -> Result<Option<SourceFile>, String> {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/assembler/included");
        let text = std::fs::read_to_string(folder.join(path)).ok();
        Ok(text.map(|text| SourceFile {
            name: path.into(),
            text,
        }))
    }
}

pub(crate) fn source(name: &str, text: &str) -> (Sources, FileId) {
    let mut sources = Sources::default();
    let (name, text) = (name.into(), text.into());
    let file = sources.add(SourceFile { name, text });
    (sources, file)
}

pub(crate) fn render(diagnostics: &[Diagnostic], sources: &Sources) -> String {
    diagnostics
        .iter()
        .map(|diagnostic| diagnostic.render(sources, false))
        .collect()
}

/// The ghost, or its rendered errors.
pub(crate) fn ghost(text: &str) -> Result<GhostAssembly, String> {
    let (mut sources, file) = source("main.gasm", text);
    assemble_ghost(&mut sources, file, &Included, &[]).map_err(|errors| render(&errors, &sources))
}

#[track_caller]
pub(crate) fn assert_tests_pass(text: &str) {
    let (mut sources, file) = source("main.gasm", text);
    let failures = match assemble_ghost(&mut sources, file, &(), &[]) {
        Ok(ghost) => {
            assert!(!ghost.tests().is_empty());
            failed_tests(&ghost)
        }
        Err(errors) => errors,
    };
    assert!(failures.is_empty(), "{}", render(&failures, &sources));
}

pub(crate) fn failed_tests(ghost: &GhostAssembly) -> Vec<Diagnostic> {
    ghost
        .tests()
        .iter()
        .filter_map(|test| ghost.run(test).err())
        .collect()
}
