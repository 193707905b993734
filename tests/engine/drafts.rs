//! A launch that runs as drafts on all cores, or is skipped as a repeat, gives just what an ordinary run gives.
//!
//! Counting costs rules both out, so that is how these tests get the ordinary run.

use std::fmt::Write;
use std::sync::Arc;

use warplings::analysis::{Analysis, Recording};
use warplings::finding::Finding;
use warplings::sim::{Address, Dim3, Gpu, Label, Launch, Limits, Program};

use crate::races::Dice;

const BYTES: u64 = 16 << 10;
const ARRAYS: u32 = 3;
const KERNELS: u32 = 2;

/// One access, to the element `first + thread * stride + block * block_stride` of an array.
fn statement(dice: &mut Dice, array: u32, blocks_apart: bool) -> String {
    let (ty, bytes) = dice.pick(&[("u8", 1), ("u16", 2), ("u32", 4), ("u32", 4), ("u32", 4), ("v2.u32", 8)]);
    let value = if bytes == 8 { "{%r1, %r2}" } else { "%r1" };
    let (access, bytes) =
        match dice.pick(&[[0, 0, 0, 0, 0, 0, 1], [0, 1, 1, 1, 1, 1, 1], [0, 2, 2, 2, 3, 3, 4]][array as usize]) {
            0 => (format!("ld.global.{ty} {value}, [%rd3]; mad.lo.u32 %r4, %r4, 31, %r1"), bytes),
            1 => (format!("mov.u32 %r1, %r4; mov.u32 %r2, %r5; st.global.{ty} [%rd3], {value}"), bytes),
            2 => ("cvt.rn.f32.u32 %f1, %r4; red.global.add.f32 [%rd3], %f1".to_owned(), 4),
            3 => ("red.global.max.u32 [%rd3], %r4".to_owned(), 4),
            _ => ("atom.global.exch.b32 %r2, [%rd3], %r4".to_owned(), 4),
        };
    let (stride, first) = (dice.pick(&[1, 1, 1, 2, 0]) * bytes, dice.pick(&[0, 0, 0, 1, 5]) * bytes);
    let block_stride = if blocks_apart { 1096 } else { dice.pick(&[0, 8, 256, 1096]) };
    let below = dice.pick(&[64, 64, 64, 33, 1]);
    format!(
        "mad.lo.u32 %r3, %r5, {stride}, {first}; mad.lo.u32 %r3, %r6, {block_stride}, %r3; cvt.u64.u32 %rd2, %r3;
        ld.param.u64 %rd1, [a{array}]; add.u64 %rd3, %rd1, %rd2;
        {{ setp.ge.u32 %p, %r5, {below}; @%p bra SKIP; {access}; SKIP: }} bar.sync 0;"
    )
}

fn kernel(dice: &mut Dice, number: u32) -> String {
    let mut ptx = format!(
        ".visible .entry k{number}(.param .u64 a0, .param .u64 a1, .param .u64 a2) {{
        .reg .b32 %r<7>; .reg .b64 %rd<4>; .reg .f32 %f<2>; .reg .pred %p;
        mov.u32 %r5, %tid.x; mov.u32 %r6, %ctaid.x; mad.lo.u32 %r4, %r6, 977, %r5;"
    );
    let blocks_apart = dice.below(4) > 0;
    for line in 1..=1 + dice.below(5) {
        let array = dice.below(ARRAYS);
        write!(ptx, "\n.loc 1 {} 1\n{}", 10 * number + line, statement(dice, array, blocks_apart)).unwrap();
    }
    ptx + "ret; }\n"
}

/// Makes random launches and changes to memory. Gives the memory after each, the findings and the steps.
fn history(number: u64, profile: bool) -> (Vec<Vec<u8>>, Vec<Finding>, u64) {
    let dice = &mut Dice(number);
    let kernels: String = (0..KERNELS).map(|number| kernel(dice, number)).collect();
    let ptx = format!(".version 8.0\n.target sm_80\n.address_size 64\n.file 1 \"random.cu\"\n{kernels}");
    let program = Arc::new(Program::new(warplings::ptx::parse(&ptx).unwrap()));
    let mut gpu = Gpu::new(program, 0, Limits::default()).unwrap();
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
                gpu.launch(&launch, &mut analysis).unwrap();
            }
        }
        memories.extend(arrays.map(|array| gpu.memory.read(array, BYTES + 4).unwrap().to_vec()));
    }
    (memories, analysis.findings(), gpu.steps())
}

#[test]
fn random_launches_give_the_same_memory_findings_and_steps_on_any_number_of_cores() {
    let pools = [1, 5].map(|cores| rayon::ThreadPoolBuilder::new().num_threads(cores).build().unwrap());
    let (programs, mut clean) = (600, 0);
    for number in 0..programs {
        let ordinary = history(number, true);
        let drafted = pools[number as usize % 2].install(|| history(number, false));
        assert_eq!((&drafted.1, drafted.2), (&ordinary.1, ordinary.2), "program {number}");
        assert!(drafted.0 == ordinary.0, "program {number} leaves other bytes in memory");
        clean += u64::from(ordinary.1.is_empty());
    }
    assert!((programs / 10..programs * 9 / 10).contains(&clean), "{clean} programs have no finding");
}
