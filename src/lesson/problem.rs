//! A case made concrete: its inputs for one input seed, and the outputs that are right for them.

use std::collections::BTreeMap;

use super::expr::MAX_DRAW;
use super::generator::{Generator, Request};
use super::reference::Refusal;
use super::{Array, Case, Digest, Error, Lesson, Params, Plan, Tolerance, Unrolled, Venue};

/// The input seed of the stories and the snapshots.
pub const PUBLIC_SEED: u64 = 0;

/// How often inputs are drawn again when the reference finds that their answer hinges on rounding.
const MAX_DRAWS: u64 = 50;

/// Arrays by the names of their buffers.
pub type Arrays = BTreeMap<String, Array>;

/// One case's data.
#[derive(Clone, Debug)]
pub struct Problem {
    /// The case that it was made for.
    pub case: Case,
    /// The values of its parameters.
    pub params: Params,
    /// What the input buffers start with.
    pub inputs: Arrays,
    /// What the output buffers should end with.
    pub expected: Arrays,
}

impl Problem {
    /// The starting bytes of each of a workload's buffers.
    pub(crate) fn contents(&self, unrolled: &Unrolled) -> Vec<Option<&[u8]>> {
        unrolled.workload.buffers.iter().map(|buffer| self.inputs.get(&buffer.name).map(Array::bytes)).collect()
    }

    /// Whether an output should end as it may start: as the input that it also is, or as zeros.
    pub(crate) fn is_idle(&self, output: &str) -> bool {
        let wanted = &self.expected[output];
        self.inputs.get(output).map_or_else(|| wanted.bytes().iter().all(|&byte| byte == 0), |input| input == wanted)
    }

    /// The parameters that the case sets itself, which are what tells it from the others.
    pub fn own_params(&self) -> Params {
        let own = self.params.iter().filter(|(name, _)| self.case.params.contains_key(*name));
        own.map(|(name, value)| (name.clone(), *value)).collect()
    }
}

impl Lesson {
    /// A case's data. The answers come from the snapshot if it covers them, and otherwise from the reference.
    pub fn problem(&self, case: &Case, input_seed: u64) -> Result<Problem, Error> {
        if input_seed == PUBLIC_SEED && case.on == Venue::All {
            return self.recall(case);
        }
        self.solve(case, input_seed).map(|(problem, _)| problem)
    }

    /// A case's data with the reference's answers, and which draw of the inputs it accepted.
    pub(super) fn solve(&self, case: &Case, input_seed: u64) -> Result<(Problem, u64), Error> {
        for draw in 0..MAX_DRAWS {
            let problem = self.pose(case, input_seed, draw)?;
            match self.answer(&problem) {
                Ok(expected) => return Ok((Problem { expected, ..problem }, draw)),
                Err(Refusal::TooClose) => {}
                Err(Refusal::Invalid(why)) => return Err(self.invalid(case, &format!("the reference: {why}"))),
                Err(Refusal::Failed(error)) => return Err(error),
            }
        }
        Err(self.invalid(case, "the answer hinges on rounding however the inputs are drawn; spread them out"))
    }

    /// A case's inputs, with no answers yet.
    pub(super) fn pose(&self, case: &Case, input_seed: u64, draw: u64) -> Result<Problem, Error> {
        let params = self.params(case, input_seed).map_err(|why| self.invalid(case, &why))?;
        let mut inputs = Arrays::new();
        for buffer in &self.manifest.buffers {
            let stands = |own: &&Generator| input_seed == PUBLIC_SEED || !matches!(own, Generator::Story { .. });
            let Some(generator) = case.inputs.get(&buffer.name).filter(stands).or(buffer.input.as_ref()) else {
                continue;
            };
            let seed = Digest::default().number(input_seed).number(draw);
            let seed = seed.bytes(case.name.as_bytes()).bytes(buffer.name.as_bytes());
            let request = |len| Request {
                element: buffer.element,
                len,
                params: &params,
                earlier: &inputs,
                seed,
                files: &self.files,
            };
            let array = buffer.len.length(&params).and_then(|len| generator.generate(&request(len)));
            let array = array.map_err(|why| self.invalid(case, &format!("input `{}`: {why}", buffer.name)))?;
            inputs.insert(buffer.name.clone(), array);
        }
        Ok(Problem { case: case.clone(), params, inputs, expected: Arrays::new() })
    }

    /// A case's parameters, with those that are random drawn from the input seed.
    pub(super) fn params(&self, case: &Case, input_seed: u64) -> Result<Params, String> {
        let seed = Digest::default().number(input_seed).bytes(case.name.as_bytes());
        self.manifest.params_of(case, &|name| seed.bytes(name.as_bytes()).below(MAX_DRAW as u64 + 1) as i64)
    }

    /// The lesson with other values for some of a case's parameters. Its snapshot no longer covers that case.
    pub(crate) fn resized(&self, case: &str, sizes: &Params) -> Result<Self, Error> {
        let (mut lesson, case) = (self.clone(), self.case(case)?);
        for own in lesson.manifest.cases.iter_mut().filter(|own| own.name == case.name) {
            own.params.extend(sizes.iter().map(|(name, &value)| (name.clone(), value.into())));
        }
        lesson.manifest.validate().map_err(|why| self.invalid(case, &why))?;
        Ok(lesson)
    }

    /// How near an output must be in a case.
    pub fn tolerance(&self, case: &Case, output: &str) -> Tolerance {
        let usual = || self.manifest.buffers.iter().find(|buffer| buffer.name == output).map(|buffer| buffer.tolerance);
        case.tolerances.get(output).copied().or_else(usual).unwrap_or_default()
    }

    /// The length of a buffer's rows in a case, if it is a table.
    pub fn row(&self, case: &str, buffer: &str) -> Option<usize> {
        self.row_with(case, &Params::new(), buffer)
    }

    /// The same, where the case's `own` parameters have these values.
    pub(crate) fn row_with(&self, case: &str, own: &Params, buffer: &str) -> Option<usize> {
        let mut case = self.case(case).ok()?.clone();
        case.params.extend(own.iter().map(|(name, &value)| (name.clone(), value.into())));
        let row = self.manifest.buffers.iter().find(|known| known.name == buffer)?.row.as_ref()?;
        row.length(&self.params(&case, PUBLIC_SEED).ok()?).ok()
    }

    pub(crate) fn unroll(&self, plan: &Plan, problem: &Problem) -> Result<Unrolled, Error> {
        plan.unroll(&self.manifest.buffers, &problem.params).map_err(|why| self.invalid(&problem.case, &why))
    }

    pub(crate) fn invalid(&self, case: &Case, why: &str) -> Error {
        let file = self.files.display(&manifest_path(&self.name));
        Error::Invalid { file, message: format!("case `{}`: {why}", case.name) }
    }
}

pub(crate) fn manifest_path(lesson: &str) -> String {
    format!("lessons/{lesson}/lesson.toml")
}
