//! cuBLASLt: a product that is described by attributes, with a bias and an activation after it.

use std::f64::consts::FRAC_2_PI;

use super::super::lacks;
use super::super::matrix::Matrix;
use super::super::operand::{Batch, Operand};
use super::arguments::{Arguments, Form, check_leading_dimension};
use super::product::{Product, check_types, compute_type};
use super::{Handle, INVALID_VALUE};
use crate::program::cuda::Context;
use crate::program::cuda::calls::stream::new_handle;
use crate::program::cuda::calls::{Handler, int};
use crate::program::cuda::code::Answer;
use crate::program::cuda::host::Call;

/// The attributes of a product, a layout or a preference, by their numbers.
pub type Descriptor = [i64; 64];

// Of a product.
const COMPUTE_TYPE: usize = 0;
const SCALE_TYPE: usize = 1;
const POINTER_MODE: usize = 2;
const TRANSPOSE_A: usize = 3;
const TRANSPOSE_B: usize = 4;
const EPILOGUE: usize = 7;
const BIAS_POINTER: usize = 8;
const BIAS_STRIDE: usize = 10;
const AUX_POINTER: usize = 11;
const AUX_STEP: usize = 12;
const AUX_STRIDE: usize = 13;
const BIAS_TYPE: usize = 26;
/// These scale 8-bit floats.
const SCALE_POINTERS: std::ops::Range<usize> = 17..22;

// Of a layout, after its type, order, rows, columns and leading dimension.
const BATCH_COUNT: usize = 5;
const BATCH_STRIDE: usize = 6;
const BATCH_MODE: usize = 8;

// The bits of an epilogue.
const PLAIN: i64 = 1;
const RELU: i64 = 2;
const BIAS: i64 = 4;
const GELU: i64 = 32;
const GELU_SLOPE: i64 = 64;
const AUX: i64 = 128;

const HEURISTIC_BYTES: usize = 96;

pub fn family(name: &str) -> Option<Handler> {
    let described =
        ["LtMatmulDesc", "LtMatrixLayout", "LtMatmulPreference"].iter().find_map(|what| name.strip_prefix(what));
    Some(match described.unwrap_or(name) {
        "Create" => create,
        "Destroy" => |context, call| {
            context.libraries.descriptors.remove(&call.words[0]);
            Ok(())
        },
        "SetAttribute" | "GetAttribute" => attribute,
        // There is one algorithm, and it needs no workspace.
        "LtMatmulAlgoGetHeuristic" => |context, call| {
            context.write(call.words[8], &[0; HEURISTIC_BYTES])?;
            context.write_int(call.words[9], 1)
        },
        "LtMatmul" => multiply,
        _ => return None,
    })
}

fn create(context: &mut Context, call: &Call) -> Answer {
    let ([out, first, second, columns, step], mut made) = (call.args(), [0; _]);
    if call.name.contains("Desc") {
        (made[COMPUTE_TYPE], made[SCALE_TYPE]) = (int(first).into(), int(second).into());
        (made[EPILOGUE], made[BIAS_TYPE]) = (PLAIN, -1);
    } else if call.name.contains("Layout") {
        made[..=BATCH_COUNT].copy_from_slice(&[int(first) as u64, 0, second, columns, step, 1].map(u64::cast_signed));
    }
    let handle = new_handle(context, out)?;
    context.libraries.descriptors.insert(handle, made);
    Ok(())
}

fn descriptor(context: &Context, handle: u64) -> Answer<Descriptor> {
    let found = context.libraries.descriptors.get(&handle).copied();
    found.ok_or_else(|| INVALID_VALUE.because("is given a descriptor that was never created, or has been destroyed"))
}

fn attribute(context: &mut Context, call: &Call) -> Answer {
    let [handle, number, buffer, bytes, written] = call.args();
    let mut attributes = descriptor(context, handle)?;
    let Some(value) = attributes.get_mut(number as u32 as usize).filter(|_| (1..=8).contains(&bytes)) else {
        return Err(INVALID_VALUE.because(format!("has no attribute {} of {bytes} bytes", int(number))));
    };
    if call.name.contains("Get") {
        context.write(buffer, &value.to_le_bytes()[..bytes as usize])?;
        return if written == 0 { Ok(()) } else { context.write_word(written, bytes) };
    }
    let given = context.read(buffer, bytes as usize)?;
    *value =
        given.iter().rev().fold(-i64::from(given[given.len() - 1] >> 7), |value, &byte| value << 8 | i64::from(byte));
    context.libraries.descriptors.insert(handle, attributes);
    Ok(())
}

/// A pointer and its layout. All the layouts of a product have one batch count.
fn matrix(it: &mut Arguments<'_>, name: &'static str, transposed: bool) -> Answer<Operand> {
    let (address, layout) = (it.word(), it.word());
    let layout = descriptor(it.context, layout)?;
    let [element, order @ (0 | 1), rows, columns, step, ..] = layout else {
        return Err(lacks(it.context, it.call, "a tiled order"));
    };
    let stored = if order == 1 { [columns, rows] } else { [rows, columns] }.map(i64::cast_unsigned);
    let batch = if layout[BATCH_MODE] == 0 { Batch::Stride(layout[BATCH_STRIDE]) } else { Batch::Pointers };
    let matrix = Operand { batch, ..Operand::matrix(name, address, it.data_type(element)?, stored, step) };
    check_leading_dimension(matrix)?;
    it.batch = layout[BATCH_COUNT].max(0).cast_unsigned();
    Ok(it.using(matrix.transposed_if((order == 1) != transposed)))
}

fn multiply(context: &mut Context, call: &Call) -> Answer {
    let described = descriptor(context, call.words[1])?;
    let (epilogue, activation) = (described[EPILOGUE], described[EPILOGUE] & !BIAS & !PLAIN);
    if ![0, RELU, GELU, GELU | AUX, GELU_SLOPE | AUX].contains(&activation) {
        return Err(lacks(context, call, &format!("the epilogue {epilogue}")));
    }
    if described[POINTER_MODE] > 1 || described[SCALE_POINTERS].iter().any(|&pointer| pointer != 0) {
        return Err(lacks(context, call, "other factors than `alpha` and `beta`"));
    }
    let handle = Handle { stream: call.words[15], pointer_mode: described[POINTER_MODE] as i32, ..Handle::default() };
    let it = &mut Arguments::new(context, call, handle, Form::default());
    let (_, alpha) = (it.word(), it.word());
    let left = matrix(it, "matrix A", described[TRANSPOSE_A] != 0)?;
    let right = matrix(it, "matrix B", described[TRANSPOSE_B] != 0)?;
    let (beta, addend, output) = (it.word(), matrix(it, "matrix C", false)?, matrix(it, "matrix D", false)?);
    let ([m, k], [inner, n]) = (left.shape(), right.shape());
    if k != inner || output.shape() != [m, n] {
        let [rows, columns] = output.shape();
        return Err(
            INVALID_VALUE.because(format!("cannot multiply {m} × {k} by {inner} × {n} to give {rows} × {columns}"))
        );
    }
    // The layout of C need not fit if it is never read.
    let addend =
        if addend.shape() == [m, n] { addend } else { Operand { rows: m, columns: n, transposed: false, ..addend } };
    check_types(compute_type(it, described[COMPUTE_TYPE] as i32)?, [left, right, output])?;
    let scale = it.data_type(described[SCALE_TYPE])?;
    let product = Product {
        alpha: it.scalar_at("alpha", alpha, scale)?,
        left,
        right,
        beta: it.scalar_at("beta", beta, scale)?,
        addend,
    };

    product.check_output(it, output);
    let bias_type = if described[BIAS_TYPE] < 0 { output.element } else { it.data_type(described[BIAS_TYPE])? };
    let bias = Operand::vector("bias", described[BIAS_POINTER].cast_unsigned(), bias_type, m, 1);
    let bias =
        (epilogue & BIAS != 0).then(|| it.using(Operand { batch: Batch::Stride(described[BIAS_STRIDE]), ..bias }));
    let aux = Operand::matrix(
        "auxiliary matrix",
        described[AUX_POINTER].cast_unsigned(),
        output.element,
        [m, n],
        described[AUX_STEP],
    );
    let aux = Operand { batch: Batch::Stride(described[AUX_STRIDE]), ..aux };
    if epilogue & AUX != 0 {
        check_leading_dimension(it.using(aux))?;
    }
    let outputs = if activation == GELU | AUX { &[output, aux][..] } else { &[output] };
    it.queue(
        outputs,
        Box::new(move |on| {
            let mut sum = product.compute(on)?;
            if let Some(bias) = bias {
                let bias = on.load(bias)?;
                sum = Matrix::from_fn(sum.rows, sum.columns, &|row, column| sum.at(row, column) + bias.values[row]);
            }
            if activation == GELU | AUX {
                on.store(aux, &sum)?;
            }
            match activation & !AUX {
                RELU => sum.values.iter_mut().for_each(|value| *value = value.max(0.0)),
                GELU => sum.values.iter_mut().for_each(|value| *value = gelu(*value).0),
                GELU_SLOPE => {
                    sum.values.iter_mut().zip(on.load(aux)?.values).for_each(|(value, at)| *value *= gelu(at).1)
                }
                _ => {}
            }
            on.store(output, &sum)
        }),
    )
}

/// The usual approximation by `tanh`, and its slope.
fn gelu(x: f64) -> (f64, f64) {
    const CUBIC: f64 = 0.044_715;
    let tanh = libm::tanh(FRAC_2_PI.sqrt() * (x + CUBIC * x.powi(3)));
    let inner_slope = FRAC_2_PI.sqrt() * (1.0 + 3.0 * CUBIC * x * x);
    (x * (1.0 + tanh) / 2.0, (1.0 + tanh + x * (1.0 - tanh * tanh) * inner_slope) / 2.0)
}
