//! Finds the first place at which two values differ.

use lambdaman_emulator::gcc::ValueView;

use super::{Form, SourceValue};

/// Shared structure can stand for endless pairs, so the search gives up after this many.
const MAX_STEPS: usize = 10_000_000;

impl SourceValue<'_> {
    /// The way to the first parts that differ, as in `[2].x`, and those parts. There is none if the
    /// values differ as wholes.
    pub(crate) fn first_difference(self, other: Self) -> Option<(String, [Self; 2])> {
        let (mut path, mut sides, mut steps) = (String::new(), [self, other], MAX_STEPS);
        while let Some((step, parts)) = Self::differing_parts(sides, &mut steps) {
            path += &step;
            sides = parts;
        }
        (!path.is_empty() && steps > 0).then_some((path, sides))
    }

    fn differing_parts(sides: [Self; 2], steps: &mut usize) -> Option<(String, [Self; 2])> {
        let mut differ = |[one, other]: [Self; 2]| !are_equal(one.view, other.view, steps);
        match sides.map(Self::form) {
            [
                Form::Constructed(name, ones),
                Form::Constructed(other_name, others),
            ] if name == other_name => {
                let fields = ones.into_iter().zip(others);
                let mut fields =
                    fields.map(|((name, one), (_, other))| (format!(".{name}"), [one, other]));
                fields.find(|(_, parts)| differ(*parts))
            }
            [Form::Pair(_), Form::Pair(_)] => {
                let mut tails = sides[0].tails().zip(sides[1].tails()).enumerate();
                tails.find_map(|(index, (one, other))| {
                    match (one.plain_halves(), other.plain_halves()) {
                        (Some([one, _]), Some([other, _])) => {
                            differ([one, other]).then(|| (format!("[{index}]"), [one, other]))
                        }
                        _ => differ([one, other]).then(|| (format!("[{index}..]"), [one, other])),
                    }
                })
            }
            _ => None,
        }
    }
}

/// Closures count as equal, since they cannot be compared.
fn are_equal(one: ValueView, other: ValueView, steps: &mut usize) -> bool {
    let mut pending = vec![(one, other)];
    while let Some((one, other)) = pending.pop().filter(|_| *steps > 0) {
        *steps -= 1;
        match (one.as_pair(), other.as_pair()) {
            (Some(one), Some(other)) => pending.extend([(one.1, other.1), (one.0, other.0)]),
            (None, None) if one.as_integer() == other.as_integer() => {}
            _ => return false,
        }
    }
    true
}
