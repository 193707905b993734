//! Finds the PTX in the "fat binaries" that nvcc embeds in a program.

use std::io;

use super::cuda::Host;

/// The version of a wrapper that lists the units of a device link.
const LINKED: u64 = 2;
const PTX: u64 = 1;
const PTX_BYTES: u64 = 256 << 20;

/// The device code of one source file.
pub(super) struct Unit {
    pub ptx: String,
    /// The compute capability that it was compiled for: 80 for 8.0.
    pub architecture: u32,
}

/// The units behind the wrapper that a program gives to `__cudaRegisterFatBinary`.
pub(super) fn units(host: &dyn Host, wrapper: u64) -> io::Result<Vec<Unit>> {
    let mut fatbins = Vec::new();
    if number(host, wrapper + 4, 4)? == LINKED {
        let list = number(host, wrapper + 16, 8)?;
        while let fatbin @ 1.. = number(host, list + 8 * fatbins.len() as u64, 8)? {
            fatbins.push(fatbin);
        }
    } else {
        fatbins.push(number(host, wrapper + 8, 8)?);
    }
    fatbins.into_iter().filter_map(|fatbin| unit(host, fatbin).transpose()).collect()
}

/// `None` if it has no code. Our nvcc writes one entry of plain PTX, so anything else comes from another.
fn unit(host: &dyn Host, fatbin: u64) -> io::Result<Option<Unit>> {
    let (entry, all_bytes) = (fatbin + number(host, fatbin + 6, 2)?, number(host, fatbin + 8, 8)?);
    if all_bytes == 0 {
        return Ok(None);
    }
    let (kind, compressed_bytes) = (number(host, entry, 2)?, number(host, entry + 16, 4)?);
    if kind != PTX || compressed_bytes != 0 {
        let advice =
            "some of its kernels were compiled outside `warplings exec`; delete what was built, and build again";
        return Err(io::Error::other(advice));
    }
    let bytes = Some(number(host, entry + 8, 8)?).filter(|&bytes| bytes <= PTX_BYTES);
    let mut text = vec![0; bytes.ok_or_else(|| io::Error::other("its device code is too large"))? as usize];
    host.read(entry + number(host, entry + 4, 4)?, &mut text)?;
    let ptx = String::from_utf8_lossy(&text).trim_end_matches('\0').into();
    Ok(Some(Unit { ptx, architecture: number(host, entry + 28, 4)? as u32 }))
}

fn number(host: &dyn Host, address: u64, bytes: usize) -> io::Result<u64> {
    let mut word = [0; 8];
    host.read(address, &mut word[..bytes])?;
    Ok(u64::from_le_bytes(word))
}
