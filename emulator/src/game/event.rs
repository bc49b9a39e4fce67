//! What happens within a tick.

use std::mem::discriminant;

use super::Position;
use crate::gcc::{Cause, Fault};

/// Something that happened on the latest tick. A tick's events come in the order of this list,
/// except that the ghosts' traces are sorted by ghost.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event {
    /// Lambda-Man's program traced this value. Needs [`Settings::traces`](super::Settings).
    LambdaManTraced(String),
    /// Lambda-Man's program ran: `main` on tick 0, and a move on any other.
    LambdaManRan {
        /// What the run cost.
        cycles: u64,
    },
    /// That run failed.
    LambdaManFailed(Failure),
    /// A ghost used `INT 8`. Needs [`Settings::traces`](super::Settings).
    GhostTraced {
        /// Its index.
        ghost: usize,
        /// The address of the interrupt.
        address: u8,
        /// `A` to `H`.
        registers: [u8; 8],
    },
    /// Fright mode ended.
    FrightEnded,
    /// A fruit appeared.
    FruitAppeared,
    /// The fruit went uneaten.
    FruitWent,
    /// Lambda-Man ate the pill at this place.
    PillEaten(Position),
    /// Lambda-Man ate the power pill at this place.
    PowerPillEaten(Position),
    /// Lambda-Man ate the fruit.
    FruitEaten {
        /// Its worth.
        points: u64,
    },
    /// Lambda-Man ate a ghost.
    GhostEaten {
        /// Its index.
        ghost: usize,
        /// Its worth.
        points: u64,
    },
    /// A ghost caught Lambda-Man at this place.
    LifeLost(Position),
}

/// Why `main` or a move failed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Failure {
    /// The processor faulted.
    #[error(transparent)]
    Fault(#[from] Fault),
    /// `main` gave this, printed briefly.
    #[error("main gave {0}, not a pair of a state and a closure")]
    MainResult(String),
    /// A move gave this, printed briefly.
    #[error("the move gave {0}, not a pair of a state and a direction from 0 to 3")]
    MoveResult(String),
    /// There is nothing to call for a move.
    #[error("there is no step function, since main failed")]
    NoStep,
}

impl Failure {
    /// Whether two failures belong in one [`FailureGroup`](super::FailureGroup). A limit can be
    /// reached at any address, so the address is ignored for limits.
    pub fn resembles(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Fault(one), Self::Fault(other)) => {
                let is_limit = matches!(one.cause, Cause::CycleLimit { .. } | Cause::MemoryLimit);
                discriminant(&one.cause) == discriminant(&other.cause)
                    && (is_limit || one.address == other.address)
            }
            _ => discriminant(self) == discriminant(other),
        }
    }
}
