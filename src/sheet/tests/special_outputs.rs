//! Tests of the calibration sheet, the cover and the cut files.

use kurbo::Vec2;

use super::*;

/// Returns the values of the steps on the reference lines, if the printer displaces the back by `error`.
fn read_calibration_scales(sheet: &Sheet, flip: Flip, error: Vec2) -> Vec<f64> {
    let back = sheet.back.as_ref().unwrap();
    let to_back_line = |line: Line| {
        Line::new(
            to_back_point(line.p0, back.size, flip),
            to_back_point(line.p1, back.size, flip),
        )
    };
    let lines = geometry::create_line_path(
        get_black_lines(&sheet.front, false)
            .into_iter()
            .map(to_back_line),
    );
    let is_on_line = |step: &Line| {
        [step.p0, step.p1]
            .iter()
            .all(|end| measure_distance(&lines, *end + error) < 0.25)
    };
    let read_step_value = |step: Line| {
        let nearest = get_labels(back)
            .min_by_key(|label| (label.position.distance(step.midpoint()) * 100.0) as u32);
        nearest.unwrap().text.parse().unwrap()
    };
    get_black_lines(back, false)
        .into_iter()
        .filter(is_on_line)
        .map(read_step_value)
        .collect()
}

#[test]
fn calibration_reading_corrects_printer_offset() {
    for paper in ["a4", "letter", "a5", "210mmx148mm"] {
        for (flip, wrong_flip) in [(Flip::Long, Flip::Short), (Flip::Short, Flip::Long)] {
            let settings = create_settings(PrintSettings {
                flip: Some(flip),
                ..create_paper_settings(paper).print
            });
            let sheet = create_calibration_sheet(&settings);
            assert_eq!(
                read_calibration_scales(&sheet, wrong_flip, Vec2::ZERO),
                [0.0; 0]
            );
            for error in [
                (0.0, 0.0),
                (8.0, 8.0),
                (-8.0, 8.0),
                (8.0, -8.0),
                (1.5, -3.0),
                (-0.4, 6.1),
            ]
            .map(Vec2::from)
            {
                let [x, y] = read_calibration_scales(&sheet, flip, error)[..] else {
                    panic!("expected exactly one aligned step on each scale")
                };
                let items = [add_back(create_poker_cards(1))];
                let sheet = &lay_out_items(
                    &items,
                    &LayoutSettings {
                        back_offset: Vec2::new(x, y),
                        ..settings.clone()
                    },
                )
                .unwrap()[0];
                let front = to_back_point(
                    get_slot(&sheet.front.placements[0], &items).center(),
                    sheet.front.size,
                    flip,
                );
                let back =
                    get_slot(&sheet.back.as_ref().unwrap().placements[0], &items).center() + error;
                assert!(
                    front.distance(back) < 0.25,
                    "{paper} {flip:?} {error:?}: read {x}, {y}"
                );
            }
        }
    }
}

#[test]
fn calibration_sheet_with_correct_offset_reads_zero() {
    let back_offset = Vec2::new(1.5, -3.0);
    let sheet = create_calibration_sheet(&LayoutSettings {
        back_offset,
        ..create_paper_settings("a4")
    });
    assert_eq!(
        read_calibration_scales(&sheet, Flip::Long, -back_offset),
        [0.0, 0.0]
    );
}

#[test]
fn cover_lists_only_applicable_instructions() {
    let cover = Cover {
        title: "Forest".into(),
        designers: Vec::new(),
        players: Some(toml::Value::from("2-5").try_into().unwrap()),
        contents: vec![SetCount {
            title: "cards".into(),
            copies: 18,
        }],
        supplies: vec![SetCount {
            title: "dice".into(),
            copies: 2,
        }],
    };
    let get_cover_text = |items: &[LayoutItem]| {
        get_page_text(
            &create_cover_sheets(&cover, &lay_out_on_a4(items), &create_paper_settings("a4"))[0]
                .front,
        )
    };
    let card_text = get_cover_text(&[create_poker_cards(18)]);
    assert!(card_text.starts_with("Forest For 2–5 players Contents 18 cards You also need 2 dice"));
    assert!(
        card_text.contains("Print the 2 numbered sheets on A4 paper")
            && !card_text.contains("Sheet 1: fold")
            && !card_text.contains("part of the board")
    );
    let mixed_text = get_cover_text(&[
        LayoutItem {
            layout: Some(Layout::Fold),
            ..add_back(create_poker_cards(4))
        },
        create_board(390.0, 287.0),
    ]);
    assert!(
        mixed_text.contains("Sheet 1: fold")
            && mixed_text.contains("Sheets 2–3: cut out each part"),
        "{mixed_text}"
    );
}

#[test]
fn long_cover_fits_one_sheet_without_overlap() {
    for set_count in [20, 36, 70, 120] {
        let create_count = |index| SetCount {
            title: format!("set{index}"),
            copies: 100,
        };
        let cover = Cover {
            title: "Forest".into(),
            contents: (0..set_count).map(create_count).collect(),
            ..Cover::default()
        };
        let numbered_sheets = lay_out_on_a4(&[add_back(create_poker_cards(18))]);
        let sheets =
            create_cover_sheets(&cover, &numbered_sheets, &create_paper_settings("letter"));
        assert_eq!(sheets.len(), 1, "{set_count} sets");
        let labels = Vec::from_iter(get_labels(&sheets[0].front));
        let titles = labels.iter().filter(|label| label.text.starts_with("set"));
        assert_eq!(titles.count(), set_count);
        for (index, label) in labels.iter().enumerate() {
            let is_clear = |other: &&Label| {
                get_label_bounds(label)
                    .intersect(get_label_bounds(other))
                    .area()
                    < 0.01
            };
            assert!(labels[..index].iter().all(is_clear), "{label:?}");
        }
    }
}

#[test]
fn long_cover_overflows_to_more_sheets() {
    let contents = (0..400)
        .map(|set| SetCount {
            title: format!("set{set}"),
            copies: 1,
        })
        .collect();
    let sheets = create_cover_sheets(
        &Cover {
            contents,
            ..Cover::default()
        },
        &[],
        &create_paper_settings("a5"),
    );
    let labels: Vec<&Label> = sheets
        .iter()
        .flat_map(|sheet| get_labels(&sheet.front))
        .collect();
    assert_eq!(
        labels
            .iter()
            .filter(|label| label.text.starts_with("set"))
            .count(),
        400
    );
    assert!(labels.iter().all(|label| {
        sheets[0]
            .front
            .size
            .to_rect()
            .contains_rect(get_label_bounds(label))
    }));
}

fn parse_svg_layer(sheet: &Sheet, name: &str) -> BezPath {
    let svg = format_cut_svg(sheet);
    let document = roxmltree::Document::parse(&svg).unwrap();
    let root = document.root_element();
    assert_eq!(
        [root.attribute("width"), root.attribute("viewBox")],
        [Some("210mm"), Some("0 0 210 297")]
    );
    let paths = root
        .children()
        .filter(|layer| layer.attribute("id") == Some(name))
        .flat_map(|layer| layer.children());
    paths
        .filter_map(|path| path.attribute("d"))
        .flat_map(|data| BezPath::from_svg(data).unwrap())
        .collect()
}

fn parse_dxf_layer(sheet: &Sheet, name: &str) -> BezPath {
    let dxf = format_cut_dxf(sheet);
    let mut path = BezPath::new();
    for polyline in dxf
        .split("0\nPOLYLINE\n")
        .filter(|entity| entity.starts_with(&format!("8\n{name}\n")))
    {
        let parse_vertex = |groups: &str| {
            let lines: Vec<&str> = groups.lines().collect();
            Point::new(
                lines[3].parse().unwrap(),
                297.0 - lines[5].parse::<f64>().unwrap(),
            )
        };
        path.extend(Outline::create_polygon(
            polyline.split("0\nVERTEX\n").skip(1).map(parse_vertex),
        ));
        if !polyline.contains("\n70\n1\n") {
            path.pop();
        }
    }
    path
}

#[test]
fn cuts_shared_edge_once() {
    let rounded = create_item(
        "cards",
        Shape::Rect {
            corner: Length::from_mm(3.0),
        },
        63.5,
        88.9,
        9,
    );
    let square_cut_length = 4.0 * 3.0 * (63.5 + 88.9);
    let rounded_cut_length = square_cut_length - 24.0 * 6.0 + 9.0 * std::f64::consts::TAU * 3.0;
    for (item, expected_length) in [
        (create_poker_cards(9), square_cut_length),
        (rounded, rounded_cut_length),
    ] {
        let sheet = &lay_out_on_a4(&[item])[0];
        for cuts in [parse_svg_layer(sheet, "cut"), parse_dxf_layer(sheet, "cut")] {
            assert!((cuts.perimeter(1e-4) - expected_length).abs() < 0.5);
        }
    }
    let tight_print = PrintSettings {
        pack: Some(Pack::Tight),
        marks: Some(Marks::None),
        ..PrintSettings::default()
    };
    let hex_sheet =
        &lay_out_items(&[create_hexes(30.0, 2)], &create_settings(tight_print)).unwrap()[0];
    assert!(
        (parse_svg_layer(hex_sheet, "cut").perimeter(1e-4) - 11.0 * 30.0 / 3_f64.sqrt()).abs()
            < 0.01
    );
}

#[test]
fn cut_files_match_front_page_with_folds_in_separate_layer() {
    let items = [
        create_net(60.0, 40.0, 2),
        create_disks(20.0, 3),
        create_hexes(20.0, 3),
    ]
    .map(add_back);
    let sheet = &lay_out_items(
        &items,
        &create_settings(PrintSettings {
            layout: Some(Layout::Fold),
            ..PrintSettings::default()
        }),
    )
    .unwrap()[0];
    assert_eq!(sheet.front.placements.len(), 16);
    let outlines: BezPath = sheet
        .front
        .placements
        .iter()
        .flat_map(|piece| get_cut_path(piece, &items))
        .collect();
    for parse_layer in [parse_svg_layer, parse_dxf_layer] {
        let cuts = parse_layer(sheet, "cut");
        let folds = parse_layer(sheet, "fold");
        assert!(
            Outline::flatten_path(&outlines)
                .iter()
                .all(|edge| measure_distance(&cuts, edge.p0) < 0.03)
        );
        assert!((cuts.perimeter(1e-4) - outlines.perimeter(1e-4) - 4.0 * 8.0).abs() < 0.5);
        assert!((folds.perimeter(1e-4) - sheet.crease.unwrap().length() - 4.0 * 60.0).abs() < 0.01);
    }
}
