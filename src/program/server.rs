//! Passes a running program's calls to its context, and puts names and lines to what the context reports.

use std::os::unix::process::ExitStatusExt;
use std::rc::Rc;
use std::sync::atomic::Ordering;

use super::cuda::{Context, Launched, Report};
use super::lines::Lines;
use super::naming::Namer;
use super::process::Process;
use super::{Ending, Error, Outcome, Program, Run};
use crate::finding::{self, Finding, Kind, Location, Severity};
use crate::sim::Gpu;

/// Answers calls until the program ends, or has to be ended.
pub(super) fn serve(program: &Program, process: Process, gpu: Gpu, run: &Run) -> Result<Outcome, Error> {
    let process = Rc::new(process);
    let mut context = Context::new(process.clone(), gpu, program.cuda_version, program.architecture, run);
    let (mut lines, mut namer, mut findings) = (Lines::new(program), Namer::default(), Vec::new());
    let mut stopped = false;
    while let Some(call) = process.next_call() {
        let answer = context.serve(&call);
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
    let status = process.wait().map_err(Error::Process)?;
    let ending = match status.signal() {
        _ if stopped || run.interrupted.load(Ordering::Relaxed) => Ending::Stopped,
        Some(signal) => {
            Ending::Crashed { signal, places: lines.places(&context.crash_site.take().unwrap_or_default(), "") }
        }
        None => Ending::Exited(status.code().unwrap_or(1)),
    };
    if !stopped {
        context.finish(matches!(ending, Ending::Exited(_)));
    }
    context.reports.drain(..).for_each(|report| keep(&mut findings, &mut lines, report));
    for found in context.analysis.findings() {
        let launch = found.launch.and_then(|launch| context.launches.get(launch as usize));
        finding::merge(&mut findings, in_launch(found, launch, &mut lines));
    }
    findings.sort_by_key(|finding| !finding.is_error());
    Ok(Outcome { ending, findings, profile: context.analysis.profile(), history: context.analysis.history() })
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
