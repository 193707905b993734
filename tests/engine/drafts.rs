//! A launch that runs as drafts on all cores, takes the shortcut for loads, or is skipped as a repeat, gives just what an
//! ordinary run gives.
//!
//! Counting costs rules all three out, so that is how these tests get the ordinary run.

use std::fmt::Write;
use std::sync::Arc;

use warplings::analysis::{Analysis, Recording, undefined_in};
use warplings::finding::Finding;
use warplings::sim::{Address, Dim3, Gpu, Label, Launch, Limits, Program};

use crate::races::Dice;

const BYTES: u64 = 16 << 10;
const ARRAYS: u32 = 3;
const KERNELS: u32 = 2;

/// `grid.sync()` for a grid and blocks of one dimension. The counter's top bit turns over when the last block arrives.
const GRID_SYNC: &str = "{ bar.sync 0; setp.ne.u32 %p, %r5, 0; @%p bra WAIT;
    mov.u32 %r1, %envreg2; mov.u32 %r2, %envreg1; mov.b64 %rd3, {%r1, %r2};
    mov.u32 %r1, %nctaid.x; sub.u32 %r1, 0x80000001, %r1; setp.eq.u32 %p, %r6, 0; selp.u32 %r1, %r1, 1, %p;
    atom.add.release.gpu.u32 %r1, [%rd3+4], %r1;
    POLL: ld.acquire.gpu.u32 %r2, [%rd3+4]; xor.b32 %r2, %r2, %r1; setp.ge.s32 %p, %r2, 0; @%p bra POLL;
    WAIT: bar.sync 0; }";

/// What the kernels of one program are like.
#[derive(Clone, Copy)]
struct Style {
    /// With `grid.sync()`, the order of the blocks is another in drafts. So such kernels have no atomics that depend on it.
    is_cooperative: bool,
    blocks_apart: bool,
}

/// One access, to the element `first + thread * stride + block * block_stride` of an array, or of shared memory.
fn statement(dice: &mut Dice, style: Style, phase: u32) -> String {
    let types = [("u8", 1), ("s8", 1), ("s16", 2), ("u32", 4), ("u32", 4), ("u32", 4), ("v2.u32", 8)];
    let ((ty, bytes), array) = (dice.pick(&types), dice.pick(&[0, 0, 1, 1, 2, 2, ARRAYS]));
    let value = if bytes == 8 { "{%r1, %r2}" } else { "%r1" };
    let atomics = if style.is_cooperative { [0, 3, 3, 3, 3, 3, 3] } else { [0, 2, 2, 2, 3, 4, 5] };
    let uses = [[0, 0, 0, 0, 0, 0, 1], [0, 1, 1, 1, 1, 1, 1], atomics];
    let (access, bytes) = match if array == ARRAYS { 0 } else { dice.pick(&uses[((array + phase) % ARRAYS) as usize]) }
    {
        0 => (format!("ld.{ty} {value}, [%rd3]; mad.lo.u32 %r4, %r4, 31, %r1"), bytes),
        1 => (format!("mov.u32 %r1, %r4; mov.u32 %r2, %r5; st.{ty} [%rd3], {value}"), bytes),
        2 => ("cvt.rn.f32.u32 %f1, %r4; red.global.add.f32 [%rd3], %f1".to_owned(), 4),
        3 => ("red.global.max.u32 [%rd3], %r4".to_owned(), 4),
        4 => ("atom.global.exch.b32 %r2, [%rd3], %r4".to_owned(), 4),
        _ => ("atom.global.max.u32 %r1, [%rd3], %r4; xor.b32 %r4, %r4, %r1".to_owned(), 4),
    };
    let (stride, first) = (dice.pick(&[1, 1, 1, 1, 2, 0]) * bytes, dice.pick(&[0, 0, 0, 1, 5]) * bytes);
    let (start, block_stride) = match array {
        ARRAYS => ("cvta.shared.u64 %rd1, tile".to_owned(), 0),
        _ => (
            format!("ld.param.u64 %rd1, [a{array}]"),
            if style.blocks_apart { 1096 } else { dice.pick(&[0, 8, 256, 1096]) },
        ),
    };
    // The threads go in order, in rows of eight that overlap, or all to one place in each row.
    let thread = dice.pick(&[
        "mov.u32 %r3, %r5",
        "mov.u32 %r3, %r5",
        "xor.b32 %r3, %r5, 40",
        "and.b32 %r3, %r5, 47",
        "shr.u32 %r3, %r5, 3",
    ]);
    let (below, barrier) = (dice.pick(&[64, 64, 64, 33, 1]), dice.pick(&["bar.sync 0;", "bar.sync 0;", ""]));
    format!(
        "{thread}; mad.lo.u32 %r3, %r3, {stride}, {first}; xor.b32 %r1, %r6, {}; mad.lo.u32 %r3, %r1, {block_stride}, %r3;
        cvt.u64.u32 %rd2, %r3; {start}; add.u64 %rd3, %rd1, %rd2;
        {{ setp.ge.u32 %p, %r5, {below}; @%p bra SKIP; {access}; SKIP: }} {barrier}",
        phase % 2
    )
}

fn kernel(dice: &mut Dice, number: u32, is_cooperative: bool) -> String {
    let mut ptx = format!(
        ".visible .entry k{number}(.param .u64 a0, .param .u64 a1, .param .u64 a2) {{
        .reg .b32 %r<7>; .reg .b64 %rd<4>; .reg .f32 %f<2>; .reg .pred %p; .shared .align 8 .b8 tile[1024];
        mov.u32 %r5, %tid.x; mov.u32 %r6, %ctaid.x; mad.lo.u32 %r4, %r6, 977, %r5;
        mov.u32 %r3, tile; mad.lo.u32 %r3, %r5, 8, %r3; neg.s32 %r1, %r4; st.shared.v2.u32 [%r3], {{%r4, %r1}}; bar.sync 0;"
    );
    let (style, mut phase) = (Style { is_cooperative, blocks_apart: dice.below(4) > 0 }, 0);
    for line in 1..=1 + dice.below(5) {
        write!(ptx, "\n.loc 1 {} 1\n{}", 10 * number + line, statement(dice, style, phase)).unwrap();
        if is_cooperative && dice.below(3) > 0 {
            (ptx, phase) = (ptx + GRID_SYNC, phase + 1);
        }
    }
    ptx + "ret; }\n"
}

fn gpu_with(kernels: &str) -> Gpu {
    let ptx = format!(".version 8.0\n.target sm_80\n.address_size 64\n.file 1 \"random.cu\"\n{kernels}");
    Gpu::new(Arc::new(Program::new(warplings::ptx::parse(&ptx).unwrap())), 0, Limits::default()).unwrap()
}

fn pools() -> [rayon::ThreadPool; 2] {
    [1, 5].map(|cores| rayon::ThreadPoolBuilder::new().num_threads(cores).build().unwrap())
}

/// Makes random launches and changes to memory. Gives the memory after each, the findings and the steps.
fn history(number: u64, is_cooperative: bool, profile: bool) -> (Vec<Vec<u8>>, Vec<Finding>, u64) {
    let dice = &mut Dice(number);
    let mut gpu = gpu_with(&(0..KERNELS).map(|number| kernel(dice, number, is_cooperative)).collect::<String>());
    let arrays = [0, 1, 2].map(|_| gpu.memory.allocate(BYTES + 4, Label::default()).unwrap());
    for array in arrays {
        gpu.memory.fill(array, dice.below(3) as u8, dice.pick(&[BYTES + 4, BYTES + 4, BYTES, 3000])).unwrap();
    }
    let (mut analysis, mut memories) = (Analysis::new(Recording { profile, trace: None }), Vec::new());
    for _ in 0..12 {
        let (array, byte) = (dice.pick(&arrays), dice.below(2) as u8);
        match dice.below(8) {
            0 => gpu.memory.fill(array, byte, BYTES + 4).unwrap(),
            1 => gpu.memory.write(Address(array.0 + 4), &[byte; 100]).unwrap(),
            _ => {
                let order = dice.pick(&[[0, 1, 2], [0, 1, 2], [0, 1, 2], [1, 0, 2], [1, 1, 2]]);
                let args = &order.map(|index| arrays[index].0.to_le_bytes().to_vec());
                let (kernel, grid) = (&format!("k{}", dice.below(KERNELS)), Dim3::linear(dice.pick(&[13, 13, 13, 3])));
                let launch = Launch { kernel, grid, block: Dim3::linear(64), shared_bytes: 0, args };
                let start = if is_cooperative { Gpu::launch_cooperative } else { Gpu::launch };
                start(&mut gpu, &launch, &mut analysis).unwrap();
            }
        }
        memories.extend(arrays.map(|array| gpu.memory.read(array, BYTES + 4).unwrap().to_vec()));
    }
    (memories, analysis.findings(), gpu.steps())
}

#[test]
fn random_launches_give_the_same_memory_findings_and_steps_on_any_number_of_cores() {
    let (pools, programs, mut clean) = (pools(), 1000, 0);
    for number in 0..programs {
        let ordinary = history(number, false, true);
        let drafted = pools[number as usize % 2].install(|| history(number, false, false));
        assert_eq!((&drafted.1, drafted.2), (&ordinary.1, ordinary.2), "program {number}");
        assert!(drafted.0 == ordinary.0, "program {number} leaves other bytes in memory");
        clean += u64::from(ordinary.1.is_empty());
    }
    assert!((programs / 20..programs * 9 / 10).contains(&clean), "{clean} programs have no finding");
}

#[test]
fn random_cooperative_launches_give_the_same_memory_and_findings_on_any_number_of_cores() {
    let (pools, programs, mut were_drafted) = (pools(), 500, 0);
    for number in 0..programs {
        let ordinary = history(number, true, true);
        let [drafted, on_more] = [0, 1].map(|pool| pools[pool].install(|| history(number, true, false)));
        assert_eq!(drafted.1, ordinary.1, "program {number}");
        assert!(drafted.0 == ordinary.0, "program {number} leaves other bytes in memory");
        assert!(drafted == on_more, "program {number} depends on the number of cores");
        // A drafted block polls less often while it waits.
        were_drafted += u64::from(drafted.2 < ordinary.2);
    }
    assert!((programs / 10..programs * 9 / 10).contains(&were_drafted), "{were_drafted} programs were drafted");
}

#[test]
fn a_large_output_gets_every_written_byte_and_no_other() {
    // Each thread writes its number to its own word, but every 1,000th does not.
    const KERNELS: &str = ".visible .entry write(.param .u64 a) { .reg .b32 %r<4>; .reg .b64 %rd<2>; .reg .pred %p;
        mov.u32 %r0, %tid.x; mov.u32 %r1, %ctaid.x; mad.lo.u32 %r0, %r1, 96, %r0; rem.u32 %r1, %r0, 1000;
        ld.param.u64 %rd0, [a]; mad.wide.u32 %rd0, %r0, 4, %rd0; setp.ne.u32 %p, %r1, 999; @%p st.global.u32 [%rd0], %r0; ret; }";
    const WORDS: u32 = 4001 * 96;
    for pool in pools() {
        let mut gpu = gpu_with(KERNELS);
        let array = gpu.memory.allocate(4 * u64::from(WORDS), Label::default()).unwrap();
        let (args, grid) = (&[array.0.to_le_bytes().to_vec()], Dim3::linear(WORDS / 96));
        let launch = Launch { kernel: "write", grid, block: Dim3::linear(96), shared_bytes: 0, args };
        pool.install(|| gpu.launch(&launch, &mut Analysis::default())).unwrap();
        for word in 0..WORDS {
            let at = Address(array.0 + 4 * u64::from(word));
            let is_written = undefined_in(&gpu, at, 4).is_none();
            let value = is_written.then(|| gpu.memory.read(at, 4).unwrap().to_vec());
            assert_eq!(value, (word % 1000 != 999).then(|| word.to_le_bytes().to_vec()), "word {word}");
        }
    }
}

/// Every thread draws a ticket, after a loop that makes the launch worth remembering. It writes its ticket plus `more[0]`.
const TICKETS: &str = ".visible .entry draw(.param .u64 counter, .param .u64 more, .param .u64 out) {
    .reg .b32 %r<3>; .reg .b64 %rd<3>; .reg .pred %p; mov.u32 %r0, 0;
    AGAIN: add.u32 %r0, %r0, 1; setp.lt.u32 %p, %r0, 100; @%p bra AGAIN;
    ld.param.u64 %rd0, [counter]; ld.param.u64 %rd1, [more]; ld.param.u64 %rd2, [out];
    atom.global.inc.u32 %r0, [%rd0], 127; ld.global.u32 %r1, [%rd1]; add.u32 %r1, %r1, %r0;
    mad.wide.u32 %rd2, %r0, 4, %rd2; st.global.u32 [%rd2], %r1; ret; }";

#[test]
fn a_launch_that_draws_tickets_is_skipped_only_while_memory_stays_as_it_was() {
    let history = |number: u64, profile: bool| {
        let (dice, mut gpu) = (&mut Dice(number), gpu_with(TICKETS));
        let arrays = [4, 4, 512].map(|bytes| (gpu.memory.allocate(bytes, Label::default()).unwrap(), bytes));
        arrays[..2].iter().for_each(|&(array, bytes)| gpu.memory.fill(array, 0, bytes).unwrap());
        let (args, mut seen) = (&arrays.map(|(array, _)| array.0.to_le_bytes().to_vec()), Vec::new());
        let (grid, clears) = (Dim3::linear(dice.pick(&[1, 2, 4])), dice.below(4) as usize);
        for _ in 0..20 {
            let cleared = arrays.get(clears).map(|&array| (array, 0));
            let changed = (dice.below(5) == 0).then(|| (dice.pick(&arrays), dice.below(2) as u8));
            for ((array, bytes), byte) in cleared.into_iter().chain(changed) {
                gpu.memory.fill(array, byte, dice.pick(&[1, bytes, bytes, bytes])).unwrap();
            }
            let mut analysis = Analysis::new(Recording { profile, trace: None });
            let launch = Launch { kernel: "draw", grid, block: Dim3::linear(32), shared_bytes: 0, args };
            gpu.launch(&launch, &mut analysis).unwrap();
            let memory = arrays.map(|(array, bytes)| gpu.memory.read(array, bytes).unwrap().to_vec());
            seen.push((memory, undefined_in(&gpu, arrays[2].0, 512), analysis.findings(), gpu.steps()));
        }
        seen
    };
    for number in 0..300 {
        assert!(history(number, false) == history(number, true), "history {number}");
    }
}
