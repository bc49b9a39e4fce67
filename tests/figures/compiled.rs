//! The cycles of compiled code, and the time that compiling takes.

use std::time::Instant;

use crate::shapes::SHAPES;
use crate::support::{Finished, Scratch, repository};
use crate::table::{Row, rows};

/// `best_of_2014` and `assembly` are recorded cycle counts: the programs behind them are not here.
const KERNELS: &str = "tests/figures/kernels.tsv";

/// The cycles and the instructions of a kernel, which must give the right result.
fn measure(kernel: &Row, folder: &str, extension: &str) -> Option<(u64, usize)> {
    let name = &kernel["kernel"];
    let source = repository(&format!(
        "compiler/tests/{folder}/kernels/{name}.{extension}"
    ));
    source.exists().then(|| {
        let scratch = Scratch::new();
        Finished::run(scratch.command("build -o kernel.gcc").arg(source)).success();
        let report = scratch
            .lman(&format!("run kernel.gcc {} --json", kernel["argument"]))
            .json();
        assert_eq!(report["result"], kernel["result"], "{name}");
        (
            report["cycles"].as_u64().unwrap(),
            scratch.read("kernel.gcc").lines().count(),
        )
    })
}

pub(crate) fn kernels() {
    let mut shares = Vec::new();
    for kernel in rows(KERNELS) {
        let (cycles, size) = measure(&kernel, "optimiser", "lm").unwrap();
        let [name, argument] = ["kernel", "argument"].map(|column| &kernel[column]);
        let [best, assembly] =
            ["best_of_2014", "assembly"].map(|column| kernel[column].parse::<f64>().unwrap());
        let share = cycles as f64 / best;
        println!(
            "| `{name}` | {argument} | {cycles} | {best} | {assembly} | {share:.3} | {size} |"
        );
        shares.push((name.clone(), [share, assembly / best]));
    }
    for (title, left_out) in [("of all", ""), ("without fib", "fib")] {
        shares.retain(|(name, _)| name != left_out);
        let [ours, assembly] = [0, 1].map(|column| {
            let product: f64 = shares.iter().map(|(_, row)| row[column]).product();
            product.powf(1.0 / shares.len() as f64)
        });
        println!(
            "Geometric mean {title}: {ours:.2} of the best of 2014, and assembly {assembly:.2}"
        );
    }
}

pub(crate) fn javascript() {
    for kernel in rows(KERNELS) {
        if let Some((script, _)) = measure(&kernel, "javascript", "js") {
            let (lisp, _) = measure(&kernel, "optimiser", "lm").unwrap();
            let ratio = script as f64 / lisp as f64;
            println!(
                "| `{}` | {script} | {lisp} | {ratio:.2} |",
                kernel["kernel"]
            );
        }
    }
}

/// The two sizes run in turn, so that a change in the host's speed affects both.
pub(crate) fn build_times() {
    const ROUNDS: usize = 5;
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
