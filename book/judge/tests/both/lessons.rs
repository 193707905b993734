//! Every stage, solution and mistake that the page can compile gets the same verdict and kinds of finding by both routes.
//! So does a mutant of each kind from every lesson. `LESSONS=max,scan` tries only those.

use std::collections::{BTreeMap, BTreeSet};
use std::{env, fs};

use rayon::prelude::*;
use warplings::mutation::Mutant;
use warplings::{Course, KernelFile, Kind, Lesson, Options, Runner, Stage, Summary, Verdict, site};

use crate::{by_clang, by_nvcc, checkout};

/// The files whose behaviour is undefined in such a way that the compilers may part, each with the reason. Both must fail it.
const UNDEFINED: &[(&str, &str)] = &[(
    "mutants/unroll/Barrier-53.cu",
    "Both find the races. Whether a racing read also finds unwritten memory depends on the timing.",
)];

/// A source, and the stage under whose plan it runs.
struct Entry<'a> {
    lesson: &'a Lesson,
    stage: &'a Stage,
    file: String,
    text: String,
}

impl Entry<'_> {
    fn by_nvcc(&self) -> KernelFile {
        match self.file == self.lesson.source_path(self.stage) {
            true => self.lesson.kernel(self.stage).unwrap(),
            false => by_nvcc(&self.file, &self.text),
        }
    }
}

fn entries(lesson: &Lesson) -> Vec<Entry<'_>> {
    let fixed = lesson.stage("fixed").unwrap();
    let mut others = mutants(lesson.name(), &lesson.source(fixed).unwrap());
    for folder in ["solutions", "mistakes"].map(|folder| format!("tests/{folder}/{}", lesson.name())) {
        for file in fs::read_dir(checkout(&folder)).into_iter().flatten().map(Result::unwrap) {
            others.push((format!("{folder}/{}", file.file_name().display()), fs::read_to_string(file.path()).unwrap()));
        }
    }
    let own = |stage| Entry { lesson, stage, file: lesson.source_path(stage), text: lesson.source(stage).unwrap() };
    let others = others.into_iter().map(|(file, text)| Entry { lesson, stage: fixed, file, text });
    lesson.stages().map(own).chain(others).collect()
}

/// The last mutant of each kind, as a file's name and text. All of them would take nvcc too long.
fn mutants(lesson: &str, source: &str) -> Vec<(String, String)> {
    let by_kind: BTreeMap<_, _> = Mutant::all(source).into_iter().map(|mutant| (mutant.target, mutant)).collect();
    by_kind.values().map(|it| (format!("mutants/{lesson}/{:?}-{}.cu", it.target, it.line), it.apply(source))).collect()
}

fn outcome(entry: &Entry<'_>, kernel: &KernelFile) -> Summary {
    let runner = Runner::new(entry.lesson, Options::default()).unwrap().until_a_hang();
    runner.judge_stage(entry.stage, kernel).unwrap().summary
}

/// What must be the same by both routes.
fn gist(summary: &Summary) -> (Verdict, BTreeSet<Kind>) {
    (summary.verdict, summary.findings.iter().map(|finding| finding.kind).collect())
}

/// Whether a source includes one of NVIDIA's headers, for which the page gives no verdict.
fn needs_a_header(kernel: &KernelFile) -> bool {
    kernel.program().is_err_and(|findings| findings[0].message.contains("cannot handle the header"))
}

#[test]
fn both_compilers_give_the_same_verdicts_and_kinds_of_finding() {
    let mut lessons = Course::open(&checkout("")).unwrap().lessons().unwrap();
    let only = env::var("LESSONS").ok();
    let is_wanted = |name| only.as_ref().is_none_or(|names| names.split(',').any(|wanted| wanted == name));
    lessons.retain(|lesson| !site::has_host_code(lesson) && is_wanted(lesson.name().to_owned()));
    let entries: Vec<_> = lessons.iter().flat_map(entries).collect();
    let sources: Vec<_> = entries.iter().map(|it| (it.file.clone(), it.text.clone())).collect();
    let (kernels, mut left_out) = (by_clang(&sources), Vec::new());
    let mut pairs: Vec<_> = entries.iter().zip(&kernels).collect();
    left_out.extend(pairs.extract_if(.., |(_, kernel)| needs_a_header(kernel)).map(|(_, kernel)| kernel.file()));
    println!("{} kernels are compared, and these need NVIDIA's headers: {left_out:?}", pairs.len());
    assert!(left_out.len() * 2 < pairs.len());

    let compare = |(entry, kernel): &(&Entry<'_>, &KernelFile)| {
        let summaries = [&entry.by_nvcc(), *kernel].map(|kernel| outcome(entry, kernel));
        let [nvcc, clang] = summaries.each_ref().map(gist);
        let is_listed = UNDEFINED.iter().any(|(file, _)| *file == kernel.file());
        let both_fail = [nvcc.0, clang.0].iter().all(|verdict| !verdict.is_right() && *verdict != Verdict::Undecided);
        let is_fine = if is_listed { both_fail } else { nvcc == clang };
        let messages = summaries.map(|it| Vec::from_iter(it.findings.into_iter().map(|finding| finding.message)));
        (!is_fine).then(|| format!("{}: nvcc {nvcc:?}, clang {clang:?}: {messages:?}", kernel.file()))
    };
    let differences: Vec<_> = pairs.par_iter().filter_map(compare).collect();
    assert!(differences.is_empty(), "{differences:#?}");
}
