//! Integration tests of the binary and the library. They form one test binary, so that it links once.

mod boards;
mod built_in;
mod changes;
mod checking;
mod diagnostics;
mod examples;
mod export;
mod export_folder;
mod export_shops;
mod export_tabletops;
mod input_fingerprints;
mod limits;
mod manual;
mod pictures;
mod preview;
mod properties;
mod readers;
mod reference_images;
mod references;
mod scripts;
mod sheets;
mod starter;
#[allow(dead_code)]
mod support;
mod templates;
mod text;
mod words;
