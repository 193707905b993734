//! How the libraries' headers are fetched, and what is said of a wrong or an unsupported use. The corpus has the rest.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::common::{Ended, ScratchCourse, assert_has, finish, toolchain, warplings};

fn run(body: &str) -> Ended {
    toolchain();
    let folder = ScratchCourse::empty();
    let start = "float *a, host[16] = {}, one = 1; cudaMalloc(&a, 64); cudaMemset(a, 0, 64); cublasHandle_t blas; cublasCreate(&blas);";
    folder.write(
        "main.cu",
        &format!(
            "#include <cublas_v2.h>\n#include <curand.h>\nint main() {{ {start}\n{body}\ncudaDeviceSynchronize(); }}"
        ),
    );
    finish(warplings().current_dir(folder.path("")).args(["run", "main.cu"]))
}

#[test]
fn a_wrong_use_is_explained_and_what_we_lack_is_named() {
    let device_mode = "cublasSetPointerMode(blas, CUBLAS_POINTER_MODE_DEVICE);";
    for (body, code, words) in [
        ("cublasSscal(blas, 16, &one, a, 1);", 0, ""),
        ("cudaMallocManaged(&a, 4); *a = 1; cublasSscal(blas, 1, &one, a, 1); cublasDestroy(blas); one = *a;", 0, ""),
        ("cublasSscal(blas, 9, &one, a, 2);", 1, "from element 0 to element 16"),
        ("cublasSscal(blas, 16, a, a, 1);", 1, "CUBLAS_POINTER_MODE_DEVICE"),
        (&format!("{device_mode} cublasSscal(blas, 16, &one, a, 1);"), 1, "ordinary host memory for its alpha"),
        ("cudaFree(a); cublasSasum(blas, 16, a, 1, host);", 1, "which has been freed"),
        ("cublasSgemv(blas, CUBLAS_OP_N, 4, 2, &one, a, 2, a, 1, &one, a + 8, 1);", 1, "leading dimension of 2"),
        ("cublasCscal(blas, 1, (cuComplex *)host, (cuComplex *)a, 1);", 3, "`cublasCscal` is not supported"),
        ("curandGenerator_t g; curandCreateGenerator(&g, CURAND_RNG_QUASI_SOBOL32);", 3, "quasirandom"),
    ] {
        let ended = run(body);
        assert_has(&ended.stderr, &[words]);
        assert_eq!(ended.code, code, "{body}\n{}", ended.stderr);
    }
}

#[test]
fn headers_are_fetched_once_when_needed_and_only_with_consent() {
    let folder = ScratchCourse::empty();
    // It stands in for pip, and unpacks a package with one header and a library.
    folder.write(
        "python3",
        r#"#!/bin/sh
        [ "$3" = install ] || exit 0
        echo "$@" >> "${0%/*}/downloads"
        while [ "$1" != --target ]; do shift; done
        mkdir -p "$2/nvidia/cu13/include" "$2/nvidia/cu13/lib"
        echo 'extern "C" int curandGetVersion(int *);' > "$2/nvidia/cu13/include/curand.h""#,
    );
    fs::set_permissions(folder.path("python3"), fs::Permissions::from_mode(0o755)).unwrap();
    folder.write("main.cpp", "#include <curand.h>\nint main() { int version; return curandGetVersion(&version); }");
    folder.write("typo.cu", "#include <curand_kernal.h>\nint main() {}");
    let path = format!("{}:{}", folder.path("").display(), std::env::var("PATH").unwrap());
    let command = |words: &[&str]| {
        let mut command = warplings();
        command
            .env("PATH", &path)
            .env("WARPLINGS_NVCC", toolchain().nvcc())
            .env("WARPLINGS_CACHE", folder.path("cache"));
        finish(command.current_dir(folder.path("")).args(words))
    };

    command(&["run", "main.cpp"]).assert_refused(3, &["cuRAND", "setup --yes"]);
    assert_eq!(command(&["setup", "--yes"]).code, 0);
    assert!(!folder.path("downloads").exists());
    let built = command(&["exec", "sh", "-c", "g++ main.cpp -lcurand && ./a.out"]);
    assert_eq!(built.code, 0, "{built:?}");
    assert_eq!(command(&["run", "main.cpp"]).code, 0);
    assert_has(&command(&["run", "typo.cu"]).stderr, &["curand_kernal.h"]);
    let downloads = fs::read_to_string(folder.path("downloads")).unwrap();
    assert!(downloads.lines().count() == 1 && downloads.contains("nvidia-curand=="), "{downloads}");
    let kept = fs::read_dir(folder.path("cache"))
        .unwrap()
        .flatten()
        .find(|it| it.file_name().to_string_lossy().starts_with("nvidia-"));
    assert_eq!(fs::read_dir(kept.unwrap().path()).unwrap().count(), 1);
}
