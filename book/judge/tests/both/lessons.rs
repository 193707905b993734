//! Every stage, solution and mistake that the page can compile gets the same verdict and kinds of finding by both routes.

use std::collections::BTreeSet;
use std::fs;

use rayon::prelude::*;
use warplings::{Course, KernelFile, Kind, Lesson, Options, Runner, Stage, Verdict};

use crate::{by_clang, by_nvcc, checkout};

/// The files whose behaviour is undefined in such a way that the compilers part, each with the reason. Both must fail it.
const UNDEFINED: &[(&str, &str)] = &[];

/// A kernel as nvcc made it, and the stage under whose plan it runs.
struct Entry<'a> {
    lesson: &'a Lesson,
    stage: &'a Stage,
    kernel: KernelFile,
}

fn entries(lesson: &Lesson) -> Vec<Entry<'_>> {
    let own = |stage| Entry { lesson, stage, kernel: lesson.kernel(stage).unwrap() };
    let mut entries: Vec<_> = lesson.stages().map(own).collect();
    for folder in ["solutions", "mistakes"].map(|folder| format!("tests/{folder}/{}", lesson.name())) {
        for file in fs::read_dir(checkout(&folder)).into_iter().flatten().map(Result::unwrap) {
            let name = format!("{folder}/{}", file.file_name().display());
            let kernel = by_nvcc(&name, &fs::read_to_string(file.path()).unwrap());
            entries.push(Entry { lesson, stage: lesson.stage("fixed").unwrap(), kernel });
        }
    }
    entries
}

fn outcome(entry: &Entry<'_>, kernel: &KernelFile) -> (Verdict, BTreeSet<Kind>) {
    let runner = Runner::new(entry.lesson, Options::default()).unwrap().until_a_hang();
    let summary = runner.judge_stage(entry.stage, kernel).unwrap().summary;
    (summary.verdict, summary.findings.iter().map(|finding| finding.kind).collect())
}

/// Whether a source includes one of NVIDIA's headers, for which the page gives no verdict.
fn needs_a_header(kernel: &KernelFile) -> bool {
    kernel.program().is_err_and(|findings| findings[0].message.contains("cannot handle the header"))
}

#[test]
fn both_compilers_give_the_same_verdicts_and_kinds_of_finding() {
    let lessons = Course::open(&checkout("")).unwrap().lessons().unwrap();
    let entries: Vec<_> = lessons.par_iter().flat_map(entries).collect();
    let sources: Vec<_> = entries.iter().map(|it| (it.kernel.file().into(), it.kernel.text().into())).collect();
    let (kernels, mut left_out) = (by_clang(&sources), Vec::new());
    let mut pairs: Vec<_> = entries.iter().zip(&kernels).collect();
    left_out.extend(pairs.extract_if(.., |(_, kernel)| needs_a_header(kernel)).map(|(_, kernel)| kernel.file()));
    println!("{} kernels are compared, and these need NVIDIA's headers: {left_out:?}", pairs.len());
    assert!(left_out.len() * 5 < pairs.len());

    let compare = |(entry, kernel): &(&Entry<'_>, &KernelFile)| {
        let (nvcc, clang) = (outcome(entry, &entry.kernel), outcome(entry, kernel));
        let is_listed = UNDEFINED.iter().any(|(file, _)| *file == kernel.file());
        let both_fail = [nvcc.0, clang.0].iter().all(|verdict| !verdict.is_right() && *verdict != Verdict::Undecided);
        let is_fine = if is_listed { both_fail && nvcc != clang } else { nvcc == clang };
        (!is_fine).then(|| format!("{}: nvcc {nvcc:?}, clang {clang:?} {:?}", kernel.file(), kernel.program().err()))
    };
    let differences: Vec<_> = pairs.par_iter().filter_map(compare).collect();
    assert!(differences.is_empty(), "{differences:#?}");
}
