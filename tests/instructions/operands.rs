//! The operands of each case: first the edges of their types against each other, then seeded random values.

/// What an operand or a result may hold.
#[derive(Clone, Copy)]
pub struct Domain {
    pub name: &'static str,
    /// The width of its register.
    pub bits: u32,
    kind: Kind,
}

#[derive(Clone, Copy)]
enum Kind {
    Predicate,
    Integer,
    /// A shift or a position: mostly below 70, and never above this.
    Count(u64),
    Float(Format),
    Pair(Format),
    /// A single within a turn of zero, where the ISA bounds the sine and cosine.
    Angle,
}

/// The widths of a floating-point format's fields.
#[derive(Clone, Copy)]
pub struct Format {
    pub exponent: u32,
    pub fraction: u32,
}

pub const HALF: Format = Format { exponent: 5, fraction: 10 };
pub const BFLOAT: Format = Format { exponent: 8, fraction: 7 };
pub const SINGLE: Format = Format { exponent: 8, fraction: 23 };
pub const DOUBLE: Format = Format { exponent: 11, fraction: 52 };
/// This many of each list of edges are crossed with each other. The rest turn up among the random cases.
const CROSSED: usize = 14;

impl Domain {
    pub fn named(name: &str) -> Self {
        const INTEGERS: [&str; 12] = ["b8", "u8", "s8", "b16", "u16", "s16", "b32", "u32", "s32", "b64", "u64", "s64"];
        let integers = (0..).zip(INTEGERS).map(|(index, name)| (name, (8 << (index / 3)).max(16), Kind::Integer));
        let others = [
            ("pred", 1, Kind::Predicate),
            ("count", 32, Kind::Count(u32::MAX.into())),
            ("byte", 32, Kind::Count(255)),
            ("f16", 16, Kind::Float(HALF)),
            ("f32", 32, Kind::Float(SINGLE)),
            ("f64", 64, Kind::Float(DOUBLE)),
            ("f16x2", 32, Kind::Pair(HALF)),
            ("bf16", 16, Kind::Float(BFLOAT)),
            ("bf16x2", 32, Kind::Pair(BFLOAT)),
            ("angle", 32, Kind::Angle),
        ];
        let (name, bits, kind) = integers.chain(others).find(|known| known.0 == name).expect("a known type");
        Self { name, bits, kind }
    }

    /// Of a floating-point value, or of each half of a pair.
    pub fn format(self) -> Option<Format> {
        match self.kind {
            Kind::Float(format) | Kind::Pair(format) => Some(format),
            _ => None,
        }
    }

    fn edges(self) -> Vec<u64> {
        let top = 1u64 << (self.bits - 1);
        match self.kind {
            Kind::Predicate => vec![0, 1],
            Kind::Integer => {
                let small = [0, 1, 2, 3, 0x7f, 0x80, 0xff, !0, !1, !0x7f];
                let powers = [15, 16, 23, 24, 31, 32, 53].map(|power| [(1 << power) - 1, 1 << power, (1 << power) + 1]);
                [&small[..], &[top, top - 1, top + 1, top >> 1], powers.as_flattened()].concat()
            }
            Kind::Count(most) => {
                [0, 1, 7, 8, 15, 16, 31, 32, 33, 63, 64, 255, 256, !0].map(|count| count & most).into()
            }
            Kind::Float(format) => format.edges(),
            Kind::Pair(format) => format.edges().iter().map(|half| half | (half ^ 0x8001) << 16).collect(),
            Kind::Angle => vec![0, top, 1, top + 1, 0x7f80_0000, 0xff80_0000, 0x7fc0_0000, 0x4049_0fdb, 0x3fc9_0fdb],
        }
    }

    fn random(self, random: &mut Random, case: usize) -> u64 {
        match self.kind {
            // Whole warps and blocks must sometimes agree.
            Kind::Predicate => [0, 0, 1, 1, 0, 1].get(case / 32 % 9).copied().unwrap_or_else(|| random.below(2)),
            _ if random.below(4) == 0 => random.pick(&self.edges()),
            Kind::Integer => (random.next() >> (random.below(2) * random.below(64))) ^ random.pick(&[0, !0]),
            Kind::Count(_) => random.below(70),
            Kind::Float(format) => format.random(random),
            Kind::Pair(format) => format.random(random) | format.random(random) << 16,
            Kind::Angle => ((random.below(1 << 24) as f32 / (1 << 23) as f32 - 1.0) * 6.25).to_bits().into(),
        }
    }
}

impl Format {
    pub fn bias(self) -> u64 {
        (1 << (self.exponent - 1)) - 1
    }

    pub fn sign(self) -> u64 {
        1 << (self.exponent + self.fraction)
    }

    pub fn edges(self) -> Vec<u64> {
        let (sign, unit) = (self.sign(), 1 << self.fraction);
        let (one, infinity) = (self.bias() * unit, sign - unit);
        let (quiet, signalling) = (infinity + unit / 2 + 5, infinity + 3);
        let mut edges = vec![0, sign, one, sign + one, infinity, sign + infinity, quiet, sign + signalling];
        edges.extend([1, sign + unit - 1, unit, infinity - 1, one + 1, one - 1, sign - 1, one + unit + unit / 4]);
        // Around the halves at which rounding turns, and the powers at which an integer or a narrower format ends.
        for power in [-150, -149, -127, -126, -25, -24, -14, -1, 1, 7, 8, 15, 16, 23, 31, 32, 63, 64, 127, 128] {
            let Some(field) = self.bias().checked_add_signed(power).filter(|&field| field > 0) else { continue };
            let value = (field * unit).min(infinity - unit);
            edges.extend([value, value - 1, sign + value, sign + value + unit / 2]);
        }
        edges
    }

    /// Often near 1, so that sums cancel, and often with few bits set, so that results are exact or ties.
    fn random(self, random: &mut Random) -> u64 {
        let spread = random.pick(&[2, 2, 12, 40, 160, 2000]).min(self.bias());
        let field = self.bias() - spread + random.below(2 * spread + 1);
        let cleared = random.below(2) * random.below(self.fraction.into());
        let fraction = random.below(1 << self.fraction) >> cleared << cleared;
        (random.below(2) * self.sign()) | field << self.fraction | fraction
    }
}

/// SplitMix64.
pub struct Random(pub u64);

impl Random {
    pub fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    pub fn below(&mut self, end: u64) -> u64 {
        self.next() % end
    }

    pub fn pick(&mut self, values: &[u64]) -> u64 {
        values[self.below(values.len() as u64) as usize]
    }
}

pub fn of_case(domains: &[Option<Domain>], case: usize) -> [u64; 4] {
    let mut random = Random(case as u64);
    let alone = domains.iter().flatten().count() == 1;
    std::array::from_fn(|index| {
        let Some(domain) = domains[index] else { return 0 };
        let edge = match (domain.kind, index) {
            (Kind::Predicate, _) => None,
            _ if alone => domain.edges().get(case).copied(),
            _ if case >= CROSSED * CROSSED => None,
            (_, 0) => domain.edges().get(case % CROSSED).copied(),
            (_, 1) => domain.edges().get(case / CROSSED).copied(),
            _ => Some(random.pick(&domain.edges()[..CROSSED])),
        };
        edge.unwrap_or_else(|| domain.random(&mut random, case + 32 * index)) & u64::MAX >> (64 - domain.bits)
    })
}
