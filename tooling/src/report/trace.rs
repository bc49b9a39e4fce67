//! The lines of `lman play --trace`.

use lambdaman_emulator::game::{Event, Game};

use crate::fault::Failures;

/// The lines of the latest tick.
pub fn latest_tick(game: &Game, failures: &Failures) -> String {
    let world = game.world();
    let (score, lives) = (world.score(), world.lives());
    let ending = world
        .outcome()
        .map(|outcome| format!("{outcome} score {score} lives {lives}"));
    let lines = (game.events().iter()).filter_map(|event| line(event, failures));
    let with_tick = |line| format!("{} {line}\n", world.tick());
    lines.chain(ending).map(with_tick).collect()
}

/// The event's line without its tick, if it has one.
pub(crate) fn line(event: &Event, failures: &Failures) -> Option<String> {
    match event {
        Event::LambdaManFailed(failure) => {
            Some(format!("fault {}", failures.explain_latest(failure)))
        }
        other => traced(other),
    }
}

/// The same, for what a program traced.
pub fn traced(event: &Event) -> Option<String> {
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
