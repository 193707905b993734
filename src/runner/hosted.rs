//! Runs an answer that has host code once, confined, in a folder that holds only its case's inputs.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::Path;

use super::{Bound, Runner};
use crate::analysis::{Recording, TraceFilter};
use crate::device::Simulation;
use crate::finding::{Finding, Kind};
use crate::lesson::{Array, BufferFile, Caller, KernelFile, Lesson, Problem, Unrolled};
use crate::program::{Ending, Experiment, Program, Run, Streams};

/// The most of an output file that is read.
const OUTPUT_BYTES: u64 = 64 << 20;

/// The signal for a file that has passed its limit.
const FILE_TOO_LARGE: i32 = 25;

/// An answer's program, and one case to run it on.
#[derive(Clone, Copy)]
pub(super) struct Hosted<'a> {
    pub lesson: &'a Lesson,
    pub program: &'a Program,
    pub kernel: &'a KernelFile,
    pub problem: &'a Problem,
    pub unrolled: &'a Unrolled,
}

impl Runner<'_> {
    /// The answer's program on a case, if it has host code.
    pub(super) fn hosted<'a>(&'a self, bound: &Bound<'a>, problem: &'a Problem) -> Option<Hosted<'a>> {
        let Bound { kernel, unrolled, .. } = *bound;
        Some(Hosted { lesson: self.lesson, program: kernel.host.as_deref()?, kernel, problem, unrolled })
    }

    pub(super) fn program_run(&self, problem: &Problem, seed: u64, recording: Recording) -> Run {
        Run { seed, limits: self.limits(&problem.case), recording, ..Run::default() }
    }
}

impl Hosted<'_> {
    /// An output that the program did not give is empty in the results.
    pub fn run(self, run: Run, experiment: Experiment) -> Simulation {
        let seed = Some(run.seed);
        let mut simulation = self.try_run(run, experiment).unwrap_or_else(|error| {
            let finding = Finding::error(Kind::Unsupported, format!("the program could not be run: {error}"));
            let help = "it needs /proc, and a temporary folder (TMPDIR) that has room and allows programs";
            Simulation { findings: vec![finding.help(help)], ..Simulation::default() }
        });
        for finding in &mut simulation.findings {
            finding.seed = finding.seed.or(seed);
            finding.locations.retain(|place| !self.kernel.is_past_the_end(place));
        }
        simulation
    }

    /// An `over-budget` error if fewer than `min` launches are free to run during a copy.
    pub fn lacks_overlap(self, min: i64, run: Run) -> Option<Finding> {
        let min = usize::try_from(min).ok().filter(|&min| min > 0)?;
        let recording = Recording { profile: false, trace: Some(TraceFilter { max_events: 0, ..Default::default() }) };
        let count = self.run(Run { recording, ..run }, Experiment::default()).history?.journal.overlapped.len();
        let finding = Finding::error(Kind::OverBudget, "too few launches can overlap with a copy")
            .note(format!("{count} can, and the lesson needs at least {min}"))
            .note("a kernel and a copy overlap only if they are in different streams, and neither waits for the other")
            .help("copy with `cudaMemcpyAsync` and pinned memory, and wait only for the work that you need");
        (count < min).then_some(finding)
    }

    fn try_run(self, run: Run, experiment: Experiment) -> io::Result<Simulation> {
        let scratch = tempfile::Builder::new().prefix("warplings-").tempdir()?;
        let (folder, mut stdin, mut stdout) = (scratch.path(), tempfile::tempfile()?, tempfile::tempfile()?);
        let args = self.set_up(folder, &mut stdin)?.into_iter().map(Into::into).collect();
        stdin.rewind()?;
        let mut stderr = tempfile::tempfile()?;
        let streams =
            Streams { stdin: stdin.into(), stdout: stdout.try_clone()?.into(), stderr: stderr.try_clone()?.into() };
        let outcome = self.program.run_confined(&Run { args, ..run }, folder, streams, experiment)?;

        let (mut findings, printed) = (outcome.findings, contents(&mut stdout)?);
        let finished = outcome.ending == Ending::Exited(0);
        // Whatever is wrong with the device code is usually why the program gave up.
        let explained = findings.iter().any(Finding::is_error);
        findings.extend(bad_ending(outcome.ending).filter(|_| !explained));
        let results = finished.then(|| self.collect(folder, &printed, &mut findings));
        let printed = [printed, contents(&mut stderr)?].concat();
        Ok(Simulation {
            results,
            findings,
            profile: outcome.profile,
            history: outcome.history,
            printed,
            ..Simulation::default()
        })
    }

    /// Writes the inputs, and gives the program's arguments. Buffers that share a file follow each other in it.
    fn set_up(self, folder: &Path, stdin: &mut File) -> io::Result<Vec<String>> {
        let (lesson, Problem { params, inputs, .. }) = (self.lesson, self.problem);
        if let Some(caller) = Caller::of(lesson, self.unrolled) {
            return caller.write_inputs(self.problem, folder).map(|()| caller.arguments());
        }
        for buffer in &lesson.manifest().buffers {
            let Some((array, file)) = inputs.get(&buffer.name).zip(buffer.file.as_ref()) else { continue };
            let bytes = file.write(buffer, array, params).map_err(io::Error::other)?;
            match file.name.as_str() {
                BufferFile::STDIN => stdin.write_all(&bytes)?,
                name => File::options().create(true).append(true).open(folder.join(name))?.write_all(&bytes)?,
            }
        }
        lesson.manifest().program.as_ref().map_or(Ok(Vec::new()), |it| it.arguments(params).map_err(io::Error::other))
    }

    /// The bytes of each output. It notes those that are missing, and a function's inputs that have changed.
    fn collect(self, folder: &Path, stdout: &[u8], findings: &mut Vec<Finding>) -> Vec<Vec<u8>> {
        let buffers = &self.lesson.manifest().buffers;
        let read = |name: &str| File::open(folder.join(name)).and_then(|mut file| contents(&mut file)).ok();
        let of_function = |name: &str| Caller::read_back(name, folder);
        for name in self.unrolled.workload.buffers.iter().filter(|it| it.read_only).map(|it| &it.name) {
            let is_function = self.lesson.manifest().program.is_none();
            if is_function && of_function(name).is_some_and(|now| now != self.problem.inputs[name].bytes()) {
                let finding =
                    Finding::error(Kind::DamagedInput, format!("the function changes `{name}`, which is an input"));
                findings.push(finding.help("the caller still needs its inputs: work in memory of your own"));
            }
        }
        let output = |name: &String| {
            let like = &self.problem.expected[name];
            let given = match buffers.iter().find(|buffer| buffer.name == *name).and_then(|buffer| buffer.file.as_ref())
            {
                None => of_function(name)
                    .filter(|bytes| bytes.len() == like.bytes().len())
                    .ok_or("the function did not return".into()),
                Some(file) => {
                    let bytes = if file.name == BufferFile::STDOUT { Some(stdout.to_vec()) } else { read(&file.name) };
                    let array = bytes.ok_or("was not written".into()).and_then(|bytes| file.read(&bytes, like));
                    array.as_ref().map(Array::bytes).map(<[u8]>::to_vec).map_err(|why| format!("{} {why}", file.name))
                }
            };
            given.unwrap_or_else(|why: String| {
                findings.push(Finding::error(Kind::Uninitialized, format!("there is no output `{name}`: {why}")));
                Vec::new()
            })
        };
        self.unrolled.outputs.iter().map(output).collect()
    }
}

fn contents(file: &mut File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind().and_then(|()| file.take(OUTPUT_BYTES).read_to_end(&mut bytes)).map(|_| bytes)
}

fn bad_ending(ending: Ending) -> Option<Finding> {
    let (message, locations) = match ending {
        Ending::Exited(0) | Ending::Stopped => return None,
        Ending::Exited(code) => (format!("the program exited with code {code}"), Vec::new()),
        Ending::Crashed { signal: FILE_TOO_LARGE, .. } => {
            (format!("the program wrote more than {} MiB", OUTPUT_BYTES >> 20), Vec::new())
        }
        Ending::Crashed { signal, places } => (format!("the host code {}", crate::program::died_of(signal)), places),
    };
    Some(Finding { locations, ..Finding::error(Kind::Assert, message) })
}
