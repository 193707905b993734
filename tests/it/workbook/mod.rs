//! A learner's folder, from `init` to a finished course.

mod commands;
mod progress;
mod second;
pub mod terminal;
mod watch;

use std::fs;
use std::process::Command;

use crate::common::{Ended, ScratchCourse, finish, toolchain, warplings};

const PROGRESS: &str = ".warplings/progress.toml";

/// A workbook whose course has two lessons, `histogram` and its copy `second`.
struct Learner {
    course: ScratchCourse,
}

impl Learner {
    /// A workbook of one built-in lesson, with both of its exercises.
    fn of(lesson: &str) -> Self {
        toolchain();
        let course = ScratchCourse::of(lesson);
        course.edit("lessons/course.toml", "lessons =", "second_exercises = true\nlessons =");
        assert_eq!(finish(course.warplings().arg("init")).code, 0);
        Self { course }
    }

    fn new() -> Self {
        toolchain();
        let course = ScratchCourse::of("histogram");
        course.edit("lessons/course.toml", "'histogram'", "'histogram', 'second'");
        for file in
            ["lessons/NAME/lesson.toml", "kernels/NAME/buggy.cu", "kernels/NAME/fixed.cu", "snapshots/NAME.snap"]
        {
            course.write(&file.replace("NAME", "second"), &course.read(&file.replace("NAME", "histogram")));
        }
        assert_eq!(finish(course.warplings().arg("init")).code, 0);
        Self { course }
    }

    /// Runs in the workbook, which knows its course without `--course`.
    fn command(&self, words: &str) -> Command {
        let mut command = warplings();
        command.current_dir(self.course.path("workbook")).args(words.split(' '));
        command
    }

    fn run(&self, words: &str) -> Ended {
        finish(&mut self.command(words))
    }

    /// What a command prints, given that it ends with this code.
    #[track_caller]
    fn says(&self, code: i32, words: &str) -> String {
        let ended = self.run(words);
        assert_eq!((ended.code, ended.stderr.as_str()), (code, ""), "{ended:?}");
        ended.stdout
    }

    fn stage(&self, name: &str) -> String {
        self.course.read(&format!("kernels/histogram/{name}.cu"))
    }

    fn read(&self, file: &str) -> String {
        self.course.read(&format!("workbook/{file}"))
    }

    fn write(&self, file: &str, text: &str) {
        self.course.write(&format!("workbook/{file}"), text);
    }

    fn remove(&self, file: &str) {
        fs::remove_file(self.course.path("workbook").join(file)).unwrap();
    }

    /// What `list` says of a lesson, between its name and its title.
    #[track_caller]
    fn state(&self, lesson: &str) -> String {
        let list = self.says(0, "list");
        let row = list.lines().find_map(|line| line.split_once(&format!("  {lesson} "))).unwrap().1;
        row.split_whitespace().take_while(|word| !word.starts_with(char::is_uppercase)).collect::<Vec<_>>().join(" ")
    }
}
