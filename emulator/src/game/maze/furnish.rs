//! Fills a maze: Lambda-Man low in the middle, the fruit and the first ghosts above him, and
//! further ghosts and the power pills as far apart as can be. Pills go everywhere else.

use std::cmp::Reverse;

use super::{Recipe, RecipeError};
use crate::game::{Cell, Map, Position};

const GHOSTS_IN_A_DEN: usize = 4;

struct Floor {
    /// The cells that hold a pill so far, each with the square of its distance from the nearest
    /// thing that [`keep_away_from`](Self::keep_away_from) has been told of.
    free: Vec<(Position, u32)>,
    rows: Vec<Vec<Cell>>,
}

pub(super) fn furnish(recipe: &Recipe, open: Vec<Position>) -> Result<Map, RecipeError> {
    // Lambda-Man, the fruit and one pill must fit too.
    let room = open.len() - 3;
    if recipe.ghosts.saturating_add(recipe.power_pills) > room {
        return Err(RecipeError::Crowded { room });
    }
    let mut floor = Floor {
        free: open.into_iter().map(|cell| (cell, u32::MAX)).collect(),
        rows: vec![vec![Cell::Wall; recipe.width]; recipe.height],
    };
    let middle = |percent_down: usize| Position {
        x: (recipe.width / 2) as u8,
        y: (recipe.height * percent_down / 100) as u8,
    };
    floor.put_near(middle(78), Cell::LambdaManStart);
    floor.put_near(middle(55), Cell::Fruit);

    floor.keep_away_from(middle(78));
    let mut den = middle(35);
    for ghost in 0..recipe.ghosts {
        if ghost > 0 && ghost % GHOSTS_IN_A_DEN == 0 {
            floor.keep_away_from(den);
            den = floor.remotest();
        }
        floor.put_near(den, Cell::GhostStart);
    }

    floor
        .free
        .iter_mut()
        .for_each(|(_, distance)| *distance = u32::MAX);
    floor.keep_away_from(middle(50));
    for _ in 0..recipe.power_pills {
        let place = floor.remotest();
        floor.put_near(place, Cell::PowerPill);
        floor.keep_away_from(place);
    }
    Ok(floor.into_map())
}

impl Floor {
    fn put_near(&mut self, target: Position, cell: Cell) {
        let indices = 0..self.free.len();
        let nearest = indices.min_by_key(|&index| squared_distance(self.free[index].0, target));
        let (position, _) = self.free.remove(nearest.expect("there is room"));
        self.put(position, cell);
    }

    fn put(&mut self, position: Position, cell: Cell) {
        self.rows[usize::from(position.y)][usize::from(position.x)] = cell;
    }

    fn keep_away_from(&mut self, place: Position) {
        for (position, distance) in &mut self.free {
            *distance = squared_distance(*position, place).min(*distance);
        }
    }

    fn remotest(&self) -> Position {
        let remotest = self
            .free
            .iter()
            .min_by_key(|(_, distance)| Reverse(distance));
        remotest.expect("there is room").0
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
