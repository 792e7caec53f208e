//! Passes text to each parser of this crate. The property tests and the fuzz targets share these functions.
//!
//! A parser may reject its input with diagnostics, but must not panic, and what it accepts must print.

use punchboard::diagnostics::Code;
use punchboard::export::{Bleed, ImageFormat, ImageSubject, Target};
use punchboard::geometry::Length;
use punchboard::{Options, PrintOptions, PrintRun, Project, Report};

/// Opens a game in draft mode, which accepts the most input. Returns `None` if the game is rejected.
fn open_project(sets: &str, files: &[(&str, &str)]) -> Option<Project> {
    let directory = tempfile::tempdir().unwrap();
    let manifest = format!("[game]\nname = \"A\"\nplayers = \"2-3\"\n{sets}");
    for (name, text) in files.iter().chain(&[("game.toml", manifest.as_str())]) {
        std::fs::write(directory.path().join(name), text).unwrap();
    }
    match Project::open(
        directory.path(),
        &Options {
            draft: true,
            ..Options::default()
        },
    ) {
        Ok(project) => {
            assert_diagnostics_format(&project.report);
            Some(project)
        }
        Err(report) => {
            assert!(
                report.has_fatal(),
                "a draft was rejected without a fatal error: {report}"
            );
            assert_diagnostics_format(&report);
            None
        }
    }
}

fn assert_diagnostics_format(report: &Report) {
    for diagnostic in report.iter() {
        assert!(
            diagnostic
                .to_human(false)
                .contains(diagnostic.code.get_name())
        );
        assert!(!diagnostic.to_github().contains('\n'));
    }
}

/// Asserts that a game is rejected when it is opened, or else yields a PDF and a raster image.
fn assert_prints_if_accepted(sets: &str, files: &[(&str, &str)]) {
    let Some(project) = open_project(sets, files) else {
        return;
    };
    if let Err(report) = render_project(&project) {
        // The limits on sheets and pixels apply only once there is a paper size or a resolution.
        assert!(
            report
                .iter()
                .all(|diagnostic| diagnostic.code == Code::Limit),
            "an accepted game does not print: {report}"
        );
    }
}

fn render_project(project: &Project) -> Result<(), Report> {
    let mut bytes = Vec::new();
    PrintRun::new(project, &PrintOptions::default())?
        .pdf()?
        .write(&mut bytes)
        .unwrap();
    assert!(bytes.starts_with(b"%PDF") && bytes.trim_ascii_end().ends_with(b"%%EOF"));
    let target = Target::Png {
        subject: ImageSubject::Face(Bleed::Trimmed),
        format: ImageFormat::Png,
        dpi: 12.0,
    };
    let output_directory = tempfile::tempdir().unwrap();
    let summary = target
        .plan_export(project, output_directory.path())?
        .write_files()?;
    assert!(!summary.written.is_empty());
    Ok(())
}

/// Prints one card whose template has the elements `body`, and whose field `text` is `text`.
fn check_card(body: &str, text: &str) {
    let sets = format!(
        r#"[cards.a]
size = ["60mm", "80mm"]
front = "front.svg"
pieces = [{{ name = "Scout", cost = 2, color = "red", text = {} }}]"#,
        toml::Value::from(text)
    );
    let svg =
        format!(r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 60 80">{body}</svg>"#);
    assert_prints_if_accepted(&sets, &[("front.svg", &svg)]);
}

pub fn check_length(text: &str) {
    if let Ok(length) = text.parse::<Length>() {
        let reparsed: Length = length.to_string().parse().unwrap();
        assert!((reparsed - length).to_mm().abs() < 0.006);
    }
}

pub fn check_template(body: &str) {
    check_card(body, "**Gain** 2 :coin:.");
}

pub fn check_rich_text(text: &str) {
    let body = r#"<circle id="c" cx="30" cy="40" r="20" fill="none"/>
<text font-size="4" data-valign="middle" style="shape-inside:url(#c)">{{ text | rich }}</text>
<text y="9">{{ text | rich }}</text>"#;
    check_card(body, text);
}

pub fn check_map(text: &str) {
    let shape = ["square", "hex", "hex-flat"][text.len() % 3];
    let grid = format!("grid = {{ shape = \"{shape}\", pitch = \"9mm\", links = \"adjacent\" }}");
    let legend =
        r#"legend = { "." = {}, "a" = { merge = true }, "b" = { merge = true, label = "B" } }"#;
    assert_prints_if_accepted(
        &format!(
            "[boards.b]\n{grid}\n{legend}\nmap = {}",
            toml::Value::from(text)
        ),
        &[],
    );
}

pub fn check_rulebook(text: &str) {
    let sets = r#"[supplies.cards]
pieces = [{ name = "Cow", count = 12 }, { name = "Red pawn", count = "players" }]
[rulebook]
file = "r.md""#;
    // Supplies are not printed, so the diagnostics are the only output.
    open_project(sets, &[("r.md", &format!("# Components\n{text}"))]);
}
