//! What counts as a pass: right on the lesson's public inputs, and then on inputs that could not be known beforehand.
//!
//! The second inputs, and their schedules, are seeded by a hash of the kernel's code. So the same code always gets the
//! same verdict, while writing their answers into the code changes the questions.

use crate::lesson::{self, Digest, KernelFile, PUBLIC_SEED, Verdict};
use crate::runner::{Options, Runner, StageResult};

/// Keeps the seeds in a replay command short enough to type.
const SEEDS: u64 = 1_000_000_000;

/// How a learner's kernel fared.
pub(crate) struct Attempt {
    pub kernel: KernelFile,
    pub result: StageResult,
    /// What `result` was run with.
    pub options: Options,
    pub scope: Scope,
}

/// Which runs a result speaks for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Scope {
    /// All that the lesson asks for.
    Whole,
    /// The first round, in a handout that knows only the public answers.
    Public,
    /// Those that the learner chose, which may be too few to show a fault.
    Chosen,
    /// The second round, which it failed after getting through the first.
    Unseen,
}

impl Attempt {
    /// Judges a kernel, first with `runner`. `round` makes one runner's runs, so that the caller can show their progress.
    pub fn judge(
        runner: Runner<'_>,
        kernel: KernelFile,
        round: impl Fn(Runner<'_>, &KernelFile) -> Result<StageResult, lesson::Error>,
    ) -> Result<Self, lesson::Error> {
        let (lesson, options) = (runner.lesson(), runner.options().clone());
        let whole = options == Options { profile: options.profile, ..Options::default() };
        let result = round(runner.until_a_hang(), &kernel)?;
        let first = Self { kernel, result, options, scope: if whole { Scope::Whole } else { Scope::Chosen } };
        if !first.passed() {
            return Ok(first);
        }
        let options = Options { profile: first.options.profile, ..second_round(&first.kernel) };
        let runner = match Runner::new(lesson, options.clone()) {
            Err(lesson::Error::Withheld { .. }) => return Ok(Self { scope: Scope::Public, ..first }),
            other => other?,
        };
        let result = round(runner.until_a_hang(), &first.kernel)?;
        let held = result.summary.verdict == Verdict::Correct;
        Ok(if held { first } else { Self { result, options, scope: Scope::Unseen, ..first } })
    }

    pub fn verdict(&self) -> Verdict {
        self.result.summary.verdict
    }

    /// Whether the lesson is done.
    pub fn passed(&self) -> bool {
        matches!(self.scope, Scope::Whole | Scope::Public) && self.verdict() == Verdict::Correct
    }
}

/// The inputs and the schedules of a kernel's second round.
pub(crate) fn second_round(kernel: &KernelFile) -> Options {
    let seed = PUBLIC_SEED + 1 + code_digest(kernel.code()).below(SEEDS);
    Options { seed, input_seed: seed, ..Options::default() }
}

/// Leaves out source positions, so that moving the file or editing a comment is not another throw of the dice.
fn code_digest(ptx: &str) -> Digest {
    let is_code = |line: &&str| !matches!(line.split_whitespace().next(), None | Some(".loc" | ".file" | "//"));
    ptx.lines().filter(is_code).fold(Digest::default(), |digest, line| digest.bytes(line.as_bytes()))
}

#[cfg(test)]
mod tests {
    use super::code_digest;

    #[test]
    fn only_code_picks_the_unseen_inputs() {
        let here = code_digest(".file 1 \"a.cu\"\n\t.loc 1 3 0\n.local .b8 d[4];\nmov.u32 %r1, 7;\n");
        assert_eq!(here, code_digest(".file 1 \"../a.cu\"\n\t.loc 1 9 0\n\n.local .b8 d[4];\nmov.u32 %r1, 7;\n"));
        assert_ne!(here, code_digest(".file 1 \"a.cu\"\n\t.loc 1 3 0\n.local .b8 d[4];\nmov.u32 %r1, 8;\n"));
    }
}
