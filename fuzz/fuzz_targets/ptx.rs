//! No text makes the PTX parser, the decoder, the simulator or the analysis panic or hang.
//!
//! ```sh
//! mkdir -p fuzz/corpus/ptx
//! for file in kernels/*/*.ptx; do cp "$file" "fuzz/corpus/ptx/$(echo "$file" | tr / -)"; done
//! cargo fuzz run --dev --sanitizer none ptx -- -dict=fuzz/ptx.dict -max_len=6000 -timeout=10 -max_total_time=600
//! ```
#![no_main]

#[path = "../../tests/it/any_ptx.rs"]
mod any_ptx;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let _ = any_ptx::run(text);
});
