//! When the automatic engine compiles, and with which back end.

use super::baseline;

/// Compiling an instruction costs about as much as interpreting it this often.
const BREAK_EVEN: u64 = if baseline::SUPPORTS_HOST { 800 } else { 4000 };

const SHORT_GAME_CYCLES: u64 = 50_000_000;

/// With fewer runs than this, the profile misses too many paths.
const MIN_THRESHOLD: u32 = if baseline::SUPPORTS_HOST { 200 } else { 600 };

/// When to compile, and how.
#[derive(Clone, Copy, Debug)]
pub(in crate::gcc) struct Tuning {
    /// How often the interpreter must jump to an address before a region is compiled there.
    pub(in crate::gcc) threshold: u32,
    /// A region is entered only with this much spare fuel. Its inner loops may use the spare, so a
    /// slice tends to end at the start of a region, where the next slice can enter native code at
    /// once.
    pub(in crate::gcc) fuel_margin: u32,
    /// Whether to use only what every host has: Cranelift's back end.
    pub(in crate::gcc) is_portable: bool,
}

impl Tuning {
    /// The tuning for a machine that has run that many cycles.
    ///
    /// Compiling pays if the code will run [`BREAK_EVEN`] more times. The estimate assumes that the
    /// code keeps running at its present rate, for as long as it has run so far plus a short game.
    pub(in crate::gcc) fn after(cycles: u64) -> Self {
        let threshold =
            BREAK_EVEN - BREAK_EVEN * SHORT_GAME_CYCLES / cycles.saturating_add(SHORT_GAME_CYCLES);
        Self {
            threshold: (threshold as u32).max(MIN_THRESHOLD),
            fuel_margin: 1000,
            is_portable: false,
        }
    }

    pub(in crate::gcc) const EAGER: Self = Self {
        threshold: 0,
        fuel_margin: 0,
        is_portable: false,
    };
}
