//! What a real GPU did, from the record. Where nothing is recorded, the page says so.

use anyhow::{Context, Result};
use warplings::lesson::{FIXED, Lesson, Verdict};
use warplings::report::html::{escape, verdict};
use warplings::report::record::{BenchRecord, CaseRecord, LessonRecord, Record, StageRecord};
use warplings::runner::Times;

use super::parts::{self, Bar, bars, code, figure, grouped, rounded, table};
use crate::directive::Directive;
use crate::sources::Sources;

const UNRECORDED: &str = r#"<p class="unrecorded">This has not been recorded on a GPU.</p>"#;
const HEADINGS: [&str; 5] = ["Stage", "Case", "Verdict", ">Wrong runs", ">Distinct outputs"];

fn entry<'a>(sources: &'a Sources, lesson: &Lesson) -> Option<&'a LessonRecord> {
    sources.record.as_ref()?.lesson(lesson.name())
}

pub fn stage_record<'a>(sources: &'a Sources, lesson: &Lesson, stage: &str) -> Option<&'a StageRecord> {
    entry(sources, lesson)?.stages.iter().find(|recorded| recorded.stage == stage)
}

pub fn times<'a>(sources: &'a Sources, lesson: &Lesson, stage: &str) -> Option<&'a Times> {
    entry(sources, lesson)?.bench.as_ref()?.results.iter().find(|timing| timing.stage == stage)?.times.as_ref()
}

fn card(record: &Record) -> String {
    format!("Recorded on an {}.", escape(&record.gpu.to_string()))
}

/// For each stage, its first case, its worst and its largest: the story, the fault and the real size.
pub fn stages(directive: &mut Directive<'_>) -> Result<String> {
    let (sources, lesson, only) = (directive.sources, directive.lesson()?, directive.option("case"));
    let only = only.map(|name| lesson.case(&name)).transpose()?;
    let (mut rows, mut remarks) = (Vec::new(), String::new());
    for staged in directive.stages()? {
        let Some(recorded) = stage_record(sources, lesson, staged.name()) else { return Ok(UNRECORDED.into()) };
        let telling = [recorded.cases.first(), recorded.worst_case(), recorded.cases.last()];
        let shown = |case: &&CaseRecord| only.map_or(telling.contains(&Some(case)), |only| only.name == case.case);
        for (index, case) in recorded.cases.iter().filter(shown).enumerate() {
            let stage = if index == 0 { code(staged.name()) } else { String::new() };
            let sized = format!("{}<small>{}</small>", case.case, parts::sizes(&case.params));
            rows.push([stage, sized].into_iter().chain(outcome(case)).collect());
        }
        if hides(lesson, recorded) {
            let runs: u32 = recorded.cases.iter().map(|case| case.runs).sum();
            remarks +=
                &format!(" The fault in {} <b>hides</b>: all {} runs were right.", code(staged.name()), grouped(runs));
        }
    }
    let card = sources.record.as_ref().map(card).unwrap_or_default();
    Ok(figure("", &table(&HEADINGS, rows), &(card + &remarks)))
}

fn outcome(case: &CaseRecord) -> [String; 3] {
    let why = case.gpu_error.as_ref().map(|why| format!("<small>{}</small>", escape(why))).unwrap_or_default();
    [verdict(case.verdict) + &why, format!("{} of {}", case.wrong_runs, case.runs), grouped(case.distinct_outputs)]
}

/// Whether the simulator faults a stage that the GPU always got right.
fn hides(lesson: &Lesson, recorded: &StageRecord) -> bool {
    let faulty = lesson.stage(&recorded.stage).is_ok_and(|stage| !stage.verdict.is_right());
    faulty && recorded.cases.iter().all(|case| case.verdict == Verdict::Correct)
}

/// Every stage of every lesson, in its worst case.
pub fn recorded(sources: &Sources) -> String {
    let Some(record) = &sources.record else { return UNRECORDED.into() };
    let mut rows = Vec::new();
    for lesson in &sources.lessons {
        for (index, stage) in entry(sources, lesson).into_iter().flat_map(|it| &it.stages).enumerate() {
            let Some(case) = stage.worst_case() else { continue };
            let name = if index == 0 { format!("<b>{}</b>", lesson.name()) } else { String::new() };
            let [judged, wrong, distinct] = outcome(case);
            let judged = judged + if hides(lesson, stage) { "<small>the fault hides</small>" } else { "" };
            rows.push(vec![name, code(&stage.stage), case.case.clone(), judged, wrong, distinct]);
        }
    }
    let headings: Vec<_> = ["Lesson"].into_iter().chain(HEADINGS).collect();
    figure("", &table(&headings, rows), &format!("{} Each row is the stage's worst case there.", card(record)))
}

pub fn timings(directive: &mut Directive<'_>) -> Result<String> {
    let (sources, lesson, stages) = (directive.sources, directive.lesson()?, directive.stages()?);
    let bench = entry(sources, lesson).and_then(|entry| entry.bench.as_ref());
    let (Some(record), Some(BenchRecord { case, params, results })) = (&sources.record, bench) else {
        return Ok(UNRECORDED.into());
    };
    let bar =
        |label, ms, remark: &str, tone| Bar { label, size: ms, value: format!("{} ms{remark}", rounded(ms)), tone };
    let mut all = Vec::new();
    for staged in &stages {
        let label = code(staged.name());
        all.push(match results.iter().find(|timing| timing.stage == staged.name()).map(|it| (&it.times, it.verdict)) {
            Some((Some(times), Verdict::Correct)) if staged.stage.verdict.is_right() => {
                bar(label, times.median_ms, "", "good")
            }
            Some((Some(times), Verdict::Correct)) => bar(label, times.median_ms, ", but faulty", "bad"),
            Some((Some(times), _)) => bar(label, times.median_ms, ", but wrong", "bad"),
            Some((None, _)) => Bar { label, size: 0.0, value: "did not finish".into(), tone: "bad" },
            None => Bar { label, size: 0.0, value: "not recorded".into(), tone: "other" },
        });
    }
    let baselines = record.baselines.iter().filter(|baseline| baseline.lesson == lesson.name());
    all.extend(baselines.map(|it| bar(escape(&it.library).into(), it.median_ms, "", "other")));
    let caption = format!("Median times in case {}; shorter is faster. {}", parts::case(case, params), card(record));
    Ok(figure("timings", &bars(&all, 0.0), &caption))
}

/// Each lesson's fastest right stage against its libraries.
pub fn ratios(sources: &Sources) -> Result<String> {
    let Some(record) = sources.record.as_ref().filter(|it| !it.baselines.is_empty()) else {
        return Ok(UNRECORDED.into());
    };
    let mut rows = Vec::new();
    for baseline in &record.baselines {
        let lesson = sources.lesson(&baseline.lesson)?;
        let missing = || format!("the record has a baseline for `{}` without its stages' times", lesson.name());
        let ms = |stage: &str| times(sources, lesson, stage).map(|times| times.median_ms);
        let bench = entry(sources, lesson).and_then(|entry| entry.bench.as_ref()).with_context(missing)?;
        let right = bench.results.iter().filter(|timing| timing.verdict == Verdict::Correct);
        let timed = right.filter_map(|timing| Some((&timing.stage, ms(&timing.stage)?)));
        let (stage, fastest) = timed.min_by(|a, b| a.1.total_cmp(&b.1)).with_context(missing)?;
        rows.push(vec![
            format!("{}<small>{}</small>", code(lesson.name()), parts::sizes(&bench.params)),
            rounded(ms(FIXED).with_context(missing)?),
            format!("{}<small>{}</small>", rounded(fastest), escape(stage)),
            format!(
                "{}<small>{}; {}</small>",
                escape(&baseline.library),
                escape(&baseline.call),
                escape(&baseline.version)
            ),
            rounded(baseline.median_ms),
            format!("<b>{}×</b>", rounded(baseline.median_ms / fastest)),
            if baseline.target > 0.0 { format!("{}×", baseline.target) } else { String::new() },
        ]);
    }
    let headings = ["Lesson", ">Fixed, ms", ">Fastest, ms", "Library", ">Its ms", ">Ratio", ">Target"];
    let caption =
        format!("Median times. The ratio is the library's time over that of our fastest right stage. {}", card(record));
    Ok(figure("", &table(&headings, rows), &caption))
}
