//! The tagged 64-bit word that stacks, frames and pairs are made of.

use crate::gcc::Address;

/// An integer, a pointer to an object, or a number that the collector ignores.
///
/// | Low bits | Meaning | Points to |
/// |---|---|---|
/// | `000` | an integer in the upper half, a code address or a frame's header | |
/// | `001` | a pair | first half, second half |
/// | `010` | a closure | code address, frame |
/// | `100` | a frame | header, parent, slots |
///
/// Integers add, subtract, wrap and compare without being unpacked, and each kind of pointer is
/// told by one bit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub(in crate::gcc) struct Word(pub(super) u64);

impl Word {
    pub(in crate::gcc) const BYTES: usize = 8;
    pub(in crate::gcc) const TAG_MASK: u64 = 7;
    pub(in crate::gcc) const PAIR: u64 = 1;
    pub(in crate::gcc) const CLOSURE: u64 = 2;
    pub(in crate::gcc) const FRAME: u64 = 4;
    pub(in crate::gcc) const ZERO: Self = Self(0);

    pub(in crate::gcc) fn integer(value: i32) -> Self {
        Self((i64::from(value) << 32) as u64)
    }

    /// A code address, which is also its offset in a table of words.
    pub(in crate::gcc) fn code(address: Address) -> Self {
        Self(u64::from(address) << 3)
    }

    /// A frame's header. A dummy's is negative, so one signed comparison checks a slot.
    pub(in crate::gcc) fn header(size: u32, dummy: bool) -> Self {
        let size = u64::from(size);
        Self(if dummy { !size } else { size } << 3)
    }

    pub(super) fn pointer(target: *mut Word, tag: u64) -> Self {
        Self(target.expose_provenance() as u64 | tag)
    }

    #[cfg(feature = "native")]
    pub(in crate::gcc) fn from_bits(bits: i64) -> Self {
        Self(bits as u64)
    }

    pub(in crate::gcc) fn bits(self) -> i64 {
        self.0 as i64
    }

    pub(in crate::gcc) fn tag(self) -> u64 {
        self.0 & Self::TAG_MASK
    }

    pub(in crate::gcc) fn as_integer(self) -> Option<i32> {
        (self.tag() == 0).then_some((self.0 >> 32) as i32)
    }

    pub(in crate::gcc) fn as_code(self) -> Address {
        (self.0 >> 3) as Address
    }

    /// A header's size, and whether its frame is a dummy.
    pub(in crate::gcc) fn as_header(self) -> (u32, bool) {
        let size = self.bits() >> 3;
        (size.max(!size) as u32, size < 0)
    }

    pub(super) fn target(self) -> *mut Word {
        std::ptr::with_exposed_provenance_mut((self.0 & !Self::TAG_MASK) as usize)
    }
}
