//! Turns the coordinates of a surface into addresses.

use super::warp::{Strand, Turn};
use crate::finding::Misuse;
use crate::sim::Halt;
use crate::sim::kernel::{Op, Outside};
use crate::sim::lanes::Row;
use crate::sim::observer::Trouble;
use crate::sim::texture::{Layout, Texture};

impl Turn<'_, '_> {
    pub fn locate(
        &mut self,
        strand: &Strand,
        op: &Op,
        surface: &Texture,
        bytes: u64,
        outside: Outside,
    ) -> Result<(), Halt> {
        let (image, mut addresses, mut taken) = (surface.levels[0], Row::default(), Row::default());
        let width = u64::from(image.size[0]) * surface.texel.bytes();
        let last =
            [(width / bytes * bytes) as i64 - bytes as i64, i64::from(image.size[1]) - 1, i64::from(image.size[2]) - 1];
        for lane in strand.lanes {
            let [x, y, z] = [1, 2, 3].map(|index| self.row(strand, op.src[index])[lane] as i32);
            // A layer's number has no sign.
            let point =
                [x.into(), y.into(), if surface.layout == Layout::Volume { z.into() } else { (z as u32).into() }];
            let nearest = [0, 1, 2].map(|axis| last[axis].min(point[axis]).max(0));
            let trouble = match nearest == point {
                _ if !x.cast_unsigned().is_multiple_of(bytes as u32) => {
                    Some((Misuse::SurfaceColumn { x, bytes }, Halt::Misaligned))
                }
                false if outside == Outside::Traps => {
                    let size = [width as u32, image.size[1], image.size[2]];
                    Some((Misuse::OutsideSurface { point: [x, y, z], size }, Halt::IllegalAddress))
                }
                _ => None,
            };
            if let Some((misuse, halt)) = trouble {
                self.machine.fault(self.subwarp(strand).witness_in(lane), Trouble::Misuse(misuse));
                return Err(halt);
            }
            addresses[lane] = image.address(nearest[0] as u64, nearest[1] as u64, nearest[2] as u64);
            taken[lane] = (bytes <= width && (nearest == point || outside == Outside::Clamps)).into();
        }
        let frame = &mut self.warp.frames[strand.frame];
        op.dst.iter().zip([addresses, taken]).for_each(|(&slot, row)| frame.write(slot, &row, strand.lanes));
        Ok(())
    }
}
