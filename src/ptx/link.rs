//! Joins modules into one, as a device linker and a loader do.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Initial, Module, Operand, Space, Variable};

/// Sets a symbol apart from another of the same name. No name in PTX has it.
pub(crate) const DUPLICATE_MARK: char = '#';

/// From the names in a unit to those in the joined module.
pub(crate) type Renames = FxHashMap<String, String>;

impl Module {
    /// Appends units that see each other's exported symbols, and nothing that was here before.
    pub(crate) fn link(&mut self, mut units: Vec<Self>) -> Renames {
        let mut taken: FxHashSet<_> = self.definitions().cloned().collect();
        let (mut exported, mut private) = (Renames::default(), Vec::new());
        for unit in &mut units {
            // Each unit that uses a template or an inline function has a copy of it.
            let is_copy = |name: &String| unit.exported.contains(name) && exported.contains_key(name);
            unit.functions.retain(|function| !is_copy(&function.name));
            unit.variables.retain(|variable| !is_copy(&variable.name));
            let mut own = Renames::default();
            for name in unit.definitions() {
                let unique =
                    if taken.contains(name) { format!("{name}{DUPLICATE_MARK}{}", taken.len()) } else { name.clone() };
                taken.insert(unique.clone());
                if unit.exported.contains(name) { &mut exported } else { &mut own }.insert(name.clone(), unique);
            }
            private.push(own);
        }
        for (mut unit, own) in units.into_iter().zip(&private) {
            unit.variables.retain(|variable| !(variable.is_declaration() && exported.contains_key(&variable.name)));
            unit.rename(&|name| {
                if let Some(new) = own.get(name).or_else(|| exported.get(name)) {
                    name.clone_from(new);
                }
            });
            self.append(unit);
        }
        exported.extend(private.into_iter().flatten());
        exported
    }

    fn definitions(&self) -> impl Iterator<Item = &String> {
        let variables = self.variables.iter().filter(|variable| !variable.is_declaration());
        variables.map(|variable| &variable.name).chain(self.functions.iter().map(|function| &function.name))
    }

    fn rename(&mut self, rename: &dyn Fn(&mut String)) {
        for variable in &mut self.variables {
            rename(&mut variable.name);
            for initial in &mut variable.initial {
                if let Initial::Address { symbol, .. } = initial {
                    rename(symbol);
                }
            }
        }
        for function in &mut self.functions {
            rename(&mut function.name);
            let operands = function.body.instructions.iter_mut().flat_map(|instruction| &mut instruction.operands);
            operands.for_each(|operand| operand.rename(rename));
        }
    }

    /// A header that both have keeps one number, so that its lines are the same lines.
    fn append(&mut self, mut unit: Self) {
        let mut numbers = FxHashMap::default();
        for (old, name) in unit.files {
            let known = self.files.iter().find(|(_, known)| **known == name).map(|(&number, _)| number);
            let new = known.unwrap_or(self.files.last_key_value().map_or(1, |(last, _)| last + 1));
            self.files.insert(new, name);
            numbers.insert(old, new);
        }
        let instructions = unit.functions.iter_mut().flat_map(|function| &mut function.body.instructions);
        for at in instructions.filter_map(|instruction| instruction.at.as_mut()) {
            at.file = numbers.get(&at.file).copied().unwrap_or_default();
        }
        self.variables.append(&mut unit.variables);
        self.functions.append(&mut unit.functions);
    }
}

impl Variable {
    /// Whether another unit defines it.
    fn is_declaration(&self) -> bool {
        self.external && self.space != Space::Shared
    }
}

impl Operand {
    fn rename(&mut self, rename: &dyn Fn(&mut String)) {
        match self {
            Self::Name(name) => rename(name),
            Self::Offset(inner, _) | Self::Address(inner) => inner.rename(rename),
            Self::List(items) => items.iter_mut().for_each(|item| item.rename(rename)),
            _ => {}
        }
    }
}
