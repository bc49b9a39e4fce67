//! Reads `lman.toml`, the file that makes a folder a project.

use std::ops::Range;

use anyhow::Result;
use lambdaman_compiler::{Diagnostic, FileId, Span};
use serde::Deserialize;
use toml::Spanned;

use crate::contest::tuning::Variation;
use crate::program::MAX_GHOST_PROGRAMS;

const VERSION: u64 = 1;

/// A text of the file, with its bytes there.
pub type Text = Spanned<String>;

/// Paths are relative to the file's folder.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Manifest {
    #[serde(default, rename = "version")]
    _version: Option<u64>,
    pub bot: Text,
    #[serde(default)]
    pub ghosts: Vec<Text>,
    #[serde(default)]
    pub maps: Vec<Text>,
    #[serde(default)]
    pub opponents: Vec<Text>,
    /// The files and folders that `test` and `check` leave out.
    #[serde(default)]
    pub exclude: Vec<Text>,
    #[serde(default)]
    vary: Vec<Text>,
    pub snapshots: Option<Text>,
}

/// A later version may have other keys, so the version is read first.
#[derive(Deserialize)]
struct Header {
    version: Option<Spanned<u64>>,
}

impl Manifest {
    pub fn parse(file: FileId, text: &str) -> Result<Self, Vec<Diagnostic>> {
        let error =
            |bytes: Range<usize>, message: &str| Diagnostic::error(Span::new(file, bytes), message);
        let refusal =
            |cause: toml::de::Error| vec![error(cause.span().unwrap_or_default(), cause.message())];
        let header: Header = toml::from_str(text).map_err(refusal)?;
        if let Some(version) = header
            .version
            .filter(|version| *version.get_ref() != VERSION)
        {
            let message = format!("this lman reads only version {VERSION} of lman.toml");
            return Err(vec![error(version.span(), &message)]);
        }
        let manifest: Self = toml::from_str(text).map_err(refusal)?;
        let mut errors = Vec::from_iter(manifest.ghosts.get(MAX_GHOST_PROGRAMS).map(|extra| {
            error(
                extra.span(),
                &format!("a team has at most {MAX_GHOST_PROGRAMS} ghost programs"),
            )
        }));
        for text in &manifest.vary {
            let cause = text.get_ref().parse::<Variation>().err();
            errors.extend(cause.map(|cause| error(text.span(), &cause)));
        }
        if errors.is_empty() {
            Ok(manifest)
        } else {
            Err(errors)
        }
    }

    /// What `tune` varies unless it is told otherwise.
    pub fn variations(&self) -> Vec<Variation> {
        self.vary
            .iter()
            .flat_map(|text| text.get_ref().parse())
            .collect()
    }
}
