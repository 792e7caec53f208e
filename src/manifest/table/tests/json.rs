//! Lists, keyed objects and named tables in JSON.

use super::*;

#[test]
fn keeps_spellings_and_nested_values() {
    let file = r#" [{"Name": " Cow ", "cost": 1.50, "tags": ["a", 1]}, {}, {"name": "Pig", "cost": null, "rare": true}]"#;
    let table = read_table("a.json", file);
    assert_eq!(
        format_table(&table),
        r#"name|cost|tags|rare / Cow|1.50|["a", 1]| / Pig|||true"#
    );
    assert_eq!(
        table.iter_pieces().next().unwrap().cells[2]
            .to_value()
            .len(),
        Some(2)
    );
}

#[test]
fn reads_objects_keyed_by_id_and_lists_of_text() {
    for (file, expected) in [
        (
            r#"{"cow": {"cost": 1, "tags": ["a"]}, "pig": {"cost": 2}}"#,
            r#"id|cost|tags / cow|1|["a"] / pig|2|"#,
        ),
        (r#"{"version": 2, "cards": {"cow": {"id": 7}}}"#, "id / 7"),
        (r#"{"authors": ["me"], "cards": [{"a": 1}]}"#, "a / 1"),
        (r#"["Hum.", "Hop."]"#, "text / Hum. / Hop."),
    ] {
        assert_eq!(format_table(&read_table("a.json", file)), expected);
    }
}

#[test]
fn selects_one_of_several_lists_by_name() {
    let file = r#"{"version": 2, "farm": [{"a": 1}], "town": [{"b": 2}]}"#;
    let options = TableOptions {
        tabs: TabSelection::Named(vec!["Town".into()]),
        ..TableOptions::default()
    };
    assert_eq!(
        format_table(&read_with("a.json", file, &options).unwrap().tables[0]),
        "b / 2"
    );
    assert_eq!(
        read_error("a.json", file).message,
        "this file holds the lists farm and town"
    );
}

#[test]
fn reports_mistakes_at_their_line() {
    let deeply_nested = format!("[{{\"a\": {}{}}}]", "[".repeat(9999), "]".repeat(9999));
    for (file, line, cause) in [
        ("[{\"a\": 1},\n]", 2, "not valid JSON"),
        ("[{\"a\": 1},\n3]", 2, "not an object"),
        ("[\n{\"a\": 1, \"A\": 2}]", 2, "both called"),
        (&deeply_nested, 1, "not valid JSON"),
    ] {
        let error = read_error("a.json", file);
        assert!(
            error.message.contains(cause) && error.span.as_ref().unwrap().get_line_number() == line,
            "{error}"
        );
    }
}
