//! How much longer than playing it takes to profile a game, or to reach a moment of it in the debugger.

use std::time::Instant;

use crate::support::Scratch;

const ROUNDS: usize = 5;

pub(crate) fn inspecting() {
    let scratch = Scratch::new();
    for map in ["default", "city"] {
        let game =
            format!("--lambdaman example:champion --ghost example:champion0 --map example:{map}");
        let result = scratch.lman(&format!("play {game} --json")).json();
        let (moves, end) = (&result["moves"], &result["tick"]);
        // Without a death, the debugger runs to the end of the game.
        let death = result["deaths"].get(0).map_or(end, |death| &death["tick"]);
        let (to_death, to_tick) = (
            format!("play --until-tick {death}"),
            format!("break tick {}\ncontinue\n", end.as_u64().unwrap() - 300),
        );
        let last_move = format!("profile --move {moves}");
        let rows = [
            ("profile --part costliest", "", "play"),
            (&*last_move, "", "play"),
            ("profile --every 10", "", "play"),
            ("profile", "", "play --engine interpreter"),
            ("debug", &*to_tick, "play"),
            ("debug", "break death\ncontinue\n", &*to_death),
        ];
        println!("{map}: {moves} moves, `break death` stops by tick {death}");
        for (command, script, baseline) in rows {
            let seconds = |command| {
                let start = Instant::now();
                scratch
                    .lman_reading(&format!("{command} {game}"), script)
                    .success();
                start.elapsed().as_secs_f64()
            };
            let mut ratios = [(); ROUNDS].map(|()| seconds(command) / seconds(baseline));
            ratios.sort_by(f64::total_cmp);
            println!(
                "| `{command}` {script:?} | `{baseline}` | {:.2} |",
                ratios[ROUNDS / 2]
            );
        }
    }
}
