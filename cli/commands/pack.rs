//! `lman pack`: a submission for the contest.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;

use crate::contest::load_ghosts;
use crate::files::{self, Archive, ArchiveFormat};
use crate::load::{LambdaMan, gcc_text};
use crate::terminal::{self, usage_error};

/// Build a bot and its ghosts into an archive, as the contest wanted it
#[derive(clap::Args)]
#[command(after_help = "\
The machine code goes under solution/, and all files that went into it under code/.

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

    let mut archive = Archive::default();
    let lambda_man = LambdaMan::load(&arguments.lambdaman)?;
    archive.add(
        "solution/lambdaman.gcc",
        gcc_text(lambda_man.program.instructions()),
    );
    for (index, ghost) in load_ghosts(&arguments.ghosts)?.iter().enumerate() {
        archive.add(&format!("solution/ghost{index}.ghc"), ghost.to_string());
    }
    if !arguments.no_sources {
        add_sources(&mut archive)?;
    }
    files::write(&arguments.output, archive.pack(format)?)?;
    terminal::note(format_args!("{} holds:", arguments.output.display()));
    archive
        .paths()
        .for_each(|path| terminal::note(format_args!("  {path}")));
    Ok(ExitCode::SUCCESS)
}

/// The sources keep their places relative to each other, so that their imports still work.
fn add_sources(archive: &mut Archive) -> Result<()> {
    let mut paths = files::files_read();
    paths.retain(|path| path.is_file());
    let holds_all = |folder: &&Path| paths.iter().all(|path| path.starts_with(folder));
    let root = paths
        .first()
        .and_then(|first| first.ancestors().skip(1).find(holds_all));
    for path in &paths {
        let relative = path.strip_prefix(root.unwrap_or(Path::new("")))?;
        archive.add(
            &format!("code/{}", relative.display()),
            files::read(path)?.text,
        );
    }
    Ok(())
}
