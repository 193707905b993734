//! Reads the arguments of `cudaMemcpy` and `cudaMemset` in all their forms.

use super::Handler;
use super::array_copy::direction;
use super::transfer::{Direction, Region, Shape};
use crate::program::cuda::Context;
use crate::program::cuda::code::{Answer, Code};
use crate::program::cuda::host::Call;

pub fn family(name: &str) -> Option<Handler> {
    Some(match name {
        "cudaMemcpy" | "cudaMemcpyAsync" => linear,
        "cudaMemcpyPeer" | "cudaMemcpyPeerAsync" => peer,
        "cudaMemcpy2D" | "cudaMemcpy2DAsync" => rectangle,
        "cudaMemcpy3D" | "cudaMemcpy3DAsync" => volume,
        "cudaMemset" | "cudaMemsetAsync" => set_linear,
        "cudaMemset2D" | "cudaMemset2DAsync" => set_rectangle,
        "cudaMemset3D" | "cudaMemset3DAsync" => set_volume,
        _ => return None,
    })
}

fn linear(context: &mut Context, call: &Call) -> Answer {
    let [to, from, bytes, kind, stream] = call.args();
    context.copy(call, Region::linear(to), Region::linear(from), Shape::linear(bytes), Direction::new(kind)?, stream)
}

fn peer(context: &mut Context, call: &Call) -> Answer {
    let [to, to_device, from, from_device, bytes, stream] = call.args();
    super::device::check(to_device).and(super::device::check(from_device))?;
    context.copy(call, Region::linear(to), Region::linear(from), Shape::linear(bytes), Direction::OnDevice, stream)
}

fn rectangle(context: &mut Context, call: &Call) -> Answer {
    let [to, to_pitch, from, from_pitch, width, height, kind, stream] = call.args();
    let shape = Shape { width, height, depth: 1 };
    check_pitch(to_pitch.min(from_pitch), width, if height > 1 { Code::INVALID_PITCH } else { Code::INVALID_VALUE })?;
    let (to, from) = (Region::pitched(to, to_pitch, height), Region::pitched(from, from_pitch, height));
    context.copy(call, to, from, shape, Direction::new(kind)?, stream)
}

fn volume(context: &mut Context, call: &Call) -> Answer {
    let [parameters, stream] = call.args();
    // `cudaMemcpy3DParms` has an array, a position and a pitched pointer for each side, then the extent and the kind.
    let words: [u64; 20] = context.read_words(parameters)?;
    let [.., width, height, depth, kind] = words;
    // With an array on either side, the width counts its texels.
    let array = [words[0], words[8]].into_iter().find(|&array| array != 0).map(|array| context.array(array));
    let texel_bytes = array.transpose()?.map(|array| array.texel.bytes());
    let shape = Shape { width: width.saturating_mul(texel_bytes.unwrap_or(1)), height, depth };
    let side = |first: usize| {
        let [array, x, y, z, address, pitch, _, rows] = std::array::from_fn(|index| words[first + index]);
        if array != 0 {
            return context.part_of(array, [x.saturating_mul(texel_bytes.unwrap_or(1)), y, z], shape);
        }
        check_pitch(pitch, shape.width, if texel_bytes.is_some() { Code::INVALID_VALUE } else { Code::INVALID_PITCH })?;
        let region = Region::pitched(address, pitch, rows);
        Ok(Region { address: region.row(y, z).saturating_add(x), ..region })
    };
    let (to, from) = (side(8)?, side(0)?);
    context.copy(call, to, from, shape, direction(kind, words[8] != 0, words[0] != 0)?, stream)
}

fn set_linear(context: &mut Context, call: &Call) -> Answer {
    let [to, value, bytes, stream] = call.args();
    context.fill(call, Region::linear(to), value, Shape::linear(bytes), stream)
}

fn set_rectangle(context: &mut Context, call: &Call) -> Answer {
    let [to, pitch, value, width, height, stream] = call.args();
    if height > 1 {
        check_pitch(pitch, width, Code::INVALID_VALUE)?;
    }
    context.fill(call, Region::pitched(to, pitch, height), value, Shape { width, height, depth: 1 }, stream)
}

fn set_volume(context: &mut Context, call: &Call) -> Answer {
    let [pointer, value, extent, stream] = call.args();
    let ([to, pitch, _, rows], [width, height, depth]) = (context.read_words(pointer)?, context.read_words(extent)?);
    check_pitch(pitch, width, Code::INVALID_VALUE)?;
    context.fill(call, Region::pitched(to, pitch, rows), value, Shape { width, height, depth }, stream)
}

pub fn check_pitch(pitch: u64, width: u64, code: Code) -> Answer {
    if pitch >= width {
        return Ok(());
    }
    let failure = code.because(format!("has rows of {width} bytes, but a pitch of only {pitch}"));
    Err(failure.help("widths and pitches are in bytes; a plain host array's pitch is its width"))
}
