//! `lman doc`: the documentation of a name or a module.

use std::path::{Path, PathBuf};

use anyhow::Result;
use lambdaman_compiler::Language;
use lambdaman_tooling::analysed::Analysed;
use lambdaman_tooling::documentation;

use crate::files::{self, Project, SourceSet};
use crate::terminal;

/// Print the documentation of a function or a module, from the library or your own files
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  lman doc flood-find!
  lman doc queue
  lman doc --typescript > library.d.ts

Your own files are those of the project, or else those in the working folder.")]
pub(crate) struct Arguments {
    /// A function, macro, record, constant, instruction, module or file [default: list the modules]
    name: Option<String>,
    /// Print the library as TypeScript declarations, for editing a bot in JavaScript
    #[arg(long, conflicts_with = "name")]
    typescript: bool,
}

pub(crate) fn execute(arguments: Arguments) -> Result<()> {
    if arguments.typescript {
        return terminal::print(documentation::typescript_declarations());
    }
    let is_source = |path: &Path| {
        Language::of_name(&path.to_string_lossy()).is_some_and(|language| language != Language::Gcc)
    };
    let named = arguments
        .name
        .as_ref()
        .map(PathBuf::from)
        .filter(|path| is_source(path) && path.is_file());
    let set = match (&named, Project::find()?) {
        (Some(path), _) => SourceSet::of(std::slice::from_ref(path))?,
        (None, Some(project)) => SourceSet::of_project(&project)?,
        (None, None) => {
            let mut paths = files::list(Path::new("."))?;
            paths.retain(|path| is_source(path) && path.is_file());
            if paths.is_empty() {
                SourceSet::default()
            } else {
                SourceSet::of(&paths)?
            }
        }
    };
    let mut programs: Vec<Analysed> = Vec::new();
    for source in set
        .files
        .into_iter()
        .filter_map(|member| member.source.ok())
    {
        if programs
            .iter()
            .all(|program| program.module(&source.file.name).is_none())
        {
            programs.push(Analysed::new(source.file, &source.loader));
        }
    }
    let file = programs
        .first()
        .filter(|_| named.is_some())
        .map(|program| program.sources.name(program.root));
    terminal::print(match file.or(arguments.name.as_deref()) {
        Some(name) => documentation::search(&programs, name)?,
        None => documentation::overview(&programs),
    })
}
