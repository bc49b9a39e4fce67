//! The settings of the map generator.

use crate::game::Map;

pub(super) const MIN_SIDE: usize = 5;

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
