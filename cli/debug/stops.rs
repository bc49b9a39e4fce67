//! Which instructions of compiled code can stand for their lines.
//!
//! The compiler's own routines cannot. Nor can a function's opening, before its parameters are in
//! their slots, or a value that is pushed ahead of its turn, while earlier lines have yet to run.

use lambdaman_compiler::SourceMap;
use lambdaman_emulator::gcc::Address;
use lambdaman_emulator::gcc::Instruction::{Ld, Ldc};
use rustc_hash::FxHashSet;

use crate::load::LambdaMan;

/// By address. In machine code, for which it is empty, every instruction is one.
pub(super) struct Stops(Vec<bool>);

impl Stops {
    pub(super) fn new(lambda_man: &LambdaMan) -> Self {
        let Some(map) = lambda_man.source_map() else {
            return Self(Vec::new());
        };
        let code = lambda_man.program.instructions();
        let innermost = |address: usize| map.frames(address as Address).next();
        let mut stops = vec![false; code.len()];
        let mut next_deed = 0;
        for (address, instruction) in code.iter().enumerate().rev() {
            if !matches!(instruction, Ld(..) | Ldc(_)) {
                next_deed = address;
            }
            let frame = innermost(address);
            stops[address] = frame.is_some_and(|f| f.span.is_some() && f.span != f.definition)
                && encloses(map, address as Address, next_deed as Address);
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
            opening.for_each(|address| stops[address] = false);
        }
        Self(stops)
    }

    pub(super) fn includes(&self, address: Address) -> bool {
        self.0.get(address as usize) != Some(&false)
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
