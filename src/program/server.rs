//! Passes a running program's calls to its context, and puts names and lines to what the context reports.

use std::os::unix::net::UnixStream;
use std::rc::Rc;

use super::cuda::{Context, Launched, Report};
use super::lines::Lines;
use super::naming::Namer;
use super::process::Process;
use super::{Error, Program, Run, fatbin};
use crate::analysis::{History, Profile};
use crate::finding::{self, Finding, Kind, Location, Severity};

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

/// Answers a process's calls until it ends, or has to be ended.
pub(super) fn serve(program: &Program, channel: UnixStream, run: &Run) -> Result<Option<Served>, Error> {
    let Some(process) = Process::greet(channel)?.map(Rc::new) else { return Ok(None) };
    let mut context = Context::new(process.clone(), program.cuda_version, run)?;
    let (mut lines, mut namer, mut findings) = (Lines::new(program, process.id), Namer::default(), Vec::new());
    let (mut stopped, mut crash) = (false, None);
    while let Some(call) = process.next_call() {
        lines.binaries.notice(&call.stack);
        let answer = match call.name.as_str() {
            "__cudaRegisterFatBinary" => Some(load(program, &process, &mut context, call.words[0], run)?),
            _ => context.serve(&call),
        };
        if let Some((signal, site)) = context.crash.take() {
            crash = Some((signal, lines.places(&site, "")));
        }
        for address in std::mem::take(&mut context.unnamed) {
            context.name(address, namer.label(&mut lines, &call.stack));
        }
        context.reports.drain(..).for_each(|report| keep(&mut findings, &mut lines, report));
        let Some(value) = answer else {
            process.quit();
            stopped = true;
            break;
        };
        process.answer(value);
    }
    if !stopped {
        context.finish(crash.is_none());
    }
    context.reports.drain(..).for_each(|report| keep(&mut findings, &mut lines, report));
    for found in context.analysis.findings() {
        let launch = found.launch.and_then(|launch| context.launches.get(launch as usize));
        finding::merge(&mut findings, in_launch(found, launch, &mut lines));
    }
    let (profile, history) = (context.analysis.profile(), context.analysis.history());
    Ok(Some(Served { stopped, crash, findings, profile, history }))
}

/// Loads the device code that a process has embedded, and gives the module's handle.
fn load(program: &Program, process: &Process, context: &mut Context, wrapper: u64, run: &Run) -> Result<u64, Error> {
    let units = fatbin::units(process, wrapper)?;
    let modules = units.iter().map(|unit| program.module(&unit.ptx, run)).collect::<Result<_, _>>()?;
    Ok(context.load(modules, units.iter().map(|unit| unit.architecture).max())?)
}

/// Keeps a finding about host code, pointing at the lines of its sites.
fn keep(findings: &mut Vec<Finding>, lines: &mut Lines<'_>, Report { mut finding, sites }: Report) {
    // Thrust copies its own structs, padding and all.
    if finding.kind == Kind::Uninitialized && sites.iter().any(|(stack, _)| lines.passes_through_thrust(stack)) {
        return;
    }
    let mut places = Vec::new();
    for (index, (stack, label)) in sites.iter().enumerate() {
        places.extend(lines.places(stack, label).into_iter().take(if index == 0 { 2 } else { 1 }));
    }
    finding.locations.splice(0..0, places);
    match findings.iter_mut().find(|known| known.same_fault(&finding) && known.severity == finding.severity) {
        Some(known) => known.count += 1,
        None => findings.push(finding),
    }
}

/// Adds to a finding about a kernel what is known of its launch.
fn in_launch(mut finding: Finding, launch: Option<&Launched>, lines: &mut Lines<'_>) -> Finding {
    let Some(launch) = launch else { return finding };
    if finding.kind == Kind::Assert && launch.lacks_grid_barrier {
        finding = finding.help("`grid.sync()` traps unless the launch is by `cudaLaunchCooperativeKernel`");
    }
    match lines.frames(&launch.stack).into_iter().next() {
        Some(frame) if finding.locations.is_empty() => within_library(finding, frame.place),
        Some(frame) => finding.note(format!("in the launch at {}:{}", frame.place.file, frame.place.line)),
        None => finding,
    }
}

/// Points a finding that has none of the user's lines at the call that launched its kernel.
fn within_library(finding: Finding, launch: Location) -> Finding {
    let finding = finding.at(Location { label: "in a kernel that this launches".into(), ..launch });
    if finding.kind != Kind::DataRace {
        return finding;
    }
    // Thrust and CUB order some of their accesses by means that the memory model does not promise.
    let finding = Finding { severity: Severity::Warning, ..finding };
    finding.help("both accesses are the library's own: harmless, unless it was given ranges that must not overlap")
}
