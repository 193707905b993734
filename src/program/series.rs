//! Runs a program under several seeds, on the same input, and sums up what the runs showed.

use std::io::{self, Read, Write};
use std::process::Stdio;
use std::thread;

use rustc_hash::FxHashSet;
use sha2::{Digest, Sha256};

use super::input::Input;
use super::{Ending, Error, Outcome, Program, Run, Streams};
use crate::analysis::{History, Profile, Recording, Trace, TraceFilter};
use crate::finding::{self, Finding, Kind};

/// How much of each run's output is kept, to show where it differs. All of it is compared.
const KEPT_BYTES: usize = 4 << 20;
const BROKEN_PIPE: i32 = 13;

/// What all the runs of a program showed.
#[derive(Clone, Debug)]
pub struct Summary {
    /// How many there were.
    pub runs: u32,
    /// How the first run that did not exit with 0 ended, or else the first of all.
    pub ending: Ending,
    /// That run's seed.
    pub ending_seed: u64,
    /// What is wrong, errors first, each with the first seed that showed it.
    pub findings: Vec<Finding>,
    /// The first run's costs, if they were recorded.
    pub profile: Option<Profile>,
    /// How many different texts the runs printed.
    pub distinct_outputs: usize,
    /// Where a run's output first departed from the first run's.
    pub change: Option<Change>,
}

/// A line that two runs printed differently.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    /// Counted from 1.
    pub line: usize,
    /// Each run's seed and its text for that line, which is empty if its output had ended.
    pub versions: [(u64, String); 2],
}

impl Summary {
    /// Whether an error was found, or the program failed by itself.
    pub fn is_at_fault(&self) -> bool {
        let failed = !matches!(self.ending, Ending::Exited(0)) && !self.is_undecided();
        failed || self.findings.iter().any(|finding| finding.is_error() && finding.kind != Kind::Unsupported)
    }

    /// Whether part of the program was never checked, for a reason that may be no fault of its own.
    pub fn is_undecided(&self) -> bool {
        matches!(self.ending, Ending::Stopped | Ending::Crashed { signal: BROKEN_PIPE, .. })
            || self.findings.iter().any(|finding| finding.kind == Kind::Unsupported)
    }

    fn of(seed: u64, Outcome { ending, findings, profile, .. }: Outcome) -> Self {
        Self { runs: 1, ending, ending_seed: seed, findings, profile, distinct_outputs: 1, change: None }
    }

    fn add(&mut self, seed: u64, outcome: Outcome) {
        self.runs += 1;
        if self.ending == Ending::Exited(0) && outcome.ending != self.ending {
            (self.ending, self.ending_seed) = (outcome.ending, seed);
        }
        outcome.findings.into_iter().for_each(|finding| finding::merge(&mut self.findings, finding));
        self.findings.sort_by_key(|finding| !finding.is_error());
    }
}

/// Runs of one program that all get the same standard input.
#[derive(Debug)]
pub struct Series<'a> {
    program: &'a Program,
    first: Run,
    input: Input,
}

impl<'a> Series<'a> {
    /// For a program that will run only once, and so can have our standard input for itself.
    pub fn single(program: &'a Program, first: Run) -> Self {
        Self { program, first, input: Input::Inherited }
    }

    /// For a program that will run again.
    pub fn repeatable(program: &'a Program, first: Run) -> Self {
        Self { program, first, input: Input::Unread }
    }

    /// Runs the program under `runs` seeds, counting up. The first run's output goes to `shown`, or if it is the only
    /// run, straight to our own stdout. `progress` is called after each later run.
    pub fn run(&mut self, runs: u32, shown: impl Write + Send, progress: impl Fn()) -> Result<Summary, Error> {
        let first = self.first.clone();
        if runs == 1 {
            return Ok(Summary::of(first.seed, self.once(&first, Stdio::inherit(), Stdio::inherit())?));
        }
        let (outcome, original) = self.captured(&first, shown, Stdio::inherit())?;
        let mut summary = Summary::of(first.seed, outcome);
        let mut digests = FxHashSet::from_iter([original.digest]);
        for seed in (1..runs).map(|later| first.seed.wrapping_add(later.into())) {
            // A run that had to be stopped used its whole budget, or met something that the next would meet too.
            if summary.ending == Ending::Stopped {
                break;
            }
            let run = Run { seed, recording: Recording::default(), ..first.clone() };
            let (outcome, output) = self.captured(&run, io::sink(), Stdio::null())?;
            summary.add(seed, outcome);
            if digests.insert(output.digest) && summary.change.is_none() {
                summary.change = first_change([(first.seed, &original.start), (seed, &output.start)]);
            }
            progress();
        }
        Ok(Summary { distinct_outputs: digests.len(), ..summary })
    }

    /// Runs the program once more, showing nothing, for the events of a seed. Its host code runs again too.
    pub fn trace(&mut self, seed: u64, filter: TraceFilter) -> Result<Trace, Error> {
        Ok(self.history(seed, filter)?.trace)
    }

    /// The same, with what the analysis knows about the events.
    pub(crate) fn history(&mut self, seed: u64, filter: TraceFilter) -> Result<History, Error> {
        let run = Run { seed, recording: Recording { profile: false, trace: Some(filter) }, ..self.first.clone() };
        Ok(self.once(&run, Stdio::null(), Stdio::null())?.history.unwrap_or_default())
    }

    fn once(&mut self, run: &Run, stdout: Stdio, stderr: Stdio) -> Result<Outcome, Error> {
        self.program.run(run, Streams { stdin: self.input.stdio().map_err(Error::Process)?, stdout, stderr })
    }

    fn captured(&mut self, run: &Run, shown: impl Write + Send, stderr: Stdio) -> Result<(Outcome, Output), Error> {
        let (reader, writer) = io::pipe().map_err(Error::Process)?;
        thread::scope(|scope| {
            let output = scope.spawn(move || Output::read(reader, shown));
            let outcome = self.once(run, writer.into(), stderr)?;
            Ok((outcome, output.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))))
        })
    }
}

/// What a run printed.
struct Output {
    digest: [u8; 32],
    start: Vec<u8>,
}

impl Output {
    fn read(mut from: impl Read, mut shown: impl Write) -> Self {
        let (mut hash, mut start, mut buffer) = (Sha256::new(), Vec::new(), [0; 1 << 16]);
        while let Ok(count @ 1..) = from.read(&mut buffer) {
            hash.update(&buffer[..count]);
            start.extend(&buffer[..count.min(KEPT_BYTES - start.len())]);
            // If our reader has left, the runs can still be compared.
            let _ = shown.write_all(&buffer[..count]).and_then(|()| shown.flush());
        }
        Self { digest: hash.finalize().into(), start }
    }
}

fn first_change(outputs: [(u64, &Vec<u8>); 2]) -> Option<Change> {
    let [(_, a), (_, b)] = outputs;
    let same = a.iter().zip(b).take_while(|(a, b)| a == b).count();
    let index = a[..same].iter().filter(|&&byte| byte == b'\n').count();
    let line = |text: &[u8]| String::from_utf8_lossy(text).lines().nth(index).unwrap_or_default().to_owned();
    (a != b).then(|| Change { line: index + 1, versions: outputs.map(|(seed, text)| (seed, line(text))) })
}
