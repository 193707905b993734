//! `cublasSetMatrix` and its kin, which are plain copies.

use super::super::source_name;
use super::{INVALID_VALUE, MAPPING_ERROR};
use crate::program::cuda::Context;
use crate::program::cuda::calls::transfer::{Direction, Region, Shape};
use crate::program::cuda::calls::{Handler, int};
use crate::program::cuda::code::Answer;
use crate::program::cuda::host::Call;

pub fn family(name: &str) -> Option<Handler> {
    let name = name.trim_end_matches("_64").trim_end_matches("Async");
    matches!(name, "SetVector" | "GetVector" | "SetMatrix" | "GetMatrix").then_some(copy)
}

fn copy(context: &mut Context, call: &Call) -> Answer {
    // A vector is copied as a matrix of one row.
    let [rows, columns, size, from, from_step, to, to_step, stream] = if call.name.contains("Vector") {
        std::array::from_fn(|index| index.checked_sub(1).map_or(1, |index| call.words[index]))
    } else {
        call.args()
    };
    let number = |word: u64| if call.name.ends_with("_64") { word.cast_signed() } else { int(word).into() };
    let numbers = [rows, columns, size, from_step, to_step].map(number);
    if numbers[..2].iter().any(|&count| count < 0) || numbers[2..].iter().any(|&step| step <= 0) {
        return Err(INVALID_VALUE.because("is given a negative count, or a size or a distance that is not positive"));
    }
    let [rows, columns, size, from_step, to_step] = numbers.map(i64::cast_unsigned);
    if let step @ 1.. = rows.saturating_sub(from_step.min(to_step)) {
        return Err(
            MAPPING_ERROR.because(format!("copies {rows} rows, but has a leading dimension of only {}", rows - step))
        );
    }
    let width = rows.saturating_mul(size);
    let has_gaps = [from_step, to_step] != [rows; 2];
    let shape = if has_gaps {
        Shape { width, height: columns, depth: 1 }
    } else {
        Shape::linear(width.saturating_mul(columns))
    };
    let [to, from] =
        [(to, to_step), (from, from_step)].map(|(at, step)| Region::pitched(at, step.saturating_mul(size), 0));
    let call = Call { name: source_name(call).replace("_64", ""), ..call.clone() };
    context.copy(&call, to, from, shape, Direction::Any, stream)
}
