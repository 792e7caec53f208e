//! `export tts` and `export vtt`, read as their programs are documented to read them.

use std::collections::{HashMap, HashSet};
use std::io::{Cursor, Read};

use image::RgbaImage;
use kurbo::Rect;
use serde_json::Value;

use crate::export::{create_color_deck, list_exported_files};
use crate::support::{BLACK, BLUE, GREEN, RED, TestDirectory, create_game, create_svg};

const ALL_COMPONENTS: &str = r#"
[cards.deck]
pieces = [{ name = "A \"quoted\" <card>", count = 3 }, { name = "B" }]
[cards.aid]
size = "tarot"
[disks.finds]
size = "15mm"
hidden = true
pieces = [{ name = "Key", count = 5 }, { name = "Map" }]
[disks.coins]
size = "30mm"
back = "front"
count = 2
[tiles.land]
shape = "hex"
[boards.map]
size = ["400mm", "300mm"]
[standees.hero]
[dice.d6]
[dice.d4]
sides = 4
[boxes.box]
holds = "deck"
"#;

fn get_array(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn get_number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

fn export_tts_objects(directory: &TestDirectory, flags: &str) -> Vec<Value> {
    directory.assert_success(&format!("export tts {flags}"));
    let save: Value =
        serde_json::from_slice(&directory.read_file("output/test/tts/test.json")).unwrap();
    get_array(&save["ObjectStates"]).to_vec()
}

fn find_object<'a>(objects: &'a [Value], name: &str) -> &'a Value {
    objects
        .iter()
        .find(|object| object["Nickname"] == name)
        .unwrap_or_else(|| panic!("no {name}"))
}

fn open_local_image(url: &Value) -> RgbaImage {
    let path = url
        .as_str()
        .unwrap()
        .strip_prefix(if cfg!(windows) { "file:///" } else { "file://" })
        .unwrap();
    image::open(path).unwrap().into_rgba8()
}

/// The colour of a cell of a grid, a quarter of the way in from its top left corner.
fn get_cell_color(image: &RgbaImage, slot: u32, columns: u32, rows: u32) -> [u8; 3] {
    let width = image.width() / columns;
    let height = image.height() / rows;
    let pixel = image.get_pixel(
        slot % columns * width + width / 4,
        slot / columns * height + height / 4,
    );
    [pixel[0], pixel[1], pixel[2]]
}

/// The colours of the front and back of each card in a deck.
fn list_card_colors(deck: &Value) -> Vec<[[u8; 3]; 2]> {
    let mut images = HashMap::new();
    let cards = get_array(&deck["DeckIDs"])
        .iter()
        .zip(get_array(&deck["ContainedObjects"]));
    let get_card_colors = |(id, card): (&Value, &Value)| {
        assert_eq!(card["CardID"], *id);
        let key = get_number(id) as u32 / 100;
        let slot = get_number(id) as u32 % 100;
        let sheet = &deck["CustomDeck"][key.to_string()];
        let [columns, rows] = ["NumWidth", "NumHeight"].map(|key| get_number(&sheet[key]) as u32);
        assert!(
            (2..=10).contains(&columns) && (2..=7).contains(&rows) && slot < columns * rows - 1
        );
        [("FaceURL", true), ("BackURL", sheet["UniqueBack"] == true)].map(|(side, is_sheet)| {
            let image = images
                .entry(sheet[side].to_string())
                .or_insert_with(|| open_local_image(&sheet[side]));
            assert!(image.width().max(image.height()) <= 4096);
            if is_sheet {
                get_cell_color(image, slot, columns, rows)
            } else {
                get_cell_color(image, 0, 1, 1)
            }
        })
    };
    cards.map(get_card_colors).collect()
}

#[test]
fn tts_deck_contains_every_copy_with_name_and_image() {
    let directory = create_color_deck();
    let objects = export_tts_objects(&directory, "--dpi 20");
    let names: Vec<_> = get_array(&objects[0]["ContainedObjects"])
        .iter()
        .map(|card| &card["Nickname"])
        .collect();
    assert_eq!(names, ["Ruby", "Ruby", "Jade", "Lapis"]);
    assert_eq!(
        list_card_colors(&objects[0]),
        [RED, RED, GREEN, BLUE].map(|front| [front, BLACK])
    );
    assert_eq!(objects[0]["CustomDeck"]["1"]["UniqueBack"], false);
    assert_eq!(objects[0]["Transform"]["rotZ"], 180.0);
}

#[test]
fn tts_splits_long_deck_with_unique_backs_across_sheets() {
    // Narrow cards reach the limit of an image's height with few pixels.
    let create_strip_svg = |fill| {
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 1 20"><path d="M0 0h1v20H0z" fill="{fill}"/></svg>"#
        )
    };
    let directory = create_game(
        r#"[cards.deck]
size = ["4mm", "80mm"]
front = "front.svg"
back = "back.svg"
each = { n = "range(70)" }"#,
    )
    .with_file("front.svg", create_strip_svg("rgb({{ n }},0,0)"))
    .with_file("back.svg", create_strip_svg("rgb(0,{{ n }},0)"));
    for dpi in [20, 200] {
        let objects = export_tts_objects(&directory, &format!("--dpi {dpi}"));
        assert_eq!(objects[0]["CustomDeck"].as_object().unwrap().len(), 2);
        assert_eq!(
            list_card_colors(&objects[0]),
            (0..70).map(|n| [[n, 0, 0], [0, n, 0]]).collect::<Vec<_>>()
        );
    }
}

#[test]
fn tts_exports_each_hidden_group_as_deck() {
    let pieces = "[{ name = \"A\", age = 1, count = 2 }, { name = \"B\", age = 2, count = 3 }, { name = \"C\", age = 1 }]";
    let objects = export_tts_objects(
        &create_game(&format!(
            "[cards.deck]\nhidden = \"age\"\npieces = {pieces}"
        )),
        "--dpi 20",
    );
    assert_eq!(
        get_array(&find_object(&objects, "deck (1)")["DeckIDs"]),
        [100, 100, 101]
    );
    assert_eq!(
        get_array(&find_object(&objects, "deck (2)")["DeckIDs"]),
        [200, 200, 200]
    );
}

#[test]
fn tts_renames_hosted_image_when_content_changes() {
    let directory = create_color_deck();
    let flags = "--dpi 20 --base-url https://example.com/a/";
    directory.replace_text("game.toml", "cards.deck", "cards.\"päck\"");
    let export_sheet = || export_tts_objects(&directory, flags)[0]["CustomDeck"]["1"].clone();
    let before = export_sheet();
    directory.replace_text("game.toml", "#0f0", "#0a0");
    let after = export_sheet();
    assert!(before["FaceURL"] != after["FaceURL"] && before["BackURL"] == after["BackURL"]);
    let suffix = after["FaceURL"]
        .as_str()
        .unwrap()
        .strip_prefix("https://example.com/a/p%C3%A4ck")
        .unwrap();
    let names = list_exported_files(&directory, "tts");
    assert!(
        names.len() == 4 && names.contains(&format!("päck{suffix}")),
        "{names:?}"
    );
}

#[test]
fn tts_exports_all_components_to_scale() {
    let directory = create_game(ALL_COMPONENTS);
    let objects = export_tts_objects(&directory, "--dpi 20");
    let kinds: Vec<_> = objects
        .iter()
        .map(|object| object["Name"].as_str().unwrap())
        .collect();
    let expected = "DeckCustom CardCustom Bag Custom_Tile Custom_Tile Custom_Tile Custom_Tile Figurine_Custom Custom_Dice Bag";
    assert_eq!(kinds.join(" "), expected);
    let contained_objects = objects
        .iter()
        .flat_map(|object| get_array(&object["ContainedObjects"]));
    let guids: HashSet<_> = objects
        .iter()
        .chain(contained_objects)
        .map(|object| object["GUID"].as_str().unwrap())
        .collect();
    assert_eq!(guids.len(), 10 + 4 + 6 + 4);

    let finds = get_array(&find_object(&objects, "finds")["ContainedObjects"]);
    let map = find_object(&objects, "map");
    let backs: HashSet<_> = finds
        .iter()
        .map(|find| open_local_image(&find["CustomImage"]["ImageSecondaryURL"]).into_raw())
        .collect();
    assert!(backs.len() == 1 && finds.iter().all(|find| find["Transform"]["rotZ"] == 180.0));
    let get_scale_ratio = |a: &Value, b: &Value| {
        get_number(&a["Transform"]["scaleZ"]) / get_number(&b["Transform"]["scaleZ"])
    };
    assert!((get_scale_ratio(find_object(&objects, "coins"), &finds[0]) - 2.0).abs() < 0.01);
    assert!((get_scale_ratio(map, &finds[0]) - 20.0).abs() < 0.01);
    assert!((get_scale_ratio(find_object(&objects, "aid"), &objects[0]) - 4.75 / 3.5).abs() < 0.01);

    let get_distance = |object: &Value, axis| {
        (get_number(&object["Transform"][axis]) - get_number(&map["Transform"][axis])).abs() * 25.4
    };
    let mut others = objects.iter().filter(|object| object["Locked"] == false);
    assert!(
        others.clone().count() == 9
            && others.all(|object| get_distance(object, "posX") > 200.0
                || get_distance(object, "posZ") > 150.0)
    );
}

#[test]
fn tts_exports_custom_outline_as_token_with_back_as_second_state() {
    let directory = create_game(
        "[tiles.wedge]\nshape = \"wedge.svg\"\nfront = \"red.svg\"\nback = \"black.svg\"",
    )
    .with_file("wedge.svg", create_svg(r#"<path d="M0 0H60L0 80Z"/>"#))
    .with_file(
        "red.svg",
        create_svg(r#"<rect width="60" height="80" fill="red"/>"#),
    )
    .with_file("black.svg", create_svg(r#"<rect width="60" height="80"/>"#));
    let token = &export_tts_objects(&directory, "")[0];
    let [front, back] = [token, &token["States"]["2"]]
        .map(|side| open_local_image(&side["CustomImage"]["ImageURL"]));
    let sample_lower_row = |side: &RgbaImage| {
        [20, 80].map(|x| {
            side.get_pixel(side.width() * x / 100, side.height() * 3 / 4)
                .0
        })
    };
    assert_eq!(token["Name"], "Custom_Token");
    assert_eq!(
        [sample_lower_row(&front), sample_lower_row(&back)],
        [[[255, 0, 0, 255], [0; 4]], [[0; 4], [0, 0, 0, 255]]]
    );
}

#[test]
fn tts_die_texture_has_expected_side_layout() {
    let side = r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 2 2"><rect width="2" height="2" fill="rgb({{ side }},0,0)"/>
<rect y="1" width="2" height="1" fill="rgb(0,{{ side }},0)"/></svg>"#;
    let directory = create_game("[dice.die]\nfront = \"side.svg\"").with_file("side.svg", side);
    let objects = export_tts_objects(&directory, "");
    let image = open_local_image(&objects[0]["CustomImage"]["ImageURL"]);
    let tops: Vec<_> = (3..9)
        .map(|slot| get_cell_color(&image, slot, 3, 3))
        .collect();
    assert_eq!(
        tops,
        [
            [2, 0, 0],
            [4, 0, 0],
            [5, 0, 0],
            [0, 1, 0],
            [3, 0, 0],
            [0, 6, 0]
        ]
    );
}

/// Returns the widgets of the room, and its images by URL.
fn export_vtt_room(
    directory: &TestDirectory,
) -> (serde_json::Map<String, Value>, HashMap<String, RgbaImage>) {
    directory.assert_success("export vtt");
    let mut zip =
        zip::ZipArchive::new(Cursor::new(directory.read_file("output/test/vtt/test.vtt"))).unwrap();
    let widgets = serde_json::from_reader(zip.by_name("0.json").unwrap()).unwrap();
    let count = zip.len();
    let read_image = |index| {
        let mut file = zip.by_index(index).unwrap();
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).unwrap();
        let url = format!("/assets/{}_{}", file.crc32() as i32, bytes.len());
        (url, image::load_from_memory(&bytes).unwrap().into_rgba8())
    };
    (widgets, (1..count).map(read_image).collect())
}

#[test]
fn vtt_cards_are_face_down_in_holder_with_own_images() {
    let (widgets, images) = export_vtt_room(&create_color_deck());
    let get_linked_widget = |widget: &Value, key: &str| &widgets[widget[key].as_str().unwrap()];
    let get_face_colors = |card: &Value| {
        let deck = get_linked_widget(card, "deck");
        let pile = get_linked_widget(card, "parent");
        assert!(
            card["activeFace"] == 0
                && get_linked_widget(pile, "parent")["type"] == "holder"
                && deck["parent"] == pile["parent"]
        );
        [1, 0].map(|face| {
            let property = deck["faceTemplates"][face]["objects"][0]["dynamicProperties"]["value"]
                .as_str()
                .unwrap();
            let url = deck["cardTypes"][card["cardType"].as_str().unwrap()][property]
                .as_str()
                .unwrap();
            get_cell_color(&images[url], 0, 1, 1)
        })
    };
    let colors: Vec<_> = widgets
        .values()
        .filter(|widget| widget["type"] == "card")
        .map(get_face_colors)
        .collect();
    assert_eq!(colors, [RED, RED, GREEN, BLUE].map(|front| [front, BLACK]));
    assert_eq!(widgets["hand"]["childrenPerOwner"], true);
}

#[test]
fn vtt_fits_all_components_at_one_scale() {
    let (mut widgets, images) = export_vtt_room(&create_game(ALL_COMPONENTS));
    assert_eq!(widgets.remove("_meta").unwrap()["info"]["name"], "Test");
    assert!(widgets.iter().all(|(id, widget)| widget["id"] == **id));
    let text = serde_json::to_string(&widgets).unwrap();
    let used: HashSet<_> = text
        .split('"')
        .filter(|part| part.starts_with("/assets/"))
        .collect();
    assert_eq!(used, images.keys().map(String::as_str).collect());

    let filter_by_type = |kind: &'static str| {
        widgets
            .values()
            .filter(move |widget| widget["type"] == kind)
    };
    assert_eq!(filter_by_type("card").count(), 4 + 1 + 6 + 2 + 1 + 1);
    assert_eq!(
        filter_by_type("dice")
            .map(|die| get_array(&die["faces"]).len())
            .collect::<Vec<_>>(),
        [6, 4]
    );
    let board = widgets
        .values()
        .find(|widget| widget["image"].is_string())
        .unwrap();
    let card = &filter_by_type("deck").next().unwrap()["cardDefaults"];
    assert!((get_number(&board["width"]) / get_number(&card["width"]) - 400.0 / 63.5).abs() < 0.01);

    let get_bounds = |widget: &Value| {
        let [x, y, width, height] =
            ["x", "y", "width", "height"].map(|key| get_number(&widget[key]));
        Rect::new(x, y, x + width, y + height)
    };
    let areas: Vec<_> = widgets
        .values()
        .filter(|widget| widget["parent"].is_null())
        .map(get_bounds)
        .collect();
    for (index, area) in areas.iter().enumerate() {
        assert!(
            Rect::new(0.0, 0.0, 1600.01, 1000.01).contains_rect(*area),
            "{area:?}"
        );
        assert!(
            areas[..index]
                .iter()
                .all(|other| other.intersect(*area).is_zero_area()),
            "{area:?}"
        );
    }
}
