#![no_main]

libfuzzer_sys::fuzz_target!(|input: &str| punchboard_fuzz::check_rich_text(input));
