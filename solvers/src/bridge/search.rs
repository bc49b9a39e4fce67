//! Depth-first branch and bound, with a table of visited states.

use super::Crossing;
use super::road::{Command, LANES, MAX_SPEED, MAX_TURNS, Road, State};

const SPEEDS: usize = MAX_SPEED as usize + 1;

/// When a search stops.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Goal {
    /// At the first plan that wins.
    FirstWin,
    /// When it knows a plan with the most survivors, and among those the fewest turns.
    Best,
}

impl Crossing {
    /// The commands that win from here, if any do.
    pub fn solve(&self, goal: Goal) -> Option<Vec<Command>> {
        search(self, goal, |_, _, _| ())
    }
}

/// Whether the search expands a state, or why it prunes it. `--dot` prints these names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Verdict {
    /// Its commands are tried.
    Open,
    /// A win, and the best so far.
    Won,
    /// Too few bikes are left.
    Wrecked,
    /// Pruned by the bound: even with `SPEED` on every turn, it runs out of turns or cannot beat
    /// the best plan.
    Outdone,
    /// It has been reached before, in no more turns.
    Repeated,
}

/// Searches, and shows `observe` each state with the commands that led to it.
pub(super) fn search(
    start: &Crossing,
    goal: Goal,
    observe: impl FnMut(&[Command], State, Verdict),
) -> Option<Vec<Command>> {
    let mut search = Search {
        road: &start.road,
        goal,
        earliest: vec![[[u8::MAX; 1 << LANES]; SPEEDS]; start.road.length() + 1],
        path: Vec::new(),
        best: None,
        observe,
    };
    search.visit(start.state);
    search.best.map(|best| best.plan)
}

/// A winning plan.
struct Win {
    survivors: usize,
    turn: u8,
    plan: Vec<Command>,
}

struct Search<'a, F> {
    road: &'a Road,
    goal: Goal,
    /// By column, speed and lanes in use: the first turn on which the search has been there.
    earliest: Vec<[[u8; 1 << LANES]; SPEEDS]>,
    path: Vec<Command>,
    best: Option<Win>,
    observe: F,
}

impl<F: FnMut(&[Command], State, Verdict)> Search<'_, F> {
    fn visit(&mut self, state: State) {
        let verdict = self.classify(state);
        (self.observe)(&self.path, state, verdict);
        if verdict != Verdict::Open {
            return;
        }
        for command in Command::ALL {
            self.path.push(command);
            self.visit(self.road.after(state, command));
            self.path.pop();
            if self.goal == Goal::FirstWin && self.best.is_some() {
                return;
            }
        }
    }

    fn classify(&mut self, state: State) -> Verdict {
        let survivors = state.survivors();
        if survivors < self.road.needed {
            return Verdict::Wrecked;
        }
        let Some(last_turn) = self.last_useful_turn(survivors) else {
            return Verdict::Outdone;
        };
        let turns_left = last_turn.checked_sub(state.turn);
        if turns_left.is_none_or(|turns| furthest(state, turns) <= self.road.length()) {
            return Verdict::Outdone;
        }
        if self.road.is_crossed(state) {
            self.best = Some(Win {
                survivors,
                turn: state.turn,
                plan: self.path.clone(),
            });
            return Verdict::Won;
        }
        let by_lanes = &mut self.earliest[usize::from(state.x)][usize::from(state.speed)];
        let earliest = &mut by_lanes[usize::from(state.lanes())];
        if *earliest <= state.turn {
            return Verdict::Repeated;
        }
        *earliest = state.turn;
        Verdict::Open
    }

    /// The last turn on which a win with so many survivors would be the best yet.
    fn last_useful_turn(&self, survivors: usize) -> Option<u8> {
        match &self.best {
            Some(best) if survivors < best.survivors => None,
            Some(best) if survivors == best.survivors => best.turn.checked_sub(1),
            _ => Some(MAX_TURNS),
        }
    }
}

/// The column that so many turns of `SPEED` would reach on a road without holes.
fn furthest(state: State, turns: u8) -> usize {
    let rising = usize::from(turns.min(MAX_SPEED - state.speed));
    let (turns, top_speed) = (usize::from(turns), usize::from(state.speed) + rising);
    usize::from(state.x) + turns * top_speed - rising * rising.saturating_sub(1) / 2
}
