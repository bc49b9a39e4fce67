//! `lman build`: source to GCC text.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use lambdaman_compiler::{Language, Options, compile};
use lambdaman_tooling::program::with_sources;

use crate::files::{self, Output, load};
use crate::options::{Destination, Optimisation, pass_names};
use crate::terminal::{self, usage_error};

const GCC: &str = "gcc";

/// Compile a program for Lambda-Man to GCC text
#[derive(clap::Args)]
#[command(mut_arg("without", |without| without.help("Switch passes off").hide_possible_values(false)))]
#[command(after_help = "\
Examples:
  lman build bot.lm -o lambdaman.gcc
  lman build bot.lm -O0 -o lambdaman.gcc --source-map
  lman build bot.lm --emit lowered,inline,optimised --without sink")]
pub(crate) struct Arguments {
    /// The source
    file: PathBuf,
    #[command(flatten)]
    output: Destination,
    #[command(flatten)]
    optimisation: Optimisation,
    /// What to write: `gcc`, or the IR as `lowered`, as `optimised`, or after each run of a pass
    #[arg(long, value_name = "STAGE", value_delimiter = ',', default_value = GCC)]
    #[arg(value_parser = pass_names(&[GCC, "lowered", "optimised"]), hide_possible_values = true)]
    emit: Vec<String>,
    /// Also save the source map [default: OUT.map, where the other commands look for it]
    #[arg(long, value_name = "MAP")]
    source_map: Option<Option<PathBuf>>,
    /// Check the IR after each pass, to find one that is at fault
    #[arg(long)]
    check_passes: bool,
}

impl Arguments {
    fn options(&self) -> Result<Options> {
        let mut options = self.optimisation.options()?;
        for stage in self.emit.iter().filter(|&stage| stage != GCC) {
            options = options.dumping(stage)?;
        }
        if self.check_passes {
            options = options.checking();
        }
        Ok(options)
    }

    fn source_map_path(&self) -> Result<Option<PathBuf>> {
        match &self.source_map {
            None => Ok(None),
            Some(Some(path)) if *path == self.output.path => {
                Err(usage_error("the code and its source map need a file each"))
            }
            Some(Some(path)) => Ok(Some(path.clone())),
            Some(None) if files::is_stream(&self.output.path) => Err(usage_error(
                "--source-map needs a file name, unless -o names a plain file",
            )),
            Some(None) => Ok(Some(load::source_map_beside(&self.output.path))),
        }
    }
}

pub(crate) fn execute(arguments: Arguments) -> Result<()> {
    let source_map = arguments.source_map_path()?;
    let file = load::read_program(&arguments.file, Language::Lisp)?;
    let (name, options) = (&file.name, arguments.options()?);
    let is_source = !Language::of(name, &file.text, Language::Lisp).is_assembly();
    ensure!(is_source, "{name} is assembly; `lman asm` assembles it");
    let (sources, build) = with_sources(file, |sources, file| {
        compile(sources, file, &files::loader(), &options)
    })?;
    terminal::show(&sources, build.warnings());
    let mut sections: Vec<_> = build
        .dumps()
        .map(|(stage, text)| format!("; {stage}\n{text}"))
        .collect();
    for stage in arguments.emit.iter().filter(|&stage| stage != GCC) {
        if !build.dumps().any(|(dumped, _)| dumped.contains(stage)) {
            terminal::warn(format_args!(
                "--emit {stage} gives nothing, since that pass did not run"
            ));
        }
    }
    if arguments.emit.iter().any(|stage| stage == GCC) {
        sections.push(build.text());
    }
    // If either file is refused, neither is written.
    let output = Output::create(&arguments.output.path)?;
    let source_map = Output::create_if(source_map.as_deref())?;
    output.finish(sections.join("\n"))?;
    if let Some(source_map) = source_map {
        source_map.finish(build.source_map().to_json(build.instructions()) + "\n")?;
    }
    Ok(())
}
