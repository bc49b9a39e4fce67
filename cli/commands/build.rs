//! `lman build`: source to GCC text.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use lambdaman_compiler::{Build, Language, Options, compile};

use crate::files::{self, Output, Project, load};
use crate::options::{Definitions, Destination, Optimisation, pass_names};
use crate::terminal::{self, usage_error};

const GCC: &str = "gcc";
const EXPANDED: &str = "expanded";
const REMARKS: &str = "remarks";
pub(super) const LABELLED: &str = "labelled";

/// Compile a program for Lambda-Man to GCC text
#[derive(clap::Args)]
#[command(mut_arg("without", |without| without.help("Switch passes off").hide_possible_values(false)))]
#[command(after_help = "\
Examples:
  lman build bot.lm -o lambdaman.gcc
  lman build bot.lm -O0 -o lambdaman.gcc --source-map
  lman build bot.lm --labels -D depth=4
  lman build search.lm --function flood --remarks
  lman build bot.lm --emit expanded,lowered,inline,optimised --without sink")]
pub(crate) struct Arguments {
    /// The source [default: the project's bot]
    file: Option<PathBuf>,
    #[command(flatten)]
    output: Destination,
    #[command(flatten)]
    optimisation: Optimisation,
    #[command(flatten)]
    definitions: Definitions,
    /// Write the code with labels, names for global slots and source lines, for `lman asm`
    #[arg(long)]
    labels: bool,
    /// Write only this function, with labels; the file need not have a `main`
    #[arg(long, value_name = "NAME", conflicts_with = "source_map")]
    function: Option<String>,
    /// Say on standard error what was and was not inlined, fused or unrolled, and why
    #[arg(long)]
    remarks: bool,
    /// What to write: `gcc`; the source as `expanded`; or the IR as `lowered`, as `optimised`, or
    /// after each run of a pass
    #[arg(long, value_name = "STAGE", value_delimiter = ',', default_value = GCC)]
    #[arg(value_parser = pass_names(&[GCC, EXPANDED, "lowered", "optimised"]), hide_possible_values = true)]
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
        let has_labels = self.labels || self.function.is_some();
        if has_labels && self.emit.iter().any(|stage| stage == GCC) {
            options = options.dumping(LABELLED)?;
        }
        if self.remarks {
            options = options.dumping(REMARKS)?;
        }
        if let Some(function) = &self.function {
            options = options.limited_to(function);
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
    let path = match &arguments.file {
        Some(path) => path.clone(),
        None => Project::instead_of("a FILE")?.bot,
    };
    let (mut source, options) = (load::source(&path, Language::Lisp)?, arguments.options()?);
    let is_source = !source.language(Language::Lisp).is_assembly();
    ensure!(
        is_source,
        "{} is assembly; `lman asm` assembles it",
        source.title
    );
    arguments.definitions.apply([&mut source])?;
    let (sources, build) =
        source.read(|sources, file, loader| compile(sources, file, loader, &options))?;
    terminal::show(&sources, build.warnings());
    match dump(&build, REMARKS) {
        Some("") => terminal::note("there are no remarks"),
        Some(remarks) => terminal::note(remarks.trim_end()),
        None => {}
    }
    let mut sections = stage_sections(&build);
    for stage in arguments.emit.iter().filter(|&stage| stage != GCC) {
        if dump(&build, stage).is_none() {
            let cause = match stage == EXPANDED {
                true => "JavaScript has no macros",
                false => "that pass did not run",
            };
            terminal::warn(format_args!("--emit {stage} gives nothing, since {cause}"));
        }
    }
    if arguments.emit.iter().any(|stage| stage == GCC) {
        sections.push(dump(&build, LABELLED).map_or_else(|| build.text(), String::from));
    } else if arguments.labels {
        terminal::warn("--labels has no effect, since --emit leaves out `gcc`");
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

pub(super) fn dump<'a>(build: &'a Build, stage: &str) -> Option<&'a str> {
    build
        .dumps()
        .find_map(|(own, text)| (own == stage).then_some(text))
}

/// The stages before the code, each under a heading that says which run of its pass it follows.
fn stage_sections(build: &Build) -> Vec<String> {
    let dumps = Vec::from_iter(
        build
            .dumps()
            .filter(|(stage, _)| ![REMARKS, LABELLED].contains(stage)),
    );
    let section = |(index, &(stage, text)): (usize, _)| {
        let count = |dumps: &[(&str, &str)]| dumps.iter().filter(|(own, _)| *own == stage).count();
        match count(&dumps) {
            1 => format!("; {stage}\n{text}"),
            runs => format!(
                "; {stage}\n; after run {} of {runs}\n{text}",
                count(&dumps[..=index])
            ),
        }
    };
    dumps.iter().enumerate().map(section).collect()
}
