//! `lman profile`: where a run's or a game's cycles and cells go.

use std::num::NonZeroU64;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use lambdaman_emulator::gcc::Engine;
use lambdaman_tooling::profile::{self, GameRecorder, Layout, Measure, Part, Profile, Sample};
use lambdaman_tooling::report::trace;
use lambdaman_tooling::setup::{GameSetup, RunSetup, Target};
use lambdaman_tooling::symbols::Symbols;

use crate::files::{self, Output};
use crate::options::{Choices, TargetOptions, one_of};
use crate::terminal::{self, Interruption, refuse_if};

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
  lman profile --lambdaman bot.lm --map example:world --every 50
  lman profile --lambdaman bot.gcc --part costliest --by total --folded stacks.txt")]
pub(crate) struct Arguments {
    /// What to show of a game; folded stacks are of the first part alone
    #[arg(long, value_delimiter = ',', conflicts_with = "file")]
    #[arg(default_value = "whole,costliest,ghosts", value_parser = one_of(PARTS))]
    part: Vec<Part>,
    /// Profile this move alone, counted from 1; 0 is `main`. The game stops there
    #[arg(long = "move", value_name = "N", conflicts_with_all = ["file", "part", "every"])]
    one_move: Option<u64>,
    /// Profile only each Nth move, and play the others at full speed
    #[arg(long, value_name = "N", conflicts_with = "file")]
    every: Option<NonZeroU64>,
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
    let (parts, sample) = match (arguments.one_move, arguments.every) {
        (Some(number), _) => (&[Part::Move][..], Sample::One(number)),
        (None, every) => (
            &arguments.part[..],
            every.map_or(Sample::All, Sample::Every),
        ),
    };
    let measure = arguments.by;
    refuse_if(
        arguments.every.is_some() && parts == [Part::Costliest],
        "--every has no effect on the costliest move",
    )?;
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
    if matches!(&target, Target::Run(run) if run.engine == Engine::Native) {
        terminal::warn("--engine native has no effect: a run is interpreted to be profiled");
    }
    if layout.moves && (printed > 0 || matches!(target, Target::Run(_))) {
        terminal::warn("--moves has no effect, since no game's tables are printed");
    }
    if layout.top.is_some() && printed > 0 && arguments.flame.is_none() {
        terminal::warn("--top has no effect, since no tables are printed");
    }
    let [folded, flame, trace] = paths.map(|path| Output::create_if(path.as_deref()));
    let (folded, flame, trace) = (folded?, flame?, trace?);

    let symbols = target.symbols();
    let interruption = Interruption::of_first_ctrl_c()?;
    let (mut profile, has_faulted) = match &target {
        Target::Run(run) => profile_run(run, &symbols[0], &interruption),
        Target::Game(setup) => {
            let recorder = GameRecorder::new(setup, &symbols, parts, sample);
            (
                profile_game(setup, recorder, sample, trace, &interruption)?,
                false,
            )
        }
    };
    profile.sort(measure);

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
fn profile_run(run: &RunSetup, symbols: &Symbols, interruption: &Interruption) -> (Profile, bool) {
    let mut machine = run.start();
    machine.discard_traces();
    let (mut profile, outcome) =
        profile::of_run(&mut machine, &run.lambda_man.program, symbols, || {
            interruption.is_requested()
        });
    profile.subject.clone_from(&run.lambda_man.name);
    let result = outcome.map_or(Ok(None), |outcome| outcome.result);
    match &result {
        Ok(Some(value)) => terminal::note(format_args!("result: {:.20}", machine.view(value))),
        Ok(None) => {}
        Err(fault) => {
            terminal::note_styled(terminal::render_fault(fault, &machine, symbols) + "\n")
        }
    }
    (profile, result.is_err())
}

fn profile_game(
    setup: &GameSetup,
    mut recorder: GameRecorder,
    sample: Sample,
    mut trace: Option<Output>,
    interruption: &Interruption,
) -> Result<Profile> {
    let mut game = setup.game();
    let mut failures = terminal::failures_to_show(&setup.lambda_man, trace.is_some());
    while setup.next_tick(&game).is_some()
        && !recorder.is_complete()
        && !interruption.is_requested()
    {
        recorder.step(&mut game, |machine| failures.watch(machine));
        failures.record(&game);
        if let Some(trace) = &mut trace {
            trace.write(trace::latest_tick(&game, &failures, false))?;
        }
    }
    trace.map(Output::commit).transpose()?;
    terminal::show_failures(&failures);
    if let Sample::One(number) = sample {
        let last = game.statistics().moves;
        ensure!(
            recorder.is_complete(),
            "there is no move {number}; the last was {last}"
        );
    }
    Ok(recorder.finish(game))
}
