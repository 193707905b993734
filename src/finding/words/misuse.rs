//! Words the broken rules of single instructions.

use super::Words;
use crate::finding::{CopyRace, Misuse, Site};

pub(super) fn words(site: &Site, how: Misuse) -> Words {
    match how {
        Misuse::PartialWarp { lanes } => Words::new("only part of a warp makes a matrix call")
            .by(site, "makes the call")
            .note(format!("{lanes} of the warp's 32 lanes come here, and every lane holds a part of the matrix"))
            .help("make the block a multiple of 32 threads, and guard the call only with conditions that are the same for the whole warp"),
        Misuse::DifferentMatrices => Words::new("the lanes of a warp load or store different matrices in one call")
            .by(site, "has another pointer or stride than the warp's first lane")
            .help("the warp moves one matrix together: compute its place from the warp's index, not from the thread's"),
        Misuse::MatrixStart { alignment, excess } => {
            Words::new(format!("a matrix starts at an address that is not a multiple of {alignment}"))
                .by(site, "loads or stores it")
                .note(format!("the address is {excess} past such a multiple"))
                .help("CUDA asks for a multiple of 32 bytes: check the offset of the tile")
        }
        Misuse::MatrixStride { alignment, bytes } => {
            Words::new(format!("the stride of a matrix is not a multiple of {alignment} bytes"))
                .by(site, "loads or stores it")
                .note(format!("the stride is {bytes} bytes"))
                .help("pad the rows to a multiple of 16 bytes, which is 8 halves or 4 floats")
        }
        Misuse::NoTexture => Words::new("a texture or surface object does not exist")
            .by(site, "uses it")
            .help("check that it was created without an error, and destroy it only after the last kernel that uses it"),
        Misuse::TextureLayout { linear } => Words::new("a call does not fit the kind of its texture or surface")
            .by(site, "makes the call")
            .note("a GPU gives zeros here, and no error")
            .help(match linear {
                true => "a texture on linear memory is read with `tex1Dfetch`",
                false => "match the call to the array's dimensions; `tex1Dfetch` is only for linear memory",
            }),
        Misuse::TextureType { wants_floats: true } => Words::new("a texture of integers is read as floats")
            .by(site, "reads it")
            .note("a GPU does not convert them: it gives the bits of the integer")
            .help("read the texels' own type, or create the texture with `cudaReadModeNormalizedFloat`"),
        Misuse::TextureType { wants_floats: false } => Words::new("a texture that gives floats is read as integers")
            .by(site, "reads it")
            .note("a GPU does not convert them: it gives the bits of the float")
            .help("read `float`, or create a texture of integers with `cudaReadModeElementType`"),
        Misuse::SurfaceColumn { x, bytes } => {
            Words::new(format!("a surface's x is not a multiple of the {bytes} bytes that are accessed"))
                .by(site, &format!("gives x = {x}"))
                .help("a surface counts x in bytes: multiply the column by the size of a texel")
        }
        Misuse::OutsideSurface { point: [x, y, z], size: [width, height, depth] } => {
            Words::new("a thread goes outside a surface")
                .by(site, &format!("accesses ({x}, {y}, {z})"))
                .note(format!("the surface has {width} bytes by {height} by {depth}"))
                .help("guard the coordinates, or pass `cudaBoundaryModeClamp` or `cudaBoundaryModeZero`")
        }
    }
}

pub(super) fn copy_race(CopyRace { site, operation, copy, element, is_source }: &CopyRace) -> Words {
    let (done, does) = if operation.writes() { ("written", "writes it") } else { ("read", "reads it") };
    let (busy, side) = if *is_source { ("reading", "from") } else { ("writing", "to") };
    let words = Words::new(format!("`{}` is {done} while an asynchronous copy may still be {busy} it", element.name))
        .by(site, does)
        .by(copy, &format!("starts the copy {side} it, and nothing has waited for that yet"))
        .note("`__syncthreads()` does not wait for a copy, and a wait covers only the groups that were committed before it");
    let help = match site.thread == copy.thread {
        true => "commit the copy and wait for it first; check how many of the newest groups the wait leaves out",
        false => "the thread that copies must commit and wait, and after that a barrier must come before this line",
    };
    words.help(help).about(Some(element))
}
