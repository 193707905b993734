//! The rules that single instructions have, beyond those of every access to memory.

use super::{Element, Kind, Operation, Site};

/// An access that conflicts with an asynchronous copy for which nobody has waited yet.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct CopyRace {
    pub site: Site,
    pub operation: Operation,
    pub copy: Site,
    pub element: Element,
    /// Whether the copy reads the element, or else writes it.
    pub is_source: bool,
}

/// How a thread breaks the rule of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Misuse {
    /// Only so many lanes come to a matrix instruction.
    PartialWarp { lanes: u32 },
    /// The lanes of a warp give different pointers or strides for one matrix.
    DifferentMatrices,
    /// A matrix starts `excess` bytes past a multiple of `alignment`.
    MatrixStart { alignment: u64, excess: u64 },
    /// The rows of a matrix are `bytes` apart, which is no multiple of `alignment`.
    MatrixStride { alignment: u64, bytes: u64 },
    /// The handle is that of no texture or surface.
    NoTexture,
    /// The call is for another layout than the texture has, which may be `linear` memory.
    TextureLayout { linear: bool },
    /// The call takes floats for narrow integers, or the other way round.
    TextureType { wants_floats: bool },
    /// A surface is accessed at a byte of a row that is no multiple of the access's size.
    SurfaceColumn { x: i32, bytes: u64 },
    /// Both are a byte of a row, a row, and a slice or layer.
    OutsideSurface { point: [i32; 3], size: [u32; 3] },
}

impl Misuse {
    pub fn kind(self) -> Kind {
        match self {
            Self::PartialWarp { .. } | Self::DifferentMatrices => Kind::WarpSync,
            Self::MatrixStart { .. } | Self::MatrixStride { .. } | Self::SurfaceColumn { .. } => Kind::Misaligned,
            Self::NoTexture => Kind::InvalidAddress,
            Self::TextureLayout { .. } | Self::TextureType { .. } => Kind::ApiError,
            Self::OutsideSurface { .. } => Kind::OutOfBounds,
        }
    }
}
