//! The bitwise and with a constant, as a sum that the machine can compute.
//!
//! `(x / 2^i) * 2^i` is `x` without its lowest `i` bits. So a run of ones from bit `i` up to bit `j`
//! keeps that term for `i`, less the one for `j`.

/// One term of the sum for `x & mask`.
#[derive(Clone, Copy)]
pub(crate) enum MaskTerm {
    /// `x`
    Whole,
    /// `(x / divisor) * factor`
    Above { divisor: i32, factor: i32 },
    /// `(x < 0) * i32::MIN`, which is its own negation.
    Sign,
}

/// A term for each end of each run of ones in the mask.
pub(crate) fn mask_terms(mask: i32) -> impl Iterator<Item = MaskTerm> {
    let ends = mask ^ (mask << 1);
    let bits = (0..32).map(|position| 1 << position);
    bits.filter(move |bit| ends & bit != 0)
        .map(move |bit| match bit {
            1 => MaskTerm::Whole,
            i32::MIN => MaskTerm::Sign,
            divisor => MaskTerm::Above {
                divisor,
                factor: if mask & bit != 0 { bit } else { -bit },
            },
        })
}
