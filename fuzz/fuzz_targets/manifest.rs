//! No text makes the manifest reader panic or hang. That covers its expressions and launch plans, which it also runs.
//!
//! ```sh
//! mkdir -p fuzz/corpus/manifest
//! for lesson in lessons/*/; do cp "$lesson/lesson.toml" "fuzz/corpus/manifest/$(basename "$lesson")"; done
//! cargo fuzz run --dev --sanitizer none manifest -- -dict=fuzz/manifest.dict -timeout=10 -max_total_time=120
//! ```
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    let _ = warplings::lesson::Manifest::parse(text);
});
