//! Checks the race analysis against a naive oracle, on random kernels.
//!
//! A racing statement is taken out of each kernel, again and again, until it is free of races. So most verdicts hang on
//! one or two races, or on none, which is where a miss or a false alarm shows. `RACE_PROGRAMS` sets how many to try.

mod oracle;
mod program;

use std::sync::Arc;

pub use program::Dice;
use program::{BLOCKS, BYTES, Statement, THREADS};
use warplings::analysis::{Analysis, Recording, TraceFilter};
use warplings::finding::{Kind, Severity};
use warplings::sim::{Dim3, Gpu, Label, Launch, Limits, Program};

fn run(program: &[Statement], seed: u64) -> Analysis {
    let module = warplings::ptx::parse(&program::ptx(program)).unwrap();
    let mut gpu = Gpu::new(Arc::new(Program::new(module)), seed, Limits::default()).unwrap();
    let data = gpu.memory.allocate(BYTES.into(), Label { name: "data".into(), element_bytes: None }).unwrap();
    gpu.memory.fill(data, 0, BYTES.into()).unwrap();
    let trace = Some(TraceFilter { max_events: usize::MAX, ..TraceFilter::default() });
    let mut analysis = Analysis::new(Recording { profile: false, trace });
    let (grid, block, args) = (Dim3::linear(BLOCKS), Dim3::linear(THREADS), &[data.0.to_le_bytes().to_vec()]);
    let outcome = gpu.launch(&Launch { kernel: "random", grid, block, shared_bytes: 0, args }, &mut analysis);
    assert_eq!(outcome, Ok(()), "{:?}", analysis.findings());
    analysis
}

/// The oracle's verdict, once the analysis has been found to agree with it.
fn agreed(program: &[Statement], seed: u64) -> oracle::Verdict {
    let analysis = run(program, seed);
    let verdict = oracle::judge(program, &analysis.trace().unwrap().events);
    // Nothing zeroes these kernels' shared memory.
    let findings: Vec<_> = analysis.findings().into_iter().filter(|it| it.kind != Kind::Uninitialized).collect();
    let context = || {
        let listing: Vec<_> = (1..).zip(program).map(|(line, statement)| format!("{line}: {statement:?}")).collect();
        format!("seed {seed}\n{}\n{verdict:?}\n{findings:?}", listing.join("\n"))
    };
    for finding in &findings {
        let mut pair = [finding.locations[0].line, finding.locations[1].line];
        pair.sort_unstable();
        let is_real = verdict.unordered.contains(&pair) || !finding.is_error() && verdict.unacquired.contains(&pair);
        assert!(finding.kind == Kind::DataRace && is_real, "a false alarm on lines {pair:?}: {}", context());
    }
    // After a warning of a missing acquire, the accesses that it names count as ordered.
    let wanted =
        verdict.at_least.min(Some(if verdict.unacquired.is_empty() { Severity::Error } else { Severity::Warning }));
    assert!(
        verdict.is_excused || findings.iter().map(|finding| finding.severity).max() >= wanted,
        "a miss: {}",
        context()
    );
    verdict
}

#[test]
fn the_analysis_agrees_with_a_naive_vector_clock() {
    let programs = std::env::var("RACE_PROGRAMS").map_or(400, |count| count.parse().unwrap());
    let (mut racy, mut unacquired, mut handed_over) = (0, 0, 0);
    for number in 0..programs {
        let mut dice = Dice(number);
        let (mut program, seed) = (program::generate(&mut dice), number % 8);
        loop {
            let verdict = agreed(&program, seed);
            unacquired += u64::from(!verdict.unacquired.is_empty());
            let pairs: Vec<_> = verdict.unordered.union(&verdict.unacquired).flatten().collect();
            if pairs.is_empty() {
                handed_over += u64::from(verdict.handed_over > 0);
                break;
            }
            racy += 1;
            program.remove(*pairs[dice.below(pairs.len() as u32) as usize] as usize - 1);
        }
    }
    println!("{racy} racy kernels, {unacquired} with a missing acquire; {handed_over} clean only through links");
    assert!(racy > programs && unacquired > programs / 50 && handed_over > programs / 30);
}
