//! Level 1: routines on vectors.

use super::super::matrix::Matrix;
use super::super::operand::{Element, Operand};
use super::Routine;
use super::arguments::Arguments;
use crate::program::cuda::code::Answer;

pub fn routine(name: &str) -> Option<Routine> {
    Some(match name {
        "axpy" => axpy,
        "scal" => scale,
        "copy" => copy,
        "swap" => swap,
        "rot" => rotate,
        "dot" => dot,
        "asum" => |it| summarise(it, None, |x| x.iter().fold(0.0, |sum, x| sum + x.abs())),
        "nrm2" => |it| summarise(it, None, norm),
        "amax" => |it| summarise(it, Some(index_type(it)), |x| place_of_first(x, f64::gt)),
        "amin" => |it| summarise(it, Some(index_type(it)), |x| place_of_first(x, f64::lt)),
        _ => return None,
    })
}

/// A negative length is taken for 0.
fn length(it: &mut Arguments<'_>) -> u64 {
    it.number().max(0).cast_unsigned()
}

/// A routine on a single vector takes it for empty unless its increment is positive.
fn forwards(vector: Operand) -> Operand {
    Operand { columns: if vector.step > 0 { vector.columns } else { 0 }, ..vector }
}

fn axpy(it: &mut Arguments<'_>) -> Answer {
    let (n, alpha) = (length(it), it.scalar("alpha")?);
    let (x, y) = (it.vector("vector x", n)?, it.vector("vector y", n)?);
    it.queue(
        &[y],
        Box::new(move |on| {
            let sum = on.load_scaled(x, alpha)?.plus(&on.load(y)?);
            on.store(y, &sum)
        }),
    )
}

fn scale(it: &mut Arguments<'_>) -> Answer {
    let (n, alpha) = (length(it), it.scalar("alpha")?);
    let x = forwards(it.vector("vector x", n)?);
    it.queue(
        &[x],
        Box::new(move |on| {
            let scaled = on.load_scaled(x, alpha)?;
            on.store(x, &scaled)
        }),
    )
}

fn pair(it: &mut Arguments<'_>) -> Answer<(Operand, Operand)> {
    let n = length(it);
    Ok((it.vector("vector x", n)?, it.vector("vector y", n)?))
}

fn copy(it: &mut Arguments<'_>) -> Answer {
    let (x, y) = pair(it)?;
    it.queue(&[y], Box::new(move |on| on.load(x).and_then(|values| on.store(y, &values))))
}

fn swap(it: &mut Arguments<'_>) -> Answer {
    let (x, y) = pair(it)?;
    it.queue(
        &[x, y],
        Box::new(move |on| {
            let (first, second) = (on.load(x)?, on.load(y)?);
            on.store(x, &second).and(on.store(y, &first))
        }),
    )
}

fn rotate(it: &mut Arguments<'_>) -> Answer {
    let ((x, y), cosine, sine) = (pair(it)?, it.scalar("cosine")?, it.scalar("sine")?);
    it.queue(
        &[x, y],
        Box::new(move |on| {
            let (first, second, c, s) = (on.load(x)?, on.load(y)?, on.scalar(cosine)?, on.scalar(sine)?);
            let mixed = |a: f64, b: f64| {
                Matrix::from_fn(first.rows, 1, &|row, _| a * first.values[row] + b * second.values[row])
            };
            on.store(x, &mixed(c, s)).and(on.store(y, &mixed(-s, c)))
        }),
    )
}

fn dot(it: &mut Arguments<'_>) -> Answer {
    let (x, y) = pair(it)?;
    it.reduce(
        None,
        Box::new(move |on| {
            Some(on.load(x)?.values.iter().zip(&on.load(y)?.values).fold(0.0, |sum, (x, y)| sum + x * y))
        }),
    )
}

fn summarise(it: &mut Arguments<'_>, result: Option<Element>, summary: fn(&[f64]) -> f64) -> Answer {
    let n = length(it);
    let x = forwards(it.vector("vector x", n)?);
    it.reduce(result, Box::new(move |on| Some(summary(&on.load(x)?.values))))
}

/// Scaled, so that no square overflows.
fn norm(values: &[f64]) -> f64 {
    let largest = values.iter().fold(f64::MIN_POSITIVE, |largest, value| value.abs().max(largest));
    let scale = libm::scalbn(1.0, libm::ilogb(largest.min(f64::MAX)));
    values.iter().fold(0.0, |sum: f64, value| sum + (value / scale).powi(2)).sqrt() * scale
}

fn index_type(it: &Arguments<'_>) -> Element {
    if it.form.wide { Element::Int64 } else { Element::Int32 }
}

/// Where the first magnitude is that no other beats, counted from 1. It is 0 if there are none.
fn place_of_first(values: &[f64], beats: fn(&f64, &f64) -> bool) -> f64 {
    let best =
        (0..values.len()).reduce(|best, at| if beats(&values[at].abs(), &values[best].abs()) { at } else { best });
    best.map_or(0.0, |best| (best + 1) as f64)
}
