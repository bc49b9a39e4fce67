//! The kinds of value.

bitflags::bitflags! {
    /// A set of the kinds of value.
    #[derive(Clone, Copy, Default, PartialEq, Eq)]
    pub(in crate::javascript) struct Kinds: u16 {
        const INTEGER = 1;
        const BOOLEAN = 1 << 1;
        /// The result of a function that never returns a value. Nothing may look at it.
        const VOID = 1 << 2;
        const LISP = 1 << 3;
        const ARRAY = 1 << 4;
        const OBJECT = 1 << 5;
        const FUNCTION = 1 << 6;
        const INT32_ARRAY = 1 << 7;
        const UINT8_ARRAY = 1 << 8;
        const MAP = 1 << 9;
        const SET = 1 << 10;

        const SCALAR = Self::INTEGER.bits() | Self::BOOLEAN.bits();
        /// What comes from Lisp, which may turn out to be used as an integer.
        const FOREIGN = Self::INTEGER.bits() | Self::LISP.bits();
        /// What can be passed to Lisp, and what can be returned to it.
        const FOR_LISP = Self::FOREIGN.bits() | Self::BOOLEAN.bits();
        const RESULT_FOR_LISP = Self::FOR_LISP.bits() | Self::VOID.bits();
        const TYPED_ARRAYS = Self::INT32_ARRAY.bits() | Self::UINT8_ARRAY.bits();
        const ARRAYS = Self::ARRAY.bits() | Self::TYPED_ARRAYS.bits();
        const COLLECTIONS = Self::MAP.bits() | Self::SET.bits();
        const CONTAINERS = Self::ARRAYS.bits() | Self::COLLECTIONS.bits();
        const ITERABLE = Self::CONTAINERS.bits() | Self::LISP.bits();
        /// What is never an integer to the machine.
        const REFERENCE = Self::CONTAINERS.bits() | Self::OBJECT.bits() | Self::FUNCTION.bits();
        const DEFINED = Self::REFERENCE.bits() | Self::FOR_LISP.bits();
        const ANY = Self::DEFINED.bits() | Self::VOID.bits();
    }
}

impl Kinds {
    /// Whether some value can be made with a type of just these kinds.
    pub(super) fn is_definite(self) -> bool {
        self.bits().is_power_of_two() || self == Self::FOREIGN
    }

    /// The kinds that stand for a type which nothing has narrowed further. If the type is not
    /// definite, then only missing values have it, and any choice is right.
    pub(super) fn representative(self) -> Self {
        let preferred = [
            Self::VOID,
            Self::OBJECT,
            Self::ARRAY,
            Self::MAP,
            Self::FOREIGN,
        ];
        let mut choices = preferred.into_iter().chain(self.iter());
        choices.find(|&kinds| self.contains(kinds)).unwrap_or(self)
    }

    /// Whether all of them are in one of the groups.
    pub(super) fn is_within_one_of(self, groups: &[Self]) -> bool {
        groups.iter().any(|group| group.contains(self))
    }
}
