//! `warplings exec`: projects with their own build files, and commands that start several programs.

use std::fs;
use std::path::Path;
use std::process::Command;

use rayon::prelude::*;
use serde_json::Value;
use warplings::finding::Finding;

use crate::common::{Ended, ScratchCourse, assert_has, checkout, files_in, finish, toolchain, warplings};

/// Runs a shell script in a folder, and gives the findings too.
fn exec(folder: &ScratchCourse, script: &str) -> (Ended, Vec<Finding>) {
    toolchain();
    let mut command = warplings();
    command.current_dir(folder.path("")).args(["exec", "--report", "report.json", "--", "sh", "-c", script]);
    let ended = finish(&mut command);
    let report: Value = serde_json::from_str(&folder.read("report.json")).unwrap();
    (ended, serde_json::from_value(report["findings"].clone()).unwrap())
}

/// Each finding as its kind and its first place.
fn brief(findings: &[Finding]) -> Vec<String> {
    findings.iter().map(|it| format!("{} {}:{}", it.kind, it.locations[0].file, it.locations[0].line)).collect()
}

fn copy_of(project: &Path) -> ScratchCourse {
    let copy = ScratchCourse::empty();
    assert_eq!(finish(Command::new("cp").arg("-R").arg(project.join(".")).arg(copy.path(""))).code, 0);
    copy
}

fn each_project(test: impl Fn(ScratchCourse) + Sync) {
    let projects = files_in(&checkout("tests/projects"), "");
    projects.par_iter().filter(|path| path.is_dir()).for_each(|project| test(copy_of(project)));
}

#[test]
fn projects_build_unchanged_and_print_as_the_gpu() {
    each_project(|project| {
        let (ended, findings) = exec(&project, "sh command");
        assert_eq!((ended.code, &ended.stdout, findings), (0, &project.read("stdout"), vec![]), "{}", ended.stderr);
    });
}

#[test]
fn the_bugs_of_projects_are_found_on_their_lines() {
    each_project(|project| {
        let header = project.read("bug.h");
        let kinds = header.lines().find_map(|line| line.strip_prefix("// expect: ")).unwrap();
        project.write("bug.h", "#define BUG\n");
        let (ended, findings) = exec(&project, "sh command");
        let is_marked = |finding: &Finding| {
            let (place, text) = (&finding.locations[0], project.read(&finding.locations[0].file));
            Path::new(&place.file).is_relative()
                && kinds.contains(&finding.kind.to_string())
                && text.lines().nth(place.line as usize - 1).unwrap().contains("// FAULT")
        };
        assert!(ended.code == 1 && findings.iter().any(is_marked), "{ended:?}");
    });
}

const FAULTY: &str = "#include <cstdlib>
    __global__ void fill(int *out) { out[threadIdx.x] = 1; }
    __global__ void last(int *out) { *out = threadIdx.x; }
    int main(int, char **words) {
        int *out;
        cudaMalloc(&out, 4);
        if (*words[1] == 'o') fill<<<1, 2>>>(out);
        if (*words[1] == 'r') last<<<2, 2>>>(out);
        cudaDeviceSynchronize();
        if (*words[1] == 'a') abort();
    }";

#[test]
fn the_findings_of_all_processes_go_into_one_report_whatever_the_command_exits_with() {
    let folder = ScratchCourse::empty();
    folder.write("src/a.cu", FAULTY);
    assert_eq!(exec(&folder, "cd src && nvcc -O2 a.cu -o ../a").0.code, 0);

    let (ended, findings) = exec(&folder, "./a overrun; ./a race & ./a overrun; wait");
    assert_eq!(
        (ended.code, brief(&findings)),
        (1, vec!["out-of-bounds src/a.cu:2".into(), "data-race src/a.cu:3".into()])
    );

    let (ended, _) = exec(&folder, "./a abort || exit 2");
    assert_has(&ended.stderr, &["the host code aborted", "src/a.cu:10"]);
    assert_eq!([ended.code, exec(&folder, "./a fine").0.code, exec(&folder, "exit 7").0.code], [1, 0, 1]);

    assert_has(&exec(&folder, "true").0.stderr, &["no kernel ran"]);

    let alone = finish(Command::new(folder.path("a")).arg("fine"));
    alone.assert_refused(3, &["warplings exec -- "]);
}

#[test]
fn a_build_that_needs_a_newer_card_has_no_verdict_and_one_with_a_slip_is_at_fault() {
    let folder = ScratchCourse::empty();
    folder.write(
        "new.cu",
        "#include <cooperative_groups.h>\n__global__ void k() { cooperative_groups::this_cluster(); }",
    );
    folder.write("slip.cu", "__global__ void k() { x = 1; }");
    let (ended, findings) = exec(&folder, "nvcc -c new.cu");
    assert_eq!((ended.code, brief(&findings)), (3, vec!["unsupported new.cu:2".into()]));
    assert!(!folder.path("new.o").exists());
    assert_eq!(exec(&folder, "nvcc -c new.cu || true").0.code, 0);

    let (ended, findings) = exec(&folder, "nvcc -c slip.cu");
    assert_has(&ended.stderr, &["\"x\" is undefined"]);
    assert_eq!((ended.code, findings), (1, vec![]));
}

#[test]
fn every_library_links_and_a_call_that_we_lack_is_named() {
    let folder = ScratchCourse::empty();
    folder.write("driver.cpp", "#include <cuda.h>\nint main() { CUdeviceptr p; return cuMemAlloc(&p, 4); }");
    let libraries = "-lcuda -lcudart -lcublas -lcublasLt -lcurand -lnvToolsExt";
    let (ended, findings) = exec(&folder, &format!("g++ -O2 driver.cpp -L$CUDA_HOME/lib64 {libraries} && ./a.out"));
    assert_has(&ended.stderr, &["`cuMemAlloc` is not supported"]);
    assert_eq!((ended.code, brief(&findings)), (3, vec!["unsupported driver.cpp:2".into()]));
}

#[test]
fn kernels_from_another_nvcc_are_refused() {
    let folder = ScratchCourse::empty();
    folder.write("a.cu", FAULTY);
    assert_eq!(finish(Command::new(toolchain().nvcc()).args(["-c", "a.cu"]).current_dir(folder.path(""))).code, 0);
    let ended = finish(warplings().current_dir(folder.path("")).args(["exec", "sh", "-c", "nvcc a.o && ./a.out fine"]));
    ended.assert_refused(3, &["compiled outside"]);
    assert!(fs::exists(folder.path("a.out")).unwrap());
}

#[test]
fn a_forked_child_has_a_device_only_if_its_parent_had_not_used_one() {
    let folder = ScratchCourse::empty();
    folder.write(
        "a.cu",
        r#"#include <cstdio>
        #include <sys/wait.h>
        #include <unistd.h>
        __device__ int calls = 5;
        __global__ void greet() { printf("%d ", calls++); }
        void work() { greet<<<1, 1>>>(); printf("%d,", cudaDeviceSynchronize()), fflush(stdout); }
        void in_child() { if (fork() == 0) work(), exit(0); wait(nullptr); }
        int main() { in_child(), in_child(), work(), in_child(); }"#,
    );
    let (ended, _) = exec(&folder, "nvcc a.cu && ./a.out");
    assert_eq!((ended.code, ended.stdout.as_str()), (0, "5 0,5 0,5 0,3,"), "{}", ended.stderr);
}

#[test]
fn a_command_that_does_not_exist_is_bad_usage() {
    toolchain();
    finish(warplings().args(["exec", "--", "no-such-command"])).assert_refused(2, &["no-such-command"]);
}
