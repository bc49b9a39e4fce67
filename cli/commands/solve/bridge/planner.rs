//! Finds plans, natively or by the sample.

use anyhow::{Context, Result};
use lambdaman_solvers::bridge::{Command, Crossing, Goal};

use crate::commands::solve::common::Solver;
use crate::commands::solve::sample::{self, Sample, SampleRun};

pub(super) struct Planner {
    goal: Goal,
    run: Option<SampleRun>,
}

impl Planner {
    pub(super) fn new(goal: Goal, solver: Solver) -> Result<Self> {
        let run = Sample::for_solver(solver, "bridge")?.map(|sample| sample.start());
        Ok(Self { goal, run })
    }

    /// The commands that win from here, if any do.
    pub(super) fn plan(&mut self, crossing: &Crossing) -> Result<Option<Vec<Command>>> {
        match &mut self.run {
            Some(run) => plan_by_sample(run, crossing, self.goal),
            None => Ok(crossing.solve(self.goal)),
        }
    }

    pub(super) fn cycles(&self) -> Option<u64> {
        self.run.as_ref().map(|run| run.cycles)
    }
}

fn plan_by_sample(
    run: &mut SampleRun,
    crossing: &Crossing,
    goal: Goal,
) -> Result<Option<Vec<Command>>> {
    let lanes: Vec<_> = crossing.lanes().map(|lane| run.string(lane)).collect();
    let lanes = run.machine.list(&lanes);
    let bikes = run.list(crossing.bikes().map(|lane| lane as i32));
    let counts = [
        crossing.needed(),
        crossing.x(),
        crossing.speed(),
        crossing.turn(),
    ];
    let [needed, x, speed, turn] = counts.map(|count| (count as i32).into());
    let state = run.machine.tuple(&[x, speed, bikes, turn]);
    let answer = run.main(&[
        lanes,
        needed,
        state,
        i32::from(goal == Goal::FirstWin).into(),
    ])?;
    let Some(plan) = sample::solution(answer) else {
        return Ok(None);
    };
    let command = |code: usize| Command::ALL.get(code).copied().context(sample::WRONG_SHAPE);
    run.integers(plan)?
        .into_iter()
        .map(|code| command(code).map(Some))
        .collect()
}
