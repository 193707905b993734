//! Runs the built `warplings` as a user would.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use tempfile::TempDir;
use warplings::toolchain::{Cache, Choice, Toolchain};

/// The command, to be run in the checkout, without colour.
pub fn warplings() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_warplings"));
    command.current_dir(env!("CARGO_MANIFEST_DIR")).env_remove("CLICOLOR_FORCE").env("WARPLINGS_NVCC", "pinned");
    command
}

/// The same command, run by a shell after `preamble`, which can set its limits.
pub fn after(preamble: &str, command: &Command) -> Command {
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", &format!("set -e; {preamble}; exec \"$@\""), "sh"]);
    shell.arg(command.get_program()).args(command.get_args()).current_dir(command.get_current_dir().unwrap());
    for (name, value) in command.get_envs() {
        match value {
            Some(value) => shell.env(name, value),
            None => shell.env_remove(name),
        };
    }
    shell
}

/// The same command on two cores, where no process may take more than 1 GiB or a minute of CPU time.
pub fn capped(command: &Command) -> Command {
    after("ulimit -d 1048576; ulimit -t 60; export RAYON_NUM_THREADS=2", command)
}

/// How a command ended.
#[derive(Debug)]
pub struct Ended {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Ended {
    /// What it printed with `--format json`.
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }

    /// Asserts that it gave no results, this exit code, and one error that holds each of these words.
    #[track_caller]
    pub fn assert_refused(&self, code: i32, words: &[&str]) {
        assert_eq!((self.code, self.stdout.as_str()), (code, ""), "{self:?}");
        assert_eq!(self.stderr.lines().filter(|line| line.starts_with("error:")).count(), 1, "{self:?}");
        assert!(words.iter().all(|word| self.stderr.contains(word)), "wanted {words:?} in {self:?}");
    }
}

/// Runs a command to its end, which must not be a panic or a signal.
pub fn finish(command: &mut Command) -> Ended {
    let output = command.output().expect("warplings starts");
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    let (stdout, stderr) = (text(&output.stdout), text(&output.stderr));
    assert!(!stderr.contains("panicked at"), "{stderr}");
    Ended { code: output.status.code().expect("no signal ends it"), stdout, stderr }
}

/// The pinned compiler, which the first caller installs through `setup`. Call it before any command that compiles.
pub fn toolchain() -> &'static Toolchain {
    static TOOLCHAIN: OnceLock<Toolchain> = OnceLock::new();
    TOOLCHAIN.get_or_init(|| {
        let setup = finish(warplings().args(["setup", "--pinned", "--yes"]));
        assert_eq!(setup.code, 0, "{}", setup.stderr);
        Toolchain::find(Choice::Pinned, &Cache::for_user()).expect("setup installed it")
    })
}

/// A path in the checkout.
pub fn checkout(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The entries of a folder whose names end so, in order.
pub fn files_in(folder: &Path, ending: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap_or_else(|error| panic!("{}: {error}", folder.display()));
    let paths = entries.map(|entry| entry.unwrap().path());
    let mut paths: Vec<_> = paths.filter(|path| path.to_string_lossy().ends_with(ending)).collect();
    paths.sort();
    paths
}

/// A course that holds a copy of one built-in lesson, for a test to edit.
pub struct ScratchCourse(TempDir);

impl ScratchCourse {
    pub fn empty() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn of(lesson: &str) -> Self {
        let course = Self::empty();
        course.write("lessons/course.toml", &format!("version = 1\ntitle = 'A copy'\nlessons = ['{lesson}']\n"));
        let own = [format!("lessons/{lesson}/lesson.toml"), format!("snapshots/{lesson}.snap")].map(|it| checkout(&it));
        for file in files_in(&checkout(&format!("kernels/{lesson}")), "").iter().chain(&own) {
            let path = file.strip_prefix(checkout("")).unwrap();
            course.write(path.to_str().unwrap(), &fs::read_to_string(file).unwrap());
        }
        course
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    pub fn write(&self, path: &str, text: &str) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), text).unwrap();
    }

    /// Replaces the first `from`, which must be there.
    #[track_caller]
    pub fn edit(&self, path: &str, from: &str, to: &str) {
        let text = self.read(path);
        assert!(text.contains(from), "{path} has no `{from}`");
        self.write(path, &text.replacen(from, to, 1));
    }

    /// The command, to be run on this course and in its folder.
    pub fn warplings(&self) -> Command {
        let mut command = warplings();
        command.current_dir(self.0.path()).args(["--course", "."]);
        command
    }
}

/// Asserts that a text holds each of these pieces.
#[track_caller]
pub fn assert_has(text: &str, pieces: &[&str]) {
    assert!(pieces.iter().all(|piece| text.contains(piece)), "wanted {pieces:?} in:\n{text}");
}
