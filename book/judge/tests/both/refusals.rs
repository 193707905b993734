//! A source that gives no PTX is told why, on its own line, and is blamed only for its own errors.

use warplings::Kind::{CompileError, Unsupported};

use crate::by_clang;

#[test]
fn errors_and_refusals_name_their_cause_and_their_line() {
    let cases = [
        ("*out = nothing;", CompileError, "use of undeclared identifier 'nothing'"),
        ("__syncthread();", CompileError, "did you mean '__syncthreads'"),
        ("atomicAdd(out, out);", CompileError, "no matching function for call to 'atomicAdd'"),
        ("atomicAdd((long*)out, 1l);", CompileError, "no matching function"),
        ("*out = sqrt(*out);", CompileError, "call to 'sqrt' is ambiguous"),
        ("*out = FLT_MAX;", CompileError, "FLT_MAX"),
        ("#include <cuda_fp16.h>", Unsupported, "the header `cuda_fp16.h`"),
        ("*out = erfinvf(*out);", Unsupported, "`erfinvf`"),
        ("cudaFree(out);", Unsupported, "host code"),
        ("__atomic_fetch_add(out, 1, __ATOMIC_ACQUIRE);", Unsupported, "LLVM's `atomicrmw`"),
        ("*out = *(__int128*)out / *out;", Unsupported, "an integer of 128 bits"),
    ];
    let source = |line| ("k.cu".into(), format!("// ünï\n__global__ void k(int* out) {{\n{line}\n}}\n"));
    for (kernel, (line, kind, cause)) in by_clang(&cases.map(|case| source(case.0))).iter().zip(cases) {
        let Err([finding]) = kernel.program() else { panic!("{line}: {:?}", kernel.program().err()) };
        assert!(finding.kind == kind && finding.message.contains(cause), "{line}: {finding:?}");
        assert_eq!(finding.locations[0].line, 3, "{line}");
    }
}
