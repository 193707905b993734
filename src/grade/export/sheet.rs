//! Reads a gradebook that a platform made and a spreadsheet may have saved again, and writes one that holds no formula.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::grade::Error;
use crate::grade::grades::Student;
use crate::grade::names::words;
use crate::report::table::counted;

const SHEET_BYTES: u64 = 64 << 20;

pub(super) type Row = Vec<String>;

/// The rows from the heading on, all as wide as the heading, without those that are empty or the
/// spaces round a cell.
/// `heading` finds that row, or says that this is another kind of file, or that the separator was another.
pub(super) fn read(path: &Path, heading: fn(&[Row]) -> Option<usize>, wanted: &str) -> Result<Vec<Row>, Error> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(SHEET_BYTES + 1).read_to_end(&mut bytes))
        .map_err(Error::unreadable(path))?;
    if bytes.len() as u64 > SHEET_BYTES {
        return Err(Error::refused(path, format!("is larger than the limit of {} MiB", SHEET_BYTES >> 20)));
    }
    let text = String::from_utf8(bytes).ok().filter(|text| !text.contains('\0'));
    let text =
        text.ok_or_else(|| Error::refused(path, "is not UTF-8 text; download it again, or save it as CSV UTF-8"))?;
    let split = |&separator: &u8| {
        let mut reader = csv::ReaderBuilder::new();
        let records = reader.has_headers(false).flexible(true).delimiter(separator).from_reader(text.as_bytes());
        let rows = records
            .into_records()
            .flatten()
            .map(|record| record.iter().map(|cell| cell.trim().into()).collect::<Row>());
        let mut rows: Vec<_> = rows.filter(|row| row.iter().any(|cell| !cell.is_empty())).collect();
        Some(rows.split_off(heading(&rows)?))
    };
    let mut rows = b",;\t".iter().find_map(split).ok_or_else(|| Error::refused(path, format!("is not {wanted}")))?;
    let width = rows[0].iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1);
    if let Some(row) = rows.iter().find(|row| row.iter().skip(width).any(|cell| !cell.is_empty())) {
        let why = format!("has more cells than headings in the row of `{}`; download it again", row[0]);
        return Err(Error::refused(path, why));
    }
    rows.iter_mut().for_each(|row| row.resize(width, String::new()));
    Ok(rows)
}

/// Both platforms read commas, whatever they wrote.
pub(super) fn write(rows: &[Row]) -> String {
    let mut writer = csv::Writer::from_writer(Vec::new());
    // Writing to memory fails only for rows of unequal widths.
    rows.iter().for_each(|row| drop(writer.write_record(row)));
    String::from_utf8_lossy(&writer.into_inner().unwrap_or_default()).into_owned()
}

/// A cell that a spreadsheet shows and does not work out.
pub(super) fn as_text(cell: &str) -> String {
    let bare = cell.trim();
    let is_formula = bare.starts_with(['=', '+', '-', '@']) && bare != "-" && number(bare).is_none();
    format!("{}{cell}", if is_formula { "'" } else { "" })
}

/// A number in any country's spelling: the last point or comma is the decimal one, as Canvas has it.
pub(super) fn number(cell: &str) -> Option<f64> {
    let (whole, fraction) = cell.rsplit_once(['.', ',']).unwrap_or((cell, ""));
    let digits = format!("{}.{fraction}", whole.replace(['.', ','], ""));
    digits.parse().ok().filter(|number: &f64| number.is_finite())
}

/// For each row, its student: the one student that it `fits`, if no other row fits them too. The others get a warning.
/// If that leaves nobody, it fails with words that go on from the file's name: why, or else `advice`.
pub(super) fn seat<'a>(
    students: &'a [Student],
    rows: usize,
    fits: impl Fn(&Student) -> Vec<usize>,
    advice: &str,
    warnings: &mut Vec<String>,
) -> Result<Vec<Option<&'a Student>>, String> {
    let mut why_nobody = format!("has none of these students; {advice}");
    let mut claims = vec![Vec::new(); rows];
    for student in students {
        match fits(student)[..] {
            [row] => claims[row].push(student),
            [] => warnings.push(format!("{} fits no row, so enter that grade yourself", student.who.label())),
            ref rows => {
                let (who, count) = (student.who.label(), rows.len());
                warnings.push(format!("{who} fits {count} rows, so enter that grade yourself"));
                why_nobody = format!("has {count} rows that match {who}; name the student by their login or ID");
            }
        }
    }
    for claim in claims.iter().filter(|claim| claim.len() > 1) {
        let names: Vec<_> = claim.iter().map(|student| student.who.label()).collect();
        warnings.push(format!("{} fit one row, so enter that grade yourself", names.join(" and ")));
    }
    let absent = claims.iter().filter(|claim| claim.is_empty()).count();
    if absent > 0 {
        warnings.push(format!("no submission was found for {}, left as before", counted(absent as u64, "row")));
    }
    let seats: Vec<_> = claims.into_iter().map(|claim| claim.first().copied().filter(|_| claim.len() == 1)).collect();
    if seats.iter().all(Option::is_none) { Err(why_nobody) } else { Ok(seats) }
}

/// The rows in which one of the `columns` is the student's name, login or address.
pub(super) fn rows_naming(rows: &[Row], columns: usize) -> impl Fn(&Student) -> Vec<usize> + use<> {
    let names = |row: &Row| {
        let logins = row[..columns].iter().filter_map(|cell| Some(cell.split_once('@')?.0));
        row[..columns].iter().map(String::as_str).chain(logins).map(words).collect::<Vec<_>>()
    };
    let names: Vec<_> = rows.iter().map(names).collect();
    move |student| {
        let name = words(&student.who.name);
        (0..names.len()).filter(|&row| !name.is_empty() && names[row].contains(&name)).collect()
    }
}
