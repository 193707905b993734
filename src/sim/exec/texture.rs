//! Fetches from textures. The texels are read by ordinary accesses.

use std::sync::Arc;

use super::warp::{Strand, Turn};
use crate::finding::Misuse;
use crate::ptx::{Space, Type};
use crate::sim::Halt;
use crate::sim::bytes::Poison;
use crate::sim::kernel::{Action, Effect, Fetch, MemoryOp, Op, Slots, TextureOp};
use crate::sim::lanes::{LANES, Lane, LaneMask, Row};
use crate::sim::observer::{Trouble, Usage};
use crate::sim::texture::{Layout, Request, Tap, Texture};

/// Four channels for each lane, and the poison of those that have any.
#[derive(Default)]
struct Texels {
    channels: [Row; 4],
    poisons: Vec<(usize, Lane, Poison)>,
}

impl Turn<'_, '_> {
    pub fn use_texture(&mut self, strand: &Strand, op: &Op, kind: &TextureOp) -> Result<(), Halt> {
        let mut spoiled = LaneMask::NONE;
        for &slot in op.src.iter() {
            spoiled |= self.demand_defined(strand, slot, u32::MAX.into(), Usage::Address);
        }
        let (handles, mut pending) = (*self.row(strand, op.src[0]), strand.lanes - spoiled);
        while let Some(first) = pending.first() {
            let strand = &Strand { lanes: pending & LaneMask::of(|lane| handles.0[lane] == handles[first]), ..*strand };
            pending -= strand.lanes;
            let texture = self.machine.memory.textures.get(&handles[first]).map(Arc::clone);
            match (kind, texture.ok_or(Misuse::NoTexture).and_then(|texture| suited(texture, kind))) {
                (TextureOp::Fetch(fetch), Ok(texture)) => self.fetch(strand, op, fetch, &texture)?,
                (&TextureOp::Locate { bytes, outside, .. }, Ok(surface)) => {
                    self.locate(strand, op, &surface, bytes, outside)?;
                }
                (&TextureOp::Size(axis), Ok(texture)) => {
                    let size =
                        |level: u64| texture.levels.get(level as u32 as usize).map_or(0, |image| image.size[axis]);
                    let sizes = Row(self.row(strand, op.src[1]).0.map(|level| size(level).into()));
                    self.warp.frames[strand.frame].write(op.dst[0], &sizes, strand.lanes);
                }
                (_, Err(misuse)) => {
                    self.machine.fault(self.subwarp(strand).witness(), Trouble::Misuse(misuse));
                    spoiled |= strand.lanes;
                }
            }
        }
        self.spoil(&Strand { lanes: spoiled, ..*strand }, op);
        Ok(())
    }

    fn fetch(&mut self, strand: &Strand, op: &Op, fetch: &Fetch, texture: &Texture) -> Result<(), Halt> {
        let mut taps = Vec::with_capacity(4 * LANES);
        LaneMask::ALL.into_iter().for_each(|lane| self.taps_of(strand, op, fetch, texture, lane, &mut taps));
        let per_lane = taps.len() / LANES;
        let mut read = Vec::with_capacity(per_lane);
        for index in 0..per_lane {
            read.push(self.read_texels(
                strand,
                op,
                texture,
                std::array::from_fn(|lane| taps[lane * per_lane + index]),
            )?);
        }

        let filters = !fetch.indexes && fetch.gathers.is_none() && texture.filters();
        let mut result = Texels::default();
        let mut weighted = Vec::new();
        for lane in strand.lanes {
            let taps = &taps[lane.index() * per_lane..][..per_lane];
            for channel in 0..texture.texel.channels as usize {
                weighted.clear();
                weighted
                    .extend(read.iter().zip(taps).map(|(texels, tap)| (texels.channels[channel][lane], tap.weight)));
                match fetch.gathers {
                    Some(wanted) if wanted != channel => {}
                    Some(_) => {
                        for (to, corner) in result.channels.iter_mut().zip(GATHERED) {
                            to[lane] = texture.gathered(channel, weighted[corner].0).into();
                        }
                    }
                    None if filters => {
                        result.channels[channel][lane] = texture.blend(channel, &weighted).into();
                    }
                    None if taps[0].weight == 0 => {}
                    None => result.channels[channel][lane] = texture.value(channel, weighted[0].0).into(),
                }
            }
        }

        let frame = &mut self.warp.frames[strand.frame];
        op.dst.iter().zip(&result.channels).for_each(|(&slot, row)| frame.write(slot, row, strand.lanes));
        for (corner, texels) in read.iter().enumerate() {
            for &(channel, lane, poison) in &texels.poisons {
                let to = match fetch.gathers {
                    Some(wanted) => GATHERED.iter().position(|&it| it == corner).filter(|_| wanted == channel),
                    None => Some(channel),
                };
                let poison = if filters { poison.mixed() } else { Poison { bits: u32::MAX.into(), ..poison } };
                to.into_iter().for_each(|to| frame.poisons.set(op.dst[to], lane, poison));
            }
        }
        Ok(())
    }

    /// Adds the taps of one lane's fetch, which are as many for every lane. Those of weight 0 are not to be read.
    fn taps_of(&self, strand: &Strand, op: &Op, fetch: &Fetch, texture: &Texture, lane: Lane, taps: &mut Vec<Tap>) {
        let bits = |index: usize| self.row(strand, op.src[index])[lane] as u32;
        let three = |first: usize| [first, first + 1, first + 2].map(|index| f32::from_bits(bits(index)));
        if fetch.indexes {
            let address = texture.texel_at([bits(1), bits(2), bits(3) | bits(4)]);
            return taps.push(Tap { address, weight: address.is_some().into() });
        }
        let level = if op.src.len() > 6 { texture.level_for([three(5), three(8)]) } else { f32::from_bits(bits(5)) };
        let first = taps.len();
        texture.taps(Request { point: three(1), layer: bits(4), level, gathers: fetch.gathers.is_some() }, taps);
        if fetch.gathers.is_some() {
            taps[first..].iter_mut().for_each(|tap| tap.weight = 1);
        }
    }

    /// Reads one texel for each lane, through the registers that the fetch has for that.
    fn read_texels(&mut self, strand: &Strand, op: &Op, texture: &Texture, taps: [Tap; LANES]) -> Result<Texels, Halt> {
        let (channels, address) = (&op.dst[4..][..texture.texel.channels as usize], op.dst[8]);
        let lanes = strand.lanes & LaneMask::of(|lane| taps[lane].weight != 0 && taps[lane].address.is_some());
        let mut texels = Texels::default();
        for channel in 0..channels.len() {
            texels.channels[channel] = Row::splat(texture.border(channel));
        }
        if lanes.is_empty() {
            return Ok(texels);
        }
        let addresses = Row(taps.map(|tap| tap.address.unwrap_or(0)));
        self.warp.frames[strand.frame].write(address, &addresses, lanes);
        let load = MemoryOp::plain(Effect::Load, Some(Space::Global), Type::Bits(texture.texel.channel.bits()));
        let (dst, src) = (Slots::new(channels), Slots::new(&[address]));
        let read = Op { guard: None, dst, src, action: Action::Nothing, at: op.at, cost: op.cost };
        self.access(&Strand { lanes, ..*strand }, &read, &MemoryOp { components: texture.texel.channels, ..load })?;

        let frame = &self.warp.frames[strand.frame];
        for (channel, &slot) in channels.iter().enumerate() {
            texels.channels[channel].blend(&frame.registers[slot.index()], lanes);
            let poison = |lane| Some((channel, lane, frame.poisons.get(slot, lane)?));
            texels.poisons.extend((frame.poisons.lanes(slot) & lanes).into_iter().filter_map(poison));
        }
        Ok(texels)
    }
}

/// The corners that a gather gives, in its order. They are numbered along the rows.
const GATHERED: [usize; 4] = [2, 3, 1, 0];

/// The texture, if the instruction can use it. A GPU gives zeros or meaningless bits where it cannot.
fn suited(texture: Arc<Texture>, kind: &TextureOp) -> Result<Arc<Texture>, Misuse> {
    let (own, narrow) = (texture.layout, texture.texel.channel.bits() < 32);
    match *kind {
        TextureOp::Fetch(Fetch { layout, .. }) if layout != own => {
            Err(Misuse::TextureLayout { linear: own == Layout::Linear })
        }
        // A surface takes the faces of a cube for layers.
        TextureOp::Locate { layout, .. } if (layout == Layout::Volume) != (own == Layout::Volume) => {
            Err(Misuse::TextureLayout { linear: false })
        }
        TextureOp::Fetch(Fetch { wants_floats, .. }) if narrow && wants_floats != texture.gives_floats() => {
            Err(Misuse::TextureType { wants_floats })
        }
        _ => Ok(texture),
    }
}
