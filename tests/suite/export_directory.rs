//! How an export treats the files that already exist in its directory.

mod pdf_files;
mod released_output;

use std::fs;
use std::time::SystemTime;

use crate::export::{create_color_deck, list_exported_files};
use crate::support::{TestDirectory, create_game};

const EXPORT_COMMAND: &str = "export png --dpi 20";
const INDEX_PATH: &str = "output/test/png/.punchboard";
const JADE_PATH: &str = "output/test/png/deck/jade.front.png";
const JADE_ROW: &str = "  { name = \"Jade\", color = \"#0f0\" },\n";

fn create_exported_deck() -> TestDirectory {
    let directory = create_color_deck();
    directory.assert_success(EXPORT_COMMAND);
    directory
}

/// Runs `command`, and returns the files whose modification time it changed.
fn list_rewritten_files(directory: &TestDirectory, command: &str) -> Vec<String> {
    let get_path = |name: &String| directory.get_path(&format!("output/test/png/{name}"));
    for name in list_exported_files(directory, "png") {
        fs::File::options()
            .write(true)
            .open(get_path(&name))
            .unwrap()
            .set_modified(SystemTime::UNIX_EPOCH)
            .unwrap();
    }
    directory.assert_success(command);
    let is_new = |name: &String| {
        get_path(name).metadata().unwrap().modified().unwrap() != SystemTime::UNIX_EPOCH
    };
    list_exported_files(directory, "png")
        .into_iter()
        .filter(is_new)
        .collect()
}

#[test]
fn writes_only_changed_files() {
    let directory = create_exported_deck();
    assert_eq!(list_rewritten_files(&directory, EXPORT_COMMAND), [""; 0]);
    directory.replace_text("game.toml", "#0f0", "#0a0");
    assert_eq!(
        list_rewritten_files(&directory, EXPORT_COMMAND),
        ["deck/jade.front.png"]
    );
    assert_eq!(
        list_rewritten_files(&directory, "export png --dpi 21").len(),
        6
    );
    fs::remove_file(directory.get_path(INDEX_PATH)).unwrap();
    assert_eq!(
        list_rewritten_files(&directory, "export png --dpi 21"),
        [""; 0]
    );
}

#[test]
fn does_not_render_unchanged_face() {
    let directory = create_exported_deck();
    let format_hash = |bytes: &[u8]| format!("{:016x}", xxhash_rust::xxh3::xxh3_64(bytes));
    // The index now lists the hash of these bytes, so only rendering the face again could restore the image.
    directory.replace_text(
        INDEX_PATH,
        &format_hash(&directory.read_file(JADE_PATH)),
        &format_hash(b"as drawn"),
    );
    directory.write_file(JADE_PATH, "as drawn");
    directory.assert_success(EXPORT_COMMAND);
    assert_eq!(directory.read_file(JADE_PATH), b"as drawn");
}

#[test]
fn restores_deleted_file() {
    let directory = create_exported_deck();
    fs::remove_file(directory.get_path(JADE_PATH)).unwrap();
    assert_eq!(
        list_rewritten_files(&directory, EXPORT_COMMAND),
        ["deck/jade.front.png"]
    );
}

#[test]
fn refuses_to_overwrite_edited_file_and_changes_no_other() {
    let directory = create_color_deck();
    directory.assert_success("export cut");
    directory.replace_text(
        "output/test/cut/sheet-01.svg",
        "<svg",
        "<!-- retouched --><svg",
    );
    let expected = directory.read_tree("output");
    for command in ["export cut", "export cut --gap 2mm"] {
        directory.assert_failure(command, &["sheet-01.svg", "was edited"]);
        assert!(directory.read_tree("output") == expected);
    }
}

#[cfg(unix)]
#[test]
fn refuses_to_write_through_symbolic_link() {
    let cases = [
        ("output/test", "elsewhere", EXPORT_COMMAND),
        ("output/test/png/deck", "elsewhere", EXPORT_COMMAND),
        (JADE_PATH, "elsewhere/new", EXPORT_COMMAND),
        ("output/test.pdf", "elsewhere/kept", "build"),
    ];
    for (link, target, command) in cases {
        let directory = create_color_deck().with_file("elsewhere/kept", "precious");
        let expected = directory.read_tree("elsewhere");
        fs::create_dir_all(directory.get_path(link).parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(directory.get_path(target), directory.get_path(link)).unwrap();
        directory.assert_failure(command, &["symbolic link"]);
        assert_eq!(directory.read_tree("elsewhere"), expected);
    }
}

#[test]
fn partial_export_removes_stale_grids_and_sheets() {
    let directory = create_color_deck();
    directory.replace_text("game.toml", "count = 2", "count = 12");
    for command in [
        "export cut",
        "export png --dpi 20 --grid",
        "export png --dpi 20 --sheets",
    ] {
        directory.assert_success(command);
        directory.assert_success(&format!("{command} --only deck/jade"));
    }
    assert_eq!(
        list_exported_files(&directory, "cut"),
        ["sheet-01.dxf", "sheet-01.svg"]
    );
    let expected = [
        "deck.01.1x1.back.png",
        "deck.01.1x1.front.png",
        "page-01.png",
        "page-02.png",
    ];
    assert_eq!(list_exported_files(&directory, "png"), expected);
}

#[test]
fn removes_other_kinds_of_image_once_pieces_change() {
    let directory = create_color_deck();
    for flags in ["--grid", "--sheets", "--format jpeg"] {
        directory.assert_success(&format!("{EXPORT_COMMAND} {flags}"));
    }
    directory.replace_text("game.toml", "#0f0", "#0a0");
    assert!(
        directory
            .assert_success(EXPORT_COMMAND)
            .contains("10 removed")
    );
    assert_eq!(list_exported_files(&directory, "png").len(), 6);
}

/// Starts an export that takes long, and sends it `signal` once it has temporary files.
#[cfg(unix)]
fn interrupt_export(directory: &TestDirectory, signal: &str) {
    let mut process = directory
        .create_command("export png --dpi 1000")
        .spawn()
        .unwrap();
    while count_staging_directories(directory) == 0 {
        assert!(
            process.try_wait().unwrap().is_none(),
            "the export ended before the signal"
        );
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    let script = format!("kill -{signal} {}", process.id());
    assert!(
        std::process::Command::new("sh")
            .args(["-c", &script])
            .status()
            .unwrap()
            .success()
    );
    assert!(!process.wait().unwrap().success());
}

#[cfg(unix)]
fn count_staging_directories(directory: &TestDirectory) -> usize {
    let entries = fs::read_dir(directory.get_path("output/test/png"))
        .unwrap()
        .flatten();
    entries
        .filter(|entry| entry.path().join("0").exists())
        .count()
}

#[cfg(unix)]
#[test]
fn interrupt_leaves_no_temporary_file_and_next_run_cleans_up_after_kill() {
    let directory = create_exported_deck();
    let expected = directory.read_tree("output");
    let manifest = directory.read_file("game.toml");
    let rows: String = (10..99)
        .map(|shade| format!("{{ name = 'P{shade}', color = '#0000{shade}' }},"))
        .collect();
    directory.replace_text("game.toml", JADE_ROW, &rows);
    interrupt_export(&directory, "INT");
    assert!(directory.read_tree("output") == expected);

    interrupt_export(&directory, "KILL");
    assert_eq!(count_staging_directories(&directory), 1);
    directory.write_file("game.toml", manifest);
    directory.assert_success(EXPORT_COMMAND);
    assert!(directory.read_tree("output") == expected);
}

#[test]
fn removes_files_of_deleted_piece_but_keeps_user_files() {
    let directory = create_exported_deck()
        .with_file("output/test/png/deck/mine.front.png", "mine")
        .with_file(JADE_PATH, "retouched");
    directory.replace_text("game.toml", JADE_ROW, "");
    assert!(
        directory
            .assert_success(EXPORT_COMMAND)
            .contains("4 unchanged, 1 removed")
    );
    assert!(
        !directory
            .get_path("output/test/png/deck/jade.back.png")
            .exists()
    );
    directory.replace_text("game.toml", "cards.deck", "cards.gems");
    directory.assert_success(EXPORT_COMMAND);
    assert_eq!(
        list_exported_files(&directory, "png")[..3],
        [
            "deck/jade.front.png",
            "deck/mine.front.png",
            "gems/lapis.back.png"
        ]
    );
    directory.replace_text("game.toml", "cards.gems", "cards.stones");
    directory.assert_success(EXPORT_COMMAND);
    assert!(!directory.get_path("output/test/png/gems").exists());
}

#[test]
fn never_replaces_user_file() {
    let directory = create_color_deck().with_file(JADE_PATH, "mine");
    directory.assert_failure(EXPORT_COMMAND, &["jade.front.png", "did not write it"]);
    assert_eq!(directory.read_file(JADE_PATH), b"mine");
}

#[test]
fn partial_export_keeps_files_of_other_pieces() {
    let directory = create_exported_deck();
    directory.replace_text("game.toml", JADE_ROW, "");
    assert_eq!(
        list_rewritten_files(&directory, "export png --dpi 30 --only deck/ruby").len(),
        2
    );
    assert_eq!(list_exported_files(&directory, "png").len(), 6);
    directory.assert_success(EXPORT_COMMAND);
    assert_eq!(list_exported_files(&directory, "png").len(), 4);

    directory.assert_success("export tts --dpi 20");
    let before = list_exported_files(&directory, "tts");
    directory.assert_success("export tts --dpi 20 --only deck/ruby");
    assert!(
        before
            .iter()
            .all(|name| list_exported_files(&directory, "tts").contains(name))
    );
}

#[test]
fn faces_grids_and_sheets_coexist() {
    let directory = create_exported_deck();
    for flags in ["--grid", "--sheets", "--format jpeg", ""] {
        directory.assert_success(&format!("{EXPORT_COMMAND} {flags}"));
    }
    assert_eq!(list_exported_files(&directory, "png").len(), 6 + 2 + 2 + 6);
}

#[test]
fn edited_index_cannot_affect_files_outside_directory() {
    let directory = create_exported_deck().with_file("art/keep.png", "precious");
    let mut paths = vec![
        "../../../art/keep.png".into(),
        directory.get_path("art/keep.png").display().to_string(),
    ];
    paths.extend(
        [
            "deck/../../../../art/keep.png",
            "linked/keep.png",
            "link.png",
            "..",
            "",
        ]
        .map(String::from),
    );
    #[cfg(unix)]
    for (target, link) in [("art", "linked"), ("art/keep.png", "link.png")] {
        std::os::unix::fs::symlink(
            directory.get_path(target),
            directory.get_path(&format!("output/test/png/{link}")),
        )
        .unwrap();
    }
    let hash = xxhash_rust::xxh3::xxh3_64(b"precious");
    let index_lines: String = paths
        .iter()
        .map(|path| format!("0 {hash:x} faces.png {path}\n"))
        .collect();
    directory.write_file(
        INDEX_PATH,
        [index_lines.as_bytes(), b"\xff nonsense"].concat(),
    );
    assert!(!directory.assert_success(EXPORT_COMMAND).contains("removed"));
    assert_eq!(directory.read_file("art/keep.png"), b"precious");

    #[cfg(unix)]
    {
        fs::remove_file(directory.get_path(INDEX_PATH)).unwrap();
        std::os::unix::fs::symlink(
            directory.get_path("art/keep.png"),
            directory.get_path(INDEX_PATH),
        )
        .unwrap();
        directory.assert_success(EXPORT_COMMAND);
        assert_eq!(directory.read_file("art/keep.png"), b"precious");
    }
}

#[test]
fn removes_path_traversal_from_file_stem() {
    let directory = create_game(
        "[cards.\"../up\"]\npieces = [{ id = \"../../../x\" }, { name = \"NUL\" }, { name = \"C:\\\\y\" }]",
    );
    directory.assert_success(EXPORT_COMMAND);
    assert_eq!(
        list_exported_files(&directory, "png"),
        ["up/c-y.front.png", "up/nul_.front.png", "up/x.front.png"]
    );
    for target in ["svg", "tts", "vtt", "tgc", "mpc"] {
        directory.assert_success(&format!("export {target}"));
    }
    assert_eq!(
        fs::read_dir(directory.get_path("output/test"))
            .unwrap()
            .count(),
        6
    );
    assert_eq!(
        fs::read_dir(directory.get_path("output")).unwrap().count(),
        1
    );
    assert_eq!(fs::read_dir(directory.get_path("")).unwrap().count(), 2);
}

#[test]
fn failed_export_keeps_files_and_index() {
    let directory = create_exported_deck();
    let jade = directory.read_file(JADE_PATH);
    directory.replace_text("game.toml", "Jade", "Opal");
    fs::create_dir(directory.get_path("output/test/png/deck/opal.front.png")).unwrap();
    directory.assert_failure(EXPORT_COMMAND, &["cannot overwrite", "opal.front.png"]);
    assert_eq!(directory.read_file(JADE_PATH), jade);

    directory.replace_text("game.toml", "Opal", "Onyx");
    directory.assert_success(EXPORT_COMMAND);
    let names = list_exported_files(&directory, "png");
    assert!(
        names.len() == 6
            && names
                .iter()
                .all(|name| !name.contains("opal") && !name.contains("jade"))
    );
}

#[cfg(unix)]
#[test]
fn full_disk_leaves_earlier_files_intact() {
    let directory = create_exported_deck();
    let read_contents = || {
        let read = |name: &String| directory.read_file(&format!("output/test/png/{name}"));
        list_exported_files(&directory, "png")
            .iter()
            .map(read)
            .collect::<Vec<_>>()
    };
    let before = read_contents();
    // A cap on the size of files fails a write part of the way through, as a full disk does.
    let output = std::process::Command::new("sh")
        .args([
            "-c",
            "trap '' XFSZ; ulimit -f 2; exec \"$0\" export png",
            env!("CARGO_BIN_EXE_punchboard"),
        ])
        .current_dir(directory.get_path(""))
        .output()
        .unwrap();
    assert!(
        output.status.code() == Some(1)
            && String::from_utf8_lossy(&output.stderr).contains("cannot write")
    );
    assert!(read_contents() == before);
    assert_eq!(
        fs::read_dir(directory.get_path("output/test/png/deck"))
            .unwrap()
            .count(),
        6
    );
}

#[test]
fn serializes_concurrent_exports() {
    let directory = create_color_deck();
    let processes = [40, 60, 80].map(|dpi| {
        directory
            .create_command(&format!("export png -q --dpi {dpi}"))
            .spawn()
            .unwrap()
    });
    for mut process in processes {
        assert!(process.wait().unwrap().success());
    }
    let get_width = |name: &String| {
        image::open(directory.get_path(&format!("output/test/png/{name}")))
            .unwrap()
            .width()
    };
    let widths: Vec<_> = list_exported_files(&directory, "png")
        .iter()
        .map(get_width)
        .collect();
    assert_eq!(widths, [widths[0]; 6]);
}

#[test]
fn export_is_reproducible() {
    let directories = [create_color_deck(), create_color_deck()];
    for target in [
        "png",
        "svg",
        "cut",
        "vtt",
        "tts --base-url https://example.com",
    ] {
        let [first, second] = directories.each_ref().map(|directory| {
            directory.assert_success(&format!("export {target}"));
            let names = list_exported_files(directory, &target[..3])
                .into_iter()
                .chain([".punchboard".into()]);
            names
                .map(|name| directory.read_file(&format!("output/test/{}/{name}", &target[..3])))
                .collect::<Vec<_>>()
        });
        assert!(first == second, "{target}");
    }
}
