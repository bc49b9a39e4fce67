//! `lman play`: one game.

use std::ops::ControlFlow;
use std::path::PathBuf;

use anyhow::Result;
use lambdaman_emulator::game::Game;
use lambdaman_tooling::fault::Failures;
use lambdaman_tooling::replay::Recording;
use lambdaman_tooling::report::{Summary, trace};
use lambdaman_tooling::setup::GameSetup;

use crate::files::{self, Output};
use crate::options::GameOptions;
use crate::terminal::{self, Interruption, Watcher};

/// Play one game; whatever is left out comes from the project or the built-in examples
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  lman play
  lman play --map maze.txt --lambdaman bot.lm --ghost chaser.gasm --ghost ambusher.ghc
  lman play --rules reference --trace game.log --json
  lman play --lambdaman rival.zip --seed 7 -D depth=4
  lman play --watch
  lman play --lambdaman bot.lm --replay game.html --watch-files")]
pub(crate) struct Arguments {
    /// Write the programs' traces, the failed moves and the outcome to a file, a line for each
    #[arg(long, value_name = "OUT")]
    trace: Option<PathBuf>,
    /// Add deaths, power pills, eaten ghosts and fruit to --trace
    #[arg(long, requires = "trace")]
    events: bool,
    /// Write the game as a self-contained web page
    #[arg(long, value_name = "OUT")]
    replay: Option<PathBuf>,
    /// Animate the game in the terminal
    #[arg(long, conflicts_with = "json")]
    watch: bool,
    /// Play again whenever a program, a file that it uses, or the map is saved
    #[arg(long)]
    watch_files: bool,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    game: GameOptions,
}

pub(crate) fn execute(arguments: Arguments) -> Result<()> {
    match arguments.watch_files {
        true => files::repeat_on_change(|| play_and_report(&arguments)),
        false => play_and_report(&arguments).map(drop),
    }
}

/// Breaks if the user has stopped the game with Ctrl-C.
fn play_and_report(arguments: &Arguments) -> Result<ControlFlow<()>> {
    let mut setup = arguments.game.load()?;
    let is_recorded = arguments.trace.is_some() || arguments.replay.is_some();
    setup.settings.traces = is_recorded || setup.lambda_man.has_logs();
    let explains_all = is_recorded || arguments.watch;
    let mut failures = match arguments.json {
        true => Failures::new(&setup.lambda_man, explains_all),
        false => terminal::failures_to_show(&setup.lambda_man, explains_all),
    };
    let interruption = Interruption::of_first_ctrl_c()?;
    let game = play(&setup, arguments, &mut failures, &interruption)?;
    let summary = Summary {
        setup: &setup,
        game: &game,
        failures: &failures,
    };
    if arguments.json {
        terminal::print_json(&summary.json())?;
    } else {
        terminal::print(summary)?;
    }
    Ok(match interruption.is_requested() {
        true => ControlFlow::Break(()),
        false => ControlFlow::Continue(()),
    })
}

/// Plays to the end, or until the user stops it or nothing is left to write to.
fn play(
    setup: &GameSetup,
    arguments: &Arguments,
    failures: &mut Failures,
    interruption: &Interruption,
) -> Result<Game> {
    let mut trace = Output::create_if(arguments.trace.as_deref())?;
    let page = Output::create_if(arguments.replay.as_deref())?;
    let mut replay = page.map(|page| (page, Recording::new(setup)));
    let mut watcher = arguments.watch.then(Watcher::new).transpose()?;

    let mut outputs = arguments.trace.iter().chain(&arguments.replay);
    let writes_files = outputs.any(|path| !files::is_dash(path));
    let mut game = setup.game();
    let is_wanted =
        || !interruption.is_requested() && (writes_files || !terminal::is_stdout_closed());
    while setup.next_tick(&game).is_some() && is_wanted() {
        let mut logs = Vec::new();
        game.step_with(|machine| {
            setup.lambda_man.describe_traces(machine, false);
            failures.watch(machine);
            logs = trace::descriptions(machine);
        });
        if watcher.is_none() {
            for log in logs.iter().flatten() {
                terminal::note(format_args!("{} {log}", game.world().tick()));
            }
        }
        failures.record(&game);
        if let Some(trace) = &mut trace {
            trace.write(trace::latest_tick(&game, failures, arguments.events))?;
        }
        if let Some((_, recording)) = &mut replay {
            recording.record(&game, failures, &logs);
        }
        if let Some(watcher) = &mut watcher
            && watcher.show(&game, failures, &logs)?.is_break()
        {
            break;
        }
    }
    drop(watcher);
    terminal::show_failures(failures);

    trace.map(Output::commit).transpose()?;
    if let Some((page, recording)) = replay {
        page.finish(recording.page()?)?;
    }
    Ok(game)
}
