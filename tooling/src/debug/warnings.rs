//! Says where a breakpoint in optimised code will stop less often than its source runs.

use rustc_hash::FxHashSet;

use super::location::{Kind, Location, Site};

/// Holds for all optimised code: a call that was folded away leaves no trace to warn of.
pub(super) const GENERAL: &str = "the code is optimised, and what was folded away cannot stop";

/// A warning about what the optimiser is known to have removed at this location.
pub(super) fn specific(place: &Location) -> Option<String> {
    match place.kind {
        Kind::Address => None,
        Kind::Name => reshaped(place, true),
        Kind::Line(line) => moved(place, line)
            .or_else(|| reshaped(place, false))
            .or_else(|| unrolled(place)),
    }
}

fn moved(place: &Location, wanted: usize) -> Option<String> {
    let span = place.frame(place.sites[0]).span?;
    (place.program.symbols.line(span).number != wanted)
        .then(|| format!("line {wanted} has no code, or it was optimised away"))
}

/// A recursion that has only become a loop has lost its calls, but runs its lines as before.
fn reshaped(place: &Location, counts_calls: bool) -> Option<String> {
    place.sites.iter().find_map(|&site| {
        let frame = place.frame(site);
        let change = match place.program.recursion(&frame)?.is_merged {
            true => "were merged",
            false if counts_calls => "became a loop",
            false => return None,
        };
        let name = frame.function;
        Some(format!(
            "the calls of `{name}` to itself {change}, so some may not stop"
        ))
    })
}

/// A round of an unrolled loop may lack the loop's test, or whatever could be folded in it.
fn unrolled(place: &Location) -> Option<String> {
    let program = place.program;
    let round = |site: Site| {
        let number = program.round(site.address, site.level)?;
        Some((place.frame(site).function, number))
    };
    let is_repeated =
        |&site: &Site| round(site).is_some() || program.recursion(&place.frame(site)).is_some();
    let sites = place.sites.iter().copied();
    let loops: FxHashSet<_> = (sites.clone().filter(is_repeated))
        .map(|site| place.frame(site).function)
        .collect();
    let stopping: FxHashSet<_> = sites.filter_map(round).collect();
    let levels = |address| {
        (0..program.symbols.frames(address).len()).map(move |level| Site { address, level })
    };
    let mut rounds = program.addresses().flat_map(levels).filter_map(round);
    let (name, _) = rounds.find(|copy| loops.contains(&copy.0) && !stopping.contains(copy))?;
    Some(format!(
        "a loop in `{name}` was unrolled, and not every round has code for this line"
    ))
}
