//! Makes a buffer's input. Each element depends only on the seed and its index, so cores can share the work.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use serde::Deserialize;

use super::files::Files;
use super::{Array, Digest, Element, Expr, Format, Number, Params};

/// How an input is filled. The manual's "Writing a lesson" describes each kind.
#[derive(Clone, Debug, Deserialize)]
#[serde(
    tag = "kind",
    rename_all = "kebab-case",
    deny_unknown_fields,
    expecting = "a table such as { kind = \"fractions\" }"
)]
pub(super) enum Generator {
    /// Stands only under the public input seed, so that knowing the story's answer earns nothing.
    Story {
        values: Vec<Number>,
    },
    Repeat {
        values: Vec<Number>,
    },
    Range {
        min: Expr,
        max: Expr,
        divide: Option<Expr>,
    },
    Fractions {
        min: Option<Bound>,
        max: Option<Bound>,
    },
    Formula {
        value: Expr,
        divide: Option<Expr>,
    },
    Image {
        width: Expr,
    },
    Clustered {
        labels: String,
        dims: Expr,
        spread: f64,
    },
    Sample {
        from: String,
        dims: Expr,
    },
    File {
        path: String,
        format: Option<Format>,
        /// How many elements come before the data, such as a line of sizes.
        #[serde(default)]
        skip: usize,
    },
}

/// An end of a range of fractions.
#[derive(Clone, Debug, Deserialize)]
#[serde(untagged, expecting = "expected a number, or an expression in quotes")]
pub(super) enum Bound {
    Whole(Expr),
    Fraction(f64),
}

/// What a generator works from.
pub(super) struct Request<'a> {
    pub element: Element,
    pub len: usize,
    pub params: &'a Params,
    /// The inputs declared before this one.
    pub earlier: &'a BTreeMap<String, Array>,
    pub seed: Digest,
    pub files: &'a Files,
}

impl Generator {
    pub fn generate(&self, request: &Request<'_>) -> Result<Array, String> {
        let Request { element, len, params, earlier, seed, files } = *request;
        let ty = element.ty();
        let fill = |value: &(dyn Fn(usize) -> Number + Sync)| Array::from_fn(element, len, value);
        let random = |index: usize| seed.number(index as u64);
        let input = |name: &str| earlier.get(name).ok_or_else(|| format!("`{name}` is not an earlier input"));
        Ok(match self {
            Self::Story { values } if values.len() != len => {
                return Err(format!("the story has {} values, and the buffer {len}", values.len()));
            }
            Self::Repeat { values } if values.is_empty() => return Err("there are no values to repeat".into()),
            Self::Story { values } | Self::Repeat { values } => fill(&|index| values[index % values.len()]),
            Self::Range { min, max, divide } => {
                let (min, max, scale) = (min.eval(params)?, max.eval(params)?, divider(divide.as_ref(), params)?);
                let count = max.checked_sub(min).filter(|&span| span >= 0);
                let count = count.ok_or_else(|| format!("there is no range from {min} to {max}"))? as u64 + 1;
                fill(&|index| scale(min + random(index).below(count) as i64))
            }
            Self::Fractions { min, max } => {
                let bound = |bound: &Option<Bound>, usual| match bound {
                    Some(Bound::Whole(expr)) => expr.eval(params).map(|value| value as f64),
                    Some(Bound::Fraction(value)) => Ok(*value),
                    None => Ok(usual),
                };
                let (min, max) = (bound(min, 0.0)?, bound(max, 1.0)?);
                fill(&|index| Number::Double(min + (max - min) * random(index).fraction()))
            }
            Self::Formula { value, divide } => {
                let (scale, failure) = (divider(divide.as_ref(), params)?, OnceLock::new());
                let array = fill(&|index| {
                    let value = value.eval_with(&|name| match name {
                        "i" => Some(index as i64),
                        "random" => Some(random(index).below(1 << 31) as i64),
                        _ => params.get(name).copied(),
                    });
                    scale(value.map_err(|error| failure.set(error)).unwrap_or_default())
                });
                return failure.into_inner().map_or(Ok(array), Err);
            }
            Self::Image { width } => {
                let width = width.length(params)?;
                let height = (len / 3).div_ceil(width).max(1);
                fill(&|index| {
                    let (column, row) = ((index / 3 % width) as f64, (index / 3 / width) as f64);
                    let colour = landscape((column + 0.5) / width as f64, (row + 0.5) / height as f64, seed);
                    let level = (colour[index % 3] + 0.04 * (random(index).fraction() - 0.5)).clamp(0.0, 1.0);
                    Number::Double(if ty.is_float() { level } else { (255.0 * level).round() })
                })
            }
            Self::Clustered { labels, dims, spread } => {
                let (labels, dims, centres) = (input(labels)?, dims.length(params)?, seed.bytes(b"centres"));
                if labels.len().checked_mul(dims) != Some(len) {
                    return Err(format!("{} labels of {dims} dimensions do not make {len} elements", labels.len()));
                }
                fill(&|index| {
                    let centre = centres.number(labels.get(index / dims).as_i64() as u64).number((index % dims) as u64);
                    Number::Double(centre.fraction() + spread * (2.0 * random(index).fraction() - 1.0))
                })
            }
            Self::Sample { from, dims } => {
                let (from, dims) = (input(from)?, dims.length(params)?);
                let rows = (from.len() / dims) as u64;
                if rows == 0 {
                    return Err(format!("the input to sample has fewer than {dims} elements"));
                }
                fill(&|index| from.get(random(index / dims).below(rows) as usize * dims + index % dims))
            }
            Self::File { path, format, skip } => {
                let bytes = files.require_bytes(path).map_err(|error| error.to_string())?;
                let array =
                    format.unwrap_or(Format::of(path)).decode(&bytes, ty).map_err(|why| format!("{path} {why}"))?;
                let count = array.len().saturating_sub(*skip);
                if count != len {
                    return Err(format!("{path} has {count} elements, and the buffer {len}"));
                }
                fill(&|index| array.get(skip + index))
            }
        })
    }
}

fn divider(divide: Option<&Expr>, params: &Params) -> Result<impl Fn(i64) -> Number + Sync + use<>, String> {
    let by = divide.map(|by| by.length(params)).transpose()?;
    Ok(move |value| by.map_or(Number::Int(value), |by| Number::Double(value as f64 / by as f64)))
}

/// The colour at a point of the unit square: an evening sky, a sun, and three ranges of hills that the seed shapes.
fn landscape(x: f64, y: f64, seed: Digest) -> [f64; 3] {
    const HILLS: [(f64, [f64; 3]); 3] =
        [(0.84, [0.08, 0.25, 0.14]), (0.70, [0.25, 0.50, 0.22]), (0.56, [0.42, 0.33, 0.55])];
    let blend = |a: [f64; 3], b: [f64; 3], share: f64| [0, 1, 2].map(|c| a[c] + (b[c] - a[c]) * share);
    let chance = |what: usize| seed.number(u64::MAX - 1 - what as u64).fraction();
    for (range, (top, colour)) in HILLS.into_iter().enumerate() {
        // libm's sine, since the platform's may round differently from one machine to the next.
        let ridge = top + 0.06 * libm::sin((5.0 + 2.0 * range as f64) * x + 6.0 * chance(range));
        if y > ridge {
            return blend(colour, [0.0; 3], 1.5 * (y - ridge));
        }
    }
    let (across, down) = (x - 0.25 - 0.5 * chance(3), y - 0.3);
    if across * across + down * down < 0.014 {
        return [0.98, 0.90, 0.45];
    }
    blend([0.15, 0.35, 0.75], [0.97, 0.58, 0.35], y / 0.62)
}
