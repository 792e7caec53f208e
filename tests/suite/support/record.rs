//! Reads the fingerprints that a project stores in its PDF.

use punchboard::{PrintOptions, PrintRun, Project};

use super::read_record_json;

/// Prints `project` in memory, and returns the fingerprint called `key` of each front.
pub fn list_front_fingerprints(project: &Project, key: &str) -> Vec<String> {
    let mut pdf = Vec::new();
    PrintRun::new(project, &PrintOptions::default())
        .unwrap()
        .pdf()
        .unwrap()
        .write(&mut pdf)
        .unwrap();
    let record = read_record_json(&pdf);
    let pieces = record["pieces"].as_array().unwrap();
    pieces
        .iter()
        .map(|piece| piece["front"][key].as_str().unwrap().to_owned())
        .collect()
}
