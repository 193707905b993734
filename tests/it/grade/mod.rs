//! Grading, as a teacher does it: submissions of every kind, the platforms' zips, and every output.

mod autograders;
#[cfg(target_os = "linux")]
mod confinement;
mod formats;
mod gradebooks;
mod host_code;
mod layouts;
mod running;
mod submissions;
mod term;

use std::fs;
use std::io::{Cursor, Write};
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;
use zip::write::SimpleFileOptions;

use crate::common::{Ended, ScratchCourse, checkout, finish, toolchain, warplings};

const SEED: &str = "4242";

/// A histogram kernel in which each thread that has a value does this.
fn kernel(body: &str) -> String {
    format!(
        "extern \"C\" __global__ void histogram(const int* values, int n, int* partial, int bins) {{\n    \
             int i = blockIdx.x * blockDim.x + threadIdx.x;\n    \
             int* row = partial + blockIdx.x * bins;\n    \
             if (i >= n) return;\n    \
             {body}\n}}\n"
    )
}

fn good() -> String {
    kernel("atomicAdd(row + values[i], 1);")
}

/// Right only where there is one value: it gets 1 of 10.
fn racy() -> String {
    kernel("row[values[i]]++;")
}

fn stage(lesson: &str, name: &str) -> String {
    fs::read_to_string(checkout(&format!("kernels/{lesson}/{name}.cu"))).unwrap()
}

fn zipped<T: AsRef<[u8]>>(files: &[(&str, T)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        zip.start_file(name, SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes.as_ref()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// The folder that a teacher works in, and their course.
struct Desk {
    folder: TempDir,
    course: ScratchCourse,
}

impl Desk {
    fn new() -> Self {
        toolchain();
        let course = ScratchCourse::of("histogram");
        course.write("lessons/histogram/lesson.toml", include_str!("lesson.toml"));
        let refresh = finish(course.warplings().arg("refresh"));
        assert_eq!(refresh.code, 0, "{refresh:?}");
        Self { folder: tempfile::tempdir().unwrap(), course }
    }

    fn path(&self, path: &str) -> PathBuf {
        self.folder.path().join(path)
    }

    fn put(&self, path: &str, bytes: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), bytes).unwrap();
        self
    }

    fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    /// A command on the built-in course.
    fn command(&self, words: &[&str]) -> Command {
        let mut command = warplings();
        command.current_dir(self.folder.path()).args(words);
        command
    }

    /// A command on the teacher's lesson.
    fn on_lesson(&self, words: &[&str]) -> Command {
        let mut command = self.command(words);
        command.args(["--lesson", "histogram", "--course"]).arg(self.course.path(""));
        command
    }

    /// Grades that lesson at the usual seed.
    fn grade(&self, submissions: &str, flags: &[&str]) -> Ended {
        finish(self.on_lesson(&["grade", submissions, "--input-seed", SEED]).args(flags))
    }

    fn grades(&self, submissions: &str) -> Value {
        let ended = self.grade(submissions, &["--format", "json"]);
        assert_eq!(ended.code, 0, "{ended:?}");
        ended.json()
    }
}

fn items(array: &Value) -> &[Value] {
    array.as_array().unwrap_or_else(|| panic!("{array} is no array"))
}

fn scores(grades: &Value) -> Vec<(&str, Option<u64>)> {
    items(&grades["students"]).iter().map(|it| (it["name"].as_str().unwrap(), it["score"].as_u64())).collect()
}

fn mark<'a>(grades: &'a Value, name: &str) -> &'a Value {
    let student = items(&grades["students"]).iter().find(|student| student["name"] == name);
    &student.unwrap_or_else(|| panic!("no {name} in {:?}", scores(grades)))["marks"][0]
}

/// Asserts a student's score, and that the reason for it holds these words.
#[track_caller]
fn assert_mark(grades: &Value, name: &str, score: Option<u64>, words: &str) {
    let mark = mark(grades, name);
    assert_eq!(mark["score"].as_u64(), score, "{name}: {mark:#}");
    assert!(mark["reason"].as_str().unwrap_or_default().contains(words), "{name}: wanted `{words}` in {mark:#}");
}
