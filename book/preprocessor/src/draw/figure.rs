//! One number for a sentence. A number that does not exist is a fault, since the sentence would make no sense.

use anyhow::{Context, Result, bail, ensure};
use warplings::analysis::Counters;
use warplings::lesson::Verdict;

use super::gpu;
use super::parts::{code, grouped, rounded};
use crate::directive::Directive;
use crate::sources::Staged;

const UNRECORDED: &str = "gpu.json does not have that; run `warplings record book/gpu.json` on a GPU";

pub fn figure(directive: &mut Directive<'_>) -> Result<String> {
    let (staged, what) = (directive.stage()?, directive.word("the name of a figure")?);
    match what.as_str() {
        "ms" => time(directive, &staged),
        "verdict" | "runs" | "wrong_runs" | "distinct_outputs" => {
            let (verdict, [runs, wrong_runs, distinct_outputs]) = outcome(directive, &staged)?;
            Ok(match what.as_str() {
                "verdict" => code(&verdict.to_string()),
                "runs" => grouped(runs),
                "wrong_runs" => grouped(wrong_runs),
                _ => grouped(distinct_outputs),
            })
        }
        counter => cost(directive, &staged, counter),
    }
}

fn time(directive: &mut Directive<'_>, staged: &Staged<'_>) -> Result<String> {
    let over = directive.option("over");
    let ms = |stage| gpu::times(directive.sources, staged.lesson, stage).map(|it| it.median_ms).context(UNRECORDED);
    Ok(rounded(ms(staged.name())? / over.as_deref().map_or(Ok(1.0), ms)?))
}

fn outcome(directive: &mut Directive<'_>, staged: &Staged<'_>) -> Result<(Verdict, [u32; 3])> {
    let case = directive.option("case");
    match directive.option("on").as_deref() {
        None => {
            let it = staged.case(case.as_deref())?.summary;
            Ok((it.verdict, [it.runs, it.wrong_runs, it.distinct_outputs]))
        }
        Some("gpu") => {
            let stage = gpu::stage_record(directive.sources, staged.lesson, staged.name()).context(UNRECORDED)?;
            let it = case.map_or(stage.worst_case(), |name| stage.cases.iter().find(|it| it.case == name));
            it.map(|it| (it.verdict, [it.runs, it.wrong_runs, it.distinct_outputs])).context(UNRECORDED)
        }
        Some(_) => bail!("`on` can only be `gpu`"),
    }
}

fn cost(directive: &mut Directive<'_>, staged: &Staged<'_>, counter: &str) -> Result<String> {
    let case = staged.case(directive.option("case").as_deref())?;
    let mut profile = case.profile.context("the stage does not finish, so it has no costs")?;
    if let Some(text) = directive.option("line") {
        let line = staged.line_with(&text)?;
        profile.lines.retain(|it| it.line as usize == line && it.file == staged.kernel.file());
        ensure!(!profile.lines.is_empty(), "line {line} never runs");
    }
    let count = read(&profile.total(), counter)?;
    let Some(per) = directive.option("per") else { return Ok(grouped(count)) };
    match read(&profile.total(), &per)? {
        0 => bail!("there are no {per} to divide by"),
        units if count.is_multiple_of(units) => Ok(grouped(count / units)),
        units => Ok(rounded(count as f64 / units as f64)),
    }
}

/// A counter, by the name that it has in manifests and in JSON.
fn read(counters: &Counters, name: &str) -> Result<u64> {
    serde_json::to_value(counters)?[name].as_u64().with_context(|| format!("there is no figure named `{name}`"))
}
