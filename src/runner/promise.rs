//! Holds a stage's result on the simulator to what its manifest promises.

use std::collections::BTreeSet;

use super::{Options, Summary};
use crate::finding::Finding;
use crate::lesson::{KernelFile, PromisedFinding, Stage, Verdict};

/// How the result breaks the stage's promise, if it does.
///
/// A promise is about the default runs. Under other seeds or run counts a fault may show in another way, so only the
/// promised findings bind; on one case it may not show at all, so only that a right stage is right.
pub(super) fn broken(stage: &Stage, kernel: &KernelFile, result: &Summary, options: &Options) -> Option<String> {
    let (promised, given) = (stage.verdict, result.verdict);
    let usual = *options == Options { profile: options.profile, ..Options::default() };
    let compiled = kernel.program().is_ok();
    let kept = given == promised || (!usual && compiled && (given < promised || !promised.is_right()));
    if !kept {
        return Some(format!("it should be `{promised}`, and is `{given}`"));
    }
    let is_promised = |finding: &&Finding| stage.findings.iter().any(|promise| promise.kind == finding.kind);
    let binds = |finding: &&Finding| promised == Verdict::Correct || (usual && finding.is_error());
    if let Some(finding) = result.findings.iter().filter(binds).find(|finding| !is_promised(finding)) {
        return Some(format!("it has a `{}` finding that is not among its promised `findings`", finding.kind));
    }
    let mut promises = stage.findings.iter().filter(|_| options.case.is_none());
    let unmet = promises.find(|promise| !result.findings.iter().any(|finding| meets(finding, promise, kernel)))?;
    let lines: Vec<_> = unmet.lines.iter().map(|text| format!(" `{text}`")).collect();
    let place = if lines.is_empty() { String::new() } else { format!(" on{}", lines.join(" and")) };
    let lack = match unmet.lines.iter().find(|text| !kernel.text().contains(*text)) {
        Some(text) => format!("no line of its source has `{text}`"),
        None => "has none".into(),
    };
    Some(format!("it should have a `{}` finding{place}, and {lack}", unmet.kind))
}

/// Moves the findings that the lesson is about to the front, in the manifest's order. Errors stay before warnings.
pub(super) fn put_first(stage: &Stage, kernel: &KernelFile, findings: &mut [Finding]) {
    let place = |finding: &Finding| stage.findings.iter().position(|promise| meets(finding, promise, kernel));
    findings.sort_by_cached_key(|finding| (!finding.is_error(), place(finding).unwrap_or(usize::MAX)));
}

/// Whether the finding is of the promised kind, and points at each promised line.
fn meets(finding: &Finding, promise: &PromisedFinding, kernel: &KernelFile) -> bool {
    let numbers: BTreeSet<_> =
        finding.locations.iter().filter(|at| at.file == kernel.file()).map(|at| at.line).collect();
    let marked = || (1..).zip(kernel.text().lines()).filter(|(number, _)| numbers.contains(number));
    finding.kind == promise.kind && promise.lines.iter().all(|text| marked().any(|(_, line)| line.contains(text)))
}
