//! The limits of the manual's page on them: past each comes a refusal that names it, under a cap on memory and time.

use std::fs::File;

use serde_json::Value;

use crate::common::{Ended, ScratchCourse, capped, finish, toolchain, warplings};

const MANIFEST: &str = "lessons/histogram/lesson.toml";

/// Checks a histogram kernel with this body, which may use the declarations before it.
fn check(declarations: &str, body: &str) -> Ended {
    toolchain();
    let folder = tempfile::tempdir().unwrap();
    let kernel = format!("__global__ void histogram(const int* values, int n, int* partial, int bins) {{ {body} }}");
    std::fs::write(folder.path().join("k.cu"), format!("#include <cstdio>\n{declarations}\n{kernel}\n")).unwrap();
    finish(&mut capped(warplings().current_dir(&folder).args(["check", "histogram", "k.cu", "--format", "json"])))
}

/// Asserts that the kernel is `faulted`, with a finding of this kind that holds these words, in a short report.
#[track_caller]
fn assert_faulted(ended: &Ended, kind: &str, words: &str) {
    let result = &ended.json()["results"][0];
    assert_eq!((ended.code, result["verdict"].as_str()), (1, Some("faulted")), "{ended:?}");
    let tells = |finding: &Value| finding["kind"] == kind && finding.to_string().contains(words);
    assert!(result["findings"].as_array().unwrap().iter().any(tells), "{:#}", result["findings"]);
    assert!(ended.stdout.len() < 100_000);
}

#[test]
fn a_source_past_its_size_is_refused_unread() {
    toolchain();
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(8 << 30).unwrap();
    for command in [&["check", "histogram"][..], &["run"]] {
        finish(&mut capped(warplings().args(command).arg(file.path()))).assert_refused(2, &["limit of 16 MiB"]);
    }
}

#[test]
fn a_flood_of_overruns_ends_the_run_and_fewer_do_not() {
    let overrun = |times: u32| {
        let reads = format!("for (int i = 0; i < {times}; i++) ((volatile int*)values)[n + i % 8];");
        check("", &format!("if (bins == 1 && blockIdx.x == 0 && threadIdx.x == 0) {reads}"))
    };
    assert_faulted(&overrun(250_001), "out-of-bounds", "`values`");
    assert_eq!(overrun(250_000).json()["results"][0]["verdict"], "wrong");
}

#[test]
fn an_endless_loop_runs_out_of_steps() {
    let ended = check("", "unsigned x = 2 * n; while (x != 1) x = 5 * x + 2; partial[0] = x;");
    assert_faulted(&ended, "hang", "2000000 steps");
    assert_eq!(ended.json()["results"][0]["cases"].as_array().unwrap().len(), 1, "the later cases are left out");
}

#[test]
fn device_memory_is_bounded() {
    let ended = check("__device__ int spare[400 << 20];", "partial[0] = spare[values[0]]++;");
    assert_faulted(&ended, "api-error", &(128 << 20).to_string());
}

#[test]
fn shared_memory_is_bounded_as_in_cuda() {
    let ended = check("", "__shared__ int tile[1 << 20]; tile[threadIdx.x] = n; partial[0] = tile[values[0]];");
    assert_faulted(&ended, "api-error", "shared memory");
}

#[test]
fn printing_is_bounded() {
    assert_faulted(&check("", "while (n > 0) printf(\"%900d\\n\", n);"), "over-budget", "print");
}

#[test]
fn recursion_is_bounded() {
    let down = "__device__ __noinline__ int down(int n) { return n ? down(n + 1) * down(n + 2) + 1 : 0; }";
    assert_faulted(&check(down, "partial[0] = down(n);"), "over-budget", "1024");
}

#[test]
fn a_launch_past_cudas_shapes_never_starts() {
    for (shape, limit) in [("blocks, 1025", "1024"), ("dim3(1, 65536), threads", "65535")] {
        let course = ScratchCourse::of("histogram");
        course.edit(MANIFEST, "<<<blocks, threads>>>", &format!("<<<{shape}>>>"));
        let args = ["lesson", "histogram", "--backend", "sim", "--format", "json"];
        assert_faulted(&finish(&mut capped(course.warplings().args(args))), "api-error", limit);
    }
}

#[test]
fn a_manifest_past_a_limit_is_refused_before_any_work() {
    let cases = |count, params| -> String {
        (0..count).map(|case| format!("[[case]]\nname = 'c{case}'\nparams = {{ {params} }}\n")).collect()
    };
    let long_loop = "for i in 0..n * 9 { zero(partial); }";
    for (edits, limit) in [
        (vec![("[[case]]", cases(100, "") + "[[case]]")], "the limit is 100"),
        (vec![("n = 333", "n = 100000000".into())], "the limit is 64 MiB"),
        (vec![("1 << 28", "1 << 32".into())], "the limit is 8192 MiB"),
        (vec![("len = \"n\"", format!("len = \"n{}\"", " + 0".repeat(100)))], "100 terms"),
        (vec![("(values, n,", format!("(values, {}", "n,".repeat(30)))], "32 arguments"),
        (vec![("zero(partial);", "while 0 {".repeat(9) + &"}".repeat(9))], "nest 8 deep"),
        (vec![("zero(partial);", "while 1 { zero(partial); }".into())], "more than 20000 statements"),
        (
            vec![
                ("zero(partial);", long_loop.into()),
                ("[[case]]", cases(50, "n = 1000, bins = 1, threads = 1") + "[[case]]"),
            ],
            "more than 500000 statements",
        ),
    ] {
        let course = ScratchCourse::of("histogram");
        edits.iter().for_each(|(from, to)| course.edit(MANIFEST, from, to));
        finish(&mut capped(course.warplings().args(["lesson", "histogram"]))).assert_refused(2, &[MANIFEST, limit]);
    }
}

#[test]
fn a_file_of_the_course_past_its_size_is_refused_unread() {
    let course = ScratchCourse::of("histogram");
    File::create(course.path(MANIFEST)).unwrap().set_len(8 << 30).unwrap();
    finish(&mut capped(course.warplings().arg("list"))).assert_refused(2, &[MANIFEST, "limit of 32 MiB"]);
}
