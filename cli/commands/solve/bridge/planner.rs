//! Finds plans, natively or by the sample.

use anyhow::{Context, Result};
use lambdaman_solvers::bridge::{Command, Crossing, Goal};

use crate::commands::solve::common::Solver;
use crate::commands::solve::sample::{self, SampleRun};

pub(super) struct Planner {
    goal: Goal,
    run: Option<SampleRun>,
}

impl Planner {
    pub(super) fn new(goal: Goal, solver: Solver) -> Result<Self> {
        let run = sample::compile(solver, "bridge")?.map(|sample| SampleRun::new(&sample));
        Ok(Self { goal, run })
    }

    /// The commands that win from here, if any do.
    pub(super) fn plan(&mut self, crossing: &Crossing) -> Result<Option<Vec<Command>>> {
        let Some(run) = &mut self.run else {
            return Ok(crossing.solve(self.goal));
        };
        let lanes: Vec<_> = crossing.lanes().map(|lane| run.string(lane)).collect();
        let lanes = run.machine.list(&lanes);
        let bikes = run.list(crossing.bikes().map(|lane| lane as i32));
        let counts = [crossing.x(), crossing.speed(), crossing.turn()];
        let [x, speed, turn] = counts.map(|count| (count as i32).into());
        let state = run.machine.tuple(&[x, speed, bikes, turn]);
        let needed = crossing.needed() as i32;
        let stops_at_first = i32::from(self.goal == Goal::FirstWin);
        let answer = run.main(&[lanes, needed.into(), state, stops_at_first.into()])?;
        let Some(plan) = sample::solution(answer) else {
            return Ok(None);
        };
        let command = |code: usize| Command::ALL.get(code).copied().context(sample::WRONG_SHAPE);
        let plan: Result<_> = run.integers(plan)?.into_iter().map(command).collect();
        plan.map(Some)
    }

    pub(super) fn cycles(&self) -> Option<u64> {
        self.run.as_ref().map(|run| run.cycles)
    }
}
