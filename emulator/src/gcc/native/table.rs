//! Recognising arrays.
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
//! If the leaves differ in just one operand, one leaf does for all, and a table gives that
//! operand and the cycles that the comparisons would have taken.

use std::ops::{Range, RangeInclusive};

use crate::gcc::interpreter::calculate;
use crate::gcc::{Address, Instruction};

const FEWEST_LEAVES: usize = 6;
const LONGEST_LEAF: usize = 16;
const MOST_CYCLES: i32 = 128;
const MOST_ROWS: i64 = 1 << 17;

pub(super) struct Table {
    /// The depth and slot of the index.
    pub(super) index: (u32, u32),
    /// The first row serves the indices below this plus `stride`, the last all those after it.
    pub(super) origin: i64,
    /// How many indices each row serves.
    pub(super) stride: i64,
    pub(super) rows: Box<[Row]>,
    /// The leaf that stands for all.
    pub(super) leaf: Range<Address>,
    /// Its `LD`, `ST` or `LDC` whose last operand comes from the table.
    pub(super) varying: Address,
    /// The fewest and most cycles in any row.
    pub(super) cycles: RangeInclusive<i32>,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Row {
    pub(super) operand: i32,
    pub(super) cycles: i32,
}

/// A comparison of a slot with a constant, and the branch on it.
struct Test {
    index: (u32, u32),
    constant: i32,
    cycles: i32,
    /// Where it goes if the slot is less than, equal to or greater than the constant.
    targets: [Address; 3],
}

impl Test {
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

    /// The parts into which it cuts some indices, in order, and where each goes.
    fn split(&self, indices: &Range<i64>) -> Vec<(Range<i64>, Address)> {
        let constant = i64::from(self.constant);
        let cuts = [i64::MIN, constant, constant + 1, i64::MAX];
        let cuts = cuts.map(|cut| cut.clamp(indices.start, indices.end));
        let mut parts: Vec<(Range<i64>, Address)> = Vec::new();
        for (cut, &target) in cuts
            .windows(2)
            .zip(&self.targets)
            .filter(|(cut, _)| cut[0] < cut[1])
        {
            match parts.last_mut() {
                Some((part, previous)) if *previous == target => part.end = cut[1],
                _ => parts.push((cut[0]..cut[1], target)),
            }
        }
        parts
    }
}

/// Leaves that have proved alike so far.
struct Leaves<'a> {
    start: Address,
    code: &'a [Instruction],
    varying: Option<usize>,
}

impl<'a> Leaves<'a> {
    fn new(program: &'a [Instruction], start: Address) -> Option<Self> {
        use Instruction::*;
        let rest = program.get(start as usize..)?;
        let mut code = rest.iter().take(LONGEST_LEAF);
        let last = code.position(|instruction| super::plan::jumps(*instruction))?;
        // The others push their own address, which differs from leaf to leaf.
        let movable = matches!(rest[last], Rtn | Join | Tsel(..) | Tap(_) | Trap(_));
        let supported = rest[..=last]
            .iter()
            .all(|&instruction| super::plan::is_supported(instruction));
        (movable && supported).then_some(Self {
            start,
            code: &rest[..=last],
            varying: None,
        })
    }

    fn admit(&mut self, program: &[Instruction], start: Address) -> Option<()> {
        let code = program.get(start as usize..)?.get(..self.code.len())?;
        for (position, (&ours, &theirs)) in self.code.iter().zip(code).enumerate() {
            let alike = || {
                let same_form = without_operand(ours).0 == without_operand(theirs).0;
                same_form && super::plan::is_supported(theirs)
            };
            if ours != theirs && !(alike() && *self.varying.get_or_insert(position) == position) {
                return None;
            }
        }
        Some(())
    }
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
    /// Whether a tree could start here. This is much quicker than finding out.
    pub(super) fn may_start_at(program: &[Instruction], address: Address) -> bool {
        Test::at(program, address).is_some_and(|root| {
            let mut children = root
                .targets
                .iter()
                .filter_map(|&target| Test::at(program, target));
            children.any(|child| child.index == root.index)
        })
    }

    pub(super) fn recognise(program: &[Instruction], root: Address) -> Option<Self> {
        let index = Test::at(program, root)?.index;
        let mut pending = vec![(i64::from(i32::MIN)..i64::from(i32::MAX) + 1, root, 0)];
        let mut leaves = None;
        // The first index, the address and the cycles of each leaf, in order.
        let mut found = Vec::new();
        while let Some((indices, address, cycles)) = pending.pop() {
            match Test::at(program, address).filter(|test| test.index == index) {
                _ if cycles > MOST_CYCLES => return None,
                Some(test) => {
                    let parts = test.split(&indices).into_iter().rev();
                    pending
                        .extend(parts.map(|(part, target)| (part, target, cycles + test.cycles)));
                }
                None => {
                    leaves = leaves.or_else(|| Leaves::new(program, address));
                    leaves.as_mut()?.admit(program, address)?;
                    found.push((indices.start, address, cycles));
                }
            }
        }
        let supported = super::plan::is_supported(Instruction::Ld(index.0, index.1));
        let leaves = leaves.filter(|_| supported && found.len() >= FEWEST_LEAVES)?;
        Self::tabulate(program, index, &leaves, &found)
    }

    fn tabulate(
        program: &[Instruction],
        index: (u32, u32),
        leaves: &Leaves,
        found: &[(i64, Address, i32)],
    ) -> Option<Self> {
        let varying = leaves.varying?;
        let (second, last) = (found[1].0, found[found.len() - 1].0);
        let stride = found[2..].iter().fold(0, |stride, leaf| {
            greatest_common_divisor(stride, leaf.0 - second)
        });
        let origin = second - stride;
        let count = Some((last - origin) / stride + 1).filter(|&count| count <= MOST_ROWS)?;
        let row = |number| {
            let (_, address, cycles) = found[found
                .partition_point(|leaf| leaf.0 <= origin + number * stride)
                .max(1)
                - 1];
            Row {
                operand: without_operand(program[address as usize + varying]).1,
                cycles,
            }
        };
        let cycles = found.iter().map(|leaf| leaf.2);
        Some(Self {
            index,
            origin,
            stride,
            rows: (0..count).map(row).collect(),
            leaf: leaves.start..leaves.start + leaves.code.len() as Address,
            varying: leaves.start + varying as Address,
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
