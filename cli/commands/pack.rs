//! `lman pack`: a submission for the contest.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use lambdaman_compiler::Options;
use lambdaman_tooling::program::gcc_text;
use lambdaman_tooling::text::printable;

use crate::files::{self, ArchiveFormat, load};
use crate::terminal::{self, usage_error};

/// Build a bot and its ghosts into an archive, as the contest wanted it
#[derive(clap::Args)]
#[command(after_help = "\
The machine code goes under solution/, and all files that went into it under code/, with a README.

Examples:
  lman pack bot.lm ghost.gasm -o team.zip
  lman pack bot.lm chaser.gasm ambusher.gasm --no-sources -o team.tar.gz")]
pub(crate) struct Arguments {
    /// Lambda-Man's program: .lm, .js or .gcc
    lambdaman: PathBuf,
    /// One to four ghost programs: .gasm or .ghc
    #[arg(value_name = "GHOST", required = true)]
    ghosts: Vec<PathBuf>,
    /// The archive: .zip, .tar.gz or .tgz
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// Leave code/ out
    #[arg(long)]
    no_sources: bool,
}

pub(crate) fn execute(arguments: Arguments) -> Result<ExitCode> {
    let name = files::file_name(&arguments.output);
    let (format, _) = ArchiveFormat::of(&name)
        .ok_or_else(|| usage_error("the archive's name must end in .zip, .tar.gz or .tgz"))?;

    let lambda_man = load::lambda_man(&arguments.lambdaman, &Options::default())?;
    let code = gcc_text(lambda_man.program.instructions());
    let mut members = BTreeMap::from([("solution/lambdaman.gcc".to_owned(), code)]);
    for (index, ghost) in load::ghost_programs(&arguments.ghosts)?.iter().enumerate() {
        members.insert(format!("solution/ghost{index}.ghc"), ghost.to_string());
    }
    if !arguments.no_sources {
        add_sources(&mut members, &arguments)?;
    }
    files::write(&arguments.output, format.pack(&members)?)?;
    let output = printable(&arguments.output.to_string_lossy());
    terminal::note(format_args!("{output} holds:"));
    for path in members.keys() {
        terminal::note(format_args!("  {}", printable(path)));
    }
    Ok(ExitCode::SUCCESS)
}

/// The sources keep their places relative to each other, so that their imports still work.
fn add_sources(members: &mut BTreeMap<String, String>, arguments: &Arguments) -> Result<()> {
    let mut paths = files::files_read();
    paths.retain(|path| path.is_file());
    let holds_all = |folder: &&Path| paths.iter().all(|path| path.starts_with(folder));
    let root = paths
        .first()
        .and_then(|first| first.ancestors().skip(1).find(holds_all));
    let relative = |path: &Path| {
        let canonical = path.canonicalize().unwrap_or(path.into());
        let relative = canonical.strip_prefix(root.unwrap_or(Path::new("")));
        relative
            .unwrap_or(path)
            .to_string_lossy()
            .replace('\\', "/")
    };
    let programs = std::iter::once(&arguments.lambdaman).chain(&arguments.ghosts);
    let programs: Vec<_> = programs.map(|path| relative(path)).collect();
    members.insert("code/README".into(), readme(&programs));
    for path in &paths {
        members.insert(format!("code/{}", relative(path)), files::read(path)?.text);
    }
    Ok(())
}

/// `programs` are the paths under `code/` of Lambda-Man's program and then of the ghosts'.
fn readme(programs: &[String]) -> String {
    let mut text = "This folder holds the sources of the programs in solution/.\n\n".to_owned();
    let ghosts = (0..).map(|index| format!("ghost{index}.ghc"));
    let names = std::iter::once("lambdaman.gcc".to_owned()).chain(ghosts);
    for (name, source) in names.zip(programs) {
        text += &format!("    solution/{name} is built from {}\n", printable(source));
    }
    text + &format!(
        "\nTo build them again with lman {}, run this here:\n\n    lman pack -o entry.zip -- {}\n",
        env!("CARGO_PKG_VERSION"),
        printable(&shell_words::join(programs))
    )
}
