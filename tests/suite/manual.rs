//! Checks that the manual agrees with the code: manifest keys, diagnostic codes, links and the import order.

mod import_graph;
mod rust_source;

use std::fs;
use std::path::{Path, PathBuf};

use punchboard::diagnostics::Code;
use serde_json::Value;

fn get_repository_root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn read_page(path: &str) -> String {
    fs::read_to_string(get_repository_root().join(path)).unwrap()
}

/// Returns the path and text of each file below `directory` that has `extension`.
fn read_files(directory: &str, extension: &str) -> Vec<(PathBuf, String)> {
    let entries = walkdir::WalkDir::new(get_repository_root().join(directory))
        .into_iter()
        .flatten();
    entries
        .map(walkdir::DirEntry::into_path)
        .filter(|path| path.extension().is_some_and(|actual| actual == extension))
        .map(|path| (path.clone(), fs::read_to_string(path).unwrap()))
        .collect()
}

fn read_manual_pages() -> Vec<(PathBuf, String)> {
    [read_files("docs", "md"), read_files("README.md", "md")].concat()
}

#[test]
fn schema_and_manual_describe_every_manifest_key() {
    let schema: Value =
        serde_json::from_str(&crate::support::TestDirectory::new().assert_success("schema"))
            .unwrap();
    let manual: String = read_manual_pages()
        .into_iter()
        .map(|(_, text)| text)
        .collect();
    let tables = schema["definitions"]
        .as_object()
        .unwrap()
        .values()
        .chain([&schema]);
    let keys: Vec<(&String, &Value)> = tables
        .filter_map(|table| table["properties"].as_object())
        .flatten()
        .collect();
    assert!(keys.len() > 50);
    for (key, key_schema) in keys {
        assert!(
            key_schema["description"].is_string(),
            "the schema does not describe `{key}`"
        );
        assert!(
            ["`", " ="]
                .iter()
                .any(|suffix| manual.contains(&format!("`{key}{suffix}"))),
            "the manual does not name `{key}`"
        );
    }
}

#[test]
fn manual_lists_every_diagnostic_code() {
    let page = read_page("docs/checking.md");
    for code in Code::ALL {
        assert!(page.contains(&format!("`{}`", code.get_name())), "{code:?}");
    }
}

#[test]
fn every_link_and_source_path_in_the_manual_exists() {
    for (page_path, text) in read_manual_pages() {
        // A fence has three backticks, so this omits both inline code and blocks of it.
        let prose: String = text.split('`').step_by(2).collect();
        let links = prose
            .split("](")
            .skip(1)
            .filter_map(|rest| rest.split([')', '#']).next())
            .filter(|link| !link.starts_with("http"));
        let code_spans = text.split('`').skip(1).step_by(2);
        let source_paths = code_spans
            .filter(|code| {
                ["src/", "benches/", "tests/", "docs/"]
                    .iter()
                    .any(|prefix| code.starts_with(prefix))
            })
            .filter_map(|code| code.split(' ').next())
            .map(|path| get_repository_root().join(path));
        for path in links
            .map(|link| page_path.with_file_name(link))
            .chain(source_paths)
        {
            assert!(
                path.exists(),
                "{} names {}",
                page_path.display(),
                path.display()
            );
        }
    }
}

#[test]
fn first_example_of_the_manifest_page_passes_a_strict_check() {
    let page = read_page("docs/manifest.md");
    let manifest = page
        .split("```toml")
        .nth(1)
        .unwrap()
        .split("```")
        .next()
        .unwrap();
    crate::support::TestDirectory::new()
        .with_file("game.toml", manifest)
        .assert_success("check --strict");
}

#[test]
fn each_stage_imports_only_from_earlier_stages() {
    let page = read_page("docs/architecture.md");
    let stage_cells = page
        .lines()
        .filter(|line| line.starts_with("| `src/"))
        .map(|line| line.split('|').nth(1).unwrap());
    let rows: Vec<Vec<&str>> = stage_cells
        .map(|cell| {
            cell.split("`src/")
                .skip(1)
                .map(|name| name.split(['`', '.']).next().unwrap())
                .collect()
        })
        .collect();
    let get_row_index = |stage: &str| {
        rows.iter()
            .position(|row| row.contains(&stage))
            .unwrap_or_else(|| panic!("`{stage}` is not in the table"))
    };
    for (path, text) in read_files("src", "rs") {
        let relative_path = path
            .strip_prefix(get_repository_root().join("src"))
            .unwrap();
        let stage = relative_path
            .iter()
            .next()
            .unwrap()
            .to_str()
            .unwrap()
            .trim_end_matches(".rs");
        if matches!(stage, "lib" | "main") {
            continue;
        }
        let paths = rust_source::parse_source(&text).paths;
        let imports = paths
            .iter()
            .filter(|path| path[0] == "crate")
            .filter_map(|path| path.get(1));
        // A capitalized name is a top-level re-export, which only unit tests import.
        for import in
            imports.filter(|import| *import != stage && !import.starts_with(char::is_uppercase))
        {
            assert!(
                get_row_index(import) < get_row_index(stage),
                "{} imports {import}",
                path.display()
            );
        }
    }
}

#[test]
fn no_directory_has_an_import_cycle() {
    let root_files = ["src/lib.rs", "src/main.rs"].map(|path| get_repository_root().join(path));
    let cycles: Vec<String> = root_files
        .iter()
        .flat_map(|path| import_graph::find_import_cycles(path))
        .collect();
    assert!(cycles.is_empty(), "{}", cycles.join("\n\n"));
}

#[test]
fn installing_from_git_finds_one_package() {
    // Cargo searches every directory that is not hidden.
    let is_searched = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || !name.starts_with('.') && name != "target"
    };
    let entries = walkdir::WalkDir::new(get_repository_root())
        .into_iter()
        .filter_entry(is_searched)
        .flatten();
    let packages: Vec<_> = entries
        .filter(|entry| entry.file_name() == "Cargo.toml")
        .collect();
    assert_eq!(packages.len(), 1, "{packages:?}");
}
