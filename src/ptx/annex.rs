//! What we keep beside a source's PTX, since the PTX itself has forgotten it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Module, Shape};

/// Starts the comment that holds an annex. The number is the version of its JSON.
const MARK: &str = "// warplings annex 1: ";

/// It travels as a comment on the last line of the PTX, so it is cached and stored with it, and a GPU ignores it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Annex {
    /// The same code as PTX that also checks subscripts, if the source has any to check.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub checked: Option<String>,
    /// By the symbols of their variables.
    pub shapes: BTreeMap<String, Shape>,
}

impl Annex {
    /// The annex of some PTX. It is empty if there is none, as in the PTX that earlier releases stored.
    pub fn of(ptx: &str) -> Self {
        let json = ptx.lines().next_back().and_then(|line| line.strip_prefix(MARK));
        json.and_then(|json| serde_json::from_str(json).ok()).unwrap_or_default()
    }

    /// Gives a module's variables their shapes.
    pub fn describe(&self, mut module: Module) -> Module {
        let in_functions = module.functions.iter_mut().flat_map(|function| &mut function.body.variables);
        for variable in module.variables.iter_mut().chain(in_functions) {
            variable.shape = self.shapes.get(&variable.name).cloned();
        }
        module
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// The line to put after the PTX, or nothing if the annex is empty.
    pub fn line(&self) -> String {
        let json = serde_json::to_string(self).ok().filter(|_| !self.is_empty());
        json.map(|json| format!("{MARK}{json}\n")).unwrap_or_default()
    }
}
