//! The processors' own state as text: stacks, frames, registers and memory.

use std::fmt::Write;

use lambdaman_emulator::gcc::{ControlEntry, FrameView, Machine};
use lambdaman_emulator::ghc;

use crate::symbols::Symbols;
use crate::text::{counted, with_commas};

/// A stack, a frame or a chain of frames is shown up to this many items, and each to so many pairs.
const SHOWN_ITEMS: usize = 32;
const SHOWN_PAIRS: usize = 12;

const BYTES_IN_A_ROW: usize = 16;

pub(super) fn stacks(machine: &Machine, symbols: &Symbols) -> String {
    let values = machine.data_stack();
    let values = values.map(|value| format!("{value:.SHOWN_PAIRS$}"));
    let entries = machine.control_stack().map(|entry| {
        let (kind, address) = match entry {
            ControlEntry::Join(address) => ("join at", address),
            ControlEntry::Return(address, _) => ("return to", address),
        };
        let function = symbols.frames(address - 1)[0].function;
        format!("{kind} {address}, in {function}")
    });
    let (values, entries) = (numbered(values), numbered(entries));
    format!("data stack, top first:\n{values}control stack, top first:\n{entries}")
}

/// A frame and its parents, numbered as `LD` counts them.
pub(super) fn frames(innermost: FrameView) -> String {
    let mut text = String::new();
    let mut chain = std::iter::successors(Some(innermost), |frame| frame.ancestor(1));
    for (depth, frame) in chain.by_ref().take(SHOWN_ITEMS).enumerate() {
        let size = counted(frame.size().into(), "slot");
        if frame.is_dummy() {
            _ = writeln!(text, "frame {depth}, a dummy of {size}");
            continue;
        }
        let slots = (0..frame.size()).map(|slot| {
            let value = frame.slot(slot).expect("the frame has been filled");
            format!("{value:.SHOWN_PAIRS$}")
        });
        _ = write!(text, "frame {depth}, of {size}:\n{}", numbered(slots));
    }
    text + &omitted(chain.count())
}

fn numbered(items: impl ExactSizeIterator<Item = String>) -> String {
    if items.len() == 0 {
        return "  (empty)\n".into();
    }
    let rest = omitted(items.len().saturating_sub(SHOWN_ITEMS));
    let rows = items.take(SHOWN_ITEMS).enumerate();
    let rows = rows.map(|(index, item)| format!("{index:4}  {item}\n"));
    rows.chain([rest]).collect()
}

fn omitted(count: usize) -> String {
    match count {
        0 => String::new(),
        _ => format!("      ... {} more\n", with_commas(count as u64)),
    }
}

pub(super) fn registers(ghost: &ghc::Processor) -> String {
    let registers = ('a'..='h').zip(ghost.registers());
    let registers: String = registers
        .map(|(name, byte)| format!("  {name} {byte}"))
        .collect();
    format!("pc {}{registers}\n", ghost.address())
}

/// In decimal, without the rows that hold only zeros.
pub(super) fn memory(ghost: &ghc::Processor) -> String {
    let mut text = String::new();
    let rows = ghost.memory().chunks(BYTES_IN_A_ROW).enumerate();
    for (row, bytes) in rows.filter(|(row, bytes)| *row == 0 || bytes.iter().any(|&b| b != 0)) {
        let bytes: String = bytes.iter().map(|byte| format!("{byte:4}")).collect();
        _ = writeln!(text, "[{:3}]{bytes}", row * BYTES_IN_A_ROW);
    }
    text + "All other bytes are 0\n"
}
