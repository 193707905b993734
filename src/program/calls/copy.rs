//! Reads the arguments of `cudaMemcpy` and `cudaMemset` in all their forms.

use super::transfer::{Direction, Region, Shape};
use crate::program::code::{Answer, Code};
use crate::program::host::Call;
use crate::program::server::Server;

pub fn linear(server: &mut Server<'_>, call: &Call) -> Answer {
    let [to, from, bytes, kind, stream] = call.args();
    server.copy(call, Region::linear(to), Region::linear(from), Shape::linear(bytes), Direction::new(kind)?, stream)
}

pub fn peer(server: &mut Server<'_>, call: &Call) -> Answer {
    let [to, to_device, from, from_device, bytes, stream] = call.args();
    super::device::check(to_device).and(super::device::check(from_device))?;
    server.copy(call, Region::linear(to), Region::linear(from), Shape::linear(bytes), Direction::OnDevice, stream)
}

pub fn rectangle(server: &mut Server<'_>, call: &Call) -> Answer {
    let [to, to_pitch, from, from_pitch, width, height, kind, stream] = call.args();
    let shape = Shape { width, height, depth: 1 };
    check_pitch(to_pitch.min(from_pitch), width, if height > 1 { Code::INVALID_PITCH } else { Code::INVALID_VALUE })?;
    let (to, from) = (Region::pitched(to, to_pitch, height), Region::pitched(from, from_pitch, height));
    server.copy(call, to, from, shape, Direction::new(kind)?, stream)
}

pub fn volume(server: &mut Server<'_>, call: &Call) -> Answer {
    let [parameters, stream] = call.args();
    // `cudaMemcpy3DParms` has an array, a position and a pitched pointer for each side, then the extent and the kind.
    let words: [u64; 20] = server.read_words(parameters)?;
    let [.., width, height, depth, kind] = words;
    let side = |first: usize| {
        let [_array, x, y, z, address, pitch, _, rows] = std::array::from_fn(|index| words[first + index]);
        check_pitch(pitch, width, Code::INVALID_PITCH)?;
        let region = Region::pitched(address, pitch, rows);
        Ok(Region { address: region.row(y, z).saturating_add(x), ..region })
    };
    server.copy(call, side(8)?, side(0)?, Shape { width, height, depth }, Direction::new(kind)?, stream)
}

pub fn set_linear(server: &mut Server<'_>, call: &Call) -> Answer {
    let [to, value, bytes, stream] = call.args();
    server.fill(call, Region::linear(to), value, Shape::linear(bytes), stream)
}

pub fn set_rectangle(server: &mut Server<'_>, call: &Call) -> Answer {
    let [to, pitch, value, width, height, stream] = call.args();
    if height > 1 {
        check_pitch(pitch, width, Code::INVALID_VALUE)?;
    }
    server.fill(call, Region::pitched(to, pitch, height), value, Shape { width, height, depth: 1 }, stream)
}

pub fn set_volume(server: &mut Server<'_>, call: &Call) -> Answer {
    let [pointer, value, extent, stream] = call.args();
    let ([to, pitch, _, rows], [width, height, depth]) = (server.read_words(pointer)?, server.read_words(extent)?);
    check_pitch(pitch, width, Code::INVALID_VALUE)?;
    server.fill(call, Region::pitched(to, pitch, rows), value, Shape { width, height, depth }, stream)
}

fn check_pitch(pitch: u64, width: u64, code: Code) -> Answer {
    if pitch >= width {
        return Ok(());
    }
    let failure = code.because(format!("has rows of {width} bytes, but a pitch of only {pitch}"));
    Err(failure.help("widths and pitches are in bytes; a plain host array's pitch is its width"))
}
