//! The programs whose cycles are counted: kernels, workloads and the example bots.

use std::path::PathBuf;

use crate::support::{Finished, Scratch, entries, repository};
use crate::table::{Row, rows};

pub(crate) struct Program {
    source: PathBuf,
    task: Task,
}

enum Task {
    Run { argument: String, result: String },
    Play { map: String },
}

pub(crate) struct Measured {
    pub(crate) cycles: f64,
    pub(crate) instructions: usize,
    pub(crate) report: serde_json::Value,
}

impl Program {
    /// `row` has the argument and the right result.
    pub(crate) fn to_run(source: PathBuf, row: &Row) -> Self {
        let [argument, result] = ["argument", "result"].map(|column| row[column].clone());
        let task = Task::Run { argument, result };
        Self { source, task }
    }

    /// Each comes with its row, whose column `released` has the cycles that the release took.
    pub(crate) fn workloads() -> Vec<(Self, Row)> {
        let workload = |row: Row| {
            let source = repository("tests/figures/workloads").join(&row["file"]);
            (Self::to_run(source, &row), row)
        };
        Vec::from_iter(
            rows("tests/figures/workloads.tsv")
                .into_iter()
                .map(workload),
        )
    }

    pub(crate) fn bots() -> Vec<(Self, Row)> {
        let bot = |row: Row| {
            let (source, map) = (
                repository("examples/bots").join(&row["bot"]),
                row["map"].clone(),
            );
            let task = Task::Play { map };
            (Self { source, task }, row)
        };
        Vec::from_iter(rows("tests/figures/bots.tsv").into_iter().map(bot))
    }

    /// The optimiser's test programs, each of which has a line such as `; (main 5) => 120`.
    pub(crate) fn kernels() -> Vec<Self> {
        let kernel = |source: PathBuf| {
            let text = std::fs::read_to_string(&source).unwrap();
            let claim = text.lines().find_map(|line| line.strip_prefix("; (main"));
            let (argument, result) = claim.unwrap().split_once(") => ").unwrap();
            let (argument, result) = (argument.to_owned(), result.to_owned());
            let task = Task::Run { argument, result };
            Self { source, task }
        };
        let sources = entries(&repository("compiler/tests/optimiser/kernels"));
        sources.into_iter().map(kernel).collect()
    }

    pub(crate) fn name(&self) -> &str {
        self.source.file_name().unwrap().to_str().unwrap()
    }

    pub(crate) fn text(&self) -> String {
        std::fs::read_to_string(&self.source).unwrap()
    }

    /// Builds it with these options, and runs it. A result must be right.
    pub(crate) fn measure(&self, options: &str) -> Measured {
        let scratch = Scratch::new();
        let build = format!("build -o code.gcc {options}");
        Finished::run(scratch.command(&build).arg(&self.source)).success();
        let report = match &self.task {
            Task::Run { argument, result } => {
                let report = scratch
                    .lman(&format!("run code.gcc {argument} --json"))
                    .json();
                assert_eq!(report["result"], *result, "{}", self.name());
                report
            }
            Task::Play { map } => {
                let others = format!("--ghost example:patrol --map example:{map}");
                scratch
                    .lman(&format!("play --lambdaman code.gcc {others} --json"))
                    .json()
            }
        };
        Measured {
            cycles: report["cycles"].as_f64().unwrap(),
            instructions: scratch.read("code.gcc").lines().count(),
            report,
        }
    }
}
