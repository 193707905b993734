//! Runs a program under several seeds, on the same input, and takes the runs to a verdict.

use std::io::{self, Read, Write};
use std::ops::ControlFlow;
use std::process::Stdio;
use std::thread;

use sha2::{Digest as _, Sha256};

use super::input::Input;
use super::{End, Runs, each_seed};
use crate::analysis::{History, Profile, Recording, Trace, TraceFilter};
use crate::finding::Finding;
use crate::lesson::{Digest, Verdict};
use crate::program::{Ending, Error, Outcome, Program, Run, Streams};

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
        self.judged().show_a_fault()
    }

    /// Whether part of the program was never checked, for a reason that may be no fault of its own.
    pub fn is_undecided(&self) -> bool {
        self.judged().verdict() == Verdict::Undecided
    }

    /// Its worst run, for the runner's rule.
    fn judged(&self) -> Runs {
        let mut runs = Runs::default();
        runs.add(end_of(&self.ending));
        runs.note(self.findings.iter().cloned());
        runs
    }
}

/// A program says by its exit code whether it was right.
fn end_of(ending: &Ending) -> End {
    match ending {
        Ending::Exited(0) => End::Right,
        Ending::Exited(_) => End::Wrong,
        Ending::Stopped | Ending::Crashed { signal: BROKEN_PIPE, .. } => End::CutShort,
        Ending::Crashed { .. } => End::Faulted,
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
        let (first, mut shown) = (self.first.clone(), Some(shown));
        let (mut tally, mut original, mut change, mut profile) = (Runs::default(), None, None, None);
        let (mut ending, mut ending_seed) = (Ending::Exited(0), first.seed);
        let mut run_with = |seed| -> Result<bool, Error> {
            let later = Run { seed, recording: Recording::default(), ..first.clone() };
            let (outcome, output) = match shown.take() {
                Some(_) if runs == 1 => (self.once(&first, Stdio::inherit(), Stdio::inherit())?, Output::default()),
                Some(shown) => self.captured(&first, shown, Stdio::inherit())?,
                None => self.captured(&later, io::sink(), Stdio::null()).inspect(|_| progress())?,
            };
            tally.add(end_of(&outcome.ending));
            tally.note(outcome.findings);
            profile = profile.take().or(outcome.profile);
            if ending == Ending::Exited(0) && outcome.ending != ending {
                (ending, ending_seed) = (outcome.ending, seed);
            }
            if tally.recognise(output.digest).is_none() && change.is_none() {
                let original = original.get_or_insert_with(|| output.start.clone());
                change = first_change([(first.seed, original), (seed, &output.start)]);
            }
            // A run that had to be stopped used its whole budget, or met something that the next would meet too.
            Ok(ending != Ending::Stopped)
        };
        let flow = each_seed(first.seed, runs, 1, |seeds| match run_with(seeds[0]) {
            Ok(true) => ControlFlow::Continue(()),
            other => ControlFlow::Break(other),
        });
        flow.break_value().transpose()?;
        let (runs, distinct_outputs) = (tally.count(), tally.distinct_outputs());
        Ok(Summary { runs, ending, ending_seed, findings: tally.into_findings(), profile, distinct_outputs, change })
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
#[derive(Default)]
struct Output {
    digest: Digest,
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
        Self { digest: Digest::default().bytes(&hash.finalize()), start }
    }
}

fn first_change(outputs: [(u64, &Vec<u8>); 2]) -> Option<Change> {
    let [(_, a), (_, b)] = outputs;
    let same = a.iter().zip(b).take_while(|(a, b)| a == b).count();
    let index = a[..same].iter().filter(|&&byte| byte == b'\n').count();
    let line = |text: &[u8]| String::from_utf8_lossy(text).lines().nth(index).unwrap_or_default().to_owned();
    (a != b).then(|| Change { line: index + 1, versions: outputs.map(|(seed, text)| (seed, line(text))) })
}
