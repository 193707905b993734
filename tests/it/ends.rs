//! Kernels that are right except at one end of what their task allows. Each is a lesson's fixed kernel with one slip.

use std::fs;

use rayon::prelude::*;

use crate::common::{checkout, finish, toolchain, warplings};

/// The lesson, the case that must catch the slip, a piece of the fixed kernel, and what takes its place.
const SLIPS: &[(&str, &str, &str, &str)] = &[
    // The largest block, and the most lopsided.
    ("reduce", "full-block", "extern __shared__ int sums[]", "__shared__ int sums[1023]"),
    ("max", "widest", "of_thread[256]", "of_thread[255]"),
    ("scan", "widest", "sums[1024]", "sums[1023]"),
    ("pitch", "flat-blocks", "threadIdx.x;", "threadIdx.x % 128;"),
    ("pitch", "thin-blocks", "threadIdx.y;", "threadIdx.y % 128;"),
    ("compact", "all", "MAX_THREADS = 256", "MAX_THREADS = 255"),
    // The last bin or cluster.
    ("histogram", "every-bin", "if (i < n) {", "if (i < n && values[i] < 255) {"),
    ("kmeans", "last-cluster", "for (int c = 0; c < k; c++)", "for (int c = 0; c < min(k, 15); c++)"),
    ("silhouette", "widest", "        if (counts[i * k + c] > 0)", "        if (c < 15 && counts[i * k + c] > 0)"),
    // Values that are all equal, or as large as they can be.
    ("uninit", "all-above", "= count;", "= (unsigned char)count;"),
    ("uninit", "highest-limit", "readings[i] > limit", "(float)readings[i] > (float)limit"),
    ("uninit", "lowest-limit", "readings[i] > limit", "(int)((unsigned)readings[i] - limit) > 0"),
    ("kmeans", "last-cluster", "        int size = 0;", "        unsigned char size = 0;"),
    ("barrier", "equal", "tile[k] > mine", "tile[k] > mine || (tile[k] == mine && start + k < i)"),
    ("unroll", "farthest", "{0, INFINITY}", "{-1, 4096}"),
    ("cas", "extremes", "readings[i]);", "fmaxf(readings[i], -1e30f));"),
    // Sizes past 2^8, 2^10 and 2^16.
    ("guard", "long", "int i =", "unsigned short i ="),
    ("pitch", "many-pixels", "row * width + col", "(unsigned short)(row * width + col)"),
    ("histogram", "long", "blockIdx.x * bins", "(unsigned short)(blockIdx.x * bins)"),
    ("uninit", "long", "counts[blockIdx.x]", "counts[blockIdx.x % 1024]"),
    ("max", "long", "i < n;", "i < min(n, 65536);"),
    ("reduce", "long", "i < n;", "i < min(n, 65536);"),
    ("matmul", "deep", "start < k;", "start < min(k, 1024);"),
    ("matmul", "tall", "a[row * k + start + x]", "a[(unsigned short)(row * k + start + x)]"),
    ("matmul", "wide", "b[(start + y) * n + col]", "b[(unsigned short)((start + y) * n + col)]"),
    ("matmul", "many-outputs", "c[row * n + col]", "c[(unsigned short)(row * n + col)]"),
    ("unroll", "last-is-nearest", "first < nd;", "first < min(nd, 4096);"),
    ("unroll", "most-queries", "int query =", "unsigned short query ="),
    ("scan", "many-accounts", "changes[blockIdx.x * days + day]", "changes[(blockIdx.x * days + day) % 65536]"),
    ("warp", "longest-rows", "col < cols;", "col < min(cols, 65536);"),
    ("warp", "many-rows", "row >= rows", "row >= min(rows, 1024)"),
    ("stencil", "long", "int i =", "unsigned short i ="),
    ("kmeans", "long", "\n    int size = 0;", "\n    unsigned short size = 0;"),
    ("fence", "long", "int i =", "unsigned short i ="),
    ("transpose", "tall", "in[(top + y) * cols + left + x]", "in[(unsigned short)((top + y) * cols + left + x)]"),
    ("silhouette", "long", "__shared__ int count", "__shared__ unsigned char count"),
    ("halo", "many-pixels", "image[row * width + col]", "image[(unsigned short)(row * width + col)]"),
    ("cas", "many-stations", "stations[i]]", "(unsigned short)stations[i]]"),
    ("frontier", "many-vertices", "int neighbour =", "unsigned short neighbour ="),
    ("frontier", "chain", "-1, level + 1)", "-1, (unsigned char)(level + 1))"),
    ("compact", "long", "first < blocks;", "first < min(blocks, 2048);"),
    ("compact", "long", "int before = 0;", "unsigned short before = 0;"),
    // More than shared memory holds.
    ("barrier", "long", "start < n;", "start < min(n, 12288);"),
    ("silhouette", "long", "points[(first + row) * dims + d]", "points[((first + row) * dims + d) % 12288]"),
    ("attention", "long", "first < nk;", "first < min(nk, 12288);"),
    ("frontier", "hub", "edge < starts[vertex + 1]", "edge < min(starts[vertex + 1], starts[vertex] + 12288)"),
    // A launch whose size does not follow the input's.
    ("copy", "million", "<<<blocks, threads", "<<<1024, 1024"),
    ("managed", "million", "subtract<<<blocks, threads", "subtract<<<1024, 1024"),
    ("streams", "million", "<<<blocks, threads", "<<<1024, 1024"),
    ("staging", "million", "<<<(count + threads - 1) / threads, threads", "<<<1024, 1024"),
    // A path for multiples of 4 that leaves out the guard.
    ("guard", "fours", "i < n", "n % 4 == 0 || i < n"),
    ("pitch", "fours", "col < width)", "(width % 4 == 0 || col < width))"),
    ("histogram", "one-bin", "if (i < n) {", "if (n % 4 == 0 || i < n) {"),
    ("uninit", "fours", "i < n &&", "(n % 4 == 0 || i < n) &&"),
    ("matmul", "fours", "start + x < k", "(k % 4 == 0 || start + x < k)"),
    ("stencil", "fours", "if (i < n)", "if (n % 4 == 0 || i < n)"),
    ("fence", "fours", "if (i < n)", "if (n % 4 == 0 || i < n)"),
    ("warp", "many-rows", "col < cols;", "col < (cols % 2 ? cols : cols / 4 * 4);"),
    ("halo", "white", "&& left + x < width", "&& (width % 4 == 0 || left + x < width)"),
];

#[test]
fn a_slip_at_one_end_fails_its_case_under_any_inputs() {
    toolchain();
    let folder = tempfile::tempdir().unwrap();
    let escapes = |(number, &(lesson, case, from, to)): (usize, &(&str, &str, &str, &str))| {
        let fixed = fs::read_to_string(checkout(&format!("kernels/{lesson}/fixed.cu"))).unwrap();
        assert!(fixed.contains(from), "{lesson} has no `{from}`");
        let file = folder.path().join(format!("{number}.cu"));
        fs::write(&file, fixed.replacen(from, to, 1)).unwrap();
        let is_caught = |seed: &str| {
            let ended = finish(warplings().args(["check", lesson, "--case", case, "--input-seed", seed]).arg(&file));
            ended.code == 1 && !ended.stdout.contains("compile-error")
        };
        (!["0", "7"].into_iter().all(is_caught)).then(|| format!("{lesson}, case {case}: `{to}`"))
    };
    let escaped: Vec<String> = SLIPS.par_iter().enumerate().filter_map(escapes).collect();
    assert!(escaped.is_empty(), "{escaped:#?}");
}

#[test]
fn the_built_in_course_reaches_every_end_that_it_states() {
    toolchain();
    let ended = finish(warplings().args(["course", "check"]));
    assert!(ended.code == 0 && !ended.stdout.contains("warning"), "{ended:?}");
}
