//! The lines of `lman play --trace`.

use lambdaman_emulator::game::{Event, Game};
use lambdaman_emulator::gcc::Machine;

use crate::fault::Failures;

/// The lines of the latest tick, and those of the game's own events if they are wanted.
pub fn latest_tick(game: &Game, failures: &Failures, with_events: bool) -> String {
    let world = game.world();
    let (score, lives) = (world.score(), world.lives());
    let ending = world
        .outcome()
        .map(|outcome| format!("{outcome} score {score} lives {lives}"));
    let lines = game.events().iter().filter_map(|event| {
        line(event, failures).or_else(|| with_events.then(|| game_event(event, game))?)
    });
    let with_tick = |line| format!("{} {line}\n", world.tick());
    lines.chain(ending).map(with_tick).collect()
}

/// Takes the machine's traces, each by its description if it has one.
pub fn take_described(machine: &mut Machine) -> Vec<String> {
    let descriptions = descriptions(machine).into_iter().zip(machine.take_traces());
    descriptions
        .map(|(description, value)| description.unwrap_or(value))
        .collect()
}

/// What [`LambdaMan::describe_traces`](crate::program::LambdaMan::describe_traces) has made of
/// each trace that has not been taken.
pub fn descriptions(machine: &Machine) -> Vec<Option<String>> {
    machine
        .traces()
        .iter()
        .map(|trace| trace.description.clone())
        .collect()
}

fn game_event(event: &Event, game: &Game) -> Option<String> {
    Some(match event {
        Event::LifeLost(at) => {
            let ghost = game.statistics().deaths.last()?.ghost;
            format!("death {} {} ghost{ghost}", at.x, at.y)
        }
        Event::PowerPillEaten(at) => format!("power-pill {} {}", at.x, at.y),
        Event::FrightEnded => "fright-ends".into(),
        Event::GhostEaten { ghost, points } => format!("eats ghost{ghost} {points}"),
        Event::FruitAppeared => "fruit-appears".into(),
        Event::FruitEaten { points } => format!("eats fruit {points}"),
        Event::FruitWent => "fruit-expires".into(),
        _ => return None,
    })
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
