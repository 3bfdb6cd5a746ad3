#![no_main]

mod builds;

const CMAKE: &[u8] = b"add_library(a a.cc) add_library(b b.cc b.h)";

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| builds::compare_builds(bytes, CMAKE));
