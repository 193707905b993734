//! Reads debug information: the lines, variables and types of an executable, a shared library or a debug build's PTX.

mod types;
mod variables;

use std::cell::{OnceCell, RefCell};
use std::convert::Infallible;
use std::fs::File;
use std::io::Read;
use std::rc::Rc;
use std::sync::Arc;

use gimli::{DebugInfoOffset, EndianRcSlice, LittleEndian, Reader as _};
use object::elf::{FileHeader64, SHF_COMPRESSED};
use object::read::elf::{FileHeader, SectionHeader};
use rustc_hash::FxHashMap;

use types::Types;
pub(crate) use types::{Layout, Type};
use variables::Variables;
pub(crate) use variables::{Place, Variable};

type Reader = EndianRcSlice<LittleEndian>;
type Entry = gimli::DebuggingInformationEntry<Reader>;
type Unit<'a> = gimli::UnitRef<'a, Reader>;

pub(crate) struct DebugInfo {
    dwarf: Arc<gimli::Dwarf<Reader>>,
    lines: addr2line::Context<Reader>,
    units: Vec<gimli::Unit<Reader>>,
    variables: OnceCell<Variables>,
    types: RefCell<FxHashMap<DebugInfoOffset, Rc<Type>>>,
}

impl DebugInfo {
    /// `None` if the file is no ELF. One without debug information, or with it compressed, has no lines or variables.
    pub fn read(mut file: &File) -> Option<Self> {
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).ok()?;
        let (bytes, endian) = (bytes.as_slice(), object::LittleEndian);
        let sections = FileHeader64::parse(bytes).ok()?.sections(endian, bytes).ok()?;
        Self::from_sections(|name| {
            let section = sections.section_by_name(endian, name.as_bytes()).map(|(_, section)| section);
            let plain = section.filter(|section| !section.sh_flags(endian).contains(SHF_COMPRESSED));
            plain.and_then(|section| section.data(endian, bytes).ok()).unwrap_or_default().into()
        })
    }

    /// `section` gives the bytes of the section that has a name, and none if there is no such section.
    pub fn from_sections(mut section: impl FnMut(&str) -> Rc<[u8]>) -> Option<Self> {
        let load = |id: gimli::SectionId| Ok::<_, Infallible>(Reader::new(section(id.name()), LittleEndian));
        #[expect(clippy::arc_with_non_send_sync, reason = "addr2line shares it only so")]
        let dwarf = Arc::new(gimli::Dwarf::load(load).ok()?);
        let mut headers = dwarf.units();
        let units = std::iter::from_fn(|| headers.next().ok()?).filter_map(|header| dwarf.unit(header).ok()).collect();
        let lines = addr2line::Context::from_arc_dwarf(Arc::clone(&dwarf)).ok()?;
        Some(Self { dwarf, lines, units, variables: OnceCell::new(), types: RefCell::default() })
    }

    /// The function, file and line at an address, and those of the calls by which it was inlined there.
    pub fn calls_at(&self, address: u64) -> Vec<(String, String, u32)> {
        let Ok(mut frames) = self.lines.find_frames(address).skip_all_loads() else { return Vec::new() };
        let call = |frame: addr2line::Frame<'_, Reader>| {
            let function = frame.function.and_then(|function| Some(function.raw_name().ok()?.into_owned()));
            let place = frame.location?;
            Some((function.unwrap_or_default(), place.file?.to_owned(), place.line?))
        };
        std::iter::from_fn(|| frames.next().ok()?).filter_map(call).collect()
    }

    fn units(&self) -> impl Iterator<Item = Unit<'_>> {
        self.units.iter().map(|unit| unit.unit_ref(&self.dwarf))
    }

    pub fn variables(&self) -> &Variables {
        self.variables.get_or_init(|| Variables::of(self))
    }

    pub fn types(&self) -> Types<'_> {
        Types(self)
    }

    fn entry(&self, at: DebugInfoOffset) -> Option<(Unit<'_>, Entry)> {
        let (unit, offset) = self.units().find_map(|unit| Some((unit, at.to_unit_offset(&unit.header)?)))?;
        Some((unit, unit.entry(offset).ok()?))
    }
}

fn name_of(unit: Unit<'_>, entry: &Entry) -> Option<String> {
    Some(unit.attr_string(entry.attr_value(gimli::DW_AT_name)?).ok()?.to_string_lossy().ok()?.into_owned())
}

/// The entry that an attribute refers to.
fn reference(unit: Unit<'_>, entry: &Entry, attribute: gimli::DwAt) -> Option<DebugInfoOffset> {
    match entry.attr_value(attribute)? {
        gimli::AttributeValue::UnitRef(offset) => offset.to_debug_info_offset(&unit.header),
        gimli::AttributeValue::DebugInfoRef(offset) => Some(offset),
        _ => None,
    }
}

/// The expression of an attribute, if that is a single operation.
fn only_operation(unit: Unit<'_>, entry: &Entry, attribute: gimli::DwAt) -> Option<gimli::Operation<Reader>> {
    let mut bytes = entry.attr_value(attribute)?.exprloc_value()?.0;
    gimli::Operation::parse(&mut bytes, unit.encoding()).ok().filter(|_| bytes.is_empty())
}
