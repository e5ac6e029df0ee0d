#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    rosehip_fuzz::lowering(bytes);
});
