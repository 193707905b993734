//! Passes a running program's calls to its context, and gives it the program's symbols.

use std::io;
use std::os::unix::net::UnixStream;
use std::rc::Rc;
use std::sync::Arc;

use super::confined::Guard;
use super::cuda::{Context, Reply};
use super::follower::Follower;
use super::process::Process;
use super::symbols::Debugger;
use super::{Error, Program, Run, fatbin};
use crate::analysis::{History, Profile};
use crate::finding::{Finding, Location};

/// What one process showed.
pub(super) struct Served {
    /// Whether we ended it.
    pub stopped: bool,
    /// The signal that it crashed with, and where.
    pub crash: Option<(i32, Vec<Location>)>,
    pub findings: Vec<Finding>,
    pub profile: Option<Profile>,
    pub history: Option<History>,
}

/// Answers a process's calls until it ends, or has to be ended. A process that is not trusted has a guard.
pub(super) fn serve(
    program: &Program,
    channel: UnixStream,
    run: &Run,
    guard: Option<Arc<Guard>>,
) -> Result<Option<Served>, Error> {
    let watched_channel = channel.try_clone()?;
    let skips_launches = guard.as_ref().is_some_and(|guard| guard.experiment.without_kernels);
    let Some(process) = Process::greet(channel, guard)?.map(Rc::new) else { return Ok(None) };
    let debugger = Rc::new(Debugger::new(process.clone(), process.id, program.names.clone()));
    let mut context = Context::new(process.clone(), debugger.clone(), program.cuda_version, run)?;
    let mut follower = Follower::new(program, run, process.id, &mut context);
    follower.monitor(&mut context, Some(watched_channel));
    let mut stopped = false;
    while let Some(call) = process.next_call() {
        debugger.notice(&call.stack);
        let reply = match call.name.as_str() {
            "__cudaRegisterFatBinary" => Reply::Return(load(program, &process, &mut context, call.words[0], run)?),
            name if skips_launches && name.contains("Launch") && name.ends_with("Kernel") => Reply::Return(0),
            _ => context.serve(&call),
        };
        follower.after(&call, &context);
        match reply {
            Reply::Return(value) => process.answer(value),
            Reply::Later => process.put_off(),
            Reply::Stop => {
                process.quit();
                stopped = true;
                break;
            }
        }
    }
    if !stopped {
        follower.monitor(&mut context, None);
        context.finish();
    }
    let crash = context.crash.take().map(|(signal, site)| (signal, context.labelled_places(&site, "")));
    let findings = follower.findings(&context);
    let (profile, history) = (context.analysis.profile(), context.history());
    Ok(Some(Served { stopped, crash, findings, profile, history }))
}

/// Loads the device code that a process has embedded, and gives the module's handle.
fn load(program: &Program, process: &Process, context: &mut Context, wrapper: u64, run: &Run) -> Result<u64, Error> {
    if context.is_paused() {
        return Err(io::Error::other(
            "it opens a library of kernels while a kernel waits for it, which is not supported",
        )
        .into());
    }
    let units = fatbin::units(process, wrapper)?;
    let modules = units.iter().map(|unit| program.module(&unit.ptx, run)).collect::<Result<_, _>>()?;
    Ok(context.load(modules, units.iter().map(|unit| unit.architecture).max())?)
}
