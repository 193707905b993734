//! General products of a matrix with a matrix or a vector, in batches and in mixed types.

use super::super::matrix::Matrix;
use super::super::operand::Element::{Bfloat, Double, Half, Int8, Int32, Single};
use super::super::operand::{Batch, Element, Operand};
use super::super::routine::{Member, Scalar};
use super::super::{lacks, source_name};
use super::arguments::Arguments;
use super::{NOT_SUPPORTED, Routine};
use crate::finding::{Finding, Kind};
use crate::program::cuda::calls::int;
use crate::program::cuda::code::Answer;

/// `alpha` times the product of `left` and `right`, plus `beta` times `addend`.
#[derive(Clone, Copy)]
pub struct Product {
    pub alpha: Scalar,
    pub left: Operand,
    pub right: Operand,
    pub beta: Scalar,
    pub addend: Operand,
}

impl Product {
    /// A factor of which one triangle is given is symmetric.
    pub fn compute(self, on: &mut Member<'_>) -> Option<Matrix> {
        let (alpha, sum) = (on.scalar(self.alpha)?, on.load_scaled(self.addend, self.beta)?);
        if alpha == 0.0 {
            return Some(sum);
        }
        let mut whole =
            |factor: Operand| on.load(factor).map(|it| if factor.triangle.is_some() { it.mirrored() } else { it });
        Some(whole(self.left)?.times(&whole(self.right)?).scaled(alpha).plus(&sum))
    }

    /// On a GPU, many threads compute a product at once. The call succeeds all the same.
    pub fn check_output(self, it: &mut Arguments<'_>, output: Operand) {
        let is_shared = output.rows.saturating_mul(output.columns) > 1;
        let overwritten = [self.left, self.right].into_iter().find(|it| it.address == output.address && !it.is_empty());
        let (what, help) = match (overwritten, output.batch) {
            (Some(factor), _) if is_shared => {
                (format!("writes its result over its {}", factor.name), "give the result memory of its own")
            }
            (_, Batch::Stride(0)) if it.batch > 1 && !output.is_empty() => {
                ("writes every result of its batch to one place".into(), "give the output a stride")
            }
            _ => return,
        };
        let finding = Finding::error(Kind::DataRace, format!("`{}` {what}", source_name(it.call))).help(help);
        it.context.report(finding, &it.call.stack, "its threads race with each other");
    }

    /// Queues it, with the result in place of the addend.
    pub fn queue(self, it: &mut Arguments<'_>) -> Answer {
        self.check_output(it, self.addend);
        it.queue(&[self.addend], Box::new(move |on| self.compute(on).and_then(|sum| on.store(self.addend, &sum))))
    }
}

pub fn routine(name: &str) -> Option<Routine> {
    match name {
        "gemm" => Some(gemm),
        "gemv" => Some(gemv),
        _ => None,
    }
}

fn gemm(it: &mut Arguments<'_>) -> Answer {
    let (turn_a, turn_b) = (it.is_transposed()?, it.is_transposed()?);
    let (m, n, k) = (it.size("m")?, it.size("n")?, it.size("k")?);
    let (alpha, left, right) =
        (it.word(), it.matrix("matrix A", [m, k], turn_a)?, it.matrix("matrix B", [k, n], turn_b)?);
    let (beta, addend) = (it.word(), it.matrix("matrix C", [m, n], false)?);
    it.batch_count()?;
    let scale = match it.form.element {
        Some(element) => element,
        None => {
            let number = int(it.word());
            compute_type(it, number)?
        }
    };
    check_types(scale, [left, right, addend])?;
    let (alpha, beta) = (it.scalar_at("alpha", alpha, scale)?, it.scalar_at("beta", beta, scale)?);
    Product { alpha, left, right, beta, addend }.queue(it)
}

fn gemv(it: &mut Arguments<'_>) -> Answer {
    let (transposed, m, n) = (it.is_transposed()?, it.size("m")?, it.size("n")?);
    let [rows, columns] = if transposed { [n, m] } else { [m, n] };
    let (alpha, left) = (it.scalar("alpha")?, it.matrix("matrix A", [rows, columns], transposed)?);
    let (right, beta, addend) =
        (it.vector("vector x", columns)?, it.scalar("beta")?, it.moving_vector("vector y", rows)?);
    it.batch_count()?;
    if left.is_empty() { Ok(()) } else { Product { alpha, left, right, beta, addend }.queue(it) }
}

/// The type of the factors for a `cublasComputeType_t`, or for the `cudaDataType` that older code gives instead.
pub fn compute_type(it: &mut Arguments<'_>, number: i32) -> Answer<Element> {
    match number {
        64 | 65 => Ok(Half),
        68 | 69 | 74 | 75 | 77 | 78 => Ok(Single),
        70 | 71 | 79 => Ok(Double),
        72 | 73 => Ok(Int32),
        _ => Element::numbered(number.into())
            .ok_or_else(|| lacks(it.context, it.call, &format!("the compute type {number}"))),
    }
}

/// cuBLAS has only some combinations of types.
pub fn check_types(computed: Element, [a, b, c]: [Operand; 3]) -> Answer {
    let exists = match computed {
        Half | Double => [a.element, c.element] == [computed; 2],
        Int32 => a.element == Int8 && [Int32, Int8].contains(&c.element),
        Single if c.element == Single => [Half, Bfloat, Single, Int8].contains(&a.element),
        Single => [Half, Bfloat].contains(&a.element) && c.element == a.element,
        _ => false,
    };
    if exists && a.element == b.element {
        return Ok(());
    }
    let help = "A and B must have one type, and C that type or `float`; the compute type must be at least as wide";
    Err(NOT_SUPPORTED.because("is given types that cuBLAS cannot combine").help(help))
}
