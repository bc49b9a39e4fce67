//! `.zip` and `.tar.gz` archives. They are unpacked in memory only, so a path in one can do no harm.

use std::collections::BTreeMap;
use std::io::{Cursor, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use flate2::Compression;
use flate2::bufread::GzDecoder;
use flate2::write::GzEncoder;
use lambdaman_compiler::SourceFile;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use super::decode::decode;
use super::loader::{FileSystem, normalise};

const MAX_UNPACKED_BYTES: u64 = 128 << 20;

/// What each member counts for besides its contents, so that empty ones have a limit too.
const MEMBER_OVERHEAD_BYTES: u64 = 512;

/// The most path components that are visited to resolve one path, since links may form a cycle.
const MAX_RESOLUTION_STEPS: usize = 256;

const GZIP_MAGIC: &[u8] = &[0x1f, 0x8b];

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

    /// An archive of these members. It holds no times, so the same contents give the same bytes.
    pub(crate) fn pack(self, members: &BTreeMap<String, Member>) -> Result<Vec<u8>> {
        match self {
            Self::Zip => zip(members),
            Self::TarGz => tar_gz(members),
        }
    }

    pub(super) fn of_contents(bytes: &[u8]) -> Option<Self> {
        match bytes {
            [b'P', b'K', ..=8, ..] => Some(Self::Zip),
            _ if bytes.starts_with(GZIP_MAGIC) => Some(Self::TarGz),
            _ => None,
        }
    }
}

/// What is packed under one path.
pub(crate) enum Member {
    File(String),
    /// The target, relative to the link's folder.
    Symlink(String),
}

fn zip(members: &BTreeMap<String, Member>) -> Result<Vec<u8>> {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    let options = SimpleFileOptions::default();
    for (path, member) in members {
        match member {
            Member::File(text) => {
                writer.start_file(path, options)?;
                writer.write_all(text.as_bytes())?;
            }
            Member::Symlink(target) => writer.add_symlink(path, target, options)?,
        }
    }
    Ok(writer.finish()?.into_inner())
}

fn tar_gz(members: &BTreeMap<String, Member>) -> Result<Vec<u8>> {
    let mut builder = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::default()));
    for (path, member) in members {
        let mut header = tar::Header::new_gnu();
        header.set_mode(0o644);
        match member {
            Member::File(text) => {
                header.set_entry_type(tar::EntryType::Regular);
                header.set_size(text.len() as u64);
                builder.append_data(&mut header, path, text.as_bytes())?;
            }
            Member::Symlink(target) => {
                header.set_entry_type(tar::EntryType::Symlink);
                header.set_size(0);
                builder.append_link(&mut header, path, target)?;
            }
        }
    }
    Ok(builder.into_inner()?.finish()?)
}

/// An archive that has been read.
#[derive(Default)]
pub(crate) struct Archive {
    /// Each plain file's contents, or why it cannot be unpacked. That matters only if it is needed.
    files: BTreeMap<PathBuf, Result<Vec<u8>, String>>,
    /// Each symbolic link's target, relative to the link's folder.
    symlinks: BTreeMap<PathBuf, PathBuf>,
    /// How much more may be unpacked.
    bytes_left: u64,
}

impl Archive {
    /// Reads an archive, going by its contents and not by its name.
    pub(super) fn unpack(bytes: &[u8]) -> Result<Self> {
        let mut archive = Self {
            bytes_left: MAX_UNPACKED_BYTES,
            ..Self::default()
        };
        match ArchiveFormat::of_contents(bytes) {
            Some(ArchiveFormat::Zip) => archive.unzip(bytes)?,
            Some(ArchiveFormat::TarGz) => archive.untar(&gunzip(bytes)?)?,
            None if bytes.get(257..262) == Some(b"ustar") => archive.untar(bytes)?,
            None => bail!("it is no .zip or .tar.gz archive"),
        }
        Ok(archive)
    }

    /// The paths of the plain files, and of the links that lead to one.
    pub(crate) fn paths(&self) -> impl Iterator<Item = &Path> {
        let links = self.symlinks.keys();
        let links = links.filter(|link| self.canonical(link).is_some());
        self.files.keys().chain(links).map(PathBuf::as_path)
    }

    /// The file at one of the [`paths`](Self::paths).
    pub(crate) fn text(&self, path: &Path) -> Result<SourceFile> {
        let name = path.display().to_string();
        let text = (self.read_text(path))
            .map_err(|cause| anyhow!("cannot unpack {name}: {cause}"))?
            .with_context(|| format!("there is no {name}"))?;
        Ok(SourceFile { name, text })
    }

    fn resolve(&self, path: &Path, steps_left: &mut usize) -> Option<PathBuf> {
        let mut resolved = PathBuf::new();
        for component in path.components() {
            *steps_left = steps_left.checked_sub(1)?;
            resolved = normalise(&resolved.join(component), |_| false);
            if let Some(target) = self.symlinks.get(&resolved) {
                resolved = self.resolve(&resolved.with_file_name(target), steps_left)?;
            }
        }
        Some(resolved)
    }
}

impl FileSystem for Archive {
    fn read_text(&self, path: &Path) -> Result<Option<String>, String> {
        let contents = self.canonical(path).map(|path| self.files[&path].as_ref());
        Ok(contents.transpose()?.map(|bytes| decode(bytes)))
    }

    fn canonical(&self, path: &Path) -> Option<PathBuf> {
        let mut steps_left = MAX_RESOLUTION_STEPS;
        self.resolve(path, &mut steps_left)
            .filter(|path| self.files.contains_key(path))
    }

    fn is_symlink(&self, path: &Path) -> bool {
        self.symlinks.contains_key(path)
    }
}

/// A member's path. Some Windows tools separate its parts with backslashes.
fn member_path(name: &[u8]) -> PathBuf {
    let name = String::from_utf8_lossy(name).replace('\\', "/");
    normalise(Path::new(&name), |_| false)
}

/// Decompresses gzip members that follow each other. Like `gzip`, it ignores what comes after the
/// last, such as the zeros with which `bsdtar` fills its last block.
fn gunzip(mut bytes: &[u8]) -> Result<Vec<u8>> {
    let mut unpacked = Vec::new();
    while bytes.starts_with(GZIP_MAGIC) {
        let limit = MAX_UNPACKED_BYTES + 1 - unpacked.len() as u64;
        let mut member = GzDecoder::new(&mut bytes).take(limit);
        member.read_to_end(&mut unpacked)?;
        ensure!(member.limit() > 0, too_large());
    }
    Ok(unpacked)
}

impl Archive {
    fn unzip(&mut self, bytes: &[u8]) -> Result<()> {
        let mut zip = ZipArchive::new(Cursor::new(bytes))?;
        for index in 0..zip.len() {
            let header = zip.by_index_raw(index)?;
            let path = member_path(header.name().as_bytes());
            let (is_file, is_symlink) = (header.is_file(), header.is_symlink());
            drop(header);
            let contents = match zip.by_index(index) {
                Ok(member) => self.read(member)?,
                Err(error) => Err(error.to_string()),
            };
            if is_symlink && let Ok(target) = &contents {
                self.add_symlink(path, target);
            } else if is_file {
                self.files.insert(path, contents);
            }
        }
        Ok(())
    }

    fn untar(&mut self, bytes: &[u8]) -> Result<()> {
        for member in tar::Archive::new(bytes).entries()? {
            let member = member?;
            let path = member_path(&member.path_bytes());
            let target = member.link_name_bytes().unwrap_or_default().into_owned();
            let kind = member.header().entry_type();
            if kind.is_symlink() {
                self.add_symlink(path, &target);
            } else if kind.is_hard_link() {
                if let Some(Ok(original)) = self.files.get(&member_path(&target)).cloned() {
                    let copy = self.read(&original[..])?;
                    self.files.insert(path, copy);
                }
            } else if kind.is_file() || kind.is_contiguous() || kind.is_gnu_sparse() {
                let contents = self.read(member)?;
                self.files.insert(path, contents);
            }
        }
        Ok(())
    }

    fn add_symlink(&mut self, path: PathBuf, target: &[u8]) {
        let target = String::from_utf8_lossy(target).into_owned();
        self.symlinks.insert(path, target.into());
    }

    /// A member's contents, or why they cannot be read. Fails if they pass the archive's limit.
    fn read(&mut self, member: impl Read) -> Result<Result<Vec<u8>, String>> {
        let mut contents = Vec::new();
        let read = member.take(self.bytes_left).read_to_end(&mut contents);
        let size = contents.len() as u64 + MEMBER_OVERHEAD_BYTES;
        self.bytes_left = self.bytes_left.checked_sub(size).with_context(too_large)?;
        Ok(read.map(|_| contents).map_err(|error| error.to_string()))
    }
}

fn too_large() -> String {
    let limit = MAX_UNPACKED_BYTES >> 20;
    format!("it unpacks to more than the limit of {limit} MiB")
}
