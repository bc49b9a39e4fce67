//! `lman pack`: a submission for the contest.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use lambdaman_compiler::Options;
use lambdaman_tooling::definitions::Definition;
use lambdaman_tooling::program::gcc_text;
use lambdaman_tooling::text::printable;

use crate::files::{self, ArchiveFormat, Member, Project, load};
use crate::options::Definitions;
use crate::terminal::{self, usage_error};

/// Build a bot and its ghosts into an archive, as the contest wanted it
#[derive(clap::Args)]
#[command(after_help = "\
The machine code goes under solution/, and all files that went into it under code/, with a README.

Examples:
  lman pack
  lman pack bot.lm ghost.gasm -o team.zip
  lman pack bot.lm chaser.gasm ambusher.gasm --no-sources -o team.tar.gz")]
pub(crate) struct Arguments {
    /// Lambda-Man's program: .lm, .js or .gcc [default: the project's]
    lambdaman: Option<PathBuf>,
    /// One to four ghost programs: .gasm or .ghc [default: the project's]
    #[arg(value_name = "GHOST")]
    ghosts: Vec<PathBuf>,
    /// The archive: .zip, .tar.gz or .tgz [default: NAME.zip in the project's folder NAME]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    #[command(flatten)]
    definitions: Definitions,
    /// Leave code/ out
    #[arg(long)]
    no_sources: bool,
}

impl Arguments {
    /// Lambda-Man's program, and then the ghosts'.
    fn programs(&self) -> Result<Vec<PathBuf>> {
        let mut programs = Vec::from_iter(self.lambdaman.iter().chain(&self.ghosts).cloned());
        if self.ghosts.is_empty() {
            let project = Project::instead_of("a bot and at least one GHOST")?;
            programs.resize(1, project.bot.clone());
            programs.extend_from_slice(project.require_ghosts()?);
        }
        Ok(programs)
    }

    fn output(&self) -> Result<PathBuf> {
        if let Some(output) = &self.output {
            return Ok(output.clone());
        }
        let root = Project::instead_of("-o OUT")?.root;
        let name = files::file_name(&Path::new(".").join(&root).canonicalize()?);
        Ok(root.join(name + ".zip"))
    }
}

pub(crate) fn execute(arguments: Arguments) -> Result<()> {
    let (programs, output) = (arguments.programs()?, arguments.output()?);
    let name = files::file_name(&output);
    let (format, _) = ArchiveFormat::of(&name)
        .ok_or_else(|| usage_error("the archive's name must end in .zip, .tar.gz or .tgz"))?;

    let definitions = &arguments.definitions.definitions;
    let (lambda_man, ghosts) = load::bot_and_ghosts(
        &programs[0],
        &programs[1..],
        &Options::default(),
        definitions,
    )?;
    let code = gcc_text(lambda_man.program.instructions());
    let mut members = BTreeMap::from([("solution/lambdaman.gcc".to_owned(), Member::File(code))]);
    for (index, ghost) in ghosts.iter().enumerate() {
        let code = Member::File(ghost.program.to_string());
        members.insert(format!("solution/ghost{index}.ghc"), code);
    }
    if !arguments.no_sources {
        add_sources(&mut members, &programs, definitions)?;
    }
    files::write(&output, format.pack(&members)?)?;
    let output = printable(&output.to_string_lossy());
    terminal::note(format_args!("{output} holds:"));
    for path in members.keys() {
        terminal::note(format_args!("  {}", printable(path)));
    }
    Ok(())
}

/// The sources keep their places relative to each other, and so do the symbolic links that lead to
/// them, so that their imports still work. A copy in place of a link would be a second module.
fn add_sources(
    members: &mut BTreeMap<String, Member>,
    programs: &[PathBuf],
    definitions: &[Definition],
) -> Result<()> {
    let mut sources = files::files_read();
    // The manifest may name maps and opponents that are not in the archive.
    sources.retain(|path| path.is_file() && !path.ends_with(files::MANIFEST));
    let links: BTreeMap<_, _> = (files::links_followed().iter())
        .filter_map(|link| Some((in_canonical_folder(link)?, link.canonicalize().ok()?)))
        .collect();
    let all = || sources.iter().chain(links.keys()).chain(links.values());
    let holds_all = |folder: &&Path| all().all(|path| path.starts_with(folder));
    let root = (all().next()).and_then(|first| first.ancestors().skip(1).find(holds_all));
    let relative = |path: &Path| {
        let relative = path.strip_prefix(root.unwrap_or(Path::new("")));
        relative
            .unwrap_or(path)
            .to_string_lossy()
            .replace('\\', "/")
    };
    let program = |path: &PathBuf| {
        let link = in_canonical_folder(path).filter(|link| links.contains_key(link));
        relative(&link.unwrap_or_else(|| path.canonicalize().unwrap_or(path.into())))
    };
    let programs: Vec<_> = programs.iter().map(program).collect();
    members.insert(
        "code/README".into(),
        Member::File(readme(&programs, definitions)),
    );
    for path in &sources {
        let source = Member::File(files::read(path)?.text);
        members.insert(format!("code/{}", relative(path)), source);
    }
    for (link, target) in &links {
        let link = relative(link);
        let to_root = "../".repeat(link.matches('/').count());
        let target = format!("./{to_root}{}", relative(target));
        members.insert(format!("code/{link}"), Member::Symlink(target));
    }
    Ok(())
}

/// Resolves the links in a path, except for its last part.
fn in_canonical_folder(path: &Path) -> Option<PathBuf> {
    let folder = Path::new(".").join(path.parent()?).canonicalize().ok()?;
    Some(folder.join(path.file_name()?))
}

/// `programs` are the paths under `code/` of Lambda-Man's program and then of the ghosts'.
fn readme(programs: &[String], definitions: &[Definition]) -> String {
    let mut text = "This folder holds the sources of the programs in solution/.\n\n".to_owned();
    let ghosts = (0..).map(|index| format!("ghost{index}.ghc"));
    let names = std::iter::once("lambdaman.gcc".to_owned()).chain(ghosts);
    for (name, source) in names.zip(programs) {
        text += &format!("    solution/{name} is built from {}\n", printable(source));
    }
    let flags = definitions
        .iter()
        .map(|definition| format!("-D{definition}"));
    let words = flags.chain(["--".into()]).chain(programs.iter().cloned());
    text + &format!(
        "\nTo build them again with lman {}, run this here:\n\n    lman pack -o entry.zip {}\n",
        env!("CARGO_PKG_VERSION"),
        printable(&shell_words::join(words))
    )
}
