//! The options that several commands share.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::builder::{PossibleValue, PossibleValuesParser};
use lambdaman_compiler::{Options, passes};
use lambdaman_emulator::game::{Game, Map, Recipe, Rules, Settings};
use lambdaman_emulator::gcc::Engine;

use crate::load::{self, Ghost, LambdaMan};
use crate::terminal::{self, usage_error};

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub(crate) enum EngineName {
    /// Interpret, and compile the code that proves hot
    #[default]
    Auto,
    /// Only interpret
    Interpreter,
    /// Compile everything on first sight
    Native,
}

impl From<EngineName> for Engine {
    fn from(name: EngineName) -> Self {
        match name {
            EngineName::Auto => Self::Auto,
            EngineName::Interpreter => Self::Interpreter,
            EngineName::Native => Self::Native,
        }
    }
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub(crate) enum RulesName {
    /// The contest's specification
    #[default]
    Spec,
    /// The organisers' simulator, which contradicts it in three places
    Reference,
}

impl From<RulesName> for Rules {
    fn from(name: RulesName) -> Self {
        match name {
            RulesName::Spec => Self::Spec,
            RulesName::Reference => Self::Reference,
        }
    }
}

#[derive(Clone, Copy, clap::Args)]
pub(crate) struct SettingsOptions {
    /// The rule set
    #[arg(long, value_enum, default_value_t)]
    pub(crate) rules: RulesName,
    /// What runs the programs; only the speed differs
    #[arg(long, value_enum, default_value_t)]
    pub(crate) engine: EngineName,
}

impl From<SettingsOptions> for Settings {
    fn from(options: SettingsOptions) -> Self {
        let mut settings = Self::default();
        settings.rules = options.rules.into();
        settings.engine = options.engine.into();
        settings
    }
}

/// Where a command's one result goes.
#[derive(clap::Args)]
pub(crate) struct Destination {
    /// Write to this file [default: standard output]
    #[arg(
        short = 'o',
        long = "output",
        value_name = "OUT",
        default_value = "-",
        hide_default_value = true
    )]
    pub(crate) path: PathBuf,
}

/// Which passes run, for every command that compiles.
#[derive(clap::Args)]
pub(crate) struct Optimisation {
    /// 0 runs no pass, and 1 runs them all
    #[arg(short = 'O', value_name = "LEVEL", default_value_t = 1, value_parser = clap::value_parser!(u8).range(..=1))]
    level: u8,
    /// Switch passes off
    #[arg(long, value_name = "PASS", value_delimiter = ',', value_parser = pass_names(&[]))]
    without: Vec<String>,
}

impl Optimisation {
    pub(crate) fn options(&self) -> Result<Options> {
        let mut options = if self.level == 0 {
            Options::unoptimised()
        } else {
            Options::default()
        };
        for pass in &self.without {
            options = options.without(pass)?;
        }
        Ok(options)
    }
}

/// The passes, after some other words, as the values of an option.
pub(crate) fn pass_names(others: &[&'static str]) -> PossibleValuesParser {
    let passes = passes()
        .iter()
        .map(|pass| PossibleValue::new(pass.name()).help(pass.summary()));
    PossibleValuesParser::new(others.iter().map(PossibleValue::new).chain(passes))
}

/// How to load a program for Lambda-Man that is to be run.
#[derive(clap::Args)]
pub(crate) struct ProgramOptions {
    #[command(flatten)]
    optimisation: Optimisation,
    /// What `lman build --source-map` saved for a .gcc program [default: its name with .map added]
    #[arg(long, value_name = "MAP")]
    source_map: Option<PathBuf>,
}

impl ProgramOptions {
    pub(crate) fn load(&self, path: &Path) -> Result<LambdaMan> {
        let options = self.optimisation.options()?;
        let mut lambda_man = LambdaMan::load_with(path, &options)?;
        let Optimisation { level, without } = &self.optimisation;
        if lambda_man.source_map().is_none() && (*level == 0 || !without.is_empty()) {
            terminal::warn("-O0 and --without have no effect on a program that is not compiled");
        }
        let beside = load::source_map_beside(path);
        if let Some(given) = &self.source_map {
            lambda_man.read_source_map(given)?;
        } else if lambda_man.source_map().is_none() && beside.is_file() {
            // A map that nobody asked for is no reason not to run.
            if let Err(error) = lambda_man.read_source_map(&beside) {
                terminal::warn(error);
            }
        }
        Ok(lambda_man)
    }
}

#[derive(clap::Args)]
pub(crate) struct GameOptions {
    /// The map
    #[arg(long, value_name = "FILE", default_value = "example:default")]
    pub(crate) map: PathBuf,
    /// Lambda-Man's program: .lm, .js or .gcc
    #[arg(long, value_name = "FILE", default_value = "example:wave")]
    pub(crate) lambdaman: PathBuf,
    /// A ghost's program: .gasm or .ghc. Give up to four, and the ghosts take turns over them
    #[arg(long = "ghost", value_name = "FILE", default_value = "example:patrol")]
    pub(crate) ghosts: Vec<PathBuf>,
    #[command(flatten)]
    pub(crate) settings: SettingsOptions,
    #[command(flatten)]
    pub(crate) program: ProgramOptions,
}

/// All that a game needs, loaded.
pub(crate) struct Setup {
    pub(crate) map: Map,
    pub(crate) lambda_man: LambdaMan,
    pub(crate) ghosts: Vec<Ghost>,
    pub(crate) settings: Settings,
    /// Lowers the limit on `main` and on each move.
    pub(crate) max_cycles: Option<u64>,
}

impl GameOptions {
    pub(crate) fn load(&self) -> Result<Setup> {
        Ok(Setup {
            ghosts: load::team(&self.ghosts)?,
            map: load::map(&self.map)?,
            lambda_man: self.program.load(&self.lambdaman)?,
            settings: self.settings.into(),
            max_cycles: None,
        })
    }
}

impl Setup {
    /// A fresh game.
    pub(crate) fn game(&self) -> Game {
        let ghosts: Vec<_> = self.ghosts.iter().map(|g| g.program.clone()).collect();
        let mut game = Game::new(&self.map, &self.lambda_man.program, &ghosts, self.settings);
        game.limit_cycles(self.max_cycles.unwrap_or(u64::MAX));
        game
    }
}

#[derive(Clone, Copy, clap::Args)]
pub(crate) struct RecipeOptions {
    /// The size of a generated map, from 5x5 to 256x256
    #[arg(long, value_name = "WIDTHxHEIGHT", default_value = "25x21", value_parser = parse_size)]
    size: (usize, usize),
    /// How many ghosts it has, up to 256
    #[arg(long, value_name = "N", default_value_t = Recipe::default().ghosts)]
    ghosts: usize,
    /// How many power pills it has
    #[arg(long, value_name = "N", default_value_t = Recipe::default().power_pills)]
    power_pills: usize,
    /// 0 for no loops, 0.5 for no dead ends, 1 for a full grid
    #[arg(long, value_name = "0..1", default_value_t = Recipe::default().loopiness)]
    loopiness: f64,
    /// Do not mirror the left half's walls on the right
    #[arg(long)]
    asymmetric: bool,
    /// The same seed and options always give the same map
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub(crate) seed: u64,
}

impl RecipeOptions {
    pub(crate) fn generate(&self, seed: u64) -> Result<Map> {
        let mut recipe = Recipe::default();
        (recipe.width, recipe.height) = self.size;
        recipe.ghosts = self.ghosts;
        recipe.power_pills = self.power_pills;
        recipe.loopiness = self.loopiness;
        recipe.mirrored = !self.asymmetric;
        recipe.generate(seed).map_err(usage_error)
    }
}

/// One number makes a square.
fn parse_size(text: &str) -> Result<(usize, usize), &'static str> {
    let (width, height) = text.split_once(['x', 'X']).unwrap_or((text, text));
    let size = width.trim().parse().ok().zip(height.trim().parse().ok());
    size.ok_or("a size looks like 31x21")
}
