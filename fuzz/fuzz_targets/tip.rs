#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    treecert_fuzz::tip(bytes);
});
