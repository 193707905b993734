//! The right answers: from a function in this folder, or from a serial kernel run on the simulator.

use std::alloc::Layout;
use std::borrow::Cow;

use super::manifest::Reference;
use super::{Array, Arrays, Element, Error, Lesson, Plan, Problem, Scalar};
use crate::analysis::Recording;
use crate::device;
use crate::finding::Finding;

/// A built-in reference's outputs, by name. It may give more than a lesson declares.
type Answer = Result<Vec<(&'static str, Array)>, Refusal>;

type Builtin = fn(&Problem) -> Answer;

/// Each name is a file here with a function `answer`. Its results must have the same bits on every machine:
/// take anything beyond arithmetic and `sqrt` from `libm`, and add in an order that the cores do not decide.
macro_rules! builtins {
    ($($name:ident,)*) => {
        $(mod $name;)*
        const BUILTINS: &[(&str, Builtin)] = &[$((stringify!($name), $name::answer)),*];
    };
}

builtins! {
    attention,
    bfs,
    centre,
    convolve,
    count_above,
    diffuse,
    energy,
    fade,
    histogram,
    keep_above,
    kmeans,
    layernorm,
    matmul,
    max,
    mirror,
    mix,
    nearest,
    rank,
    records,
    row_sums,
    scan,
    silhouette,
    softmax,
    sum,
    transpose,
    weigh,
}

/// Why a reference gives no answer.
pub(super) enum Refusal {
    /// A correct kernel could round its way to another answer, so these inputs are unfair: draw others.
    TooClose,
    /// The manifest does not give what the reference needs.
    Invalid(String),
    Failed(Error),
}

impl From<String> for Refusal {
    fn from(why: String) -> Self {
        Self::Invalid(why)
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

pub(super) fn builtin(name: &str) -> Result<Builtin, String> {
    let found = super::find("built-in reference", name, BUILTINS, |builtin| builtin.0);
    found.map(|builtin| builtin.1).map_err(|error| error.to_string())
}

/// What references read. Any course may use one, so nothing about the manifest is taken on trust.
impl Problem {
    /// A parameter that counts something.
    fn count(&self, name: &str) -> Result<usize, String> {
        let count = self.params.get(name).filter(|count| (1..=1 << 30).contains(*count));
        count.map(|&count| count as usize).ok_or_else(|| format!("it needs a parameter `{name}` from 1 to 2^30"))
    }

    /// An input, which must have this type and length.
    fn input<T: Scalar>(&self, name: &str, len: usize) -> Result<&[T], String> {
        let values = self.inputs.get(name).and_then(Array::as_slice).filter(|values| values.len() == len);
        values.ok_or_else(|| format!("it needs an input `{name}` of {len} `{}`s", T::TYPE.in_cuda()))
    }

    /// An input of `float`s or of `half`s, as `float`s.
    fn floats(&self, name: &str, len: usize) -> Result<Cow<'_, [f32]>, String> {
        match self.inputs.get(name).filter(|array| (array.element(), array.len()) == (Element::Half, len)) {
            Some(halves) => Ok(halves.numbers().map(|number| number.as_f64() as f32).collect()),
            None => self.input(name, len).map(Cow::Borrowed),
        }
    }

    /// An input whose values each pick one of `choices` things.
    fn indices(&self, name: &str, len: usize, choices: usize) -> Result<&[i32], String> {
        let values = self.input::<i32>(name, len)?;
        match values.iter().find(|&&value| value as usize >= choices) {
            Some(value) => Err(format!("`{name}` holds {value}, which is not from 0 to {}", choices - 1)),
            None => Ok(values),
        }
    }
}

/// Zeros to work in. Parameters set their number, so it is bounded like a buffer's.
fn zeros<T: Scalar>(len: usize) -> Result<Vec<T>, String> {
    let fits = len <= 1 << 30 && Layout::array::<T>(len).is_ok();
    if fits { Ok(vec![T::zeroed(); len]) } else { Err(format!("{len} elements are too many")) }
}

/// The largest cases take 2^32 of these. So it adds in four lanes, and walks by patterns, since the profile of
/// `cargo run` does not inline iterators.
fn squared_distance(mut a: &[f32], mut b: &[f32]) -> f32 {
    let mut sum = [0.0; 4];
    while let ([a0, a1, a2, a3, a_rest @ ..], [b0, b1, b2, b3, b_rest @ ..]) = (a, b) {
        let (d0, d1, d2, d3) = (*a0 - *b0, *a1 - *b1, *a2 - *b2, *a3 - *b3);
        sum = [sum[0] + d0 * d0, sum[1] + d1 * d1, sum[2] + d2 * d2, sum[3] + d3 * d3];
        (a, b) = (a_rest, b_rest);
    }
    while let ([a0, a_rest @ ..], [b0, b_rest @ ..]) = (a, b) {
        sum[0] += (*a0 - *b0) * (*a0 - *b0);
        (a, b) = (a_rest, b_rest);
    }
    sum[0] + sum[1] + sum[2] + sum[3]
}

/// Adds `weights[i]` times row `i` of `rows` to `sums`, in the rows' order. The largest cases spend their time here.
#[allow(clippy::needless_range_loop, reason = "the profile of `cargo run` does not inline iterators")]
fn add_weighted(sums: &mut [f32], weights: &[f32], rows: &[f32]) {
    let width = sums.len();
    for (index, weight) in weights.iter().enumerate() {
        let row = &rows[index * width..][..width];
        for at in 0..width {
            sums[at] += weight * row[at];
        }
    }
}

impl Lesson {
    /// Every declared output, as the reference computes it.
    pub(super) fn answer(&self, problem: &Problem) -> Result<Arrays, Refusal> {
        let mut all = match &self.manifest.reference {
            Reference::Builtin(name) => builtin(name)?(problem)?.into_iter().map(|(k, v)| (k.into(), v)).collect(),
            Reference::Plan(plan) => self.run_reference(plan, problem)?,
        };
        let mut expected = Arrays::new();
        for buffer in self.manifest.buffers.iter().filter(|buffer| buffer.output) {
            let name = &buffer.name;
            let array = all.remove(name).ok_or_else(|| format!("it gives no output named `{name}`"))?;
            if (array.element(), array.len()) != (buffer.element, buffer.len.length(&problem.params)?) {
                return Err(format!("its `{name}` is {} `{}`s", array.len(), array.ty().in_cuda()).into());
            }
            expected.insert(name.clone(), array);
        }
        Ok(expected)
    }

    fn run_reference(&self, plan: &Plan, problem: &Problem) -> Result<Arrays, Refusal> {
        let complain = |finding: &Finding| {
            let place = finding.locations.first().map(|at| format!(" at {}:{}", at.file, at.line));
            let note = finding.notes.first().map(|note| format!(" ({note})"));
            format!("{}{}: {}{}", finding.kind, place.unwrap_or_default(), finding.message, note.unwrap_or_default())
        };
        let kernel = self.load_kernel(super::REFERENCE)?;
        // A reference may take as an argument what the student's kernel has in constant memory.
        let kernel = self.with_constants(&kernel, problem).unwrap_or(Cow::Borrowed(&kernel));
        let program = kernel.program().map_err(|findings| findings.first().map(complain).unwrap_or_default())?;
        let unrolled = self.unroll(plan, problem)?;
        let workload = unrolled.workload.bind(program.kernels()).map_err(|finding| complain(&finding))?;
        let run = device::simulate(
            program,
            &workload,
            &problem.contents(&unrolled),
            device::Conditions::default(),
            Recording::default(),
        );
        if let Some(finding) = run.findings.iter().find(|finding| finding.is_error()) {
            return Err(complain(finding).into());
        }
        Ok(self.outputs(&unrolled, &run.results.unwrap_or_default()))
    }
}
