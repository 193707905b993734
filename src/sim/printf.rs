//! Formats a kernel's `printf` as CUDA does: like C's, but it leaves `%zu` and `%.*f` as they stand.

/// Widths, precisions and strings are cut to this, so that one call's text is bounded.
const MAX_FIELD: usize = 1 << 16;
/// CUDA prints at most this many arguments.
const MAX_ARGUMENTS: u64 = 32;

/// Reads a thread's memory.
pub(super) trait Peek {
    /// Up to eight bytes, or `None` at a bad address.
    fn peek(&mut self, address: u64, bytes: usize) -> Option<u64>;

    fn string(&mut self, address: u64) -> Vec<u8> {
        let bytes = (0..MAX_FIELD as u64).map_while(|index| self.peek(address.wrapping_add(index), 1));
        bytes.map(|byte| byte as u8).take_while(|&byte| byte != 0).collect()
    }
}

/// The arguments, each at its natural alignment in a buffer.
struct Arguments<'a, P> {
    memory: &'a mut P,
    next: u64,
    taken: u64,
}

impl<P: Peek> Arguments<'_, P> {
    fn take(&mut self, bytes: usize) -> u64 {
        let at = self.next.checked_next_multiple_of(bytes as u64).unwrap_or(0);
        (self.next, self.taken) = (at.wrapping_add(bytes as u64), self.taken + 1);
        self.memory.peek(at, bytes).unwrap_or(0)
    }

    /// A width: digits, or `*` for an argument.
    fn width(&mut self, rest: &mut &[u8]) -> i64 {
        if let [b'*', after @ ..] = rest {
            *rest = after;
            return (self.take(4) as i32).into();
        }
        number(rest)
    }
}

fn number(rest: &mut &[u8]) -> i64 {
    span(rest, b"0123456789")
        .iter()
        .fold(0, |count, digit| (count * 10 + i64::from(digit - b'0')).min(MAX_FIELD as i64))
}

fn span<'a>(rest: &mut &'a [u8], allowed: &[u8]) -> &'a [u8] {
    let (span, after) = rest.split_at(rest.iter().take_while(|byte| allowed.contains(byte)).count());
    *rest = after;
    span
}

/// One `%` conversion.
struct Field<'a> {
    flags: &'a [u8],
    width: i64,
    precision: Option<usize>,
    length: &'a [u8],
    conversion: u8,
}

/// The text, and how many arguments it took.
pub(super) fn format(memory: &mut impl Peek, template: u64, arguments: u64) -> (Vec<u8>, u64) {
    if template == 0 {
        return (Vec::new(), u64::MAX);
    }
    let template = memory.string(template);
    let mut arguments = Arguments { memory, next: arguments, taken: 0 };
    let (mut text, mut rest) = (Vec::new(), &template[..]);
    while let Some((&byte, after)) = rest.split_first() {
        let whole = std::mem::replace(&mut rest, after);
        if byte != b'%' || arguments.taken >= MAX_ARGUMENTS {
            text.push(byte);
            continue;
        }
        let (flags, width) = (span(&mut rest, b"-+ #0"), arguments.width(&mut rest));
        let precision = (!span(&mut rest, b".").is_empty()).then(|| number(&mut rest) as usize);
        let length = span(&mut rest, b"hl");
        let conversion = rest.split_off_first().copied().unwrap_or(0);
        let field = Field { flags, width, precision, length, conversion };
        text.extend(field.convert(&mut arguments).unwrap_or_else(|| whole[..whole.len() - rest.len()].to_vec()));
    }
    (text, arguments.taken)
}

impl Field<'_> {
    fn has(&self, flag: u8) -> bool {
        self.flags.contains(&flag)
    }

    fn convert(&self, arguments: &mut Arguments<'_, impl Peek>) -> Option<Vec<u8>> {
        let (prefix, digits, zeros) = match self.conversion {
            b'%' => return Some(b"%".to_vec()),
            b'c' => return Some(self.padded(b"", &[arguments.take(4) as u8], false)),
            b's' => {
                let address = arguments.take(8);
                let mut string = if address == 0 { b"(null)".to_vec() } else { arguments.memory.string(address) };
                string.truncate(self.precision.unwrap_or(MAX_FIELD));
                return Some(self.padded(b"", &string, false));
            }
            b'p' => match arguments.take(8) {
                0 => (String::new(), "(nil)".to_owned(), false),
                address => ("0x".to_owned(), format!("{address:x}"), true),
            },
            b'd' | b'i' | b'u' | b'o' | b'x' | b'X' => {
                let narrow = matches!(self.length, b"" | b"h" | b"hh");
                let (prefix, digits) = self.integer(arguments.take(if narrow { 4 } else { 8 }));
                (prefix, digits, self.precision.is_none())
            }
            b'f' | b'F' | b'e' | b'E' | b'g' | b'G' | b'a' | b'A' => {
                let value = f64::from_bits(arguments.take(8));
                let radix = if value.is_finite() && self.conversion.eq_ignore_ascii_case(&b'a') { "0x" } else { "" };
                (self.sign(value.is_sign_negative()) + radix, self.float(value.abs()), value.is_finite())
            }
            _ => return None,
        };
        let text = self.padded(prefix.as_bytes(), digits.as_bytes(), zeros && self.has(b'0'));
        Some(if self.conversion.is_ascii_uppercase() { text.to_ascii_uppercase() } else { text })
    }

    fn padded(&self, prefix: &[u8], body: &[u8], zeros: bool) -> Vec<u8> {
        let room = (self.width.unsigned_abs() as usize).min(MAX_FIELD).saturating_sub(prefix.len() + body.len());
        match (self.has(b'-') || self.width < 0, zeros) {
            (true, _) => [prefix, body, &b" ".repeat(room)].concat(),
            (false, true) => [prefix, &b"0".repeat(room), body].concat(),
            (false, false) => [&b" ".repeat(room), prefix, body].concat(),
        }
    }

    fn sign(&self, negative: bool) -> String {
        let sign = if negative { Some(b'-') } else { [b'+', b' '].into_iter().find(|&flag| self.has(flag)) };
        sign.map(char::from).into_iter().collect()
    }

    fn integer(&self, bits: u64) -> (String, String) {
        let unused = match self.length {
            b"hh" => 56,
            b"h" => 48,
            b"" => 32,
            _ => 0,
        };
        let (unsigned, signed) = (bits << unused >> unused, (bits << unused) as i64 >> unused);
        let (prefix, digits) = match self.conversion {
            b'd' | b'i' => (self.sign(signed < 0), signed.unsigned_abs().to_string()),
            b'u' => (String::new(), unsigned.to_string()),
            b'o' => (String::new(), format!("{unsigned:o}")),
            _ => (if self.has(b'#') && unsigned != 0 { "0x" } else { "" }.to_owned(), format!("{unsigned:x}")),
        };
        let digits = digits.trim_start_matches('0');
        let least =
            self.precision.unwrap_or(1).max(digits.len() + usize::from(self.conversion == b'o' && self.has(b'#')));
        (prefix, "0".repeat(least - digits.len()) + digits)
    }

    fn float(&self, value: f64) -> String {
        if !value.is_finite() {
            return if value.is_nan() { "nan" } else { "inf" }.to_owned();
        }
        // Rust's formatting takes no more digits than this, and a double has fewer.
        let precision = self.precision.unwrap_or(6).min(u16::MAX as usize - 8);
        let scientific = |precision: usize| {
            let text = format!("{value:.precision$e}");
            let (digits, exponent) = text.split_once('e').unwrap_or_default();
            (digits.to_owned(), exponent.parse().unwrap_or(0))
        };
        let with_suffix = |(digits, exponent): (String, i32)| (digits, format!("e{exponent:+03}"));
        let (mut digits, suffix) = match self.conversion.to_ascii_lowercase() {
            b'f' => (format!("{value:.precision$}"), String::new()),
            b'e' => with_suffix(scientific(precision)),
            b'a' => self.hexadecimal(value),
            _ => match scientific(precision.max(1) - 1) {
                (_, exponent) if (-4..precision.max(1) as i32).contains(&exponent) => {
                    (format!("{value:.*}", (precision.max(1) as i32 - 1 - exponent) as usize), String::new())
                }
                far_from_one => with_suffix(far_from_one),
            },
        };
        match (self.has(b'#'), digits.contains('.')) {
            (true, false) => digits.push('.'),
            (false, true) if self.conversion.eq_ignore_ascii_case(&b'g') => {
                digits.truncate(digits.trim_end_matches('0').trim_end_matches('.').len());
            }
            _ => {}
        }
        digits + &suffix
    }

    fn hexadecimal(&self, value: f64) -> (String, String) {
        let field = (value.to_bits() >> 52) as i32;
        let significand = value.to_bits() & ((1 << 52) - 1) | u64::from(field != 0) << 52;
        let places = self.precision.unwrap_or(13 - (significand | 1 << 52).trailing_zeros() as usize / 4);
        let dropped = 4 * 13usize.saturating_sub(places);
        let rounded = (significand as f64 / (1u64 << dropped) as f64).round_ties_even() as u64;
        let mut digits =
            format!("{rounded:0width$x}", width = places.min(13) + 1) + &"0".repeat(places.saturating_sub(13));
        if places > 0 {
            digits.insert(1, '.');
        }
        (digits, format!("p{:+}", if value == 0.0 { 0 } else { field.max(1) - 1023 }))
    }
}
