//! The cycles of compiled code, and the time that compiling takes.

use std::time::Instant;

use crate::programs::{Measured, Program};
use crate::shapes::SHAPES;
use crate::support::{Scratch, repository};
use crate::table::{Row, rows};

/// `best_of_2014` and `assembly` are recorded cycle counts: the programs behind them are not here.
const KERNELS: &str = "tests/figures/kernels.tsv";

/// A kernel in one of the languages, if there is such a file.
fn measure(kernel: &Row, folder: &str, extension: &str) -> Option<Measured> {
    let name = &kernel["kernel"];
    let source = repository(&format!(
        "compiler/tests/{folder}/kernels/{name}.{extension}"
    ));
    source
        .exists()
        .then(|| Program::to_run(source, kernel).measure(""))
}

fn geometric_mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    values.product::<f64>().powf(1.0 / count)
}

pub(crate) fn kernels() {
    let mut shares = Vec::new();
    for kernel in rows(KERNELS) {
        let Measured {
            cycles,
            instructions,
            ..
        } = measure(&kernel, "optimiser", "lm").unwrap();
        let [name, argument] = ["kernel", "argument"].map(|column| &kernel[column]);
        let [best, assembly] =
            ["best_of_2014", "assembly"].map(|column| kernel[column].parse::<f64>().unwrap());
        let share = cycles / best;
        println!(
            "| `{name}` | {argument} | {cycles} | {best} | {assembly} | {share:.3} | {instructions} |"
        );
        shares.push((name.clone(), [share, assembly / best]));
    }
    for (title, left_out) in [("of all", ""), ("without fib", "fib")] {
        shares.retain(|(name, _)| name != left_out);
        let [ours, assembly] =
            [0, 1].map(|column| geometric_mean(shares.iter().map(|(_, row)| row[column])));
        println!(
            "Geometric mean {title}: {ours:.2} of the best of 2014, and assembly {assembly:.2}"
        );
    }
}

pub(crate) fn workloads() {
    let (lisp, scripts) = (Program::workloads().into_iter())
        .partition(|(program, _)| program.name().ends_with(".lm"));
    for (title, programs) in [
        ("Lisp", lisp),
        ("JavaScript", scripts),
        ("Bots", Program::bots()),
    ] {
        let share = |(program, row): &(Program, Row)| {
            let Measured {
                cycles,
                instructions,
                report,
            } = program.measure("");
            if let Some(score) = row.get("score") {
                assert_eq!(
                    report["score"].to_string(),
                    *score,
                    "another game was played"
                );
            }
            let (name, released) = (program.name(), &row["released"]);
            let share = cycles / released.parse::<f64>().unwrap();
            println!("| `{name}` | {cycles} | {released} | {share:.2} | {instructions} |");
            share
        };
        println!(
            "{title}: geometric mean {:.2}",
            geometric_mean(programs.iter().map(share))
        );
    }
}

/// The cycles that a workload reads at its end, beside those that it takes without counting.
pub(crate) fn counting() {
    const COUNTED: &str = "(import cycles (prefix work work:))
        (define (main n) (let ((answer (work:main n))) (cons answer (cycles-used))))";
    let mut workloads = Program::workloads();
    workloads.retain(|(program, _)| program.name().ends_with(".lm"));
    let ratio = |(program, row): &(Program, Row)| {
        let scratch = Scratch::new();
        scratch
            .write("work.lm", program.text())
            .write("counted.lm", COUNTED);
        let report = scratch
            .lman(&format!("run counted.lm {} --json", row["argument"]))
            .json();
        let (_, read) = report["result"].as_str().unwrap().split_once(", ").unwrap();
        let read: f64 = read.trim_end_matches(')').parse().unwrap();
        let (name, plain, counted) = (
            program.name(),
            program.measure("").cycles,
            &report["cycles"],
        );
        println!(
            "| `{name}` | {plain} | {counted} | {read} | {:.2} |",
            read / plain
        );
        read / plain
    };
    println!(
        "Geometric mean {:.2}",
        geometric_mean(workloads.iter().map(ratio))
    );
}

/// What leaving out each pass costs. `fib` is not among the kernels, as it would swamp the means.
pub(crate) fn passes() {
    let programs =
        |rows: Vec<(Program, Row)>| rows.into_iter().map(|(program, _)| program).collect();
    let mut kernels = Program::kernels();
    kernels.retain(|kernel| kernel.name() != "fib.lm");
    let groups: [Vec<Program>; 3] = [
        programs(Program::workloads()),
        programs(Program::bots()),
        kernels,
    ];
    // A slower bot may play another game, so a game counts by its mean move.
    let cost = |program: &Program, options: &str| {
        let measured = program.measure(options);
        measured.cycles / measured.report["moves"].as_f64().unwrap_or(1.0)
    };
    let usual = groups
        .each_ref()
        .map(|group| Vec::from_iter(group.iter().map(|program| cost(program, ""))));
    for pass in lambdaman_compiler::passes().iter().map(|pass| pass.name()) {
        let mut most = (0.0, "");
        print!("| `{pass}` |");
        for (group, usual) in groups.iter().zip(&usual) {
            let ratios = group.iter().zip(usual).map(|(program, usual)| {
                let ratio = cost(program, &format!("--without {pass}")) / usual;
                if ratio > most.0 {
                    most = (ratio, program.name());
                }
                ratio
            });
            print!(" {:.3} |", geometric_mean(ratios));
        }
        println!(" {:.3} (`{}`) |", most.0, most.1);
    }
}

pub(crate) fn javascript() {
    for kernel in rows(KERNELS) {
        if let Some(Measured { cycles: script, .. }) = measure(&kernel, "javascript", "js") {
            let lisp = measure(&kernel, "optimiser", "lm").unwrap().cycles;
            let ratio = script / lisp;
            println!(
                "| `{}` | {script} | {lisp} | {ratio:.2} |",
                kernel["kernel"]
            );
        }
    }
    for (name, table, store, read) in [
        ("`Map`", "new Map()", "table.set(key, i)", "table.get(key)"),
        (
            "An array of 8,192",
            "new Array(8192).fill(0)",
            "table[key] = i",
            "table[key]",
        ),
    ] {
        let [filled, reread] = [0, 1].map(|reads| {
            let keys = "for (let i = 0; i < n; i++) { const key = Math.floor(i / 32) * 256 + i - Math.floor(i / 32) * 32;";
            let scratch = Scratch::new();
            scratch.write("table.js", format!(
                "function main(n, reads) {{ const table = {table}; let sum = 0;
                   {keys} {store}; }} if (reads) {keys} sum += {read}; }} return sum; }}"
            ));
            scratch.lman(&format!("run table.js 1000 {reads} --json")).json()["cycles"].as_u64().unwrap()
        });
        println!(
            "| {name} | {} | {} |",
            filled / 1000,
            (reread - filled) / 1000
        );
    }
}

/// The two sizes run in turn, so that a change in the host's speed affects both.
pub(crate) fn build_times() {
    const ROUNDS: usize = 15;
    let scratch = Scratch::new();
    for (name, shape) in SHAPES {
        scratch
            .write("small.lm", shape(2_000))
            .write("large.lm", shape(20_000));
        let rounds = [(); ROUNDS].map(|()| {
            let [small, large] = ["small", "large"].map(|size| {
                let start = Instant::now();
                scratch.lman(&format!("build {size}.lm")).success();
                start.elapsed().as_secs_f64()
            });
            [small, large, large / small]
        });
        let [small, large, ratio] = [0, 1, 2].map(|column| {
            let mut values = rounds.map(|round| round[column]);
            values.sort_by(f64::total_cmp);
            values[ROUNDS / 2]
        });
        println!("| `{name}` | {small:.2} s | {large:.1} s | {ratio:.1} |");
    }
}
