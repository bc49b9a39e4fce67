//! `.zip` and `.tar.gz` archives. They are unpacked in memory only, so a path in one can do no harm.

use std::collections::BTreeMap;
use std::io::{Cursor, Read, Write};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use flate2::Compression;
use flate2::read::MultiGzDecoder;
use flate2::write::GzEncoder;
use lambdaman_compiler::{Loader, SourceFile};
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use super::decode::decode;
use super::input::{MAX_BYTES, name_beside, read_bytes};

const MAX_UNPACKED_BYTES: u64 = 128 << 20;

/// What each member counts for besides its contents, so that empty ones have a limit too.
const BYTES_FOR_A_MEMBER: u64 = 512;

/// Links may form a ring.
const MAX_LINKS_IN_A_ROW: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ArchiveFormat {
    Zip,
    TarGz,
}

impl ArchiveFormat {
    /// The format that a file's name asks for, and the name without its extension.
    pub(crate) fn of(name: &str) -> Option<(Self, &str)> {
        let lower = name.to_ascii_lowercase();
        [
            (Self::Zip, ".zip"),
            (Self::TarGz, ".tar.gz"),
            (Self::TarGz, ".tgz"),
        ]
        .into_iter()
        .find_map(|(format, ending)| Some((format, &name[..lower.strip_suffix(ending)?.len()])))
    }

    pub(super) fn of_contents(bytes: &[u8]) -> Option<Self> {
        match bytes {
            [b'P', b'K', ..=8, ..] => Some(Self::Zip),
            [0x1f, 0x8b, ..] => Some(Self::TarGz),
            _ => None,
        }
    }
}

/// Plain files by their paths, which have `/` between their parts.
#[derive(Default)]
pub(crate) struct Archive(BTreeMap<String, Vec<u8>>);

impl Archive {
    /// Reads an archive, going by its contents and not by its name.
    pub(crate) fn read(path: &Path) -> Result<Self> {
        let bytes = read_bytes(path, MAX_BYTES)?;
        Self::unpack(&bytes).with_context(|| format!("cannot read {}", path.display()))
    }

    fn unpack(bytes: &[u8]) -> Result<Self> {
        let mut unpacker = Unpacker {
            archive: Self::default(),
            links: BTreeMap::new(),
            room: MAX_UNPACKED_BYTES,
        };
        match ArchiveFormat::of_contents(bytes) {
            Some(ArchiveFormat::Zip) => unpacker.unzip(bytes)?,
            Some(ArchiveFormat::TarGz) => unpacker.untar(MultiGzDecoder::new(bytes))?,
            None if bytes.get(257..262) == Some(b"ustar") => unpacker.untar(bytes)?,
            None => bail!("it is no .zip or .tar.gz archive"),
        }
        unpacker.follow_links()?;
        Ok(unpacker.archive)
    }

    pub(crate) fn add(&mut self, path: &str, contents: impl Into<Vec<u8>>) {
        self.0.insert(tidy(path), contents.into());
    }

    pub(crate) fn paths(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    pub(crate) fn text(&self, path: &str) -> Option<SourceFile> {
        Some(SourceFile {
            text: decode(self.0.get(path)?),
            name: path.into(),
        })
    }

    /// The archive as a file. It holds no times, so the same contents give the same bytes.
    pub(crate) fn pack(&self, format: ArchiveFormat) -> Result<Vec<u8>> {
        match format {
            ArchiveFormat::Zip => self.zip(),
            ArchiveFormat::TarGz => self.tar(),
        }
    }

    fn zip(&self) -> Result<Vec<u8>> {
        let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
        for (path, contents) in &self.0 {
            writer.start_file(path, SimpleFileOptions::default())?;
            writer.write_all(contents)?;
        }
        Ok(writer.finish()?.into_inner())
    }

    fn tar(&self) -> Result<Vec<u8>> {
        let mut builder = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::default()));
        for (path, contents) in &self.0 {
            let mut header = tar::Header::new_gnu();
            header.set_entry_type(tar::EntryType::Regular);
            header.set_size(contents.len() as u64);
            header.set_mode(0o644);
            builder.append_data(&mut header, path, &contents[..])?;
        }
        Ok(builder.into_inner()?.finish()?)
    }
}

fn tidy(path: &str) -> String {
    name_beside("", &path.replace('\\', "/"))
}

impl Loader for Archive {
    fn load(&self, beside: &str, path: &str) -> Result<Option<SourceFile>, String> {
        Ok(self.text(&name_beside(beside, path)))
    }
}

struct Unpacker {
    archive: Archive,
    /// The path to which each link leads.
    links: BTreeMap<String, String>,
    /// How many more bytes may be unpacked.
    room: u64,
}

impl Unpacker {
    fn unzip(&mut self, bytes: &[u8]) -> Result<()> {
        let mut zip = ZipArchive::new(Cursor::new(bytes))?;
        for index in 0..zip.len() {
            let member = zip.by_index(index)?;
            let path = tidy(member.name());
            if member.is_symlink() {
                let target = String::from_utf8_lossy(&self.take(member)?).into_owned();
                self.links.insert(path.clone(), name_beside(&path, &target));
            } else if member.is_file() {
                self.add(&path, member)?;
            }
        }
        Ok(())
    }

    fn untar(&mut self, stream: impl Read) -> Result<()> {
        // Long names and skipped members are unpacked too, so the stream needs a limit of its own.
        let mut stream = stream.take(MAX_UNPACKED_BYTES + 1);
        let unpacked = tar::Archive::new(&mut stream)
            .entries()?
            .try_for_each(|member| self.add_from_tar(member?));
        // The checksum comes after the last member.
        let checked = std::io::copy(&mut stream, &mut std::io::sink());
        ensure!(stream.limit() > 0, too_large());
        unpacked?;
        checked?;
        Ok(())
    }

    fn add_from_tar(&mut self, member: tar::Entry<impl Read>) -> Result<()> {
        let path = tidy(&String::from_utf8_lossy(&member.path_bytes()));
        let target = member.link_name_bytes().unwrap_or_default();
        let target = String::from_utf8_lossy(&target).into_owned();
        let target = match member.header().entry_type() {
            tar::EntryType::Regular => return self.add(&path, member),
            tar::EntryType::Link => tidy(&target),
            tar::EntryType::Symlink => name_beside(&path, &target),
            _ => return Ok(()),
        };
        self.links.insert(path, target);
        Ok(())
    }

    /// Turns each link to a file of the archive into a copy of that file.
    fn follow_links(&mut self) -> Result<()> {
        let links = std::mem::take(&mut self.links);
        for (path, target) in &links {
            let chain = std::iter::successors(Some(target), |target| links.get(*target));
            let mut chain = chain.take(MAX_LINKS_IN_A_ROW);
            if let Some(contents) = chain.find_map(|target| self.archive.0.get(target).cloned()) {
                self.add(path, &contents[..])?;
            }
        }
        Ok(())
    }

    fn add(&mut self, path: &str, member: impl Read) -> Result<()> {
        let contents = self.take(member)?;
        self.archive.add(path, contents);
        Ok(())
    }

    /// A member's contents, if there is room for them.
    fn take(&mut self, member: impl Read) -> Result<Vec<u8>> {
        let mut contents = Vec::new();
        member.take(self.room).read_to_end(&mut contents)?;
        let size = contents.len() as u64 + BYTES_FOR_A_MEMBER;
        self.room = self.room.checked_sub(size).with_context(too_large)?;
        Ok(contents)
    }
}

fn too_large() -> String {
    format!(
        "it unpacks to more than the limit of {} MiB",
        MAX_UNPACKED_BYTES >> 20
    )
}
