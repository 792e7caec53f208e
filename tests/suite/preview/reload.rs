//! Tests that `preview` and `build --watch` follow saved files.

use std::fs;
use std::io::Write;

use super::client::ChildProcess;
use super::*;

#[test]
fn save_changes_only_the_fingerprints_of_changed_faces() {
    let directory = create_deck_game("");
    let preview = Preview::start_server(&directory);
    let before = preview.wait_for_first_color(RED);
    directory.replace_text("game.toml", "\"red\"", "\"lime\"");
    let after = preview.wait_for_first_color(GREEN);
    assert_ne!(
        get_front_fingerprint(&before, 0),
        get_front_fingerprint(&after, 0)
    );
    assert_eq!(
        get_front_fingerprint(&before, 1),
        get_front_fingerprint(&after, 1)
    );
}

#[test]
fn save_changes_the_piece_that_shows_a_changed_one() {
    let shown_set = "\n[cards.shown]\nsize = [\"60mm\", \"80mm\"]\nfront = \"shown.svg\"\nid = \"a\"\npieces = [{ fill = \"red\" }]";
    let image = r#"<image href="piece:shown/a" width="60" height="80"/>"#;
    let directory = create_deck_game(shown_set)
        .with_file("templates/front.svg", create_svg(image))
        .with_file("shown.svg", create_solid_svg("{{ fill }}"));
    let preview = Preview::start_server(&directory);
    preview.wait_for_first_color(RED);
    directory.replace_text("game.toml", "fill = \"red\"", "fill = \"lime\"");
    preview.wait_for_first_color(GREEN);
    directory.write_file("shown.svg", create_solid_svg("blue"));
    preview.wait_for_first_color(BLUE);
}

#[test]
fn reloads_after_repeated_renames_deletions_and_partial_writes() {
    let directory = create_deck_game("");
    let preview = Preview::start_server(&directory);
    let template = directory.get_path("templates/front.svg");
    for _ in 0..2 {
        preview.wait_for_first_color(RED);
        directory.write_file("templates/front.svg.tmp", create_solid_svg("lime"));
        fs::rename(directory.get_path("templates/front.svg.tmp"), &template).unwrap();
        preview.wait_for_first_color(GREEN);

        fs::remove_file(&template).unwrap();
        preview.wait_until(|state| state["isStale"] == true);
        directory.write_file("templates/front.svg", create_solid_svg("blue"));
        preview.wait_for_first_color(BLUE);

        let mut file = fs::File::create(&template).unwrap();
        let text = create_solid_svg("red");
        file.write_all(&text.as_bytes()[..40]).unwrap();
        preview.wait_until(|state| state["isStale"] == true);
        file.write_all(&text.as_bytes()[40..]).unwrap();
    }
}

#[test]
fn watches_a_directory_that_replaces_another() {
    let directory = create_deck_game("").with_file("next/front.svg", create_solid_svg("lime"));
    let preview = Preview::start_server(&directory);
    preview.wait_for_first_color(RED);
    fs::rename(directory.get_path("templates"), directory.get_path("old")).unwrap();
    fs::rename(directory.get_path("next"), directory.get_path("templates")).unwrap();
    preview.wait_for_first_color(GREEN);
    directory.write_file("templates/front.svg", create_solid_svg("blue"));
    preview.wait_for_first_color(BLUE);
}

#[test]
fn reloads_when_missing_art_is_created_in_a_new_directory() {
    for (href, file) in [
        ("art/new/ant.svg", "art/new/ant.svg"),
        ("ant-hill", "icons/ant-hill.svg"),
    ] {
        let image = create_svg(&format!(
            r#"<image width="60" height="80" href="{{{{ '{href}' }}}}"/>"#
        ));
        let directory = create_deck_game("").with_file("templates/front.svg", image);
        let preview = Preview::start_server(&directory);
        assert_ne!(preview.get_state()["problems"]["errors"], 0);
        directory.write_file(file, create_solid_svg("lime"));
        preview.wait_for_first_color(GREEN);
        directory.write_file(file, create_solid_svg("blue"));
        preview.wait_for_first_color(BLUE);
    }
}

#[test]
fn error_reports_its_line_and_keeps_the_last_valid_images() {
    let directory = create_deck_game("");
    let preview = Preview::start_server(&directory);
    let last_valid = preview.wait_for_first_color(RED);
    for (file, valid, invalid) in [
        ("game.toml", "tint =", "tint = ="),
        ("templates/front.svg", "{{ paint }}", "{{ piant }}"),
    ] {
        directory.replace_text(file, valid, invalid);
        let broken = preview.wait_until(|state| {
            state["problems"]["findings"][0]["detail"]
                .to_string()
                .contains(invalid)
        });
        assert_eq!(
            (
                &broken["isStale"],
                &broken["problems"]["findings"][0]["file"]
            ),
            (&json!(true), &json!(file))
        );
        assert_eq!(get_pieces(&broken), get_pieces(&last_valid));
        assert_eq!(
            decode_image(&preview.get_path(&format!(
                "/picture/trimmed/{}/60",
                get_front_fingerprint(&last_valid, 0)
            )))
            .get_color_at(9.0, 9.0),
            RED
        );
        assert_eq!(preview.get_path("/pdf").status, 422);
        directory.replace_text(file, invalid, valid);
        assert_eq!(preview.wait_for_first_color(RED)["isStale"], false);
    }
}

#[test]
fn initially_invalid_game_loads_after_a_fix() {
    let directory = create_deck_game("oops");
    let preview = Preview::start_server(&directory);
    assert_eq!(
        (
            &preview.get_state()["game"],
            preview.get_path("/sheets").status
        ),
        (&Value::Null, 422)
    );
    directory.replace_text("game.toml", "oops", "");
    preview.wait_for_first_color(RED);
}

#[test]
fn build_watch_rebuilds_on_each_save_and_recovers_from_an_error() {
    let directory = create_deck_game("");
    let process = ChildProcess::new(&directory, "build --watch");
    let wait_for_pdf_color = |color| loop {
        process.wait_for_line("Wrote");
        if !render_pdf(directory.read_file("output/test.pdf"), 20.0)[0]
            .find_color_regions(color)
            .is_empty()
        {
            break;
        }
    };
    wait_for_pdf_color(RED);
    process.wait_for_line("Waiting");
    let last_valid = directory.read_file("output/test.pdf");
    directory.replace_text("templates/front.svg", "{{ paint }}", "{{ piant }}");
    process.wait_for_line("Stopped by");
    assert!(directory.read_file("output/test.pdf") == last_valid);
    directory.replace_text("templates/front.svg", "{{ piant }}", "lime");
    wait_for_pdf_color(GREEN);
}
