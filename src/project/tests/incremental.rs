//! A load with a `ProjectCache` equals a clean load, and repeats only the work that an edit affects.

use std::path::Path;
use std::sync::Arc;

use proptest::prelude::*;
use proptest::sample::select;

use super::directory::{create_png, create_svg};
use crate::project::ProjectCache;
use crate::{Files, MemorySource, Options, PrintOptions, PrintRun, Project, Report};

/// The values of each column. They include an icon, a var, text that nears or passes the cut, an
/// expression with an error, and a missing image.
const CELL_VALUES: [&[&str]; 4] = [
    &[
        "Ant",
        "Bee",
        "Moth :gem:",
        "Wasp {{ bonus }}",
        "Wwwwwwwwww",
        "Wwwwwwwwwwwwwwwwww",
    ],
    &["1", "2", "3", "1", "2", "many"],
    &["art.png", "gem", "", "art.png", "gem", "missing.png"],
    &["1", "2", "1", "0", "3", "bonus"],
];

/// The parameters from which the files of the test game are generated.
#[derive(Default)]
struct TestGame {
    /// Each cell is an index into its column of `CELL_VALUES`.
    rows: Vec<[usize; 4]>,
    /// The selected variant of each `Part`.
    variants: [usize; PARTS.len()],
}

#[derive(Clone, Copy, Debug)]
enum Part {
    Var,
    SafeMargin,
    Hidden,
    Front,
    Back,
    Image,
    Font,
    Icon,
    LowInk,
}

const PARTS: [Part; 9] = [
    Part::Var,
    Part::SafeMargin,
    Part::Hidden,
    Part::Front,
    Part::Back,
    Part::Image,
    Part::Font,
    Part::Icon,
    Part::LowInk,
];

#[derive(Clone, Debug)]
enum Edit {
    SetCell {
        row: usize,
        column: usize,
        value: usize,
    },
    InsertRow {
        row: usize,
        cells: [usize; 4],
    },
    RemoveRow {
        row: usize,
    },
    SelectVariant {
        part: Part,
        variant: usize,
    },
}

impl TestGame {
    fn apply_edit(&mut self, edit: &Edit) {
        let row_count = self.rows.len();
        match *edit {
            Edit::SetCell { row, column, value } => self.rows[row % row_count][column] = value,
            Edit::InsertRow { row, cells } => self.rows.insert(row % row_count, cells),
            Edit::RemoveRow { row } if row_count > 1 => _ = self.rows.remove(row % row_count),
            Edit::RemoveRow { .. } => {}
            Edit::SelectVariant { part, variant } => self.variants[part as usize] = variant,
        }
    }

    fn select_variant<T: Copy>(&self, part: Part, choices: &[T]) -> T {
        choices[self.variants[part as usize] % choices.len()]
    }

    fn create_manifest(&self) -> String {
        let bonus = self.select_variant(Part::Var, &[1, 2, 3]);
        let safe = self.select_variant(Part::SafeMargin, &["3mm", "1mm", "12mm"]);
        let hidden = self.select_variant(Part::Hidden, &["", "hidden = true"]);
        // Generating a bleed would take most of the test's time, and no cache holds it.
        format!(
            "[game]\nname = 'Test'\n[vars]\nbonus = {bonus}\n[cards.deck]\nsize = ['60mm', '80mm']\n\
             front = 'front.svg'\nback = 'back.svg'\ndata = 'deck.csv'\nbleed = '0mm'\n\
             safe = '{safe}'\n{hidden}\n"
        )
    }

    fn create_table(&self) -> String {
        let mut table = String::from("name,cost,art,count\n");
        for row in &self.rows {
            let cells: Vec<&str> = row
                .iter()
                .zip(CELL_VALUES)
                .map(|(index, values)| values[*index])
                .collect();
            table += &(cells.join(",") + "\n");
        }
        table
    }

    fn create_source(&self) -> MemorySource {
        let background = self.select_variant(Part::Front, &["navy", "teal", "navy\"\n id=\"moved"]);
        let front = create_svg(&format!(
            r#"<rect width="60" height="80" fill="{background}"/>
<image x="20" y="20" width="2" height="2" href="{{{{ art }}}}"/>
<text x="9" y="40" font-size="6" font-family="Source Sans 3">{{{{ name | rich }}}}</text>
<text x="20" y="60" font-size="4">{{{{ cost + bonus }}}}</text>"#
        ));
        let back_text =
            self.select_variant(Part::Back, &["Deck", "{{ cost }}", "{{ count(deck) }}"]);
        let back = create_svg(&format!(
            r#"<text x="20" y="40" font-size="6">{back_text}</text>"#
        ));
        // The smallest image has too low a resolution.
        let image_size = self.select_variant(Part::Image, &[16, 20, 4]);
        let mut source = MemorySource::default()
            .with_file("game.toml", self.create_manifest())
            .with_file("deck.csv", self.create_table())
            .with_file("front.svg", front)
            .with_file("back.svg", back)
            .with_file(
                "art.png",
                create_png(image_size, image_size, |x, _| [x as u8 * 10, 0, 0, 255]),
            );
        if let Some(style) = self.select_variant(Part::Font, &[None, Some("Bold"), Some("It")]) {
            let path = format!(
                "{}/fonts/SourceSans3-{style}.ttf",
                env!("CARGO_MANIFEST_DIR")
            );
            source = source.with_file("fonts/game.ttf", std::fs::read(path).unwrap());
        }
        if let Some(color) = self.select_variant(Part::Icon, &[Some("red"), Some("lime"), None]) {
            source = source.with_file(
                "icons/gem.svg",
                create_svg(&format!(r#"<rect width="60" height="80" fill="{color}"/>"#)),
            );
        }
        source
    }
}

/// Everything that a user can observe of one load.
#[derive(Debug, PartialEq)]
struct LoadSummary {
    /// The drawing fingerprint and the input fingerprint of each face.
    faces: Vec<[u64; 2]>,
    diagnostics: Vec<String>,
    /// A hash of the bytes, so that a failure is readable. `None` if there is nothing to print.
    pdf_hash: Option<u64>,
}

fn load_project(source: MemorySource, options: &Options, cache: &mut ProjectCache) -> Project {
    let files = Arc::new(Files::from_memory(source));
    Project::open_with_cache(files, Path::new("game.toml"), options, cache).unwrap()
}

fn format_diagnostics(report: &Report) -> Vec<String> {
    report
        .iter()
        .map(|diagnostic| format!("{}\n{}", diagnostic.to_human(false), diagnostic.to_json()))
        .collect()
}

fn summarize_load(game: &TestGame, cache: &mut ProjectCache) -> LoadSummary {
    let options = Options {
        low_ink: game.select_variant(Part::LowInk, &[false, true]),
        ..Options::default()
    };
    let project = load_project(game.create_source(), &options, cache);
    let faces = project
        .rendered_pieces
        .iter()
        .flat_map(|piece| piece.iter_faces());
    let pdf_hash = PrintRun::new(&project, &PrintOptions::default())
        .ok()
        .map(|run| {
            let mut bytes = Vec::new();
            run.pdf().unwrap().write(&mut bytes).unwrap();
            xxhash_rust::xxh3::xxh3_64(&bytes)
        });
    LoadSummary {
        faces: faces
            .map(|face| [face.compute_fingerprint(), face.input_fingerprint])
            .collect(),
        diagnostics: format_diagnostics(&project.report),
        pdf_hash,
    }
}

fn generate_edit() -> impl Strategy<Value = Edit> {
    let index = || 0..6_usize;
    prop_oneof![
        3 => (index(), 0..4_usize, index()).prop_map(|(row, column, value)| Edit::SetCell { row, column, value }),
        1 => (index(), proptest::array::uniform4(index())).prop_map(|(row, cells)| Edit::InsertRow { row, cells }),
        1 => index().prop_map(|row| Edit::RemoveRow { row }),
        6 => (select(&PARTS[..]), index()).prop_map(|(part, variant)| Edit::SelectVariant { part, variant }),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 12,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 40,
        ..ProptestConfig::default()
    })]

    #[test]
    fn cached_load_equals_a_clean_load_after_any_edits(
        edits in proptest::collection::vec(generate_edit(), 12),
        low_ink_variant in 0..2_usize,
    ) {
        let mut game = TestGame { rows: vec![[0; 4], [2, 1, 1, 1], [3, 2, 2, 0]], ..TestGame::default() };
        game.variants[Part::LowInk as usize] = low_ink_variant;
        let mut cache = ProjectCache::default();
        let initial = summarize_load(&game, &mut cache);
        prop_assert_eq!(initial.diagnostics, Vec::<String>::new());
        prop_assert_eq!(initial.faces.len(), 6);
        for edit in &edits {
            game.apply_edit(edit);
            let expected = summarize_load(&game, &mut ProjectCache::default());
            prop_assert_eq!(summarize_load(&game, &mut cache), expected, "after {:?}", edit);
        }
    }
}

#[test]
fn one_cell_edit_renders_one_face_and_reuses_all_others() {
    let create_source = |first_cost: usize| {
        let rows: String = (1..200)
            .map(|index| format!("Card {index},{index},gem,1\n"))
            .collect();
        let table = format!("name,cost,art,count\nFirst,{first_cost},gem,1\n{rows}");
        TestGame::default()
            .create_source()
            .with_file("deck.csv", table)
    };
    for low_ink in [false, true] {
        let options = Options {
            low_ink,
            ..Options::default()
        };
        let mut cache = ProjectCache::default();
        let before = load_project(create_source(1), &options, &mut cache);
        assert_eq!(cache.get_rendered_face_count(), 201);
        let after = load_project(create_source(2), &options, &mut cache);
        assert_eq!(cache.get_rendered_face_count(), 1);
        let piece_pairs = before.rendered_pieces.iter().zip(&after.rendered_pieces);
        let reused_fronts =
            piece_pairs.filter(|(before, after)| Arc::ptr_eq(&before.front, &after.front));
        assert_eq!(reused_fronts.count(), 199);
    }
}

#[test]
fn reused_face_is_checked_again_when_the_safe_margin_changes() {
    let mut game = TestGame {
        rows: vec![[0; 4]],
        ..TestGame::default()
    };
    let mut cache = ProjectCache::default();
    assert_eq!(
        summarize_load(&game, &mut cache).diagnostics,
        Vec::<String>::new()
    );
    game.apply_edit(&Edit::SelectVariant {
        part: Part::SafeMargin,
        variant: 2,
    });
    // The second load shows that a face with a diagnostic is never recorded as having passed.
    for _ in 0..2 {
        assert!(
            summarize_load(&game, &mut cache)
                .diagnostics
                .concat()
                .contains("safe-zone")
        );
        assert_eq!(cache.get_rendered_face_count(), 0);
    }
}

#[test]
fn correcting_a_fatal_error_reuses_the_earlier_faces() {
    let game = TestGame {
        rows: vec![[0; 4], [1; 4]],
        ..TestGame::default()
    };
    let options = Options::default();
    let mut cache = ProjectCache::default();
    load_project(game.create_source(), &options, &mut cache);
    let invalid_source = game.create_source().with_file("front.svg", "<svg>");
    assert!(
        load_project(invalid_source, &options, &mut cache)
            .report
            .has_fatal()
    );
    load_project(game.create_source(), &options, &mut cache);
    assert_eq!(cache.get_rendered_face_count(), 0);
}
