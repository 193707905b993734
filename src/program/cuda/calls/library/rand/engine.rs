//! The generators of random words: Marsaglia's xorwow, and Salmon and others' Philox 4×32-10, as cuRAND seeds them.

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Algorithm {
    Xorwow,
    Philox,
}

const WEYL_STEP: u32 = 362_437;
/// A subsequence of xorwow starts 2 to this power steps after the one before.
const SUBSEQUENCE_BITS: u32 = 67;

/// The shift register of xorwow. A step is a linear map of its 160 bits, so many steps can be taken at once.
type Register = [u32; 5];

/// One subsequence.
#[derive(Clone, Copy)]
pub enum Engine {
    Xorwow { register: Register, counter: u32 },
    Philox { seed: u64, subsequence: u64, position: u64 },
}

impl Engine {
    /// The first `count` subsequences, each `position` words along.
    pub fn subsequences(algorithm: Algorithm, seed: u64, count: u64, position: u64) -> Vec<Self> {
        if algorithm == Algorithm::Philox {
            return (0..count).map(|subsequence| Self::Philox { seed, subsequence, position }).collect();
        }
        let low = (seed as u32 ^ 0xaad2_6b49).wrapping_mul(1_099_087_573);
        let high = ((seed >> 32) as u32 ^ 0xf7dc_efdd).wrapping_mul(2_591_861_531);
        let mut register = [
            low.wrapping_add(123_456_789),
            low ^ 362_436_069,
            high.wrapping_add(521_288_629),
            high ^ 88_675_123,
            low.wrapping_add(5_783_321),
        ];
        let counter =
            low.wrapping_add(high).wrapping_add(6_615_241).wrapping_add(WEYL_STEP.wrapping_mul(position as u32));
        let mut jump = Jump::one_step();
        for bit in 0..SUBSEQUENCE_BITS {
            if u128::from(position) >> bit & 1 == 1 {
                register = jump.apply(register);
            }
            jump = jump.doubled();
        }
        let registers = std::iter::successors(Some(register), |&register| Some(jump.apply(register)));
        registers.take(count as usize).map(|register| Self::Xorwow { register, counter }).collect()
    }

    pub fn next(&mut self) -> u32 {
        match self {
            Self::Xorwow { register, counter } => {
                (*register, *counter) = (step(*register), counter.wrapping_add(WEYL_STEP));
                register[4].wrapping_add(*counter)
            }
            Self::Philox { seed, subsequence, position } => {
                *position += 1;
                philox(*seed, *subsequence, (*position - 1) / 4)[(*position - 1) as usize % 4]
            }
        }
    }
}

fn step([a, b, c, d, e]: Register) -> Register {
    let mixed = a ^ a >> 2;
    [b, c, d, e, e ^ e << 4 ^ mixed ^ mixed << 1]
}

/// What some number of steps makes of each single bit.
struct Jump(Vec<Register>);

impl Jump {
    fn one_step() -> Self {
        Self((0..160).map(|bit| step(std::array::from_fn(|word| u32::from(word == bit / 32) << (bit % 32)))).collect())
    }

    fn apply(&self, register: Register) -> Register {
        let images = self.0.iter().enumerate().filter(|(bit, _)| register[bit / 32] >> (bit % 32) & 1 == 1);
        images.fold([0; 5], |sum, (_, image)| std::array::from_fn(|word| sum[word] ^ image[word]))
    }

    fn doubled(&self) -> Self {
        Self(self.0.iter().map(|&image| self.apply(image)).collect())
    }
}

fn philox(seed: u64, subsequence: u64, block: u64) -> [u32; 4] {
    let halves = |word: u64| [word as u32, (word >> 32) as u32];
    let (mut key, [mut a, mut b], [mut c, mut d]) = (halves(seed), halves(block), halves(subsequence));
    for _ in 0..10 {
        let (first, second) = (halves(u64::from(a) * 0xd251_1f53), halves(u64::from(c) * 0xcd9e_8d57));
        [a, b, c, d] = [second[1] ^ b ^ key[0], second[0], first[1] ^ d ^ key[1], first[0]];
        key = [key[0].wrapping_add(0x9e37_79b9), key[1].wrapping_add(0xbb67_ae85)];
    }
    [a, b, c, d]
}
