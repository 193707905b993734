//! cuRAND's host API. Its device API is all in its headers, and so is simulated like any other code.

mod distribution;
mod engine;
mod sequence;

use std::cell::RefCell;
use std::rc::Rc;

use distribution::{Distribution, Shape};
use engine::Algorithm;
use sequence::Sequence;

use super::matrix::Matrix;
use super::operand::{Element, Operand};
use super::routine::{Member, Operands};
use super::{Library, lacks, status, wait_for_device};
use crate::finding::Operation;
use crate::program::cuda::Context;
use crate::program::cuda::calls::stream::new_handle;
use crate::program::cuda::calls::transfer::{Region, Shape as Extent};
use crate::program::cuda::calls::{Handler, int};
use crate::program::cuda::code::{Answer, Code};
use crate::program::cuda::host::Call;

const NOT_INITIALIZED: Code = status(101);
const TYPE_ERROR: Code = status(103);
const OUT_OF_RANGE: Code = status(104);
const LENGTH_NOT_MULTIPLE: Code = status(105);
const LAUNCH_FAILURE: Code = status(201);
const VERSION: i32 = 10_400;
/// Numbers are made in pieces of this many, which is even.
const PIECE: u64 = 1 << 20;

pub const LIBRARY: Library = Library {
    prefix: "curand",
    calls: family,
    statuses: &[
        (NOT_INITIALIZED, "CURAND_STATUS_NOT_INITIALIZED", ""),
        (TYPE_ERROR, "CURAND_STATUS_TYPE_ERROR", ""),
        (OUT_OF_RANGE, "CURAND_STATUS_OUT_OF_RANGE", ""),
        (LENGTH_NOT_MULTIPLE, "CURAND_STATUS_LENGTH_NOT_MULTIPLE", ""),
        (LAUNCH_FAILURE, "CURAND_STATUS_LAUNCH_FAILURE", ""),
    ],
    device_failed: LAUNCH_FAILURE,
    runtime_refused: LAUNCH_FAILURE,
};

pub struct Generator {
    algorithm: Algorithm,
    on_host: bool,
    stream: u64,
    seed: u64,
    /// Where a new seed would start. cuRAND moves it on by one for each turn that a subsequence has had.
    offset: u64,
    /// How many numbers of an unfinished turn have been asked for.
    past: u64,
    /// Made at the first use after the seed or the offset is set. Queued work keeps the one that it was given.
    sequence: Option<Rc<RefCell<Sequence>>>,
}

impl Generator {
    /// Notes that `count` numbers are asked for, and gives the sequence that they are to come from.
    fn take(&mut self, count: u64, is_paired: bool) -> Rc<RefCell<Sequence>> {
        let turn = if is_paired { 2 } else { self.algorithm.turn() };
        let sequence = self.sequence.get_or_insert_with(|| {
            self.past = self.offset % self.algorithm.turn();
            Rc::new(RefCell::new(Sequence::new(self.algorithm, self.seed, self.offset)))
        });
        let asked = self.past.saturating_add(count);
        (self.offset, self.past) = (self.offset.wrapping_add(asked / turn), asked % turn);
        Rc::clone(sequence)
    }
}

fn family(name: &str) -> Option<Handler> {
    Some(match name {
        "CreateGenerator" | "CreateGeneratorHost" => create,
        "DestroyGenerator" => |context, call| {
            generator(context, call)?;
            context.libraries.generators.remove(&call.words[0]);
            wait_for_device(context)
        },
        "GetVersion" => |context, call| context.write_int(call.words[0], VERSION),
        "SetStream" => |context, call| generator(context, call).map(|it| it.stream = call.words[1]),
        "SetPseudoRandomGeneratorSeed" => {
            |context, call| generator(context, call).map(|it| (it.seed, it.sequence) = (call.words[1], None))
        }
        "SetGeneratorOffset" => {
            |context, call| generator(context, call).map(|it| (it.offset, it.sequence) = (call.words[1], None))
        }
        "SetGeneratorOrdering" => set_ordering,
        "GenerateSeeds" => |context, call| generator(context, call).map(drop),
        "GenerateLongLong" | "SetQuasiRandomGeneratorDimensions" => {
            |_, _| Err(TYPE_ERROR.because("needs a quasirandom generator"))
        }
        "Generate" | "GenerateUniform" | "GenerateNormal" | "GenerateLogNormal" => generate,
        "GenerateUniformDouble" | "GenerateNormalDouble" | "GenerateLogNormalDouble" => generate,
        _ => return None,
    })
}

fn create(context: &mut Context, call: &Call) -> Answer {
    let algorithm = match int(call.words[1]) {
        100 | 101 => Algorithm::Xorwow,
        161 => Algorithm::Philox,
        121 => return Err(lacks(context, call, "the generator MRG32k3a")),
        141 | 142 => return Err(lacks(context, call, "a Mersenne Twister")),
        200..=204 => return Err(lacks(context, call, "a quasirandom generator")),
        other => return Err(TYPE_ERROR.because(format!("is given {other}, which is no `curandRngType_t`"))),
    };
    let made = Generator {
        algorithm,
        on_host: call.name.ends_with("Host"),
        stream: 0,
        seed: 0,
        offset: 0,
        past: 0,
        sequence: None,
    };
    let handle = new_handle(context, call.words[0])?;
    context.libraries.generators.insert(handle, made);
    Ok(())
}

fn generator<'a>(context: &'a mut Context, call: &Call) -> Answer<&'a mut Generator> {
    context
        .libraries
        .generators
        .get_mut(&call.words[0])
        .ok_or_else(|| NOT_INITIALIZED.because("is given a generator that was never created, or has been destroyed"))
}

fn set_ordering(context: &mut Context, call: &Call) -> Answer {
    generator(context, call)?;
    match int(call.words[1]) {
        // The best, the default and the legacy ordering are the same.
        100 | 101 | 103 => Ok(()),
        102 | 104 => Err(lacks(context, call, "the seeded or the dynamic ordering")),
        other => {
            Err(OUT_OF_RANGE.because(format!("is given {other}, which is no ordering of a pseudorandom generator")))
        }
    }
}

fn distribution(call: &Call) -> Distribution {
    let double = call.name.ends_with("Double");
    let [mean, deviation] =
        call.floats().map(|bits| if double { f64::from_bits(bits) } else { f32::from_bits(bits as u32).into() });
    let shape = match () {
        () if call.name.contains("Normal") => Shape::Normal { mean, deviation, exponential: call.name.contains("Log") },
        () if call.name.contains("Uniform") => Shape::Uniform,
        () => Shape::Bits,
    };
    Distribution { shape, double }
}

fn generate(context: &mut Context, call: &Call) -> Answer {
    let ([_, address, count], distribution, it) = (call.args(), distribution(call), generator(context, call)?);
    let is_paired = it.algorithm == Algorithm::Xorwow && matches!(distribution.shape, Shape::Normal { .. });
    if is_paired && count % 2 == 1 {
        let failure =
            LENGTH_NOT_MULTIPLE.because(format!("is asked for {count} numbers, and makes them only in pairs"));
        return Err(failure.help("round the count, and the allocation, up to an even number"));
    }
    let (sequence, stream) = (it.take(count, is_paired), it.stream);
    let element = match distribution {
        Distribution { shape: Shape::Bits, .. } => Element::Unsigned32,
        Distribution { double, .. } => {
            if double {
                Element::Double
            } else {
                Element::Single
            }
        }
    };
    let output = Operand::vector("output", address, element, count, 1);
    let pieces = move || {
        (0..count).step_by(PIECE as usize).map(move |done| {
            Operand::vector("output", address, element, PIECE.min(count - done), 1).moved(done.cast_signed())
        })
    };
    let draw = move |piece: Operand| sequence.borrow_mut().draw(distribution, piece.rows as usize);
    if it.on_host {
        context.check_host_block(call, Region::linear(address), Extent::linear(output.span()), Operation::Write);
        return pieces().try_for_each(|piece| context.write(piece.address, &element.encode(&draw(piece))));
    }
    let compute = Box::new(move |on: &mut Member<'_>| {
        on.locate(output, "writes")?;
        pieces().try_for_each(|piece| on.store(piece, &Matrix::column(draw(piece))))
    });
    let operands = Operands { inputs: Vec::new(), outputs: vec![output], batch: 1 };
    context.queue_routine(call, context.stream(call, stream)?, operands, compute).map(drop)
}
