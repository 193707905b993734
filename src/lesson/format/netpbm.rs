//! PPM and PGM images, in binary or as text. In a buffer of floats, a sample is a fraction from 0 to 1.

use super::{number, words};
use crate::lesson::{Array, Number, Type};

pub(super) fn encode(array: &Array, channels: usize, row: usize) -> Result<Vec<u8>, String> {
    if !row.is_multiple_of(channels) || !array.len().is_multiple_of(row) {
        return Err(format!(
            "{} values in rows of {row} do not make an image of {channels} for each pixel",
            array.len()
        ));
    }
    let header = format!("P{}\n{} {}\n255\n", if channels == 1 { 5 } else { 6 }, row / channels, array.len() / row);
    let white = if array.ty().is_float() { 255.0 } else { 1.0 };
    Ok(header.bytes().chain(array.numbers().map(|sample| (sample.as_f64() * white).round() as u8)).collect())
}

pub(super) fn decode(bytes: &[u8], ty: Type) -> Result<Vec<Number>, String> {
    let foreign = || "is not a PPM or PGM image".to_owned();
    let mut rest = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    let (channels, is_text) = match next_word(&mut rest) {
        "P2" => (1, true),
        "P3" => (3, true),
        "P5" => (1, false),
        "P6" => (3, false),
        _ => return Err(foreign()),
    };
    let mut size = || next_word(&mut rest).parse::<u16>().ok().filter(|&size| size > 0).ok_or_else(foreign);
    let (width, height, white) = (size()?, size()?, size()?);
    let samples: Vec<_> = if is_text {
        words(&String::from_utf8_lossy(rest)).map(number).collect::<Option<_>>().ok_or_else(foreign)?
    } else {
        let big_endian = |bytes: &[u8]| Number::Int(bytes.iter().fold(0, |sum, &byte| sum << 8 | i64::from(byte)));
        rest.get(1..).unwrap_or_default().chunks_exact(if white > 255 { 2 } else { 1 }).map(big_endian).collect()
    };
    if samples.len() as u64 != u64::from(width) * u64::from(height) * channels {
        return Err(format!("has {} values, which do not make its {width} by {height} pixels", samples.len()));
    }
    let fraction = |sample: Number| Number::Double(sample.as_f64() / f64::from(white));
    Ok(if ty.is_float() { samples.into_iter().map(fraction).collect() } else { samples })
}

/// Takes the next word of a header, and leaves the space after it.
fn next_word<'a>(rest: &mut &'a [u8]) -> &'a str {
    *rest = rest.trim_ascii_start();
    while rest.starts_with(b"#") {
        *rest = rest[rest.iter().position(|byte| b"\r\n".contains(byte)).unwrap_or(rest.len())..].trim_ascii_start();
    }
    let (word, after) = rest.split_at(rest.iter().position(u8::is_ascii_whitespace).unwrap_or(rest.len()));
    *rest = after;
    str::from_utf8(word).unwrap_or_default()
}
