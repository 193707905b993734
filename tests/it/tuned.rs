//! A tuned stage takes thousands of elements a block, so a lesson's own small cases leave it one block and one turn of
//! its loop. These give it several of each, ending raggedly, where the simulator can still look for races.

use serde_json::json;

use crate::common::{ScratchCourse, finish, toolchain};

/// Runs the stage on a case with these keys. `most_blocks` is the plan's cap on its grid, which is lowered to 2.
#[track_caller]
fn assert_correct(lesson: &str, case: &str, most_blocks: Option<u32>) {
    toolchain();
    let (course, manifest) = (ScratchCourse::of(lesson), format!("lessons/{lesson}/lesson.toml"));
    if let Some(most) = most_blocks {
        course.edit(&manifest, &format!("), {most})"), "), 2)");
    }
    course.write(&manifest, &format!("{}\n[[case]]\nname = 'several-blocks'\n{case}\n", course.read(&manifest)));
    assert_eq!(finish(course.warplings().args(["refresh", lesson])).code, 0);
    let options = "--stage tuned --case several-blocks --runs 2 --backend sim --format json";
    let ended = finish(course.warplings().args(["lesson", lesson]).args(options.split(' ')));
    let result = &ended.json()["results"][0];
    assert_eq!(
        ["stage", "verdict", "runs", "findings"].map(|field| &result[field]),
        [&json!("tuned"), &json!("correct"), &json!(2), &json!([])],
    );
}

#[test]
fn histogram() {
    assert_correct("histogram", "params = { n = 36003, bins = 256, threads = 256 }", Some(512));
}

#[test]
fn max_wherever_the_largest_is() {
    // The last load of a turn, the second block's second turn, the last whole quad, and what is left over.
    for place in [8191, 30000, 35999, 36000] {
        let values = format!("{{ kind = 'formula', value = 'i == {place} ? -1 : -2 - random % 1000' }}");
        assert_correct(
            "max",
            &format!("params = {{ n = 36003, threads = 256 }}\ninputs.values = {values}"),
            Some(4096),
        );
    }
}

#[test]
fn reduce() {
    assert_correct("reduce", "params = { n = 36003, threads = 256 }", Some(4096));
}

#[test]
fn kmeans() {
    // Sixteenths make the distances of one round exact, so that no pixel is left to rounding.
    let case = "params = { width = 67, height = 69, k = 5, iterations = 1, threads = 256 }
                inputs.pixels = { kind = 'range', min = 0, max = 16, divide = 16 }";
    assert_correct("kmeans", case, Some(1056));
}

#[test]
fn unroll() {
    assert_correct("unroll", "params = { nq = 131, nd = 259 }", None);
}

#[test]
fn silhouette_far_from_the_origin() {
    let case = "params = { n = 801, dims = 16, k = 3 }
                inputs.points = { kind = 'fractions', min = 1000, max = 1001 }";
    assert_correct("silhouette", case, None);
}

#[test]
fn gemm() {
    assert_correct("gemm", "params = { m = 131, n = 133, k = 27 }", None);
}

#[test]
fn tensor_once_round_its_ring() {
    assert_correct("tensor", "params = { m = 144, n = 80, k = 208 }", None);
}

#[test]
fn attention() {
    assert_correct("attention", "params = { heads = 2, nq = 131, nk = 133 }", None);
}
