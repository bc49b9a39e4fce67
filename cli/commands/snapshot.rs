//! `lman snapshot`: a project's generated code and its tests' cycles, kept in files.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use lambdaman_compiler::{Language, Options, Translation};
use lambdaman_tooling::program::translate;
use lambdaman_tooling::source::ProgramSource;
use lambdaman_tooling::testing::{DEFAULT_MAX_CYCLES, Tester};
use lambdaman_tooling::text::{counted, printable};
use similar::{Algorithm, TextDiff};

use super::build::{LABELLED, dump};
use super::test;
use crate::files::{self, MANIFEST, Project, SourceSet, load};
use crate::options::{Definitions, Optimisation};
use crate::terminal::{self, usage_error};

/// The first line of each file is this, and then the version.
const HEADER: &str = "; lman snapshot ";
const VERSION: &str = "1";

/// After this long, the search for the shortest difference settles for a longer one.
const DIFF_TIME: Duration = Duration::from_secs(5);

/// The text of each snapshot after its header, by the name of its file.
type Snapshots = BTreeMap<String, String>;

/// Compare the project's code, ghost listings and test cycles with those kept in its snapshots folder
#[derive(clap::Args)]
#[command(after_help = "\
The first run writes the files. Later runs show what has changed, and exit with status 1 if anything has.

Examples:
  lman snapshot
  lman snapshot --update")]
pub(crate) struct Arguments {
    /// Accept the changes
    #[arg(long)]
    update: bool,
    #[command(flatten)]
    optimisation: Optimisation,
    #[command(flatten)]
    definitions: Definitions,
}

pub(crate) fn execute(arguments: Arguments) -> Result<ExitCode> {
    let message =
        format!("snapshots need a project: a folder with {MANIFEST}, as `lman new` makes");
    let root = Project::find_root().ok_or_else(|| usage_error(message))?;
    // Snapshots name the source files, and those names must not depend on where the command is run.
    std::env::set_current_dir(Path::new(".").join(root))?;
    let project = Project::open(Path::new(""))?;
    let (new, old) = (take(&project, &arguments)?, read(&project.snapshots)?);
    let names = old
        .keys()
        .filter(|name| !new.contains_key(*name))
        .chain(new.keys());
    let changed = Vec::from_iter(names.filter(|name| old.get(*name) != new.get(*name)));
    let (count, folder) = (
        counted(changed.len() as u64, "snapshot"),
        &project.snapshots,
    );
    if changed.is_empty() {
        terminal::note(format_args!(
            "{} unchanged",
            counted(new.len() as u64, "snapshot")
        ));
    } else if arguments.update || old.is_empty() {
        write(folder, &changed, &old, &new)?;
        terminal::note(format_args!(
            "{count} updated in {}",
            printable(&folder.to_string_lossy())
        ));
    } else {
        for name in changed {
            let [old, new] = [&old, &new].map(|texts| texts.get(name).map_or("", String::as_str));
            terminal::print(difference(&folder.join(name), old, new))?;
        }
        terminal::note(format_args!(
            "{count} changed; `lman snapshot --update` accepts that"
        ));
        return Ok(ExitCode::FAILURE);
    }
    Ok(ExitCode::SUCCESS)
}

fn take(project: &Project, arguments: &Arguments) -> Result<Snapshots> {
    let options = arguments.optimisation.options()?;
    let (mut bot, mut ghosts) = (load::bot(&project.bot)?, load::team(&project.ghosts)?);
    let mut set = SourceSet::of_project(project)?;
    arguments.definitions.apply(
        [&mut bot]
            .into_iter()
            .chain(&mut ghosts)
            .chain(set.sources_mut()),
    )?;

    let mut snapshots = Snapshots::from([("bot.gcc".into(), code(&bot, Language::Gcc, &options)?)]);
    for (index, ghost) in ghosts.iter().enumerate() {
        snapshots.insert(
            format!("ghost{index}.txt"),
            code(ghost, Language::Ghc, &options)?,
        );
    }
    let tester = Tester {
        filter: "",
        max_cycles: DEFAULT_MAX_CYCLES,
        options,
        colour: false,
        warn: terminal::show_new,
    };
    let mut by_file = BTreeMap::<_, String>::new();
    for member in set.files {
        let source = member.source?;
        let file = source.title.replace('\\', "/");
        tester.run(&source, |result| {
            *by_file.entry(file.clone()).or_default() += &test::result_line(&file, &result);
            Ok(())
        })?;
    }
    snapshots.insert("tests.txt".into(), by_file.into_values().collect());
    Ok(snapshots)
}

/// Labelled code for a compiled program, and a listing for an assembled one.
fn code(source: &ProgramSource, expected: Language, options: &Options) -> Result<String> {
    let options = options.clone().dumping(LABELLED)?;
    Ok(
        match translate(source, expected, &options, &[], terminal::show_new)? {
            (_, Translation::Compiled(build)) => {
                without_runtime(dump(&build, LABELLED).unwrap_or_default())
            }
            (sources, Translation::Gcc(code)) => code.listing(&sources),
            (sources, Translation::Ghost(ghost)) => ghost.code().listing(&sources),
            _ => bail!("{} has no listing", source.title),
        },
    )
}

/// The compiler's own routines are most of a bot's code, and no source of the user's is in them.
fn without_runtime(labelled: &str) -> String {
    let functions = labelled
        .trim_end()
        .split("\n\n")
        .filter(|function| !function.starts_with("runtime."));
    Vec::from_iter(functions).join("\n\n") + "\n"
}

/// The files that start with the header. Any others in the folder are the user's.
fn read(folder: &Path) -> Result<Snapshots> {
    let mut snapshots = Snapshots::new();
    let paths = if folder.exists() {
        files::list(folder)?
    } else {
        Vec::new()
    };
    for path in paths.iter().filter(|path| path.is_file()) {
        // These are not inputs of the build, and may be replaced.
        let bytes =
            std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
        let text = files::decode(&bytes);
        let mut lines = text.lines();
        match lines
            .next()
            .and_then(|line| line.trim_end().strip_prefix(HEADER))
        {
            Some(VERSION) => {
                _ = snapshots.insert(
                    files::file_name(path),
                    lines.map(|line| format!("{line}\n")).collect(),
                )
            }
            Some(other) => bail!(
                "{} has version {other}, and this lman reads version {VERSION}",
                path.display()
            ),
            None => {}
        }
    }
    Ok(snapshots)
}

fn write(folder: &Path, changed: &[&String], old: &Snapshots, new: &Snapshots) -> Result<()> {
    let is_users = |name: &&&String| !old.contains_key(**name) && folder.join(name).exists();
    if let Some(name) = changed.iter().find(is_users) {
        bail!(
            "{} is not a snapshot, so nothing was written",
            folder.join(name).display()
        );
    }
    files::create_folder(folder)?;
    changed.iter().try_for_each(|&name| match new.get(name) {
        Some(text) => files::write(&folder.join(name), format!("{HEADER}{VERSION}\n{text}")),
        None => files::remove(&folder.join(name)),
    })
}

/// A unified diff, in which each hunk is headed by the function that it is in.
fn difference(path: &Path, old: &str, new: &str) -> String {
    let diff = TextDiff::configure()
        .algorithm(Algorithm::Patience)
        .timeout(DIFF_TIME)
        .diff_lines(old, new);
    let (path, lines) = (
        printable(&path.to_string_lossy()),
        Vec::from_iter(old.lines()),
    );
    let mut text = format!("--- {path} (kept)\n+++ {path} (now)\n");
    for hunk in diff.unified_diff().iter_hunks() {
        let start = hunk
            .ops()
            .first()
            .map_or(0, |first| first.old_range().end)
            .min(lines.len());
        // A function's label follows a blank line.
        let function = lines[..start].windows(2).rfind(|pair| pair[0].is_empty());
        let heading = function.map_or(String::new(), |pair| format!(" {}", pair[1]));
        text += &hunk.to_string().replacen('\n', &format!("{heading}\n"), 1);
    }
    text
}
