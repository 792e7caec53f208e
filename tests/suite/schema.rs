//! The manifest's JSON Schema, as editors read it.

use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::support::TestDirectory;

/// Calls `visit` with `schema` and each schema inside it.
fn visit_schemas(schema: &Value, visit: &mut impl FnMut(&Value)) {
    visit(schema);
    let mut children = vec![&schema["items"], &schema["additionalProperties"]];
    for keyword in ["definitions", "properties"] {
        children.extend(
            schema[keyword]
                .as_object()
                .into_iter()
                .flat_map(|map| map.values()),
        );
    }
    for keyword in ["allOf", "anyOf", "oneOf"] {
        children.extend(schema[keyword].as_array().into_iter().flatten());
    }
    for child in children.into_iter().filter(|child| child.is_object()) {
        visit_schemas(child, visit);
    }
}

/// Tombi warns of each key that a schema neither lists nor allows through `additionalProperties`.
#[test]
fn every_schema_that_accepts_a_table_states_its_additional_properties() {
    let root: Value = serde_json::from_str(&TestDirectory::new().assert_success("schema")).unwrap();
    let mut table_count = 0;
    visit_schemas(&root, &mut |schema| {
        if let Some(reference) = schema["$ref"].as_str() {
            assert!(root.pointer(&reference[1..]).is_some(), "{reference}");
        }
        let is_constrained = ["type", "$ref", "allOf", "anyOf", "oneOf", "enum", "const"]
            .iter()
            .any(|keyword| schema.get(keyword).is_some());
        if !is_constrained || schema["type"].to_string().contains("object") {
            assert!(schema.get("additionalProperties").is_some(), "{schema}");
            table_count += 1;
        }
    });
    assert!(table_count > 20);
}

#[test]
#[ignore = "needs Tombi and Taplo"]
fn every_example_is_valid_in_tombi_and_taplo() {
    // Without catalogs, Tombi looks nothing up.
    let directory = TestDirectory::new().with_file("tombi.toml", "[schema.catalog]\npaths = []\n");
    directory.write_file("game.schema.json", directory.assert_success("schema"));
    let repository_root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let entries = ["components", "docs/examples", "src/starter/first_game"]
        .into_iter()
        .flat_map(|name| walkdir::WalkDir::new(repository_root.join(name)));
    let mut file_names = Vec::new();
    for path in entries.map(|entry| entry.unwrap().into_path()) {
        if path
            .extension()
            .is_some_and(|extension| extension == "toml")
        {
            let file_name = path
                .strip_prefix(repository_root)
                .unwrap()
                .to_str()
                .unwrap();
            let file_name = file_name.replace(std::path::MAIN_SEPARATOR, "-");
            let manifest = std::fs::read_to_string(&path).unwrap();
            directory.write_file(
                &file_name,
                format!("#:schema ./game.schema.json\n\n{manifest}"),
            );
            file_names.push(file_name);
        }
    }
    assert!(file_names.len() > 7);
    for (program, flags) in [
        ("tombi", "lint --offline --error-on-warnings"),
        ("taplo", "lint --no-auto-config"),
    ] {
        let output = Command::new(program)
            .args(flags.split(' '))
            .args(&file_names)
            .current_dir(directory.get_path(""))
            .output()
            .unwrap();
        assert!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
    }
}
