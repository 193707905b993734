//! Runs a command, and serves each process that it starts and that was linked against the runtime.

use std::fs::{self, File, Permissions};
use std::io;
use std::net::Shutdown;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::{UnixListener, UnixStream};
use std::os::unix::process::ExitStatusExt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::process::{Command, ExitStatus};
use std::sync::atomic::Ordering;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::{self, Scope};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};

use super::cuda::DEVICE_ADDRESSES;
use super::server::{self, Served};
use super::{Ending, Error, Outcome, Program, RUNTIME, Run, path_of};
use crate::finding::{self, Finding};

/// Names the session's folder, which holds its socket and whatever our `nvcc` has refused.
const FOLDER_VARIABLE: &str = "WARPLINGS_SESSION";
const REFUSAL_PREFIX: &str = "refusal-";
/// How often to look for an interrupt.
const TICK: Duration = Duration::from_millis(50);
/// After an interrupt, the ticks that processes have to end by themselves, and so to flush their output.
const GRACE_TICKS: u32 = 8;

enum Event {
    Connected(UnixStream),
    /// For the process that was the nth to connect.
    Served(usize, Box<Result<Option<Served>, Error>>),
    Exited(io::Result<ExitStatus>),
}

/// Waits for the command, and for every process that has connected by then.
pub(super) fn run(program: &Program, mut command: Command, run: &Run) -> Result<Outcome, Error> {
    let folder = tempfile::Builder::new().prefix("warplings-").permissions(Permissions::from_mode(0o700)).tempdir()?;
    // A socket's path must be short, which that of the temporary folder need not be.
    let handle = File::open(folder.path())?;
    let socket = path_of(&handle).join(RUNTIME.version());
    let listener = UnixListener::bind(&socket)?;
    command.env(FOLDER_VARIABLE, path_of(&handle));
    command.env("WARPLINGS_ADDRESSES", format!("{} {}", DEVICE_ADDRESSES.start, DEVICE_ADDRESSES.end));
    let mut child = command.spawn().map_err(|error| {
        let advice = match program.executable {
            Some(_) => "it needs /proc, and a temporary folder (TMPDIR) that allows programs",
            None => "check the command's name",
        };
        io::Error::new(error.kind(), format!("{}: {error}; {advice}", program.name.display()))
    })?;
    // It holds our ends of the child's pipes.
    drop(command);

    let (status, served) = thread::scope(|scope| {
        let (sender, events) = mpsc::channel();
        let (connections, exit, id) = (sender.clone(), sender.clone(), Pid::from_child(&child));
        scope.spawn(move || listener.incoming().flatten().try_for_each(|it| connections.send(Event::Connected(it))));
        scope.spawn(move || exit.send(Event::Exited(child.wait())));
        let ended = Supervisor { program, run, command: id, sender }.supervise(scope, events);
        // The listener's thread ends when it finds that nobody takes its connections.
        let _ = UnixStream::connect(&socket);
        ended
    });
    let (status, served) = (status?, served.into_iter().collect::<Result<Vec<_>, _>>()?);
    // A build may try things that it can do without.
    let refusals = if status.success() { Vec::new() } else { refusals_in(folder.path(), program) };
    let stopped = run.interrupted.load(Ordering::Relaxed) || !refusals.is_empty();
    Ok(sum_up(status, stopped, refusals, served.into_iter().flatten()))
}

struct Supervisor<'a> {
    program: &'a Program,
    run: &'a Run,
    command: Pid,
    sender: Sender<Event>,
}

impl<'a> Supervisor<'a> {
    fn supervise(
        self,
        scope: &'a Scope<'a, '_>,
        events: Receiver<Event>,
    ) -> (io::Result<ExitStatus>, Vec<Result<Option<Served>, Error>>) {
        let Self { program, run, command, sender } = self;
        // Each process has its channel here until its result takes that place.
        let (mut channels, mut results) = (Vec::new(), Vec::new());
        let (mut status, mut ticks_since_interrupt) = (None, 0);
        loop {
            match events.recv_timeout(TICK) {
                Ok(Event::Connected(channel)) => {
                    let (index, sender) = (results.len(), sender.clone());
                    channels.push(Some(channel.try_clone()));
                    results.push(Ok(None));
                    let serve = AssertUnwindSafe(move || server::serve(program, channel, run, None));
                    let failed = |_| Err(Error::Process(io::Error::other("the simulator failed")));
                    scope.spawn(move || {
                        sender.send(Event::Served(index, Box::new(catch_unwind(serve).unwrap_or_else(failed))))
                    });
                }
                Ok(Event::Served(index, result)) => (channels[index], results[index]) = (None, *result),
                Ok(Event::Exited(exited)) => status = Some(exited),
                Err(_) => {}
            }
            if let Some(status) = status.take_if(|_| channels.iter().all(Option::is_none)) {
                return (status, results);
            }
            ticks_since_interrupt += u32::from(run.interrupted.load(Ordering::Relaxed));
            let signal = match ticks_since_interrupt {
                0 => continue,
                // A program of ours is told to end through its channel, which keeps its output.
                1..GRACE_TICKS if channels.iter().any(Option::is_some) => continue,
                1..GRACE_TICKS => Signal::TERM,
                _ => {
                    channels.iter().flatten().flatten().for_each(|channel| _ = channel.shutdown(Shutdown::Both));
                    Signal::KILL
                }
            };
            if status.is_none() {
                let _ = kill_process(command, signal);
            }
        }
    }
}

pub(super) fn sum_up(
    status: ExitStatus,
    mut stopped: bool,
    findings: Vec<Finding>,
    all: impl Iterator<Item = Served>,
) -> Outcome {
    let mut outcome = Outcome { ending: Ending::Stopped, findings, profile: None, history: None };
    let mut crash = None;
    for served in all {
        served.findings.into_iter().for_each(|found| finding::merge(&mut outcome.findings, found));
        if let Some(profile) = served.profile {
            outcome.profile.get_or_insert_default().add(profile);
        }
        outcome.history = outcome.history.or(served.history);
        (stopped, crash) = (stopped || served.stopped, served.crash.or(crash));
    }
    outcome.findings.sort_by_key(|finding| !finding.is_error());
    outcome.ending = match (status.signal(), crash) {
        _ if stopped => Ending::Stopped,
        _ if status.success() => Ending::Exited(0),
        (_, Some((signal, places))) => Ending::Crashed { signal, places },
        (Some(signal), None) => Ending::Crashed { signal, places: Vec::new() },
        (None, None) => Ending::Exited(status.code().unwrap_or(1)),
    };
    outcome
}

/// Tells the session that started this process, if one did, why a source could not be compiled.
pub(crate) fn pass_on_refusals(refusals: &[Finding]) -> io::Result<()> {
    let Some(folder) = std::env::var_os(FOLDER_VARIABLE).filter(|_| !refusals.is_empty()) else { return Ok(()) };
    let path = Path::new(&folder).join(format!("{REFUSAL_PREFIX}{:010}", std::process::id()));
    fs::write(path, serde_json::to_vec(refusals)?)
}

fn refusals_in(folder: &Path, program: &Program) -> Vec<Finding> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut paths: Vec<_> = entries
        .filter(|entry| entry.file_name().to_string_lossy().starts_with(REFUSAL_PREFIX))
        .map(|it| it.path())
        .collect();
    paths.sort();
    let mut refusals = Vec::new();
    let read = |path| serde_json::from_slice::<Vec<Finding>>(&fs::read(path).ok()?).ok();
    for mut refusal in paths.into_iter().filter_map(read).flatten() {
        refusal.locations.iter_mut().for_each(|place| place.file = program.names.of(&place.file));
        finding::merge(&mut refusals, refusal);
    }
    refusals
}
