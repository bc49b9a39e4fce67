//! `lman completions`: a shell's script for the Tab key.

use anyhow::Result;
use clap_complete::Shell;

use crate::terminal;

/// Print the script that makes a shell complete commands and options
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  lman completions bash > ~/.local/share/bash-completion/completions/lman
  lman completions fish > ~/.config/fish/completions/lman.fish
  lman completions zsh > \"${fpath[1]}/_lman\"")]
pub(crate) struct Arguments {
    /// The shell
    shell: Shell,
}

pub(crate) fn execute(arguments: Arguments, mut command: clap::Command) -> Result<()> {
    // The generator panics if it cannot write, so it gets a buffer.
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut command, "lman", &mut script);
    terminal::print_styled(&String::from_utf8(script)?)
}
