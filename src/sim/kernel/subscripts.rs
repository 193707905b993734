//! The subscripts of an access to an array of several dimensions.

use crate::finding::Operation;

/// Describes an expression such as `tile[y][x]`. The subscripts' values are the sources of its operation.
#[derive(Clone, Debug)]
pub(crate) struct Subscripts {
    /// As the expression calls it.
    pub array: String,
    pub operation: Operation,
    /// One for each subscript after the first.
    pub dimensions: Vec<Dimension>,
    pub element_bytes: u64,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Dimension {
    pub length: u32,
    /// Whether a subscript outside it is a fault.
    pub checked: bool,
}

impl Dimension {
    #[inline]
    pub fn forbids(self, index: i32) -> bool {
        self.checked && index as u32 >= self.length
    }
}
