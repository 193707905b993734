//! Reads and checks a routine's arguments from left to right, and then queues it.

use std::cell::Cell;
use std::rc::Rc;

use super::super::lacks;
use super::super::matrix::Matrix;
use super::super::operand::{Batch, Element, Operand, Triangle};
use super::super::routine::{Compute, Member, Operands, Scalar};
use super::{Handle, INVALID_VALUE};
use crate::program::cuda::Context;
use crate::program::cuda::calls::int;
use crate::program::cuda::code::{Answer, Failure};
use crate::program::cuda::host::{Call, DEVICE_ADDRESSES};

/// What a call's name says about its arguments.
#[derive(Clone, Copy, Default)]
pub struct Form {
    /// The type that its first letter stands for.
    pub element: Option<Element>,
    /// `…Ex`: a type follows each pointer.
    pub typed: bool,
    pub batched: bool,
    pub strided: bool,
    /// `…_64`: sizes have 64 bits.
    pub wide: bool,
}

type Reduction = Box<dyn Fn(&mut Member<'_>) -> Option<f64>>;

pub struct Arguments<'a> {
    pub context: &'a mut Context,
    pub call: &'a Call,
    pub form: Form,
    pub handle: Handle,
    pub batch: u64,
    next: usize,
    /// Every operand so far.
    operands: Vec<Operand>,
}

impl<'a> Arguments<'a> {
    /// Starts after the handle.
    pub fn new(context: &'a mut Context, call: &'a Call, handle: Handle, form: Form) -> Self {
        Self { context, call, form, handle, batch: 1, next: 1, operands: Vec::new() }
    }

    pub fn word(&mut self) -> u64 {
        self.next += 1;
        self.call.words[self.next - 1]
    }

    pub fn number(&mut self) -> i64 {
        let word = self.word();
        if self.form.wide { word.cast_signed() } else { int(word).into() }
    }

    pub fn size(&mut self, name: &str) -> Answer<u64> {
        let size = self.number();
        size.try_into().map_err(|_| INVALID_VALUE.because(format!("is given {size} for `{name}`")))
    }

    /// An enumeration with `count` values, as whether it is any but the first.
    fn choice(&mut self, of: &str, count: i32) -> Answer<bool> {
        match int(self.word()) {
            value if (0..count).contains(&value) => Ok(value > 0),
            value => Err(INVALID_VALUE.because(format!("is given {value}, which is no `{of}`"))),
        }
    }

    pub fn is_transposed(&mut self) -> Answer<bool> {
        self.choice("cublasOperation_t", 3)
    }

    pub fn is_on_right(&mut self) -> Answer<bool> {
        self.choice("cublasSideMode_t", 2)
    }

    pub fn triangle(&mut self) -> Answer<Triangle> {
        Ok(Triangle { lower: !self.choice("cublasFillMode_t", 2)?, unit: false })
    }

    pub fn has_unit_diagonal(&mut self) -> Answer<bool> {
        self.choice("cublasDiagType_t", 2)
    }

    pub fn data_type(&mut self, number: i64) -> Answer<Element> {
        Element::numbered(number).ok_or_else(|| lacks(self.context, self.call, &format!("the `cudaDataType` {number}")))
    }

    /// A pointer, and the type that it points to.
    fn pointer(&mut self) -> Answer<(u64, Element)> {
        let address = self.word();
        match self.form.element.filter(|_| !self.form.typed) {
            Some(element) => Ok((address, element)),
            None => {
                let number = int(self.word()).into();
                Ok((address, self.data_type(number)?))
            }
        }
    }

    pub fn scalar(&mut self, name: &'static str) -> Answer<Scalar> {
        let (address, element) = self.pointer()?;
        self.scalar_at(name, address, element)
    }

    pub fn scalar_at(&mut self, name: &'static str, address: u64, element: Element) -> Answer<Scalar> {
        if self.handle.pointer_mode != 0 && address != 0 {
            return Ok(Scalar::OnDevice(self.using(Operand::vector(name, address, element, 1, 1))));
        }
        let bytes =
            self.context.read(address, element.bytes() as usize).map_err(|_| self.not_on_host(name, address))?;
        Ok(Scalar::Value(element.decode(&bytes)))
    }

    fn not_on_host(&self, name: &str, address: u64) -> Failure {
        let help = if DEVICE_ADDRESSES.contains(&address) {
            "pass a host variable, or call `cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE)` first"
        } else {
            "pass the address of a variable"
        };
        INVALID_VALUE.because(format!("is given {} for its {name}", self.context.describe(address))).help(help)
    }

    /// A pointer and an increment.
    pub fn vector(&mut self, name: &'static str, length: u64) -> Answer<Operand> {
        let ((address, element), increment) = (self.pointer()?, self.number());
        Ok(self.in_batch(Operand::vector(name, address, element, length, increment)))
    }

    /// The same, where an increment of 0 is an error.
    pub fn moving_vector(&mut self, name: &'static str, length: u64) -> Answer<Operand> {
        let vector = self.vector(name, length)?;
        if vector.transposed && vector.step == 0 {
            return Err(INVALID_VALUE.because(format!("is given an increment of 0 for its {name}")));
        }
        Ok(vector)
    }

    /// A pointer and a leading dimension, for a matrix that has `shape` once it is transposed if need be.
    pub fn matrix(&mut self, name: &'static str, shape: [u64; 2], transposed: bool) -> Answer<Operand> {
        self.part_of_matrix(name, shape, transposed, None)
    }

    pub fn part_of_matrix(
        &mut self,
        name: &'static str,
        [rows, columns]: [u64; 2],
        transposed: bool,
        triangle: Option<Triangle>,
    ) -> Answer<Operand> {
        let ((address, element), step) = (self.pointer()?, self.number());
        let stored = if transposed { [columns, rows] } else { [rows, columns] };
        let matrix = Operand { transposed, triangle, ..Operand::matrix(name, address, element, stored, step) };
        check_leading_dimension(matrix)?;
        Ok(self.in_batch(matrix))
    }

    fn in_batch(&mut self, operand: Operand) -> Operand {
        let batch = match self.form {
            Form { strided: true, .. } => Batch::Stride(self.word().cast_signed()),
            Form { batched: true, .. } => Batch::Pointers,
            _ => operand.batch,
        };
        self.using(Operand { batch, ..operand })
    }

    pub fn using(&mut self, operand: Operand) -> Operand {
        self.operands.push(operand);
        operand
    }

    pub fn batch_count(&mut self) -> Answer {
        self.batch = if self.form.batched { self.size("batchCount")? } else { 1 };
        Ok(())
    }

    /// Queues a routine that writes `outputs`, unless they are empty.
    pub fn queue(&mut self, outputs: &[Operand], compute: Compute) -> Answer {
        if outputs.iter().any(|output| output.is_empty()) {
            return Ok(());
        }
        let (outputs, stream) = (outputs.to_vec(), self.context.stream(self.call, self.handle.stream)?);
        let mut inputs = std::mem::take(&mut self.operands);
        inputs.retain(|input| outputs.iter().all(|output| output.name != input.name));
        let located = outputs.clone();
        // Checked first, so that no work is done, and no memory taken, for an output of a wrong size.
        let compute = Box::new(move |member: &mut Member<'_>| {
            located.iter().try_for_each(|&output| member.locate(output, "writes").map(drop))?;
            compute(member)
        });
        self.context
            .queue_routine(self.call, stream, Operands { inputs, outputs, batch: self.batch }, compute)
            .map(drop)
    }

    /// Queues a routine that gives one number, of the next argument's type unless `element` says otherwise. If the
    /// number is wanted on the host, the call waits for it.
    pub fn reduce(&mut self, element: Option<Element>, compute: Reduction) -> Answer {
        let (address, own) = self.pointer()?;
        let result = Operand::vector("result", address, element.unwrap_or(own), 1, 1);
        if self.handle.pointer_mode != 0 {
            return self.queue(
                &[result],
                Box::new(move |member| {
                    let value = compute(member)?;
                    member.store(result, &Matrix::column(vec![value]))
                }),
            );
        }
        let (value, stream) = (Rc::new(Cell::new(0.0)), self.context.stream(self.call, self.handle.stream)?);
        self.context.may_wait_for(stream)?;
        let shared = Rc::clone(&value);
        self.queue(&[], Box::new(move |member| compute(member).map(|value| shared.set(value))))?;
        self.context.wait_for(&self.context.queue.ahead(stream))?;
        self.context
            .write(address, &result.element.encode(&[value.get()]))
            .map_err(|_| self.not_on_host("result", address))
    }
}

pub fn check_leading_dimension(Operand { name, rows, step, .. }: Operand) -> Answer {
    if step >= rows.max(1).cast_signed() {
        return Ok(());
    }
    let why = format!("is given a leading dimension of {step} for its {name}, which is stored with {rows} rows");
    Err(INVALID_VALUE
        .because(why)
        .help("cuBLAS stores a matrix by columns, so to cuBLAS a matrix in C's order is its transpose"))
}
