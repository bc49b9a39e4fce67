//! Parts of messages: spelling suggestions and plurals.

use crate::diagnostic::Diagnostic;
use crate::source::{FileId, Span};

/// The error for a function that was asked for by name, and is not among those of the program.
pub(crate) fn no_such_function<'a>(
    file: FileId,
    name: &str,
    functions: impl Iterator<Item = &'a str>,
) -> Diagnostic {
    let message = format!("there is no top-level function `{name}`");
    let error = Diagnostic::error(Span::new(file, 0..0), message);
    match did_you_mean(name, functions) {
        Some(hint) => error.with_hint(hint),
        None => error,
    }
}

/// The hint for an unknown name that is spelt much like one of the candidates.
pub(crate) fn did_you_mean<'a>(
    name: &str,
    candidates: impl Iterator<Item = &'a str>,
) -> Option<String> {
    closest(name, candidates).map(|near| format!("did you mean `{near}`?"))
}

/// The candidate with the least edit distance from `name`, if that is at most a third of its length.
pub fn closest<'a>(name: &str, candidates: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    const LONGEST: usize = 100;
    let tolerance = (name.len() + 1) / 3;
    let normalise = |word: &str| word.to_lowercase().replace('_', "-");
    let normalised = normalise(name);
    let distance = |candidate| strsim::osa_distance(&normalised, &normalise(candidate));
    candidates
        .filter(|candidate| *candidate != name && candidate.len().abs_diff(name.len()) <= tolerance)
        .filter(|candidate| candidate.len() <= LONGEST)
        .map(|candidate| (distance(candidate), candidate))
        .filter(|&(distance, _)| distance <= tolerance)
        .min()
        .map(|(_, candidate)| candidate)
}

/// "1 argument", "2 arguments".
pub(crate) fn counted(count: usize, noun: &str) -> String {
    let ending = if count == 1 { "" } else { "s" };
    format!("{count} {noun}{ending}")
}
