//! `warplings run` around the simulator: the program's process, its builds, its repeats and its report.

use std::fs::File;
use std::io::Read;
use std::process::{Command, Stdio};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use crate::common::{Ended, ScratchCourse, assert_has, finish, toolchain, warplings};

/// A folder that holds `main.cu`.
pub struct Folder(pub ScratchCourse);

impl Folder {
    pub fn with(source: &str) -> Self {
        toolchain();
        let folder = ScratchCourse::empty();
        folder.write("main.cu", source);
        Self(folder)
    }

    pub fn command(&self, flags: &[&str]) -> Command {
        let mut command = warplings();
        command.current_dir(self.0.path("")).args(["run", "main.cu", "--report", "report.json"]).args(flags);
        command
    }

    pub fn run(&self, flags: &[&str]) -> Ended {
        finish(&mut self.command(flags))
    }

    pub fn report(&self) -> Value {
        serde_json::from_str(&self.0.read("report.json")).unwrap()
    }

    /// Each finding of the last run, as its kind and its first line.
    pub fn findings(&self) -> Vec<String> {
        let brief = |found: &Value| format!("{} {}", found["kind"].as_str().unwrap(), found["locations"][0]["line"]);
        self.report()["findings"].as_array().unwrap().iter().map(brief).collect()
    }
}

#[test]
fn the_program_keeps_its_arguments_input_folder_and_exit_code() {
    let folder = Folder::with(
        r#"#include <cstdio>
        __global__ void twice(int n) { printf("%d\n", 2 * n); }
        int main(int count, char **words) {
            for (int n; scanf("%d", &n) == 1;) twice<<<1, 1>>>(n);
            cudaDeviceSynchronize();
            for (int i = 0; i < count; i++) printf("[%s]", words[i]);
            fprintf(stderr, "its own complaint\n");
            return fopen("input.txt", "r") && count > 1 ? 0 : 42;
        }"#,
    );
    folder.0.write("input.txt", "4 5");
    let input = File::open(folder.0.path("input.txt")).unwrap();
    let ended = finish(folder.command(&["--runs", "3", "--", "a b", "--runs"]).stdin(input));
    assert_eq!((ended.code, ended.stdout.as_str()), (0, "8\n10\n[main][a b][--runs]"));
    assert_has(&ended.stderr, &["its own complaint", "no errors found", "the same in all 3 runs"]);

    let ended = folder.run(&[]);
    assert_has(&ended.stderr, &["no CUDA errors found", "exited with code 42"]);
    assert_eq!((ended.code, &folder.report()["program_exit"]), (1, &json!(42)));
}

const RACE: &str = r#"#include <cstdio>
    #include <cstdlib>
    __global__ void last(int *out) { *out = blockIdx.x * 64 + threadIdx.x; }
    int main(int count, char **words) {
        int *out, winner;
        cudaMalloc(&out, 4);
        last<<<8, 64>>>(out);
        cudaMemcpy(&winner, out, 4, cudaMemcpyDeviceToHost);
        printf("the winner\n%d\n", winner);
        if (count == 2) abort();
        if (count == 3) return *out;
    }"#;

#[test]
fn runs_say_where_the_output_changed_and_a_seed_replays_one() {
    let folder = Folder::with(RACE);
    let ended = folder.run(&["--runs", "6", "--seed", "3"]);
    assert_has(&ended.stderr, &["error[data-race]", "first differs on line 2", "different outputs in 6 runs"]);
    assert_eq!((ended.code, folder.findings()), (1, vec!["data-race 3".to_owned()]));
    let report = folder.report();
    assert_eq!([&report["schema"], &report["program_exit"], &report["runs"]], [1, 0, 6]);
    assert_eq!(folder.run(&["--seed", "3"]).stdout, ended.stdout);
}

#[test]
fn a_crash_keeps_the_output_and_the_findings_before_it() {
    let folder = Folder::with(RACE);
    let ended = folder.run(&["--", "abort"]);
    assert_has(&ended.stderr, &["the host code aborted", "main.cu:10"]);
    assert_eq!((ended.code, ended.stdout.lines().count(), &folder.report()["program_signal"]), (1, 2, &json!(6)));
    assert_eq!(folder.findings(), ["data-race 3"]);

    assert_has(&folder.run(&["--", "read", "it"]).stderr, &["host code uses the device pointer `out`"]);
    assert_eq!(folder.findings(), ["invalid-address 11", "data-race 3"]);
}

#[test]
fn a_profile_counts_each_line() {
    let folder = Folder::with(RACE);
    assert_has(&folder.run(&["--profile"]).stderr, &["sectors", "__global__ void last"]);
    assert_eq!(folder.report()["profile"]["lines"][0]["global_requests"], 16);
}

#[test]
fn a_build_is_kept_until_a_header_or_a_macro_changes() {
    let folder = Folder::with(
        "#include <cstdio>\n#include \"near.h\"\n#include <far.h>\n\
         int main() { printf(\"%d %s\", NEAR + FAR + GIVEN, __TIME__); }",
    );
    folder.0.write("near.h", "#define NEAR 1");
    folder.0.write("other folder/far.h", "#define FAR 10");
    let run = |given| folder.run(&["-I", "other folder", given]).stdout;
    let first = run("-DGIVEN=100");
    assert!(first.starts_with("111 "), "{first}");
    folder.0.write("near.h", "#define NEAR 2");
    assert!(run("-DGIVEN=100").starts_with("112 "));
    folder.0.write("other folder/far.h", "#define FAR 20");
    let kept = run("-DGIVEN=100");
    assert!(kept.starts_with("122 "), "{kept}");
    assert!(run("-DGIVEN=200").starts_with("222 "));
    std::thread::sleep(std::time::Duration::from_secs(1));
    assert_eq!(run("-DGIVEN=100"), kept, "a new build would have a new time");
}

#[test]
fn what_we_lack_is_named_at_its_line_with_exit_3() {
    let folder = Folder::with(
        r#"#include <cstdio>
        __global__ void rank(unsigned *out) { asm("mov.u32 %0, %%cluster_ctarank;" : "=r"(*out)); }
        __global__ void store(unsigned *out) { asm("stmatrix.sync.aligned.m8n8.x1.b16 [%0], {%1};" :: "l"(out), "r"(0)); }
        int main(int, char **words) {
            cudaIpcMemHandle_t shared;
            puts("so far");
            if (*words[1] == 'g') cudaIpcGetMemHandle(&shared, nullptr);
            if (*words[1] == 't') rank<<<1, 1>>>(nullptr);
            if (*words[1] == 'm') store<<<1, 32>>>(nullptr);
            cudaDeviceSynchronize();
            puts("too far");
        }"#,
    );
    for (choice, name, line) in [("g", "`cudaIpcGetMemHandle`", 7), ("t", "clusters", 2), ("m", "of sm_90", 3)] {
        let ended = folder.run(&["-arch=sm_90", "--", choice]);
        assert_has(&ended.stderr, &[name, "no verdict"]);
        assert_eq!((ended.code, ended.stdout.as_str()), (3, "so far\n"));
        assert_eq!(folder.findings(), [format!("unsupported {line}")]);
    }
    for (source, name) in [
        ("__global__ void inner() {}\n__global__ void outer() { inner<<<1, 1>>>(); }", "dynamic parallelism"),
        ("\ntexture<float, 2> image;\n__global__ void k(float *out) { *out = tex2D(image, 0, 0); }", "texture"),
        ("\n#include <torch/extension.h>", "PyTorch"),
        ("\n#include <cufft.h>", "cufft.h"),
    ] {
        folder.0.write("main.cu", &format!("{source}\nint main() {{}}"));
        let ended = folder.run(&[]);
        assert_has(&ended.stderr, &[name]);
        assert_eq!((ended.code, &folder.findings()[0]), (3, &"unsupported 2".to_owned()));
    }
}

#[test]
fn a_program_that_does_not_build_is_at_fault() {
    let folder = Folder::with("int main() {\n    return missing;\n}");
    assert_eq!((folder.run(&[]).code, folder.findings()), (1, vec!["compile-error 2".to_owned()]));
    assert_eq!(folder.report()["program_exit"], Value::Null);
    folder.0.write("main.cu", "__global__ void alone() {}");
    assert_has(&folder.run(&[]).stderr, &["has no `main` function", "write one"]);
}

#[test]
fn mistakes_on_the_command_line_lose_nothing() {
    let folder = Folder::with("int main() {}");
    let run = |words: &[&str]| finish(warplings().current_dir(folder.0.path("")).arg("run").args(words));
    run(&["missing.cu"]).assert_refused(2, &["missing.cu"]);
    run(&["main.cu", "-Inowhere"]).assert_refused(2, &["nowhere"]);
    run(&["main.cu", "--report", "main.cu"]).assert_refused(2, &["overwrite"]);
    run(&["main.cu", "--no-such-flag"]).assert_refused(2, &["--no-such-flag"]);
    run(&["main.cu", "-c"]).assert_refused(2, &["`-c`"]);
    run(&["model.py"]).assert_refused(2, &["is Python", "`main`"]);
    run(&["main.cu", "--report", "nowhere/report.json"]).assert_refused(2, &["nowhere/report.json"]);
    assert_eq!(folder.0.read("main.cu"), "int main() {}");
}

#[test]
fn arrays_that_no_gpu_would_accept_are_an_error() {
    for (space, words) in [("__shared__", "80000 bytes, over the limit of 49152"), ("__constant__", "limit of 65536")] {
        let folder = Folder::with(&format!(
            "{space} volatile int table[20000];
            __global__ void look(int *out) {{ if (out) *out = table[*out]; }}
            int main() {{ look<<<1, 1>>>(nullptr); cudaDeviceSynchronize(); }}"
        ));
        assert_has(&folder.run(&[]).stderr, &[words]);
        assert_eq!(folder.findings(), ["api-error 3"]);
    }
}

#[test]
fn limits_stop_the_program() {
    let folder = Folder::with(
        "__global__ void count(volatile int *n) { for (int i = 0; i < 100000; i++) *n = i; }
        int main() { int *n; cudaMalloc(&n, 2 << 20); count<<<1, 1>>>(n); return cudaDeviceSynchronize(); }",
    );
    assert_eq!(folder.run(&[]).code, 0);
    assert_eq!((folder.run(&["--max-steps", "5000"]).code, folder.findings()), (1, vec!["hang 1".to_owned()]));
    let ended = folder.run(&["--max-memory", "1"]);
    assert_has(&ended.stderr, &["--max-memory"]);
    assert_eq!(ended.code, 3);
}

#[test]
fn a_kernel_that_nothing_waits_for_prints_nothing_and_is_still_checked() {
    let folder = Folder::with(
        "#include <cstdio>
        __device__ int table[4];
        __global__ void greet() { printf(\"hello\\n\"); table[threadIdx.x] = 1; }
        int main() { greet<<<1, 5>>>(); }",
    );
    assert_eq!(folder.run(&[]).stdout, "");
    assert_eq!(folder.findings(), ["out-of-bounds 3", "api-error 4"]);
}

#[test]
fn an_interrupt_keeps_the_findings_so_far() {
    let folder =
        Folder::with(&RACE.replace("if (count == 2) abort();", "for (fflush(stdout);;) cudaDeviceSynchronize();"));
    let mut child = folder.command(&[]).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    assert_eq!((child.wait().unwrap().code(), folder.findings()), (Some(1), vec!["data-race 3".to_owned()]));
}

#[test]
fn a_copy_is_checked_against_its_block_of_the_hosts_heap() {
    let folder = Folder::with(
        "#include <vector>
        int main() {
            int *device, *bytes = (int *)malloc(100), *grown = (int *)realloc(calloc(1, 8), 400);
            std::vector<int> few(99);
            cudaMalloc(&device, 400);
            cudaMemcpy(device, grown, 400, cudaMemcpyHostToDevice);
            cudaMemcpy(device, bytes, 400, cudaMemcpyHostToDevice);
            cudaMemcpy(few.data(), device, 400, cudaMemcpyDeviceToHost);
        }",
    );
    assert_has(&folder.run(&[]).stderr, &["reads 400 bytes of a host buffer that has only 100"]);
    assert_eq!(folder.findings(), ["out-of-bounds 7", "out-of-bounds 8"]);
}

#[test]
fn a_wrong_sizeof_is_reported_in_the_pointers_own_elements() {
    let folder = Folder::with(
        "__global__ void fill(double *values) { values[threadIdx.x] = 1; }
        int main() {
            double *values;
            cudaMalloc((void **)&values, 20 * sizeof(float));
            fill<<<1, 11>>>(values);
            cudaDeviceSynchronize();
        }",
    );
    assert_has(&folder.run(&[]).stderr, &["thread 10 of block 0 writes `values[10]`", "has 10 elements (80 bytes)"]);
}

#[test]
fn the_host_may_use_only_the_managed_elements_that_a_queued_kernel_does_not() {
    let folder = Folder::with(
        "__global__ void copy(int *values) { values[0] = values[1]; }
        int main(int, char **words) {
            int *values, index = words[1][1] - '0';
            cudaMallocManaged(&values, 12);
            copy<<<1, 1>>>(values);
            if (words[1][0] == 'w') values[index] = 7; else index = values[index];
            cudaDeviceSynchronize();
        }",
    );
    let codes = ["r0", "w0", "r1", "w1", "r2", "w2"].map(|access| folder.run(&["--", access]).code);
    assert_eq!(codes, [1, 1, 0, 1, 0, 0]);
}

#[test]
fn the_devices_heap_has_the_size_that_the_program_sets() {
    let folder = Folder::with(
        r#"#include <cstdio>
        __global__ void take() { void *a = malloc(5 << 20), *b = malloc(5 << 20); printf("%d%d ", !!a, !!b); free(a), free(b); }
        int main(int count, char **) {
            if (count > 1) cudaDeviceSetLimit(cudaLimitMallocHeapSize, 16 << 20);
            take<<<1, 1>>>(), take<<<1, 1>>>();
            cudaDeviceSynchronize();
        }"#,
    );
    assert_eq!([folder.run(&[]).stdout, folder.run(&["--", "more"]).stdout], ["10 10 ", "11 11 "]);
}

#[test]
fn the_device_has_the_architecture_that_the_program_was_compiled_for() {
    let folder = Folder::with(
        r#"#include <cstdio>
        __global__ void show() {
        #ifdef __CUDA_ARCH__
            printf("%d ", __CUDA_ARCH__);
        #endif
        }
        int main() {
            cudaDeviceProp device;
            cudaFuncAttributes kernel;
            show<<<1, 1>>>();
            cudaDeviceSynchronize(), cudaGetDeviceProperties(&device, 0), cudaFuncGetAttributes(&kernel, show);
            printf("%d.%d %d", device.major, device.minor, kernel.ptxVersion);
        }"#,
    );
    assert_eq!(folder.run(&[]).stdout, "800 8.0 80");
    assert_eq!(folder.run(&["-arch", "sm_86", "-O3"]).stdout, "860 8.6 86");
    assert_eq!(folder.run(&["-gencode=arch=compute_52,code=sm_52"]).stdout, "750 7.5 75");
    folder.run(&["-arch=fast"]).assert_refused(2, &["fast"]);
}

#[test]
fn several_files_are_built_together_and_keep_their_own_names() {
    let folder = Folder::with(
        r#"#include <cstdio>
        __device__ int twice(int);
        extern "C" int size(void);
        int count();
        static __global__ void work(int *out) { out[threadIdx.x] = twice(threadIdx.x); printf("%d ", out[0]); }
        int main() { int *out; cudaMalloc(&out, 4); work<<<1, size()>>>(out); cudaDeviceSynchronize(); return count(); }"#,
    );
    folder.0.write("size.c", "int size(void) { int class = 1; return class; }");
    folder.0.write(
        "more/main.cu",
        "__device__ int twice(int n) { return 2 * n + 7; }
        static __global__ void work(int *out) { *out = 1; }
        int count() { work<<<1, 1>>>(nullptr); cudaDeviceSynchronize(); return 0; }",
    );
    assert_eq!(folder.run(&["-O3", "size.c", "-rdc=true", "more/main.cu", "-std", "c++20"]).stdout, "7 ");
    assert_eq!(folder.findings(), ["invalid-address 2"]);
    assert_eq!(folder.report()["findings"][0]["locations"][0]["file"], "more/main.cu");
    assert_has(&folder.run(&["-rdc=true", "more/main.cu"]).stderr, &["`size` is used, but never defined"]);
}

#[test]
fn each_file_has_its_own_constant_memory() {
    let file = |name| {
        format!(
            "static __constant__ int table[10000];
            static __global__ void look(int *out) {{ if (out) *out = table[*out]; }}
            int {name}() {{ look<<<1, 1>>>(nullptr); return cudaDeviceSynchronize(); }}"
        )
    };
    let folder = Folder::with(&file("main"));
    folder.0.write("other.cu", &file("other"));
    assert_eq!(folder.run(&["other.cu"]).code, 0);
}

#[test]
fn openmp_runs_with_its_flag_and_gets_a_note_without() {
    let folder = Folder::with(
        r#"#include <cstdio>
        #include <omp.h>
        __global__ void add(int *sum, int n) { atomicAdd(sum, n); }
        int main() {
            int *sum, total;
            cudaMalloc(&sum, 4), cudaMemset(sum, 0, 4);
            #pragma omp parallel num_threads(4)
            add<<<1, 1>>>(sum, 1 + omp_get_thread_num());
            cudaMemcpy(&total, sum, 4, cudaMemcpyDeviceToHost);
            printf("%d", total);
        }"#,
    );
    let (with, without) = (folder.run(&["-Xcompiler", "-fopenmp", "-o", "unused"]), folder.run(&[]));
    assert_eq!([with.stdout, without.stdout], ["10", "1"]);
    assert_eq!([with.stderr, without.stderr].map(|text| text.contains("-fopenmp")), [false, true]);
}

#[test]
fn a_program_that_times_its_kernels_is_told_what_the_times_are() {
    let folder = Folder::with(
        "__global__ void idle() {}
        int main(int count, char **) {
            cudaEvent_t event;
            float time;
            idle<<<1, 1>>>();
            cudaEventCreate(&event), cudaEventRecord(event), cudaEventSynchronize(event);
            if (count > 1) cudaEventElapsedTime(&time, event, event);
        }",
    );
    assert_has(&folder.run(&["--", "timed"]).stderr, &["times are not a GPU's", "no errors found"]);
    assert!(!folder.run(&[]).stderr.contains("note"));
}

#[test]
fn the_limit_on_managed_allocations_is_named() {
    let folder = Folder::with("int main() { for (int *p, i = 0; i < 70000; i++) cudaMallocManaged(&p, 4); }");
    let ended = folder.run(&[]);
    assert_has(&ended.stderr, &["more than 60000 managed and pinned allocations"]);
    assert_eq!(ended.code, 3);
}
