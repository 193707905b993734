//! The decoded instructions that use a texture or a surface. The first source of each is the handle.

use super::MemoryOp;
use crate::sim::texture::Layout;

pub(crate) enum TextureOp {
    Fetch(Fetch),
    /// Finds a surface's bytes for the ordinary access that follows. Its other sources are x in bytes, y, and the
    /// slice or layer. Its results are the address, and whether to make the access.
    Locate {
        layout: Layout,
        bytes: u64,
        outside: Outside,
    },
    /// The size along this axis, at the level that is its second source.
    Size(usize),
}

/// `tex` or `tld4`. Its other sources are x, y, z, the layer, and the level or else two gradients of three values.
/// Its results are the four channels, and then the registers that its reads use: four for values and one for addresses.
pub(crate) struct Fetch {
    pub layout: Layout,
    /// Whether the coordinates are integers.
    pub indexes: bool,
    pub wants_floats: bool,
    /// The channel of which it takes four neighbours.
    pub gathers: Option<usize>,
    /// How findings speak of its reads, whose real size only the texture knows.
    pub read: MemoryOp,
}

/// What an access does that lies outside its surface.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Outside {
    Traps,
    Clamps,
    /// A read gives zero, and a write is dropped.
    Skips,
}

impl TextureOp {
    pub(super) fn read(&self) -> Option<&MemoryOp> {
        if let Self::Fetch(fetch) = self { Some(&fetch.read) } else { None }
    }
}
