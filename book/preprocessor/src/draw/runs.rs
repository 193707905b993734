//! What the simulator says of a stage: verdicts, findings, costs, and the player.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, ensure};
use warplings::analysis::Counters;
use warplings::finding::Thread;
use warplings::replay::{self, Selection, Subject};
use warplings::report::html::{self, Language};
use warplings::report::player;
use warplings::report::profile::COLUMNS;

use super::parts::{self, code, figure, grouped, table};
use crate::directive::Directive;
use crate::sources::Staged;

/// How far apart two lines of a profile may be for those between them to be shown too.
const LONGEST_GAP: usize = 7;

pub fn results(directive: &mut Directive<'_>) -> Result<String> {
    let case = directive.option("case");
    let row = |staged: &Staged<'_>| {
        let summary = if case.is_some() { staged.case(case.as_deref())?.summary } else { staged.result()?.summary };
        // As in the command's table, the figures are all of one case.
        let counts = staged.case(case.as_deref())?.summary;
        let errors: BTreeSet<_> = summary.findings.iter().filter(|it| it.is_error()).map(|it| it.kind).collect();
        Ok(vec![
            code(staged.name()),
            html::verdict(summary.verdict),
            format!("{} of {}", counts.wrong_runs, counts.runs),
            grouped(counts.distinct_outputs),
            errors.iter().map(ToString::to_string).collect::<Vec<_>>().join(", "),
        ])
    };
    let rows = directive.stages()?.iter().map(row).collect::<Result<Vec<_>>>()?;
    let which = case.map_or("each stage's worst case".into(), |case| format!("case {}", code(&case)));
    let body = table(&["Stage", "Verdict", ">Wrong runs", ">Distinct outputs", "Errors"], rows);
    Ok(figure("", &body, &format!("On the simulator, in {which}.")))
}

pub fn findings(directive: &mut Directive<'_>) -> Result<String> {
    let (staged, kind) = (directive.stage()?, directive.option("kind"));
    let mut findings = match directive.option("case") {
        Some(case) => staged.case(Some(&case))?.summary.findings,
        None => staged.result()?.summary.findings,
    };
    findings.retain(|finding| kind.as_ref().is_none_or(|kind| finding.kind.to_string() == *kind));
    findings.truncate(directive.number("first")?.unwrap_or(usize::MAX));
    ensure!(!findings.is_empty(), "the stage has no such findings");
    let source = |file: &str| (file == staged.kernel.file()).then(|| staged.kernel.text().to_owned());
    Ok(findings.iter().map(|finding| html::finding(finding, &source)).collect())
}

pub fn player(directive: &mut Directive<'_>) -> Result<String> {
    let stages = directive.stages()?;
    let case = stages[0].case(directive.option("case").as_deref())?.case;
    let thread = |text: &str| {
        let (block, thread) = text.split_once(':').unwrap_or(("0", text));
        Some(Thread { block: block.parse().ok()?, thread: thread.parse().ok()? })
    };
    let mut selection = Selection::default();
    selection.skip = directive.number::<usize>("finding")?.unwrap_or(1).saturating_sub(1);
    selection.threads = directive.list("threads", thread)?;
    selection.cells = directive.list("cells", |name| Some(name.into()))?;
    selection.seeds = directive.list("seeds", |seed| seed.parse().ok())?;
    selection.search = true;
    let (runner, results) =
        (stages[0].runner(&case, None)?, stages.iter().map(Staged::result).collect::<Result<Vec<_>>>()?);
    let subjects =
        stages.iter().zip(&results).map(|(it, result)| Subject::of_stage(&runner, it.stage, &it.kernel, result, &case));
    let mut subjects: Vec<_> = subjects.collect::<Option<_>>().context("that case does not run on the simulator")?;
    let player = player::html(&replay::compare(&mut subjects, &selection)?);
    player.with_context(|| format!("in case `{case}`, stage `{}` has no such error with threads", stages[0].name()))
}

pub fn profile(directive: &mut Directive<'_>) -> Result<String> {
    let staged = directive.stage()?;
    let case = staged.case(directive.option("case").as_deref())?;
    let profile = case.profile.context("the stage does not finish, so it has no costs")?;
    let (total, source) = (profile.total(), html::highlight(staged.kernel.text(), Language::Cuda));
    let columns: Vec<_> = COLUMNS.iter().filter(|column| column.2(&total).is_some()).collect();
    let row = |counters: &Counters, line: String, html: &str| {
        let figures = columns.iter().map(|column| column.2(counters).unwrap_or_default());
        figures.chain([line, html.into()]).collect::<Vec<_>>()
    };
    let ours = profile.lines.iter().filter(|it| it.file == staged.kernel.file());
    let ran: BTreeMap<_, _> = ours.map(|it| (it.line as usize, it.counters)).collect();
    // A loop's head often costs nothing, and its body makes no sense without it.
    let between = |line: usize| {
        let (above, below) = (ran.range(..=line).next_back(), ran.range(line..).next());
        above.zip(below).is_some_and(|(above, below)| below.0 - above.0 <= LONGEST_GAP)
    };
    let rows = (1..).zip(&source).filter(|(line, html)| between(*line) && !html.is_empty());
    let rows = rows.map(|(line, html)| row(&ran.get(&line).copied().unwrap_or_default(), line.to_string(), html));
    let headings: Vec<_> = columns.iter().map(|column| column.0).chain([">line", "source"]).collect();
    let key: Vec<_> = columns.iter().map(|column| format!("<b>{}</b>: {}", &column.0[1..], column.1)).collect();
    let what = format!("{} in case {}", code(staged.name()), parts::case(&case.case, &case.params));
    let body = table(&headings, rows.chain([row(&total, "all".into(), "")]));
    Ok(figure("profile", &body, &format!("The costs of {what}, at seed 0. {}.", key.join("; "))))
}
