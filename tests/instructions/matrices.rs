//! Reads `matrices.txt`, and wraps each form in a kernel whose warps each run one case.
//!
//! A line is PTX with choices, as in `forms.txt`, in which:
//! - `A:TYPE*N` to `C:TYPE*N` are operands of N registers, `D:TYPE*N` is the result, and `%A0` is one register;
//! - `E:pairs` and `E:halves` are the metadata of a sparse matrix, which picks two elements of four or one of two;
//! - `%tile` and `%shared` point to random bytes of the warp's own, and `%row` to a different row for each lane.
//!
//! Only a digest of each case's memory is recorded.

use super::forms::{HEADER, listed_in};
use super::operands::{BFLOAT, DOUBLE, Format, HALF, Random, SINGLE};

/// Each is a block of one warp.
pub const CASES: usize = 24;
/// A case is this many 64-bit words: eight registers a lane for each of `NAMES`, then the tile.
pub const WORDS: usize = NAMES.len() * OPERAND_WORDS + TILE_WORDS;
const NAMES: [char; 5] = ['A', 'B', 'C', 'D', 'E'];
const OPERAND_WORDS: usize = 8 * 32;
const TILE_WORDS: usize = 512;

pub struct Form {
    /// As it reads once its choices are made.
    pub text: String,
}

pub fn all() -> Vec<Form> {
    listed_in(include_str!("matrices.txt")).map(|text| Form { text }).collect()
}

/// One number for each case, from the memory that the kernel leaves.
pub fn digests(memory: &[u64]) -> Vec<u64> {
    let digest = |case: &[u64]| case.iter().fold(0, |digest, word| Random(digest ^ word).next()) >> 40;
    memory.chunks(WORDS).map(digest).collect()
}

impl Form {
    /// What follows the colon of an operand.
    fn operand(&self, name: char) -> Option<&str> {
        self.text.split_once(&format!("{name}:"))?.1.split(',').next()
    }

    fn type_of(&self, name: char) -> &str {
        self.operand(name).and_then(|operand| operand.split('*').next()).unwrap_or("b32")
    }

    /// The memory that the kernel starts with.
    pub fn cases(&self) -> Vec<u64> {
        let mut memory = Vec::new();
        for case in 0..CASES {
            let random = &mut Random(case as u64);
            for name in NAMES {
                memory.extend((0..OPERAND_WORDS).map(|_| register(self.type_of(name), name, case, random)));
            }
            memory.extend((0..TILE_WORDS).map(|_| random.next()));
        }
        memory
    }

    /// A module whose kernel is `form0`.
    pub fn module(&self) -> String {
        let (mut before, mut after, mut body) = (String::new(), String::new(), self.text.clone());
        for (index, name) in NAMES.into_iter().enumerate() {
            let ty = Some(self.type_of(name)).filter(|&ty| ty == "f64").unwrap_or("b32");
            before += &format!(".reg .{ty} %{name}<8>;\n");
            for register in 0..8 {
                let place = format!("[%lane+{}]", 8 * (index * OPERAND_WORDS + 32 * register));
                before += &format!("ld.global.{ty} %{name}{register}, {place};\n");
                after += &format!("st.global.{ty} {place}, %{name}{register};\n");
            }
            let Some(operand) = self.operand(name) else { continue };
            let registers = operand.split_once('*').map_or(format!("%{name}0"), |(_, count)| {
                let registers = (0..count.parse().expect("a count")).map(|at: u32| format!("%{name}{at}"));
                format!("{{{}}}", registers.collect::<Vec<_>>().join(", "))
            });
            body = body.replace(&format!("{name}:{operand}"), &registers);
        }
        let copy = |at| format!("ld.global.b64 %word, [%lane+{at}]; st.shared.b64 [%row+{at}], %word;\n");
        format!(
            "{HEADER}.visible .entry form0(.param .u64 cases) {{
            .reg .b32 %t; .reg .b64 %lane, %tile, %shared, %row, %word; .shared .align 32 .b8 cells[2048];
            ld.param.u64 %lane, [cases]; cvta.to.global.u64 %lane, %lane;
            mov.u32 %t, %ctaid.x; mad.wide.u32 %lane, %t, {}, %lane; add.u64 %tile, %lane, {};
            mov.u32 %t, %tid.x; mad.wide.u32 %lane, %t, 8, %lane;
            mov.u64 %shared, cells; mad.wide.u32 %row, %t, 8, %shared;
            {}bar.sync 0;
            xor.b32 %t, %t, 13; mad.wide.u32 %row, %t, 48, %shared;
            {before}{body};\n{after}ret;\n}}\n",
            8 * WORDS,
            8 * (WORDS - TILE_WORDS),
            (0..2048).step_by(256).map(copy).collect::<String>(),
        )
    }
}

fn register(ty: &str, name: char, case: usize, random: &mut Random) -> u64 {
    let mut number = |format| number(format, name == 'C', case, random);
    match ty {
        "f16" => number(HALF) | number(HALF) << 16,
        "bf16" => number(BFLOAT) | number(BFLOAT) << 16,
        "f32" => number(SINGLE),
        "f64" => number(DOUBLE),
        // Near the limits, so that sums overflow.
        "s32" if case % 2 == 1 => (1 << 31) - (1 << case) + random.below(2 << case),
        "pairs" => (0..8).fold(0, |word, _| word << 4 | random.pick(&[4, 8, 9, 12, 13, 14])),
        "halves" => (0..8).fold(0, |word, _| word << 4 | random.pick(&[4, 14])),
        _ => random.next(),
    }
}

/// The cases differ in how far apart their exponents are, in how large their products are, and in how many of their
/// numbers are zeros or edges.
fn number(format: Format, is_addend: bool, case: usize, random: &mut Random) -> u64 {
    let (bias, spread) = (format.bias() as i64, [1, 4, 9][case % 3]);
    let scale = match case / 3 {
        3 => -bias / 2 - 4,
        4 => -bias + 2,
        5 => bias / 2 - 2,
        _ => 0,
    };
    let exponent = scale * (1 + i64::from(is_addend)) - spread + random.below(2 * spread as u64 + 1) as i64;
    let magnitude =
        ((bias + exponent).clamp(0, 2 * bias) as u64) << format.fraction | random.below(1 << format.fraction);
    match case / 3 {
        2 | 3 if random.below(3) == 0 => random.pick(&[0, format.sign()]),
        6 if random.below(24) == 0 => random.pick(&format.edges()[..14]),
        7 if random.below(8) != 0 => random.pick(&[0, format.sign()]),
        _ => (random.below(2) * format.sign()) | magnitude,
    }
}
