//! The types that keep generated programs from faulting.

use fastrand::Rng;

#[derive(Clone, PartialEq)]
pub(super) enum Type {
    Integer,
    Pair(Box<Type>, Box<Type>),
    List(Box<Type>),
    Function(Vec<Type>, Box<Type>),
    /// Four integers.
    Table,
    /// This many integers.
    Array(usize),
    /// One integer.
    Box,
}

impl Type {
    pub(super) fn random(rng: &mut Rng, depth: usize) -> Self {
        let inner = |rng: &mut Rng| Box::new(Self::random(rng, depth - 1));
        match rng.u8(..20) {
            _ if depth == 0 => Self::Integer,
            0..3 => Self::Pair(inner(rng), inner(rng)),
            3..6 => Self::List(inner(rng)),
            6..9 => Self::Function((0..rng.u8(..3)).map(|_| *inner(rng)).collect(), inner(rng)),
            9 => Self::Table,
            10 => Self::random_array(rng),
            11 => Self::Box,
            _ => Self::Integer,
        }
    }

    /// One of more than 1,024 elements is a table of tables.
    pub(super) fn random_array(rng: &mut Rng) -> Self {
        Self::Array(rng.choice([1, 3, 3, 5, 7, 17, 17, 97, 1026]).unwrap())
    }

    pub(super) fn list(&self) -> Self {
        Self::List(Box::new(self.clone()))
    }

    pub(super) fn function(parameters: &[&Self], result: &Self) -> Self {
        Self::Function(
            parameters.iter().copied().cloned().collect(),
            Box::new(result.clone()),
        )
    }

    /// Whether its values print the same however they were compiled.
    pub(super) fn is_printable(&self) -> bool {
        match self {
            Self::Integer => true,
            Self::Pair(first, second) => first.is_printable() && second.is_printable(),
            Self::List(item) => item.is_printable(),
            Self::Function(..) | Self::Table | Self::Array(_) | Self::Box => false,
        }
    }
}
