//! Levels 2 and 3, but for the general products: sums, updates, and symmetric and triangular matrices.

use super::super::matrix::Matrix;
use super::super::operand::{Operand, Triangle};
use super::super::routine::Scalar;
use super::arguments::Arguments;
use super::product::Product;
use super::{INVALID_VALUE, Routine};
use crate::program::cuda::code::Answer;

const ONE: Scalar = Scalar::Value(1.0);

pub fn routine(name: &str) -> Option<Routine> {
    Some(match name {
        "geam" => geam,
        "dgmm" => dgmm,
        "ger" => ger,
        "syr" => syr,
        "syrk" => syrk,
        "symv" => symv,
        "symm" => symm,
        "trmv" => |it| with_vector(it, Triangular::times),
        "trsv" => |it| with_vector(it, Triangular::solve),
        "trmm" => |it| with_matrix(it, Triangular::times, true),
        "trsm" => |it| with_matrix(it, Triangular::solve, false),
        _ => return None,
    })
}

fn shape(it: &mut Arguments<'_>) -> Answer<[u64; 2]> {
    Ok([it.size("m")?, it.size("n")?])
}

fn geam(it: &mut Arguments<'_>) -> Answer {
    let (turn_a, turn_b, shape) = (it.is_transposed()?, it.is_transposed()?, shape(it)?);
    let (alpha, a) = (it.scalar("alpha")?, it.matrix("matrix A", shape, turn_a)?);
    let (beta, b) = (it.scalar("beta")?, it.matrix("matrix B", shape, turn_b)?);
    let c = it.matrix("matrix C", shape, false)?;
    if [a, b].iter().any(|input| input.address == c.address && (input.transposed || input.step != c.step)) {
        return Err(INVALID_VALUE
            .because("cannot transpose a matrix in place")
            .help("give the result memory of its own"));
    }
    it.queue(
        &[c],
        Box::new(move |on| {
            let sum = on.load_scaled(a, alpha)?.plus(&on.load_scaled(b, beta)?);
            on.store(c, &sum)
        }),
    )
}

fn dgmm(it: &mut Arguments<'_>) -> Answer {
    let (on_right, shape) = (it.is_on_right()?, shape(it)?);
    let (a, x) = (it.matrix("matrix A", shape, false)?, it.vector("vector x", shape[usize::from(on_right)])?);
    let c = it.matrix("matrix C", shape, false)?;
    it.queue(
        &[c],
        Box::new(move |on| {
            let (a, x) = (on.load(a)?, on.load(x)?);
            on.store(
                c,
                &Matrix::from_fn(a.rows, a.columns, &|i, j| a.at(i, j) * x.values[if on_right { j } else { i }]),
            )
        }),
    )
}

fn ger(it: &mut Arguments<'_>) -> Answer {
    let ([m, n], alpha) = (shape(it)?, it.scalar("alpha")?);
    let (left, right) = (it.moving_vector("vector x", m)?, it.moving_vector("vector y", n)?.transposed_if(true));
    Product { alpha, left, right, beta: ONE, addend: it.matrix("matrix A", [m, n], false)? }.queue(it)
}

fn syr(it: &mut Arguments<'_>) -> Answer {
    let (triangle, n, alpha) = (Some(it.triangle()?), it.size("n")?, it.scalar("alpha")?);
    let (left, addend) = (it.moving_vector("vector x", n)?, it.part_of_matrix("matrix A", [n, n], false, triangle)?);
    Product { alpha, left, right: left.transposed_if(true), beta: ONE, addend }.queue(it)
}

fn syrk(it: &mut Arguments<'_>) -> Answer {
    let (triangle, transposed, n, k) = (Some(it.triangle()?), it.is_transposed()?, it.size("n")?, it.size("k")?);
    let (alpha, left) = (it.scalar("alpha")?, it.matrix("matrix A", [n, k], transposed)?);
    let (beta, addend) = (it.scalar("beta")?, it.part_of_matrix("matrix C", [n, n], false, triangle)?);
    Product { alpha, left, right: left.transposed_if(true), beta, addend }.queue(it)
}

fn symv(it: &mut Arguments<'_>) -> Answer {
    let (triangle, n, alpha) = (Some(it.triangle()?), it.size("n")?, it.scalar("alpha")?);
    let (left, right) = (it.part_of_matrix("matrix A", [n, n], false, triangle)?, it.moving_vector("vector x", n)?);
    Product { alpha, left, right, beta: it.scalar("beta")?, addend: it.moving_vector("vector y", n)? }.queue(it)
}

fn symm(it: &mut Arguments<'_>) -> Answer {
    let (on_right, triangle, shape, alpha) = (it.is_on_right()?, Some(it.triangle()?), shape(it)?, it.scalar("alpha")?);
    let a = it.part_of_matrix("matrix A", [shape[usize::from(on_right)]; 2], false, triangle)?;
    let (b, beta, addend) =
        (it.matrix("matrix B", shape, false)?, it.scalar("beta")?, it.matrix("matrix C", shape, false)?);
    let [left, right] = if on_right { [b, a] } else { [a, b] };
    Product { alpha, left, right, beta, addend }.queue(it)
}

/// A triangular matrix that has been loaded, and whether it is then a lower one.
struct Triangular(Matrix, bool);

type Operation = fn(&Triangular, Matrix) -> Matrix;

impl Triangular {
    fn times(&self, right: Matrix) -> Matrix {
        self.0.times(&right)
    }

    fn solve(&self, right: Matrix) -> Matrix {
        self.0.solve(right, self.1)
    }
}

/// Which triangle is stored, and whether it is to be transposed.
fn triangle(it: &mut Arguments<'_>) -> Answer<(Option<Triangle>, bool)> {
    let (triangle, transposed) = (it.triangle()?, it.is_transposed()?);
    Ok((Some(Triangle { unit: it.has_unit_diagonal()?, ..triangle }), transposed))
}

fn with_vector(it: &mut Arguments<'_>, operation: Operation) -> Answer {
    let ((triangle, transposed), n) = (triangle(it)?, it.size("n")?);
    let (a, x) = (it.part_of_matrix("matrix A", [n, n], transposed, triangle)?, it.moving_vector("vector x", n)?);
    apply(it, operation, ONE, [a, x, x])
}

fn with_matrix(it: &mut Arguments<'_>, operation: Operation, has_output: bool) -> Answer {
    let (on_right, (triangle, transposed), shape, alpha) =
        (it.is_on_right()?, triangle(it)?, shape(it)?, it.scalar("alpha")?);
    let a = it.part_of_matrix("matrix A", [shape[usize::from(on_right)]; 2], transposed, triangle)?;
    let b = it.matrix("matrix B", shape, false)?;
    let c = if has_output { it.matrix("matrix C", shape, false)? } else { b };
    // Working from the right is working from the left on the transposes.
    apply(it, operation, alpha, [a, b, c].map(|matrix| matrix.transposed_if(on_right)))
}

fn apply(it: &mut Arguments<'_>, operation: Operation, alpha: Scalar, [a, input, output]: [Operand; 3]) -> Answer {
    let lower = a.triangle.is_some_and(|triangle| triangle.lower != a.transposed);
    it.queue(
        &[output],
        Box::new(move |on| {
            let result = operation(&Triangular(on.load(a)?, lower), on.load_scaled(input, alpha)?);
            on.store(output, &result)
        }),
    )
}
