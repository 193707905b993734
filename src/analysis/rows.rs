//! Describes a subscript that has left its row: `tile[1][8]`, where each row has 8 elements.

use super::naming;
use crate::finding::{Cause, Element, Stray, StrayKind};
use crate::sim::address::{self, SHARED};
use crate::sim::kernel::Subscripts;
use crate::sim::observer::{Scene, Witness};

/// The subscript at `position` is the one at fault.
pub(super) fn cause(
    scene: &Scene<'_>,
    who: Witness,
    subscripts: &Subscripts,
    indices: &[i32],
    position: usize,
) -> Cause {
    let Subscripts { array, operation, dimensions, element_bytes } = subscripts;
    let indices: Vec<i64> = indices.iter().map(|&index| index.into()).collect();
    let kind = StrayKind::OutsideRow {
        array: array.clone(),
        indices: indices.clone(),
        position,
        length: dimensions[position - 1].length.into(),
    };
    // The check has no address, but that of a shared array follows from its name.
    let element = scene.kernel.shared_arrays.iter().position(|shared| shared.name == *array).map(|shared| {
        let flat = dimensions.iter().zip(&indices[1..]).fold(indices[0], |flat, (dimension, &index)| {
            flat.wrapping_mul(dimension.length.into()).wrapping_add(index)
        });
        let address = (SHARED + address::shared_array(shared)).wrapping_add((flat as u64).wrapping_mul(*element_bytes));
        Element { name: Element::subscripted(array, &indices), address }
    });
    Cause::Stray(Box::new(Stray { site: naming::site(scene, who), operation: *operation, element, kind }))
}
