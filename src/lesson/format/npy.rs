//! NumPy's `.npy` files: a header that is a Python dictionary, and then the elements.

use crate::lesson::{Array, Number, Type};

const MAGIC: &[u8] = b"\x93NUMPY";

pub(super) fn encode(array: &Array, row: Option<usize>) -> Vec<u8> {
    let kind = match array.ty() {
        Type::U8 | Type::U32 => 'u',
        Type::I32 | Type::I64 => 'i',
        Type::F32 | Type::F64 => 'f',
    };
    let shape = row.map_or(format!("{},", array.len()), |row| format!("{}, {row}", array.len() / row));
    let header = format!("{{'descr': '<{kind}{}', 'fortran_order': False, 'shape': ({shape}), }}", array.ty().bytes());
    // The data starts at byte 128.
    [MAGIC, &[1, 0, 118, 0], format!("{header:117}\n").as_bytes(), array.bytes()].concat()
}

pub(super) fn decode(bytes: &[u8]) -> Result<Vec<Number>, String> {
    let foreign = || "is not a NumPy .npy file".to_owned();
    let (header, data) = split(bytes).ok_or_else(foreign)?;
    let field = |name: &str, open, close| header.split_once(name)?.1.split_once(open)?.1.split(close).next();
    let (dtype, shape) = field("'descr'", '\'', '\'').zip(field("'shape'", '(', ')')).ok_or_else(foreign)?;
    if field("'fortran_order'", ':', ',').is_some_and(|value| value.contains("True")) {
        return Err("is in Fortran order; save it through `numpy.ascontiguousarray`".into());
    }
    let (kind, size) = match dtype.as_bytes() {
        [_, kind @ (b'i' | b'u' | b'b'), size @ (b'1' | b'2' | b'4' | b'8')]
        | [_, kind @ b'f', size @ (b'4' | b'8')] => (*kind, usize::from(size - b'0')),
        _ => return Err(format!("holds `{dtype:.20}`, which no buffer does; convert it with `astype`")),
    };
    let mut extents = shape.split(',').map(str::trim).filter(|extent| !extent.is_empty());
    if extents.try_fold(size, |bytes, extent| bytes.checked_mul(extent.parse().ok()?)) != Some(data.len()) {
        return Err(format!("is cut short, or has more than its shape ({shape:.40})"));
    }
    let element = |bytes: &[u8]| {
        let append = |bits: u64, byte: &u8| bits << 8 | u64::from(*byte);
        let bits = if dtype.starts_with('>') { bytes.iter().fold(0, append) } else { bytes.iter().rfold(0, append) };
        let unused = 64 - 8 * size;
        match (kind, size) {
            (b'f', 4) => Number::Single(f32::from_bits(bits as u32)),
            (b'f', _) => Number::Double(f64::from_bits(bits)),
            (b'i', _) => Number::Int((bits << unused) as i64 >> unused),
            _ => i64::try_from(bits).map_or(Number::Double(bits as f64), Number::Int),
        }
    };
    Ok(data.chunks_exact(size).map(element).collect())
}

/// The header and the data. From version 2 on, the header's length has four bytes.
fn split(bytes: &[u8]) -> Option<(&str, &[u8])> {
    let (length, rest) = match bytes.strip_prefix(MAGIC)? {
        [1, _, a, b, rest @ ..] => ([*a, *b, 0, 0], rest),
        [_, _, a, b, c, d, rest @ ..] => ([*a, *b, *c, *d], rest),
        _ => return None,
    };
    let (header, data) = rest.split_at_checked(u32::from_le_bytes(length) as usize)?;
    Some((str::from_utf8(header).ok()?, data))
}
