//! The CUDA driver as a device. All work is queued on one stream.
#![allow(unsafe_code, reason = "the GPU boundary: this runs only in a child process, which a bad kernel may ruin")]

use std::ffi::c_void;
use std::fmt::Write;

use cust::context::Context;
use cust::error::{CudaError, CudaResult};
use cust::memory::{AsyncCopyDestination, CopyDestination, DeviceBuffer, DeviceSlice};
use cust::module::Module;
use cust::stream::{Stream, StreamFlags};
use cust::{CudaApiVersion, CudaFlags, sys};

use super::protocol::Hello;
use super::version;
use crate::device::{Buffer, Call, Device};

/// More dynamic shared memory than this has to be asked for.
const USUAL_SHARED_BYTES: u32 = 48 << 10;

/// Starts CUDA on the first GPU, for as long as the context is kept.
pub(super) fn start() -> CudaResult<(Context, Hello)> {
    cust::init(CudaFlags::empty())?;
    let (device, cuda) = (cust::device::Device::get_device(0)?, CudaApiVersion::get()?);
    Ok((Context::new(device)?, Hello { card: device.name()?, cuda: format!("{}.{}", cuda.major(), cuda.minor()) }))
}

/// The driver's words for an error. cust puts them in quotes, and `to_string` panics where the driver has none.
pub(super) fn explain(error: CudaError) -> String {
    let mut words = String::new();
    match write!(words, "{error}") {
        Ok(()) => words.trim_matches('"').into(),
        Err(_) => "the NVIDIA driver does not answer".into(),
    }
}

/// One module, and the memory of one workload.
pub(super) struct Driver {
    pub stream: Stream,
    /// The text that the driver accepted.
    ptx: String,
    module: Module,
    allocations: Vec<DeviceBuffer<u8>>,
}

impl Driver {
    pub fn load(ptx: &str) -> CudaResult<Self> {
        let load = |ptx: String| Module::from_ptx(&ptx, &[]).map(|module| (module, ptx));
        let cuda_major = CudaApiVersion::get()?.major();
        // cust panics on a NUL. It has no name for the error of a version that is too new, so any error is retried.
        let ptx = ptx.replace('\0', "");
        let lowered = version::lowered(&ptx, cuda_major);
        let oldest = version::for_oldest_card(&lowered);
        let (module, ptx) = load(ptx).or_else(|_| load(lowered)).or_else(|_| load(oldest))?;
        Ok(Self { stream: Stream::new(StreamFlags::DEFAULT, None)?, ptx, module, allocations: Vec::new() })
    }

    /// Gives the module's `__device__` variables their first values again, which only loading it does.
    pub fn reset_variables(&mut self) -> CudaResult<()> {
        let declares = |line: &str| line.split_whitespace().take(2).any(|word| word == ".global");
        if self.ptx.lines().any(declares) {
            self.module = Module::from_ptx(&self.ptx, &[])?;
        }
        Ok(())
    }

    /// The allocation that starts at an address. Jobs only ever use whole ones.
    fn whole(&self, address: u64, bytes: u64) -> CudaResult<DeviceSlice<u8>> {
        let fits =
            |buffer: &&DeviceBuffer<u8>| (buffer.as_device_ptr().as_raw(), buffer.len() as u64) == (address, bytes);
        self.allocations.iter().find(fits).map(|buffer| buffer.index(..)).ok_or(CudaError::InvalidValue)
    }
}

impl Device for Driver {
    type Error = CudaError;

    fn allocate(&mut self, buffer: &Buffer) -> CudaResult<u64> {
        // SAFETY: any bits are a valid `u8`.
        let allocation = unsafe { DeviceBuffer::<u8>::uninitialized(buffer.bytes as usize) }?;
        let address = allocation.as_device_ptr().as_raw();
        self.allocations.push(allocation);
        Ok(address)
    }

    fn write(&mut self, to: u64, bytes: &[u8]) -> CudaResult<()> {
        self.whole(to, bytes.len() as u64)?.copy_from(bytes)
    }

    fn read(&mut self, from: u64, bytes: u64) -> CudaResult<Vec<u8>> {
        self.stream.synchronize()?;
        self.whole(from, bytes)?.as_host_vec()
    }

    fn fill(&mut self, to: u64, byte: u8, bytes: u64) -> CudaResult<()> {
        // SAFETY: the host reads device memory only after it has waited for the stream.
        unsafe { self.whole(to, bytes)?.set_8_async(byte, &self.stream) }
    }

    fn copy(&mut self, to: u64, from: u64, bytes: u64) -> CudaResult<()> {
        // SAFETY: as in `fill`.
        unsafe { self.whole(to, bytes)?.async_copy_from(&self.whole(from, bytes)?, &self.stream) }
    }

    fn launch(&mut self, call: &Call, args: &[Vec<u8>]) -> CudaResult<()> {
        let Call { grid, block, shared_bytes, .. } = *call;
        let function = self.module.get_function(&call.kernel)?;
        if shared_bytes > USUAL_SHARED_BYTES {
            let most = sys::CUfunction_attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
            // SAFETY: the function lives as long as the module. If the size is refused, the launch says so.
            unsafe { sys::cuFuncSetAttribute(function.to_raw(), most, shared_bytes as i32) };
        }
        let pointers: Vec<*mut c_void> = args.iter().map(|arg| arg.as_ptr().cast_mut().cast()).collect();
        let (grid, block) = ((grid.x, grid.y, grid.z), (block.x, block.y, block.z));
        // SAFETY: the workload is bound, so the arguments have the parameters' sizes, and the driver only reads them.
        unsafe { self.stream.launch(&function, grid, block, shared_bytes, &pointers) }
    }
}
