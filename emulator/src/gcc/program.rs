//! A loaded program.

use std::fmt;
use std::sync::Arc;

use super::Instruction;

/// The most instructions that a program may have.
pub const MAX_INSTRUCTIONS: usize = 1 << 20;

/// A GCC program. Clones are cheap and share the native code compiled for it, also across threads.
#[derive(Clone)]
pub struct Program {
    instructions: Arc<[Instruction]>,
    #[cfg(feature = "native")]
    pub(super) shared: Arc<super::native::Shared>,
}

/// A program has more than [`MAX_INSTRUCTIONS`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the program has {instructions} instructions, and the limit is {MAX_INSTRUCTIONS}")]
#[non_exhaustive]
pub struct ProgramTooLarge {
    /// How many it has.
    pub instructions: usize,
}

impl Program {
    /// Loads the instructions at addresses from 0.
    ///
    /// # Errors
    /// If there are more than [`MAX_INSTRUCTIONS`].
    pub fn new(instructions: Vec<Instruction>) -> Result<Self, ProgramTooLarge> {
        if instructions.len() > MAX_INSTRUCTIONS {
            return Err(ProgramTooLarge {
                instructions: instructions.len(),
            });
        }
        Ok(Self {
            #[cfg(feature = "native")]
            shared: Arc::new(super::native::Shared::new(instructions.len())),
            instructions: instructions.into(),
        })
    }

    /// The instructions, in order of address.
    pub fn instructions(&self) -> &[Instruction] {
        &self.instructions
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_list().entries(self.instructions()).finish()
    }
}
