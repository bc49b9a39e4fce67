//! Turns a decision tree into a lookup table, as a compiler does with a `switch`.
//!
//! The machine has no indexed access, so an array is a tree of comparisons with a leaf for each
//! slot. Compiled as it stands, that is much code and a misprediction at every other level:
//!
//! ```text
//!     LD 0 0; LDC 4; CGTE; TSEL high low
//! low:
//!     LD 0 0; LDC 2; CGTE; TSEL ...
//!     ...
//!     LD 1 0; RTN
//!     LD 1 1; RTN
//! ```
//!
//! If the leaves differ only in constants and slots, one leaf does for all, and a table gives those
//! operands and the cycles that the comparisons would have taken.

use std::ops::{Range, RangeInclusive};

use super::profile::Profile;
use super::supported::{has_precondition, is_supported};
use crate::gcc::interpreter::calculate;
use crate::gcc::{Address, Instruction};

const MIN_LEAVES: usize = 6;
const MAX_LEAF_LENGTH: usize = 16;
const MAX_CYCLES: i32 = 128;
const MAX_ROWS: i64 = 1 << 17;

pub(super) struct Table {
    /// The depth and slot of the index.
    pub(super) index: (u32, u32),
    /// The first index of the first row.
    pub(super) origin: i64,
    /// How many indices each row serves.
    pub(super) stride: i64,
    /// Whether the first row also serves all lower indices, and whether the last serves all higher
    /// ones. If not, the tree has a leaf of another kind there, such as a fault, and the code bails
    /// out.
    pub(super) open_ended: [bool; 2],
    /// Each row is the cycles, negated, and then an operand for each of `varying`.
    pub(super) rows: Box<[i32]>,
    /// The leaf that is compiled in place of all of them.
    pub(super) leaf: Range<Address>,
    /// Its `LD`, `ST` and `LDC` instructions whose last operand comes from the table.
    pub(super) varying: Vec<Address>,
    /// For each of those, its operand in the first row, if that goes up by 1 from row to row.
    pub(super) counting_from: Vec<Option<i32>>,
    /// The fewest and most cycles in any row.
    pub(super) cycles: RangeInclusive<i32>,
}

/// A comparison of a slot with a constant, and the branch on it.
struct Comparison {
    index: (u32, u32),
    constant: i32,
    cycles: i32,
    /// Where it goes if the slot is less than, equal to or greater than the constant.
    targets: [Address; 3],
}

impl Comparison {
    fn at(program: &[Instruction], address: Address) -> Option<Self> {
        use Instruction::*;
        let (index, constant, cycles, targets) = match *program.get(address as usize..)? {
            [Ld(depth, slot), Tsel(yes, no), ..] => ((depth, slot), 0, 2, [yes, no, yes]),
            [
                first,
                second,
                operation @ (Ceq | Cgt | Cgte),
                Tsel(yes, no),
                ..,
            ] => {
                let (index, constant, signs) = match (first, second) {
                    (Ld(depth, slot), Ldc(constant)) => ((depth, slot), constant, [-1, 0, 1]),
                    (Ldc(constant), Ld(depth, slot)) => ((depth, slot), constant, [1, 0, -1]),
                    _ => return None,
                };
                let target = |sign| {
                    if calculate(operation, sign, 0) == Some(1) {
                        yes
                    } else {
                        no
                    }
                };
                (index, constant, 4, signs.map(target))
            }
            _ => return None,
        };
        Some(Self {
            index,
            constant,
            cycles,
            targets,
        })
    }

    /// Splits a range of indices into ascending parts, each with the address that it goes to.
    fn split(&self, indices: &Range<i64>) -> Vec<(Range<i64>, Address)> {
        let constant = i64::from(self.constant);
        let cuts = [i64::MIN, constant, constant + 1, i64::MAX];
        let cuts = cuts.map(|cut| cut.clamp(indices.start, indices.end));
        let mut parts: Vec<(Range<i64>, Address)> = Vec::new();
        let ranges = cuts.windows(2).zip(&self.targets);
        for (cut, &target) in ranges.filter(|(cut, _)| cut[0] < cut[1]) {
            match parts.last_mut() {
                Some((part, previous)) if *previous == target => part.end = cut[1],
                _ => parts.push((cut[0]..cut[1], target)),
            }
        }
        parts
    }
}

struct Leaf {
    /// The indices that lead to it.
    indices: Range<i64>,
    address: Address,
    /// Of the comparisons on the way.
    cycles: i32,
}

/// The leaves of the tree at an address, in order.
fn leaves(program: &[Instruction], address: Address, index: (u32, u32)) -> Option<Vec<Leaf>> {
    let indices = i64::from(i32::MIN)..i64::from(i32::MAX) + 1;
    let mut pending = vec![Leaf {
        indices,
        address,
        cycles: 0,
    }];
    let mut leaves = Vec::new();
    while let Some(node) = pending.pop() {
        match Comparison::at(program, node.address).filter(|comparison| comparison.index == index) {
            _ if node.cycles > MAX_CYCLES => return None,
            Some(comparison) => {
                let (parts, cycles) = (
                    comparison.split(&node.indices),
                    node.cycles + comparison.cycles,
                );
                pending.extend(parts.into_iter().rev().map(|(indices, address)| Leaf {
                    indices,
                    address,
                    cycles,
                }));
            }
            None => leaves.push(node),
        }
    }
    Some(leaves)
}

/// The code from an address to the first jump, if it is short and does not depend on its address.
fn relocatable_block(program: &[Instruction], start: Address) -> Option<&[Instruction]> {
    use Instruction::*;
    let rest = program.get(start as usize..)?;
    let last = rest
        .iter()
        .take(MAX_LEAF_LENGTH)
        .position(|instruction| instruction.transfers_control())?;
    // The other jumps push their own address.
    let is_relocatable = matches!(rest[last], Rtn | Join | Tsel(..) | Tap(_) | Trap(_));
    Some(&rest[..=last]).filter(|run| {
        is_relocatable
            && run
                .iter()
                .all(|&own| is_supported(own) && !has_precondition(own))
    })
}

/// An instruction with 0 for the operand that may vary, and that operand.
fn without_operand(instruction: Instruction) -> (Instruction, i32) {
    match instruction {
        Instruction::Ldc(constant) => (Instruction::Ldc(0), constant),
        Instruction::Ld(depth, slot) => (Instruction::Ld(depth, 0), slot as i32),
        Instruction::St(depth, slot) => (Instruction::St(depth, 0), slot as i32),
        other => (other, 0),
    }
}

impl Table {
    pub(super) fn columns(&self) -> usize {
        1 + self.varying.len()
    }

    /// Whether a tree could start here. This is much quicker than finding out.
    pub(super) fn may_start_at(program: &[Instruction], address: Address) -> bool {
        Comparison::at(program, address).is_some_and(|root| {
            let mut children = root
                .targets
                .iter()
                .filter_map(|&target| Comparison::at(program, target));
            children.any(|child| child.index == root.index)
        })
    }

    pub(super) fn recognise(
        program: &[Instruction],
        root: Address,
        profile: &Profile,
    ) -> Option<Self> {
        let index = Comparison::at(program, root)?.index;
        let all = leaves(program, root, index).filter(|leaves| leaves.len() >= MIN_LEAVES)?;
        let last = all.len() - 1;
        // The most used leaf has the best profile of where its jump goes.
        let model = all[1..last]
            .iter()
            .max_by_key(|leaf| profile.entry_count(leaf.address))?
            .address;
        let code = relocatable_block(program, model)
            .filter(|_| is_supported(Instruction::Ld(index.0, index.1)))?;
        let form = |instruction: &Instruction| without_operand(*instruction).0;
        let alike = |leaf: &Leaf| {
            relocatable_block(program, leaf.address)
                .is_some_and(|run| run.iter().map(form).eq(code.iter().map(form)))
        };
        let open_ended = [alike(&all[0]), alike(&all[last])];
        let leaves = &all[usize::from(!open_ended[0])..last + usize::from(open_ended[1])];
        if !leaves.iter().all(alike) {
            return None;
        }

        let at = |leaf: &Leaf, position: usize| program[leaf.address as usize + position];
        let differs = |&position: &usize| {
            leaves
                .iter()
                .any(|leaf| at(leaf, position) != code[position])
        };
        let varying: Vec<_> = (0..code.len()).filter(differs).collect();
        let (lowest, highest) = (all[1].indices.start, all[last].indices.start);
        let stride = all[2..].iter().fold(0, |stride, leaf| {
            greatest_common_divisor(stride, leaf.indices.start - lowest)
        });
        let covered =
            lowest - stride * i64::from(open_ended[0])..highest + stride * i64::from(open_ended[1]);
        if (covered.end - covered.start) / stride > MAX_ROWS
            || covered.end - covered.start > i32::MAX.into()
        {
            return None;
        }
        let row = |first: i64| {
            let leaf = &all[all[..last].partition_point(|leaf| leaf.indices.end <= first)];
            let operands = varying
                .iter()
                .map(move |&position| without_operand(at(leaf, position)).1);
            std::iter::once(-leaf.cycles).chain(operands)
        };
        let cycles = leaves.iter().map(|leaf| leaf.cycles);
        let rows: Box<[i32]> = covered
            .clone()
            .step_by(stride as usize)
            .flat_map(row)
            .collect();
        let counting_from = |column: usize| {
            let mut operands = rows[column..]
                .iter()
                .step_by(1 + varying.len())
                .zip(i64::from(rows[column])..);
            operands
                .all(|(&operand, count)| i64::from(operand) == count)
                .then_some(rows[column])
        };
        Some(Self {
            counting_from: (1..=varying.len()).map(counting_from).collect(),
            index,
            origin: covered.start,
            stride,
            open_ended,
            rows,
            leaf: model..model + code.len() as Address,
            varying: varying
                .iter()
                .map(|&position| model + position as Address)
                .collect(),
            cycles: cycles.clone().min()?..=cycles.max()?,
        })
    }
}

fn greatest_common_divisor(x: i64, y: i64) -> i64 {
    if y == 0 {
        x
    } else {
        greatest_common_divisor(y, x % y)
    }
}
