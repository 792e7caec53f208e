//! Tests boards, tiles with paths, and nets, by measuring the exported images and the PDF.

use crate::support::{
    BLUE, GREEN, MeasuredImage, RED, TestDirectory, WHITE, create_game, is_similar_color,
};

/// Creates a template whose units are millimetres at any piece size.
fn create_template(body: &str) -> String {
    format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {{{{ width }}}} {{{{ height }}}}">{body}</svg>"#
    )
}

/// Exports the game and opens a face such as `tiles/road.back`.
#[track_caller]
fn export_faces<const N: usize>(directory: &TestDirectory, faces: [&str; N]) -> [MeasuredImage; N] {
    directory.assert_success("export png");
    faces.map(|face| {
        MeasuredImage::open(
            &directory.get_path(&format!("output/test/png/{face}.png")),
            300.0,
        )
    })
}

#[test]
fn spaces_print_at_their_pitch() {
    let directory = create_game(
        "[boards.b]\ngrid.pitch = '30mm'\nmap = '''\nr.r\n.bb\n'''\n\
         legend = { r.color = '#f00', b = { color = '#0f0', merge = true } }",
    );
    let page = directory.build_pages("", 150.0).pop().unwrap();
    let [left, right] = page.find_color_regions(RED)[..] else {
        panic!("expected two red spaces")
    };
    // Antialiasing gives the outlines a few green pixels.
    let mut green_regions = page.find_color_regions(GREEN);
    green_regions.retain(|region| region.size().min_side() > 1.0);
    let [merged] = green_regions[..] else {
        panic!("expected one green space")
    };
    assert!((left.center().distance(right.center()) - 60.0).abs() < 0.2);
    assert!((merged.size().max_side() - 59.5).abs() < 0.4, "{merged:?}");
}

#[test]
fn track_prints_the_number_zero() {
    let [board] = export_faces(
        &create_game("[boards.b]\ntrack = { to = 0, pitch = '40mm' }"),
        ["b/b.front"],
    );
    let mut row_pixels =
        (200..360).map(|tenths| board.get_color_at(f64::from(tenths) / 10.0, 28.0));
    assert!(row_pixels.any(|pixel| is_similar_color(pixel, crate::support::BLACK)));
}

#[test]
fn opposed_links_show_both_arrowheads() {
    let render_board = |links: &str| {
        let spaces = r#"spaces = [{ at = ["20mm", "20mm"], id = "a" }, { at = ["80mm", "20mm"], id = "b" }]"#;
        let [front] = export_faces(
            &create_game(&format!("[boards.b]\n{spaces}\nlinks = [{links}]")),
            ["b/b.front"],
        );
        front
    };
    let format_link = |from, to, color| {
        format!(r##"{{ path = ["{from}", "{to}"], directed = true, color = "{color}" }}"##)
    };
    let both = render_board(&format!(
        "{}, {}",
        format_link("a", "b", "#f00"),
        format_link("b", "a", "#00f")
    ));
    let find_arrowhead = |color| {
        both.find_color_regions(color)
            .into_iter()
            .find(|region| region.height() > 1.0 && region.width() < 6.0)
    };
    assert!(find_arrowhead(RED).unwrap().x0 > 50.0 && both.get_color_bounds(BLUE).height() > 3.0);
}

#[test]
fn coordinate_is_legible_on_a_dark_space() {
    let grid = r#"grid = { shape = "hex", radius = 1, space = { color = "black" } }"#;
    let count_white_regions = |keys: &str| {
        let [front] = export_faces(
            &create_game(&format!("[boards.b]\n{grid}\n{keys}")),
            ["b/b.front"],
        );
        front.find_color_regions(WHITE).len()
    };
    assert!(count_white_regions("coordinates = true") >= count_white_regions("") + 7);
}

#[test]
fn net_fill_ends_at_its_bleed() {
    let page = create_game("[dice.d]\ndefaults.color = '#f00'")
        .build_pages("", 50.0)
        .pop()
        .unwrap();
    let red_pixel_count = page
        .pixels
        .pixels()
        .filter(|pixel| is_similar_color([pixel[0], pixel[1], pixel[2]], RED))
        .count();
    // Six sides of 20 mm, and 2 mm along the fourteen edges of the cross.
    let area = red_pixel_count as f64 * (25.4f64 / 50.0).powi(2);
    assert!((2000.0..3050.0).contains(&area), "{area}");
}

#[test]
fn background_extends_into_the_bleed() {
    let directory = create_game("[boards.b]\nsize = ['60mm', '80mm']\nbackground = 'ground.svg'")
        .with_file(
            "ground.svg",
            crate::support::create_svg(r##"<rect width="60" height="80" fill="#f00"/>"##),
        );
    let printed_size = directory
        .build_pages("", 100.0)
        .pop()
        .unwrap()
        .get_color_bounds(RED)
        .size();
    assert!(printed_size.min_side() > 65.0, "{printed_size:?}");
}

#[test]
fn rule_compares_piece_size_with_space_size() {
    let directory = create_game(
        "[disks.finds]\nsize = '28mm'\ncount = 'count(forest.spaces) - 1'\ntotal = 18\n\
         [boards.forest]\ngrid = { shape = 'hex', radius = 2, pitch = '28mm', links = 'adjacent' }\n\
         [[rules]]\nname = 'A disk fits'\n\
         check = \"connected(forest) and finds.size <= forest.spaces | map(attribute='size') | min\"",
    );
    directory.assert_success("check");
    directory.replace_text("game.toml", "size = '28mm'", "size = '28.1mm'");
    directory.assert_failure("check", &["A disk fits"]);
}

#[test]
fn built_in_templates_pass_a_strict_check() {
    create_game(
        "[boards.plain]\n\
         [boards.squares]\ngrid = { columns = 12, rows = 12, pitch = '12mm' }\ncoordinates = true\n\
         [boards.hexes]\nshape = 'circle'\ngrid = { shape = 'hex', radius = 2 }\ncoordinates = true\n\
         [boards.score]\ntrack = { to = 100, loop = true, directed = true, pitch = '8mm' }\n\
         [boards.town]\nspaces = [{ at = ['20mm', '20mm'], label = 'Highway sign' }, { at = ['60mm', '30mm'] }]\n\
         links = [{ path = ['highway-sign', 'space'], dashed = true }]\n\
         [standees.heroes]\npieces = [{ name = 'Town Mayor', type = 'Leader', cost = 3, text = 'Moves **two**.' }]\n\
         [dice]\nd4.sides = 4\nd6.faces = ['Hit', 'Miss', 0, 10, '', '{{ players }}']\nd8.sides = 8\n\
         [supplies.cubes]\n[tiles.chits]\nsize = '15mm'\nfront = 'panel'\n\
         [tiles.deck]\nsize = 'poker'\nfront = 'panel'\ncount = 54\n\
         [boxes]\nlarge.holds = 'deck'\nsmall.holds = 'chits'",
    )
    .assert_success("check --strict");
}

#[test]
fn path_is_mirrored_on_the_back() {
    let road = r##"<path d="{{ roads | paths }}" fill="none" stroke="#f00" stroke-width="6"/>"##;
    let directory = create_game(
        "[tiles.t]\nfront = 't.svg'\nback = 'front'\npieces = [{ name = 'a', roads = 'NE' }]",
    )
    .with_file("t.svg", create_template(road));
    let [front, back] = export_faces(&directory, ["t/a.front", "t/a.back"]);
    assert_eq!(
        [
            front.get_color_at(25.0, 0.2),
            front.get_color_at(49.8, 25.0),
            front.get_color_at(0.2, 25.0)
        ],
        [RED, RED, WHITE]
    );
    assert_eq!(
        [
            back.get_color_at(25.0, 0.2),
            back.get_color_at(49.8, 25.0),
            back.get_color_at(0.2, 25.0)
        ],
        [RED, WHITE, RED]
    );
    directory.replace_text("game.toml", "'NE'", "'NX'");
    directory.assert_failure("check", &["`NX`", "N, E, S and W", "game.toml:6"]);
}

#[test]
fn outline_is_mirrored_on_the_back() {
    let directory = create_game("[tiles.t]\nshape = 'wedge.svg'\nfront = 't.svg'\nback = 'front'")
        .with_file(
            "wedge.svg",
            crate::support::create_svg(r#"<path d="M0 0 50 50H0z"/>"#),
        )
        .with_file(
            "t.svg",
            create_template(r##"<path d="{{ outline }}" fill="#f00"/>"##),
        );
    let [front, back] = export_faces(&directory, ["t/t.front", "t/t.back"]);
    assert_eq!(
        [front.get_color_at(3.0, 20.0), back.get_color_at(47.0, 20.0)],
        [RED, RED]
    );
}

#[test]
fn standee_back_is_rotated_and_joins_the_front_at_the_top() {
    let head = r##"<rect width="10" height="10" fill="{{ '#f00' if piece.face == 'front' else '#00f' }}"/>"##;
    let directory = create_game(
        "[standees.s]\nsize = ['30mm', '40mm']\nfront = 's.svg'\ndefaults.color = '#0f0'",
    )
    .with_file("s.svg", create_template(head));
    let [net] = export_faces(&directory, ["s/s.front"]);
    let front = net.get_color_bounds(RED);
    let back = net.get_color_bounds(BLUE);
    assert!(
        (front.y0 - back.y1).abs() < 0.2 && front.x0 < 0.2 && back.x1 > 29.8,
        "{front:?} {back:?}"
    );
    assert_eq!(
        net.find_color_regions(GREEN).len(),
        2,
        "the base takes the piece's colour"
    );
}

#[test]
fn rejects_hidden_standee_with_its_name_on_the_back() {
    create_game("[standees.s]\nhidden = true\npieces = [{ name = 'Spy' }, { name = 'Scout' }]")
        .assert_failure("check", &["hidden-back"]);
}

#[test]
fn art_without_bleed_extends_onto_die_tabs() {
    let side = r#"<rect width="{{ width }}" height="{{ height }}" fill="{{ paint or '#f00' }}"/>"#;
    let directory =
        create_game("[dice.d]\nfront = 'd.svg'\nfaces = [1, 2, { paint = '#00f' }, 4, 5, 6]")
            .with_file("d.svg", create_template(side));
    let [net] = export_faces(&directory, ["d/d.front"]);
    // The third side is the top of the cross, and has a tab on its top edge.
    let top = net.get_color_bounds(BLUE);
    assert!((top.height() - 22.0).abs() < 0.3, "{top:?}");
    let mut column_pixels = (0..600)
        .map(|step| net.get_color_at(top.center().x, top.y1 - 21.0 + f64::from(step) / 10.0));
    assert!(
        column_pixels.all(|pixel| !is_similar_color(pixel, WHITE)),
        "paper shows at a fold"
    );
}

#[test]
fn text_that_crosses_a_fold_is_an_error() {
    create_game("[dice.d]\nfront = 'd.svg'")
        .with_file(
            "d.svg",
            create_template(r#"<text x="17" y="12" font-size="10">{{ side }}</text>"#),
        )
        .assert_failure("check", &["past-cut"]);
}
