//! Fills a maze: Lambda-Man low in the middle, the fruit and the first ghosts above him, and
//! further ghosts and the power pills as far apart as can be. Pills go everywhere else.

use std::cmp::Reverse;

use super::recipe::{Recipe, RecipeError};
use crate::game::{Cell, Map, Position};

const GHOSTS_PER_CLUSTER: usize = 4;

struct Placement {
    /// The cells that are still free, each with its squared distance from the nearest position that
    /// was given to [`keep_away_from`](Self::keep_away_from).
    free: Vec<(Position, u32)>,
    rows: Vec<Vec<Cell>>,
}

pub(super) fn populate(recipe: &Recipe, open: Vec<Position>) -> Result<Map, RecipeError> {
    // Lambda-Man, the fruit and one pill must fit too.
    let room = open.len() - 3;
    if recipe.ghosts.saturating_add(recipe.power_pills) > room {
        return Err(RecipeError::Crowded { room });
    }
    let mut placement = Placement {
        free: open.into_iter().map(|cell| (cell, u32::MAX)).collect(),
        rows: vec![vec![Cell::Wall; recipe.width]; recipe.height],
    };
    let middle = |percent_down: usize| Position {
        x: (recipe.width / 2) as u8,
        y: (recipe.height * percent_down / 100) as u8,
    };
    placement.put_near(middle(78), Cell::LambdaManStart);
    placement.put_near(middle(55), Cell::Fruit);

    placement.keep_away_from(middle(78));
    let mut cluster = middle(35);
    for ghost in 0..recipe.ghosts {
        if ghost > 0 && ghost % GHOSTS_PER_CLUSTER == 0 {
            placement.keep_away_from(cluster);
            cluster = placement.farthest();
        }
        placement.put_near(cluster, Cell::GhostStart);
    }

    placement
        .free
        .iter_mut()
        .for_each(|(_, distance)| *distance = u32::MAX);
    placement.keep_away_from(middle(50));
    for _ in 0..recipe.power_pills {
        let anchor = placement.farthest();
        placement.put_near(anchor, Cell::PowerPill);
        placement.keep_away_from(anchor);
    }
    Ok(placement.into_map())
}

impl Placement {
    fn put_near(&mut self, target: Position, cell: Cell) {
        let indices = 0..self.free.len();
        let nearest = indices.min_by_key(|&index| squared_distance(self.free[index].0, target));
        let (position, _) = self.free.remove(nearest.expect("there is room"));
        self.put(position, cell);
    }

    fn put(&mut self, position: Position, cell: Cell) {
        self.rows[usize::from(position.y)][usize::from(position.x)] = cell;
    }

    fn keep_away_from(&mut self, anchor: Position) {
        for (position, distance) in &mut self.free {
            *distance = squared_distance(*position, anchor).min(*distance);
        }
    }

    fn farthest(&self) -> Position {
        let farthest = self
            .free
            .iter()
            .min_by_key(|(_, distance)| Reverse(distance));
        farthest.expect("there is room").0
    }

    fn into_map(mut self) -> Map {
        for (position, _) in std::mem::take(&mut self.free) {
            self.put(position, Cell::Pill);
        }
        let lines = self.rows.iter();
        let symbols = lines.flat_map(|row| row.iter().map(|cell| cell.symbol()).chain(['\n']));
        String::from_iter(symbols)
            .parse()
            .expect("the map is walled and has its starts")
    }
}

fn squared_distance(one: Position, other: Position) -> u32 {
    u32::from(one.x.abs_diff(other.x)).pow(2) + u32::from(one.y.abs_diff(other.y)).pow(2)
}
