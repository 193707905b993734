//! The variables of a binary that stay at one address, or at one offset in their function's frame.
//!
//! Optimised code keeps others in registers. Those are left out, but none whose address was passed to a call.

use std::ops::Range;
use std::rc::Rc;

use gimli::{DebugInfoOffset, Operation};

use super::{DebugInfo, Entry, Reader, Unit, name_of, only_operation, reference};

/// What is declared in these namespaces is no business of the user's.
const LIBRARIES: [&str; 5] = ["std", "__gnu_cxx", "thrust", "cub", "cuda"];

pub(crate) struct Variable {
    pub name: String,
    pub type_at: DebugInfoOffset,
    pub place: Place,
}

#[derive(Clone, Copy)]
pub(crate) enum Place {
    Static(u64),
    /// From the start of the frame, which DWARF calls the canonical frame address.
    Frame(i64),
}

/// A function or a block of one.
#[derive(Default)]
struct Scope {
    code: Vec<Range<u64>>,
    variables: Vec<Rc<Variable>>,
}

#[derive(Default)]
pub(crate) struct Variables {
    pub statics: Vec<Rc<Variable>>,
    scopes: Vec<Scope>,
    /// The entries of the libraries' namespaces, in order.
    libraries: Vec<Range<DebugInfoOffset>>,
}

impl Variables {
    pub fn of(info: &DebugInfo) -> Self {
        let mut all = Self::default();
        for unit in info.units() {
            if let Ok(mut tree) = unit.entries_tree(None) {
                // What was read before a flaw is still good.
                let _ = tree.root().and_then(|root| all.read(info, unit, root, None));
            }
        }
        all
    }

    pub fn in_scope_at(&self, address: u64) -> impl Iterator<Item = &Rc<Variable>> {
        let scopes =
            self.scopes.iter().rev().filter(move |scope| scope.code.iter().any(|code| code.contains(&address)));
        scopes.flat_map(|scope| &scope.variables)
    }

    pub fn is_in_library(&self, at: DebugInfoOffset) -> bool {
        self.libraries.get(self.libraries.partition_point(|it| it.end <= at)).is_some_and(|it| it.contains(&at))
    }

    /// Reads the children of an entry. Those that lie in a frame go into `scope`, if there is one.
    fn read(
        &mut self,
        info: &DebugInfo,
        unit: Unit<'_>,
        parent: gimli::EntriesTreeNode<'_, '_, Reader>,
        mut scope: Option<&mut Scope>,
    ) -> gimli::Result<()> {
        let mut children = parent.children();
        while let Some(child) = children.next()? {
            let entry = child.entry();
            match entry.tag() {
                gimli::DW_TAG_variable | gimli::DW_TAG_formal_parameter => match variable(info, unit, entry) {
                    Some(found @ Variable { place: Place::Static(_), .. }) => self.statics.push(Rc::new(found)),
                    Some(found) => {
                        scope.iter_mut().zip([found]).for_each(|(it, found)| it.variables.push(found.into()))
                    }
                    None => {}
                },
                gimli::DW_TAG_namespace if name_of(unit, entry).is_some_and(|it| LIBRARIES.contains(&it.as_str())) => {
                    let end = reference(unit, entry, gimli::DW_AT_sibling);
                    let start = entry.offset().to_debug_info_offset(&unit.header);
                    self.libraries.extend(start.zip(end).map(|(start, end)| start..end));
                }
                gimli::DW_TAG_namespace | gimli::DW_TAG_structure_type | gimli::DW_TAG_class_type => {
                    self.read(info, unit, child, None)?;
                }
                tag @ (gimli::DW_TAG_subprogram | gimli::DW_TAG_lexical_block | gimli::DW_TAG_inlined_subroutine) => {
                    let has_frame = match tag {
                        gimli::DW_TAG_subprogram => {
                            matches!(
                                only_operation(unit, entry, gimli::DW_AT_frame_base),
                                Some(Operation::CallFrameCFA)
                            )
                        }
                        _ => scope.is_some(),
                    };
                    let (mut inner, mut ranges) = (Scope::default(), unit.die_ranges(entry)?);
                    while let Some(range) = ranges.next()? {
                        // The linker leaves a function that it has dropped at address 0.
                        inner.code.extend((range.begin > 1).then_some(range.begin..range.end));
                    }
                    self.read(info, unit, child, has_frame.then_some(&mut inner))?;
                    self.scopes.extend((!inner.variables.is_empty()).then_some(inner));
                }
                _ => {}
            }
        }
        Ok(())
    }
}

fn variable(info: &DebugInfo, unit: Unit<'_>, entry: &Entry) -> Option<Variable> {
    let place = match only_operation(unit, entry, gimli::DW_AT_location)? {
        Operation::Address { address: address @ 2.. } => Place::Static(address),
        Operation::FrameOffset { offset } => Place::Frame(offset),
        _ => return None,
    };
    // The rest may be said in the declaration, or in the function that this was inlined from.
    let links = [gimli::DW_AT_specification, gimli::DW_AT_abstract_origin];
    let origin = links.into_iter().find_map(|link| reference(unit, entry, link));
    let entries = [Some((unit, entry.clone())), origin.and_then(|origin| info.entry(origin))];
    let name = entries.iter().flatten().find_map(|(unit, entry)| name_of(*unit, entry))?;
    let type_at = entries.iter().flatten().find_map(|(unit, entry)| reference(*unit, entry, gimli::DW_AT_type))?;
    // Such names belong to the compiler and to the libraries.
    let is_reserved = name.starts_with("__") || name.starts_with("_Z");
    (!is_reserved).then_some(Variable { name, type_at, place })
}
