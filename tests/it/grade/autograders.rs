//! The Gradescope zip and the GitHub workflow, run by their own scripts.

use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::process::Command;

use serde_json::Value;
use warplings::toolchain::{Cache, PINNED_VERSION};

use super::{Desk, good, racy};
use crate::common::{after, assert_has, finish};

#[test]
fn the_gradescope_zip_sets_itself_up_and_grades_within_the_default_limits() {
    let desk = Desk::new();
    desk.course.edit("lessons/histogram/lesson.toml", "fault_free_points = 4", "fault_free_points = 14");
    assert_has(&finish(&mut desk.on_lesson(&["autograder", "gradescope"])).stdout, &["autograder.zip", "20 points"]);
    fs::remove_dir_all(desk.course.path("")).unwrap();
    zip::ZipArchive::new(File::open(desk.path("autograder.zip")).unwrap())
        .unwrap()
        .extract(desk.path("source"))
        .unwrap();
    fs::copy(desk.path("source/run_autograder"), desk.path("run_autograder")).unwrap();
    // The compiler that the tests have stands in for a second download.
    let pinned = format!("nvcc-{PINNED_VERSION}");
    fs::create_dir(desk.path("source/cache")).unwrap();
    symlink(Cache::for_user().folder().join(&pinned), desk.path("source/cache").join(&pinned)).unwrap();

    let run = |script: &str| {
        let mut command = Command::new("bash");
        command
            .arg(script)
            .current_dir(desk.path(""))
            .env("AUTOGRADER_ROOT", desk.path(""))
            .env_remove("WARPLINGS_CACHE");
        // 768 MB, and the CPU time that half a core has in ten minutes.
        let ended = finish(&mut after("ulimit -d 750000; ulimit -t 300", &command));
        assert_eq!(ended.code, 0, "{ended:?}");
    };
    run("source/setup.sh");
    for (source, score) in [(good(), 20), (racy(), 1)] {
        desk.put("submission/week 1/Histogram.cu", source);
        run("run_autograder");
        let results: Value = serde_json::from_str(&desk.read("results/results.json")).unwrap();
        assert_eq!(results["score"], score, "{results:#}");
        assert_has(results["output"].as_str().unwrap(), &[PINNED_VERSION, "input seed"]);
    }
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
