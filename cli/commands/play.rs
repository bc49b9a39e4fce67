//! `lman play`: one game.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use lambdaman_emulator::game::{Event, Game};

use crate::files::Output;
use crate::options::GameOptions;
use crate::summary::Summary;
use crate::terminal;

/// Play one game; whatever is left out comes from the built-in examples
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  lman play
  lman play --map maze.txt --lambdaman bot.lm --ghost chaser.gasm --ghost ambusher.ghc
  lman play --rules reference --trace game.log --json")]
pub(crate) struct Arguments {
    #[command(flatten)]
    game: GameOptions,
    /// Write the programs' traces, the failed moves and the outcome to a file, a line for each
    #[arg(long, value_name = "OUT")]
    trace: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub(crate) fn execute(arguments: Arguments) -> Result<ExitCode> {
    let mut setup = arguments.game.load()?;
    let mut trace = arguments.trace.as_deref().map(Output::create).transpose()?;
    setup.settings.traces = trace.is_some();

    let mut game = setup.game();
    while game.world().outcome().is_none() {
        game.step();
        if let Some(trace) = &mut trace {
            write_trace(trace, &game)?;
        }
    }
    trace.map(Output::commit).transpose()?;

    let summary = Summary {
        setup: &setup,
        game: &game,
    };
    if arguments.json {
        terminal::print_json(&summary.json())?;
    } else {
        terminal::print(summary)?;
    }
    Ok(ExitCode::SUCCESS)
}

/// Writes the lines of the latest tick.
fn write_trace(trace: &mut Output, game: &Game) -> Result<()> {
    let world = game.world();
    let (score, lives) = (world.score(), world.lives());
    let ending = world
        .outcome()
        .map(|outcome| format!("{outcome} score {score} lives {lives}"));
    let mut lines = game.events().iter().filter_map(trace_line).chain(ending);
    lines.try_for_each(|line| trace.write(format!("{} {line}\n", world.tick())))
}

fn trace_line(event: &Event) -> Option<String> {
    match event {
        Event::LambdaManTraced(value) => Some(format!("lambdaman {value}")),
        Event::LambdaManFailed(failure) => Some(format!("fault {failure}")),
        Event::GhostTraced {
            ghost,
            address,
            registers,
        } => {
            let registers = registers.map(|byte| byte.to_string()).join(" ");
            Some(format!("ghost{ghost} {address} {registers}"))
        }
        _ => None,
    }
}
