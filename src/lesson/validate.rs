//! Checks a manifest's parts against each other, so that a mistake shows when it is loaded and not in a grading run.

use std::collections::BTreeSet;

use super::expr::{DRAW, MAX_DRAW};
use super::generator::Generator;
use super::manifest::Reference;
use super::tokens::is_name;
use super::{
    Buffer, Case, Counter, Element, FIXED, Form, Limit, Manifest, Memory, Params, Points, Reading, STARTER, Venue,
    reference,
};

const MAX_RUNS: u32 = 100_000;

/// The most buffers, cases, stages and budgets of a lesson, and parameters of a case.
const MAX_ITEMS: usize = 100;

/// The most statements that all the stages' plans may run over all the cases.
const MAX_STATEMENTS: u32 = 500_000;

impl Manifest {
    pub(super) fn validate(&self) -> Result<(), String> {
        let params = self.params.len() + self.cases.iter().map(|case| case.params.len()).max().unwrap_or(0);
        let counts = [self.buffers.len(), self.cases.len(), self.stages.len(), self.all_limits().count(), params];
        let mut counts = counts.into_iter().zip(["buffers", "cases", "stages", "budgets", "parameters"]);
        if let Some((count, what)) = counts.find(|(count, _)| *count > MAX_ITEMS) {
            return Err(format!("it has {count} {what}, and the limit is {MAX_ITEMS}; split the lesson"));
        }
        distinct("buffer", self.buffers.iter().map(|buffer| &buffer.name), is_name)?;
        distinct("case", self.cases.iter().map(|case| &case.name), is_slug)?;
        distinct("stage", self.stages.iter().map(|stage| &stage.name), is_slug)?;
        self.stages.iter().try_for_each(|stage| distinct("source", stage.source.iter(), is_slug))?;
        if let Some(role) = [STARTER, FIXED].iter().find(|role| self.stages.iter().all(|stage| stage.name != **role)) {
            return Err(format!("there is no stage named `{role}`; add one"));
        }
        if self.cases.iter().all(|case| case.on != Venue::All) {
            return Err("no case runs on the simulator; add one without `on`".into());
        }
        if let Some(idle) = self.buffers.iter().find(|buffer| buffer.input.is_none() && !buffer.output) {
            return Err(format!("buffer `{}` needs `input` or `output = true`; scratch goes in a plan", idle.name));
        }
        if let Some(told) = self.buffers.iter().find(|buffer| matches!(buffer.input, Some(Generator::Story { .. }))) {
            return Err(format!("buffer `{}`: a story belongs in a case's `inputs`", told.name));
        }
        let mut budgeted = self.all_limits().flat_map(|budget| &budget.cases);
        if let Some(name) = budgeted.find(|name| self.cases.iter().all(|case| case.name != **name)) {
            return Err(format!("a budget names the case `{name}`, and there is none"));
        }
        if let Reference::Builtin(name) = &self.reference {
            reference::builtin(name)?;
        }
        self.all_limits().try_for_each(|limit| self.check_reads(limit).and(self.check_only(limit)))?;
        self.check_grading()?;
        self.check_files()?;
        let mut executed = 0;
        let check = |case: &Case| self.check(case, &mut executed).map_err(|why| format!("case `{}`: {why}", case.name));
        self.cases.iter().try_for_each(check)
    }

    fn all_limits(&self) -> impl Iterator<Item = &Limit> {
        self.limits.iter().chain(&self.write.limits)
    }

    fn check_only(&self, limit: &Limit) -> Result<(), String> {
        let fits = limit.counter == Counter::WarpInstructions && limit.max.is_none() && self.form() == Form::Kernels;
        if limit.only.is_some() && !fits {
            return Err(
                "a budget's `only` goes with a `min` of `warp_instructions`, in a lesson without host code".into()
            );
        }
        Ok(())
    }

    fn check_reads(&self, limit: &Limit) -> Result<(), String> {
        match (&limit.reads, limit.counter) {
            (Reading::Only(false), _) => Ok(()),
            _ if self.form() != Form::Kernels => Err("a budget's `reads` is for a lesson without host code".into()),
            (Reading::Of(name), _) if self.buffers.iter().all(|buffer| buffer.name != *name) => {
                Err(format!("a budget counts the reads of `{name}`, and there is no such buffer"))
            }
            (_, Counter::ThreadGlobalBytes) | (Reading::Only(true), Counter::ThreadSharedBytes) => Ok(()),
            _ => {
                Err("`reads` goes with `thread_global_bytes`, and `reads = true` also with `thread_shared_bytes`"
                    .into())
            }
        }
    }

    fn check_grading(&self) -> Result<(), String> {
        let mut worths =
            self.cases.iter().map(|case| case.worth).chain(self.buffers.iter().map(|buffer| buffer.points));
        if worths.any(|worth| worth < Points::ZERO) || self.fault_free_worth < Points::ZERO {
            return Err("points cannot be negative".into());
        }
        if self.fault_deduction_percent > 100 {
            return Err("`fault_deduction_percent` must be from 0 to 100".into());
        }
        if let Some(input) = self.buffers.iter().find(|buffer| buffer.points > Points::ZERO && !buffer.output) {
            return Err(format!("buffer `{}` has `points`, and only an output can earn them", input.name));
        }
        if self.cases.iter().all(|case| case.on != Venue::All || case.hidden) {
            return Err("every case is hidden, so students could check nothing; leave one in the open".into());
        }
        match self.all_limits().find(|limit| limit.min.is_none() && limit.max.is_none()) {
            Some(_) => Err("a budget needs a `min`, a `max` or both".into()),
            None => Ok(()),
        }
    }

    /// The course's own files are copied by these paths, so none may lead out of it.
    fn check_files(&self) -> Result<(), String> {
        let is_fixed = |buffer: &&Buffer| buffer.memory == Memory::Constant;
        if let Some(buffer) = self.buffers.iter().filter(is_fixed).find(|buffer| buffer.output) {
            return Err(format!("buffer `{}` is in constant memory, so it cannot be an output", buffer.name));
        }
        let is_half = |buffer: &&Buffer| buffer.element == Element::Half;
        if let Some(buffer) = self.buffers.iter().filter(is_half).find(|buffer| buffer.output || buffer.file.is_some())
        {
            return Err(format!(
                "buffer `{}` holds halves, so it cannot be an output or a program's file",
                buffer.name
            ));
        }
        let usual = self.buffers.iter().filter_map(|buffer| buffer.input.as_ref());
        let generators = self.cases.iter().flat_map(|case| case.inputs.values()).chain(usual);
        let data = generators.filter_map(|it| if let Generator::File { path, .. } = it { Some(path) } else { None });
        data.chain(&self.provided).chain(&self.files).try_for_each(|path| plain_path(path))
    }

    fn check(&self, case: &Case, executed: &mut u32) -> Result<(), String> {
        if !(1..=MAX_RUNS).contains(&case.runs) {
            return Err(format!("`runs` must be from 1 to {MAX_RUNS}"));
        }
        let buffer = |name: &str| self.buffers.iter().find(|buffer| buffer.name == name);
        if let Some(name) = case.inputs.keys().find(|name| buffer(name).is_none_or(|buffer| buffer.input.is_none())) {
            return Err(format!("`{name}` is not an input buffer"));
        }
        if let Some(name) = case.tolerances.keys().find(|name| buffer(name).is_none_or(|buffer| !buffer.output)) {
            return Err(format!("`{name}` is not an output buffer"));
        }
        // Sizes that are drawn at random must hold at both ends of their ranges.
        let (least, most) = (self.params_of(case, &|_| 0)?, self.params_of(case, &|_| MAX_DRAW)?);
        if least != most {
            self.check_sizes(case, least, executed)?;
        }
        self.check_sizes(case, most, executed)
    }

    fn check_sizes(&self, case: &Case, params: Params, executed: &mut u32) -> Result<(), String> {
        let mut declared = 0;
        for buffer in &self.buffers {
            let sized = buffer.row.iter().try_for_each(|row| row.elements(&params).map(drop));
            let len = sized.and_then(|()| buffer.len.elements(&params));
            declared += len.map_err(|why| format!("buffer `{}`: {why}", buffer.name))? * buffer.element.bytes() as u64;
        }
        within_memory(case, declared)?;
        for stage in &self.stages {
            let unrolled = stage.plan.as_ref().unwrap_or(&self.plan).unroll(&self.buffers, &params);
            let unrolled = unrolled.map_err(|why| format!("the plan of stage `{}`: {why}", stage.name))?;
            *executed += unrolled.executed;
            if *executed > MAX_STATEMENTS {
                return Err(format!("the plans run more than {MAX_STATEMENTS} statements in all; shorten their loops"));
            }
            within_memory(case, unrolled.workload.buffers.iter().map(|buffer| buffer.bytes).sum())?;
        }
        self.program.iter().try_for_each(|program| program.arguments(&params).map(drop))?;
        let mut figures = self.all_limits().flat_map(|limit| limit.min.iter().chain(&limit.max)).chain(&self.flops);
        figures.try_for_each(|figure| figure.eval(&params).map(drop))
    }

    /// The lesson's parameters with the case's laid over them. Each may use any other, in any order.
    /// `draw` gives each parameter its random number.
    pub(super) fn params_of(&self, case: &Case, draw: &dyn Fn(&str) -> i64) -> Result<Params, String> {
        let value = |name: &str, expr: &super::Expr, known: &Params| {
            expr.eval_with(&|wanted| if wanted == DRAW { Some(draw(name)) } else { known.get(wanted).copied() })
        };
        let inherited = self.params.iter().filter(|(name, _)| !case.params.contains_key(*name));
        let mut waiting: Vec<_> = case.params.iter().chain(inherited).collect();
        let mut params = Params::new();
        while let Some(&(name, expr)) = waiting.first() {
            let before = waiting.len();
            waiting
                .retain(|&(name, expr)| value(name, expr, &params).map(|it| params.insert(name.clone(), it)).is_err());
            if waiting.len() == before {
                value(name, expr, &params).map_err(|why| format!("parameter `{name}`: {why}"))?;
            }
        }
        Ok(params)
    }
}

fn within_memory(case: &Case, bytes: u64) -> Result<(), String> {
    let (limit, advice) = match case.on {
        Venue::All => (super::MAX_SIMULATED_BYTES, "make it smaller, or add `on = \"gpu\"`"),
        Venue::Gpu | Venue::Bench => (8 << 30, "make it smaller"),
    };
    if bytes <= limit {
        return Ok(());
    }
    Err(format!("its buffers take {} MiB, and the limit is {} MiB; {advice}", bytes.div_ceil(1 << 20), limit >> 20))
}

fn plain_path(path: &str) -> Result<(), String> {
    if path.split('/').any(|name| ["", ".", ".."].contains(&name)) {
        return Err(format!("`{path}` must be a path within the course, such as `data/small.txt`"));
    }
    Ok(())
}

/// Whether a name is safe in a path, a command and a URL.
fn is_slug(name: &str) -> bool {
    let plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    name.starts_with(plain) && name.chars().all(|c| plain(c) || c == '-' || c == '_')
}

/// Checks the names of a course's lessons.
pub(crate) fn lesson_names(names: &[String]) -> Result<(), String> {
    distinct("lesson", names.iter(), is_slug)
}

fn distinct<'a>(what: &str, names: impl Iterator<Item = &'a String>, valid: fn(&str) -> bool) -> Result<(), String> {
    let mut seen = BTreeSet::new();
    for name in names {
        if !valid(name) {
            return Err(format!("`{name}` cannot name a {what}; use lower-case letters, digits and `_`"));
        }
        if !seen.insert(name) {
            return Err(format!("the {what} `{name}` is there twice; rename one"));
        }
    }
    Ok(())
}
