//! CUDA arrays. Each is an ordinary allocation that holds its texels row after row, and its handle is its address.

use super::allocate::{Allocation, Space};
use super::{Handler, flags};
use crate::program::cuda::Context;
use crate::program::cuda::code::{Answer, Code};
use crate::program::cuda::host::Call;
use crate::ptx::Type;
use crate::sim::Label;
use crate::sim::texture::{Image, Layout, Texel};

const LAYERED: u32 = 1;
const SURFACE: u32 = 2;
const CUBEMAP: u32 = 4;
const GATHER: u32 = 8;
/// Rows start at multiples of this, so that an access to a surface is aligned if its x is.
const WIDEST_ACCESS: u64 = 16;

/// A `cudaChannelFormatDesc`: the bits of four channels, and their kind.
pub type Channels = [u32; 5];

#[derive(Clone, Copy)]
pub struct Array {
    pub image: Image,
    pub layout: Layout,
    pub texel: Texel,
    /// These three are as the program gave them.
    channels: Channels,
    extent: [u64; 3],
    flags: u32,
}

pub fn family(name: &str) -> Option<Handler> {
    Some(match name {
        "cudaMallocArray" | "cudaMalloc3DArray" => allocate,
        "cudaMallocMipmappedArray" => allocate_mipmap,
        "cudaGetMipmappedArrayLevel" => level,
        "cudaFreeArray" | "cudaFreeMipmappedArray" => free,
        "cudaArrayGetInfo" => info,
        "cudaGetChannelDesc" => |context, call| {
            let channels = context.array(call.words[1])?.channels;
            context.write(call.words[0], bytemuck::cast_slice(&channels))
        },
        _ => return None,
    })
}

/// The texel that a descriptor describes.
pub fn texel([x, y, z, w, kind]: Channels) -> Answer<Texel> {
    let channels = [1, 2, 4].into_iter().find(|&count| [y, z, w] == [1, 2, 3].map(|at| if at < count { x } else { 0 }));
    let channel = match (kind, x) {
        (0, 8 | 16 | 32) => Some(Type::Signed(x)),
        (1, 8 | 16 | 32) => Some(Type::Unsigned(x)),
        (2, 16 | 32) => Some(Type::Float(x)),
        _ => None,
    };
    channel.zip(channels).map(|(channel, channels)| Texel { channel, channels }).ok_or_else(|| {
        Code::INVALID_CHANNEL_DESCRIPTOR
            .because(format!("is given channels of {x}, {y}, {z} and {w} bits, of kind {kind}"))
            .help("a texel has 1, 2 or 4 equal channels of up to 32 bits: use `cudaCreateChannelDesc<float4>()` or the like")
    })
}

impl Array {
    /// The bytes of a row.
    pub fn width(&self) -> u64 {
        self.extent[0] * self.texel.bytes()
    }

    fn new(channels: Channels, extent: [u64; 3], options: u64) -> Answer<Self> {
        let (texel, flags) = (texel(channels)?, flags(options, LAYERED | SURFACE | CUBEMAP | GATHER)?);
        let [width, height, depth] = extent;
        let (layout, most, fits) = match (flags & CUBEMAP != 0, flags & LAYERED != 0) {
            (true, layered) => {
                let faces = depth == 6 || layered && depth > 0 && depth.is_multiple_of(6);
                (Layout::Cube, [32768, 32768, 2046], faces && width == height)
            }
            (false, true) => (Layout::Flat, [32768, 32768, 2048], depth > 0),
            _ if depth > 0 => (Layout::Volume, [16384; 3], height > 0),
            _ => (Layout::Flat, [131_072, 65536, 0], true),
        };
        let within = extent.iter().zip(most).all(|(&size, most)| size <= most);
        if width == 0 || !fits || !within || flags & GATHER != 0 && (height == 0 || depth > 0) {
            let failure =
                Code::INVALID_VALUE.because(format!("cannot make an array of {width} by {height} by {depth}"));
            return Err(failure.help("the sizes count texels, not bytes; a cubemap is square and has 6 layers"));
        }
        let image = Image {
            start: 0,
            size: extent.map(|size| size.max(1) as u32),
            pitch: (width * texel.bytes()).next_multiple_of(WIDEST_ACCESS),
        };
        Ok(Self { image, layout, texel, channels, extent, flags })
    }
}

impl Context {
    pub fn array(&self, handle: u64) -> Answer<Array> {
        self.textures.arrays.get(&handle).copied().filter(|_| self.allocations.contains_key(&handle)).ok_or_else(|| {
            Code::INVALID_HANDLE
                .because("is given an array that does not exist")
                .help("make the array with `cudaMallocArray`, and free it only after its last use")
        })
    }

    /// The levels of a mipmapped array, whose handle is that of its first level.
    pub fn mipmap(&self, handle: u64) -> Answer<Vec<Array>> {
        self.textures
            .mipmaps
            .get(&handle)
            .map_or(&[0][..], Vec::as_slice)
            .iter()
            .map(|&level| self.array(level))
            .collect()
    }

    fn read_channels(&mut self, call: &Call) -> Answer<Channels> {
        let channels: Channels = bytemuck::pod_read_unaligned(&self.read(call.words[1], size_of::<Channels>())?);
        self.check_channel_kind(call, channels).map(|()| channels)
    }

    /// Refuses the kinds after `cudaChannelFormatKindNone`, which are for video and graphics.
    pub fn check_channel_kind(&mut self, call: &Call, [.., kind]: Channels) -> Answer {
        if kind <= 3 {
            return Ok(());
        }
        let message = "compressed, planar and normalised channel formats are not supported".to_owned();
        Err(self.refuse(call, message, "use signed, unsigned or float channels"))
    }

    fn place_array(&mut self, call: &Call, mut array: Array) -> Answer<u64> {
        let bytes = array.image.address(0, 0, array.image.size[2].into());
        let label = Label { name: self.plain_name(call), element_bytes: Some(array.texel.bytes() as u32) };
        let start = self.reserve(call, bytes, &label)?;
        self.adopt(call, start, Allocation { bytes, space: Space::Device, label, made_at: Some(call.stack.clone()) })?;
        array.image.start = start;
        self.textures.arrays.insert(start, array);
        Ok(start)
    }
}

fn allocate(context: &mut Context, call: &Call) -> Answer {
    let (extent, options) = match call.args() {
        [_, _, width, height, options] if call.name == "cudaMallocArray" => ([width, height, 0], options),
        [_, _, extent, options, _] => (context.read_words(extent)?, options),
    };
    let array = Array::new(context.read_channels(call)?, extent, options)?;
    let handle = context.place_array(call, array)?;
    context.write_word(call.words[0], handle)?;
    context.seek_name(call, handle);
    Ok(())
}

fn allocate_mipmap(context: &mut Context, call: &Call) -> Answer {
    let [out, _, extent, count, options] = call.args();
    let (channels, extent) = (context.read_channels(call)?, context.read_words(extent)?);
    // Layers and faces keep their number.
    let axes = if Array::new(channels, extent, options)?.layout == Layout::Volume { 3 } else { 2 };
    let most = extent[..axes].iter().max().map_or(0, |size| size.ilog2()) + 1;
    let mut levels = Vec::new();
    for level in 0..(count as u32).clamp(1, most) {
        let mut extent = extent;
        extent[..axes].iter_mut().for_each(|size| *size = (*size >> level).max((*size).min(1)));
        levels.push(context.place_array(call, Array::new(channels, extent, options)?)?);
    }
    context.write_word(out, levels[0])?;
    context.textures.mipmaps.insert(levels[0], levels);
    Ok(())
}

fn level(context: &mut Context, call: &Call) -> Answer {
    let [out, handle, level] = call.args();
    let (levels, level) = (context.mipmap(handle)?, level as u32 as usize);
    let missing = || Code::INVALID_VALUE.because(format!("is asked for level {level} of {}", levels.len()));
    context.write_word(out, levels.get(level).ok_or_else(missing)?.image.start)
}

fn free(context: &mut Context, call: &Call) -> Answer {
    let levels = match call.words[0] {
        0 => return Ok(()),
        handle if call.name == "cudaFreeArray" => vec![context.array(handle)?],
        handle => context.mipmap(handle)?,
    };
    context.wait_for_all()?;
    for Array { image, .. } in levels {
        context.textures.arrays.remove(&image.start);
        context.release(image.start, &call.stack);
    }
    Ok(())
}

fn info(context: &mut Context, call: &Call) -> Answer {
    let Array { channels, extent, flags, .. } = context.array(call.words[3])?;
    let answers = [bytemuck::cast_slice(&channels), bytemuck::cast_slice(&extent), &flags.to_ne_bytes()[..]];
    let mut wanted = call.words.into_iter().zip(answers).filter(|&(out, _)| out != 0);
    wanted.try_for_each(|(out, bytes)| context.write(out, bytes))
}
