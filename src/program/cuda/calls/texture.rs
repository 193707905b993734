//! Texture and surface objects.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Handler;
use super::array::{self, Array, Channels};
use crate::program::cuda::Context;
use crate::program::cuda::code::{Answer, Code, Failure};
use crate::program::cuda::host::Call;
use crate::program::cuda::work::Sort;
use crate::sim::texture::{Addressing, Image, Layout, Sampler, Texel, Texture};

/// Of a texture's start in plain memory, and of its pitch.
const ALIGNMENT: u64 = 512;
const PITCH_ALIGNMENT: u64 = 32;

/// The start of a `cudaResourceDesc`: its type, then the members of its union.
type Resource = [u64; 8];
/// A `cudaTextureDesc`, all of whose fields have 32 bits.
type Description = [u32; 18];

#[derive(Default)]
pub struct Textures {
    pub arrays: FxHashMap<u64, Array>,
    /// The handles of each one's levels.
    pub mipmaps: FxHashMap<u64, Vec<u64>>,
    /// What each object was made from.
    objects: FxHashMap<u64, (Resource, Description)>,
}

pub fn family(name: &str) -> Option<Handler> {
    Some(match name {
        "cudaCreateTextureObject" | "cudaCreateSurfaceObject" => create,
        "cudaDestroyTextureObject" | "cudaDestroySurfaceObject" => destroy,
        "cudaGetTextureObjectResourceDesc" | "cudaGetSurfaceObjectResourceDesc" | "cudaGetTextureObjectTextureDesc" => {
            describe
        }
        _ => return None,
    })
}

fn create(context: &mut Context, call: &Call) -> Answer {
    let [out, resource, description, view] = call.args();
    let resource: Resource = context.read_words(resource)?;
    let description: Description = match call.name.as_str() {
        "cudaCreateTextureObject" if view != 0 => {
            return Err(context.refuse(call, "resource views are not supported".into(), "pass null for the view"));
        }
        "cudaCreateTextureObject" => {
            bytemuck::pod_read_unaligned(&context.read(description, size_of::<Description>())?)
        }
        _ if resource[0] as u32 == 0 => Description::default(),
        _ => return Err(Code::INVALID_VALUE.because("makes a surface only of a CUDA array")),
    };
    let (layout, texel, levels) = storage(context, call, resource)?;
    if layout == Layout::Cube && description[17] != 0 {
        return Err(context.refuse(call, "seamless cubemaps are not supported".into(), "set `seamlessCubemap` to 0"));
    }
    let texture = Texture { layout, texel, levels, sampler: sampler(description, texel)? };
    context.handles_made += 1;
    let handle = context.handles_made;
    context.write_word(out, handle)?;
    context.gpu.memory.textures.insert(handle, Arc::new(texture));
    context.textures.objects.insert(handle, (resource, description));
    Ok(())
}

/// Where a resource has its texels. Like a GPU, this does not check that plain memory is large enough.
fn storage(context: &mut Context, call: &Call, resource: Resource) -> Answer<(Layout, Texel, Vec<Image>)> {
    let [kind, start, _, _, _, width, height, pitch] = resource;
    let arrays = match kind as u32 {
        0 => vec![context.array(start)?],
        1 => context.mipmap(start)?,
        2 | 3 => Vec::new(),
        other => return Err(Code::INVALID_VALUE.because(format!("is given {other}, which is no `cudaResourceType`"))),
    };
    if let Some(&Array { layout, texel, .. }) = arrays.first() {
        return Ok((layout, texel, arrays.iter().map(|array| array.image).collect()));
    }
    let channels: Channels =
        bytemuck::pod_read_unaligned(&bytemuck::cast_slice(&resource[2..])[..size_of::<Channels>()]);
    context.check_channel_kind(call, channels)?;
    let texel = array::texel(channels)?;
    if start == 0 || !start.is_multiple_of(ALIGNMENT) {
        let failure = Code::INVALID_VALUE.because(format!("is given {}", context.describe(start)));
        return Err(failure.help(format!("a texture starts at a multiple of {ALIGNMENT} bytes of device memory")));
    }
    let (layout, size, most) = match kind as u32 {
        2 => (Layout::Linear, [width / texel.bytes(), 1, 1], [1 << 28, 1, 1]),
        _ if pitch.is_multiple_of(PITCH_ALIGNMENT) => (Layout::Flat, [width, height, 1], [131_072, 65000, 1]),
        _ => {
            let failure = Code::INVALID_VALUE
                .because(format!("is given a pitch of {pitch} bytes, which is not a multiple of {PITCH_ALIGNMENT}"));
            return Err(failure.help("allocate the rows with `cudaMallocPitch`, and use the pitch that it gives"));
        }
    };
    if size.iter().zip(most).any(|(&size, most)| size > most) {
        return Err(
            Code::INVALID_VALUE.because(format!("is given {} by {} texels, which is too many", size[0], size[1]))
        );
    }
    Ok((layout, texel, vec![Image { start, size: size.map(|size| size as u32), pitch }]))
}

fn sampler(description: Description, texel: Texel) -> Answer<Sampler> {
    let [x, y, z, filter, read, srgb, r, g, b, a, normalized, _anisotropy, level_filter, bias, first, last, ..] =
        description;
    let addressing = |mode: u32| {
        let modes = [Addressing::Wrap, Addressing::Clamp, Addressing::Mirror, Addressing::Border];
        modes.get(mode as usize).copied().ok_or_else(|| not_zeroed("`addressMode`"))
    };
    if filter.max(read).max(level_filter) > 1 {
        return Err(not_zeroed("filter mode or read mode"));
    }
    let (is_float, can_normalize) = (texel.channel.is_float(), !texel.channel.is_float() && texel.channel.bits() < 32);
    if filter == 1 && !is_float && !(read == 1 && can_normalize) {
        let failure = Code::INVALID_FILTER_SETTING.because("is asked to filter integers");
        return Err(failure.help("use `cudaFilterModePoint`, or read 8 or 16 bits with `cudaReadModeNormalizedFloat`"));
    }
    if read == 1 && !can_normalize {
        let failure = Code::INVALID_NORM_SETTING.because("can normalise only integers of 8 or 16 bits");
        return Err(failure.help("use `cudaReadModeElementType`"));
    }
    Ok(Sampler {
        addressing: [addressing(x)?, addressing(y)?, addressing(z)?],
        filters: filter == 1,
        normalizes_values: read == 1,
        normalizes_coordinates: normalized != 0,
        srgb: srgb != 0,
        border: [r, g, b, a].map(f32::from_bits),
        filters_levels: level_filter == 1,
        level_bias: f32::from_bits(bias),
        level_range: [first, last].map(f32::from_bits),
    })
}

fn not_zeroed(field: &str) -> Failure {
    Code::INVALID_VALUE
        .because(format!("is given an unknown {field}"))
        .help("zero the description before you fill it in: `cudaTextureDesc description = {};`")
}

/// Like a GPU, this accepts any handle, and leaves the object usable for kernels that were launched before.
fn destroy(context: &mut Context, call: &Call) -> Answer {
    let mut pending = context.queue.pending().filter_map(|ticket| context.queue.get(ticket));
    if !pending.any(|queued| queued.work.sort() == Sort::Kernel) {
        context.gpu.memory.textures.remove(&call.words[0]);
    }
    context.textures.objects.remove(&call.words[0]);
    Ok(())
}

fn describe(context: &mut Context, call: &Call) -> Answer {
    let [out, handle] = call.args();
    let Some(&(resource, description)) = context.textures.objects.get(&handle) else {
        return Err(Code::INVALID_VALUE.because("is given an object that does not exist"));
    };
    let whole = [&resource[..], &[0; 10]].concat();
    let bytes = if call.name.ends_with("ResourceDesc") {
        bytemuck::cast_slice(&whole)
    } else {
        bytemuck::cast_slice(&description)
    };
    context.write(out, bytes)
}
