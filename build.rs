//! Rebuilds when a file joins the embedded course: `include_dir` only tracks the files that it has seen.

fn main() {
    for folder in ["lessons", "kernels", "snapshots"] {
        println!("cargo::rerun-if-changed={folder}");
    }
}
