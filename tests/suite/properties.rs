//! Property tests of the parsers.
//!
//! Each input is a seeded random sequence of the tokens that its parser recognizes.

use proptest::prelude::*;
use proptest::sample::select;

use crate::readers;

fn generate_sequence(
    tokens: &'static [&'static str],
    max_length: usize,
) -> impl Strategy<Value = String> {
    proptest::collection::vec(select(tokens), 0..max_length).prop_map(|tokens| tokens.concat())
}

fn generate_element() -> impl Strategy<Value = String> {
    const NAMES: &[&str] = &[
        "text", "tspan", "g", "rect", "image", "flowRoot", "use", "svg", "clipPath", "textPath",
        "defs",
    ];
    const ATTRIBUTES: &[&str] = &[
        r#" x="9""#,
        r#" y="1e30""#,
        r#" width="9" height="9""#,
        r#" id="a""#,
        r#" id="{{ text }}""#,
        r#" data-name="if: cost""#,
        r#" style="shape-inside:url(#a)""#,
        r#" inline-size="0.001""#,
        r#" font-size="0""#,
        r#" font-size="3""#,
        r#" letter-spacing="-9""#,
        r##" href="#a""##,
        r#" href="coin""#,
        r#" transform="scale(0)""#,
        r#" clip-path="url(#a)""#,
        r#" filter="blur(1)""#,
        " {% if cost %}",
    ];
    const TEXT_TOKENS: &[&str] = &[
        "{{ text | rich }}",
        "{{",
        "name",
        "}}",
        "{% if cost %}",
        "{% endif %}",
        "é",
        " ",
        "\n",
        "&amp;",
        "“",
    ];
    let wrap_in_element = |inner: BoxedStrategy<String>| {
        let attributes = proptest::sample::subsequence(ATTRIBUTES, 0..4);
        (
            select(NAMES),
            attributes,
            proptest::collection::vec(inner, 0..4),
        )
            .prop_map(|(name, attributes, inner)| {
                format!("<{name}{}>{}</{name}>", attributes.concat(), inner.concat())
            })
    };
    generate_sequence(TEXT_TOKENS, 3).prop_recursive(3, 12, 4, wrap_in_element)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 96,
        rng_seed: proptest::test_runner::RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn length_round_trips_through_formatting(text in "[-+ ]?[0-9.,e]{0,6} ?(mm|cm|in|pt|é|)") {
        readers::check_length(&text);
    }

    #[test]
    fn any_template_is_printed_or_rejected(body in generate_element()) {
        readers::check_template(&body);
    }

    #[test]
    fn any_rich_text_is_printed_or_rejected(text in generate_sequence(&["*", "**", ":coin:", ":", "\\", "\n", "- ", "2 ", "fi", "é\u{301}", "\u{ad}", "\u{202e}", "\u{fffc}", "\u{fdd1}", "."], 14)) {
        readers::check_rich_text(&text);
    }

    #[test]
    fn any_map_is_printed_or_rejected(text in "[.ab \n]{0,24}") {
        readers::check_map(&text);
    }

    #[test]
    fn any_rulebook_is_parsed(text in generate_sequence(&["- ", "\n", "  ", "12", "x ", "cows", "(", ")", ", ", " per player", "six ", "99999999999999999999", "é"], 16)) {
        readers::check_rulebook(&text);
    }
}
