//! Cuts corridors out of solid wall.
//!
//! Corridors run along streets that are at least two cells apart, so no 2 x 2 square is ever
//! open. Kruskal's algorithm opens a random spanning tree of the crossings, so all is in reach.
//! Loopiness then opens more passages: first those that end a dead end, then any.

use fastrand::Rng;

use super::Recipe;
use crate::game::Position;

/// The stretch of street between two neighbouring crossings, which are numbered in reading order.
type Passage = [usize; 2];

struct Maze {
    columns: Vec<u8>,
    rows: Vec<u8>,
    /// For each crossing, another one that it is joined to, or itself: a union-find forest.
    leaders: Vec<usize>,
    exits: Vec<u8>,
    open: Vec<Passage>,
}

/// The open cells, in reading order.
pub(super) fn carve(recipe: &Recipe, random: &mut Rng) -> Vec<Position> {
    // Characters are taller than wide, so wider blocks look squarer.
    let columns = streets(recipe.width, 0.6, random);
    let rows = streets(recipe.height, 0.15, random);
    let crossings = columns.len() * rows.len();
    let mut maze = Maze {
        columns,
        rows,
        leaders: (0..crossings).collect(),
        exits: vec![0; crossings],
        open: Vec::new(),
    };

    let mut groups = maze.passages(recipe.mirrored);
    groups.sort_by_cached_key(|_| random.u64(..));
    let loops = recipe.loopiness > 0.0;
    groups
        .iter_mut()
        .for_each(|group| maze.connect(group, loops));
    for group in &groups {
        let ends_dead_end = group.iter().flatten().any(|&end| maze.exits[end] == 1);
        let chance = 2.0 * recipe.loopiness - if ends_dead_end { 0.0 } else { 1.0 };
        if random.f64() < chance {
            group.iter().for_each(|&passage| maze.open(passage));
        }
    }
    maze.cells()
}

/// Where the streets lie along a side: from just inside one wall to the other, symmetrically.
fn streets(side: usize, wide_chance: f64, random: &mut Rng) -> Vec<u8> {
    let (mut low, mut high) = (1, side - 2);
    let mut streets = vec![low, high];
    loop {
        let gaps = if random.f64() < wide_chance {
            [3, 2]
        } else {
            [2, 3]
        };
        // A rest of 1 would put two streets side by side, and 5 cannot be split evenly.
        let fits = |gap: &usize| {
            (high - low)
                .checked_sub(2 * gap)
                .is_some_and(|rest| rest != 1 && rest != 5)
        };
        let Some(gap) = gaps.into_iter().find(fits) else {
            break;
        };
        (low, high) = (low + gap, high - gap);
        streets.extend([low, high]);
    }
    streets.sort_unstable();
    streets.dedup();
    streets.into_iter().map(|street| street as u8).collect()
}

impl Maze {
    /// Every passage, alone or together with its mirror image.
    fn passages(&self, mirrored: bool) -> Vec<Vec<Passage>> {
        let (width, crossings) = (self.columns.len(), self.exits.len());
        let across = (0..crossings).filter(|from| from % width + 1 < width);
        let across = across.map(|from| [from, from + 1]);
        let down = (width..crossings).map(|to| [to - width, to]);
        let group = |passage: Passage| {
            let mut image = passage.map(|end| end - end % width + (width - 1 - end % width));
            image.sort_unstable();
            if !mirrored || image == passage {
                Some(vec![passage])
            } else {
                (passage < image).then(|| vec![passage, image])
            }
        };
        across.chain(down).filter_map(group).collect()
    }

    /// Opens, and takes out of the group, the passages that join separate parts of the maze.
    /// If there may be loops, a mirror image follows its passage in any case.
    fn connect(&mut self, group: &mut Vec<Passage>, loops: bool) {
        let mut follows = false;
        group.retain(|&passage| {
            let [one, other] = passage.map(|end| self.leader(end));
            let opens = one != other || follows;
            if opens {
                self.leaders[one] = other;
                self.open(passage);
                follows = loops;
            }
            !opens
        });
    }

    fn leader(&mut self, mut crossing: usize) -> usize {
        while self.leaders[crossing] != crossing {
            self.leaders[crossing] = self.leaders[self.leaders[crossing]];
            crossing = self.leaders[crossing];
        }
        crossing
    }

    fn open(&mut self, passage: Passage) {
        passage.iter().for_each(|&end| self.exits[end] += 1);
        self.open.push(passage);
    }

    fn cells(&self) -> Vec<Position> {
        let width = self.columns.len();
        let mut cells = Vec::new();
        for [from, to] in &self.open {
            for y in self.rows[from / width]..=self.rows[to / width] {
                let columns = self.columns[from % width]..=self.columns[to % width];
                cells.extend(columns.map(|x| Position { x, y }));
            }
        }
        cells.sort_unstable_by_key(|cell| (cell.y, cell.x));
        cells.dedup();
        cells
    }
}
