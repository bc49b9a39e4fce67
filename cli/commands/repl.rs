//! `lman repl`: a prompt that compiles and runs each entry.

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use lambdaman_compiler::{Entry, Options, Session, SourceFile, Sources};
use lambdaman_emulator::gcc::{Engine, Machine};
use lambdaman_tooling::analysed::Analysed;
use lambdaman_tooling::documentation;
use lambdaman_tooling::program::LambdaMan;
use lambdaman_tooling::source::{EditedFiles, ProgramSource};
use lambdaman_tooling::text::counted;
use rustyline::DefaultEditor;
use rustyline::error::ReadlineError;

use crate::files;
use crate::options::{Definitions, Optimisation};
use crate::terminal;

const GREETING: &str =
    "Enter definitions and expressions, or `:doc NAME`. Ctrl-C drops an entry, and Ctrl-D leaves.";
const HISTORY_FILE: &str = ".lman_history";

/// Try the language at a prompt, which prints each value with its cycles
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  lman repl
  lman repl bot.lm -O0
  echo '(+ 1 2)' | lman repl

At a terminal, entries are remembered in ~/.lman_history.")]
pub(crate) struct Arguments {
    /// Files to enter first, whose definitions are then at hand
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Stop an entry after this many cycles
    #[arg(long, value_name = "N", default_value_t = 200_000_000)]
    max_cycles: u64,
    #[command(flatten)]
    optimisation: Optimisation,
    #[command(flatten)]
    definitions: Definitions,
}

struct Repl {
    session: Session,
    sources: Sources,
    /// The entries of the session.
    kept: Vec<SourceFile>,
    loader: EditedFiles,
    options: Options,
    max_cycles: u64,
}

pub(crate) fn execute(arguments: Arguments) -> Result<ExitCode> {
    let mut repl = Repl {
        session: Session::default(),
        sources: Sources::default(),
        kept: Vec::new(),
        loader: EditedFiles::new(files::loader()),
        options: arguments.optimisation.options()?,
        max_cycles: arguments.max_cycles,
    };
    let read = |path: &PathBuf| Ok(ProgramSource::new(files::read(path)?, files::loader()));
    let mut given: Vec<_> = arguments.files.iter().map(read).collect::<Result<_>>()?;
    arguments.definitions.apply(&mut given)?;
    for source in given {
        // Each entry compiles all the earlier ones again, with the same new values.
        repl.loader.edited.extend(source.loader.edited);
        if !repl.enter(source.file)? {
            return Ok(ExitCode::FAILURE);
        }
    }
    let mut prompt = Prompt::open()?;
    for number in (1..).take_while(|_| !terminal::is_stdout_closed()) {
        let Some(text) = prompt.entry()? else { break };
        if let Some(name) = text
            .trim()
            .strip_prefix(":doc")
            .filter(|rest| rest.is_empty() || rest.starts_with(' '))
        {
            repl.describe(name.trim())?;
            continue;
        }
        let name = format!("<entry {number}>");
        repl.enter(SourceFile { name, text })?;
    }
    Ok(ExitCode::SUCCESS)
}

impl Repl {
    /// Says whether the entry was kept.
    fn enter(&mut self, source: SourceFile) -> Result<bool> {
        let file = self.sources.add(source.clone());
        // A copy, so that the library is not added to the session's files again and again.
        let mut sources = self.sources.clone();
        let compiled = (self.session).compile(&mut sources, file, &self.loader, &self.options);
        let Ok(entry) = compiled.inspect_err(|errors| terminal::show(&sources, errors)) else {
            return Ok(false);
        };
        terminal::show(&sources, &entry.warnings);
        let is_kept = self.run(&entry)?;
        if is_kept {
            self.session.keep(file);
            self.kept.push(source);
        }
        Ok(is_kept)
    }

    /// Prints the documentation of a name, from the entries so far, their imports or the library.
    fn describe(&self, name: &str) -> Result<()> {
        let analysed = |file: &SourceFile| Analysed::new(file.clone(), &self.loader);
        let programs = Vec::from_iter(self.kept.iter().rev().map(analysed));
        match documentation::search(&programs, name) {
            _ if name.is_empty() => terminal::print(documentation::overview(&[]))?,
            Ok(text) => terminal::print(text)?,
            Err(error) => _ = terminal::report(&error),
        }
        Ok(())
    }

    fn run(&self, entry: &Entry) -> Result<bool> {
        let code = LambdaMan::of_build("", &entry.build)?;
        let mut machine = Machine::new(&code.program, Engine::Auto);
        // This replays the earlier entries, each of which already ran within the limit.
        let mut outcome = machine.run(&[], Some(self.max_cycles.saturating_mul(100)));
        machine.take_traces();
        code.describe_traces(&mut machine, true);
        if let Ok(Some(closure)) = &outcome.result {
            machine.start_call(closure, &[], Some(self.max_cycles));
            match super::run::finish_printing_traces(&mut machine)? {
                Some(finished) => outcome = finished,
                None => return Ok(true),
            }
        }
        match &outcome.result {
            Ok(Some(value)) if entry.has_value => {
                let (value, cycles) = (
                    entry.value(machine.view(value)),
                    counted(outcome.cycles, "cycle"),
                );
                terminal::print(format_args!("{value}  ; {cycles}\n"))?;
            }
            Ok(_) => {}
            Err(fault) => {
                terminal::show_fault(fault, &machine, &code.symbols());
            }
        }
        Ok(outcome.result.is_ok())
    }
}

/// Reads entries of one or more lines, with editing and history at a terminal.
struct Prompt {
    editor: DefaultEditor,
    history: Option<PathBuf>,
}

impl Prompt {
    fn open() -> Result<Self> {
        let mut editor = DefaultEditor::new().context("cannot open the terminal")?;
        let mut history = None;
        if io::stdin().is_terminal() {
            terminal::note(GREETING);
            history = std::env::home_dir().map(|home| home.join(HISTORY_FILE));
        }
        // The prompt works just as well without a history that cannot be read or written.
        if let Some(path) = &history {
            _ = editor.load_history(path);
        }
        Ok(Self { editor, history })
    }

    /// The next entry, or `None` at the end of the input.
    fn entry(&mut self) -> Result<Option<String>> {
        let mut text = String::new();
        while text.trim().is_empty() || Session::is_unfinished(&text) {
            let prompt = if text.trim().is_empty() { "> " } else { "  " };
            match self.editor.readline(prompt) {
                Ok(line) => text += &format!("{line}\n"),
                Err(ReadlineError::Interrupted) => text.clear(),
                Err(ReadlineError::Eof) if text.trim().is_empty() => return Ok(None),
                Err(ReadlineError::Eof) => break,
                Err(error) => return Err(error).context("cannot read the entry"),
            }
        }
        self.editor.add_history_entry(text.trim())?;
        if let Some(path) = &self.history {
            _ = self.editor.append_history(path);
        }
        Ok(Some(text))
    }
}
