//! Plans a print shop order: an image of each face on the shop's canvas, and `order.csv`.
//!
//! Every set but pages must match a product, and no face is scaled.

mod matching;
mod products;

use std::sync::Arc;

use matching::{ProductMatch, find_product};
use rayon::prelude::*;

use super::advice::{Advice, OrderItem};
use super::output_image::{ImageFormat, OutputImage};
use super::pieces::group_by_set;
use super::plan::FilePlan;
use super::vendor::Shop;
use super::viewport::Viewport;
use crate::diagnostics::{Code, Diagnostic, Report, Severity};
use crate::drawing::Drawing;
use crate::face::{Face, RenderedPiece};
use crate::game::Kind;
use crate::geometry::{Length, Size};
use crate::project::Project;
use crate::{check, strings};

const CANVAS_DPI: f64 = 300.0;

pub(super) fn plan_files<'a>(project: &Project, shop: Shop) -> Result<FilePlan<'a>, Report> {
    let mut plan = FilePlan::default();
    let mut items = Vec::new();
    // Every cell is a slug, a number or a product name, so a spreadsheet cannot interpret one as a formula.
    let mut order_csv = String::from("set,product,piece,quantity,front,back\n");
    for (pieces, product_match) in find_all_products(project, shop)? {
        let set = &pieces[0].set;
        let set_stem = strings::to_file_stem(&set.key);
        let product_name = product_match.product.name;
        let viewport = create_viewport(&product_match);
        // A shop requires a back image for every piece.
        let blank_back = Arc::new(Face::new(Drawing::default(), set.outline.clone()));
        for rendered in pieces {
            let mut add_face = |stem: &str, face, viewport| {
                plan.add_image(
                    stem,
                    OutputImage::from_face(face, viewport)
                        .with_print_format(ImageFormat::Png, CANVAS_DPI),
                )
            };
            let [front_stem, back_stem] = shop.format_file_stems(rendered);
            let front_path = add_face(&front_stem, &rendered.front, viewport)?;
            let back_path = add_face(
                &back_stem,
                rendered.back.as_ref().unwrap_or(&blank_back),
                viewport.to_back(),
            )?;
            let piece_stem = rendered.get_file_stem();
            let quantity = rendered.copy_count;
            order_csv += &format!(
                "{set_stem},{product_name},{piece_stem},{quantity},\"{front_path}\",\"{back_path}\"\n"
            );
        }
        let copy_count = pieces.iter().map(|rendered| rendered.copy_count).sum();
        items.push(OrderItem {
            set_key: set.key.clone(),
            product_name,
            copy_count,
        });
        let warnings: Vec<_> = pieces
            .par_iter()
            .flat_map_iter(|rendered| check_safe_zone(rendered, shop, &product_match))
            .collect();
        plan.diagnostics.extend(warnings);
    }
    plan.diagnostics.extend(create_page_warnings(project));
    check::remove_allowed_diagnostics(&project.loaded_game.manifest, &mut plan.diagnostics);
    plan.advice = Some(Advice::OrderProducts { shop, items });
    plan.add_text("order.csv".into(), order_csv);
    Ok(plan)
}

/// A warning for each set of pages, which no product fits.
fn create_page_warnings(project: &Project) -> impl Iterator<Item = Diagnostic> {
    let sets = group_by_set(project).map(|pieces| &pieces[0].set);
    sets.filter(|set| set.kind == Kind::Pages).map(|set| {
        let message = format!("`{}` is a set of pages, which the order omits", set.key);
        let mut warning = Diagnostic::new(Code::NoProduct, message)
            .set_default_span(&set.spans.header)
            .add_hint(format!(
                "print it with `punchboard build --only {}`",
                set.key
            ));
        warning.severity = Severity::Warning;
        warning
    })
}

fn create_viewport(product_match: &ProductMatch) -> Viewport {
    let [width, height] = product_match.product.canvas_pixels;
    let to_length = |pixels: u32| Length::from_inches(f64::from(pixels) / CANVAS_DPI);
    let size = Size::new(to_length(width), to_length(height));
    Viewport {
        size,
        width,
        height,
        quarter_turns: product_match.is_rotated.into(),
        has_bleed: true,
    }
}

/// Fails if any set has no product, since an incomplete order would be noticed only on delivery.
fn find_all_products(
    project: &Project,
    shop: Shop,
) -> Result<Vec<(&[RenderedPiece], ProductMatch)>, Report> {
    let mut matches = Vec::new();
    let mut errors = Vec::new();
    for pieces in group_by_set(project).filter(|pieces| pieces[0].set.kind != Kind::Pages) {
        match find_product(&pieces[0].set, shop) {
            Ok(product_match) => matches.push((pieces, product_match)),
            Err(error) => errors.push(error),
        }
    }
    if errors.is_empty() {
        return Ok(matches);
    }
    let flags: String = matches
        .iter()
        .map(|(pieces, _)| format!(" --only {}", pieces[0].set.key))
        .collect();
    let hint =
        (!flags.is_empty()).then(|| format!("to order just the sets that it makes, add{flags}"));
    errors
        .iter_mut()
        .for_each(|error| error.hints.extend(hint.clone()));
    let mut report = Report::default();
    report.extend(errors);
    Err(report)
}

fn check_safe_zone<'a>(
    rendered: &'a RenderedPiece,
    shop: Shop,
    product_match: &ProductMatch,
) -> impl Iterator<Item = Diagnostic> + 'a {
    let piece_side = rendered.set.outline.size.get_shorter_side();
    let product_side = product_match.product.size.get_shorter_side();
    // If the product is smaller than the piece, each cut moves inward by half of the difference.
    let cut_inset = if piece_side > product_side {
        product_match.size_error / 2.0
    } else {
        Length::ZERO
    };
    let margin = shop.get_safe_margin() + cut_inset;
    rendered
        .iter_faces()
        .flat_map(move |face| check::find_text_in_safe_margin(face, margin))
        .map(move |text| {
            let subject = text
                .field_names
                .as_ref()
                .map_or("this text".into(), |fields| format!("`{fields}`"));
            let message = format!("{subject} is outside the safe zone of {}", shop.get_name());
            let warning = Diagnostic::new(Code::SafeZone, message)
                .set_default_span(&text.span)
                .add_hint(format!(
                    "keep it {margin} from the cut, as the shop's cuts drift"
                ));
            rendered.attach_piece(warning)
        })
}
