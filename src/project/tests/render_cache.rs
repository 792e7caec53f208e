//! A load that reuses a `RenderCache` equals a clean load, and renders only the faces that changed.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;

use proptest::prelude::*;
use proptest::sample::select;

use super::directory::{TestDirectory, create_game, create_png, create_svg};
use crate::face::{FaceRenderer, RenderCache, render_game};
use crate::project::LoadedGame;
use crate::{Options, Report};

/// Everything that later stages can observe of one load.
#[derive(Debug, PartialEq)]
struct LoadResult {
    faces: Vec<FaceSummary>,
    diagnostics: Vec<String>,
    accessed_paths: BTreeSet<PathBuf>,
    is_var_used: bool,
}

#[derive(Debug, PartialEq)]
struct FaceSummary {
    input_fingerprint: u64,
    drawing_fingerprint: u64,
    text_lines: Vec<usize>,
}

fn load_game(directory: &TestDirectory, options: &Options, cache: &mut RenderCache) -> LoadResult {
    let mut report = Report::default();
    let (files, manifest_name) =
        LoadedGame::locate_manifest(&directory.get_path(""), options).unwrap();
    let design =
        LoadedGame::load_manifest(files.clone(), &manifest_name, options, &mut report).unwrap();
    let mut renderer = FaceRenderer::with_cache(
        files.clone(),
        &design.manifest.icons,
        None,
        options.draft,
        std::mem::take(cache),
        &mut report,
    );
    let pieces = render_game(
        design.get_game(),
        &renderer,
        options.low_ink,
        &|_, _| true,
        &mut report,
    );
    *cache = renderer.take_cache(!report.has_fatal());
    report.extend(files.get_encoding_warnings());
    let faces = pieces
        .iter()
        .flat_map(|piece| piece.iter_faces())
        .map(|face| FaceSummary {
            input_fingerprint: face.input_fingerprint,
            drawing_fingerprint: face.compute_fingerprint(),
            text_lines: face
                .texts
                .iter()
                .map(|text| text.span.get_line_number())
                .collect(),
        });
    LoadResult {
        faces: faces.collect(),
        diagnostics: report
            .iter()
            .map(|diagnostic| diagnostic.to_human(false))
            .collect(),
        accessed_paths: files.get_accessed_paths(),
        is_var_used: design.get_game().globals.is_used("bonus"),
    }
}

fn count_rendered_faces(directory: &TestDirectory, cache: &mut RenderCache) -> usize {
    let result = load_game(directory, &Options::default(), cache);
    assert_eq!(result.diagnostics, Vec::<String>::new());
    cache.get_rendered_face_count()
}

fn create_square(color: &str) -> String {
    create_svg(&format!(r#"<rect width="60" height="80" fill="{color}"/>"#))
}

#[test]
fn renders_only_the_faces_that_an_edit_affects() {
    let rows: String = (0..40)
        .map(|index| format!("Card {index},art/{}.svg,note {index}\n", index % 4))
        .collect();
    let body = r#"<image width="9" height="9" href="{{ art }}"/><text x="9" y="30" font-size="4">{{ name }} of {{ count(deck) }}</text>"#;
    let directory = create_game("[cards.deck]\nsize = [\"60mm\", \"80mm\"]\nfront = \"front.svg\"\nback = \"back\"\ndata = \"deck.csv\"\n")
        .with_file("deck.csv", format!("name,art,comment\n{rows}"))
        .with_file("front.svg", create_svg(body));
    for index in 0..4 {
        directory.write_file(&format!("art/{index}.svg"), create_square("red"));
    }
    let cache = &mut RenderCache::default();
    assert_eq!(count_rendered_faces(&directory, cache), 41);
    assert_eq!(count_rendered_faces(&directory, cache), 0);
    for (file, old, new, expected_count) in [
        ("deck.csv", "Card 7,", "Seven,", 1),
        // The previous load did not use this face, so it was dropped.
        ("deck.csv", "Seven,", "Card 7,", 1),
        ("deck.csv", "note 7", "edited", 0),
        ("game.toml", "[cards.deck]", "\n[cards.deck]", 0),
        ("art/2.svg", "red", "blue", 10),
        ("front.svg", "y=\"30\"", "y=\"31\"", 40),
    ] {
        directory.replace_text(file, old, new);
        assert_eq!(
            count_rendered_faces(&directory, cache),
            expected_count,
            "{file}: {new}"
        );
    }
}

#[test]
fn follows_edits_of_parts_and_lookup_tables() {
    let directory = create_game(
        "[tables.teams]\ndata = 'teams.csv'\n\
         [cards.deck]\nsize = ['60mm', '80mm']\nfront = 'front.svg'\npieces = [{ team = 'A' }, { team = 'B' }]",
    )
    .with_file("teams.csv", "name,color\nA,red\nB,blue\n")
    .with_file("front.svg", create_svg("{% include 'outer.svg' %}"))
    .with_file("outer.svg", "{% include 'inner.svg' %}")
    .with_file("inner.svg", create_square("{{ teams[team].color }}"));
    let cache = &mut RenderCache::default();
    assert_eq!(count_rendered_faces(&directory, cache), 2);
    assert_eq!(count_rendered_faces(&directory, cache), 0);
    directory.replace_text("teams.csv", "blue", "green");
    assert_eq!(count_rendered_faces(&directory, cache), 1);
    directory.replace_text("inner.svg", "width=\"60\"", "width=\"50\"");
    assert_eq!(count_rendered_faces(&directory, cache), 2);

    let cached = load_game(&directory, &Options::default(), cache);
    let clean = load_game(&directory, &Options::default(), &mut RenderCache::default());
    assert_eq!(cached, clean);
    for name in ["teams.csv", "inner.svg"] {
        assert!(
            cached
                .accessed_paths
                .iter()
                .any(|path| path.ends_with(name))
        );
    }
}

/// A file of the test game, and each content that it can have. `None` deletes it.
type FileVariants = (&'static str, Vec<Option<Vec<u8>>>);

/// The first variant of each file makes a valid game. The others include errors of every kind that is cached.
fn list_file_variants() -> Vec<FileVariants> {
    let to_variants = |texts: &[String]| {
        texts
            .iter()
            .map(|text| Some(text.clone().into_bytes()))
            .collect::<Vec<_>>()
    };
    let create_manifest = |padding: &str, bonus: u32, token: &str, height: u32| {
        format!(
            "{padding}[game]\nname = \"Test\"\n[vars]\nbonus = {bonus}\n[icons]\n\"@\" = \"{token}\"\n\
             [cards.deck]\nsize = [\"60mm\", \"{height}mm\"]\nfront = \"front.svg\"\nback = \"art/inner.png\"\ndata = \"deck.csv\"\n\
             [disks.coins]\npieces = [{{ name = \"{{{{ bonus }}}}\", icon = \"coin\" }}]\n"
        )
    };
    let create_template = |padding: &str, fill: &str| {
        create_svg(&format!(
            r##"{padding}<filter id="blur"><feGaussianBlur/></filter><image width="9" height="9" filter="url(#blur)" href="art/outer.svg"/>
<rect id="box" x="5" y="20" width="50" height="8" fill="{fill}"/><image y="40" width="9" height="9" href="{{{{ art }}}}"/>
<text font-size="4" font-family="Source Sans 3" style="shape-inside:url(#box)">{{{{ name | rich }}}} {{{{ cost + bonus }}}}</text>
<text x="9" y="70" font-size="4">{{{{ sum(deck, 'cost') }}}}</text>"##
        ))
    };
    let create_table = |rows: &str| format!("name,cost,art\n{rows}");
    let create_raster = |red| Some(create_png(6, 8, |_, _| [red, 0, 0, 255]));
    let read_font = |style| {
        std::fs::read(format!(
            "{}/fonts/SourceSans3-{style}.ttf",
            env!("CARGO_MANIFEST_DIR")
        ))
        .ok()
    };
    let create_link =
        |href: &str| create_svg(&format!(r#"<image width="60" height="80" href="{href}"/>"#));
    let latin_1_image = [b"<svg viewBox=\"0 0 9 9\"><!-- caf\xe9 cr\xe8me --></svg>".to_vec()];
    vec![
        (
            "game.toml",
            to_variants(&[
                create_manifest("", 1, "star", 80),
                create_manifest("", 2, "star", 80),
                create_manifest("", 1, "art/outer.svg", 80),
                create_manifest("", 1, "no-such-icon", 80),
                create_manifest("\n\n", 1, "no-such-icon", 80),
                create_manifest("", 1, "star", 70),
                create_manifest("\n", 1, "star", 70),
            ]),
        ),
        (
            "deck.csv",
            to_variants(&[
                create_table("A @,1,art/outer.svg\nB :coin:,2,\n"),
                create_table("B :coin:,2,\nA @,1,art/outer.svg\n"),
                create_table("A @,3,art/outer.svg\nB :coin:,2,coin\n"),
                create_table(&format!("C,1,art/gone.svg\n{},2,\n", "long ".repeat(60))),
                create_table("A @,x,\nB :coin:,2,\n"),
                create_table("B :coin:,2,\nA @,x,\n"),
            ]),
        ),
        (
            "front.svg",
            to_variants(&[
                create_template("", "none"),
                create_template("\n", "none"),
                create_template("", "bleu"),
                create_template("\n", "bleu"),
                create_template("", "{{ unknown }}"),
            ]),
        ),
        (
            "art/outer.svg",
            [
                to_variants(&[
                    create_link("inner.png"),
                    create_link("iner.png"),
                    create_square("bleu"),
                    "<svg>".into(),
                ]),
                latin_1_image.map(Some).into(),
                vec![None],
            ]
            .concat(),
        ),
        (
            "art/inner.png",
            vec![create_raster(0), create_raster(200), None],
        ),
        (
            "icons/coin.svg",
            vec![
                None,
                Some(create_square("red").into()),
                Some(create_square("currentColor").into()),
            ],
        ),
        (
            "fonts/own.ttf",
            vec![None, read_font("Bold"), read_font("It")],
        ),
    ]
}

fn apply_variant(directory: &TestDirectory, (path, variants): &FileVariants, index: usize) {
    match &variants[index % variants.len()] {
        Some(content) => directory.write_file(path, content),
        None => _ = std::fs::remove_file(directory.get_path(path)),
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 16,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 40,
        ..ProptestConfig::default()
    })]

    #[test]
    fn matches_a_clean_load_after_any_edits(
        edits in proptest::collection::vec((0..7_usize, 0..420_usize, select(&[false, false, false, true][..])), 10)
    ) {
        let files = list_file_variants();
        let directory = TestDirectory::new();
        files.iter().for_each(|file| apply_variant(&directory, file, 0));
        let mut cache = RenderCache::default();
        let mut options = Options::default();
        let initial = load_game(&directory, &options, &mut cache);
        prop_assert_eq!((initial.faces.len(), initial.diagnostics), (5, Vec::new()));
        let mut drawings_by_input = HashMap::new();
        for (file_index, variant_index, toggles_draft) in edits {
            apply_variant(&directory, &files[file_index], variant_index);
            options.draft ^= toggles_draft;
            let cached = load_game(&directory, &options, &mut cache);
            prop_assert_eq!(&cached, &load_game(&directory, &options, &mut RenderCache::default()));
            // No edit changes a drawing without changing its input fingerprint.
            for face in cached.faces {
                let expected = *drawings_by_input.entry(face.input_fingerprint).or_insert(face.drawing_fingerprint);
                prop_assert_eq!(face.drawing_fingerprint, expected);
            }
        }
    }
}

#[test]
fn resizes_uniform_text_when_another_piece_changes() {
    let template = create_svg(
        r#"<rect id="box" width="30" height="10" fill="none"/>
        <text data-shrink="uniform" font-size="6" style="shape-inside:url(#box)">{{ text }}</text>"#,
    );
    let directory = create_game(
        "[vars]\nbonus = 1\n[cards.deck]\nsize = ['60mm', '80mm']\nfront = 'front.svg'\ndata = 'deck.csv'",
    )
    .with_file("front.svg", template);
    let options = Options::default();
    let mut cache = RenderCache::default();
    let mut first_fingerprints = BTreeSet::new();
    for word_count in [1, 6, 12, 6, 1] {
        let text = "word ".repeat(word_count);
        directory.write_file("deck.csv", format!("id,text\na,Pass\nb,{text}\n"));
        let result = load_game(&directory, &options, &mut cache);
        let clean_result = load_game(&directory, &options, &mut RenderCache::default());
        assert_eq!(result, clean_result);
        assert_eq!(count_rendered_faces(&directory, &mut cache), 0);
        first_fingerprints.insert(result.faces[0].input_fingerprint);
    }
    assert_eq!(first_fingerprints.len(), 3);
}
