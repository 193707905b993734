//! Arrays as files: those that a teacher gives as data, and those that a student's program reads and writes.

mod netpbm;
mod npy;

use serde::Deserialize;

use super::{Array, Number, Type};

/// How a file holds an array's elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Format {
    /// Their bytes, little-endian.
    Raw,
    /// Numbers, with spaces, commas, semicolons or line breaks between them.
    Text,
    /// An image: red, green and blue for each pixel, row by row.
    Ppm,
    /// A grey image.
    Pgm,
    /// NumPy's format.
    Npy,
}

/// What a file says beside an array's elements.
pub(super) struct Shape {
    /// Numbers that come first: a line of text, or `int`s.
    pub header: Vec<i64>,
    /// The elements in a row, if the array is a table.
    pub row: Option<usize>,
}

impl Format {
    pub(super) fn encode(self, array: &Array, Shape { header, row }: &Shape) -> Result<Vec<u8>, String> {
        let line = |numbers: &[Number]| numbers.iter().map(Number::to_string).collect::<Vec<_>>().join(" ") + "\n";
        Ok(match self {
            Self::Raw => {
                header.iter().flat_map(|&it| (it as i32).to_le_bytes()).chain(array.bytes().iter().copied()).collect()
            }
            Self::Text => {
                let (header, numbers): (Vec<_>, Vec<_>) =
                    (header.iter().map(|&it| Number::Int(it)).collect(), array.numbers().collect());
                let lines = header.chunks(usize::MAX).chain(numbers.chunks(row.unwrap_or(1)));
                lines.map(line).collect::<String>().into()
            }
            Self::Ppm => netpbm::encode(array, 3, row.unwrap_or(array.len()))?,
            Self::Pgm => netpbm::encode(array, 1, row.unwrap_or(array.len()))?,
            Self::Npy => npy::encode(array, *row),
        })
    }

    /// At most `count` numbers that follow some words in a text, up to the first word that is no number.
    pub(super) fn numbers_after(start: &str, bytes: &[u8], count: usize, ty: Type) -> Result<Array, String> {
        let text = String::from_utf8_lossy(bytes);
        let (_, rest) = text.split_once(start).ok_or_else(|| format!("does not have `{start}`"))?;
        convert(words(rest).map_while(number).take(count).collect(), ty)
    }

    /// The format that a file's name suggests.
    pub fn of(file: &str) -> Self {
        match file.rsplit_once('.').map(|(_, ending)| ending.to_lowercase()).as_deref() {
            Some("raw" | "bin") => Self::Raw,
            Some("ppm") => Self::Ppm,
            Some("pgm") => Self::Pgm,
            Some("npy") => Self::Npy,
            _ => Self::Text,
        }
    }

    /// All of a file's elements, as values of a type; or words that go on from its name to say why not.
    pub fn decode(self, bytes: &[u8], ty: Type) -> Result<Array, String> {
        match self {
            Self::Raw if !bytes.len().is_multiple_of(ty.bytes()) => {
                Err(format!("has {} bytes, which is no whole number of `{}`s", bytes.len(), ty.in_cuda()))
            }
            Self::Raw => Ok(Array::from_bytes(ty, bytes)),
            Self::Text => {
                let text = String::from_utf8_lossy(bytes);
                let parse = |word| number(word).ok_or_else(|| format!("has `{word:.20}` where a number should be"));
                convert(words(&text).map(parse).collect::<Result<_, _>>()?, ty)
            }
            Self::Ppm | Self::Pgm => convert(netpbm::decode(bytes, ty)?, ty),
            Self::Npy => convert(npy::decode(bytes)?, ty),
        }
    }
}

/// The words of a text, as spreadsheets and programs separate them. A line's comment starts with `#`.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let code = text.trim_start_matches('\u{feff}').split(['\n', '\r']).filter_map(|line| line.split('#').next());
    code.flat_map(|line| line.split(|c: char| c.is_whitespace() || ",;\"".contains(c))).filter(|word| !word.is_empty())
}

fn number(word: &str) -> Option<Number> {
    word.parse().map(Number::Int).or_else(|_| word.parse().map(Number::Double)).ok()
}

/// Refuses a number that an integer type would change.
fn convert(numbers: Vec<Number>, ty: Type) -> Result<Array, String> {
    let array = Array::from_fn(ty, numbers.len(), &|index| numbers[index]);
    let changed = |(given, kept): &(&Number, Number)| !ty.is_float() && given.as_f64() != kept.as_f64();
    let misfit = numbers.iter().zip(array.numbers()).find(changed);
    misfit.map_or(Ok(array), |(given, _)| Err(format!("holds {given}, which does not fit `{}`", ty.in_cuda())))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_read_as_people_and_spreadsheets_write_it() {
        let read = |text: &str| Format::Text.decode(text.as_bytes(), Type::I32);
        assert_eq!(read("\u{feff}# rows\r\n1, \"-2\";3.0\r\t4 # last\n"), Ok(Array::of(&[1, -2, 3, 4])));
        assert_eq!(read("1 two"), Err("has `two` where a number should be".into()));
        assert_eq!(read("1.5"), Err("holds 1.5, which does not fit `int`".into()));
    }

    #[test]
    fn what_is_written_is_read_back() {
        let array = Array::of(&[0u8, 9, 10, 13, 32, 255]);
        for format in [Format::Raw, Format::Text, Format::Ppm, Format::Pgm, Format::Npy] {
            let file = format.encode(&array, &Shape { header: Vec::new(), row: Some(3) }).unwrap();
            assert_eq!(format.decode(&file, Type::U8).as_ref(), Ok(&array), "{format:?}");
        }
    }

    #[test]
    fn an_image_gives_whole_numbers_or_fractions() {
        let binary = b"P6 # by hand\n1 1\n255\n\x0a\x00\xff";
        assert_eq!(Format::Ppm.decode(binary, Type::U8), Ok(Array::of(&[10u8, 0, 255])));
        assert_eq!(Format::Pgm.decode(b"P2\r\n2 1\r\n4\r\n1 4\r\n", Type::F32), Ok(Array::of(&[0.25f32, 1.0])));
        assert_eq!(Format::Pgm.decode(b"P5 1 1 999 \x01\x02", Type::I32), Ok(Array::of(&[258])));
        assert!(Format::Ppm.decode(&binary[..binary.len() - 1], Type::U8).unwrap_err().contains("2 values"));
    }

    #[test]
    fn numpy_arrays_are_converted_or_refused() {
        let read = |header: &str, data: &[u8]| {
            let file = [b"\x93NUMPY\x01\x00", &[header.len() as u8, 0][..], header.as_bytes(), data].concat();
            Format::Npy.decode(&file, Type::F32)
        };
        let header = "{'descr': '>i2', 'fortran_order': False, 'shape': (1, 2), }\n";
        assert_eq!(read(header, &[255, 254, 1, 0]), Ok(Array::of(&[-2f32, 256.0])));
        assert!(read(header, &[255, 254]).unwrap_err().contains("cut short"));
        assert!(read(&header.replace("False", "True"), &[0; 4]).unwrap_err().contains("ascontiguousarray"));
        assert!(read(&header.replace(">i2", "<c8"), &[0; 16]).unwrap_err().contains("astype"));
    }
}
