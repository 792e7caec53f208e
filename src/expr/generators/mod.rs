//! The functions that generate a deck: shuffles, combinations, projective planes and circle packings.
//!
//! Their results are frozen, since a reprint must match the cards in the box. `docs/generated-decks.md`
//! specifies them, and `tests/suite/generated_decks.rs` holds the vectors.

mod arguments;
mod circle_packing;
mod combinations;
mod projective_plane;
mod random;

use minijinja::Environment;

pub(super) fn register_functions(environment: &mut Environment<'static>) {
    environment.add_function("shuffle_list()", random::shuffle_list);
    environment.add_function("sample_list()", random::sample_list);
    environment.add_function(
        "generate_combinations()",
        combinations::generate_combinations,
    );
    environment.add_function(
        "generate_projective_plane()",
        projective_plane::generate_projective_plane,
    );
    environment.add_function("pack_circles()", circle_packing::pack_circles);
}
