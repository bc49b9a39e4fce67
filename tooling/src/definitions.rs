//! `-D NAME=VALUE`: gives other values to the integer constants of programs.
//!
//! The value is written into the source text in place of the constant's own. So the program is
//! checked and optimised just as if the user had edited it.

use std::fmt::{self, Display};
use std::path::Path;
use std::str::FromStr;

use anyhow::{Result, bail};
use lambdaman_compiler::{Constant, FileId, SourceFile, Sources};

use crate::source::ProgramSource;

/// An error lists at most this many of the constants that there are.
const MAX_LISTED: usize = 30;

/// `NAME`, or `FILE:NAME` where several files have that constant.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ConstantName {
    file: Option<String>,
    name: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Definition {
    pub name: ConstantName,
    pub value: i32,
}

impl FromStr for ConstantName {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        // A Lisp name may have a colon too, but a file's name has a dot before it.
        let (file, name) = match text.trim().rsplit_once(':') {
            Some((file, name)) if file.contains('.') => (Some(file.into()), name),
            _ => (None, text.trim()),
        };
        match name.is_empty() {
            true => Err("the name is missing".into()),
            false => Ok(Self {
                file,
                name: name.into(),
            }),
        }
    }
}

impl FromStr for Definition {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, value) = text
            .rsplit_once('=')
            .ok_or("write NAME=VALUE, as in depth=8")?;
        let (name, value) = (name.parse()?, parse_integer(value)?);
        Ok(Self { name, value })
    }
}

pub(crate) fn parse_integer(text: &str) -> Result<i32, String> {
    let parsed = match text.trim().strip_prefix("0x") {
        Some(digits) => i32::from_str_radix(digits, 16),
        None => text.trim().parse(),
    };
    parsed.map_err(|_| format!("`{text}` is not an integer of 32 bits"))
}

impl Display for ConstantName {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.file {
            Some(file) => write!(out, "{file}:{}", self.name),
            None => out.write_str(&self.name),
        }
    }
}

impl Display for Definition {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}={}", self.name, self.value)
    }
}

impl ConstantName {
    fn matches(&self, constant: &Constant, sources: &Sources) -> bool {
        let own_file = Path::new(sources.name(constant.expression.file()));
        let is_in_file = |file: &String| own_file.ends_with(file.trim_start_matches("./"));
        constant.name == self.name && self.file.as_ref().is_none_or(is_in_file)
    }
}

/// The constants of all the programs that one command builds.
pub struct Constants(Vec<Result<(Sources, Vec<Constant>)>>);

impl Constants {
    pub fn of<'a>(programs: impl IntoIterator<Item = &'a ProgramSource>) -> Self {
        Self(
            programs
                .into_iter()
                .map(|program| program.read(lambdaman_compiler::constants))
                .collect(),
        )
    }

    fn all(&self) -> impl Iterator<Item = (&Sources, &Constant)> {
        let lists = self.0.iter().flatten();
        lists.flat_map(|(sources, list)| list.iter().map(move |constant| (sources, constant)))
    }

    pub fn has(&self, name: &ConstantName) -> bool {
        self.all()
            .any(|(sources, constant)| name.matches(constant, sources))
    }

    /// The present value of each name. It is an error if one is unknown or ambiguous.
    pub fn values<'a>(self, names: impl IntoIterator<Item = &'a ConstantName>) -> Result<Vec<i64>> {
        let names = Vec::from_iter(names);
        if let Some(unknown) = names.iter().find(|name| !self.has(name)) {
            let known = self.listed();
            // The name may well be in a program that has errors.
            self.0.into_iter().try_for_each(|listed| listed.map(drop))?;
            bail!("there is no integer constant `{unknown}`; {known}");
        }
        names.into_iter().map(|name| self.value(name)).collect()
    }

    /// Programs that share a file share its constants.
    fn value(&self, name: &ConstantName) -> Result<i64> {
        let mut found = Vec::new();
        for (sources, constant) in self
            .all()
            .filter(|(sources, own)| name.matches(own, sources))
        {
            let file = constant.expression.file();
            found.push((sources.name(file), sources.text(file), constant.value));
        }
        found.sort_unstable();
        found.dedup_by_key(|&mut (file, text, _)| (file, text));
        let [(_, _, value)] = found[..] else {
            let choices = found
                .iter()
                .map(|(file, ..)| format!("{file}:{}", name.name));
            bail!(
                "`{name}` is ambiguous; write {}",
                Vec::from_iter(choices).join(" or ")
            );
        };
        Ok(value)
    }

    /// Says which constants there are.
    pub fn listed(&self) -> String {
        let mut names = Vec::from_iter(self.all().map(|(_, constant)| &*constant.name));
        names.sort_unstable();
        names.dedup();
        let more = if names.len() > MAX_LISTED {
            " and more"
        } else {
            ""
        };
        names.truncate(MAX_LISTED);
        match names.is_empty() {
            true => "there are no top-level names for integers at all".into(),
            false => format!("the constants are {}{more}", names.join(", ")),
        }
    }
}

/// Applies the definitions, each to the one constant that it names among all the programs.
pub fn define<'a>(
    programs: impl IntoIterator<Item = &'a mut ProgramSource>,
    definitions: &[Definition],
) -> Result<()> {
    if !definitions.is_empty() {
        let programs = Vec::from_iter(programs);
        let constants = Constants::of(programs.iter().map(|program| &**program));
        constants.values(definitions.iter().map(|definition| &definition.name))?;
        programs
            .into_iter()
            .for_each(|program| replace(program, definitions));
    }
    Ok(())
}

/// One new value may change another constant, or which branch of an assembler's `.if` defines it.
/// So the constants are listed again until all have the right value. Errors are left to the build.
pub(crate) fn replace(program: &mut ProgramSource, definitions: &[Definition]) {
    for _ in definitions {
        let Ok((sources, constants)) = program.read(lambdaman_compiler::constants) else {
            return;
        };
        let edits = constants.iter().filter_map(|constant| {
            let is_named = |definition: &&Definition| definition.name.matches(constant, &sources);
            let value = definitions.iter().rfind(is_named)?.value;
            (i64::from(value) != constant.value).then_some((constant.expression, value))
        });
        let mut edits = Vec::from_iter(edits);
        if edits.is_empty() {
            return;
        }
        edits.sort_unstable();
        edits.dedup_by_key(|(span, _)| *span);
        for edits in edits.chunk_by(|(one, _), (other, _)| one.file() == other.file()) {
            let mut file = copy_of(edits[0].0.file(), &sources);
            for (span, value) in edits.iter().rev() {
                // The blank keeps the number apart from a name, as in `(define n(+ 1 2))`.
                let is_apart = file.text[..span.bytes().start].ends_with([' ', '=', '(']);
                let blank = if is_apart { "" } else { " " };
                file.text
                    .replace_range(span.bytes(), &format!("{blank}{value}"));
            }
            program.edit(file);
        }
    }
}

fn copy_of(file: FileId, sources: &Sources) -> SourceFile {
    SourceFile {
        name: sources.name(file).into(),
        text: sources.text(file).into(),
    }
}
