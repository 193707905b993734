//! Turns coordinates into the texels to read and their weights.
//!
//! Positions and weights are fixed-point numbers with 8 bits of fraction. A weight is split between the slices, then
//! the columns, then the rows, and rounded each time, so the weights of a fetch always add up to exactly 1.

use super::{Addressing, Image, Layout, Texture};

/// 1 in fixed point.
pub(super) const ONE: i64 = 256;

/// One lane's fetch.
#[derive(Clone, Copy, Default)]
pub(in crate::sim) struct Request {
    pub point: [f32; 3],
    pub layer: u32,
    pub level: f32,
    /// Whether it wants the four texels that a filter would blend.
    pub gathers: bool,
}

/// A texel that a fetch reads.
#[derive(Clone, Copy, Default)]
pub(in crate::sim) struct Tap {
    /// `None` for the border's colour.
    pub address: Option<u64>,
    pub weight: i64,
}

/// The two neighbours along one axis, and the second one's weight.
type Span = ([Option<u64>; 2], i64);

impl Texture {
    /// The texel with these whole coordinates, which are never wrapped or clamped.
    pub(in crate::sim) fn texel_at(&self, [x, y, z]: [u32; 3]) -> Option<u64> {
        let image = &self.levels[0];
        let inside = [x, y, z].iter().zip(image.size).all(|(&at, size)| at < size);
        inside.then(|| image.address(u64::from(x) * self.texel.bytes(), y.into(), z.into()))
    }

    /// The level of detail at which neighbouring fetches, which are these steps apart, are one texel apart.
    pub(in crate::sim) fn level_for(&self, steps: [[f32; 3]; 2]) -> f32 {
        let texels = |step: [f32; 3]| step.into_iter().zip(self.levels[0].size).map(|(step, size)| step * size as f32);
        let [first, second] = steps.map(|step| texels(step).map(|length| length * length).sum::<f32>());
        libm::log2f(first.max(second)) / 2.0
    }

    /// Adds four taps for each slice and level that the fetch may use.
    pub(in crate::sim) fn taps(&self, request: Request, taps: &mut Vec<Tap>) {
        let fixed = |level: f32| i64::from((level * ONE as f32) as i32);
        let [first, last] = self.sampler.level_range.map(fixed);
        let level = (fixed(request.level) + fixed(self.sampler.level_bias)).min(last).max(first);
        let level = level.clamp(0, ONE * (self.levels.len() as i64 - 1));
        let (index, next) = match self.blends_levels() {
            true => (level / ONE, level % ONE),
            false => ((level + ONE / 2) / ONE, 0),
        };
        for (index, weight) in (index as usize..).zip([ONE - next, next]).take(1 + usize::from(self.blends_levels())) {
            let image = &self.levels[index.min(self.levels.len() - 1)];
            self.taps_in(image, request, weight, taps);
        }
    }

    fn blends_levels(&self) -> bool {
        self.sampler.filters_levels && self.levels.len() > 1 && self.gives_floats()
    }

    /// Whether a fetch blends several texels.
    pub(in crate::sim) fn filters(&self) -> bool {
        self.sampler.filters || self.blends_levels()
    }

    fn taps_in(&self, image: &Image, request: Request, weight: i64, taps: &mut Vec<Tap>) {
        let layers = image.size[2];
        let (point, layer) = match self.layout {
            Layout::Cube => on_cube(request.point, request.layer.min(layers / 6 - 1)),
            _ => (request.point, request.layer.min(layers - 1)),
        };
        let span =
            |axis: usize| self.span(point[axis], image.size[axis], self.sampler.addressing[axis], request.gathers);
        let ((columns, right), (rows, below)) = (span(0), span(1));
        let is_volume = self.layout == Layout::Volume;
        let (slices, behind) = if is_volume { span(2) } else { ([Some(layer.into()); 2], 0) };
        let part = |whole: i64, fraction: i64| (whole * fraction + ONE / 2) / ONE;
        let back = part(weight, behind);
        for (slice, weight) in slices.into_iter().zip([weight - back, back]).take(1 + usize::from(is_volume)) {
            let second = part(weight, right);
            let (first_above, second_below) = (part(weight - second, ONE - below), part(second, below));
            let weights = [first_above, second - second_below, weight - second - first_above, second_below];
            let address = |corner: usize| {
                Some(image.address(columns[corner % 2]? * self.texel.bytes(), rows[corner / 2]?, slice?))
            };
            taps.extend((0..4).map(|corner| Tap { address: address(corner), weight: weights[corner] }));
        }
    }

    fn span(&self, coordinate: f32, size: u32, addressing: Addressing, gathers: bool) -> Span {
        let normalized = self.sampler.normalizes_coordinates || self.layout == Layout::Cube || self.levels.len() > 1;
        let addressing = if normalized || addressing == Addressing::Border { addressing } else { Addressing::Clamp };
        let (size, bound) = (i64::from(size.max(1)), f64::from(1 << 30));
        let mut position = if coordinate.is_nan() || coordinate.is_subnormal() { 0.0 } else { f64::from(coordinate) };
        position = position.clamp(-bound, bound);
        if normalized {
            let precision = f64::from(if size > 1 << 13 { 1 << 22 } else { 1 << 21 });
            position = (position * precision).floor() / precision * size as f64;
        }
        let mut fixed = match gathers || self.sampler.filters {
            true => (position * ONE as f64 + 0.5).floor() as i64 - ONE / 2,
            false => position.floor() as i64 * ONE,
        };
        if addressing == Addressing::Clamp && !gathers {
            fixed = fixed.clamp(0, (size - 1) * ONE);
        }
        let fold = |index: i64| match addressing {
            Addressing::Wrap => Some(index.rem_euclid(size)),
            Addressing::Clamp => Some(index.clamp(0, size - 1)),
            Addressing::Mirror => Some(index.rem_euclid(2 * size)).map(|index| index.min(2 * size - 1 - index)),
            Addressing::Border => (0..size).contains(&index).then_some(index),
        };
        let first = fixed.div_euclid(ONE);
        ([first, first + 1].map(|index| fold(index).map(i64::cast_unsigned)), fixed.rem_euclid(ONE))
    }
}

/// Where a direction meets a cube: the point on the face, and the face's layer.
fn on_cube([x, y, z]: [f32; 3], cube: u32) -> ([f32; 3], u32) {
    let (face, major, s, t) = match [x, y, z].map(f32::abs) {
        [a, b, c] if c >= a && c >= b => (4, z, if z < 0.0 { -x } else { x }, -y),
        [a, b, _] if b >= a => (2, y, x, if y < 0.0 { -z } else { z }),
        _ => (0, x, if x < 0.0 { z } else { -z }, -y),
    };
    let project = |minor: f32| if major == 0.0 { 0.5 } else { (minor / major.abs() + 1.0) / 2.0 };
    ([project(s), project(t), 0.0], 6 * cube + face + u32::from(major < 0.0))
}
