//! XLSX and ODS: displayed text, stored values, and the metadata that classifies rows.

use std::io::{Cursor, Write};

use zip::write::SimpleFileOptions;

use super::*;
use crate::expr;

fn create_archive(parts: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in parts {
        zip.start_file(*name, SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// A workbook whose tab `Cards` follows a hidden one. Style 1 has the number format `format_code`.
fn create_xlsx(rows: &str, other_elements: &str, format_code: &str) -> Vec<u8> {
    let kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let link =
        |id, to, file| format!(r#"<Relationship Id="{id}" Type="{kind}/{to}" Target="{file}"/>"#);
    let format = format!(
        r#"<numFmt numFmtId="164" formatCode="{}"/>"#,
        crate::strings::escape_xml(format_code)
    );
    let tabs = r#"<sheet name="Old" state="hidden" r:id="a"/><sheet name="Cards" r:id="b"/>"#;
    let tab_links = link("a", "worksheet", "worksheets/a.xml")
        + &link("b", "worksheet", "/xl/worksheets/B.xml");
    create_archive(&[
        (
            "_rels/.rels",
            &format!(
                "<Relationships>{}</Relationships>",
                link("w", "officeDocument", "xl/workbook.xml")
            ),
        ),
        (
            "xl/workbook.xml",
            &format!(r#"<workbook xmlns:r="{kind}"><sheets>{tabs}</sheets></workbook>"#),
        ),
        (
            "xl/_rels/workbook.xml.rels",
            &format!("<Relationships>{tab_links}</Relationships>"),
        ),
        (
            "xl/styles.xml",
            &format!(
                r#"<styleSheet><numFmts>{format}</numFmts><cellXfs><xf/><xf numFmtId="164"/></cellXfs></styleSheet>"#
            ),
        ),
        (
            "xl/worksheets/a.xml",
            &format!(
                "<worksheet><sheetData>{}</sheetData></worksheet>",
                create_rows("old")
            ),
        ),
        (
            "xl/worksheets/b.xml",
            &format!("<worksheet><sheetData>{rows}</sheetData>{other_elements}</worksheet>"),
        ),
    ])
}

/// Rows from `a,b/c,d`. A cell is a number, `formula=value`, raw XML or text, and `~` hides its row.
fn create_rows(rows: &str) -> String {
    let create_cell = |cell: &str| match cell.split_once('=') {
        _ if cell.starts_with('<') => cell.to_owned(),
        Some((formula, value)) => format!("<c><f>{formula}</f><v>{value}</v></c>"),
        None if cell.parse::<f64>().is_ok() => format!("<c><v>{cell}</v></c>"),
        None => format!(r#"<c t="inlineStr"><is><t>{cell}</t></is></c>"#),
    };
    let create_row = |row: &str| {
        let cells: String = row
            .trim_start_matches('~')
            .split(',')
            .map(create_cell)
            .collect();
        format!(r#"<row hidden="{}">{cells}</row>"#, row.starts_with('~'))
    };
    rows.split(" / ").map(create_row).collect()
}

fn read_xlsx(rows: &str, other_elements: &str) -> Table {
    read_table(
        "a.xlsx",
        create_xlsx(&create_rows(rows), other_elements, "0"),
    )
}

/// A workbook whose tab `Cards` follows an empty one. `R`, `C` and `P` are short for row, cell and paragraph.
fn create_ods(rows: &str) -> Vec<u8> {
    let tags = [
        ("R", "table:table-row"),
        ("C", "table:table-cell"),
        ("P", "text:p"),
    ];
    let rows = tags.iter().fold(rows.to_owned(), |rows, (short, tag)| {
        rows.replace(&format!("<{short}"), &format!("<{tag}"))
            .replace(&format!("</{short}>"), &format!("</{tag}>"))
    });
    let styles = "<style:style style:name='bold'><style:text-properties fo:font-weight='bold'/></style:style>\
        <style:style style:name='struck'><style:text-properties style:text-line-through-style='solid'/></style:style>";
    let tabs = format!(
        "<table:table table:name='Empty'/><table:table table:name='Cards'>{rows}</table:table>"
    );
    create_archive(&[(
        "content.xml",
        &format!("<office:document-content>{styles}{tabs}</office:document-content>"),
    )])
}

fn get_last_cell(table: &Table) -> &Cell {
    table.grid.rows.last().unwrap().cells.last().unwrap()
}

/// The expected texts are LibreOffice's.
#[test]
fn displays_numbers_as_a_spreadsheet_does_and_keeps_their_values() {
    for (code, stored, expected_text, expected_number) in [
        ("General", "0.30000000000000004", "0.3", Some(0.3)),
        ("0%", "0.5", "50%", Some(0.5)),
        ("0.00", "1.005", "1.01", Some(1.01)),
        ("000", "7", "007", Some(7.0)),
        ("#,##0", "1000", "1,000", Some(1000.0)),
        ("#,###", "0", "", Some(0.0)),
        ("+0;-0;;@", "0", "", Some(0.0)),
        (r"\+General", "3", "+3", Some(3.0)),
        (r#""Level "General"#, "2.5", "Level 2.5", Some(2.5)),
        (r#""$"General" each""#, "-3", "-$3 each", Some(-3.0)),
        (r"\+General;\-General", "-3", "-3", Some(-3.0)),
        (r#"0" VP""#, "3", "3 VP", Some(3.0)),
        ("0", "-0.25", "0", Some(0.0)),
        ("0.#", "3", "3", Some(3.0)),
        (r#"00"/"00"#, "1235", "12/35", Some(1235.0)),
        ("d mmm yyyy", "45296", "5 Jan 2024", None),
    ] {
        let rows = create_rows(&format!(r#"name,cost / a,<c s="1"><v>{stored}</v></c>"#));
        let table = read_table("a.xlsx", create_xlsx(&rows, "", code));
        let value = get_last_cell(&table).to_value();
        assert_eq!(
            (&*expr::format_value(&value), expr::to_number(&value).ok()),
            (expected_text, expected_number),
            "{code}"
        );
    }
}

#[test]
fn classifies_rows_by_the_workbook_metadata() {
    let frozen = r#"<sheetViews><pane ySplit="2" state="frozen"/></sheetViews>"#;
    let filter = r#"<autoFilter ref="A1:B3"><filterColumn colId="0"><filters><filter val="Owl"/></filters></filterColumn></autoFilter>"#;
    let merge = |range| format!(r#"<mergeCells><mergeCell ref="{range}"/></mergeCells>"#);
    for (rows, other_elements, expected) in [
        ("Name,Qty / Owl,1 / Fox,1 / Alles,SUM(B2:B3)=2", "", "HPP-"),
        ("Name,Qty / Owl,1 / Fox,1 / Hare,B2+B3=2", "", "HPPP"),
        (
            "Name,Id / Owl,MAX(B$1:B1)+1=1 / Fox,MAX(B$1:B2)+1=2 / Elk,MAX(B$1:B3)+1=3",
            "",
            "HPPP",
        ),
        ("Zoo,7 / Tier,Laut / Kuh,Muh", frozen, "-HP"),
        (
            "Zoo,Eins / Tier,Laut / Kuh,Muh",
            r#"<autoFilter ref="A2:B3"/>"#,
            "-HP",
        ),
        ("Name,Qty / Owl,2 / ~Fox,3", filter, "HPP"),
        (
            "Name,Qty / Owl,2 / ~Fox,3",
            r#"<autoFilter ref="A1:B3"/>"#,
            "HP?",
        ),
        ("Name,Qty / Owl,2 / Beasts / Fox,3", &merge("A3:B3"), "HP-P"),
    ] {
        assert_eq!(
            format_classifications(&read_xlsx(rows, other_elements)),
            expected,
            "{rows}"
        );
    }
}

#[test]
fn applies_hidden_rows_to_hidden_and_struck_rows_but_not_to_filtered_ones() {
    let file = create_ods(
        "<R><C><P>name</P></C></R><R table:visibility='filter'><C><P>Owl</P></C></R>\
         <R table:visibility='collapse'><C><P>Fox</P></C></R><R><C table:style-name='struck'><P>Elk</P></C></R>",
    );
    for (hidden_rows, expected) in [
        (None, "HP??"),
        (Some(HiddenRows::Skip), "HP--"),
        (Some(HiddenRows::Print), "HPPP"),
    ] {
        let options = TableOptions {
            hidden_rows,
            ..TableOptions::default()
        };
        assert_eq!(
            format_classifications(&read_with("a.ods", &file, &options).unwrap().tables[0]),
            expected
        );
    }
}

#[test]
fn names_the_tab_and_cell_of_a_fault() {
    let table = read_xlsx(
        r#"Name,Cost / Owl,<c t="e"><v>#REF!</v></c> / Fox,<c><f>1+1</f></c>"#,
        "",
    );
    let faults = table
        .iter_pieces()
        .filter_map(|row| describe_fault(&table, row, &row.cells[1]));
    let expected = [
        "cell B2 of `a.xlsx`, tab `Cards` shows the error `#REF!`",
        "cell B3 of `a.xlsx`, tab `Cards` holds a formula without its result",
    ];
    assert_eq!(
        faults
            .map(|fault| fault.message.clone())
            .collect::<Vec<_>>(),
        expected
    );
    assert_eq!(
        table
            .grid
            .get_row_span(&table.grid.rows[2])
            .format_cell_range()
            .unwrap(),
        "A3:B3"
    );
}

#[test]
fn gives_a_cell_merged_downwards_to_each_row() {
    let xlsx = read_xlsx(
        "type,name / Beast,Cow / ,Pig",
        r#"<mergeCells><mergeCell ref="A2:A900"/></mergeCells>"#,
    );
    let ods = create_ods(
        "<R><C><P>type</P></C><C><P>name</P></C></R>\
         <R><C table:number-rows-spanned='9'><P>Beast</P></C><C><P>Cow</P></C></R>\
         <R><table:covered-table-cell/><C><P>Pig</P></C></R>",
    );
    for table in [xlsx, read_table("a.ods", ods)] {
        assert_eq!(format_table(&table), "type|name / Beast|Cow / Beast|Pig");
    }
}

#[test]
fn marks_runs_but_not_a_style_of_the_whole_cell() {
    let xlsx = |runs: &str| {
        read_xlsx(
            &format!(r#"text / <c t="inlineStr"><is>{runs}</is></c>"#),
            "",
        )
    };
    let ods = |runs: &str| {
        read_table(
            "a.ods",
            create_ods(&format!(
                "<R><C><P>text</P></C></R><R><C><P>{runs}</P></C></R>"
            )),
        )
    };
    let bold = expr::TextStyle {
        is_bold: true,
        is_italic: false,
    };
    let marked =
        expr::mark_styles([("Night:", bold), (" look", expr::TextStyle::default())].into_iter());
    for (table, expected) in [
        (
            xlsx("<r><rPr><b/></rPr><t>Night:</t></r><r><t> look</t></r><rPh><t>x</t></rPh>"),
            marked.clone(),
        ),
        (
            xlsx("<r><rPr><b/></rPr><t>Night:</t></r><r><rPr><b/></rPr><t> look</t></r>"),
            None,
        ),
        (
            ods("<text:span text:style-name='bold'>Night:</text:span> look"),
            marked,
        ),
    ] {
        let cell = get_last_cell(&table);
        assert_eq!(
            (cell.text.as_str(), &cell.get_metadata().styled_text),
            ("Night: look", &expected)
        );
    }
}

#[test]
fn reads_ods_cells_as_displayed() {
    let file = create_ods(
        "<R><C><P>name</P></C><C><P>cost</P></C><C table:number-columns-repeated='16382'/></R>\
         <R table:number-rows-repeated='2'><C><office:annotation><P>note</P></office:annotation>\
         <P>Salt<text:s text:c='2'/>&amp; <text:span>pepper</text:span></P><P>mill</P></C>\
         <C office:value-type='float' office:value='1000'><P>1.000</P></C></R>\
         <R table:number-rows-repeated='1048573'><C table:number-columns-repeated='16384'/></R>",
    );
    let table = read_table("a.ods", file);
    let row = "Salt  & pepper\nmill|1.000";
    assert_eq!(format_table(&table), format!("name|cost / {row} / {row}"));
    assert_eq!(get_last_cell(&table).get_number(), Some(1000.0));
    assert_eq!(
        table
            .grid
            .get_row_span(&table.grid.rows[2])
            .get_line_number(),
        3
    );
}

#[test]
fn refuses_workbooks_that_expand_past_a_limit() {
    let repeated = "<R table:number-rows-repeated='999999'><C table:number-columns-repeated='9999'><P>x</P></C></R>";
    assert!(is_past_limit("a.ods", create_ods(repeated)));
    assert!(is_past_limit(
        "a.ods",
        create_ods("<R><C><P><text:s text:c='99999999999'/></P></C></R>")
    ));
    for (name, part_name) in [("a.ods", "content.xml"), ("a.xlsx", "_rels/.rels")] {
        let mut file = create_archive(&[(part_name, "small")]);
        let entry = file
            .windows(4)
            .position(|bytes| bytes == b"PK\x01\x02")
            .unwrap();
        file[entry + 24..entry + 28].copy_from_slice(&(3_u32 << 30).to_le_bytes());
        assert!(is_past_limit(name, &file));
    }
}
