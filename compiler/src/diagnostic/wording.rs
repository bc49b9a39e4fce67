//! What the messages of every language need.

/// The candidate that a slip of the fingers most likely turned into `name`.
pub(crate) fn closest<'a>(
    name: &str,
    candidates: impl Iterator<Item = &'a str>,
) -> Option<&'a str> {
    const LONGEST: usize = 100;
    let reach = (name.len() + 1) / 3;
    let normalise = |word: &str| word.to_lowercase().replace('_', "-");
    let normalised = normalise(name);
    candidates
        .filter(|candidate| *candidate != name && candidate.len().abs_diff(name.len()) <= reach)
        .filter(|candidate| candidate.len() <= LONGEST)
        .map(|candidate| {
            (
                strsim::osa_distance(&normalised, &normalise(candidate)),
                candidate,
            )
        })
        .filter(|&(distance, _)| distance <= reach)
        .min()
        .map(|(_, candidate)| candidate)
}

/// "1 argument", "2 arguments".
pub(crate) fn counted(count: usize, noun: &str) -> String {
    let ending = if count == 1 { "" } else { "s" };
    format!("{count} {noun}{ending}")
}
