//! Text and labels as Affinity exports them.

use crate::support::*;

/// `body` on a page of 60 × 80 units, in Affinity's root element.
fn create_affinity_card(fields: &str, body: &str) -> TestDirectory {
    let template = format!(
        r#"<?xml version="1.0" encoding="UTF-8" standalone="no"?>
<!DOCTYPE svg PUBLIC "-//W3C//DTD SVG 1.1//EN" "http://www.w3.org/Graphics/SVG/1.1/DTD/svg11.dtd">
<svg width="100%" height="100%" viewBox="0 0 60 80" version="1.1" xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" xml:space="preserve" xmlns:serif="http://www.serif.com/" style="fill-rule:evenodd;font-size:5px;">{body}</svg>"#
    );
    create_card_game(fields, "").with_file("front.svg", template)
}

#[test]
fn ignores_the_kerned_positions_after_a_placeholder() {
    let fields = r#"name = "Weavers""#;
    let expected =
        create_affinity_card(fields, r#"<text x="5px" y="20px">{{ name }} Tower</text>"#);
    for body in [
        r#"<text x="5px" y="20px">{{ n<tspan x="12px 14px " y="20px 20px ">am</tspan>e }} T<tspan x="27px 29px " y="20px 20px ">ow</tspan>er</text>"#,
        r#"<g id="---name----Tower" serif:id="{{ name ~ ' Tower' }}"><text x="5px" y="20px">T<tspan x="7px 9px " y="20px 20px ">it</tspan>le</text></g>"#,
    ] {
        let actual = create_affinity_card(fields, body).export_front();
        assert!(actual.pixels == expected.export_front().pixels, "{body}");
    }
}

#[test]
fn binds_colors_conditions_and_images_by_layer_name() {
    let body = r##"<rect id="fill-----color---" serif:id="fill: {{ color }}" width="60" height="20"/>
<rect id="if--cost---0" serif:id="if: cost &gt; 0" y="20" width="60" height="20"/>
<use id="---art---" serif:id="{{ art }}" xlink:href="#_Image1" x="10" y="45" width="30px" height="30px"/>
<defs><image id="_Image1" width="30px" height="30px" xlink:href="sketch.png"/></defs>"##;
    let front = create_affinity_card(r#"color = "lime", cost = 0, art = "art.png""#, body)
        .with_file("sketch.png", create_png(400, 400, |_, _| [255, 0, 0, 255]))
        .with_file("art.png", create_png(400, 400, |_, _| [0, 0, 255, 255]))
        .export_front();
    let colors = [10.0, 30.0, 60.0].map(|y| front.get_color_at(30.0, y));
    assert_eq!(colors, [GREEN, WHITE, BLUE]);
}
