//! What the debugger needs from the terminal.

use anyhow::Result;

/// Where the debugger's commands come from, and where its replies go.
pub trait Console {
    /// The next line that is neither blank nor a comment, or `None` at the end of the input.
    fn read_line(&mut self) -> Result<Option<String>>;

    /// Lets an empty line repeat this one.
    fn allow_repeat(&mut self, line: String);

    /// Shows text as it is, so whatever came from the user's files must be printable already.
    fn print(&self, text: &str) -> Result<()>;

    /// Says why a command was not carried out.
    fn report(&mut self, error: &anyhow::Error);

    /// Whether Ctrl-C has been pressed since the latest command.
    fn is_interrupted(&self) -> bool;

    /// Whether nobody reads the replies any more.
    fn is_closed(&self) -> bool;

    fn has_colour(&self) -> bool;
}
