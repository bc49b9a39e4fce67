//! Finds the addresses that a function, a line or a label stands for.

use anyhow::{Context, Result, bail};
use lambdaman_compiler::{FileId, Span};
use lambdaman_emulator::gcc::Address;

use super::program::Program;
use crate::symbols::{Frame, Symbols};

/// An instruction, and the level of its inlined calls that was asked for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Site {
    pub(super) address: Address,
    pub(super) level: usize,
}

/// A place that the user has named.
pub(super) struct Location<'a> {
    pub(super) program: Program<'a>,
    /// At least one, in the order of their addresses.
    pub(super) sites: Vec<Site>,
    pub(super) kind: Kind,
}

#[derive(Clone, Copy)]
pub(super) enum Kind {
    Address,
    Name,
    /// The line that was asked for. The sites may be on a later one.
    Line(usize),
}

impl<'a> Location<'a> {
    pub(super) fn at(program: Program<'a>, site: Site) -> Self {
        Self {
            program,
            sites: vec![site],
            kind: Kind::Address,
        }
    }

    pub(super) fn frame(&self, site: Site) -> Frame<'a> {
        self.program.symbols.frames(site.address)[site.level]
    }
}

/// The program and file in which a line number or a name is looked up first.
#[derive(Clone, Copy)]
pub(super) struct LookupScope<'a> {
    pub(super) program: Program<'a>,
    pub(super) file: Option<FileId>,
}

/// Finds `NAME`, `LINE`, `FILE:NAME`, `FILE:LINE` or `*ADDRESS`.
/// The `others` are searched if the current program has none.
pub(super) fn find<'a>(
    text: &str,
    here: LookupScope<'a>,
    others: &[Program<'a>],
) -> Result<Location<'a>> {
    let program = here.program;
    let digits = text.strip_prefix(['*', '@']).filter(|rest| is_number(rest));
    if let Some(digits) = digits {
        let address = digits.parse().ok();
        let address = address.filter(|address| program.addresses().contains(address));
        let count = program.addresses().end;
        let missing = || format!("there is no address {digits} in a program of length {count}");
        let address = address.with_context(missing)?;
        return Ok(Location::at(program, Site { address, level: 0 }));
    }
    if is_number(text) {
        let file = here.file.or_else(|| files(program).first().copied());
        let file = file.context("this program has no lines; give an address, as in *0")?;
        return of_line(program, file, text);
    }
    let mut programs = std::iter::once(program).chain(others.iter().copied());
    let named = |program| of_name(program, None, text);
    if let Some(found) = programs.clone().find_map(named) {
        return Ok(found);
    }
    let Some((path, rest)) = text.rsplit_once(':') else {
        bail!(no_such_function(program, text));
    };
    let holder = programs.find_map(|program| Some((program, file_named(program, path)?)));
    let (program, file) = holder.with_context(|| format!("no code comes from a file `{path}`"))?;
    match is_number(rest) {
        true => of_line(program, file, rest),
        false => of_name(program, Some(file), rest).context(no_such_function(program, rest)),
    }
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn no_such_function(program: Program, name: &str) -> String {
    let map = program.symbols.source_map();
    let mut names = map.into_iter().flat_map(|map| map.names());
    match names.any(|known| known.name == name && known.scope.is_none()) {
        true => format!("`{name}` has no code of its own; with -O0 every function has"),
        false => format!("there is no function or label `{name}` in the code"),
    }
}

fn spans<'a>(program: Program<'a>) -> impl Iterator<Item = Span> + 'a {
    let frames = (program.addresses()).filter_map(move |address| program.source(address));
    frames.flatten().filter_map(|frame| frame.span)
}

/// The files that have code, the main one first.
fn files(program: Program) -> Vec<FileId> {
    let mut files: Vec<_> = spans(program).map(Span::file).collect();
    files.sort();
    files.dedup();
    files
}

/// A file can be named by the last components of its path.
fn file_named(program: Program, path: &str) -> Option<FileId> {
    let name = |file: &FileId| program.symbols.sources().name(*file);
    let is_tail = |file: &FileId| {
        let head = name(file).strip_suffix(path.trim_start_matches("./"));
        head.is_some_and(|head| head.is_empty() || head.ends_with(['/', '\\', ':']))
    };
    files(program).into_iter().find(is_tail)
}

/// A line without code stands for the next that has some.
fn of_line<'a>(program: Program<'a>, file: FileId, digits: &str) -> Result<Location<'a>> {
    let symbols = program.symbols;
    let number = |span: Span| (span.file() == file).then(|| symbols.line(span).number);
    let wanted = digits.parse().unwrap_or(usize::MAX);
    let lines = spans(program).filter_map(number);
    let Some(line) = lines.filter(|&line| line >= wanted).min() else {
        let name = symbols.sources().name(file);
        let advice = match symbols.is_optimised() {
            true => "; with -O0 none is optimised away",
            false => "",
        };
        bail!("{name} has no code on line {digits} or after it{advice}");
    };
    let is_on_line = |frame: &Frame| frame.span.and_then(number) == Some(line);
    let listed = program.statements.map(|all| &all.lines[..]);
    let sites = starts(program, listed, is_on_line);
    anyhow::ensure!(!sites.is_empty(), "nothing leads to line {line}");
    let kind = Kind::Line(wanted);
    Ok(Location {
        program,
        sites,
        kind,
    })
}

fn of_name<'a>(program: Program<'a>, file: Option<FileId>, name: &str) -> Option<Location<'a>> {
    let is_in_file = |frame: &Frame| file.is_none() || frame.span.map(Span::file) == file;
    let mut sites = Vec::new();
    if let Symbols::Listed(listing) = program.symbols {
        let site = |address| Site { address, level: 0 };
        sites.extend(listing.addresses_of(name).map(site));
        sites.sort();
        sites.dedup();
    }
    if sites.is_empty() {
        let is_named = |frame: &Frame| frame.function.name == name && is_in_file(frame);
        let listed = program.statements.map(|all| &all.calls[..]);
        sites = starts(program, listed, is_named);
    }
    let kind = Kind::Name;
    (!sites.is_empty()).then_some(Location {
        program,
        sites,
        kind,
    })
}

/// Where control enters the frames that are wanted. The source map has `listed` all starts of that kind.
fn starts(
    program: Program,
    listed: Option<&[(Address, usize)]>,
    is_wanted: impl Fn(&Frame) -> bool,
) -> Vec<Site> {
    let frames = |address| program.symbols.frames(address);
    if let Some(listed) = listed {
        let sites = listed
            .iter()
            .map(|&(address, level)| Site { address, level });
        let is_start = |site: &Site| frames(site.address).get(site.level).is_some_and(&is_wanted);
        return sites.filter(is_start).collect();
    }
    // Assembly runs in the order in which it was written, so a start follows other code.
    let mut previous = None;
    let start = |address| {
        let mut frames = frames(address);
        let level = frames.iter().position(&is_wanted);
        let copy = level.map(|level| (frames[level].function, frames.split_off(level + 1)));
        let is_new = std::mem::replace(&mut previous, copy) != previous;
        level
            .filter(|_| is_new)
            .map(|level| Site { address, level })
    };
    program.addresses().filter_map(start).collect()
}
