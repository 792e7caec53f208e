//! Tests of the finished PDF, measured with an independent renderer.

mod blocks;
mod settings;
mod stocks;

use image::RgbaImage;
use kurbo::{Affine, Point, Rect, Size, Vec2};

use crate::support::*;

/// A green piece with white bleed, a blue square at its top left, and a red bar of length `5 + n`.
const FACE_TEMPLATE: &str = r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {{ width }} {{ height }}"><rect x="-9" y="-9" width="999" height="999" fill="white"/>
<rect width="{{ width }}" height="{{ height }}" fill="lime"/><rect x="4" y="4" width="4" height="4" fill="blue"/><rect x="10" y="15" width="{{ 5 + n }}" height="2" fill="red"/></svg>"#;

fn create_deck(size: &str, piece_count: usize) -> TestDirectory {
    let set = format!(
        "[cards.deck]\nsize = {size}\nfront = \"f.svg\"\nback = \"f.svg\"\neach = {{ n = \"range({piece_count})\" }}\n"
    );
    create_game(&set).with_file("f.svg", FACE_TEMPLATE)
}

/// A page with each run of identical pixel rows collapsed to one row.
///
/// That preserves every connected region exactly, and leaves few rows to scan on a page of rectangles.
struct CollapsedPage {
    /// Its resolution is one pixel per millimetre, so that its regions are in pixel units.
    image: MeasuredImage,
    /// The y coordinate on the page of the top of each row, followed by the page's height.
    row_boundaries: Vec<f64>,
    pixel_size: f64,
}

impl CollapsedPage {
    fn new(page: &MeasuredImage) -> Self {
        let width = page.pixels.width();
        let pixel_size = 25.4 / page.dpi;
        let rows: Vec<&[u8]> = page.pixels.as_raw().chunks(width as usize * 4).collect();
        let mut bytes = Vec::new();
        let mut row_boundaries = vec![0.0];
        let mut source_row_count = 0;
        for identical_rows in rows.chunk_by(|row, next_row| row == next_row) {
            bytes.extend_from_slice(identical_rows[0]);
            source_row_count += identical_rows.len();
            row_boundaries.push(source_row_count as f64 * pixel_size);
        }
        let pixels = RgbaImage::from_raw(width, row_boundaries.len() as u32 - 1, bytes).unwrap();
        Self {
            image: MeasuredImage { pixels, dpi: 25.4 },
            row_boundaries,
            pixel_size,
        }
    }

    /// Returns the bounds on the page of each connected region of `color`.
    fn find_regions(&self, color: [u8; 3]) -> Vec<Rect> {
        let to_page_rect = |region: Rect| Rect {
            x0: region.x0 * self.pixel_size,
            y0: self.row_boundaries[region.y0 as usize],
            x1: region.x1 * self.pixel_size,
            y1: self.row_boundaries[region.y1 as usize],
        };
        self.image
            .find_color_regions(color)
            .into_iter()
            .map(to_page_rect)
            .collect()
    }
}

#[derive(Debug)]
struct MeasuredPiece {
    number: usize,
    bounds: Rect,
    /// The unit vector from its centre towards its top edge.
    up_vector: Vec2,
}

/// Measures each piece on `page` that uses `FACE_TEMPLATE`.
fn measure_pieces(page: &MeasuredImage) -> Vec<MeasuredPiece> {
    let page = CollapsedPage::new(page);
    let bars = page.find_regions(RED);
    let squares = page.find_regions(BLUE);
    let measure_piece = |bounds: Rect| {
        let find_contained = |regions: &[Rect]| {
            *regions
                .iter()
                .find(|region| bounds.contains_rect(**region))
                .unwrap()
        };
        let bar = find_contained(&bars);
        let square_offset = find_contained(&squares).center() - bounds.center();
        let up_vector = if bar.width() > bar.height() {
            Vec2::new(0.0, square_offset.y.signum())
        } else {
            Vec2::new(square_offset.x.signum(), 0.0)
        };
        MeasuredPiece {
            number: (bar.size().max_side() - 5.0).round() as usize,
            bounds,
            up_vector,
        }
    };
    page.find_regions(GREEN)
        .into_iter()
        .map(measure_piece)
        .collect()
}

#[test]
fn prints_each_copy_once_at_its_size_with_its_back_aligned_and_upright() {
    for (size, expected_size, flags) in [
        ("\"poker\"", Size::new(63.5, 88.9), "--gap 1mm"),
        (
            "\"poker\"",
            Size::new(63.5, 88.9),
            "--gap 1mm --paper letter --flip short",
        ),
        ("\"business\"", Size::new(50.8, 88.9), "--gap 1mm"),
    ] {
        let pages = create_deck(size, 13).build_pages(flags, 300.0);
        assert_eq!(pages.len(), 4, "{flags}");
        let mut numbers = Vec::new();
        for [front_page, back_page] in pages.as_chunks().0 {
            let page_size = front_page.get_size();
            let back_to_front = if flags.contains("short") {
                Affine::new([1.0, 0.0, 0.0, -1.0, 0.0, page_size.height])
            } else {
                Affine::new([-1.0, 0.0, 0.0, 1.0, page_size.width, 0.0])
            };
            let backs = measure_pieces(back_page);
            for front in measure_pieces(front_page) {
                assert!(
                    (front.bounds.size().min_side() - expected_size.width).abs() < 0.1,
                    "{front:?}"
                );
                assert!(
                    (front.bounds.size().max_side() - expected_size.height).abs() < 0.1,
                    "{front:?}"
                );
                let back = backs
                    .iter()
                    .find(|back| back.number == front.number)
                    .unwrap();
                let misalignment =
                    (back_to_front * back.bounds.center()).distance(front.bounds.center());
                assert!(misalignment < 0.15, "{flags}: {front:?} {back:?}");
                let back_up_vector =
                    back_to_front * back.up_vector.to_point() - back_to_front * Point::ZERO;
                assert_eq!(back_up_vector, front.up_vector, "{flags}");
                numbers.push(front.number);
            }
        }
        numbers.sort_unstable();
        assert_eq!(numbers, Vec::from_iter(0..13));
    }
}

#[test]
fn fits_nine_poker_cards_on_a4_and_letter() {
    for paper in ["a4", "letter"] {
        let pages = create_deck("\"poker\"", 9).build_pages(&format!("--paper {paper}"), 100.0);
        assert_eq!(
            (pages.len(), pages[0].find_color_regions(BLUE).len()),
            (2, 9)
        );
    }
}

#[test]
fn inserts_blank_back_for_single_sided_sheet() {
    let directory = create_deck("\"poker\"", 9);
    directory.replace_text(
        "game.toml",
        "[cards.deck]",
        "[cards.plain]\nfront = \"f.svg\"\ncount = 9\ndefaults = { n = 20 }\n[cards.deck]",
    );
    let piece_counts: Vec<_> = directory
        .build_pages("", 100.0)
        .iter()
        .map(|page| page.find_color_regions(BLUE).len())
        .collect();
    assert!(
        piece_counts == [9, 0, 9, 9] || piece_counts == [9, 9, 9, 0],
        "{piece_counts:?}"
    );
    directory.assert_success("build --split");
    assert_eq!(
        render_pdf(directory.read_file("output/test-fronts.pdf"), 20.0).len(),
        2
    );
}

#[test]
fn removes_stale_backs_file_of_earlier_split() {
    let directory = create_deck("\"poker\"", 2);
    directory.assert_success("build --split");
    assert!(directory.get_path("output/test-backs.pdf").exists());
    directory.replace_text("game.toml", "back = \"f.svg\"", "");
    directory.assert_success("build --split");
    assert!(!directory.get_path("output/test-backs.pdf").exists());
    directory.write_file("output/test-backs.pdf", "the designer's own");
    directory.assert_success("build --split");
    assert_eq!(
        directory.read_file("output/test-backs.pdf"),
        b"the designer's own"
    );
}

#[cfg(unix)]
#[test]
fn preserves_fronts_file_if_writing_backs_fails() {
    let noise = create_png(300, 400, |x, y| {
        [(x * y) as u8, (x * x + y) as u8, (x * y * y / 7) as u8, 255]
    });
    let directory = create_deck("[\"60mm\", \"80mm\"]", 2).with_file("b.png", noise);
    directory.replace_text("game.toml", "back = \"f.svg\"", "back = \"b.png\"");
    directory.assert_success("build --split");
    let fronts = directory.read_file("output/test-fronts.pdf");
    directory.replace_text("game.toml", "range(2)", "range(3)");
    let shell_arguments = [
        "-c",
        "trap '' XFSZ; ulimit -f 100; exec \"$0\" build --split",
        env!("CARGO_BIN_EXE_punchboard"),
    ];
    let output = std::process::Command::new("sh")
        .args(shell_arguments)
        .env("PUNCHBOARD_CACHE", "")
        .current_dir(directory.get_path(""))
        .output()
        .unwrap();
    assert!(
        String::from_utf8_lossy(&output.stderr).contains("cannot write `output/test-backs.pdf")
    );
    assert!(fronts == directory.read_file("output/test-fronts.pdf"));
}

#[test]
fn keeps_backs_on_page_with_large_offset() {
    let pages = create_deck("\"poker\"", 9).build_pages("--paper letter --back-offset 0,8", 100.0);
    for page in pages {
        assert!(page.get_color_bounds(GREEN).y1 < page.get_size().height - 0.1);
    }
}

#[test]
fn saved_offset_is_stated_in_pdf_margin_and_absent_from_exports() {
    let directory = create_deck("\"poker\"", 1);
    let export_sheets = || {
        directory.assert_success("export png --sheets --dpi 50");
        directory.read_tree("output/test/png")
    };
    let expected = export_sheets();
    directory.assert_success("build");
    assert!(!directory.extract_text().contains("moved"));
    directory.assert_success("calibrate --save -1.5,2");
    assert!(export_sheets() == expected);
    directory.assert_success("build");
    assert!(
        directory.extract_text().contains("back, moved -1.5,2 mm"),
        "{}",
        directory.extract_text()
    );
}

#[test]
fn saved_offset_translates_only_backs() {
    let directory = create_deck("\"poker\"", 1);
    let measure_square_centers = || {
        directory
            .build_pages("", 300.0)
            .iter()
            .map(|page| page.get_color_bounds(BLUE).center())
            .collect::<Vec<_>>()
    };
    let before = measure_square_centers();
    directory.assert_success("calibrate --save -1.5,2");
    let after = measure_square_centers();
    assert!(after[0] == before[0] && (after[1] - before[1] - Vec2::new(-1.5, 2.0)).length() < 0.1);
    directory.assert_success("calibrate");
    assert_eq!(
        render_pdf(directory.read_file("output/calibration.pdf"), 20.0).len(),
        2
    );
}

#[test]
fn pdf_disables_scaling_deduplicates_images_and_is_deterministic() {
    let art = create_png(300, 300, |x, y| {
        [(x * y) as u8, (x ^ y) as u8, (x + 3 * y) as u8, 255]
    });
    let directory = create_deck("\"poker\"", 30)
        .with_file(
            "f.svg",
            FACE_TEMPLATE.replace(
                "</svg>",
                r#"<image x="9" y="30" width="20" height="20" href="a.png"/></svg>"#,
            ),
        )
        .with_file("a.png", art);
    assert!(
        directory
            .assert_success("build --cover")
            .contains("30 pieces on 5 sheets")
    );
    let expected_bytes = directory.read_file("output/test.pdf");
    let pdf = directory.load_pdf();
    let preferences = pdf
        .catalog()
        .unwrap()
        .get(b"ViewerPreferences")
        .unwrap()
        .as_dict()
        .unwrap();
    assert_eq!(
        preferences.get(b"PrintScaling").unwrap().as_name().unwrap(),
        b"None"
    );
    assert!(pdf.catalog().unwrap().has(b"Outlines") && directory.extract_images().len() == 1);
    assert!(
        directory
            .create_command("build --cover")
            .env("RAYON_NUM_THREADS", "1")
            .output()
            .unwrap()
            .status
            .success()
    );
    assert!(expected_bytes == directory.read_file("output/test.pdf"));
}

#[test]
fn only_flag_selects_piece_and_oversized_piece_is_rejected() {
    let directory = create_deck("\"poker\"", 5);
    assert_eq!(
        measure_pieces(&directory.build_pages("--only deck/deck-3", 100.0)[0])
            .iter()
            .map(|piece| piece.number)
            .collect::<Vec<_>>(),
        [3]
    );
    assert_eq!(directory.run_command("build --only dekc").status, Some(2));
    create_deck("\"400mm\"", 1).assert_failure("check", &["too-big", "game.toml:4"]);
}

#[test]
fn failed_build_or_write_preserves_earlier_pdf() {
    let directory = create_deck("\"poker\"", 2);
    directory.assert_success("build");
    let expected = directory.read_tree("output");
    directory.assert_failure("build -o game.toml", &["cannot write"]);
    directory.replace_text("game.toml", "[cards.deck]", "[cards.deck]\ntotal = 3");
    directory.assert_failure("build", &["total"]);
    assert!(directory.read_tree("output") == expected);
}
