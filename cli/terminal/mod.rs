//! The standard streams, error messages, and full-screen animation.

mod errors;
mod interruption;
mod messages;
mod screen;
mod streams;
mod watch;

pub(crate) use errors::{
    failures_to_show, is_usage_error, refuse_if, render_fault, report, report_arguments, show,
    show_failures, show_fault, show_new, usage_error,
};
pub(crate) use interruption::Interruption;
pub(crate) use messages::{Incoming, read_message, write_message};
pub(crate) use screen::Screen;
pub(crate) use streams::{
    Stdout, has_colour, is_stdout_closed, note, note_styled, print, print_json, print_source,
    print_styled, warn,
};
pub(crate) use watch::Watcher;
