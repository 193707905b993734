//! A variable's dimensions and fields. PTX gives only its size in bytes, so these come from debug information.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// The shape of `Point grid[4][6]`: two dimensions, and elements with the fields of a `Point`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Shape {
    /// The lengths, outermost first. There are none if it is no array.
    pub dimensions: Vec<u64>,
    pub element_bytes: u64,
    /// Each struct comes before its own fields.
    pub fields: Vec<Field>,
}

/// A part of an array's elements, or all of one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Field {
    /// What follows the element's name: `.position.x`.
    pub suffix: String,
    /// Within the element.
    pub bytes: Range<u64>,
    /// `None` unless it is one number.
    pub encoding: Option<Encoding>,
}

/// What sort of number some bits stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Encoding {
    Signed,
    Unsigned,
    Float,
}

/// The subscripts of the element at a flat index: `[1][7]`. Only the first can be outside its dimension.
pub(crate) fn subscripts(dimensions: &[u64], mut index: i64) -> String {
    let mut inner = String::new();
    for length in dimensions.iter().skip(1).rev().map(|&length| (length as i64).max(1)) {
        (inner, index) = (format!("[{}]{inner}", index.rem_euclid(length)), index.div_euclid(length));
    }
    format!("[{index}]{inner}")
}
