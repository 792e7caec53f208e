//! Tests `back_` fields, which replace the front's on a back that uses the front's template.

use crate::support::{
    MeasuredImage, RED, TestDirectory, create_game, create_svg, extract_pdf_text,
};

/// Returns the text of the fronts and of the backs.
fn print_faces(directory: &TestDirectory) -> [String; 2] {
    directory.assert_success("check --strict");
    directory.assert_success("build --split --marks none");
    ["fronts", "backs"]
        .map(|side| extract_pdf_text(directory.read_file(&format!("output/test-{side}.pdf"))))
}

#[track_caller]
fn assert_words(text: &str, expected_words: &[&str], unexpected_words: &[&str]) {
    assert!(
        expected_words.iter().all(|word| text.contains(word)),
        "{text}"
    );
    assert!(
        !unexpected_words.iter().any(|word| text.contains(word)),
        "{text}"
    );
}

fn create_csv_game(keys: &str, csv: &str) -> TestDirectory {
    create_game(&format!("[cards.deck]\ndata = 'deck.csv'\n{keys}")).with_file("deck.csv", csv)
}

/// A double-faced deck of 60 × 80 mm whose template prints `code`.
fn create_template_game(keys: &str, csv: &str, code: &str) -> TestDirectory {
    let keys = format!("size = ['60mm', '80mm']\nfront = 'front.svg'\nback = 'front'\n{keys}");
    let body = format!(r#"<text x="9" y="20" font-size="3">{code}</text>"#);
    create_csv_game(&keys, csv).with_file("front.svg", create_svg(&body))
}

#[test]
fn replaces_fields_however_the_back_names_the_template() {
    let csv = "Name,Text,Wage,Back Name,Back Text,Back Wage,Back Fame\nHut,Sleep.,11,Manor,Feast.,22,33\n";
    for keys in [
        "back = 'front'",
        "back = 'card'",
        "front = 'card-plain'\nback = 'card-plain'",
    ] {
        let [front, back] = print_faces(&create_csv_game(keys, csv));
        assert_words(
            &front,
            &["Hut", "Sleep.", "Wage", "11"],
            &["Manor", "Feast", "Back ", "Fame"],
        );
        assert_words(
            &back,
            &["Manor", "Feast.", "Wage", "22", "Fame", "33"],
            &["Hut", "Sleep", "Back Fame"],
        );
    }
}

#[test]
fn blank_cell_keeps_the_value_and_a_hyphen_clears_it() {
    let csv = "name,cost,back_cost\nA,1,\nB,2,-\nC,3,0\nD,4,-1\n";
    let [front, back] = print_faces(&create_template_game("", csv, "{{ name }}({{ cost }})"));
    assert_words(&front, &["A(1)", "B(2)", "C(3)", "D(4)"], &[]);
    assert_words(&back, &["A(1)", "B()", "C(0)", "D(-1)"], &[]);
}

#[test]
fn computed_fields_follow_the_back_and_back_fields_read_the_front() {
    let keys = "[cards.deck.defaults]\nlabel = '{{ name }}{{ cost }}'\nname = '{{ title }}'\n\
                back_cost = '{{ cost + 1 }}'\nlate = '{{ label }}{{ piece.face }}'\n\
                row = '{{ title }}{{ piece.row }}'\nback_origin = '{{ title }}'";
    let code = "{{ late }}/{{ row }}/{{ back_origin }}";
    let csv = "title,cost,back_title\nHut,1,Manor\n";
    let [front, back] = print_faces(&create_template_game(keys, csv, code));
    assert_words(&front, &["Hut1front/Hut2/Hut"], &[]);
    assert_words(&back, &["Manor2back/Manor2/Hut"], &[]);
}

#[test]
fn another_template_sees_the_fields_of_the_front() {
    let directory = create_template_game(
        "",
        "name,back_name\nHut,Manor\n",
        "{{ name }}/{{ back_name }}",
    );
    directory.write_file("back.svg", directory.read_file("front.svg"));
    directory.replace_text("game.toml", "back = 'front'", "back = 'back.svg'");
    assert_words(&print_faces(&directory)[1], &["Hut/Manor"], &[]);
}

#[test]
fn replaces_fields_on_the_back_of_a_standee() {
    let directory =
        create_game("[standees.set]\npieces = [{ name = 'Awake', back_name = 'Asleep' }]");
    directory.assert_success("check --strict");
    directory.assert_success("build");
    assert_words(&directory.extract_text(), &["Awake", "Asleep"], &[]);
}

#[test]
fn back_rotate_turns_only_the_back() {
    let directory = create_template_game("", "name,back_rotate\na,180\n", "");
    directory.write_file(
        "front.svg",
        create_svg(r#"<rect width="60" height="9" fill="red"/>"#),
    );
    directory.assert_success("export png");
    let is_top_red = |side: &str| {
        let path = directory.get_path(&format!("output/test/png/deck/a.{side}.png"));
        MeasuredImage::open(&path, 300.0).get_color_bounds(RED).y1 < 40.0
    };
    assert_eq!(["front", "back"].map(is_top_red), [true, false]);
}

#[test]
fn private_columns_stay_private() {
    let csv = "Name,Text,Notes,# Draft,Back Name,Back Notes,Back Draft,# Back Text,_Back Type\n\
               Hut,Sleep.,,,Manor,SecretA,SecretB,SecretC,SecretD\n";
    let [front, back] = print_faces(&create_csv_game("back = 'front'", csv));
    assert_words(&front, &["Hut"], &["Secret"]);
    assert_words(&back, &["Manor", "Sleep."], &["Secret"]);
}

#[test]
fn hidden_check_compares_the_replaced_backs() {
    let csv = "name,back_name\nHut,Fog\nInn,Fog\nMill,Fog\n";
    let directory = create_csv_game("back = 'front'\nhidden = true", csv);
    directory.assert_success("check --strict");
    directory.replace_text("deck.csv", "Mill,Fog", "Mill,");
    directory.assert_failure("check", &["hidden-back", "deck/mill"]);
}

#[test]
fn edit_of_a_back_field_reprints_only_its_piece() {
    let directory = create_csv_game("back = 'front'", "name,back_name\nHut,Manor\nJetty,Quay\n");
    directory.assert_success("build -o old.pdf");
    directory.replace_text("deck.csv", "Quay", "Port");
    directory.assert_success("build --since old.pdf -o update.pdf");
    let text = extract_pdf_text(directory.read_file("update.pdf"));
    assert_words(&text, &["Jetty", "Port"], &["Manor", "Quay"]);
}

#[test]
fn warns_of_a_column_that_prints_nowhere() {
    let csv = "Name,Back Name\nHut,Manor\n";
    for keys in ["", "back = 'back'"] {
        create_csv_game(keys, csv)
            .assert_failure("check --strict", &["`Back Name`", r#"add back = "front""#]);
    }
    // Another set's back reads the field.
    create_csv_game(
        "[cards.other]\nback = 'back'",
        "name,back_text\nHut,Feast\n",
    )
    .assert_failure("check --strict", &["unused-back-field"]);
    create_template_game("", "name,back_nmae\nHut,Manor\n", "{{ name }}")
        .assert_failure("check --strict", &["did you mean `name`?"]);
}

#[test]
fn does_not_warn_of_a_column_that_is_used_blank_or_allowed() {
    for keys in [
        "defaults.text = 'Becomes a {{ back_name }}'",
        "back = \"{{ 'front' if name == 'Hut' }}\"",
        "allow = ['unused-back-field']",
    ] {
        let csv = "name,back_name,back_cost,back_notes\nHut,Manor,,Redraw\nWell,,,\n";
        create_csv_game(keys, csv).assert_success("check --strict");
    }
}

/// Imports `csv` as the game `test`, in the root of the returned directory.
fn import_list(csv: &str) -> TestDirectory {
    let art = create_svg(r#"<rect width="60" height="80" fill="red"/>"#);
    let source = TestDirectory::new()
        .with_file("cards.csv", csv)
        .with_file(
            "art/hut.svg",
            create_svg(r#"<rect width="60" height="80" fill="blue"/>"#),
        )
        .with_file("art/manor.svg", art);
    source.assert_success("new test --from cards.csv");
    let directory = TestDirectory::new();
    copy_files(&source, &directory);
    directory
}

fn copy_files(source: &TestDirectory, target: &TestDirectory) {
    let root = source.get_path("test");
    for entry in walkdir::WalkDir::new(&root).into_iter().flatten() {
        if entry.file_type().is_file() {
            let name = entry.path().strip_prefix(&root).unwrap().to_str().unwrap();
            target.write_file(name, std::fs::read(entry.path()).unwrap());
        }
    }
}

#[test]
fn import_recognizes_back_columns() {
    for header in [
        "Name,Text,Back Name,Back Text",
        "Name,Text,Name (back),Text（Back）",
        "Front Name,Text (front),Back: Name,text_back",
        "Title,Effect,Title (back),Back Effect",
    ] {
        let directory = import_list(&format!(
            "{header}\nHut,Sleep.,Manor,Feast.\nJetty,Fish.,Quay,Trade.\n"
        ));
        let [front, back] = print_faces(&directory);
        assert_words(
            &front,
            &["Hut", "Sleep."],
            &["Manor", "Feast", "Effect", "Title"],
        );
        assert_words(
            &back,
            &["Manor", "Feast."],
            &["Hut", "Sleep", "Effect", "Title"],
        );
    }
}

#[test]
fn import_completes_the_paths_of_both_faces() {
    for [front_art, back_art] in [["hut", "manor"], ["art/hut.svg", "art/manor.svg"]] {
        let directory = import_list(&format!(
            "Name,Image,Back Name,Back Image\nHut,{front_art},Manor,{back_art}\nJetty,{front_art},Quay,\n"
        ));
        directory.assert_success("check --strict");
        directory.assert_success("export png");
        let is_art_red = |name: &str| {
            let path = directory.get_path(&format!("output/test/png/deck/{name}.png"));
            MeasuredImage::open(&path, 300.0).get_color_at(32.0, 30.0) == RED
        };
        assert_eq!(
            ["hut.front", "hut.back", "jetty.back"].map(is_art_red),
            [false, true, false]
        );
    }
}

#[test]
fn import_does_not_take_an_ordinary_back_for_a_second_face() {
    for csv in [
        "Card,Card Back\nHut,Blue\nInn,Blue\n",
        "Name,Color,Back Color\nHut,red,blue\nInn,red,blue\n",
        "Name,Back Row\nHut,2\nInn,3\n",
    ] {
        let manifest = String::from_utf8(import_list(csv).read_file("game.toml")).unwrap();
        assert!(!manifest.contains(r#"back = "front""#), "{manifest}");
    }
}
