#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| _ = rosehip_fuzz::image(bytes));
