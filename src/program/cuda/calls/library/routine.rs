//! A library's computation as queued work. Like a kernel, it meets bad pointers only when its stream gets to it.

use std::cell::RefCell;
use std::rc::Rc;

use super::matrix::Matrix;
use super::operand::{Batch, Element, Operand};
use super::source_name;
use crate::analysis::undefined_in;
use crate::finding::{Actor, Finding, Kind};
use crate::program::cuda::Context;
use crate::program::cuda::code::{Answer, Code, Failure};
use crate::program::cuda::host::{Call, DEVICE_ADDRESSES, Stack};
use crate::program::cuda::queue::{Stream, Ticket};
use crate::program::cuda::work::{Use, Work};
use crate::sim::Address;

/// Loads the inputs of one member of a batch, and stores its outputs. `None` means that it has faulted.
pub type Compute = Box<dyn Fn(&mut Member<'_>) -> Option<()>>;

/// What a routine is to work on.
pub struct Operands {
    pub inputs: Vec<Operand>,
    pub outputs: Vec<Operand>,
    pub batch: u64,
}

/// A factor, which is read when the call is made or when it runs.
#[derive(Clone, Copy)]
pub enum Scalar {
    Value(f64),
    OnDevice(Operand),
}

struct Routine {
    name: String,
    batch: u64,
    compute: Compute,
    /// Until it has run, all that its arguments point to. Then, just what it used.
    uses: RefCell<Vec<Use>>,
}

impl Context {
    pub(super) fn queue_routine(
        &mut self,
        call: &Call,
        stream: Stream,
        on: Operands,
        compute: Compute,
    ) -> Answer<Ticket> {
        if let Some(code) = self.sticky {
            return Err(Failure::Quiet(code));
        }
        let mut uses = Vec::new();
        for (operands, how) in [(&on.inputs, Use::Read as fn(_) -> _), (&on.outputs, Use::Write)] {
            for &operand in operands {
                let Batch::Stride(stride) = operand.batch else { continue };
                let members = (0..if stride == 0 { on.batch.min(1) } else { on.batch }).map(u64::cast_signed);
                let members = members.map_while(|index| self.reachable(operand.moved(index.saturating_mul(stride))));
                uses.extend(members.flat_map(Operand::runs).map(|(_, bytes)| how(bytes)));
            }
        }
        let routine = Routine { name: source_name(call), batch: on.batch, compute, uses: RefCell::new(uses) };
        self.enqueue(call, stream, &[], Rc::new(routine))
    }

    /// An operand at the address where its bytes really are, if all of it lies in memory that the device can use.
    fn reachable(&self, operand: Operand) -> Option<Operand> {
        let address = self.original_of(operand.address);
        let end = match self.registered_at(address) {
            Some((start, range)) => start + range.bytes,
            None => self.allocation_at(address).map(|(start, allocation)| start + allocation.bytes)?,
        };
        (operand.span() <= end - address).then_some(Operand { address, ..operand })
    }
}

impl Work for Routine {
    fn run(&self, context: &mut Context, ticket: Ticket, stack: &Stack) -> Answer {
        let mut member = Member { context, routine: &self.name, stack, index: 0, uses: Vec::new() };
        let finished = (0..self.batch).try_for_each(|index| {
            member.index = index;
            (self.compute)(&mut member)
        });
        self.uses.replace(member.uses);
        context.revise_uses(ticket);
        context.sticky = finished.is_none().then_some(Code::ILLEGAL_ADDRESS);
        Ok(())
    }

    fn uses(&self) -> Vec<Use> {
        self.uses.borrow().clone()
    }

    fn actor(&self, _: &Call) -> Actor {
        Actor::Call(self.name.clone())
    }
}

/// One member of a running routine's batch, and its way to memory.
pub struct Member<'a> {
    context: &'a mut Context,
    routine: &'a str,
    stack: &'a Stack,
    index: u64,
    uses: Vec<Use>,
}

impl Member<'_> {
    pub fn scalar(&mut self, scalar: Scalar) -> Option<f64> {
        match scalar {
            Scalar::Value(value) => Some(value),
            Scalar::OnDevice(operand) => Some(self.load(operand)?.values[0]),
        }
    }

    pub fn load(&mut self, operand: Operand) -> Option<Matrix> {
        let (operand, size) = (self.locate(operand, "reads")?, operand.element.bytes() as usize);
        let (mut matrix, mut undefined) = (Matrix::zeros(operand.rows as usize, operand.columns as usize), None);
        for (places, bytes) in operand.runs().filter(|run| !run.0.is_empty()) {
            let (Context { gpu, .. }, length) = (&*self.context, bytes.end - bytes.start);
            let registered;
            let stored = if DEVICE_ADDRESSES.contains(&bytes.start) {
                undefined = undefined.or_else(|| undefined_in(gpu, Address(bytes.start), length));
                gpu.memory.read(Address(bytes.start), length).ok()?
            } else {
                registered = self.context.read(bytes.start, length as usize).ok()?;
                &registered
            };
            let values = matrix.values[places].iter_mut().zip(stored.chunks(size));
            values.for_each(|(value, stored)| *value = operand.element.decode(stored));
            self.uses.push(Use::Read(bytes));
        }
        if let Some(cause) = undefined {
            self.blame_undefined(operand, cause);
        }
        if operand.triangle.is_some_and(|triangle| triangle.unit) {
            matrix.values.iter_mut().step_by(operand.rows as usize + 1).for_each(|value| *value = 1.0);
        }
        Some(if operand.transposed { matrix.transposed() } else { matrix })
    }

    /// An operand times a factor. It is not read if the factor is 0.
    pub fn load_scaled(&mut self, operand: Operand, factor: Scalar) -> Option<Matrix> {
        let (factor, [rows, columns]) = (self.scalar(factor)?, operand.shape());
        Some(if factor == 0.0 {
            Matrix::zeros(rows as usize, columns as usize)
        } else {
            self.load(operand)?.scaled(factor)
        })
    }

    pub fn store(&mut self, operand: Operand, matrix: &Matrix) -> Option<()> {
        let operand = self.locate(operand, "writes")?;
        let turned = operand.transposed.then(|| matrix.transposed());
        for (places, bytes) in operand.runs().filter(|run| !run.0.is_empty()) {
            self.context.clock += places.len() as u64;
            let stored = operand.element.encode(&turned.as_ref().unwrap_or(matrix).values[places]);
            self.context.put(bytes.start, &stored).then_some(())?;
            self.uses.push(Use::Write(bytes));
        }
        Some(())
    }

    /// Finds this member's part of an operand, and checks that all of it is there.
    pub fn locate(&mut self, operand: Operand, verb: &str) -> Option<Operand> {
        let index = self.index.cast_signed();
        let operand = match operand.batch {
            _ if operand.is_empty() => return Some(operand),
            Batch::Stride(stride) => operand.moved(index.saturating_mul(stride)),
            Batch::Pointers => {
                let array = Operand::vector("array of pointers", operand.address, Element::Int64, 1, 1);
                let pointer = self.load(Operand { batch: Batch::Stride(1), ..array })?.values[0];
                Operand { address: pointer as u64, ..operand }
            }
        };
        let context = &*self.context;
        let is_freed =
            DEVICE_ADDRESSES.contains(&operand.address) && context.gpu.memory.extent(Address(operand.address)).is_err();
        let (found, name) = (context.reachable(operand).filter(|_| !is_freed), operand.name);
        let finding = if let Some(found) = found {
            if found.address.is_multiple_of(found.element.bytes()) {
                return Some(found);
            }
            Finding::error(Kind::Misaligned, format!("`{}` is given a misaligned pointer for its {name}", self.routine))
        } else if let Ok(extent) = context.gpu.memory.extent(Address(operand.address)) {
            self.overrun(operand, verb, extent.start.0, extent.bytes)
        } else {
            let message = format!("`{}` is given {} for its {name}", self.routine, context.describe(operand.address));
            Finding::error(Kind::InvalidAddress, message)
                .help("the library runs on the device, so this must be device memory that is still allocated")
        };
        self.context.report(finding, self.stack, &format!("{verb} its {name} when the stream gets here"));
        None
    }

    fn overrun(&self, operand: Operand, verb: &str, start: u64, bytes: u64) -> Finding {
        let Operand { name, rows, columns, step, element, .. } = operand;
        let (memory, size) = (self.context.name_at(start), element.bytes());
        let first = operand.address.wrapping_sub(start).cast_signed() / size.cast_signed();
        let last = first.saturating_add_unsigned(operand.span() / size - 1);
        let (shape, help) = if rows == 1 || columns == 1 {
            (
                format!("{} elements", rows * columns),
                "compare this with the allocation: a length counts elements, not bytes",
            )
        } else {
            let help =
                "cuBLAS stores a matrix by columns: its leading dimension is the distance from one column to the next";
            (format!("{rows} rows and {columns} columns with a leading dimension of {step}"), help)
        };
        let member = if self.index == 0 { String::new() } else { format!(" in member {} of the batch", self.index) };
        Finding::error(Kind::OutOfBounds, format!("`{}` {verb} outside `{memory}`", self.routine))
            .note(format!("its {name}{member} has {shape}, from element {first} to element {last}"))
            .note(format!("`{memory}` has only {} elements of {size} bytes", bytes / size))
            .help(help)
    }

    fn blame_undefined(&mut self, operand: Operand, cause: Finding) {
        let (memory, name) = (self.context.name_at(operand.address), operand.name);
        let message = format!("`{}` reads elements of `{memory}` that were never written", self.routine);
        let finding = Finding { message, notes: vec![cause.message.clone()], ..cause }
            .help("fill every input first; the output is an input too, unless `beta` is 0");
        self.context.report(finding, self.stack, &format!("reads them as its {name}"));
    }
}
