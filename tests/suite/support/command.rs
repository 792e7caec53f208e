//! Runs the binary in a test directory, and reads what it wrote.

use super::directory::TestDirectory;
use super::measured_image::{MeasuredImage, render_pdf};

pub struct CommandOutput {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl TestDirectory {
    /// Creates a Punchboard command for this directory, with `arguments` split at spaces and no user settings
    /// or cache.
    pub fn create_command(&self, arguments: &str) -> std::process::Command {
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_punchboard"));
        command
            .args(arguments.split_whitespace())
            .current_dir(self.get_path(""));
        command
            .env("PUNCHBOARD_SETTINGS", self.get_path(".settings.toml"))
            .env("PUNCHBOARD_CACHE", "")
            .env("NO_COLOR", "1")
            .env_remove("GITHUB_STEP_SUMMARY");
        command
    }

    pub fn run_command(&self, arguments: &str) -> CommandOutput {
        let output = self.create_command(arguments).output().unwrap();
        let decode_utf8 = |bytes| String::from_utf8(bytes).unwrap();
        CommandOutput {
            status: output.status.code(),
            stdout: decode_utf8(output.stdout),
            stderr: decode_utf8(output.stderr),
        }
    }

    /// Asserts that the command succeeds, and returns its standard output.
    #[track_caller]
    pub fn assert_success(&self, arguments: &str) -> String {
        let output = self.run_command(arguments);
        assert_eq!(output.status, Some(0), "{arguments}:\n{}", output.stderr);
        output.stdout
    }

    /// Asserts that the command exits with 1 and prints each of `parts`, and returns its standard error.
    #[track_caller]
    pub fn assert_failure(&self, arguments: &str, parts: &[&str]) -> String {
        let output = self.run_command(arguments);
        assert_eq!(output.status, Some(1), "{arguments}:\n{}", output.stderr);
        for part in parts {
            assert!(
                output.stderr.contains(part),
                "no `{part}` in:\n{}",
                output.stderr
            );
        }
        output.stderr
    }

    /// Builds the game and renders the pages of `output/test.pdf`.
    #[track_caller]
    pub fn build_pages(&self, flags: &str, dpi: f64) -> Vec<MeasuredImage> {
        self.assert_success(&format!("build {flags}"));
        render_pdf(self.read_file("output/test.pdf"), dpi)
    }

    pub fn load_pdf(&self) -> lopdf::Document {
        lopdf::Document::load_mem(&self.read_file("output/test.pdf")).unwrap()
    }

    /// The stored bytes of each colour image in `output/test.pdf`.
    pub fn extract_images(&self) -> Vec<Vec<u8>> {
        let is_rgb_image = |stream: &&lopdf::Stream| {
            stream
                .dict
                .get(b"ColorSpace")
                .is_ok_and(|space| *space == "DeviceRGB".into())
        };
        self.load_pdf()
            .objects
            .values()
            .filter_map(|object| object.as_stream().ok())
            .filter(is_rgb_image)
            .map(|stream| stream.content.clone())
            .collect()
    }

    /// The text that can be copied from `output/test.pdf`, on one line.
    pub fn extract_text(&self) -> String {
        super::pdf_text::extract_pdf_text(self.read_file("output/test.pdf"))
    }

    /// Exports a game created by `create_card_game` and returns its front at 300 dpi.
    #[track_caller]
    pub fn export_front(&self) -> MeasuredImage {
        self.assert_success("export png");
        MeasuredImage::open(&self.get_path("output/test/png/deck/a.front.png"), 300.0)
    }
}
