//! Adds up what each instruction cost in each context: by function, by line and by stack.

use std::collections::BTreeMap;
use std::ops::AddAssign;

use lambdaman_emulator::gcc::Address;
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::context::{ContextId, Contexts, Location};
use crate::symbols::{Frame, Function, Symbols};

#[derive(Clone, Copy, Default, Serialize)]
pub(super) struct Cost {
    pub(super) cycles: u64,
    /// Cells allocated, whether or not they stay live.
    pub(super) cells: u64,
}

pub(super) type Costs = FxHashMap<(ContextId, Address), Cost>;

/// What to rank by.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Measure {
    /// Self cycles.
    Own,
    /// Cycles with those of the callees.
    Total,
    /// Self cells.
    Cells,
}

#[derive(Serialize)]
pub(super) struct Breakdown {
    #[serde(flatten)]
    pub(super) total: Cost,
    pub(super) functions: Vec<Row>,
    pub(super) lines: Vec<Row>,
    /// Each stack of names, outermost first, with what its last function itself cost there.
    #[serde(skip)]
    pub(super) stacks: BTreeMap<Vec<String>, Cost>,
}

#[derive(Serialize)]
pub(super) struct Row {
    /// The function, or the one that the line is in.
    pub(super) function: String,
    /// The line, or where the function is defined.
    pub(super) place: Option<String>,
    /// A line's source.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) text: Option<String>,
    #[serde(rename = "self")]
    pub(super) own: Cost,
    pub(super) total: Cost,
}

/// A row's sums, and the first instruction that belongs to it.
#[derive(Default)]
struct RowTotals<'a> {
    own: Cost,
    total: Cost,
    first: Option<(Address, Frame<'a>)>,
}

impl AddAssign for Cost {
    fn add_assign(&mut self, other: Self) {
        self.cycles += other.cycles;
        self.cells += other.cells;
    }
}

impl Measure {
    /// The weight of a stack in a flame graph.
    pub(super) fn of(self, cost: Cost) -> u64 {
        match self {
            Self::Own | Self::Total => cost.cycles,
            Self::Cells => cost.cells,
        }
    }

    pub(super) fn rank(self, row: &Row) -> u64 {
        match self {
            Self::Total => row.total.cycles,
            _ => self.of(row.own),
        }
    }
}

impl Breakdown {
    /// One instruction may come several times in one context.
    pub(super) fn new(
        contexts: &Contexts,
        costs: impl Iterator<Item = ((ContextId, Address), Cost)>,
    ) -> Self {
        let symbols = contexts.symbols;
        let mut total = Cost::default();
        let mut functions = FxHashMap::<Function, RowTotals>::default();
        let mut locations = FxHashMap::<Location, RowTotals>::default();
        let mut stacks = FxHashMap::<Vec<Function>, Cost>::default();
        for (outer, groups) in group_by_lines(contexts, costs) {
            let (context, mut inside) = (contexts.get(outer), Cost::default());
            for (address, cost) in groups.into_values() {
                let (frames, mut stack) = (symbols.frames(address), context.functions.clone());
                let mut added = Vec::new();
                inside += cost;
                for (depth, frame) in frames.iter().enumerate() {
                    let own = if depth == 0 { cost } else { Cost::default() };
                    functions
                        .entry(frame.function)
                        .or_default()
                        .add(own, address, frame);
                    let location = contexts.location(frame, address);
                    let totals = locations.entry(location).or_default();
                    totals.add(own, address, frame);
                    if !context.locations.contains(&location) && !added.contains(&location) {
                        totals.total += cost;
                        added.push(location);
                    }
                }
                for frame in frames.iter().rev() {
                    if !stack.contains(&frame.function) {
                        functions.entry(frame.function).or_default().total += cost;
                        stack.push(frame.function);
                    }
                }
                if stack.last() != Some(&frames[0].function) {
                    stack.push(frames[0].function);
                }
                *stacks.entry(stack).or_default() += cost;
            }
            total += inside;
            for &function in &context.functions {
                functions.entry(function).or_default().total += inside;
            }
            for &location in &context.locations {
                locations.entry(location).or_default().total += inside;
            }
        }
        let (functions, locations) = (
            BTreeMap::from_iter(functions),
            BTreeMap::from_iter(locations),
        );
        let function_row = |totals: &RowTotals| totals.function_row(symbols);
        let line_row = |totals: &RowTotals| totals.line_row(symbols);
        Self {
            total,
            stacks: named(stacks, &functions, symbols),
            functions: functions.values().filter_map(function_row).collect(),
            lines: locations.values().filter_map(line_row).collect(),
        }
    }
}

/// For each context, adds up the instructions that come from the same lines of the same inlined
/// functions. Each such group has a number, and the first of its addresses.
fn group_by_lines(
    contexts: &Contexts,
    costs: impl Iterator<Item = ((ContextId, Address), Cost)>,
) -> FxHashMap<ContextId, FxHashMap<usize, (Address, Cost)>> {
    let (mut by_lines, mut by_address) = (FxHashMap::default(), FxHashMap::default());
    let mut groups = FxHashMap::<_, FxHashMap<_, _>>::default();
    for ((context, address), cost) in costs {
        let number = *by_address.entry(address).or_insert_with(|| {
            let frames = contexts.symbols.frames(address).into_iter();
            let lines = frames.map(|frame| (frame.function, contexts.location(&frame, address)));
            let next = by_lines.len();
            *by_lines.entry(Vec::from_iter(lines)).or_insert(next)
        });
        let (first, sum) = groups
            .entry(context)
            .or_default()
            .entry(number)
            .or_insert((address, Cost::default()));
        *first = address.min(*first);
        *sum += cost;
    }
    groups
}

/// Functions of the same name, such as anonymous ones, get the place of their definition added.
fn named(
    stacks: FxHashMap<Vec<Function>, Cost>,
    functions: &BTreeMap<Function, RowTotals>,
    symbols: &Symbols,
) -> BTreeMap<Vec<String>, Cost> {
    let mut name_counts = FxHashMap::<&str, usize>::default();
    for function in functions.keys() {
        *name_counts.entry(function.name).or_default() += 1;
    }
    let name = |function: &Function| match function.definition {
        Some(span) if name_counts.get(function.name) > Some(&1) => {
            format!("{function} ({})", symbols.line(span))
        }
        _ => function.to_string(),
    };
    let mut named = BTreeMap::<_, Cost>::new();
    for (stack, cost) in stacks {
        *named.entry(stack.iter().map(name).collect()).or_default() += cost;
    }
    named
}

impl<'a> RowTotals<'a> {
    fn add(&mut self, own: Cost, address: Address, frame: &Frame<'a>) {
        self.own += own;
        if self.first.is_none_or(|(first, _)| address < first) {
            self.first = Some((address, *frame));
        }
    }

    fn function_row(&self, symbols: &Symbols) -> Option<Row> {
        let (address, frame) = self.first?;
        let place = match symbols {
            Symbols::Compiled(_) => {
                (frame.function.definition).map(|span| symbols.line(span).to_string())
            }
            Symbols::Listed(_) => Some(symbols.place(&frame, address)),
        };
        Some(self.row(&frame, place, None))
    }

    fn line_row(&self, symbols: &Symbols) -> Option<Row> {
        let (address, frame) = self.first?;
        let has_place = frame.span.is_some() || symbols.source_map().is_none();
        let place = has_place.then(|| symbols.place(&frame, address));
        let text = frame.span.map(|span| symbols.line_text(span));
        Some(self.row(&frame, place, text))
    }

    fn row(&self, frame: &Frame, place: Option<String>, text: Option<String>) -> Row {
        Row {
            function: frame.function.to_string(),
            place,
            text,
            own: self.own,
            total: self.total,
        }
    }
}
