//! Reads the print record of a PDF, without the parser under test. The unit tests include this file too.

use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::Value;

pub fn get_record_stream(document: &mut lopdf::Document) -> &mut lopdf::Stream {
    let id = document
        .catalog()
        .unwrap()
        .get(b"PunchboardRecord")
        .unwrap()
        .as_reference()
        .unwrap();
    document
        .get_object_mut(id)
        .unwrap()
        .as_stream_mut()
        .unwrap()
}

pub fn read_record_json(pdf: &[u8]) -> Value {
    let mut document = lopdf::Document::load_mem(pdf).unwrap();
    serde_json::from_slice(
        &get_record_stream(&mut document)
            .decompressed_content()
            .unwrap(),
    )
    .unwrap()
}

pub fn create_seeded_runner(cases: u32) -> TestRunner {
    TestRunner::new(Config {
        cases,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..Config::default()
    })
}
