//! The formats of texels, and how the channels that a fetch has read become its result.

use super::sample::ONE;
use super::{Sampler, Texture};
use crate::ptx::Type;
use crate::sim::alu::{Format, Int, Rounding};

/// One, two or four channels of one type.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Texel {
    /// An integer of 8, 16 or 32 bits, a half or a single.
    pub channel: Type,
    pub channels: u32,
}

/// A filter keeps this many bits of each float below the last bit of the largest one.
const GUARD_BITS: i32 = 4;

impl Texel {
    pub fn bytes(self) -> u64 {
        (self.channel.bytes() * self.channels).into()
    }

    /// The integer that stands for 1.0.
    fn one(self) -> i64 {
        (self.channel.mask() >> u32::from(self.channel.is_signed())) as i64
    }
}

impl Texture {
    /// Whether a fetch gives floats.
    pub(in crate::sim) fn gives_floats(&self) -> bool {
        self.texel.channel.is_float() || self.sampler.normalizes_values
    }

    /// One channel of the border's colour, as a texel would hold it.
    pub(in crate::sim) fn border(&self, index: usize) -> u64 {
        let (value, ty) = (self.sampler.border[index], self.texel.channel);
        let bits = match ty {
            Type::Float(16) => Format::HALF.convert(Format::SINGLE, value.to_bits().into(), Rounding::Zero),
            _ if self.sampler.normalizes_values => {
                let least = if ty.is_signed() { -1.0 } else { 0.0 };
                Some((f64::from(value).clamp(least, 1.0) * self.texel.one() as f64) as i64 as u64)
            }
            _ => Some(value.to_bits().into()),
        };
        bits.unwrap_or(u64::MAX) & ty.mask()
    }

    /// What a fetch gives for the channel with this index of one texel.
    pub(in crate::sim) fn value(&self, index: usize, bits: u64) -> u32 {
        let (ty, Sampler { normalizes_values, srgb, .. }) = (self.texel.channel, self.sampler);
        let whole = Int::of(ty).extend(bits) as i64;
        let fraction = || (whole as f32 / self.texel.one() as f32).max(-1.0);
        match ty {
            Type::Float(16) => (Format::HALF.to_double(bits) as f32).to_bits(),
            Type::Unsigned(8) if normalizes_values && srgb && index < 3 => from_srgb(fraction()).to_bits(),
            _ if normalizes_values => fraction().to_bits(),
            _ => whole as u32,
        }
    }

    /// The same for a gather, in which normalised integers pass through the filter.
    pub(in crate::sim) fn gathered(&self, index: usize, bits: u64) -> u32 {
        if self.sampler.normalizes_values { self.blend(index, &[(bits, ONE)]) } else { self.value(index, bits) }
    }

    /// The weighted sum of one channel of several texels. Floats come in fours.
    pub(in crate::sim) fn blend(&self, index: usize, taps: &[(u64, i64)]) -> u32 {
        let (ty, one) = (self.texel.channel, self.texel.one());
        if let Some(format) = Format::of(ty) {
            return blend_floats(format, taps).to_bits();
        }
        if self.sampler.srgb {
            let term = |&(bits, weight): &(u64, i64)| f32::from_bits(self.value(index, bits)) * weight as f32;
            return (taps.iter().map(term).sum::<f32>() / ONE as f32).to_bits();
        }
        // Integers are blended with 16 bits, however many they have.
        let sum: i64 = taps.iter().map(|&(bits, weight)| Int::of(ty).extend(bits) as i64 * weight).sum();
        let wide_one = if ty.is_signed() { i16::MAX.into() } else { i64::from(u16::MAX) };
        let wide = match ty {
            Type::Signed(8) => sum + (((sum >> 4) * 257 + 1024) >> 11),
            _ => (sum * (wide_one / one) + ONE / 2).div_euclid(ONE),
        };
        (wide as f32 / wide_one as f32).max(-1.0).to_bits()
    }
}

fn from_srgb(value: f32) -> f32 {
    if value <= 0.04045 { value / 12.92 } else { libm::powf((value + 0.055) / 1.055, 2.4) }
}

/// The sum is exact but for the guard bits, and is rounded to the texels' own format with ties away from zero.
fn blend_floats(format: Format, taps: &[(u64, i64)]) -> f32 {
    let flushes = format == Format::SINGLE;
    let least = format.to_double(1 << format.fraction_bits);
    // The value of the last bit of a number.
    let unit = |value: f64| {
        let power = f64::from_bits(value.abs().max(least).to_bits() & f64::INFINITY.to_bits());
        power / f64::from(1 << format.fraction_bits)
    };
    let mut sum = 0.0;
    for four in taps.as_chunks::<4>().0 {
        let values =
            four.map(|(bits, weight)| if weight == 0 { 0.0 } else { format.to_double(format.flushed(bits, flushes)) });
        let step = unit(values.into_iter().map(f64::abs).filter(|value| value.is_finite()).fold(0.0, f64::max))
            / f64::from(1 << GUARD_BITS);
        sum += values.iter().zip(four).map(|(value, tap)| (value / step).trunc() * step * tap.1 as f64).sum::<f64>();
    }
    sum /= ONE as f64;
    match (sum / unit(sum)).round() * unit(sum) {
        _ if sum.is_nan() => f32::from_bits(u32::MAX >> 1 & u32::MAX << (23 - format.fraction_bits)),
        _ if sum.is_infinite() => sum as f32,
        rounded if rounded == 0.0 || flushes && rounded.abs() < least => 0.0,
        rounded => rounded as f32,
    }
}
