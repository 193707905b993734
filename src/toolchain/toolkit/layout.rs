//! Lays out a toolkit's programs and headers.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use super::{Runtime, link};
use crate::toolchain::{CompileError, Options, Toolchain, process};

/// Each script, after the paths that it has in the toolkit.
pub(super) const SCRIPTS: [(&[&str], &str); 5] = [
    (&["bin/nvcc"], include_str!("nvcc.sh")),
    (&["bin/g++", "bin/gcc", "bin/c++", "bin/cc"], include_str!("host-compiler.sh")),
    (&["bin/nvidia-smi"], include_str!("nvidia-smi.sh")),
    (&["bin/__nvcc_device_query"], "#!/bin/sh\nprintf 80\n"),
    (&["libexec/nvlink"], include_str!("nvlink.sh")),
];
const TOOLS: [&str; 7] = ["crt", "ptxas", "nvlink", "fatbinary", "cudafe++", "cuobjdump", "bin2c"];
const PRELUDE: &str = "warplings_prelude.h";

/// Fills in a toolkit that is being made in `folder`, and will be moved to `home`.
pub(super) fn make(real: &Toolchain, runtime: &Runtime, folder: &Path, home: &Path) -> Result<(), CompileError> {
    for part in ["bin", "libexec", "include"] {
        fs::create_dir_all(folder.join(part))?;
    }
    for (names, script) in SCRIPTS {
        for path in names.iter().map(|name| folder.join(name)) {
            fs::write(&path, script.replace("HOST_FLAGS", &runtime.host_flags.join(" ")))?;
            fs::set_permissions(path, Permissions::from_mode(0o755))?;
        }
    }
    compiler(real, folder, home)?;
    headers(real, runtime, &folder.join("include"))
}

/// nvcc reads the profile beside the name that it was started by, and CMake asks nvcc where the toolkit is.
fn compiler(real: &Toolchain, folder: &Path, home: &Path) -> Result<(), CompileError> {
    let options = Options::default();
    let mut nvcc = real.command(folder, &options);
    nvcc.args(["--dryrun", "-E", "any.cu"]);
    let log = process::run(nvcc, folder, options.time)?.ok_or(CompileError::TimedOut(options.time))?.log;
    let setting = |name: &str| log.lines().rev().find_map(|line| line.strip_prefix(&format!("#$ {name}=")));
    let here = setting("_HERE_").ok_or_else(|| CompileError::Failed(process::last_words(&log)))?;

    let home = home.display();
    let mut profile = format!(
        "TOP = {home}\n\
         PATH += $(_HERE_):{here}/../nvvm/bin:{here}:\n\
         INCLUDES += \"-I$(TOP)/include\" $(_SPACE_)\n\
         LIBRARIES =+ $(_SPACE_) \"-L$(TOP)/lib64\"\n"
    );
    for name in ["CICC_PATH", "NVVMIR_LIBRARY_DIR", "SYSTEM_INCLUDES"] {
        profile.extend(setting(name).map(|value| format!("{name} = {value}\n")));
    }
    fs::write(folder.join("libexec/nvcc.profile"), profile)?;
    for tool in ["nvcc", "crt"] {
        link(Path::new(here).join(tool), &folder.join("libexec").join(tool))?;
    }
    for tool in TOOLS.iter().filter(|tool| Path::new(here).join(tool).exists()) {
        link(Path::new(here).join(tool), &folder.join("bin").join(tool))?;
    }
    Ok(())
}

fn headers(real: &Toolchain, runtime: &Runtime, include: &Path) -> Result<(), CompileError> {
    let mut folders = real.facts.header_folders.iter().map(Path::new);
    let source = folders.find(|folder| folder.join("cuda_runtime.h").exists());
    let source = source.ok_or_else(|| CompileError::Failed("cuda_runtime.h was not found".into()))?.canonicalize()?;

    fs::write(include.join(PRELUDE), runtime.prelude)?;
    for name in ["cuda_runtime.h", "cuda_runtime_api.h"] {
        fs::write(
            include.join(name),
            format!("#include \"{}\"\n#include \"{PRELUDE}\"\n", source.join(name).display()),
        )?;
    }
    for (name, text) in runtime.headers.iter().filter(|(name, _)| !source.join(name).exists()) {
        fs::write(include.join(name), text)?;
    }
    // Debian puts CUDA's headers among the system's, where every compiler finds them already.
    if source != Path::new("/usr/include") {
        for entry in fs::read_dir(&source)?.flatten() {
            link(entry.path(), &include.join(entry.file_name()))?;
        }
    }
    Ok(())
}
