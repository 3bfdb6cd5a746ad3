#![no_main]

mod builds;

const STARLARK: &[u8] = b"cc_library(name = 'a', srcs = ['a.cc'], deps = [':b'])
cc_library(name = 'b', srcs = ['b.cc'], hdrs = ['b.h'])";

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| builds::compare_builds(STARLARK, bytes));
