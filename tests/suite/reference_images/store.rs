//! The files of the reference images: reads the expected ones, accepts new ones, and writes the review page.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use image::RgbaImage;
use image::codecs::png::{CompressionType, FilterType, PngEncoder};

use super::Images;
use super::comparison::{draw_strip, find_mismatch};
use crate::support::TestDirectory;

const ACCEPT_VARIABLE: &str = "PUNCHBOARD_ACCEPT";

/// The groups' tests run in parallel, and share one review page.
static REVIEW_LOCK: Mutex<()> = Mutex::new(());

/// An image that differs from its reference, has none, or is no longer rendered.
struct Failure {
    name: String,
    reason: String,
    strip: RgbaImage,
}

pub fn get_expected_directory() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/reference_images/expected")
}

/// Fails unless `images` are exactly the references of `group`. If `PUNCHBOARD_ACCEPT` is 1, updates them.
#[track_caller]
pub fn assert_group_matches(group: &str, images: &Images) {
    assert!(!images.is_empty(), "the group `{group}` rendered no image");
    let directory = get_expected_directory().join(group);
    if std::env::var(ACCEPT_VARIABLE).is_ok_and(|value| value == "1") {
        accept_images(&directory, images);
    }
    let failures = find_failures(&directory, images);
    let review_page = write_review_page(group, &failures);
    let lines: Vec<_> = failures
        .iter()
        .map(|failure| format!("  {group}/{}: {}", failure.name, failure.reason))
        .collect();
    assert!(
        failures.is_empty(),
        "reference images differ:\n{}\nreview them in {}\naccept them with {ACCEPT_VARIABLE}=1",
        lines.join("\n"),
        review_page.display()
    );
}

/// Reads each PNG below `directory`. Its name is its relative path, joined by dots, without the extension.
pub fn read_images(directory: &Path) -> Images {
    let read_image = |path: PathBuf| {
        let relative_path = path.strip_prefix(directory).unwrap().with_extension("");
        let components: Vec<_> = relative_path
            .iter()
            .map(|component| component.to_str().unwrap())
            .collect();
        (
            components.join("."),
            image::open(&path).unwrap().into_rgba8(),
        )
    };
    find_png_files(directory).map(read_image).collect()
}

/// Lists the PNG files below `directory` in order. A directory that does not exist has none.
fn find_png_files(directory: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = walkdir::WalkDir::new(directory)
        .sort_by_file_name()
        .into_iter()
        .flatten();
    let paths = entries.map(walkdir::DirEntry::into_path);
    paths.filter(|path| path.extension().is_some_and(|extension| extension == "png"))
}

fn write_image(directory: &Path, name: &str, image: &RgbaImage) {
    fs::create_dir_all(directory).unwrap();
    let mut bytes = Vec::new();
    // Flat art compresses best without a filter.
    let encoder =
        PngEncoder::new_with_quality(&mut bytes, CompressionType::Best, FilterType::NoFilter);
    image.write_with_encoder(encoder).unwrap();
    fs::write(directory.join(format!("{name}.png")), bytes).unwrap();
}

fn find_failures(directory: &Path, images: &Images) -> Vec<Failure> {
    let references = read_images(directory);
    let names: BTreeSet<_> = references.keys().chain(images.keys()).collect();
    let empty_image = RgbaImage::default();
    let find_failure = |name: &String| {
        let expected = references.get(name);
        let actual = images.get(name);
        let reason = match (expected, actual) {
            (Some(expected), Some(actual)) => find_mismatch(expected, actual)?,
            (None, _) => "there is no reference".into(),
            (_, None) => "the reference is orphaned".into(),
        };
        let strip = draw_strip(
            expected.unwrap_or(&empty_image),
            actual.unwrap_or(&empty_image),
        );
        Some(Failure {
            name: name.clone(),
            reason,
            strip,
        })
    };
    names.into_iter().filter_map(find_failure).collect()
}

/// Leaves each reference that is within the tolerance as it is, so that only real changes reach a commit.
fn accept_images(directory: &Path, images: &Images) {
    for Failure { name, .. } in find_failures(directory, images) {
        match images.get(&name) {
            Some(image) => write_image(directory, &name, image),
            None => fs::remove_file(directory.join(format!("{name}.png"))).unwrap(),
        }
    }
}

/// Replaces the strips of `group`, rewrites the page that shows those of all groups, and returns its path.
fn write_review_page(group: &str, failures: &[Failure]) -> PathBuf {
    let _guard = REVIEW_LOCK.lock().unwrap();
    let review_directory = Path::new(env!("CARGO_TARGET_TMPDIR")).join("reference_images");
    let group_directory = review_directory.join(group);
    fs::create_dir_all(&group_directory).unwrap();
    find_png_files(&group_directory).for_each(|path| fs::remove_file(path).unwrap());
    for failure in failures {
        write_image(&group_directory, &failure.name, &failure.strip);
    }

    let mut html = String::from("<!doctype html>\n<h1>Expected, difference, actual</h1>\n");
    for path in find_png_files(&review_directory) {
        // Names are slugs, so they need no escaping.
        let source = path.strip_prefix(&review_directory).unwrap().display();
        html += &format!("<h2>{source}</h2>\n<img src=\"{source}\">\n");
    }
    let page_path = review_directory.join("review.html");
    fs::write(&page_path, html).unwrap();
    page_path
}

#[test]
fn changed_missing_and_orphaned_references_fail_until_accepted() {
    let create_images = |entries: &[(&str, u8)]| -> Images {
        let create_image = |gray| RgbaImage::from_pixel(3, 3, [gray, gray, gray, 255].into());
        entries
            .iter()
            .map(|&(name, gray)| (name.into(), create_image(gray)))
            .collect()
    };
    let temporary_directory = TestDirectory::new();
    let directory = temporary_directory.get_path("group");
    accept_images(
        &directory,
        &create_images(&[("changed", 0), ("orphaned", 0), ("rounded", 0)]),
    );

    let images = create_images(&[("changed", 9), ("missing", 0), ("rounded", 8)]);
    let failures = find_failures(&directory, &images);
    let names: Vec<_> = failures.iter().map(|failure| &failure.name).collect();
    assert_eq!(names, ["changed", "missing", "orphaned"]);
    let strip_colors = [0, 12, 24].map(|x| failures[0].strip.get_pixel(x, 0).0);
    assert_eq!(
        strip_colors,
        [[0, 0, 0, 255], [255, 0, 0, 255], [9, 9, 9, 255]]
    );

    accept_images(&directory, &images);
    assert!(
        read_images(&directory) == create_images(&[("changed", 9), ("missing", 0), ("rounded", 0)])
    );
}
