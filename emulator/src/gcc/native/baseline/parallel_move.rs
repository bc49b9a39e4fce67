//! Sequences a parallel move, as needed on an edge or before a call.

use super::assembler::{Assembler, Opcode, Register, SCRATCH, slot};

/// The spill slot that breaks a cycle of moves when the scratch register is needed for other moves.
pub(super) const TEMPORARY_SLOT: u32 = 0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Location {
    Register(Register),
    Slot(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Source {
    Location(Location),
    Constant(i64),
}

pub(super) type Move = (Location, Source);

impl Assembler {
    /// Gives each location the value that its source held before any of the moves, and empties the list.
    pub(super) fn parallel_move(&mut self, moves: &mut Vec<Move>) {
        moves.retain(|&(target, source)| source != Source::Location(target));
        while let Some(&(first, _)) = moves.first() {
            let is_read = |location| {
                moves
                    .iter()
                    .any(|&(_, source)| source == Source::Location(location))
            };
            if let Some(ready) = moves.iter().position(|&(target, _)| !is_read(target)) {
                let (target, source) = moves.swap_remove(ready);
                self.move_one(target, source);
                continue;
            }
            let temporary = if moves
                .iter()
                .any(|(target, _)| matches!(target, Location::Slot(_)))
            {
                Location::Slot(TEMPORARY_SLOT)
            } else {
                Location::Register(SCRATCH)
            };
            self.move_one(temporary, Source::Location(first));
            for (_, source) in moves.iter_mut() {
                if *source == Source::Location(first) {
                    *source = Source::Location(temporary);
                }
            }
        }
    }

    pub(super) fn move_one(&mut self, target: Location, source: Source) {
        use Location::{Register, Slot};
        match (target, source) {
            (Register(target), Source::Constant(bits)) => self.constant(target, bits),
            (Register(target), Source::Location(Register(source))) => self.copy(target, source),
            (Register(target), Source::Location(Slot(source))) => {
                self.emit(Opcode::Load, target, slot(source));
            }
            (Slot(target), Source::Constant(bits)) => self.store_constant(slot(target), bits),
            (Slot(target), Source::Location(Register(source))) => {
                self.emit(Opcode::Store, source, slot(target));
            }
            (Slot(_), Source::Location(Slot(_))) => {
                self.move_one(Register(SCRATCH), source);
                self.move_one(target, Source::Location(Register(SCRATCH)));
            }
        }
    }
}
