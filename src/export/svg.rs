//! Plans a self-contained SVG file for each face.

use super::bleed::Bleed;
use super::cache_key::CacheKey;
use super::pieces::list_faces;
use super::plan::FilePlan;
use crate::project::Project;
use crate::render;

/// Part of the cache key, so that files of revision 1, whose images kept their metadata, are replaced.
const FORMAT_REVISION: u32 = 2;

pub(super) fn plan_files(project: &Project, bleed: Bleed) -> FilePlan<'_> {
    let mut plan = FilePlan::default();
    for (stem, rendered, face) in list_faces(project) {
        let bleed = bleed.get_length(&rendered.set);
        let cache_key = CacheKey::new((
            FORMAT_REVISION,
            face.compute_fingerprint(),
            bleed.map(|bleed| bleed.to_mm().to_bits()),
        ));
        plan.add_file(
            format!("{stem}.svg"),
            cache_key,
            move |renderer: &render::Renderer| {
                renderer.render_svg(face, bleed).map(String::into_bytes)
            },
        );
    }
    plan
}
