//! The lines of `lman play --trace`.

use anyhow::Result;
use lambdaman_emulator::game::{Event, Game};

use crate::files::Output;

/// Writes the lines of the latest tick.
pub(crate) fn write_tick(trace: &mut Output, game: &Game) -> Result<()> {
    let world = game.world();
    let (score, lives) = (world.score(), world.lives());
    let ending = world
        .outcome()
        .map(|outcome| format!("{outcome} score {score} lives {lives}"));
    let mut lines = game.events().iter().filter_map(line).chain(ending);
    lines.try_for_each(|line| trace.write(format!("{} {line}\n", world.tick())))
}

/// The event's line without its tick, if it has one.
pub(crate) fn line(event: &Event) -> Option<String> {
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
