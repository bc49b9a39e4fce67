//! `lman build`: source to GCC text.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::builder::{PossibleValue, PossibleValuesParser};
use lambdaman_compiler::{Options, passes};

use crate::files::{self, Disk};
use crate::load::{self, Language};
use crate::terminal;

const GCC: &str = "gcc";

/// Compile a program for Lambda-Man to GCC text
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  lman build bot.lm -o lambdaman.gcc
  lman build bot.lm -O0 --source-map lambdaman.map.json -o lambdaman.gcc
  lman build bot.lm --emit lowered,inline,optimised --without sink")]
pub(crate) struct Arguments {
    /// The source
    file: PathBuf,
    /// Write to this file [default: standard output]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    #[command(flatten)]
    optimisation: Optimisation,
    /// What to write: `gcc`, or the IR as `lowered`, as `optimised`, or after each run of a pass
    #[arg(long, value_name = "STAGE", value_delimiter = ',', default_value = GCC)]
    #[arg(value_parser = names(&[GCC, "lowered", "optimised"]), hide_possible_values = true)]
    emit: Vec<String>,
    /// Also write the source map, as JSON, to this file
    #[arg(long, value_name = "MAP")]
    source_map: Option<PathBuf>,
    /// Check the IR after each pass, to find one that is at fault
    #[arg(long)]
    check_passes: bool,
}

/// Which passes run, for every command that compiles.
#[derive(clap::Args)]
pub(super) struct Optimisation {
    /// 0 runs no pass, and 1 runs them all
    #[arg(short = 'O', value_name = "LEVEL", default_value_t = 1, value_parser = clap::value_parser!(u8).range(..=1))]
    level: u8,
    /// Switch passes off
    #[arg(long, value_name = "PASS", value_delimiter = ',', value_parser = names(&[]))]
    without: Vec<String>,
}

impl Optimisation {
    pub(super) fn options(&self) -> Result<Options> {
        let mut options = if self.level == 0 {
            Options::unoptimised()
        } else {
            Options::default()
        };
        for pass in &self.without {
            options = options.without(pass)?;
        }
        Ok(options)
    }
}

fn names(others: &[&'static str]) -> PossibleValuesParser {
    let passes = passes()
        .iter()
        .map(|pass| PossibleValue::new(pass.name()).help(pass.summary()));
    PossibleValuesParser::new(others.iter().map(PossibleValue::new).chain(passes))
}

impl Arguments {
    fn options(&self) -> Result<Options> {
        let mut options = self.optimisation.options()?;
        for stage in self.emit.iter().filter(|&stage| stage != GCC) {
            options = options.dumping(stage)?;
        }
        Ok(if self.check_passes {
            options.checking()
        } else {
            options
        })
    }
}

pub(crate) fn execute(arguments: Arguments) -> Result<ExitCode> {
    let file = files::read(&arguments.file)?;
    if let Some(Language::Gcc | Language::GhostAssembly | Language::Ghc) = Language::of(&file.name)
    {
        bail!("{} is assembly; `lman asm` assembles it", file.name);
    }
    let build = load::compile(file, &Disk, &arguments.options()?)?;
    let mut sections: Vec<_> = build
        .dumps()
        .map(|(stage, text)| format!("; {stage}\n{text}"))
        .collect();
    if arguments.emit.iter().any(|stage| stage == GCC) {
        sections.push(build.text());
    }
    if let Some(path) = &arguments.source_map {
        files::write(path, build.source_map().to_json() + "\n")?;
    }
    match &arguments.output {
        Some(path) => files::write(path, sections.join("\n"))?,
        None => terminal::print(sections.join("\n"))?,
    }
    Ok(ExitCode::SUCCESS)
}
