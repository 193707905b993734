//! A 64-bit hash that is the same on every machine and in every release: it is stored, and it seeds the inputs.
//! It notices accidents, and is no defence against forgery.

use std::fmt;

/// A hash of everything added so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Digest(u64);

impl Digest {
    #[must_use]
    pub fn number(self, number: u64) -> Self {
        // SplitMix64's step and finaliser, so that consecutive numbers give independent values.
        let mut x = self.0.wrapping_add(number.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
        x = (x ^ (x >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        x = (x ^ (x >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        Self(x ^ (x >> 31))
    }

    #[must_use]
    pub fn bytes(self, bytes: &[u8]) -> Self {
        let (words, rest) = bytes.as_chunks();
        let digest = words.iter().fold(self, |digest, word| digest.number(u64::from_le_bytes(*word)));
        rest.iter().fold(digest, |digest, &byte| digest.number(byte.into())).number(bytes.len() as u64)
    }

    /// The hash as a random number in `0..bound`.
    pub fn below(self, bound: u64) -> u64 {
        ((u128::from(self.0) * u128::from(bound)) >> 64) as u64
    }

    /// The hash as a random number in [0, 1) that a `float` holds exactly.
    pub fn fraction(self) -> f64 {
        self.below(1 << 24) as f64 / f64::from(1 << 24)
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}
