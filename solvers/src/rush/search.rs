//! Shortest solutions, by breadth-first search and by A*.

use std::collections::hash_map::Entry;
use std::iter;

use rustc_hash::{FxHashMap, FxHashSet};

use super::board::{Board, Cells, EXIT, SIDE, Slide, Vehicle};

/// How to look for a solution. Each way finds a shortest one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Search {
    /// Visits positions in the order of their distance from the start.
    BreadthFirst,
    /// A*, guided by the number of vehicles between the red car and the exit.
    AStar,
}

/// What a shortest solution has fewest of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Metric {
    /// Slides of any distance.
    Moves,
    /// Slides of one cell.
    Steps,
}

/// What a search found.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Outcome {
    /// A shortest solution, if there is any. Steps of one vehicle in a row make one slide.
    pub solution: Option<Vec<Slide>>,
    /// How many different positions the search met: all within reach, if there is no solution.
    pub states: usize,
}

impl Board {
    /// Finds a shortest solution.
    pub fn solve(&self, search: Search, metric: Metric) -> Outcome {
        let space = SearchSpace::new(self, metric);
        let mut nodes = vec![space.start];
        let (goal, states) = match search {
            _ if self.is_solved() => (Some(0), 1),
            Search::BreadthFirst => space.breadth_first(&mut nodes),
            Search::AStar => space.a_star(&mut nodes),
        };
        Outcome {
            solution: goal.map(|goal| space.slides(&nodes, goal)),
            states,
        }
    }
}

/// The offsets of all vehicles, of which there are at most 18, from the lowest bits up.
type Offsets = u64;
const OFFSET_BITS: usize = 3;

/// Room for the positions of a typical puzzle.
const EXPECTED_STATES: usize = 3500;

/// A position, and how the search came to it.
#[derive(Clone, Copy)]
struct Node {
    offsets: Offsets,
    occupied: Cells,
    parent: u32,
    /// The index of the vehicle that moved last.
    moved: u8,
    cost: u16,
}

impl Node {
    fn offset(self, vehicle: usize) -> usize {
        (self.offsets >> (vehicle * OFFSET_BITS)) as usize % (1 << OFFSET_BITS)
    }

    fn is_solved(self) -> bool {
        self.offset(0) == EXIT
    }
}

/// What stays the same during a search.
struct SearchSpace<'a> {
    vehicles: &'a [Vehicle],
    /// For each vehicle and offset, the cells that it covers. An offset beyond the edge covers all
    /// cells, so that it always collides. Offset -1 wraps round to the last entry.
    masks: Vec<[Cells; 1 << OFFSET_BITS]>,
    metric: Metric,
    start: Node,
}

impl<'a> SearchSpace<'a> {
    fn new(board: &'a Board, metric: Metric) -> Self {
        let vehicles = &board.vehicles;
        let masks = |vehicle: &Vehicle| {
            std::array::from_fn(|offset| match offset + vehicle.length <= SIDE {
                true => vehicle.cells_at(offset),
                false => Cells::MAX,
            })
        };
        let pack = |offsets, vehicle: &Vehicle| offsets << OFFSET_BITS | vehicle.offset as Offsets;
        let outside = 1 << (SIDE * SIDE);
        let covered: Cells = vehicles.iter().map(|vehicle| vehicle.cells()).sum();
        Self {
            vehicles,
            masks: vehicles.iter().map(masks).collect(),
            metric,
            start: Node {
                offsets: vehicles.iter().rev().fold(0, pack),
                occupied: covered | board.walls | outside,
                parent: 0,
                moved: u8::MAX,
                cost: 0,
            },
        }
    }

    /// Visits each position that is one move or step from `node`, which has this index.
    fn expand(&self, node: Node, index: usize, mut visit: impl FnMut(Node)) {
        for (vehicle, masks) in self.masks.iter().enumerate() {
            // Expanding the parent has already produced every position that a second move of this
            // vehicle could reach.
            if self.metric == Metric::Moves && vehicle == node.moved.into() {
                continue;
            }
            let others = node.occupied ^ masks[node.offset(vehicle)];
            for shift in [-1, 1] {
                let (mut offset, mut offsets) = (node.offset(vehicle), node.offsets);
                loop {
                    offset = offset.wrapping_add_signed(shift) % masks.len();
                    if masks[offset] & others != 0 {
                        break;
                    }
                    offsets =
                        offsets.wrapping_add_signed((shift as i64) << (vehicle * OFFSET_BITS));
                    visit(Node {
                        offsets,
                        occupied: others | masks[offset],
                        parent: index as u32,
                        moved: vehicle as u8,
                        cost: node.cost + 1,
                    });
                    if self.metric == Metric::Steps {
                        break;
                    }
                }
            }
        }
    }

    /// Gives the index of a solved node, and the number of positions met. `nodes` is the queue.
    fn breadth_first(&self, nodes: &mut Vec<Node>) -> (Option<usize>, usize) {
        let mut seen = FxHashSet::with_capacity_and_hasher(EXPECTED_STATES, Default::default());
        seen.insert(self.start.offsets);
        let (mut index, mut goal) = (0, None);
        while goal.is_none() && index < nodes.len() {
            self.expand(nodes[index], index, |child| {
                if seen.insert(child.offsets) {
                    if child.is_solved() {
                        goal = Some(nodes.len());
                    }
                    nodes.push(child);
                }
            });
            index += 1;
        }
        (goal, seen.len())
    }

    /// Like [`breadth_first`](Self::breadth_first). The values of cost plus heuristic are small and
    /// never fall, so the open list is a bucket queue.
    fn a_star(&self, nodes: &mut Vec<Node>) -> (Option<usize>, usize) {
        let mut costs = FxHashMap::with_capacity_and_hasher(EXPECTED_STATES, Default::default());
        costs.insert(self.start.offsets, 0);
        let mut open = vec![vec![0]];
        let mut lowest_total = 0;
        while let Some(stack) = open.get_mut(lowest_total) {
            let Some(index) = stack.pop() else {
                lowest_total += 1;
                continue;
            };
            let node = nodes[index];
            if node.is_solved() {
                return (Some(index), costs.len());
            }
            if costs[&node.offsets] < node.cost {
                continue;
            }
            self.expand(node, index, |child| {
                match costs.entry(child.offsets) {
                    Entry::Occupied(known) if *known.get() <= child.cost => return,
                    entry => entry.insert_entry(child.cost),
                };
                let total = usize::from(child.cost) + self.heuristic(child);
                if open.len() <= total {
                    open.resize(total + 1, Vec::new());
                }
                open[total].push(nodes.len());
                nodes.push(child);
            });
        }
        (None, costs.len())
    }

    /// The blocking heuristic: the red car must drive to the exit, and each vehicle in its way must
    /// move.
    fn heuristic(&self, node: Node) -> usize {
        let (red, offset) = (self.vehicles[0], node.offset(0));
        let ahead = red.track_cell(SIDE) - red.track_cell(offset + red.length);
        let red_car_cost = match self.metric {
            Metric::Moves => usize::from(offset < EXIT),
            Metric::Steps => EXIT - offset,
        };
        red_car_cost + (node.occupied & ahead).count_ones() as usize
    }

    fn slides(&self, nodes: &[Node], goal: usize) -> Vec<Slide> {
        let parent = |node: &Node| nodes[node.parent as usize];
        let ancestors = iter::successors(Some(nodes[goal]), |node| Some(parent(node)));
        let mut path: Vec<_> = ancestors.take_while(|node| node.cost > 0).collect();
        path.reverse();
        let join = |run: &[Node]| {
            let vehicle = usize::from(run[0].moved);
            let (from, to) = (parent(&run[0]), run[run.len() - 1]);
            self.vehicles[vehicle].slide(from.offset(vehicle), to.offset(vehicle))
        };
        let runs = path.chunk_by(|one, next| one.moved == next.moved);
        runs.map(join).collect()
    }
}
