//! Separators, quotes, line ends and headers in CSV and TSV.

use super::*;
use crate::limits;

#[test]
fn reads_the_same_table_however_it_was_saved() {
    let padding = ",".repeat(300);
    let files = [
        "nom,prix\nThé,2\nPain,3",
        "\u{feff}nom,prix\r\nThé,2\r\nPain,3\r\n",
        "nom;prix\rThe\u{301};2\rPain;3\r",
        "nom,prix\r\nThé,2\nPain,3\r\n",
        " NOM \t Prix\nThé\t2\nPain\t3\n",
        "sep=;\nnom;prix\nThé;2\nPain;3",
        "\"sep=|\"\nnom|prix\nThé|2\nPain|3",
        "Le marché\nnom,prix\nThé,2\nPain,3",
        "Le marché\nnom, prix\nThé, 2\nPain, 3",
        "Le marché, v2\npar moi, 2026\n\nnom;prix\nThé;2\nPain;3",
        "Le marché;;\n;;\nnom;prix;\nThé;2;\n;;\nPain;3;\n;;",
        ",,nom,prix\n,,Thé,2\n,,Pain,3",
        "\"nom\", \"prix\"\n \"Thé\" , \"2\"\n\"Pain \",3",
        "\"nom\"\t\"prix\"\n\"Thé\"\t2\n\"Pain\"\t3",
        "nom,prix\nThé,2\nnom,prix\nPain,3",
        "nom,prix\nThé,2\nPain,3\nTotal:,5",
        "nom,prix\nThé,2\nPain,3\n\n,5",
        "nom,prix\nThé,2,\nPain,3,",
        "nom,prix,,\nThé,2,,à voir\nPain,3,,",
        "```csv\nnom,prix\nThé,2\nPain,3\n```",
        &format!("nom,prix{padding}\nThé,2{padding}\nPain,3{padding}"),
    ];
    let utf16: Vec<u8> = "\u{feff}nom\tprix\r\nThé\t2\r\nPain\t3"
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    for file in files
        .map(str::as_bytes)
        .into_iter()
        .chain([&utf16[..], b"nom;prix\nTh\xe9;2\nPain;3"])
    {
        let actual = format_table(&read_table("a.CSV", file));
        assert_eq!(
            actual,
            "nom|prix / Thé|2 / Pain|3",
            "{}",
            String::from_utf8_lossy(file)
        );
    }
}

#[test]
fn keeps_punctuation_and_quotes_that_are_text() {
    for (file, expected) in [
        (
            "nom,texte\nA,un; deux; trois\nB,un; deux; trois",
            "nom|texte / A|un; deux; trois / B|un; deux; trois",
        ),
        (
            "nom, mots\nA, a;b\nB, c;d\nC, e;f",
            "nom|mots / A|a;b / B|c;d / C|e;f",
        ),
        (
            "nom;prix, en or\nA;1,5\nB;2,5",
            "nom|prix_en_or / A|1,5 / B|2,5",
        ),
        (
            "name,text,cost\nA\nB,x; y",
            "name|text|cost / A|| / B|x; y|",
        ),
        (
            "name,text\nA,\"1, \"\"2\"\"\r\n\r\n3\"",
            "name|text / A|1, \"2\"\n\n3",
        ),
        (
            "name,text\nA,\"Run, now!\" she cried",
            "name|text / A|\"Run, now!\" she cried",
        ),
        (
            "name,text\nA,\"She cried \"Run\", and ran\"",
            "name|text / A|She cried \"Run\", and ran",
        ),
        (
            "name\ttext\nA\t\"Run!\" she cried\nB\t12\" ruler",
            "name|text / A|\"Run!\" she cried / B|12\" ruler",
        ),
        (
            "name\ttext\nA\t\"Hold tight.\"\nB\tx, y",
            "name|text / A|\"Hold tight.\" / B|x, y",
        ),
        (
            "name\ttext\nA\t\"Mind\nB\tx\nC\t6\"",
            "name|text / A|\"Mind / B|x / C|6\"",
        ),
        (
            "name\ttext\nA\t\"x\ny\"\nB\t\"x, y\"",
            "name|text / A|x\ny / B|x, y",
        ),
        (
            "name\ttext\tcost\r\nA\tx\ny\t2\r\nB\tz\t1\r\n",
            "name|text|cost / A|x\ny|2 / B|z|1",
        ),
        (
            "frage\nWer, wie, was\nWieso; weshalb",
            "frage / Wer, wie, was / Wieso; weshalb",
        ),
        ("frage\nJa, gern\nNein, nie", "frage / Ja, gern / Nein, nie"),
        ("prix\n1,5\n2,5", "prix / 1,5 / 2,5"),
        ("name\n\"Cow, brown\"\nPig", "name / Cow, brown / Pig"),
        ("name\nOwl,\nFox,", "name / Owl / Fox"),
    ] {
        assert_eq!(format_table(&read_table("a.csv", file)), expected);
    }
}

#[test]
fn finds_the_header_below_titles_and_never_among_pieces() {
    for (file, expected) in [
        ("Animals\nname\nCow", "name / Cow"),
        ("Mes mots\n\nmot\nVache", "mot / Vache"),
        ("# Saved in May\n# By me\nmot\nVache", "mot / Vache"),
        ("mot\n\nVache\nPorc", "mot / Vache / Porc"),
        ("word\nname\ntitle", "word / name / title"),
        (
            "Farm,v2,\nname,count,text\nCow,1,Moo",
            "name|count|text / Cow|1|Moo",
        ),
        ("Farm\nname,2,3\nCow,1,4", "name|2|3 / Cow|1|4"),
        ("#,%,Имя\n1,5,Бык", "column_a|column_b|имя / 1|5|Бык"),
        ("name,count", "name|count"),
        (
            "Farm,v3,2024-01-05\n\nName,Count,Text\nCow,2,Moo",
            "name|count|text / Cow|2|Moo",
        ),
        ("Farm,v3\n\nName,Sound\nCow,Moo", "name|sound / Cow|Moo"),
        (
            "Jeu:,Ferme\nVersion:,3\nnom,cri\nVache,Meuh",
            "nom|cri / Vache|Meuh",
        ),
        ("thème,indice\n\nArt,Peintre", "thème|indice / Art|Peintre"),
        (
            "Guess,Avoid,Hint\nKettle,Boil,Tea\nBadge,Name,Title",
            "guess|avoid|hint / Kettle|Boil|Tea / Badge|Name|Title",
        ),
        (
            "Word,Avoid,Avoid,Avoid 2\nA,b,c,d",
            "word|avoid|avoid_3|avoid_2 / A|b|c|d",
        ),
        ("Name,-1,+1\nA,2,3", "name|minus_1|plus_1 / A|2|3"),
        (
            "Tree,1800,,,a.jpg\nName,Cost,Text,Type,Art\nOwl,2,,,",
            "name|cost|text|type|art / Owl|2|||",
        ),
        (",Text\nA,x\nB,y", "column_a|text / A|x / B|y"),
    ] {
        assert_eq!(format_table(&read_table("a.csv", file)), expected);
    }
}

#[test]
fn marks_malformed_rows_as_ambiguous() {
    for (file, expected) in [
        ("name,text\nA,\"x\ny\"\nB,x, y\nC,x,\nD,x,y,z", "HP?P?"),
        ("name\nA,1\nB,2", "H??"),
        ("name,text\nA,\"moo\nB,oink", "H?P"),
        ("name,text\nA,\"moo\nB,\"oink\"\nC,x", "H?PP"),
        ("name,cost,text\nA,1,\"moo\nB,2,x\nC,3,6\"", "H?"),
        ("name,cost,text\nMill,600,Grind.\nCastle,1,000", "HP?"),
        ("name,cost,power\nMill,6,300\nCastle,1,200", "HPP"),
    ] {
        assert_eq!(
            format_classifications(&read_table("a.csv", file)),
            expected,
            "{file}"
        );
    }
}

#[test]
fn applies_the_keys_that_resolve_an_ambiguity() {
    let read = |file: &[u8], options: TableOptions| {
        read_with("a.csv", file, &options).map(|file| format_table(&file.tables[0]))
    };
    let columns = vec!["name".to_owned(), "count".to_owned()];
    let headerless = TableOptions {
        header_row: Some(0),
        columns: columns.clone(),
        ..TableOptions::default()
    };
    assert_eq!(
        read(b"Owl,2\nFox,3", headerless).unwrap(),
        "name|count / Owl|2 / Fox|3"
    );
    let third_row = TableOptions {
        header_row: Some(3),
        ..TableOptions::default()
    };
    assert_eq!(
        read(b"a,b\n\nc,d\ne,f", third_row.clone()).unwrap(),
        "c|d / e|f"
    );
    assert!(
        read(b"a,b\nc,d\n\ne,f", third_row)
            .unwrap_err()
            .message
            .contains("nothing in row 3")
    );
    let semicolon = TableOptions {
        separator: Some(';'),
        ..TableOptions::default()
    };
    assert_eq!(
        read(b"name,text;x\nA,b;c", semicolon).unwrap(),
        "name_text|x / A,b|c"
    );
    let central = TableOptions {
        encoding: Some(encoding_rs::WINDOWS_1250),
        ..TableOptions::default()
    };
    assert_eq!(read(b"name\n\xd8eka", central).unwrap(), "name / Řeka");
    let unicode = TableOptions {
        encoding: Some(encoding_rs::UTF_8),
        ..TableOptions::default()
    };
    assert!(
        read(b"name\n\xd8eka", unicode)
            .unwrap_err()
            .message
            .contains("not valid utf-8")
    );
    let renamed = TableOptions {
        columns,
        ..TableOptions::default()
    };
    assert!(
        read(b"Count,Name\n2,Owl", renamed)
            .unwrap_err()
            .message
            .contains("`columns` lists it")
    );
}

#[test]
fn rejects_files_that_hold_no_table() {
    assert!(read_error("a.csv", ",,\n\n").message.ends_with("is empty"));
    assert!(
        read_error("a.csv", "PK\u{3}\u{4}\0\0")
            .message
            .ends_with("is not plain text")
    );
    assert!(
        read_error("a.xlsx", "name\nCow")
            .message
            .contains("as a workbook")
    );
    assert!(
        read_error("a.xls", "name\nCow")
            .message
            .contains("as a workbook")
    );
    assert!(
        read_error("a.numbers", "")
            .message
            .contains("not a kind of data file")
    );
}

#[test]
fn reads_rows_up_to_the_limit_and_refuses_more() {
    let create_file = |row_count| format!("My list\nname\n{}", "x\n".repeat(row_count));
    assert_eq!(
        read_table("a.csv", create_file(limits::MAX_COPIES))
            .iter_pieces()
            .count(),
        limits::MAX_COPIES
    );
    assert!(is_past_limit("a.csv", create_file(limits::MAX_COPIES + 1)));
    let headers: String = (0..5000).map(|column| format!("h{column},")).collect();
    assert!(is_past_limit(
        "a.csv",
        format!("name,{headers}\n{}", "x\n".repeat(2000))
    ));
}
