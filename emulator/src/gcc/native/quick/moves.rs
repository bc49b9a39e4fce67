//! Moves that all happen at once, as at a jump.

use super::assembler::{Assembler, Register, SCRATCH, emit, slot};

/// The slot that breaks a ring of moves when the scratch register is needed for others.
pub(super) const SPARE_SLOT: u32 = 0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Place {
    Register(Register),
    Slot(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Source {
    Place(Place),
    Constant(i64),
}

impl Assembler {
    /// Gives each place what its source held before any of them.
    pub(super) fn move_all(&mut self, mut moves: Vec<(Place, Source)>) {
        moves.retain(|&(target, source)| source != Source::Place(target));
        while let Some(&(first, _)) = moves.first() {
            let is_read = |place| moves.iter().any(|other| other.1 == Source::Place(place));
            if let Some(ready) = moves.iter().position(|&(target, _)| !is_read(target)) {
                let (target, source) = moves.swap_remove(ready);
                self.move_one(target, source);
                continue;
            }
            let spare = if moves.iter().any(|each| matches!(each.0, Place::Slot(_))) {
                Place::Slot(SPARE_SLOT)
            } else {
                Place::Register(SCRATCH)
            };
            self.move_one(spare, Source::Place(first));
            for (_, source) in &mut moves {
                if *source == Source::Place(first) {
                    *source = Source::Place(spare);
                }
            }
        }
    }

    pub(super) fn move_one(&mut self, target: Place, source: Source) {
        use Place::{Register, Slot};
        match (target, source) {
            (Register(target), Source::Constant(bits)) => self.constant(target, bits),
            (Register(target), Source::Place(Register(source))) => self.copy(target, source),
            (Register(target), Source::Place(Slot(source))) => {
                emit!(self, movq_rm(target, slot(source)));
            }
            (Slot(target), Source::Constant(bits)) => self.store_constant(slot(target), bits),
            (Slot(target), Source::Place(Register(source))) => {
                emit!(self, movq_mr(slot(target), source));
            }
            (Slot(_), Source::Place(Slot(_))) => {
                self.move_one(Register(SCRATCH), source);
                self.move_one(target, Source::Place(Register(SCRATCH)));
            }
        }
    }
}
