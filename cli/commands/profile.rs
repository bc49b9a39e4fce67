//! `lman profile`: where a run's or a game's cycles and cells go.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use lambdaman_tooling::profile::{self, GameRecorder, Layout, Measure, Part, Profile};
use lambdaman_tooling::report::trace;
use lambdaman_tooling::setup::{GameSetup, RunSetup, Target};
use lambdaman_tooling::symbols::Symbols;

use crate::files::{self, Output};
use crate::options::{Choices, TargetOptions, one_of};
use crate::terminal::{self, refuse_if};

const PARTS: Choices<Part> = &[
    (
        Part::Whole,
        "whole",
        "The whole run, or all that Lambda-Man ran in the game",
    ),
    (Part::Costliest, "costliest", "His costliest move alone"),
    (Part::Ghosts, "ghosts", "Each ghost program"),
];

const MEASURES: Choices<Measure> = &[
    (
        Measure::Own,
        "self",
        "The cycles of a function's or a line's own instructions",
    ),
    (
        Measure::Total,
        "total",
        "Those, and the cycles of all that it calls",
    ),
    (
        Measure::Cells,
        "cells",
        "The cells that its own instructions allocate",
    ),
];

/// Count the cycles and cells of a run or a game exactly, by function and by line
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  lman profile fibonacci.lm 25
  lman profile --lambdaman bot.lm --map maze.txt --flame profile.html
  lman profile --lambdaman bot.gcc --part costliest --by total --folded stacks.txt")]
pub(crate) struct Arguments {
    /// What to show of a game; folded stacks are of the first part alone
    #[arg(long, value_delimiter = ',', conflicts_with = "file")]
    #[arg(default_value = "whole,costliest,ghosts", value_parser = one_of(PARTS))]
    part: Vec<Part>,
    /// What to sort the tables by, and to weigh folded stacks with
    #[arg(long, value_name = "MEASURE", default_value = "self", value_parser = one_of(MEASURES))]
    by: Measure,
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
    #[command(flatten)]
    target: TargetOptions,
}

pub(crate) fn execute(arguments: Arguments) -> Result<ExitCode> {
    let (parts, measure) = (&arguments.part, arguments.by);
    let layout = Layout {
        top: arguments.top,
        moves: arguments.moves,
    };
    let paths = [&arguments.folded, &arguments.flame, &arguments.trace];
    let given = paths.into_iter().flatten();
    let printed = given.filter(|path| files::is_dash(path)).count();
    let forms = printed + usize::from(arguments.json);
    refuse_if(forms > 1, "only one form can go to standard output")?;
    let target = arguments.target.load(arguments.trace.is_some())?;
    if layout.moves && (printed > 0 || matches!(target, Target::Run(_))) {
        terminal::warn("--moves has no effect, since no game's tables are printed");
    }
    if layout.top.is_some() && printed > 0 && arguments.flame.is_none() {
        terminal::warn("--top has no effect, since no tables are printed");
    }
    let [folded, flame, trace] = paths.map(|path| Output::create_if(path.as_deref()));
    let (folded, flame, trace) = (folded?, flame?, trace?);

    let symbols = target.symbols();
    let (mut profile, has_faulted) = match &target {
        Target::Run(run) => profile_run(run, &symbols[0]),
        Target::Game(setup) => (profile_game(setup, &symbols, parts, trace)?, false),
    };
    profile.select(parts, measure);

    if let Some(output) = folded {
        output.finish(profile::folded(&profile, parts[0], measure))?;
    }
    if let Some(output) = flame {
        output.finish(profile::page(&profile, layout).to_string())?;
    }
    if arguments.json {
        if let Some(top @ 1..) = layout.top {
            profile.truncate(top);
        }
        terminal::print_json(&profile)?;
    } else if printed == 0 {
        terminal::print(profile::table(&profile, layout))?;
    }
    Ok(ExitCode::from(u8::from(has_faulted)))
}

/// Also says whether the run faulted.
fn profile_run(run: &RunSetup, symbols: &Symbols) -> (Profile, bool) {
    let mut machine = run.start();
    machine.discard_traces();
    let (profile, outcome) = profile::of_run(&mut machine, &run.lambda_man.program, symbols);
    match &outcome.result {
        Ok(Some(value)) => terminal::note(format_args!("result: {:.20}", machine.view(value))),
        Ok(None) => {}
        Err(fault) => {
            terminal::note_styled(terminal::render_fault(fault, &machine, symbols) + "\n")
        }
    }
    (profile, outcome.result.is_err())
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
