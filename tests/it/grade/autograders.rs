//! The Gradescope zip and the GitHub workflow, run by their own scripts.

use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::process::Command;

use serde_json::Value;
use warplings::toolchain::{Cache, PINNED_VERSION};

use super::host_code::source;
use super::{Desk, good, racy};
use crate::common::{after, assert_has, finish};

impl Desk {
    /// Takes the course away, and sets up the zip as Gradescope does.
    fn install_autograder(&self) {
        fs::remove_dir_all(self.course.path("")).unwrap();
        zip::ZipArchive::new(File::open(self.path("autograder.zip")).unwrap())
            .unwrap()
            .extract(self.path("source"))
            .unwrap();
        fs::copy(self.path("source/run_autograder"), self.path("run_autograder")).unwrap();
        // The compiler that the tests have stands in for a second download.
        let pinned = format!("nvcc-{PINNED_VERSION}");
        fs::create_dir(self.path("source/cache")).unwrap();
        symlink(Cache::for_user().folder().join(&pinned), self.path("source/cache").join(&pinned)).unwrap();

        self.run_script("source/setup.sh");
    }

    fn run_script(&self, script: &str) {
        let mut command = Command::new("bash");
        command.arg(script).current_dir(self.path("")).env("AUTOGRADER_ROOT", self.path(""));
        // 768 MB, and the CPU time that half a core has in ten minutes.
        let ended = finish(&mut after("ulimit -d 750000; ulimit -t 300", command.env_remove("WARPLINGS_CACHE")));
        assert_eq!(ended.code, 0, "{ended:?}");
    }

    fn run_autograder(&self) -> Value {
        self.run_script("run_autograder");
        serde_json::from_str(&self.read("results/results.json")).unwrap()
    }
}

#[test]
fn the_gradescope_zip_sets_itself_up_and_grades_within_the_default_limits() {
    let desk = Desk::new();
    desk.course.edit("lessons/histogram/lesson.toml", "fault_free_points = 4", "fault_free_points = 14");
    assert_has(&finish(&mut desk.on_lesson(&["autograder", "gradescope"])).stdout, &["autograder.zip", "20 points"]);
    desk.install_autograder();
    for (source, score) in [(good(), 20), (racy(), 1)] {
        let results = desk.put("submission/week 1/Histogram.cu", source).run_autograder();
        assert_eq!(results["score"], score, "{results:#}");
        assert_has(results["output"].as_str().unwrap(), &[PINNED_VERSION, "input seed"]);
    }
}

#[test]
fn the_gradescope_zip_grades_a_program_in_several_files() {
    let desk = Desk::with_example("equalise");
    assert_has(&desk.on_course(&["autograder", "gradescope", "--lesson", "equalise"]).stdout, &["10 points"]);
    desk.install_autograder();
    desk.put("submission/equalise.cu", source("equalise/fixed.cu"));
    let results = desk.put("submission/stages.cu", source("equalise/fixed/stages.cu")).run_autograder();
    assert_eq!(results["score"], 10, "{results:#}");
}

#[test]
fn the_workflow_grades_a_repository_and_passes_only_full_marks() {
    let desk = Desk::new();
    let make = ["autograder", "github", "--lesson", "histogram", "--git"];
    finish(desk.command(&make).arg("${{ x }}")).assert_refused(2, &["--git"]);
    assert_eq!(finish(desk.command(&make).arg("https://example.org/warplings.git")).code, 0);
    let workflow = desk.read(".github/workflows/grade.yml");
    assert_has(&workflow, &["WARPLINGS_GIT: \"https://example.org/warplings.git\"", PINNED_VERSION]);

    let grade = workflow.split_once("name: Grade\n        run: |\n").unwrap().1.split_once("\n\n").unwrap().0;
    let script = format!("{grade}\n{}", workflow.rsplit_once("run: ").unwrap().1);
    fs::create_dir_all(desk.path("home/.cache/warplings/bin")).unwrap();
    symlink(env!("CARGO_BIN_EXE_warplings"), desk.path("home/.cache/warplings/bin/warplings")).unwrap();
    for (source, code, said) in [(racy(), 1, "    error[data-race]"), (good(), 0, "    class/ada: ")] {
        desk.put("repository/histogram.cu", source).put("summary", "");
        let mut job = Command::new("bash");
        job.args(["-e", "-c", &script]).current_dir(desk.path("repository"));
        job.env("WARPLINGS_CACHE", Cache::for_user().folder()).env("WARPLINGS_NVCC", "pinned");
        job.env("HOME", desk.path("home")).env("RUNNER_TEMP", desk.path("temp"));
        let ended = finish(job.env("GITHUB_REPOSITORY", "class/ada").env("GITHUB_STEP_SUMMARY", desk.path("summary")));
        assert_eq!(ended.code, code, "{ended:?}");
        assert_has(&desk.read("summary"), &[said]);
    }
}
