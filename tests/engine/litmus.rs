//! Holds weak memory to the PTX memory model with the classic litmus tests: a forbidden outcome never occurs, and the
//! usual weak ones do.
//!
//! A thread is a list of steps on the words `x`, `y` and `z`, which start at 0. `x=1` is a relaxed store, `x` a relaxed
//! load and `x+1` an atomic add; a `!` after one makes it a release or an acquire. An outcome is all that was read.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::sync::Arc;

use warplings::analysis::{Analysis, Recording};
use warplings::sim::{Dim3, Gpu, Label, Launch, Limits, Program};

const SEEDS: u64 = 400;

/// Where the threads of a test are, and where its words are.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Layout {
    Blocks,
    Warps,
    WarpsInSharedMemory,
}

const EVERYWHERE: [Layout; 3] = [Layout::Blocks, Layout::Warps, Layout::WarpsInSharedMemory];

fn step(text: &str, scope: &str, reads: &mut usize) -> String {
    if let Some(scope) = text.strip_prefix("fence.") {
        return format!("fence.sc.{scope};");
    }
    let (text, orders) = text.strip_suffix('!').map_or((text, false), |text| (text, true));
    let order = |name| format!("{}.{scope}", if orders { name } else { "relaxed" });
    let word = format!("[%words+{}]", 4 * (text.as_bytes()[0] - b'x'));
    let read = match text[1..].split_at_checked(1) {
        Some(("=", value)) => return format!("st.{}.u32 {word}, {value};", order("release")),
        Some((_, value)) => format!("atom.{}.add.u32 %r, {word}, {value};", order("acq_rel")),
        None => format!("ld.{}.u32 %r, {word};", order("acquire")),
    };
    *reads += 1;
    format!("{read} st.global.u32 [%out+{}], %r;", 16 + 4 * *reads)
}

fn outcomes(layout: Layout, scope: &str, threads: &[&str]) -> BTreeSet<Vec<u32>> {
    let words = match layout {
        Layout::WarpsInSharedMemory => "cvta.shared.u64 %words, tile; st.v4.u32 [%words], {0, 0, 0, 0}; bar.sync 0;",
        _ => "mov.u64 %words, %out;",
    };
    let mut ptx = format!(
        ".version 7.0\n.file 1 \"litmus.cu\"\n.entry litmus(.param .u64 out) {{
        .reg .pred %p; .reg .b32 %r, %me; .reg .b64 %out, %words; .shared .align 16 .b8 tile[16];\n.loc 1 1 1
        ld.param.u64 %out, [out]; {words} mov.u32 %r, %ctaid.x; mov.u32 %me, %tid.x; mad.lo.u32 %me, %r, 32, %me;\n"
    );
    let mut reads = 0;
    for (number, thread) in threads.iter().enumerate() {
        let steps: Vec<_> = thread.split_whitespace().map(|text| step(text, scope, &mut reads)).collect();
        writeln!(ptx, "setp.ne.u32 %p, %me, {}; @%p bra end{number}; {} end{number}:", 32 * number, steps.concat())
            .unwrap();
    }
    let program = Arc::new(Program::new(warplings::ptx::parse(&(ptx + "ret; }")).unwrap()));
    let count = threads.len() as u32;
    let [grid, block] = if layout == Layout::Blocks { [count, 1] } else { [1, 32 * count] }.map(Dim3::linear);
    let run = |seed| {
        let mut gpu = Gpu::new(Arc::clone(&program), seed, Limits::default()).unwrap();
        let out = gpu.memory.allocate(64, Label::default()).unwrap();
        gpu.memory.fill(out, 0, 64).unwrap();
        let launch = Launch { kernel: "litmus", grid, block, shared_bytes: 0, args: &[out.0.to_le_bytes().to_vec()] };
        gpu.launch(&launch, &mut Analysis::new(Recording::default())).unwrap();
        let words = gpu.memory.read(out, 64).unwrap().as_chunks().0;
        words[5..5 + reads].iter().map(|word| u32::from_le_bytes(*word)).collect()
    };
    (0..SEEDS).map(run).collect()
}

#[track_caller]
fn occurs(layouts: &[Layout], scope: &str, threads: &[&str], outcome: &[u32]) {
    for &layout in layouts {
        let seen = outcomes(layout, scope, threads);
        assert!(seen.contains(outcome), "{layout:?}: {threads:?} gave only {seen:?}");
    }
}

#[track_caller]
fn never(layouts: &[Layout], scope: &str, threads: &[&str], outcome: &[u32]) {
    for &layout in layouts {
        let seen = outcomes(layout, scope, threads);
        assert!(!seen.contains(outcome) && seen.len() > 1, "{layout:?}: {threads:?} gave {seen:?}");
    }
}

#[test]
fn a_message_needs_a_release_and_an_acquire() {
    for threads in [["x=1 y=1", "y x"], ["x=1 fence.gpu y=1", "y x"], ["x=1 y=1", "y fence.gpu x"], ["x=1 y=1!", "y x"]]
    {
        occurs(&EVERYWHERE, "gpu", &threads, &[1, 0]);
    }
    occurs(&EVERYWHERE, "gpu", &["x=1 y=1", "y! x"], &[1, 0]);
    for scope in ["gpu", "sys"] {
        let (sender, receiver) = (format!("x=1 fence.{scope} y=1"), format!("y fence.{scope} x"));
        for threads in [[&*sender, &*receiver], [&*sender, "y! x"], ["x=1 y=1!", &*receiver], ["x=1 y=1!", "y! x"]] {
            never(&EVERYWHERE, scope, &threads, &[1, 0]);
        }
    }
}

#[test]
fn a_blocks_scope_orders_its_own_warps_and_no_others() {
    let within = &EVERYWHERE[1..];
    for threads in [
        ["x=1 fence.cta y=1", "y fence.cta x"],
        ["x=1 fence.gpu y=1", "y fence.cta x"],
        ["x=1 fence.cta y=1", "y fence.gpu x"],
    ] {
        never(within, "gpu", &threads, &[1, 0]);
        occurs(&[Layout::Blocks], "gpu", &threads, &[1, 0]);
    }
    never(within, "cta", &["x=1 y=1!", "y! x"], &[1, 0]);
    occurs(&[Layout::Blocks], "cta", &["x=1 y=1!", "y! x"], &[1, 0]);
}

#[test]
fn both_stores_can_be_buffered_unless_both_threads_fence() {
    for threads in [["x=1 y", "y=1 x"], ["x=1! y!", "y=1! x!"], ["x=1 fence.gpu y", "y=1 x"]] {
        occurs(&EVERYWHERE, "gpu", &threads, &[0, 0]);
    }
    never(&EVERYWHERE, "gpu", &["x=1 fence.gpu y", "y=1 fence.gpu x"], &[0, 0]);
    never(&EVERYWHERE[1..], "gpu", &["x=1 fence.cta y", "y=1 fence.cta x"], &[0, 0]);
    occurs(&[Layout::Blocks], "gpu", &["x=1 fence.cta y", "y=1 fence.cta x"], &[0, 0]);
}

#[test]
fn one_word_never_goes_back_in_time() {
    never(&EVERYWHERE, "gpu", &["x=1", "x x"], &[1, 0]);
    never(&EVERYWHERE, "gpu", &["x=1 x=2", "x x"], &[2, 1]);
    never(&EVERYWHERE, "gpu", &["x=1 x", "x=2"], &[0]);
    never(&EVERYWHERE, "gpu", &["x=1", "x=2", "x x", "x x"], &[1, 2, 2, 1]);
    never(&EVERYWHERE, "gpu", &["x+1", "x+1"], &[0, 0]);
    never(&EVERYWHERE, "gpu", &["x=1", "x+0 x"], &[1, 0]);
}

#[test]
fn what_a_thread_has_seen_goes_with_its_release() {
    never(&EVERYWHERE, "gpu", &["x=1", "x y=1!", "y! x"], &[1, 1, 0]);
    never(&EVERYWHERE, "gpu", &["x=1 y=1!", "y! z=1!", "z! x"], &[1, 1, 0]);
    never(&EVERYWHERE, "gpu", &["x=1 y=1!", "y+1", "y! x"], &[1, 2, 0]);
    never(&EVERYWHERE, "gpu", &["x=1", "y=1", "x fence.gpu y", "y fence.gpu x"], &[1, 0, 1, 0]);
    occurs(&[Layout::Blocks], "gpu", &["x=1 y=1", "y! z=1!", "z! x"], &[1, 1, 0]);
}
