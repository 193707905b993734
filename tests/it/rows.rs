//! An index that leaves its row of an array is found, and code that flattens an array on purpose is left alone.

use std::collections::BTreeSet;
use std::fs;

use warplings::finding::{Finding, Kind};

use crate::common::{ScratchCourse, assert_has, checkout, finish, toolchain, warplings};

const PROGRAM: &str = "tests/it/rows.cu";

/// What a program printed, and its findings.
fn run(program: &str, flags: &[&str]) -> (String, Vec<Finding>) {
    toolchain();
    let report = tempfile::NamedTempFile::new().unwrap();
    let ended = finish(warplings().args(["run", program, "--report"]).arg(report.path()).args(flags));
    let report: serde_json::Value = serde_json::from_reader(report).unwrap();
    (ended.stdout, serde_json::from_value(report["findings"].clone()).unwrap())
}

#[test]
fn exactly_the_marked_lines_leave_their_rows() {
    let source = fs::read_to_string(checkout(PROGRAM)).unwrap();
    let marks = (1..).zip(source.lines()).filter_map(|(number, line)| Some((number, line.split_once("// => ")?.1)));
    let (printed, findings) = run(PROGRAM, &[]);
    assert!(findings.iter().all(|finding| finding.kind == Kind::OutOfBounds && finding.is_error()), "{findings:#?}");
    let places = findings.iter().map(|finding| &finding.locations[0]);
    let found = places.map(|place| (place.line, place.label.split_once("block 0 ").unwrap().1));
    assert_eq!(found.collect::<BTreeSet<_>>(), marks.collect());
    // Counting costs runs the code without its checks, which must compute the same.
    assert_eq!(printed, run(PROGRAM, &["--profile"]).0);
}

#[test]
fn the_checks_leave_the_harmless_idioms_harmless() {
    let folder = ScratchCourse::empty();
    folder.write(
        "idioms.cu",
        "__device__ int largest[2][2], product[2][2];
        __global__ void update(int y) {
            int x = threadIdx.x % 2, value = threadIdx.x;
            if (value > largest[y][x]) atomicMax(&largest[y][x], value);
            int old = product[y][x], guess;
            do {
                guess = old;
                old = atomicCAS(&product[y][x], guess, 3 * guess + 1);
            } while (old != guess);
        }
        int main() { update<<<2, 64>>>(1); return cudaDeviceSynchronize(); }",
    );
    let (_, findings) = run(folder.path("idioms.cu").to_str().unwrap(), &[]);
    let found: Vec<_> = findings.iter().map(|finding| (finding.is_error(), finding.locations[0].line)).collect();
    assert_eq!(found, [(false, 4)], "{findings:#?}");
}

#[test]
fn elements_are_named_with_their_subscripts_and_fields() {
    let folder = ScratchCourse::empty();
    folder.write(
        "names.cu",
        "struct Body { float mass; int2 path[3]; };
        typedef short Row[5];
        __device__ Row table[2][4];
        __global__ void race(int one, int* out) {
            __shared__ volatile float tile[3][20];
            __shared__ Body bodies[4], only;
            tile[one][17] = threadIdx.x;
            bodies[3 * one].path[2].y = threadIdx.x;
            only.mass = threadIdx.x;
            table[one][2][3] = threadIdx.x;
            __syncthreads();
            out[threadIdx.x] = bodies[2 + one].path[2 * one].y + only.mass;
        }
        int main() { int* out; cudaMalloc(&out, 8); race<<<1, 2>>>(1, out); return cudaDeviceSynchronize(); }",
    );
    let (_, findings) = run(folder.path("names.cu").to_str().unwrap(), &[]);
    let names: BTreeSet<_> = findings.iter().map(|finding| &*finding.element.as_ref().unwrap().name).collect();
    assert_eq!(names, ["tile[1][17]", "bodies[3].path[2].y", "only.mass", "table[1][2][3]"].into());
}

#[test]
fn a_kernel_that_is_right_only_through_the_next_row_fails_check_and_grade() {
    toolchain();
    let fixed = fs::read_to_string(checkout("kernels/max/fixed.cu")).unwrap();
    let in_rows = |shape: &str| fixed.replace("of_thread[256]", shape).replace("of_thread[t", "of_thread[1][t");
    let folder = ScratchCourse::empty();
    folder.write("class/long.cu", &in_rows("of_thread[2][256]"));
    folder.write("class/short.cu", &in_rows("of_thread[17][16]"));
    let command = |words: &str| finish(warplings().current_dir(folder.path("")).args(words.split(' ')));

    assert_eq!(command("check max class/long.cu").code, 0);
    let said = ["lucky", "writes past the end of a row of `of_thread`", "`of_thread[1][16]`", "`of_thread[2][0]`"];
    assert_has(&command("check max class/short.cu").stdout, &said);
    let grades = command("grade class --lesson max --input-seed 7 --format json").json();
    let faults = |student: usize| grades["students"][student]["marks"][0]["faults"].to_string();
    assert!(!faults(0).contains("out-of-bounds") && faults(1).contains("out-of-bounds"), "{grades:#}");
}
