//! The lines of `lman play --trace`.

use anyhow::Result;
use lambdaman_emulator::game::{Event, Game};

use crate::fault::GameFaults;
use crate::files::Output;

/// Writes the lines of the latest tick.
pub(crate) fn write_tick(trace: &mut Output, game: &Game, faults: &GameFaults) -> Result<()> {
    let world = game.world();
    let (score, lives) = (world.score(), world.lives());
    let ending = world
        .outcome()
        .map(|outcome| format!("{outcome} score {score} lives {lives}"));
    let events = game.events().iter();
    let mut lines = events.filter_map(|event| line(event, faults)).chain(ending);
    lines.try_for_each(|line| trace.write(format!("{} {line}\n", world.tick())))
}

/// The event's line without its tick, if it has one.
pub(crate) fn line(event: &Event, faults: &GameFaults) -> Option<String> {
    match event {
        Event::LambdaManFailed(failure) => {
            Some(format!("fault {}", faults.explain_latest(failure)))
        }
        other => traced(other),
    }
}

/// The same, for what a program traced.
pub(crate) fn traced(event: &Event) -> Option<String> {
    match event {
        Event::LambdaManTraced(value) => Some(format!("lambdaman {value}")),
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
