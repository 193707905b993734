//! Checks, queues and carries out copies and fills, and decides which of them make the host wait.

use std::ops::Range;
use std::rc::Rc;

use super::Parameters;
use super::allocate::Space;
use crate::analysis::undefined_in;
use crate::finding::{Finding, Kind, Mistake, Operation, Severity};
use crate::program::cuda::Context;
use crate::program::cuda::code::{Answer, Code};
use crate::program::cuda::host::{Call, DEVICE_ADDRESSES, Stack};
use crate::program::cuda::queue::Ticket;
use crate::program::cuda::work::{Use, Work};
use crate::sim::Address;

/// Host memory is read in pieces of this size. An asynchronous copy of no more than this is read at once and queued.
const STAGING_BYTES: u64 = 1 << 20;
const BYTES_PER_NANOSECOND: u64 = 10;

/// A `cudaMemcpyKind`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    ToDevice,
    ToHost,
    OnDevice,
    /// `cudaMemcpyDefault`, and `cudaMemcpyHostToHost`, for which CUDA also goes by the pointers.
    Any,
}

impl Direction {
    pub fn new(kind: u64) -> Answer<Self> {
        match super::int(kind) {
            1 => Ok(Self::ToDevice),
            2 => Ok(Self::ToHost),
            3 => Ok(Self::OnDevice),
            0 | 4 => Ok(Self::Any),
            other => Err(Code::INVALID_DIRECTION.because(format!("is given {other}, which is no `cudaMemcpyKind`"))),
        }
    }
}

/// Bytes in a row, rows in a slice, and slices.
#[derive(Clone, Copy)]
pub struct Shape {
    pub width: u64,
    pub height: u64,
    pub depth: u64,
}

impl Shape {
    pub fn linear(width: u64) -> Self {
        Self { width, height: 1, depth: 1 }
    }

    fn bytes(self) -> u64 {
        self.width.saturating_mul(self.height).saturating_mul(self.depth)
    }
}

/// Where a shape's rows lie.
#[derive(Clone, Copy)]
pub struct Region {
    pub address: u64,
    pub pitch: u64,
    pub slice_pitch: u64,
}

impl Region {
    pub fn linear(address: u64) -> Self {
        Self::pitched(address, 0, 0)
    }

    pub fn pitched(address: u64, pitch: u64, rows: u64) -> Self {
        Self { address, pitch, slice_pitch: pitch.saturating_mul(rows) }
    }

    pub fn row(self, y: u64, z: u64) -> u64 {
        self.address.saturating_add(y.saturating_mul(self.pitch)).saturating_add(z.saturating_mul(self.slice_pitch))
    }

    fn rows(self, shape: Shape) -> impl Iterator<Item = u64> {
        (0..shape.depth).flat_map(move |z| (0..shape.height).map(move |y| self.row(y, z)))
    }

    fn ranges(self, shape: Shape) -> impl Iterator<Item = Range<u64>> {
        self.rows(shape).map(move |row| row..row + shape.width)
    }

    /// The bytes from the first to the last of a shape that is not empty.
    fn span(self, shape: Shape) -> u64 {
        (self.row(shape.height - 1, shape.depth - 1) - self.address).saturating_add(shape.width)
    }
}

pub struct Transfer {
    to: Region,
    from: Region,
    shape: Shape,
    /// Whether the destination and the source are memory that CUDA knows, and so may be used while the host goes on.
    known: [bool; 2],
    /// The source's rows, if they were read when the call was made.
    staged: Option<Vec<Vec<u8>>>,
}

pub struct Fill {
    to: Region,
    byte: u8,
    shape: Shape,
}

impl Work for Transfer {
    fn parameters(&self) -> Parameters<'_> {
        Parameters::Copy { to: self.to, from: self.from, shape: self.shape }
    }

    fn run(&self, context: &mut Context, _: Ticket, stack: &Stack) -> Answer {
        context.run_transfer(self, stack);
        Ok(())
    }

    fn uses_copy_engine(&self) -> bool {
        self.known == [true; 2]
    }

    fn uses(&self) -> Vec<Use> {
        let written = self.to.ranges(self.shape).take_while(|_| self.known[0]).map(Use::Write);
        written.chain(self.from.ranges(self.shape).take_while(|_| self.known[1]).map(Use::Read)).collect()
    }
}

impl Work for Fill {
    fn parameters(&self) -> Parameters<'_> {
        Parameters::Set { to: self.to, value: self.byte.into(), size: 1, shape: self.shape }
    }

    fn run(&self, context: &mut Context, _: Ticket, _: &Stack) -> Answer {
        context.run_fill(self);
        Ok(())
    }

    fn uses(&self) -> Vec<Use> {
        self.to.ranges(self.shape).map(Use::Write).collect()
    }
}

impl Context {
    /// `stream` counts only if the call is an `…Async` one.
    pub fn copy(&mut self, call: &Call, to: Region, from: Region, shape: Shape, way: Direction, stream: u64) -> Answer {
        let asynchronous = call.name.ends_with("Async");
        let stream = self.stream(call, if asynchronous { stream } else { 0 })?;
        if shape.bytes() == 0 {
            return Ok(());
        }
        let [to, from] = [to, from].map(|region| Region { address: self.original_of(region.address), ..region });
        let target = self.check_side(to, shape, matches!(way, Direction::ToDevice | Direction::OnDevice), true)?;
        let source = self.check_side(from, shape, matches!(way, Direction::ToHost | Direction::OnDevice), false)?;
        self.check_host_block(call, to, shape, Operation::Write);
        self.check_host_block(call, from, shape, Operation::Read);

        let is_node = self.is_captured(stream);
        let waits = match (target, source) {
            _ if is_node => false,
            (Some(Space::Device), Some(Space::Device)) => false,
            (None, _) | (Some(Space::Pinned(_)), None | Some(Space::Pinned(_))) => true,
            _ => !asynchronous,
        };
        // Ordinary host memory may be used again as soon as the call returns.
        let must_be_read = source.is_none() && !waits && !is_node;
        let stage = || from.rows(shape).map(|row| self.read(row, shape.width as usize)).collect::<Answer<_>>();
        let is_large = shape.bytes() > STAGING_BYTES && !self.is_paused();
        let staged = (must_be_read && !is_large).then(stage).transpose()?;
        let ticket = self.enqueue(
            call,
            stream,
            &[],
            Rc::new(Transfer { to, from, shape, known: [target.is_some(), source.is_some()], staged }),
        )?;
        if must_be_read && is_large {
            self.hurry(&[ticket])?;
        }
        if waits { self.wait_for(&[ticket]) } else { Ok(()) }
    }

    pub fn fill(&mut self, call: &Call, to: Region, value: u64, shape: Shape, stream: u64) -> Answer {
        let asynchronous = call.name.ends_with("Async");
        let stream = self.stream(call, if asynchronous { stream } else { 0 })?;
        if shape.bytes() == 0 {
            return Ok(());
        }
        // A value such as 0x3f3f3f3f gives what its author meant.
        let value = super::int(value);
        if !(-128..256).contains(&value) && value.to_ne_bytes() != [value as u8; 4] {
            self.blame(Mistake::WideValue { call: call.name.clone(), value }, &call.stack);
        }
        let to = Region { address: self.original_of(to.address), ..to };
        let waits = self.check_side(to, shape, true, true)? != Some(Space::Device) && !asynchronous;
        let ticket = self.enqueue(call, stream, &[], Rc::new(Fill { to, byte: value as u8, shape }))?;
        if waits { self.wait_for(&[ticket]) } else { Ok(()) }
    }

    /// Checks one side of a transfer, and gives its space, or `None` for memory that CUDA does not know.
    fn check_side(&self, region: Region, shape: Shape, on_device: bool, written: bool) -> Answer<Option<Space>> {
        let (address, span) = (region.address, region.span(shape));
        let (side, verb) = if written { ("destination", "writes") } else { ("source", "reads") };
        if let Some((_, allocation)) = self.allocation_at(address) {
            return self.check_fits(address, span, verb).map(|()| Some(allocation.space));
        }
        if self.registered_at(address).is_some_and(|(start, range)| span <= range.bytes - (address - start)) {
            return Ok(Some(Space::Pinned(0)));
        }
        let readable = |address| self.host.read(address, &mut [0]).is_ok();
        let given = || Code::INVALID_VALUE.because(format!("has as its {side} {}", self.describe(address)));
        if on_device && self.variable_at(address).is_some() {
            Err(given().help(
                "use `cudaMemcpyToSymbol` or `cudaMemcpyFromSymbol`, or get its address with `cudaGetSymbolAddress`",
            ))
        } else if !readable(address) {
            Err(given().help("check that the pointer was allocated, and is still alive"))
        } else if on_device {
            Err(given().help(format!(
                "here the {side} must be device memory: the destination comes first, and a pointer is passed without `&`"
            )))
        } else if !readable(address.saturating_add(span - 1)) {
            let failure =
                Code::INVALID_VALUE.because(format!("{verb} {span} bytes, far past the end of its host buffer"));
            Err(failure.help("compare this size with the buffer's: both are in bytes"))
        } else {
            Ok(None)
        }
    }

    /// CUDA cannot know the size of a host buffer, so the call still succeeds.
    pub fn check_host_block(&mut self, call: &Call, region: Region, shape: Shape, operation: Operation) {
        let span = region.span(shape);
        if DEVICE_ADDRESSES.contains(&region.address) {
            return;
        }
        let variable = || {
            let (bytes, holder) = self.symbols.variable_at(call, region.address)?;
            Some((Some(holder.name), bytes.end - region.address))
        };
        let buffer = self.host.block_bytes(region.address).map(|bytes| (None, bytes)).or_else(variable);
        if let Some((buffer, room)) = buffer.filter(|(_, room)| *room < span) {
            self.blame(
                Mistake::BufferOverrun { call: call.name.clone(), operation, bytes: span, buffer, room },
                &call.stack,
            );
        }
    }

    fn run_transfer(&mut self, Transfer { to, from, shape, staged, .. }: &Transfer, stack: &Stack) {
        self.clock += shape.bytes() / BYTES_PER_NANOSECOND;
        let leaves_device = self.allocation_at(to.address).is_none_or(|(_, target)| target.space != Space::Device);
        if leaves_device && self.allocation_at(from.address).is_some_and(|(_, source)| source.space == Space::Device) {
            self.warn_of_undefined(*from, *shape, stack);
        }
        let mut rows = to.rows(*shape).zip(from.rows(*shape)).enumerate();
        let copied = rows.all(|(index, (to, from))| match staged {
            Some(rows) => self.put(to, &rows[index]),
            None => self.copy_row(to, from, shape.width),
        });
        // Once the program has ended, so has its memory.
        if !copied && self.host.read(stack.first().copied().unwrap_or(0), &mut [0]).is_ok() {
            let finding = Finding::error(Kind::ApiError, "a copy reaches memory that is freed, or was never allocated")
                .help("check the size, and keep both buffers alive until the copy has been waited for");
            self.report(finding, stack, "this copy");
        }
    }

    fn warn_of_undefined(&mut self, from: Region, shape: Shape, stack: &Stack) {
        let Some(cause) = from.rows(shape).find_map(|row| undefined_in(&self.gpu, Address(row), shape.width)) else {
            return;
        };
        // It copies its own structs, padding and all.
        if self.symbols.passes_through_thrust(stack) {
            return;
        }
        let message = format!("some of the bytes copied from `{}` were never written", self.name_at(from.address));
        let finding = Finding { severity: Severity::Warning, message, notes: vec![cause.message.clone()], ..cause }
            .help("harmless if the host ignores them; otherwise check that the launch covers every element");
        self.report(finding, stack, "copied here");
    }

    fn copy_row(&mut self, to: u64, from: u64, bytes: u64) -> bool {
        match (DEVICE_ADDRESSES.contains(&to), DEVICE_ADDRESSES.contains(&from)) {
            (true, true) => self.gpu.memory.copy(Address(to), Address(from), bytes).is_ok(),
            (false, true) => {
                self.gpu.memory.read(Address(from), bytes).is_ok_and(|row| self.host.write(to, row).is_ok())
            }
            (_, false) => {
                if let Some(target) = self.gpu.memory.fresh(Address(to), bytes) {
                    return self.host.read(from, target).is_ok();
                }
                // Going piece by piece lets memory notice that nothing has changed.
                let mut buffer = vec![0; bytes.min(STAGING_BYTES) as usize];
                (0..bytes).step_by(buffer.len()).all(|done| {
                    let piece = &mut buffer[..(bytes - done).min(STAGING_BYTES) as usize];
                    self.host.read(from + done, piece).is_ok() && self.put(to + done, piece)
                })
            }
        }
    }

    pub fn put(&mut self, to: u64, bytes: &[u8]) -> bool {
        if DEVICE_ADDRESSES.contains(&to) {
            self.gpu.memory.write(Address(to), bytes).is_ok()
        } else {
            self.host.write(to, bytes).is_ok()
        }
    }

    fn run_fill(&mut self, &Fill { to, byte, shape }: &Fill) {
        self.clock += shape.bytes() / BYTES_PER_NANOSECOND;
        for row in to.rows(shape) {
            if DEVICE_ADDRESSES.contains(&row) {
                let _ = self.gpu.memory.fill(Address(row), byte, shape.width);
            } else {
                self.put(row, &vec![byte; shape.width as usize]);
            }
        }
    }
}
