//! Reads the arguments of the copies to and from CUDA arrays.

use super::Handler;
use super::copy::check_pitch;
use super::transfer::{Direction, Region, Shape};
use crate::program::cuda::Context;
use crate::program::cuda::code::{Answer, Code};
use crate::program::cuda::host::Call;

pub fn family(name: &str) -> Option<Handler> {
    Some(match name.trim_end_matches("Async") {
        "cudaMemcpy2DToArray" => |context, call| {
            let [array, x, y, from, pitch, width, height, kind, stream] = call.args();
            let shape = Shape { width, height, depth: 1 };
            check_pitch(pitch, width, Code::INVALID_PITCH)?;
            let to = context.part_of(array, [x, y, 0], shape)?;
            context.copy(call, to, Region::pitched(from, pitch, height), shape, direction(kind, true, false)?, stream)
        },
        "cudaMemcpy2DFromArray" => |context, call| {
            let [to, pitch, array, x, y, width, height, kind, stream] = call.args();
            let shape = Shape { width, height, depth: 1 };
            check_pitch(pitch, width, Code::INVALID_PITCH)?;
            let from = context.part_of(array, [x, y, 0], shape)?;
            context.copy(call, Region::pitched(to, pitch, height), from, shape, direction(kind, false, true)?, stream)
        },
        "cudaMemcpy2DArrayToArray" => |context, call| {
            let [to, to_x, to_y, from, x, y, width, height, kind] = call.args();
            let shape = Shape { width, height, depth: 1 };
            let (to, from) = (context.part_of(to, [to_x, to_y, 0], shape)?, context.part_of(from, [x, y, 0], shape)?);
            context.copy(call, to, from, shape, direction(kind, true, true)?, 0)
        },
        "cudaMemcpyToArray" => |context, call| {
            let [array, x, y, from, bytes, kind, stream] = call.args();
            let to = Run::in_array(context, array, x, y, bytes)?;
            context.copy_runs(call, [to, Run::plain(from)], bytes, direction(kind, true, false)?, stream)
        },
        "cudaMemcpyFromArray" => |context, call| {
            let [to, array, x, y, bytes, kind, stream] = call.args();
            let from = Run::in_array(context, array, x, y, bytes)?;
            context.copy_runs(call, [Run::plain(to), from], bytes, direction(kind, false, true)?, stream)
        },
        "cudaMemcpyArrayToArray" => |context, call| {
            let [to, to_x, to_y, from, x, y, bytes, kind] = call.args();
            let runs = [Run::in_array(context, to, to_x, to_y, bytes)?, Run::in_array(context, from, x, y, bytes)?];
            context.copy_runs(call, runs, bytes, direction(kind, true, true)?, 0)
        },
        _ => return None,
    })
}

/// The direction of a copy, which must not put an array on the host.
pub fn direction(kind: u64, to_array: bool, from_array: bool) -> Answer<Direction> {
    match Direction::new(kind)? {
        way if way == Direction::ToHost && to_array || way == Direction::ToDevice && from_array => {
            Err(Code::INVALID_DIRECTION.because("is given a direction that takes a CUDA array for host memory"))
        }
        way => Ok(way),
    }
}

impl Context {
    /// Where a box lies in an array. `x` and the box's width are in bytes.
    pub fn part_of(&self, array: u64, [x, y, z]: [u64; 3], shape: Shape) -> Answer<Region> {
        let array = self.array(array)?;
        let (image, width, [_, height, depth]) = (array.image, array.width(), array.image.size.map(u64::from));
        let ends = [x.saturating_add(shape.width), y.saturating_add(shape.height), z.saturating_add(shape.depth)];
        if ends.iter().zip([width, height, depth]).any(|(&end, size)| end > size) {
            let [bytes, rows, slices] = ends;
            let failure = Code::INVALID_VALUE.because(format!(
                "needs an array of {bytes} bytes by {rows} by {slices}, and it has {width} bytes by {height} by {depth}"
            ));
            return Err(failure.help("a 2D copy counts its width in bytes, and a 3D copy with an array in texels"));
        }
        Ok(Region::pitched(image.address(x, y, z), image.pitch, height))
    }

    /// Copies from the second run to the first, in pieces that end wherever a row does.
    fn copy_runs(&mut self, call: &Call, runs: [Run; 2], bytes: u64, way: Direction, stream: u64) -> Answer {
        let mut done = 0;
        while done < bytes {
            let [(to, room), (from, left)] = runs.each_ref().map(|run| run.after(done));
            let piece = room.min(left).min(bytes - done);
            self.copy(call, to, from, Shape::linear(piece), way, stream)?;
            done += piece;
        }
        Ok(())
    }
}

/// Bytes that go on from the end of each row at the start of the next.
struct Run {
    rows: Region,
    width: u64,
    /// Where in the first row it starts.
    x: u64,
}

impl Run {
    fn plain(address: u64) -> Self {
        Self { rows: Region::linear(address), width: u64::MAX, x: 0 }
    }

    fn in_array(context: &Context, array: u64, x: u64, y: u64, bytes: u64) -> Answer<Self> {
        let width = context.array(array)?.width();
        let height = x.saturating_add(bytes).div_ceil(width);
        Ok(Self { rows: context.part_of(array, [0, y, 0], Shape { width, height, depth: 1 })?, width, x })
    }

    /// The place so many bytes on, and how many bytes its row has from there.
    fn after(&self, bytes: u64) -> (Region, u64) {
        let (row, x) = ((self.x + bytes) / self.width, (self.x + bytes) % self.width);
        (Region::linear(self.rows.row(row, 0).saturating_add(x)), self.width - x)
    }
}
