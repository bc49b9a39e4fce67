//! Runs `lman` in a scratch folder.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

/// A path within the repository.
pub(crate) fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The entries of a folder, sorted. There must be some.
pub(crate) fn entries(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap();
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    assert!(!paths.is_empty(), "{} is empty", folder.display());
    paths
}

/// A folder that is removed at the end of the test.
pub(crate) struct Scratch(TempDir);

impl Scratch {
    pub(crate) fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// A folder in which `lman new` has been run.
    pub(crate) fn project() -> Self {
        let scratch = Self::new();
        scratch.lman("new .").success();
        scratch
    }

    /// Replaces the first occurrence of a text in a file, which must have it.
    pub(crate) fn replace(&self, name: &str, old: &str, new: &str) -> &Self {
        let text = self.read(name);
        assert!(text.contains(old), "{name} has no {old}");
        self.write(name, text.replacen(old, new, 1))
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Writes a file, and any folders that lead to it.
    pub(crate) fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
        self
    }

    pub(crate) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// `lman` in this folder, with arguments that are separated by blanks. More can be added.
    pub(crate) fn command(&self, arguments: &str) -> Command {
        // `.ci/hosts` gives a program that runs another host's build.
        let program = std::env::var_os("LMAN_UNDER_TEST");
        let mut command = Command::new(program.unwrap_or(env!("CARGO_BIN_EXE_lman").into()));
        command
            .current_dir(&self.0)
            .args(arguments.split_whitespace());
        command
    }

    /// Runs [`command`](Self::command) with this text on standard input.
    pub(crate) fn lman_reading(&self, arguments: &str, input: &str) -> Finished {
        let input = File::open(self.write("input", input).path("input")).unwrap();
        Finished::run(self.command(arguments).stdin(input))
    }

    /// Runs [`command`](Self::command) in one of the folders here.
    pub(crate) fn lman_in(&self, folder: &str, arguments: &str) -> Finished {
        Finished::run(self.command(arguments).current_dir(self.path(folder)))
    }

    /// Makes a named pipe.
    #[cfg(unix)]
    pub(crate) fn make_pipe(&self, name: &str) {
        Finished::run(Command::new("mkfifo").arg(self.path(name))).success();
    }

    /// Runs [`command`](Self::command) as it is.
    pub(crate) fn lman(&self, arguments: &str) -> Finished {
        Finished::run(&mut self.command(arguments))
    }
}

/// What a command left behind.
#[derive(Debug)]
pub(crate) struct Finished {
    pub(crate) status: Option<i32>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Finished {
    pub(crate) fn run(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        Self {
            status: output.status.code(),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        }
    }

    /// Requires exit status 0, and gives standard output.
    #[track_caller]
    pub(crate) fn success(self) -> String {
        assert_eq!(self.status, Some(0), "{self:#?}");
        self.stdout
    }

    /// Requires this exit status, and gives standard error.
    #[track_caller]
    pub(crate) fn failure(self, status: i32) -> String {
        assert_eq!(self.status, Some(status), "{self:#?}");
        self.stderr
    }

    /// Standard output as JSON, whatever the exit status.
    #[track_caller]
    pub(crate) fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:#?}"))
    }
}
