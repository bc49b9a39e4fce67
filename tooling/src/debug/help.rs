//! The names of the debugger's commands, and the text of `help`.

use std::fmt::Write;

use anyhow::{Context, Result};

/// A command's name with its aliases, its arguments, and what it does.
pub(super) struct Usage(&'static [&'static str], &'static str, &'static str);

#[rustfmt::skip]
pub(super) const COMMANDS: &[Usage] = &[
    Usage(&["break", "b"], "[PLACE]...", "Stop at a function, a line, an address, a tick or a death"),
    Usage(&["watch"], "EXPRESSION", "Stop at the first line after its value has changed"),
    Usage(&["delete", "d"], "[NUMBER]...", "Remove these breakpoints, or all"),
    Usage(&["continue", "c"], "[TIMES]", "Run to a breakpoint, a fault or the end"),
    Usage(&["step", "s"], "[TIMES]", "Run to another line, entering calls"),
    Usage(&["next", "n"], "[TIMES]", "Run to another line, passing over calls"),
    Usage(&["stepi", "si"], "[TIMES]", "Run one instruction"),
    Usage(&["nexti", "ni"], "[TIMES]", "Run one instruction, or a whole call"),
    Usage(&["finish"], "", "Run until the selected function returns"),
    Usage(&["move", "m"], "[TIMES]", "Run to the next move of the same player"),
    Usage(&["ghost"], "INDEX", "Run to a ghost's next move"),
    Usage(&["lambdaman", "lambda-man"], "", "Run to Lambda-Man's next move"),
    Usage(&["run", "r"], "", "Start afresh, and run to a breakpoint"),
    Usage(&["start"], "", "Start afresh, and stop at the first line"),
    Usage(&["back"], "[MOVES]", "Go back to the start of the previous move; `back 0` starts this one again"),
    Usage(&["frame", "f"], "[NUMBER]", "Select a level of the backtrace, or show the selected one"),
    Usage(&["up"], "[LEVELS]", "Select the caller"),
    Usage(&["down"], "[LEVELS]", "Select the function that was called"),
    Usage(&["backtrace", "bt", "where", "w"], "[full]", "Show the calls under way; `full` adds all their variables"),
    Usage(&["print", "p"], "[--full] EXPRESSION", "Show a variable, or a ghost's register or byte"),
    Usage(&["info", "i"], "COMMAND", "Show the locals, globals, stacks, frames, registers, memory or breakpoints"),
    Usage(&["list", "l"], "[PLACE]", "Show the source here, or at a place"),
    Usage(&["disassemble"], "[PLACE]", "Show the instructions here, or at a place"),
    Usage(&["board"], "", "Draw the game as this tick began"),
    Usage(&["quit", "q", "exit"], "", "Leave the debugger"),
    Usage(&["help"], "[COMMAND]", "List the commands, or say more about one"),
];

#[rustfmt::skip]
pub(super) const INFO_COMMANDS: &[Usage] = &[
    Usage(&["locals", "args"], "", "The variables of the selected function"),
    Usage(&["globals"], "", "The variables of the whole program"),
    Usage(&["stacks"], "", "Lambda-Man's data stack and control stack"),
    Usage(&["frames"], "", "His current frame and its parents"),
    Usage(&["registers"], "[GHOST]", "The registers of the stopped processor, or of a ghost"),
    Usage(&["memory"], "[GHOST]", "A ghost's data memory"),
    Usage(&["breakpoints"], "", "The breakpoints"),
    Usage(&["help"], "", "This list"),
];

const BREAK_EXAMPLES: &str = "\
Examples:
  break walk             a function, a label or a macro
  break 12               a line of this file
  break bot.lm:12        a line of any file
  break *40              an address
  break tick 5000        the first move on or after a tick
  break death            the last move before he is caught
  break *3 ghost 1       in one ghost alone
  break walk if n < 0    on a condition, with = != < <= > or >=
";

const PRINT_EXAMPLES: &str = "\
Examples:
  print depth
  print (car (cdr world))
  print cadr world       the same
  print grid[y][3]       an element of an array or a list
  print start.x          a field of a record or an object
  print (ghost-position (car ghosts))
  print --full world     do not cut a long value short
  print a                a ghost's register
  print [10]             a byte of its memory
";

impl Usage {
    /// The command with this name or alias, or else the only one with a name that starts so.
    pub(super) fn find(commands: &'static [Self], word: &str) -> Result<&'static Self> {
        let exact = commands.iter().find(|usage| usage.0.contains(&word));
        let is_candidate = |usage: &&Self| usage.0.iter().any(|name| name.starts_with(word));
        let mut candidates = commands.iter().filter(is_candidate);
        let only = candidates.next().filter(|_| candidates.next().is_none());
        let found = exact.or(only);
        found.with_context(|| format!("unrecognized command '{word}'"))
    }

    pub(super) fn name(&self) -> &'static str {
        self.0[0]
    }
}

/// The reply to `help` followed by these words.
pub(super) fn help(words: &[&str]) -> Result<String> {
    let (prefix, usage) = match words {
        [] => return Ok(list(COMMANDS) + "\n`help COMMAND` says more.\n"),
        ["info" | "i", word, ..] => ("info ", Usage::find(INFO_COMMANDS, word)?),
        [word, ..] => ("", Usage::find(COMMANDS, word)?),
    };
    let Usage(names, arguments, summary) = usage;
    let details = match names[0] {
        "break" => BREAK_EXAMPLES.into(),
        "print" => PRINT_EXAMPLES.into(),
        "info" => format!("Commands:\n{}", list(INFO_COMMANDS)),
        _ => String::new(),
    };
    let usage = format!("{prefix}{} {arguments}", names[0]);
    let text = format!("{summary}\n\nUsage: {}\n\n{details}", usage.trim_end());
    Ok(format!("{}\n", text.trim_end()))
}

fn list(commands: &[Usage]) -> String {
    let mut text = String::new();
    for Usage(names, _, summary) in commands {
        let alias = names.get(1).map(|alias| format!(" [alias: {alias}]"));
        let (name, alias) = (names[0], alias.unwrap_or_default());
        _ = writeln!(text, "  {name:<13}{summary}{alias}");
    }
    text
}
