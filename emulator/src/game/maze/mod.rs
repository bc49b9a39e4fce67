//! The contest's rules for a maze: making maps that keep them, and finding where others do not.

mod carve;
mod flaws;
mod populate;
mod recipe;

use fastrand::Rng;

pub use flaws::Flaw;
use recipe::MIN_SIDE;
pub use recipe::{Recipe, RecipeError};

use super::Map;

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
        populate::populate(self, carve::carve(self, &mut Rng::with_seed(seed)))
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
