//! The contest's rules for a maze: making maps that keep them, and finding where others do not.

mod carve;
mod flaws;
mod furnish;

use fastrand::Rng;

pub use flaws::Flaw;

use super::Map;

const MIN_SIDE: usize = 5;

/// What kind of map to generate. The default is of the classic size, with four ghosts.
///
/// ```
/// use lambdaman_emulator::game::Recipe;
///
/// let mut recipe = Recipe::default();
/// recipe.ghosts = 7;
/// let map = recipe.generate(2014)?;
/// assert_eq!(map.ghost_starts().len(), 7);
/// assert_eq!(map.flaws(), []);
/// # Ok::<(), lambdaman_emulator::game::RecipeError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Recipe {
    /// The number of columns, from 5 to 256.
    pub width: usize,
    /// The number of rows, from 5 to 256.
    pub height: usize,
    /// The number of ghosts, up to 256.
    pub ghosts: usize,
    /// The number of power pills.
    pub power_pills: usize,
    /// From 0, a maze with one way between any two places, through 0.5, where the last dead end
    /// has gone, to 1, a grid of streets.
    pub loopiness: f64,
    /// Whether the walls on the right mirror those on the left, as far as `loopiness` allows.
    pub mirrored: bool,
}

impl Default for Recipe {
    fn default() -> Self {
        Self {
            width: 25,
            height: 21,
            ghosts: 4,
            power_pills: 4,
            loopiness: 0.5,
            mirrored: true,
        }
    }
}

/// Why no map fits a [`Recipe`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RecipeError {
    /// The width or the height is out of range.
    #[error(
        "the width and the height must be from {MIN_SIDE} to {}",
        Map::MAX_SIDE
    )]
    Size,
    /// There are too many ghosts.
    #[error("a map has at most {} ghosts", Map::MAX_GHOSTS)]
    Ghosts,
    /// The loopiness is out of range.
    #[error("the loopiness must be from 0 to 1")]
    Loopiness,
    /// The maze is too small for its contents.
    #[error("this maze has room for only {room} ghosts and power pills together")]
    Crowded {
        /// How many would fit.
        room: usize,
    },
}

impl Recipe {
    /// A map without [`Flaw`]s. One recipe and seed always give the same one.
    pub fn generate(&self, seed: u64) -> Result<Map, RecipeError> {
        let sides = MIN_SIDE..=Map::MAX_SIDE;
        if !sides.contains(&self.width) || !sides.contains(&self.height) {
            return Err(RecipeError::Size);
        }
        if self.ghosts > Map::MAX_GHOSTS {
            return Err(RecipeError::Ghosts);
        }
        if !(0.0..=1.0).contains(&self.loopiness) {
            return Err(RecipeError::Loopiness);
        }
        furnish::furnish(self, carve::carve(self, &mut Rng::with_seed(seed)))
    }
}

#[cfg(test)]
mod tests {
    use super::super::{Cell, Direction};
    use super::*;

    /// The number of open neighbours of each open cell.
    fn exits(map: &Map) -> Vec<usize> {
        let open = map.cells().filter(|(_, cell)| *cell != Cell::Wall);
        let exits = open.map(|(position, _)| {
            let around = Direction::ALL.map(|way| map.cell(position.towards(way)));
            around.iter().filter(|&&cell| cell != Cell::Wall).count()
        });
        exits.collect()
    }

    #[test]
    fn generated_maps_keep_every_rule_and_follow_their_recipe() {
        let mut random = Rng::with_seed(7);
        for seed in 0..400 {
            let longest = if seed % 100 == 0 { 256 } else { 30 };
            let (width, height) = (random.usize(5..=longest), random.usize(5..=longest));
            let recipe = Recipe {
                width,
                height,
                ghosts: random.usize(..=(width * height / 20).min(256)),
                power_pills: random.usize(..=width * height / 20),
                loopiness: random.choice([0.0, 0.2, 0.5, 0.8, 1.0]).unwrap(),
                mirrored: random.bool(),
            };
            let map = recipe.generate(seed).unwrap();
            let count = |kind| map.cells().filter(|(_, cell)| *cell == kind).count();
            assert_eq!((map.width(), map.height()), (width, height));
            assert_eq!(count(Cell::GhostStart), recipe.ghosts);
            assert_eq!(count(Cell::PowerPill), recipe.power_pills);
            assert_ne!(count(Cell::Pill), 0);
            assert_eq!(map.flaws(), [], "{map}");

            let exits = exits(&map);
            let is_tree = exits.iter().sum::<usize>() == 2 * (exits.len() - 1);
            assert!(recipe.loopiness > 0.0 || is_tree, "{map}");
            assert!(recipe.loopiness < 0.5 || !exits.contains(&1), "{map}");
        }
    }

    #[test]
    fn a_full_maze_is_the_limit() {
        let mut recipe = Recipe {
            width: 5,
            height: 5,
            power_pills: 1,
            ..Recipe::default()
        };
        assert_eq!(recipe.generate(0).unwrap().flaws(), []);
        recipe.power_pills = 2;
        assert_eq!(recipe.generate(0), Err(RecipeError::Crowded { room: 5 }));
    }
}
