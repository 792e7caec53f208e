//! Every edit that changes a face's pixels must change both fingerprints that a record stores for it.

use proptest::prelude::*;

use super::entry::FaceFingerprints;
use super::stored::Record;
use super::test_support::create_seeded_runner;
use crate::drawing::raster::{self, encode_png};
use crate::render::Renderer;
use crate::{Files, MemorySource, Options, Project};

/// Each `[a|b|c]` is one parameter, with its possible values.
const MANIFEST: &str = r#"game.name = "Test"
vars.reach = [9|12]
cards.deck = { size = ["60mm", "80mm"], corner = "[0|4]mm", front = "front.svg", pieces = [{ text = "[Ant|Bee :coin:|Bee :star:|**Ant**]" }] }
"#;
const TEMPLATE: &str = r##"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 60 80">
<linearGradient id="ramp" x2="[0.4|0.8]" spreadMethod="[pad|reflect|repeat]" gradientTransform="rotate([0|20])">
  <stop stop-color="[red|teal]"/><stop offset="[0.5|1]" stop-opacity="[1|0.3]"/></linearGradient>
<radialGradient id="glow" fx="[0.5|0.3]" r="[0.5|0.3]"><stop stop-color="gold"/><stop offset="1"/></radialGradient>
<pattern id="dots" x="[0|1]" width="[3|4]" height="3" patternUnits="userSpaceOnUse" patternTransform="rotate([0|30])">
  <rect width="[1|2]" height="2"/></pattern>
<clipPath id="clip"><path d="M2 32h[14|9]v14H2zM5 35h4v4H5z" clip-rule="[nonzero|evenodd]"/></clipPath>
<clipPath id="overlap" transform="translate([0|2])"><circle cx="26" cy="38" r="[4|5]"/><circle cx="30" cy="38" r="4"/></clipPath>
<mask id="mask" mask-type="[luminance|alpha]" width="[1|0.5]"><rect y="30" width="60" height="[20|9]" fill="[gray|silver]"/></mask>
<filter id="effect" width="[1.5|0.7]" color-interpolation-filters="[sRGB|linearRGB]">
  <feGaussianBlur in="[SourceGraphic|SourceAlpha]" stdDeviation="[0.5|1]"/><feOffset dx="[0|2]"/>
  <feColorMatrix type="[saturate|hueRotate]" values="[0.2|0.9]"/><feMorphology operator="[dilate|erode]" radius="[0.6|1.2]"/>
  <feDropShadow dy="[1|3]" flood-color="[blue|lime]"/></filter>
<rect x="[2|3]" y="2" width="{{ reach }}" height="12" rx="[0|3]" fill="[red|#f10]" fill-opacity="[1|0.6]"/>
<path d="M20 3l8 9l8 -9" fill="[none|pink]" stroke="[navy|olive]" stroke-width="[2|3]" stroke-linecap="[butt|round]"
  stroke-linejoin="[miter|bevel]" stroke-miterlimit="[4|1]" stroke-dasharray="[none|3 2]" stroke-dashoffset="[0|1]"
  paint-order="[fill|stroke]" shape-rendering="[auto|crispEdges]"/>
<g opacity="[1|0.5|0]" transform="rotate([0|5] 48 8)"><circle cx="46" cy="8" r="5" fill="orange"/>
  <circle cx="50" cy="8" r="5" fill="teal" style="mix-blend-mode:[normal|multiply|screen]"/></g>
<rect x="2" y="17" width="16" height="12" fill="url(#ramp)"/><rect x="21" y="17" width="16" height="12" fill="url(#glow)"/>
<rect x="40" y="17" width="16" height="12" fill="url(#dots)" fill-opacity="[1|0.5]"/>
<rect y="30" width="18" height="18" fill="green" clip-path="url(#clip)"/>
<rect x="20" y="30" width="18" height="18" fill="brown" clip-path="url(#overlap)"/>
<rect x="40" y="32" width="16" height="14" fill="purple" mask="url(#mask)"/>
<rect x="4" y="50" width="12" height="9" fill="[coral|plum]" filter="url(#effect)"/>
<image x="24" y="50" width="[8|10]" height="9" href="[a|b].png" preserveAspectRatio="[none|xMinYMin slice]"/>
<image x="40" y="50" width="9" height="9" href="art.png"/>
<text x="[9|10]" y="70" font-size="[6|7]" font-style="[normal|italic]" fill="[black|blue|url(#ramp)]"
  letter-spacing="[0|1]" text-decoration="[none|underline]" visibility="[visible|hidden]">{{ text | rich }}</text></svg>"##;

/// Replaces each parameter of `text` with the value that the next of `choices` selects.
fn substitute_parameters(text: &str, choices: &mut impl Iterator<Item = usize>) -> String {
    let substitute = |part: &str| match part
        .strip_suffix(']')
        .and_then(|part| part.rsplit_once('['))
    {
        Some((prefix, parameter)) if parameter.contains('|') => {
            let values: Vec<_> = parameter.split('|').collect();
            format!("{prefix}{}", values[choices.next().unwrap() % values.len()])
        }
        _ => part.to_owned(),
    };
    text.split_inclusive(']').map(substitute).collect()
}

/// The parameters of the manifest and the template, then the content of an image, then `low_ink`.
fn count_parameters() -> usize {
    let mut counter = 0..;
    substitute_parameters(&format!("{MANIFEST}{TEMPLATE}"), &mut counter);
    counter.start + 2
}

/// A PNG whose red channel increases from left to right.
fn create_image(green: u8) -> Vec<u8> {
    let mut pixmap = raster::create_pixmap(16, 16, raster::Background::White).unwrap();
    for (index, pixel) in raster::get_pixels_mut(&mut pixmap).iter_mut().enumerate() {
        *pixel = [(index % 16) as u8 * 16, green, 0, 255];
    }
    encode_png(&pixmap, None).unwrap()
}

/// Returns the input fingerprint, the appearance fingerprint and the pixels of the card.
fn draw_card(choices: &[usize]) -> (u64, u64, Vec<u8>) {
    let mut choices = choices.iter().copied();
    let source = MemorySource::default()
        .with_file("game.toml", substitute_parameters(MANIFEST, &mut choices))
        .with_file("front.svg", substitute_parameters(TEMPLATE, &mut choices))
        .with_file("a.png", create_image(0))
        .with_file("b.png", create_image(200))
        .with_file("art.png", create_image(choices.next().unwrap() as u8 * 30));
    let options = Options {
        low_ink: choices.next().unwrap() == 1,
        ..Options::default()
    };
    let project = Project::open_files(Files::from_memory(source), &options).unwrap();
    let FaceFingerprints::Version2 {
        input_fingerprint,
        appearance_fingerprint,
    } = Record::from_pieces(&project, &project.rendered_pieces).pieces[0].front
    else {
        panic!("a new record has version 2 fingerprints")
    };
    let pixels = Renderer::default()
        .rasterize_face(&project.rendered_pieces[0].front, 120, 160)
        .unwrap();
    (input_fingerprint.0, appearance_fingerprint.0, pixels.take())
}

#[test]
fn edit_that_changes_pixels_changes_both_fingerprints() {
    let parameter_count = count_parameters();
    let edit_each_parameter = |choices: Vec<usize>| {
        let (input, appearance, pixels) = draw_card(&choices);
        let mut visible_edit_count = 0;
        for index in 0..parameter_count {
            let mut edited = choices.clone();
            edited[index] += 1;
            let (edited_input, edited_appearance, edited_pixels) = draw_card(&edited);
            if edited_pixels != pixels {
                visible_edit_count += 1;
                prop_assert_ne!(edited_input, input, "parameter {}", index);
                prop_assert_ne!(edited_appearance, appearance, "parameter {}", index);
            }
        }
        prop_assert!(visible_edit_count > parameter_count / 2);
        Ok(())
    };
    create_seeded_runner(4)
        .run(
            &prop::collection::vec(0..6_usize, parameter_count).no_shrink(),
            edit_each_parameter,
        )
        .unwrap();
}
