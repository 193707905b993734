//! C++ types, as far as it takes to find a pointer in a variable and to name the parts of an element.

use std::rc::Rc;

use gimli::DebugInfoOffset;

use super::{DebugInfo, Entry, Unit, name_of, only_operation, reference};
use crate::ptx::{Encoding, Field, Shape};

/// An element with more fields than this has only its first ones named.
const MOST_FIELDS: usize = 256;

#[derive(Default)]
pub(crate) struct Type {
    /// 0 if it is not known.
    pub bytes: u64,
    pub layout: Layout,
    /// Whether there is a pointer anywhere in it.
    pub has_pointers: bool,
}

#[derive(Default)]
pub(crate) enum Layout {
    #[default]
    Scalar,
    Number(Encoding),
    /// `None` for `void`. The target is read only when it is needed, since types can point to themselves.
    Pointer(Option<DebugInfoOffset>),
    Reference(Option<DebugInfoOffset>),
    Array(Rc<Type>, u64),
    Struct(Vec<Member>),
}

pub(crate) struct Member {
    /// What it adds to its struct's name: `.x`, or nothing for a base class and for a library's own members.
    pub suffix: String,
    pub offset: u64,
    pub of: Rc<Type>,
}

pub(crate) struct Types<'a>(pub &'a DebugInfo);

impl Types<'_> {
    pub fn of(&self, at: DebugInfoOffset) -> Rc<Type> {
        if let Some(known) = self.0.types.borrow().get(&at) {
            return Rc::clone(known);
        }
        // This ends a cycle, which only flawed information has.
        self.0.types.borrow_mut().insert(at, Rc::default());
        let read = self.0.entry(at).map(|(unit, entry)| self.read(at, unit, &entry)).unwrap_or_default();
        self.0.types.borrow_mut().insert(at, Rc::clone(&read));
        read
    }

    fn read(&self, at: DebugInfoOffset, unit: Unit<'_>, entry: &Entry) -> Rc<Type> {
        let (target, bytes) = (reference(unit, entry, gimli::DW_AT_type), number(entry, gimli::DW_AT_byte_size));
        let inner = || target.map(|target| self.of(target)).unwrap_or_default();
        let pointer = |layout| Rc::new(Type { bytes: 8, layout, has_pointers: true });
        match entry.tag() {
            gimli::DW_TAG_typedef | gimli::DW_TAG_const_type | gimli::DW_TAG_volatile_type => inner(),
            gimli::DW_TAG_restrict_type | gimli::DW_TAG_atomic_type => inner(),
            gimli::DW_TAG_pointer_type => pointer(Layout::Pointer(target)),
            gimli::DW_TAG_reference_type | gimli::DW_TAG_rvalue_reference_type => pointer(Layout::Reference(target)),
            gimli::DW_TAG_array_type => children(unit, entry).iter().rev().fold(inner(), |element, dimension| {
                let last = number(dimension, gimli::DW_AT_upper_bound).map(|last| last.wrapping_add(1));
                let count = number(dimension, gimli::DW_AT_count).or(last).unwrap_or(0);
                let (bytes, has_pointers) = (element.bytes.saturating_mul(count), element.has_pointers);
                Rc::new(Type { bytes, layout: Layout::Array(element, count), has_pointers })
            }),
            _ if name_of(unit, entry).is_some_and(|name| ["__half", "__nv_bfloat16"].contains(&&*name)) => {
                Rc::new(Type { bytes: 2, layout: Layout::Number(Encoding::Float), has_pointers: false })
            }
            gimli::DW_TAG_structure_type | gimli::DW_TAG_class_type => {
                let is_own = !self.0.variables().is_in_library(at);
                let member = |member: &Entry| {
                    let offset = offset_of(unit, member)?;
                    let name = name_of(unit, member).filter(|name| is_own && !name.starts_with("__"));
                    let of = self.of(reference(unit, member, gimli::DW_AT_type)?);
                    Some(Member { suffix: name.map(|name| format!(".{name}")).unwrap_or_default(), offset, of })
                };
                let members: Vec<_> = children(unit, entry).iter().filter_map(member).collect();
                let has_pointers = members.iter().any(|member| member.of.has_pointers);
                Rc::new(Type { bytes: bytes.unwrap_or(0), layout: Layout::Struct(members), has_pointers })
            }
            _ => Rc::new(Type {
                bytes: bytes.unwrap_or(0),
                layout: encoding(entry).map_or(Layout::Scalar, Layout::Number),
                has_pointers: false,
            }),
        }
    }
}

impl Type {
    /// Its dimensions, if it is an array, and what is left after all its indices.
    pub fn shape(&self) -> Shape {
        let Layout::Array(element, count) = &self.layout else {
            return Shape { dimensions: Vec::new(), element_bytes: self.bytes, fields: self.fields() };
        };
        let mut shape = element.shape();
        shape.dimensions.insert(0, *count);
        shape
    }

    /// The parts that have a name or hold a number.
    pub fn fields(&self) -> Vec<Field> {
        let mut fields = Vec::new();
        list_fields(self, String::new(), 0, &mut fields);
        fields.retain(|field| !field.suffix.is_empty() || field.encoding.is_some());
        fields
    }
}

/// Each struct comes before its own fields.
fn list_fields(of: &Type, suffix: String, offset: u64, fields: &mut Vec<Field>) {
    if fields.len() >= MOST_FIELDS {
        return;
    }
    let encoding = if let Layout::Number(encoding) = of.layout { Some(encoding) } else { None };
    fields.push(Field { suffix: suffix.clone(), bytes: offset..offset.saturating_add(of.bytes), encoding });
    match &of.layout {
        Layout::Struct(members) => members.iter().for_each(|member| {
            list_fields(&member.of, format!("{suffix}{}", member.suffix), offset + member.offset, fields);
        }),
        Layout::Array(element, count) => (0..*count.min(&(MOST_FIELDS as u64))).for_each(|index| {
            list_fields(element, format!("{suffix}[{index}]"), offset + index * element.bytes, fields);
        }),
        _ => {}
    }
}

fn encoding(entry: &Entry) -> Option<Encoding> {
    let gimli::AttributeValue::Encoding(encoding) = entry.attr_value(gimli::DW_AT_encoding)? else { return None };
    match encoding {
        gimli::DW_ATE_signed | gimli::DW_ATE_signed_char => Some(Encoding::Signed),
        gimli::DW_ATE_unsigned | gimli::DW_ATE_unsigned_char | gimli::DW_ATE_boolean => Some(Encoding::Unsigned),
        gimli::DW_ATE_float => Some(Encoding::Float),
        _ => None,
    }
}

/// nvcc gives a member's offset as an expression, and g++ as a number.
fn offset_of(unit: Unit<'_>, member: &Entry) -> Option<u64> {
    match only_operation(unit, member, gimli::DW_AT_data_member_location) {
        Some(gimli::Operation::PlusConstant { value }) => Some(value),
        _ => number(member, gimli::DW_AT_data_member_location),
    }
}

fn number(entry: &Entry, attribute: gimli::DwAt) -> Option<u64> {
    entry.attr_value(attribute)?.udata_value()
}

fn children(unit: Unit<'_>, entry: &Entry) -> Vec<Entry> {
    let Ok(mut tree) = unit.entries_tree(Some(entry.offset())) else { return Vec::new() };
    let Ok(mut children) = tree.root().map(|root| root.children()) else { return Vec::new() };
    std::iter::from_fn(|| Some(children.next().ok()??.entry().clone())).collect()
}
