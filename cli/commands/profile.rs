//! `lman profile`: where a run's or a game's cycles and cells go.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use lambdaman_tooling::profile::{
    self, GameRecorder, Layout, Measure, Part, Profile, Recorder, Section,
};
use lambdaman_tooling::report::trace;
use lambdaman_tooling::setup::{GameSetup, RunSetup, Target};
use lambdaman_tooling::symbols::Symbols;

use crate::files::{self, Output};
use crate::options::TargetOptions;
use crate::terminal::{self, usage_error};

/// Count the cycles and cells of a run or a game exactly, by function and by line
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  lman profile fibonacci.lm 25
  lman profile --lambdaman bot.lm --map maze.txt --flame profile.html
  lman profile --lambdaman bot.gcc --part costliest --by total --folded stacks.txt")]
pub(crate) struct Arguments {
    #[command(flatten)]
    target: TargetOptions,
    /// What to show of a game; folded stacks are of the first part alone
    #[arg(long, value_enum, value_delimiter = ',', conflicts_with = "file")]
    #[arg(default_value = "whole,costliest,ghosts")]
    part: Vec<PartName>,
    /// What to sort the tables by, and to weigh folded stacks with
    #[arg(long, value_name = "MEASURE", value_enum, default_value_t)]
    by: MeasureName,
    /// The most rows in a table; 0 for all [default: 12, or all in JSON]
    #[arg(long, value_name = "N")]
    top: Option<usize>,
    /// List every move's cycles
    #[arg(long)]
    moves: bool,
    /// Write folded stacks to this file
    #[arg(long, value_name = "OUT")]
    folded: Option<PathBuf>,
    /// Write flame graphs to this file, as one HTML page
    #[arg(long, value_name = "OUT")]
    flame: Option<PathBuf>,
    /// Write a game's traces to this file, as `play` does
    #[arg(long, value_name = "OUT", conflicts_with = "file")]
    trace: Option<PathBuf>,
    /// Print all rows and all moves as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum PartName {
    /// The whole run, or all that Lambda-Man ran in the game
    Whole,
    /// His costliest move alone
    Costliest,
    /// Each ghost program
    Ghosts,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum MeasureName {
    /// The cycles of a function's or a line's own instructions
    #[default]
    #[value(name = "self")]
    Own,
    /// Those, and the cycles of all that it calls
    Total,
    /// The cells that its own instructions allocate
    Cells,
}

impl Arguments {
    fn parts(&self) -> Vec<Part> {
        let part = |name: &PartName| match name {
            PartName::Whole => Part::Whole,
            PartName::Costliest => Part::Costliest,
            PartName::Ghosts => Part::Ghosts,
        };
        self.part.iter().map(part).collect()
    }

    fn measure(&self) -> Measure {
        match self.by {
            MeasureName::Own => Measure::Own,
            MeasureName::Total => Measure::Total,
            MeasureName::Cells => Measure::Cells,
        }
    }
}

pub(crate) fn execute(arguments: Arguments) -> Result<ExitCode> {
    let (parts, measure) = (arguments.parts(), arguments.measure());
    let layout = Layout {
        top: arguments.top,
        moves: arguments.moves,
    };
    let paths = [&arguments.folded, &arguments.flame, &arguments.trace];
    let printed = paths
        .into_iter()
        .flatten()
        .filter(|path| files::is_dash(path))
        .count();
    if printed + usize::from(arguments.json) > 1 {
        return Err(usage_error("only one form can go to standard output"));
    }
    let mut target = arguments.target.load()?;
    if layout.moves && (printed > 0 || matches!(target, Target::Run(_))) {
        terminal::warn("--moves has no effect, since no game's tables are printed");
    }
    if layout.top.is_some() && printed > 0 && arguments.flame.is_none() {
        terminal::warn("--top has no effect, since no tables are printed");
    }
    let [folded, flame, trace] = paths.map(|path| Output::create_if(path.as_deref()));
    let (folded, flame, trace) = (folded?, flame?, trace?);
    if let Target::Game(setup) = &mut target {
        setup.settings.traces = trace.is_some();
    }

    let symbols = target.symbols();
    let (mut profile, status) = match &target {
        Target::Run(run) => profile_run(run, &symbols[0]),
        Target::Game(setup) => (
            profile_game(setup, &symbols, &parts, trace)?,
            ExitCode::SUCCESS,
        ),
    };
    profile
        .sections
        .retain(|section| parts.contains(&section.part));
    for section in &mut profile.sections {
        section.breakdown.sort(measure);
    }

    if let Some(output) = folded {
        let sections = profile.sections.iter();
        let first: Vec<_> = sections
            .filter(|section| section.part == parts[0])
            .collect();
        output.finish(profile::folded(&first, measure))?;
    }
    if let Some(output) = flame {
        output.finish(profile::page(&profile, layout).to_string())?;
    }
    if arguments.json {
        if let Some(top @ 1..) = layout.top {
            let sections = profile.sections.iter_mut();
            sections.for_each(|section| section.breakdown.truncate(top));
        }
        terminal::print_json(&profile)?;
    } else if printed == 0 {
        terminal::print(profile::table(&profile, layout))?;
    }
    Ok(status)
}

fn profile_run(run: &RunSetup, symbols: &Symbols) -> (Profile, ExitCode) {
    let mut machine = run.start();
    machine.discard_traces();
    let mut recorder = Recorder::new(&run.lambda_man.program, symbols);
    let (counts, outcome) = recorder.record(&mut machine);
    match &outcome.result {
        Ok(Some(value)) => terminal::note(format_args!("result: {:.20}", machine.view(value))),
        Ok(None) => {}
        Err(fault) => {
            terminal::note_styled(terminal::render_fault(fault, &machine, symbols) + "\n")
        }
    }
    let profile = Profile {
        cycles: outcome.cycles,
        peak_live_cells: recorder.peak_live_cells(),
        moves: Vec::new(),
        sections: vec![Section {
            part: Part::Whole,
            title: "The whole run".into(),
            breakdown: recorder.breakdown(&counts),
        }],
    };
    (profile, ExitCode::from(u8::from(outcome.result.is_err())))
}

fn profile_game(
    setup: &GameSetup,
    symbols: &[Symbols],
    parts: &[Part],
    mut trace: Option<Output>,
) -> Result<Profile> {
    let mut game = setup.game();
    let mut recorder = GameRecorder::new(setup, symbols, parts);
    let mut failures = terminal::failures_to_show(&setup.lambda_man, trace.is_some());
    while game.world().outcome().is_none() {
        recorder.step(&mut game, |machine| failures.watch(machine));
        failures.record(&game);
        if let Some(trace) = &mut trace {
            trace.write(trace::latest_tick(&game, &failures))?;
        }
    }
    trace.map(Output::commit).transpose()?;
    terminal::show_failures(&failures);
    Ok(recorder.finish())
}
