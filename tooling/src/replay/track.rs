//! Where one actor was throughout a game, in about a character a move.

use lambdaman_emulator::game::{Actor, Tick, Vitality};

/// A text with an entry for each change, which `page/track.js` reads. An entry has, in this order:
///
/// - the ticks since the last entry, unless they are the same as last time;
/// - `(x,y)`, if the actor was put there;
/// - `-`, `~` or `_`, if it became normal, frightened or invisible;
/// - the direction that it faces: one of `urdl` if it stepped that way, else of `URDL`.
#[derive(Clone, Default, serde::Serialize)]
#[serde(transparent)]
pub(super) struct Track {
    text: String,
    #[serde(skip)]
    latest: Option<(Actor, Vitality)>,
    #[serde(skip)]
    tick: Tick,
    #[serde(skip)]
    interval: Tick,
}

impl Track {
    /// Adds an entry if anything has changed, and gives the bytes that this took.
    pub(super) fn record(&mut self, tick: Tick, actor: Actor, vitality: Vitality) -> usize {
        let before = self.latest.replace((actor, vitality));
        if before == self.latest {
            return 0;
        }
        let length = self.text.len();
        if tick - self.tick != self.interval {
            self.interval = tick - self.tick;
            self.text += &self.interval.to_string();
        }
        self.tick = tick;

        let origin = before.map(|(actor, _)| actor.position);
        let stepped = origin.map(|origin| origin.towards(actor.direction)) == Some(actor.position);
        if !stepped && origin != Some(actor.position) {
            self.text += &format!("({},{})", actor.position.x, actor.position.y);
        }
        if before.map(|(_, vitality)| vitality) != Some(vitality) {
            self.text.push(['-', '~', '_'][vitality as usize]);
        }
        let letters = if stepped { b"urdl" } else { b"URDL" };
        self.text.push(letters[actor.direction as usize].into());
        self.text.len() - length
    }
}
