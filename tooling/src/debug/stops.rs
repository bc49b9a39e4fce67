//! Which instructions of compiled code can stand for their lines.
//!
//! The compiler's own routines cannot. Nor can a function's opening, before its parameters are in
//! their slots, or a value that is pushed ahead of its turn, while earlier lines have yet to run.
//! An inlined function's housekeeping, such as the counting of a `for`, stands for its call alone.

use lambdaman_compiler::SourceMap;
use lambdaman_emulator::gcc::Address;
use lambdaman_emulator::gcc::Instruction::{Ld, Ldc, Sel};
use rustc_hash::FxHashSet;

use crate::program::LambdaMan;

/// By address, the innermost of its frames that an instruction can stand for. In machine code, for
/// which it is empty, every instruction is a stop.
pub(super) struct Stops(Vec<Option<usize>>);

impl Stops {
    pub(super) fn new(lambda_man: &LambdaMan) -> Self {
        let Some(map) = lambda_man.source_map() else {
            return Self(Vec::new());
        };
        let code = lambda_man.program.instructions();
        let innermost = |address: usize| map.frames(address as Address).next();
        let mut stops = vec![None; code.len()];
        let mut next_deed = 0;
        for (address, instruction) in code.iter().enumerate().rev() {
            if !matches!(instruction, Ld(..) | Ldc(_)) {
                next_deed = address;
            }
            // `SEL` counts as the call, but it acts on the test that the callee opens with.
            let is_tested = matches!(code.get(address + 1), Some(Sel(..)));
            if is_tested || encloses(map, address as Address, next_deed as Address) {
                stops[address] = (map.frames(address as Address))
                    .position(|frame| frame.span.is_some() && frame.span != frame.definition);
            }
        }

        let names: FxHashSet<_> = map.names().map(|name| name.definition).collect();
        let is_opening = |&address: &usize| {
            innermost(address).is_some_and(|frame| {
                // A variable that starts as a constant is no parameter.
                let is_constant = matches!(code[address], Ldc(_));
                frame.span.is_some_and(|span| names.contains(&span))
                    && (!is_constant || frame.span == frame.definition)
            })
        };
        for (entry, _) in map.entries() {
            let opening = (entry as usize..code.len()).take_while(is_opening);
            for address in opening {
                stops[address].take_if(|level| *level == 0);
            }
        }
        Self(stops)
    }

    pub(super) fn level(&self, address: Address) -> Option<usize> {
        self.0.get(address as usize).copied().unwrap_or(Some(0))
    }
}

/// Whether the second instruction's source is part of the first's, or is called from there.
fn encloses(map: &SourceMap, outer: Address, inner: Address) -> bool {
    let [outer, inner] = [outer, inner].map(|address| map.frames(address).collect::<Vec<_>>());
    let Some(level) = inner.len().checked_sub(outer.len()) else {
        return false;
    };
    let spans = outer[0].span.zip(inner[level].span);
    outer[1..] == inner[level + 1..] && spans.is_some_and(|(outer, inner)| outer.contains(inner))
}
