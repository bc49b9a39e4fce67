//! `lman solve`.

mod commands;
#[cfg(unix)]
mod referee;
mod samples;
