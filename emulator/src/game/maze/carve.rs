//! Cuts corridors out of solid wall.
//!
//! Corridors run along grid lines that are at least two cells apart, so no 2 x 2 square is ever
//! open. The lines cross at the nodes of a graph. Kruskal's algorithm opens a random spanning tree
//! of it, so every cell can be reached. Loopiness then opens more edges: first those that remove a
//! dead end, then any.

use fastrand::Rng;

use super::recipe::Recipe;
use crate::game::Position;

/// The corridor between two neighbouring nodes. Nodes are numbered in reading order.
type Edge = [usize; 2];

struct Maze {
    columns: Vec<u8>,
    rows: Vec<u8>,
    /// A union-find forest of the nodes that are connected so far.
    parents: Vec<usize>,
    degrees: Vec<u8>,
    open: Vec<Edge>,
}

/// The open cells, in reading order.
pub(super) fn carve(recipe: &Recipe, random: &mut Rng) -> Vec<Position> {
    // Characters are taller than wide, so wider blocks look squarer.
    let columns = grid_lines(recipe.width, 0.6, random);
    let rows = grid_lines(recipe.height, 0.15, random);
    let nodes = columns.len() * rows.len();
    let mut maze = Maze {
        columns,
        rows,
        parents: (0..nodes).collect(),
        degrees: vec![0; nodes],
        open: Vec::new(),
    };

    let mut groups = maze.edge_groups(recipe.mirrored);
    groups.sort_by_cached_key(|_| random.u64(..));
    let loops = recipe.loopiness > 0.0;
    groups
        .iter_mut()
        .for_each(|group| maze.connect(group, loops));
    for group in &groups {
        let ends_dead_end = group.iter().flatten().any(|&end| maze.degrees[end] == 1);
        let chance = 2.0 * recipe.loopiness - if ends_dead_end { 0.0 } else { 1.0 };
        if random.f64() < chance {
            group.iter().for_each(|&edge| maze.open(edge));
        }
    }
    maze.cells()
}

/// The positions of the grid lines along a side. They are symmetric, and the outer two lie just
/// inside the walls.
fn grid_lines(side: usize, wide_chance: f64, random: &mut Rng) -> Vec<u8> {
    let (mut low, mut high) = (1, side - 2);
    let mut grid_lines = vec![low, high];
    loop {
        let gaps = if random.f64() < wide_chance {
            [3, 2]
        } else {
            [2, 3]
        };
        // A rest of 1 would put two corridors side by side, and 5 cannot be split evenly.
        let fits = |gap: &usize| {
            (high - low)
                .checked_sub(2 * gap)
                .is_some_and(|rest| rest != 1 && rest != 5)
        };
        let Some(gap) = gaps.into_iter().find(fits) else {
            break;
        };
        (low, high) = (low + gap, high - gap);
        grid_lines.extend([low, high]);
    }
    grid_lines.sort_unstable();
    grid_lines.dedup();
    grid_lines.into_iter().map(|line| line as u8).collect()
}

impl Maze {
    /// Every edge, alone or together with its mirror image.
    fn edge_groups(&self, mirrored: bool) -> Vec<Vec<Edge>> {
        let (width, nodes) = (self.columns.len(), self.degrees.len());
        let across = (0..nodes).filter(|from| from % width + 1 < width);
        let across = across.map(|from| [from, from + 1]);
        let down = (width..nodes).map(|to| [to - width, to]);
        let group = |edge: Edge| {
            let mut image = edge.map(|end| end - end % width + (width - 1 - end % width));
            image.sort_unstable();
            if !mirrored || image == edge {
                Some(vec![edge])
            } else {
                (edge < image).then(|| vec![edge, image])
            }
        };
        across.chain(down).filter_map(group).collect()
    }

    /// Opens the group's edges that join separate parts of the maze, and removes them from the
    /// group. If loops are allowed, the mirror image of an opened edge is always opened too.
    fn connect(&mut self, group: &mut Vec<Edge>, loops: bool) {
        let mut mirror_opens = false;
        group.retain(|&edge| {
            let [one, other] = edge.map(|end| self.find_root(end));
            let opens = one != other || mirror_opens;
            if opens {
                self.parents[one] = other;
                self.open(edge);
                mirror_opens = loops;
            }
            !opens
        });
    }

    fn find_root(&mut self, mut node: usize) -> usize {
        while self.parents[node] != node {
            self.parents[node] = self.parents[self.parents[node]];
            node = self.parents[node];
        }
        node
    }

    fn open(&mut self, edge: Edge) {
        edge.iter().for_each(|&end| self.degrees[end] += 1);
        self.open.push(edge);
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
