//! Looks through a program's variables for pointers that have certain values, and spells how the source reaches them.

use super::Live;
use crate::dwarf::{Layout, Type};
use crate::program::cuda::{Holder, Host};

/// How many pointers are followed from a variable, as in `mesh->parts[2].points`.
const MOST_HOPS: u32 = 2;
/// How many pointers are read for each variable.
const MOST_POINTERS: u32 = 256;

pub(super) struct Search<'a> {
    host: &'a dyn Host,
    wanted: &'a [u64],
    /// For each wanted value, the first variable that leads to it by the fewest pointers.
    pub found: Vec<Option<Holder>>,
    hops: Vec<u32>,
    budget: u32,
}

impl<'a> Search<'a> {
    pub fn new(host: &'a dyn Host, wanted: &'a [u64]) -> Self {
        Self { host, wanted, found: vec![None; wanted.len()], hops: vec![0; wanted.len()], budget: 0 }
    }

    pub fn visit(&mut self, live: &Live) {
        self.budget = MOST_POINTERS;
        self.look_in(live, &live.info.types().of(live.variable.type_at), live.address, &live.variable.name, 0);
    }

    fn look_in(&mut self, live: &Live, of: &Type, address: u64, path: &str, hops: u32) {
        if !of.has_pointers || self.budget == 0 {
            return;
        }
        match &of.layout {
            Layout::Scalar | Layout::Number(_) => {}
            Layout::Struct(members) => members.iter().for_each(|member| {
                let path = match (path.strip_prefix('*'), member.suffix.strip_prefix('.')) {
                    (Some("this"), Some(name)) => name.to_owned(),
                    (Some(pointer), Some(name)) => format!("{pointer}->{name}"),
                    _ => format!("{path}{}", member.suffix),
                };
                self.look_in(live, &member.of, address.wrapping_add(member.offset), &path, hops);
            }),
            Layout::Array(element, count) => self.look_in_each(live, element, address, *count, path, hops),
            Layout::Pointer(target) | Layout::Reference(target) => {
                self.budget -= 1;
                let mut word = [0; 8];
                let Ok(value) = self.host.read(address, &mut word).map(|()| u64::from_ne_bytes(word)) else { return };
                let target = target.map(|target| live.info.types().of(target)).unwrap_or_default();
                if let Some(index) = self.wanted.iter().position(|&wanted| wanted == value) {
                    self.keep(index, live, &target, path, hops);
                }
                if value == 0 || hops == MOST_HOPS || !target.has_pointers {
                    return;
                }
                match self.host.block_bytes(value).and_then(|bytes| bytes.checked_div(target.bytes)) {
                    _ if matches!(of.layout, Layout::Reference(_)) => {
                        self.look_in(live, &target, value, path, hops + 1)
                    }
                    Some(count @ 2..) => self.look_in_each(live, &target, value, count, path, hops + 1),
                    _ => self.look_in(live, &target, value, &format!("*{path}"), hops + 1),
                }
            }
        }
    }

    fn look_in_each(&mut self, live: &Live, element: &Type, start: u64, count: u64, path: &str, hops: u32) {
        for index in 0..count.min(self.budget.into()) {
            self.look_in(live, element, start.wrapping_add(index * element.bytes), &format!("{path}[{index}]"), hops);
        }
    }

    fn keep(&mut self, index: usize, live: &Live, target: &Type, path: &str, hops: u32) {
        if self.found[index].as_ref().is_none_or(|known| known.depth == live.depth && hops < self.hops[index]) {
            let name = if path.starts_with('*') { format!("({path})") } else { path.to_owned() };
            (self.found[index], self.hops[index]) = (Some(live.holder(name, target.bytes, target.fields())), hops);
        }
    }
}
