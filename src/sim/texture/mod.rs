//! Texture and surface objects: where their texels lie, which of them a fetch reads, and what it makes of them.
//!
//! The texels are in ordinary global memory, row after row, and `exec` reads them by ordinary accesses. The arithmetic
//! is an H200's, which CUDA's documentation gives only in outline.

mod sample;
mod texel;

pub(in crate::sim) use sample::{Request, Tap};
pub(crate) use texel::Texel;

/// What the handle of a texture or a surface stands for.
#[derive(Clone)]
pub(crate) struct Texture {
    pub layout: Layout,
    pub texel: Texel,
    /// The largest first. Only a mipmap has several.
    pub levels: Vec<Image>,
    pub sampler: Sampler,
}

/// A fetch must be of its texture's own layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Layout {
    /// Plain memory, which is read by index.
    Linear,
    /// One or two dimensions, perhaps in layers.
    Flat,
    Volume,
    /// Six layers to a cube.
    Cube,
}

/// A box of texels in memory.
#[derive(Clone, Copy)]
pub(crate) struct Image {
    pub start: u64,
    /// Texels in a row, rows, and slices or layers.
    pub size: [u32; 3],
    /// From one row to the next, in bytes.
    pub pitch: u64,
}

impl Image {
    /// The address of a byte of a row.
    pub fn address(&self, byte: u64, row: u64, slice: u64) -> u64 {
        let rows = slice * u64::from(self.size[1]) + row;
        self.start.wrapping_add(rows.wrapping_mul(self.pitch)).wrapping_add(byte)
    }
}

/// How coordinates become values: a `cudaTextureDesc`.
#[derive(Clone, Copy, Default)]
pub(crate) struct Sampler {
    pub addressing: [Addressing; 3],
    pub filters: bool,
    /// Whether integers are read as floats from 0 or -1 to 1.
    pub normalizes_values: bool,
    pub normalizes_coordinates: bool,
    pub srgb: bool,
    pub border: [f32; 4],
    pub filters_levels: bool,
    pub level_bias: f32,
    /// The first and the last level that may be used.
    pub level_range: [f32; 2],
}

/// What lies beyond a texture's edge.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Addressing {
    #[default]
    Wrap,
    Clamp,
    Mirror,
    Border,
}
