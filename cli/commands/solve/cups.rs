//! `lman solve cups`.

use anyhow::{Context, Result, ensure};
use lambdaman_solvers::cups::Ring;
use serde_json::json;

use super::common::{CommonOptions, join_words};
use super::sample::{self, SampleRun};
use crate::files;

/// The library's longest array, less element 0, since labels start at 1.
const MAX_SAMPLE_CUPS: u32 = (1 << 24) - 1;

/// Play Crab Cups, and print the labels after cup 1 and the product of the first two
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  lman solve cups 389125467
  lman solve cups 389125467 --cups 1000000 --moves 10000000
  lman solve cups 12,7,1,10 --cups 12 --labels 11")]
pub(super) struct Arguments {
    /// The first cups, clockwise from the current one: digits, or numbers with commas between them
    #[arg(value_name = "LABELS")]
    start: String,
    /// The size of the ring. Labels not given follow in rising order [default: the labels' count]
    #[arg(long, value_name = "N")]
    cups: Option<u32>,
    /// How many moves to make
    #[arg(long, value_name = "N", default_value_t = 100)]
    #[arg(value_parser = clap::value_parser!(u32).range(..=i64::from(i32::MAX)))]
    moves: u32,
    /// How many labels to print
    #[arg(long, value_name = "N", default_value_t = 8)]
    labels: u32,
}

pub(super) fn execute(arguments: Arguments, common: CommonOptions) -> Result<()> {
    let start = read_labels(&arguments.start)?;
    let cups = arguments.cups.unwrap_or(start.len() as u32);
    let shown = arguments.labels.min(cups);
    let mut ring = Ring::new(&start, cups)?;
    let mut run = sample::compile(common.on, "cups")?.map(|sample| SampleRun::new(&sample));
    let (labels, product) = match &mut run {
        Some(run) => play_sample(run, &start, [cups, arguments.moves, shown])?,
        None => {
            ring.play(arguments.moves.into());
            let labels = ring.after_one().take(shown as usize);
            (labels.collect(), ring.product())
        }
    };
    let labels = join_words(labels).replace(' ', if cups < 10 { "" } else { "," });
    let text = format!("labels: {labels}\nproduct: {product}\n");
    let json = json!({"labels": labels, "product": product});
    common.print_answer(&text, json, run.map(|run| run.cycles))
}

fn read_labels(text: &str) -> Result<Vec<u32>> {
    // The labels may be a file's contents, pasted in by the shell.
    let text = files::decode(text.as_bytes());
    let text = text.trim();
    let is_separator = |letter: char| letter == ',' || letter.is_whitespace();
    let words: Vec<_> = match text.contains(is_separator) {
        true => text.split(is_separator).collect(),
        false => text.split("").collect(),
    };
    let label = |word: &str| {
        word.parse().ok().with_context(|| {
            format!("`{word}` is not a label: give digits, like 389125467, or numbers with commas")
        })
    };
    let words = words.into_iter().filter(|word| !word.is_empty());
    words.map(label).collect()
}

/// The labels after cup 1, and the product of the first two.
fn play_sample(run: &mut SampleRun, start: &[u32], counts: [u32; 3]) -> Result<(Vec<u32>, u64)> {
    ensure!(
        counts[0] <= MAX_SAMPLE_CUPS,
        "the sample's array holds at most {MAX_SAMPLE_CUPS} cups"
    );
    let start = run.list(start.iter().map(|label| label.cast_signed()));
    let [cups, moves, shown] = counts.map(|count| count.cast_signed().into());
    let answer = run.main(&[start, cups, moves, shown])?;
    let (labels, product) = run.split_pair(&answer)?;
    let (high, low) = run.split_pair(&product)?;
    let (high, low): (u64, i32) = (sample::integer(&high)?, sample::integer(&low)?);
    let product = high << 32 | u64::from(low.cast_unsigned());
    Ok((run.integers(labels)?, product))
}
