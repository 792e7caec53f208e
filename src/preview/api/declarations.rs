//! Generates `page/types.d.ts` from the JSON Schema of the views, and tests that the file is current.
//!
//! It converts only the schema forms that the views produce, and panics on any other.

use std::path::Path;

use schemars::generate::SchemaSettings;
use serde_json::Value;

use super::comparison::ComparisonView;
use super::sheets::SheetListView;
use super::state::StateView;

const UPDATE_COMMAND: &str = "PUNCHBOARD_ACCEPT=1 cargo test --lib declarations";

fn generate_declarations() -> String {
    let mut generator = SchemaSettings::default().for_serialize().into_generator();
    generator.subschema_for::<StateView>();
    generator.subschema_for::<SheetListView>();
    generator.subschema_for::<ComparisonView>();
    let mut text = format!("// Generated from src/preview/api by `{UPDATE_COMMAND}`.\n");
    for (name, schema) in generator.definitions() {
        text += &format!(
            "\n{}export type {name} = {};\n",
            format_comment(schema, ""),
            format_type(schema)
        );
    }
    text
}

fn format_comment(schema: &Value, indentation: &str) -> String {
    let description = schema["description"].as_str();
    description
        .map(|text| format!("{indentation}/** {} */\n", text.replace('\n', " ")))
        .unwrap_or_default()
}

fn format_type(schema: &Value) -> String {
    if let Some(reference) = schema["$ref"].as_str() {
        return reference.trim_start_matches("#/$defs/").to_owned();
    }
    if let Some(constant) = schema.get("const") {
        return constant.to_string();
    }
    if let Some(constants) = schema["enum"].as_array() {
        return format_union(constants, Value::to_string);
    }
    if let Some(variants) = schema["oneOf"].as_array().or(schema["anyOf"].as_array()) {
        return format_union(variants, format_type);
    }
    let format_named_type = |type_name: &Value| match type_name.as_str() {
        Some(name @ ("string" | "number" | "boolean" | "null")) => name.to_owned(),
        Some("integer") => "number".to_owned(),
        Some("array") => format!("Array<{}>", format_type(&schema["items"])),
        Some("object") => format_object(schema),
        _ => panic!("the schema has no TypeScript form: {schema}"),
    };
    match schema["type"].as_array() {
        Some(type_names) => format_union(type_names, format_named_type),
        None => format_named_type(&schema["type"]),
    }
}

fn format_union(members: &[Value], format_member: impl Fn(&Value) -> String) -> String {
    members
        .iter()
        .map(format_member)
        .collect::<Vec<_>>()
        .join(" | ")
}

fn format_object(schema: &Value) -> String {
    let Some(properties) = schema["properties"].as_object() else {
        return format!(
            "Record<string, {}>",
            format_type(&schema["additionalProperties"])
        );
    };
    let mut text = String::from("{\n");
    for (key, property) in properties {
        let is_required = schema["required"]
            .as_array()
            .is_some_and(|keys| keys.contains(&key.as_str().into()));
        let modifier = if is_required { "" } else { "?" };
        text += &format!(
            "{}  {key}{modifier}: {};\n",
            format_comment(property, "  "),
            format_type(property)
        );
    }
    text + "}"
}

#[test]
fn page_declarations_match_the_views() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/preview/page/types.d.ts");
    let expected = generate_declarations();
    if std::env::var("PUNCHBOARD_ACCEPT").is_ok_and(|value| value == "1") {
        std::fs::write(&path, &expected).unwrap();
    }
    // Lines are compared, since git may check the file out with CRLF.
    let actual = std::fs::read_to_string(&path).unwrap();
    assert!(
        actual.lines().eq(expected.lines()),
        "{} is out of date: run `{UPDATE_COMMAND}`",
        path.display()
    );
}
