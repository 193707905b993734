//! Runs the built `warplings` as a user would.

use std::process::Command;
use std::sync::OnceLock;

use warplings::toolchain::{Cache, Choice, Toolchain};

/// The command, to be run in the checkout, without colour.
pub fn warplings() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_warplings"));
    command.current_dir(env!("CARGO_MANIFEST_DIR")).env_remove("CLICOLOR_FORCE").env("WARPLINGS_NVCC", "pinned");
    command
}

/// How a command ended.
#[derive(Debug)]
pub struct Ended {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

/// Runs a command to its end, which must not be a panic or a signal.
pub fn finish(command: &mut Command) -> Ended {
    let output = command.output().expect("warplings starts");
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    let (stdout, stderr) = (text(&output.stdout), text(&output.stderr));
    assert!(!stderr.contains("panicked at"), "{stderr}");
    Ended { code: output.status.code().expect("no signal ends it"), stdout, stderr }
}

/// The pinned compiler, which the first caller installs through `setup`. Call it before any command that compiles.
pub fn toolchain() -> &'static Toolchain {
    static TOOLCHAIN: OnceLock<Toolchain> = OnceLock::new();
    TOOLCHAIN.get_or_init(|| {
        let setup = finish(warplings().args(["setup", "--pinned", "--yes"]));
        assert_eq!(setup.code, 0, "{}", setup.stderr);
        Toolchain::find(Choice::Pinned, &Cache::for_user()).expect("setup installed it")
    })
}
