//! Lowers loads, stores and copies, each to the widest accesses that its alignment allows.

use super::pointers::Space;
use super::writer::{Writer, width};
use crate::ir::{Access, Operand, Type, Value};

/// A longer copy or fill becomes a loop.
pub const MAX_UNROLLED_BYTES: u64 = 1024;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Load,
    Store,
}

/// How many bytes a scalar takes in memory.
pub fn size(scalar: &Operand) -> u64 {
    scalar.ty.bits().div_ceil(8).into()
}

/// The largest power of two that divides both.
fn common_alignment(a: u64, b: u64) -> u64 {
    1 << (a | b).trailing_zeros()
}

impl Writer<'_> {
    /// The state space and the address operand of a place that is so many bytes past a pointer.
    pub fn place(&mut self, pointer: &Operand, past: u64) -> (Space, String) {
        let (value, offset) = self.pointers.split(&pointer.value);
        let base = match value {
            Value::Symbol(name, _) => name,
            value => self.kept(&Operand { ty: Type::Pointer, value }),
        };
        (self.pointers.space(&pointer.value), format!("[{base}+{}]", offset.wrapping_add(past as i64)))
    }

    /// Loads or stores a value of any type.
    pub fn access(&mut self, direction: Direction, access: &Access, value: &Operand) {
        for ((offset, _), scalar) in value.ty.scalars().into_iter().zip(value.scalars()) {
            self.transfer(direction, access, offset, &[scalar]);
        }
    }

    /// Loads or stores scalars that lie side by side from `start` on, in words of one size.
    pub fn transfer(&mut self, direction: Direction, access: &Access, start: u64, scalars: &[Operand]) {
        let align = common_alignment(access.align, start).min(16);
        let unit = scalars.iter().map(size).fold(align, common_alignment);
        let words: Vec<_> = scalars.iter().map(|scalar| self.words(direction, scalar, unit)).collect();
        let all = words.concat();
        let lanes = common_alignment((align / unit).min(4), all.len() as u64);
        for (index, vector) in (0..).zip(all.chunks(lanes as usize)) {
            let (space, address) = self.place(&access.pointer, start + index * lanes * unit);
            let volatile = if access.volatile { ".volatile" } else { "" };
            let cached = if space == Space::ReadOnly && !access.volatile { ".nc" } else { "" };
            let (shape, data) = match vector {
                [word] => (format!(".b{}", 8 * unit), word.clone()),
                _ => (format!(".v{lanes}.b{}", 8 * unit), format!("{{{}}}", vector.join(", "))),
            };
            match direction {
                Direction::Load => emit!(self, "ld{volatile}{}{cached}{shape} {data}, {address};", space.suffix()),
                Direction::Store => emit!(self, "st{volatile}{}{shape} {address}, {data};", space.suffix()),
            }
        }
        for (scalar, words) in scalars.iter().zip(&words).filter(|_| direction == Direction::Load) {
            self.join(scalar, words, 8 * unit);
        }
    }

    /// The registers in which a scalar's words travel. For a store, they hold those words.
    fn words(&mut self, direction: Direction, scalar: &Operand, unit: u64) -> Vec<String> {
        let (bits, shifts) = (width(&scalar.ty), (0..8 * size(scalar)).step_by(8 * unit as usize));
        if direction == Direction::Load {
            let fits = u64::from(scalar.ty.bits()) == 8 * unit;
            return shifts
                .map(|_| if fits { self.register(scalar) } else { self.temporary(&Type::Int(bits)) })
                .collect();
        }
        let whole = self.number(scalar, false);
        let word = |shift| {
            if shift == 0 {
                return whole.clone();
            }
            let word = self.temporary(&Type::Int(bits));
            emit!(self, "shr.b{bits} {word}, {whole}, {shift};");
            word
        };
        shifts.map(word).collect()
    }

    /// Puts a scalar together from the words that were loaded.
    fn join(&mut self, scalar: &Operand, words: &[String], word_bits: u64) {
        let (bits, first) = (width(&scalar.ty), &words[0]);
        for (index, word) in (0..).zip(words).skip(1) {
            emit!(self, "bfi.b{bits} {first}, {word}, {first}, {}, {word_bits};", index * word_bits);
        }
        if *first != self.register(scalar) {
            self.assign(scalar, &format!("mov.b{bits} $0, {first};"));
        }
    }

    /// Copies bytes. A short copy reads all before it writes any.
    pub fn copy_memory(&mut self, to: &Access, from: &Access, length: &Operand) {
        let Value::Bits(bytes @ ..=MAX_UNROLLED_BYTES) = length.value else {
            let (from, byte) = (self.source(&from.pointer), self.temporary(&Type::Int(8)));
            let fetch = format!("add.s64 %at, {from}, %index; ld.b8 {byte}, [%at];");
            return self.store_each_byte(to, length, &fetch, &byte);
        };
        let unit = common_alignment(to.align.min(from.align).min(4), bytes);
        let words: Vec<_> = (0..bytes / unit).map(|_| self.scratch(&Type::Int(8 * unit as u32))).collect();
        self.transfer(Direction::Load, from, 0, &words);
        self.transfer(Direction::Store, to, 0, &words);
    }

    pub fn fill_memory(&mut self, to: &Access, byte: &Operand, length: &Operand) {
        let byte = self.source(byte);
        let Value::Bits(bytes @ ..=MAX_UNROLLED_BYTES) = length.value else {
            return self.store_each_byte(to, length, "", &byte);
        };
        let unit = common_alignment(to.align.min(4), bytes);
        let word = self.scratch(&Type::Int(8 * unit as u32));
        self.assign(&word, &format!("mul.lo.u32 $0, {byte}, 0x01010101;"));
        self.transfer(Direction::Store, to, 0, &vec![word; (bytes / unit) as usize]);
    }

    /// A loop over `%index` that runs `fetch` and then stores `byte`.
    fn store_each_byte(&mut self, to: &Access, length: &Operand, fetch: &str, byte: &str) {
        let (to, length) = (self.source(&to.pointer), self.source(length));
        emit!(self, "{{ .reg .b64 %index, %at; .reg .pred %done; mov.b64 %index, 0;");
        emit!(self, "again: setp.ge.u64 %done, %index, {length}; @%done bra after; {fetch}");
        emit!(self, "add.s64 %at, {to}, %index; st.b8 [%at], {byte}; add.s64 %index, %index, 1; bra again; after: }}");
    }
}
