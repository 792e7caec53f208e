//! Maps each glyph to the text that it stands for, so that a PDF can be searched.

use std::ops::Range;

use crate::drawing::Font;

/// For each glyph of the run that starts with `first_part`, left to right, the byte range of `text` that it
/// stands for.
pub(super) fn map_glyphs_to_text(
    first_part: &parley::GlyphRun<usize>,
    font: &Font,
    text: &str,
) -> Vec<Range<u32>> {
    let run = first_part.run();
    let Range { start, end } = run.text_range();
    // Most runs have one glyph for each byte, and parley's clusters are slow to walk.
    let glyph_ids = first_part.glyphs().map(|glyph| glyph.id);
    if !run.is_rtl() && font.are_nominal_glyphs(&text[start..end], glyph_ids) {
        return (start as u32..end as u32)
            .map(|offset| offset..offset + 1)
            .collect();
    }
    let mut ranges: Vec<Range<u32>> = Vec::with_capacity(run.len());
    let mut pending_range: Option<Range<u32>> = None;
    for cluster in run.visual_clusters() {
        let Range { start, end } = cluster.text_range();
        let mut range = start as u32..end as u32;
        if let Some(pending) = pending_range.take() {
            range = range.start.min(pending.start)..range.end.max(pending.end);
        }
        match cluster.glyphs().count() {
            // The later letters of a ligature have no glyph. Right to left, they precede the one that has.
            0 if !run.is_rtl()
                && let Some(ligature) =
                    ranges.iter_mut().rfind(|range| range.start < range.end) =>
            {
                ligature.end = range.end
            }
            0 => pending_range = Some(range),
            1 => ranges.push(range),
            _ => ranges.extend(split_cluster(
                cluster.glyphs().map(|glyph| glyph.id),
                range,
                font,
                text,
            )),
        }
    }
    ranges
}

/// Assigns the characters of `cluster`, a letter and its marks, to its glyphs. A character goes to its
/// nominal glyph if that is present, and the remaining ones are assigned in order.
fn split_cluster(
    glyph_ids: impl Iterator<Item = u32>,
    cluster: Range<u32>,
    font: &Font,
    text: &str,
) -> Vec<Range<u32>> {
    let mut unassigned = Vec::new();
    for (offset, character) in text[cluster.start as usize..cluster.end as usize].char_indices() {
        let start = cluster.start + offset as u32;
        unassigned.push((
            font.find_glyph_id(character).map(u32::from),
            start..start + character.len_utf8() as u32,
        ));
    }
    let take_nominal = |glyph_id| {
        let index = unassigned
            .iter()
            .position(|(nominal_id, _)| *nominal_id == Some(glyph_id))?;
        Some(unassigned.remove(index).1)
    };
    let nominal_ranges: Vec<_> = glyph_ids.map(take_nominal).collect();
    let mut remaining = unassigned.into_iter().map(|(_, range)| range);
    nominal_ranges
        .into_iter()
        .map(|range| range.or_else(|| remaining.next()).unwrap_or(0..0))
        .collect()
}
