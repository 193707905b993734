//! Compiling: names, the cache, limits, and what a confined submission can reach.

use std::fs;
use std::time::Duration;

use warplings::finding::{Finding, Kind};
use warplings::toolchain::{Cache, CompileError, Options, Source, Toolchain};

use crate::common::{ScratchCourse, assert_has, finish, toolchain, warplings};

const KERNEL: &str = "__global__ void k(int* a) { atomicAdd(a, 1); }\n";

fn compile(text: &str, options: &Options) -> Result<String, CompileError> {
    toolchain().compile(&Source::new("my work/é $(k).cu", text), options)
}

fn rejected(result: Result<String, CompileError>) -> Vec<Finding> {
    match result {
        Err(CompileError::Rejected(findings)) => findings,
        other => panic!("not rejected: {other:?}"),
    }
}

fn confined() -> Options {
    Options { confined: true, ..Options::default() }
}

#[test]
fn ptx_is_the_same_wherever_it_is_built_and_holds_no_path() {
    let text =
        "#include <cassert>\nstatic __device__ int v;\n__global__ void k(int* a) { assert(a); atomicAdd(a, v++); }";
    let builds = [Options::default(), confined()].map(|options| {
        let folder = tempfile::tempdir().unwrap();
        let fresh = Toolchain::probe(toolchain().nvcc(), &Cache::at(folder.path())).unwrap();
        fresh.compile(&Source::new("é/k.cu", text), &options).unwrap()
    });
    assert_eq!(builds[0], builds[1]);
    let files: Vec<_> = builds[0].lines().filter_map(|line| line.trim().strip_prefix(".file\t")).collect();
    assert_eq!(files, ["1 \"é/k.cu\"", "2 \"<cuda>/device_atomic_functions.hpp\""]);
    assert!(builds[0].contains("{195, 169, 47, 107, 46, 99, 117}"), "`assert` names é/k.cu:\n{}", builds[0]);
}

#[test]
fn a_changed_header_is_compiled_again() {
    let folder = tempfile::Builder::new().prefix("a b#$é").tempdir().unwrap();
    let (main, header) = (folder.path().join("k.cu"), folder.path().join("n.h"));
    fs::write(&main, "#include \"n.h\"\n__global__ void k(int* a) { *a = N; }").unwrap();
    for value in ["1234", "5678"] {
        fs::write(&header, format!("#define N {value}")).unwrap();
        let ptx = toolchain().compile(&Source::read(&main).unwrap(), &Options::default()).unwrap();
        assert!(ptx.contains(value));
    }
}

#[test]
fn errors_name_the_users_file_and_line() {
    for (text, line, kind, words) in [
        ("\u{feff}\r\n__global__ void k() { x = 1; }\r\n", 2, Kind::CompileError, "\"x\" is undefined"),
        ("\n\n#include \"nope.h\"\n", 3, Kind::CompileError, "nope.h"),
        ("__global__ void c() {}\n__global__ void k() { c<<<1, 1>>>(); }", 2, Kind::Unsupported, "dynamic parallelism"),
        ("#include <cublas_v2.h>\n", 1, Kind::Unsupported, "cublas"),
        ("%PDF-1.7", 1, Kind::CompileError, "is a PDF"),
    ] {
        let finding = &rejected(compile(text, &Options::default()))[0];
        let place = &finding.locations[0];
        assert_eq!((finding.kind, place.file.as_str(), place.line), (kind, "my work/é $(k).cu", line));
        assert!(finding.message.contains(words), "{finding:?}");
    }
}

#[test]
fn limits_are_not_compile_errors() {
    let unique = format!("// {:?}\n{KERNEL}", std::time::SystemTime::now());
    let result = compile(&unique, &Options { time: Duration::ZERO, ..Options::default() });
    assert!(matches!(result, Err(CompileError::TimedOut(_))), "{result:?}");
    let result = compile(KERNEL, &Options { source_bytes: 10, ..Options::default() });
    assert!(matches!(result, Err(CompileError::TooLarge { .. })), "{result:?}");
    let result = compile("#include \"/dev/zero\"", &Options { memory_bytes: 400 << 20, ..Options::default() });
    assert!(matches!(result, Err(CompileError::OutOfMemory(_))), "{result:?}");
}

#[test]
fn a_confined_source_has_the_standard_headers_and_no_other_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("solution.h");
    fs::write(&path, "#error SECRET\n").unwrap();
    let path = path.display();

    let probe = format!("#include <cstdio>\n#include <cuda_fp16.h>\n#if __has_include(\"{path}\")\n#error\n#endif\n");
    assert!(compile(&(probe + KERNEL), &confined()).unwrap().contains(".entry"));
    for text in [
        format!("#include \"{path}\""),
        format!("#inc\\\nlude <../../../../../../../../../..{path}>"),
        format!("#define S(x) #x\n#include S({path})"),
        format!("#define HASH #\nHASH include \"{path}\"\n"),
        format!("#line 1 \"{path}\"\n#error mine"),
        format!("#line 1 \"{path}\"\nint x = y;"),
        "#include \"/dev/zero\"".into(),
    ] {
        let findings = rejected(compile(&text, &confined()));
        assert!(!format!("{findings:?}").contains("SECRET"), "{findings:?}");
        assert!(findings.iter().flat_map(|f| &f.locations).all(|place| place.file.starts_with("my work/")));
    }
}

#[test]
fn without_a_compiler_doctor_and_setup_say_what_to_do() {
    let empty = tempfile::tempdir().unwrap();
    let bare =
        |command| finish(warplings().arg(command).env("WARPLINGS_NVCC", "pinned").env("WARPLINGS_CACHE", empty.path()));
    let (doctor, setup) = (bare("doctor"), bare("setup"));
    assert!(doctor.code == 3 && doctor.stdout.contains("warplings setup"), "{doctor:?}");
    assert!(setup.code == 2 && setup.stderr.contains("--yes"), "{setup:?}");
}

#[test]
fn a_feature_of_a_newer_card_is_unsupported_and_a_slip_beside_it_is_not() {
    let cluster =
        "#include <cooperative_groups.h>\n__global__ void k() { cooperative_groups::this_cluster().sync(); }\n";
    let finding = &rejected(compile(cluster, &Options::default()))[0];
    assert_eq!((finding.kind, finding.locations[0].line), (Kind::Unsupported, 2));
    assert!(finding.message.contains("this_cluster"), "{finding:?}");
    assert_eq!(rejected(compile(&format!("{cluster}int x = y;"), &Options::default()))[0].kind, Kind::CompileError);
}

#[test]
fn stored_ptx_is_for_a_t4_unless_it_needs_a_newer_card() {
    toolchain();
    let course = ScratchCourse::of("guard");
    for (body, target) in [("*a = 1;", ".target sm_75"), ("*a = __reduce_add_sync(~0u, *a);", ".target sm_80")] {
        let source = course.read("kernels/guard/buggy.cu");
        course.write(
            "kernels/guard/buggy.cu",
            &format!("{source}__global__ void k{}(int* a) {{ {body} }}\n", body.len()),
        );
        assert_eq!(finish(course.warplings().arg("refresh")).code, 0);
        assert_has(&course.read("kernels/guard/buggy.ptx"), &[target]);
    }
}

#[test]
fn a_host_compiler_that_is_too_new_is_named_with_the_newest_that_will_do() {
    toolchain();
    let folder = ScratchCourse::empty();
    let write = r#"printf '#!/bin/sh\nexec g++ -U__GNUC__ -D__GNUC__=99 "$@"' >g++ && chmod +x g++"#;
    assert_eq!(finish(std::process::Command::new("sh").args(["-c", write]).current_dir(folder.path(""))).code, 0);
    let run = |words: &[&str]| finish(warplings().args(words).env("NVCC_CCBIN", folder.path("g++")));
    let doctor = run(&["doctor"]);
    assert_has(&doctor.stdout, &["up to g++ 15", "NVCC_CCBIN=g++-15"]);
    assert!(doctor.code == 3 && !doctor.stdout.contains("setup"), "{doctor:?}");
    run(&["setup", "--yes"]).assert_refused(3, &["NVCC_CCBIN=g++-15"]);
}
