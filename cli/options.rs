//! The options that several commands share.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use lambdaman_compiler::{Options, passes};
use lambdaman_emulator::game::{Map, Recipe, Rules, Settings, Tick};
use lambdaman_emulator::gcc::{Engine, Value};
use lambdaman_tooling::definitions::{Definition, define};
use lambdaman_tooling::program::{Ghost, LambdaMan};
use lambdaman_tooling::setup::{GameSetup, RunSetup, Target};
use lambdaman_tooling::source::ProgramSource;
use lambdaman_tooling::testing::{self, TestSetup};

use crate::files::{self, Project, SourceSet, load};
use crate::terminal::{self, usage_error};

/// The values of an option whose type is from another crate, each with its name and its help.
pub(crate) type Choices<T> = &'static [(T, &'static str, &'static str)];

pub(crate) fn one_of<T: Copy + Send + Sync>(
    choices: Choices<T>,
) -> impl TypedValueParser<Value = T> {
    let names = (choices.iter()).map(|(_, name, help)| PossibleValue::new(name).help(help));
    PossibleValuesParser::new(names).map(|given| {
        let choice = choices.iter().find(|(_, name, _)| *name == given);
        choice.expect("clap accepts only these names").0
    })
}

pub(crate) const ENGINES: Choices<Engine> = &[
    (
        Engine::Auto,
        "auto",
        "Interpret, and compile the code that proves hot",
    ),
    (Engine::Interpreter, "interpreter", "Only interpret"),
    (
        Engine::Native,
        "native",
        "Compile everything on first sight",
    ),
];

const RULES: Choices<Rules> = &[
    (Rules::Spec, "spec", "The contest's specification"),
    (
        Rules::Reference,
        "reference",
        "The organisers' simulator, which contradicts it in three places",
    ),
];

#[derive(Clone, Copy, clap::Args)]
pub(crate) struct SettingsOptions {
    /// The rule set
    #[arg(long, default_value = "spec", value_parser = one_of(RULES))]
    rules: Rules,
    /// What runs the programs; only the speed differs
    #[arg(long, default_value = "auto", value_parser = one_of(ENGINES))]
    engine: Engine,
}

impl From<SettingsOptions> for Settings {
    fn from(options: SettingsOptions) -> Self {
        let mut settings = Self::default();
        settings.rules = options.rules;
        settings.engine = options.engine;
        settings
    }
}

/// Where a command's one result goes.
#[derive(clap::Args)]
pub(crate) struct Destination {
    /// Write to this file [default: standard output]
    #[arg(short = 'o', long = "output", value_name = "OUT")]
    #[arg(default_value = "-", hide_default_value = true)]
    pub(crate) path: PathBuf,
}

/// `-D`, for every command that builds a program.
#[derive(clap::Args)]
pub(crate) struct Definitions {
    /// Give an integer constant another value; write FILE:NAME if several files have it
    #[arg(short = 'D', long = "define", value_name = "NAME=VALUE")]
    pub(crate) definitions: Vec<Definition>,
}

impl Definitions {
    pub(crate) fn apply<'a>(
        &self,
        programs: impl IntoIterator<Item = &'a mut ProgramSource>,
    ) -> Result<()> {
        define(programs, &self.definitions)
    }
}

/// Which passes run, for every command that compiles.
#[derive(clap::Args)]
pub(crate) struct Optimisation {
    /// 0 runs no pass, and 1 runs them all
    #[arg(short = 'O', value_name = "LEVEL", default_value_t = 1, value_parser = clap::value_parser!(u8).range(..=1))]
    level: u8,
    /// Switch passes off; `lman build --help` lists them
    #[arg(long, value_name = "PASS", value_delimiter = ',', value_parser = pass_names(&[]))]
    #[arg(hide_possible_values = true)]
    without: Vec<String>,
}

impl Optimisation {
    pub(crate) fn options(&self) -> Result<Options> {
        let mut options = match self.level {
            0 => Options::unoptimised(),
            _ => Options::default(),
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
    let removed = PossibleValue::new("implicit-checks").hide(true);
    let others = others.iter().map(PossibleValue::new);
    PossibleValuesParser::new(others.chain(passes).chain([removed]))
}

/// How to load a program for Lambda-Man that is to be run.
#[derive(clap::Args)]
pub(crate) struct ProgramOptions {
    #[command(flatten)]
    optimisation: Optimisation,
    #[command(flatten)]
    definitions: Definitions,
    /// What `lman build --source-map` saved for a .gcc program [default: its name with .map added]
    #[arg(long, value_name = "MAP")]
    source_map: Option<PathBuf>,
}

impl ProgramOptions {
    pub(crate) fn load(&self, path: &Path) -> Result<LambdaMan> {
        Ok(self.load_with_ghosts(path, &[])?.0)
    }

    fn load_with_ghosts(&self, path: &Path, ghosts: &[PathBuf]) -> Result<(LambdaMan, Vec<Ghost>)> {
        let (options, definitions) = (self.optimisation.options()?, &self.definitions.definitions);
        let (mut lambda_man, ghosts) = load::bot_and_ghosts(path, ghosts, &options, definitions)?;
        let Optimisation { level, without } = &self.optimisation;
        if lambda_man.source_map().is_none() && (*level == 0 || !without.is_empty()) {
            terminal::warn("-O0 and --without have no effect on a program that is not compiled");
        }
        let beside = load::source_map_beside(path);
        if let Some(given) = &self.source_map {
            lambda_man.use_source_map(&files::read(given)?)?;
        } else if lambda_man.source_map().is_none() && beside.is_file() {
            // The user did not ask for this map, so a bad one is only a warning.
            let used = files::read(&beside).and_then(|file| lambda_man.use_source_map(&file));
            used.unwrap_or_else(terminal::warn);
        }
        Ok((lambda_man, ghosts))
    }
}

#[derive(clap::Args)]
pub(crate) struct GameOptions {
    /// The map [default: the project's first, or example:default]
    #[arg(long, value_name = "FILE", conflicts_with = "RecipeOptions")]
    map: Option<PathBuf>,
    /// Lambda-Man's program (.lm, .js or .gcc) or an entry [default: the project's, or example:wave]
    #[arg(long, value_name = "FILE")]
    lambdaman: Option<PathBuf>,
    /// Up to four ghost programs (.gasm or .ghc), with commas or a --ghost each, or an entry
    /// [default: the project's, or example:patrol]
    #[arg(long = "ghost", value_name = "FILE")]
    team: Vec<PathBuf>,
    /// Stop the game after this tick
    #[arg(long, value_name = "N", value_parser = parse_tick)]
    until_tick: Option<Tick>,
    #[command(flatten)]
    settings: SettingsOptions,
    #[command(flatten)]
    program: ProgramOptions,
    #[command(flatten, next_help_heading = "A generated map")]
    recipe: Option<RecipeOptions>,
}

impl GameOptions {
    pub(crate) fn load(&self) -> Result<GameSetup> {
        let has_map = self.map.is_some() || self.recipe.is_some();
        let is_complete = has_map && self.lambdaman.is_some() && !self.team.is_empty();
        let project = if is_complete { None } else { Project::find()? };
        let (bot, team, maps) = project.map_or_else(Default::default, |project| {
            (vec![project.bot], project.ghosts, project.maps)
        });
        let choose = |given: &[PathBuf], own: Vec<PathBuf>, example: &str| {
            let first = [given.to_vec(), own]
                .into_iter()
                .find(|paths| !paths.is_empty());
            first.unwrap_or_else(|| vec![example.into()])
        };
        let (map_name, map) = match self.recipe {
            Some(recipe) => (
                format!("seed {}", recipe.seed),
                recipe.generate(recipe.seed)?,
            ),
            None => load::map(&choose(self.map.as_slice(), maps, "example:default")[0])?,
        };
        let bot = choose(self.lambdaman.as_slice(), bot, "example:wave");
        let team = choose(&self.team, team, "example:patrol");
        let (lambda_man, ghosts) = self.program.load_with_ghosts(&bot[0], &team)?;
        Ok(GameSetup {
            map,
            map_name,
            lambda_man,
            ghosts,
            settings: self.settings.into(),
            max_cycles: None,
            until_tick: self.until_tick,
        })
    }
}

/// The options of `run` or those of `play`, for the profiler and the debugger.
#[derive(clap::Args)]
pub(crate) struct TargetOptions {
    /// A program to run apart from any game: .lm, .js or .gcc [default: play a game]
    #[arg(conflicts_with_all = ["map", "lambdaman", "team", "rules", "until_tick", "RecipeOptions"])]
    file: Option<PathBuf>,
    /// The arguments of its `main`, or for machine code the slots of the first frame
    #[arg(value_name = "INT", allow_negative_numbers = true)]
    integers: Vec<i32>,
    /// Make the run fault after this many cycles; in a game, lower the limit of `main` and each move
    #[arg(long, value_name = "N")]
    max_cycles: Option<u64>,
    #[command(flatten)]
    game: GameOptions,
}

impl TargetOptions {
    /// The test with this name, or else the only one whose name contains it.
    pub(crate) fn find_test(&self, name: &str) -> Result<TestSetup> {
        terminal::refuse_if(!self.integers.is_empty(), "a test takes no arguments")?;
        let (mut set, program) = (SourceSet::of(self.file.as_slice())?, &self.game.program);
        if self.file.is_some() && Project::find_root().is_some() {
            set.add_imports();
        }
        program.definitions.apply(set.sources_mut())?;
        let sources: Vec<_> = set
            .files
            .into_iter()
            .map(|member| member.source)
            .collect::<Result<_>>()?;
        let mut setup = testing::find(&sources, name, &program.optimisation.options()?)?;
        if let TestSetup::Lisp(run) = &mut setup {
            (run.max_cycles, run.engine) = (
                self.max_cycles.or(run.max_cycles),
                self.game.settings.engine,
            );
        }
        Ok(setup)
    }

    /// `traces` says whether a game keeps its programs' traces.
    pub(crate) fn load(&self, traces: bool) -> Result<Target> {
        let Some(file) = &self.file else {
            let mut setup = self.game.load()?;
            setup.settings.traces = traces;
            setup.max_cycles = self.max_cycles;
            return Ok(Target::Game(setup));
        };
        Ok(Target::Run(RunSetup {
            lambda_man: self.game.program.load(file)?,
            arguments: self.integers.iter().copied().map(Value::from).collect(),
            max_cycles: self.max_cycles,
            engine: self.game.settings.engine,
            test: None,
        }))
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

impl Default for RecipeOptions {
    fn default() -> Self {
        let recipe = Recipe::default();
        Self {
            size: (recipe.width, recipe.height),
            ghosts: recipe.ghosts,
            power_pills: recipe.power_pills,
            loopiness: recipe.loopiness,
            asymmetric: !recipe.mirrored,
            seed: 1,
        }
    }
}

impl RecipeOptions {
    /// The arguments that give these options.
    pub(crate) fn arguments(&self) -> Vec<String> {
        let usual = Self::default();
        let arguments = [
            (true, format!("--seed {}", self.seed)),
            (
                self.size != usual.size,
                format!("--size {}x{}", self.size.0, self.size.1),
            ),
            (
                self.ghosts != usual.ghosts,
                format!("--ghosts {}", self.ghosts),
            ),
            (
                self.power_pills != usual.power_pills,
                format!("--power-pills {}", self.power_pills),
            ),
            (
                self.loopiness != usual.loopiness,
                format!("--loopiness {}", self.loopiness),
            ),
            (self.asymmetric, "--asymmetric".into()),
        ];
        let needed = arguments.iter().filter(|(is_needed, _)| *is_needed);
        needed
            .flat_map(|(_, words)| words.split(' ').map(String::from))
            .collect()
    }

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

/// Ticks are shown with commas, so they may be given with them.
fn parse_tick(text: &str) -> Result<Tick, std::num::ParseIntError> {
    text.replace(',', "").parse()
}

/// One number makes a square.
fn parse_size(text: &str) -> Result<(usize, usize), &'static str> {
    let (width, height) = text.split_once(['x', 'X']).unwrap_or((text, text));
    let size = width.trim().parse().ok().zip(height.trim().parse().ok());
    size.ok_or("a size looks like 31x21")
}
