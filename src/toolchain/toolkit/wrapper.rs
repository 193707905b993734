//! What the toolkit's `nvcc` does: it runs the real one, for PTX with source lines.

use std::io::{self, Read, Write};
use std::process::{Command, ExitStatus, Stdio};

use super::Toolkit;
use crate::finding::{Finding, Kind};
use crate::toolchain::find::FLAGS;
use crate::toolchain::{Architecture, Argument, CompileError, Names, Options, Source, messages};

impl Toolkit {
    /// Runs nvcc with the toolchain's flags, in our own folder and with our own output. If it fails only for what the
    /// simulator lacks, that is given too.
    pub fn run_nvcc(&self) -> io::Result<(ExitStatus, Vec<Finding>)> {
        let architecture = self.toolchain.architecture();
        let mut nvcc = self.nvcc(architecture).stderr(Stdio::piped()).spawn()?;
        let log = nvcc.stderr.take().map(shown_and_kept).unwrap_or_default();
        let status = nvcc.wait()?;
        if status.success() {
            return Ok((status, Vec::new()));
        }
        // The findings are read in another folder, so their files are given whole paths.
        let names = Names::absolute(&self.toolchain.facts.header_folders);
        let error = messages::explain(&log, &Source::new("", ""), &Options::default(), &names);
        let refusals = match architecture.excuse(error, |newer| self.would_compile_for(newer)) {
            CompileError::Rejected(findings) if findings[0].kind == Kind::Unsupported => findings,
            _ => Vec::new(),
        };
        Ok((status, refusals))
    }

    fn nvcc(&self, architecture: Architecture) -> Command {
        let mut nvcc = Command::new(&self.toolchain.nvcc);
        nvcc.args(self.toolchain.flags.arguments.iter().flat_map(Argument::words));
        nvcc.args(FLAGS).arg(architecture.flag()).args(self.flags());
        nvcc
    }

    /// The output goes elsewhere, or make would take it for that of the compilation that failed.
    fn would_compile_for(&self, architecture: Architecture) -> bool {
        let Ok(scratch) = tempfile::tempdir() else { return false };
        let mut nvcc = self.nvcc(architecture);
        nvcc.arg("-o").arg(scratch.path().join("output")).output().is_ok_and(|output| output.status.success())
    }
}

fn shown_and_kept(mut messages: impl Read) -> String {
    let (mut log, mut buffer) = (Vec::new(), [0; 4096]);
    while let Ok(count @ 1..) = messages.read(&mut buffer) {
        let _ = io::stderr().write_all(&buffer[..count]);
        log.extend(&buffer[..count]);
    }
    String::from_utf8_lossy(&log).into_owned()
}
