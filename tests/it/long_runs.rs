//! Programs that would take hours: progress, signals, `--blocks`, endless loops, and memory over time.

use std::io::{BufRead, BufReader, Read};
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};

use crate::common::{after, assert_has, finish, warplings};
use crate::run::Folder;

/// Its overrun is in the last row of blocks, unless `EARLY` puts it in the first block.
const PRODUCT: &str = "__global__ void product(const float *a, float *c, int n) {
        int row = blockIdx.y * 16 + threadIdx.y, column = blockIdx.x * 16 + threadIdx.x;
        float sum = 0;
        for (int k = 0; k < n + EARLY; k++) sum += a[row * n + k] * a[k * n + column];
        c[row * n + column + LATE] = sum;
    }
    int main() {
        float *a, *c;
        int n = 4096;
        cudaMalloc(&a, 4 * n * n), cudaMalloc(&c, 4 * n * n), cudaMemset(a, 0, 4 * n * n);
        product<<<dim3(n / 16, n / 16), dim3(16, 16)>>>(a, c, n);
        cudaDeviceSynchronize();
    }";

#[test]
fn a_long_run_shows_its_errors_and_progress_and_a_signal_keeps_them() {
    let folder = Folder::with(PRODUCT);
    for signal in [Signal::INT, Signal::TERM] {
        let mut child = folder.command(&["-DEARLY=1", "-DLATE=0"]).stderr(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
        assert!(lines.any(|line| line.contains("found error[out-of-bounds] at main.cu:4")));
        assert!(lines.any(|line| line.contains("launch 1, `product`") && line.contains("of 65,536 blocks done")));
        kill_process(Pid::from_child(&child), signal).unwrap();
        assert_has(&lines.collect::<String>(), &["--> main.cu:4", "stopped before its end"]);
        assert_eq!((child.wait().unwrap().code(), folder.findings()), (Some(1), vec!["out-of-bounds 4".to_owned()]));
    }
}

#[test]
fn a_signal_ends_a_command_that_ignores_it() {
    let folder = Folder::with("");
    let mut command = warplings();
    command.current_dir(folder.0.path("")).args(["exec", "--report", "report.json"]);
    command.args(["sh", "-c", "trap '' TERM; echo; exec sleep 600"]).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = command.spawn().unwrap();
    child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    kill_process(Pid::from_child(&child), Signal::TERM).unwrap();
    assert_eq!((child.wait().unwrap().code(), folder.findings()), (Some(3), vec![]));
}

#[test]
fn a_program_that_is_killed_takes_its_kernel_with_it() {
    let folder = Folder::with(PRODUCT);
    let script = "nvcc -DEARLY=0 -DLATE=0 main.cu && timeout 2 ./a.out; true";
    assert_eq!(finish(warplings().current_dir(folder.0.path("")).args(["exec", "sh", "-c", script])).code, 3);
}

#[test]
fn some_blocks_show_an_overrun_at_an_edge_and_are_never_a_pass() {
    let folder = Folder::with(PRODUCT);
    assert_eq!(folder.run(&["--blocks", "4", "-DEARLY=0", "-DLATE=1"]).code, 1);
    assert_eq!(folder.findings()[0], "out-of-bounds 5");
    let ended = folder.run(&["--blocks", "4", "-DEARLY=0", "-DLATE=0"]);
    assert_has(&ended.stderr, &["only some blocks", "no verdict"]);
    assert_eq!((ended.code, folder.findings().len()), (3, 1));
}

/// Each stage is right, and would go wrong if it took what skipped blocks left in memory at its word.
const STAGES: &str = r#"#include <cassert>
    #include <cstdlib>
    const int N = 64 * 32;
    #define I (blockIdx.x * 32 + threadIdx.x)
    __device__ int found = -1, arrived;
    __global__ void number(int *order) { order[I] = N - 1 - I; }
    __global__ void scatter(const int *order, int *out) { out[order[(I + N / 3) % N]] = I; }
    __global__ void count(int *total) { atomicAdd(total, 1); }
    __global__ void from_end(const int *total, int *out) { out[*total - N] = 1; }
    __global__ void append(int *next, int *out) { out[atomicAdd(next, 1) - N] = 1; }
    __global__ void search() { if (I == 700) found = 5; }
    __global__ void mark(int *out) { out[found] = 1; }
    __global__ void meet() {
        if (threadIdx.x == 0) for (atomicAdd(&arrived, 1); atomicAdd(&arrived, 0) < gridDim.x;) {}
    }
    __global__ void put(int *out, int at) { out[at] = 1; }
    __global__ void shift(const int *order, int *out) { out[order[I] + 1] = 1; }
    int main(int, char **words) {
        int *order, *out, *total, host[N];
        cudaMalloc(&order, 4 * N), cudaMalloc(&out, 4 * N), cudaMalloc(&total, 4);
        cudaMemset(order, 0xff, 4 * N), cudaMemset(total, 0, 4);
        switch (*words[1]) {
            case 's': number<<<64, 32>>>(order), scatter<<<64, 32>>>(order, out); break;
            case 'c': count<<<64, 32>>>(total), from_end<<<1, 1>>>(total, out); break;
            case 'a': count<<<64, 32>>>(total), append<<<2, 32>>>(total, out); break;
            case 'v': search<<<64, 32>>>(), mark<<<1, 1>>>(out); break;
            case 'm': meet<<<64, 32>>>(); break;
            case 'h':
                number<<<64, 32>>>(out), cudaMemcpy(host, out, 4 * N, cudaMemcpyDeviceToHost);
                put<<<1, 1>>>(out, host[N / 3] - 1), cudaDeviceSynchronize();
                assert(host[N / 3] == N - 1 - N / 3);
                break;
            case 'B': number<<<64, 32>>>(order), shift<<<64, 32>>>(order, out); break;
        }
        cudaDeviceSynchronize();
    }"#;

#[test]
fn what_skipped_blocks_left_undone_is_no_fault_and_what_the_others_did_still_counts() {
    let folder = Folder::with(STAGES);
    for stage in ["scatter", "count", "append", "variable", "meet", "host"] {
        let (whole, part) = (folder.run(&["--blocks", "64", "--", stage]), folder.run(&["--blocks", "4", "--", stage]));
        assert_eq!((whole.code, part.code), (0, 3), "{stage}: {}{}", whole.stderr, part.stderr);
    }
    assert_eq!(folder.run(&["--blocks", "4", "--", "Bug"]).code, 1);
    assert_eq!(folder.findings()[0], "out-of-bounds 17");
}

#[test]
fn a_loop_that_only_counts_is_endless_and_one_that_counts_to_its_end_is_not() {
    let folder = Folder::with(
        "__global__ void in_memory(volatile unsigned *n) { for (unsigned i = 0;; i++) n[threadIdx.x] = i; }
        __global__ void waiting(volatile unsigned *n) { unsigned tries = 0; while (n[0] == 0) tries++; n[1] = tries; }
        __global__ void to_end(volatile unsigned *n) { for (unsigned i = 0; i < 1500000; i++) n[1] = 1; }
        __global__ void by_memory(volatile unsigned *n) { while (n[0] < 500000) n[0]++; }
        int main(int, char **words) {
            unsigned *n;
            cudaMalloc(&n, 256), cudaMemset(n, 0, 256);
            if (*words[1] == 'i') in_memory<<<1, 64>>>(n);
            if (*words[1] == 'w') waiting<<<1, 1>>>(n);
            if (*words[1] == 'f') to_end<<<1, 1>>>(n), by_memory<<<1, 1>>>(n);
            cudaDeviceSynchronize();
        }",
    );
    for (kernel, line) in [("in_memory", 1), ("waiting", 2)] {
        assert_has(&folder.run(&["--max-steps", "20000000", "--", kernel]).stderr, &["a loop never ends"]);
        assert_eq!(folder.findings(), [format!("hang {line}")]);
    }
    assert_eq!(folder.run(&["--", "finite"]).code, 0);
}

#[test]
fn memory_follows_what_is_live_on_the_heap_and_a_freed_block_stays_invalid() {
    let folder = Folder::with(
        "__global__ void churn(int rounds, bool reuse) {
            volatile int *first = (int *)malloc(4);
            free((void *)first);
            while (rounds--) { volatile int *p = (int *)malloc(4); *p = rounds; free((void *)p); }
            if (reuse) *first = 1;
        }
        int main(int count, char **) { churn<<<1, 256>>>(count > 1 ? 400 : 4000, count > 1); cudaDeviceSynchronize(); }",
    );
    assert_eq!((folder.run(&["--", "reuse"]).code, folder.findings()), (1, vec!["invalid-address 5".to_owned()]));
    let ended = finish(&mut after("ulimit -d 262144; export RAYON_NUM_THREADS=2", &folder.command(&[])));
    assert_eq!(ended.code, 0, "{}", ended.stderr);
}
