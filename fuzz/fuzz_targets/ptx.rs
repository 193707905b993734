//! No text makes the PTX parser, the decoder, the simulator or the analysis panic or hang.
//!
//! ```sh
//! mkdir -p fuzz/corpus/ptx
//! for file in kernels/*/*.ptx; do cp "$file" "fuzz/corpus/ptx/$(echo "$file" | tr / -)"; done
//! cargo fuzz run --dev --sanitizer none ptx -- -dict=fuzz/ptx.dict -max_len=6000 -timeout=10 -max_total_time=600
//! ```
#![no_main]

#[path = "../../tests/engine/any_ptx.rs"]
mod any_ptx;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let _ = any_ptx::run(text);
});

/// Few changes of bytes still parse, so most mutations move a line, or put one word or number in the place of another.
fn mutate(text: &str, seed: u32) -> String {
    let mut state = u64::from(seed);
    let mut below = |bound: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) as usize % bound.max(1)
    };
    let by_line = below(3) == 0;
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || b"_%$".contains(byte) || by_line && *byte != b'\n';
    let mut pieces: Vec<_> = text.as_bytes().chunk_by(|a, b| is_word(a) == is_word(b)).collect();
    let (from, to) = (pieces[below(pieces.len())], below(pieces.len()));
    let words: Vec<_> =
        include_str!("../ptx.dict").lines().map(|word| word.trim_matches(['"', '.']).as_bytes()).collect();
    let edges = ["0", "1", "3", "31", "32", "64", "255", "65536", "2147483648", "4294967295", "9223372036854775808"];
    let to = (to..pieces.len()).find(|&at| is_word(&pieces[at][0])).unwrap_or(to);
    pieces[to] = match below(2) {
        _ if by_line => from,
        _ if pieces[to][0].is_ascii_digit() => edges[below(edges.len())].as_bytes(),
        0 => words[below(words.len())],
        _ => pieces.iter().cycle().skip(below(pieces.len())).find(|other| other[0] == pieces[to][0]).unwrap_or(&from),
    };
    String::from_utf8_lossy(&pieces.concat()).into_owned()
}

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    if size == 0 || seed.is_multiple_of(5) {
        return libfuzzer_sys::fuzzer_mutate(data, size, max_size);
    }
    let text = mutate(&String::from_utf8_lossy(&data[..size]), seed);
    let size = text.len().min(max_size);
    data[..size].copy_from_slice(&text.as_bytes()[..size]);
    size
});
