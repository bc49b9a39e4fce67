//! The opponents and the maps of `compare` and `tune`.

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::Result;
use lambdaman_tooling::contest::tuning::Candidate;
use lambdaman_tooling::contest::{NamedMap, Player, Side};
use lambdaman_tooling::definitions::{Definition, define};
use lambdaman_tooling::text::counted;

use crate::files::{Project, load};
use crate::options::{Choices, RecipeOptions, one_of};
use crate::terminal;

const SIDES: Choices<Side> = &[
    (
        Side::Lambdaman,
        "lambdaman",
        "The higher score is the better",
    ),
    (Side::Ghosts, "ghosts", "The lower score is the better"),
];

#[derive(clap::Args)]
pub(super) struct OppositionOptions {
    /// The opponents [default: the project's, or example:patrol for bots and example:wave for ghosts]
    #[arg(long, value_name = "OPPONENT", num_args = 1..)]
    against: Vec<PathBuf>,
    /// Which side of an entry or of the project is judged [default: lambdaman]
    #[arg(long, value_parser = one_of(SIDES))]
    pub(super) side: Option<Side>,
    /// Play on these maps, or folders of them, and not on generated ones
    #[arg(long = "map", value_name = "FILE", num_args = 1.., conflicts_with = "RecipeOptions")]
    map_files: Vec<PathBuf>,
    #[command(flatten, next_help_heading = "Generated maps")]
    recipe: Option<RecipeOptions>,
}

impl OppositionOptions {
    /// Those who play against `side`. A project that names none plays against its own other side.
    pub(super) fn opponents(&self, side: Side, project: Option<&Project>) -> Result<Vec<Player>> {
        let side = side.other();
        let given = self.against.iter().map(|path| vec![path.clone()]);
        let listed = project
            .iter()
            .flat_map(|project| project.opponents_on(side).cloned());
        let own = project.and_then(|project| project.programs(side).ok());
        let example = match side {
            Side::Lambdaman => "example:wave",
            Side::Ghosts => "example:patrol",
        };
        let choices = [given.collect(), listed.collect(), Vec::from_iter(own)];
        let chosen = choices.into_iter().find(|choice| !choice.is_empty());
        let chosen = chosen.unwrap_or_else(|| vec![vec![example.into()]]);
        let build = |paths: &Vec<PathBuf>| player(side, paths, &[]);
        chosen.iter().map(build).collect()
    }

    /// The maps that were given; or the project's, unless generated ones were asked for.
    pub(super) fn maps(&self, project: Option<&Project>) -> Result<Maps> {
        let own = project
            .filter(|_| self.recipe.is_none())
            .map_or(&[][..], |project| &project.maps);
        let is_given = !self.map_files.is_empty();
        let mut maps = Maps {
            recipe: (!is_given).then(|| self.recipe.unwrap_or_default()),
            ..Maps::default()
        };
        for map in load::named_maps(if is_given { &self.map_files } else { own })? {
            maps.add(map);
        }
        Ok(maps)
    }
}

/// Builds the programs of one side, with other values for some constants.
pub(super) fn player(side: Side, paths: &[PathBuf], definitions: &[Definition]) -> Result<Player> {
    let mut programs = load::side(side, paths)?;
    define(&mut programs, definitions)?;
    let names = Vec::from_iter(paths.iter().map(|path| path.display().to_string()));
    let name = format!("{} {}", names.join(","), Candidate::describe(definitions));
    let player = Player::build(side, name.trim_end(), &programs, terminal::show_new)?;
    Ok(player.played_with(load::side_arguments(side, paths, definitions)))
}

/// Maps that all differ. One that came twice would give the same games twice, and so narrow an
/// interval for nothing.
#[derive(Default)]
pub(super) struct Maps {
    pub(super) list: Vec<NamedMap>,
    /// How to make the next, if more may be made.
    recipe: Option<RecipeOptions>,
    fingerprints: HashSet<u128>,
    /// How many have been added, with the repeated ones.
    offered: usize,
}

impl Maps {
    fn add(&mut self, map: NamedMap) {
        self.offered += 1;
        if self.fingerprints.insert(map.fingerprint) {
            self.list.push(map);
        }
    }

    pub(super) fn can_generate(&self) -> bool {
        self.recipe.is_some()
    }

    /// Generates as many maps as are missing from `count`. A tiny size may repeat some.
    pub(super) fn fill_to(&mut self, count: usize) -> Result<()> {
        for _ in self.list.len()..count {
            let Some(recipe) = &mut self.recipe else {
                break;
            };
            let map = NamedMap::new(
                &format!("seed {}", recipe.seed),
                recipe.generate(recipe.seed)?,
            );
            let map = map.played_with(recipe.arguments());
            recipe.seed = recipe.seed.wrapping_add(1);
            self.add(map);
        }
        Ok(())
    }

    pub(super) fn warn_of_repeats(&self) {
        if self.list.len() < self.offered {
            let (distinct, given) = (
                counted(self.list.len() as u64, "different map"),
                self.offered,
            );
            terminal::warn(format_args!(
                "identical maps count once, which leaves {distinct} of {given}"
            ));
        }
    }
}
