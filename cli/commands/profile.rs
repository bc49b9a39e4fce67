//! `lman profile`: where a run's or a game's cycles and cells go.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;

use crate::fault::{self, GameFaults};
use crate::files::{self, Output};
use crate::options::Setup;
use crate::profile::{self, GameRecorder, Layout, Measure, Part, Profile, Recorder, Section};
use crate::subject::{Run, Subject, SubjectOptions};
use crate::symbols::Symbols;
use crate::terminal::{self, usage_error};
use crate::trace;

/// Count the cycles and cells of a run or a game exactly, by function and by line
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  lman profile fibonacci.lm 25
  lman profile --lambdaman bot.lm --map maze.txt --flame profile.html
  lman profile --lambdaman bot.gcc --part costliest --by total --folded stacks.txt")]
pub(crate) struct Arguments {
    #[command(flatten)]
    subject: SubjectOptions,
    /// What to show of a game; folded stacks are of the first part alone
    #[arg(long, value_enum, value_delimiter = ',', conflicts_with = "file")]
    #[arg(default_value = "whole,costliest,ghosts")]
    part: Vec<Part>,
    /// What to sort the tables by, and to weigh folded stacks with
    #[arg(long, value_name = "MEASURE", value_enum, default_value_t)]
    by: Measure,
    #[command(flatten)]
    layout: Layout,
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

pub(crate) fn execute(arguments: Arguments) -> Result<ExitCode> {
    let paths = [&arguments.folded, &arguments.flame, &arguments.trace];
    let printed = paths
        .into_iter()
        .flatten()
        .filter(|path| files::is_dash(path))
        .count();
    if printed + usize::from(arguments.json) > 1 {
        return Err(usage_error("only one form can go to standard output"));
    }
    let mut subject = arguments.subject.load()?;
    if arguments.layout.moves && (printed > 0 || matches!(subject, Subject::Run(_))) {
        terminal::warn("--moves has no effect, since no game's tables are printed");
    }
    if arguments.layout.top.is_some() && printed > 0 && arguments.flame.is_none() {
        terminal::warn("--top has no effect, since no tables are printed");
    }
    let [folded, flame, trace] = paths.map(|path| Output::create_if(path.as_deref()));
    let (folded, flame, trace) = (folded?, flame?, trace?);
    if let Subject::Game(setup) = &mut subject {
        setup.settings.traces = trace.is_some();
    }

    let symbols = subject.symbols();
    let (mut profile, status) = match &subject {
        Subject::Run(run) => profile_run(run, &symbols[0]),
        Subject::Game(setup) => (
            profile_game(setup, &symbols, &arguments.part, trace)?,
            ExitCode::SUCCESS,
        ),
    };
    profile
        .sections
        .retain(|section| arguments.part.contains(&section.part));
    for section in &mut profile.sections {
        section.breakdown.sort(arguments.by);
    }

    if let Some(output) = folded {
        let sections = profile.sections.iter();
        let first: Vec<_> = sections
            .filter(|section| section.part == arguments.part[0])
            .collect();
        output.finish(profile::folded(&first, arguments.by))?;
    }
    if let Some(output) = flame {
        output.finish(profile::page(&profile, arguments.layout).to_string())?;
    }
    if arguments.json {
        if let Some(top @ 1..) = arguments.layout.top {
            let sections = profile.sections.iter_mut();
            sections.for_each(|section| section.breakdown.truncate(top));
        }
        terminal::print_json(&profile)?;
    } else if printed == 0 {
        terminal::print(profile::table(&profile, arguments.layout))?;
    }
    Ok(status)
}

fn profile_run(run: &Run, symbols: &Symbols) -> (Profile, ExitCode) {
    let mut machine = run.start();
    machine.discard_traces();
    let mut recorder = Recorder::new(&run.lambda_man.program, symbols);
    let (tally, outcome) = recorder.record(&mut machine);
    match &outcome.result {
        Ok(Some(value)) => terminal::note(format_args!("result: {:.20}", machine.view(value))),
        Ok(None) => {}
        Err(fault) => terminal::note_styled(fault::report(fault, &machine, symbols) + "\n"),
    }
    let profile = Profile {
        cycles: outcome.cycles,
        peak_live_cells: recorder.peak_live_cells(),
        moves: Vec::new(),
        sections: vec![Section {
            part: Part::Whole,
            title: "The whole run".into(),
            breakdown: recorder.breakdown(&tally),
        }],
    };
    (profile, ExitCode::from(u8::from(outcome.result.is_err())))
}

fn profile_game(
    setup: &Setup,
    symbols: &[Symbols],
    parts: &[Part],
    mut trace: Option<Output>,
) -> Result<Profile> {
    let mut game = setup.game();
    let mut recorder = GameRecorder::new(setup, symbols, parts);
    let mut faults = GameFaults::new(&setup.lambda_man, trace.is_some());
    while game.world().outcome().is_none() {
        recorder.step(&mut game, |machine| faults.watch(machine));
        faults.record(&game);
        if let Some(trace) = &mut trace {
            trace::write_tick(trace, &game, &faults)?;
        }
    }
    trace.map(Output::commit).transpose()?;
    faults.show();
    Ok(recorder.finish())
}
