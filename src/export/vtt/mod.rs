//! Plans a VirtualTabletop.io room: one ZIP archive of its widgets and their images.

mod layout;
mod room;

use std::collections::{BTreeMap, HashMap};
use std::io::{Cursor, Write};

use indexmap::IndexMap;
use rayon::prelude::*;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use super::advice::Advice;
use super::cache_key::CacheKey;
use super::output_image::OutputImage;
use super::plan::FilePlan;
use super::tabletop::build_stacks;
use crate::diagnostics::{Code, Diagnostic, Result};
use crate::limits;
use crate::project::Project;
use crate::render::Renderer;

/// The site rejects a room or an image of this many bytes or more.
const ROOM_BYTE_LIMIT: usize = 20 << 20;
const IMAGE_BYTE_LIMIT: usize = 10 << 20;

/// Encoded images by their path in the archive.
type Assets = BTreeMap<String, Vec<u8>>;

pub(super) fn plan_files(project: &Project) -> Result<FilePlan<'_>> {
    let stacks = build_stacks(project)?;
    let layout = layout::lay_out_table(&stacks)?;
    // An image's URL depends on its encoded bytes, so this draft uses the cache key as a placeholder.
    let mut images = IndexMap::new();
    let draft_json = room::format_room(project.game(), &stacks, &layout, &mut |image| {
        let cache_key = image.get_cache_key();
        images.insert(cache_key, image);
        format!("/assets/{:020}", cache_key.0)
    });
    check_byte_count("the room", draft_json.len(), ROOM_BYTE_LIMIT)?;

    let mut plan = FilePlan {
        advice: Some(Advice::ImportRoom),
        ..FilePlan::default()
    };
    plan.add_file(
        format!("{}.vtt", project.game().get_slug()),
        CacheKey::new(&draft_json),
        move |renderer| {
            let (asset_paths, assets) = encode_assets(&images, renderer)?;
            let room_json = room::format_room(project.game(), &stacks, &layout, &mut |image| {
                format!("/{}", asset_paths[&image.get_cache_key()])
            });
            create_archive(&room_json, assets).map_err(|error| {
                Diagnostic::new(
                    Code::Write,
                    format!("cannot create the room's ZIP archive: {error}"),
                )
            })
        },
    );
    Ok(plan)
}

/// Returns the archive path of each of `images`, and the bytes at each path.
fn encode_assets(
    images: &IndexMap<CacheKey, OutputImage>,
    renderer: &Renderer,
) -> Result<(HashMap<CacheKey, String>, Assets)> {
    let encode_asset = |(cache_key, image): (&CacheKey, &OutputImage)| {
        let bytes = image.encode_file(renderer)?;
        check_byte_count("an image", bytes.len(), IMAGE_BYTE_LIMIT)?;
        // The site recomputes this path, and formats the CRC-32 as a signed integer.
        let mut checksum = flate2::Crc::new();
        checksum.update(&bytes);
        let path = format!("assets/{}_{}", checksum.sum().cast_signed(), bytes.len());
        Ok(((*cache_key, path.clone()), (path, bytes)))
    };
    images
        .iter()
        .collect::<Vec<_>>()
        .into_par_iter()
        .map(encode_asset)
        .collect()
}

fn check_byte_count(subject: &str, byte_count: usize, byte_limit: usize) -> Result<()> {
    if byte_count < byte_limit {
        return Ok(());
    }
    let mebibytes = byte_count as f64 / f64::from(1 << 20);
    let message = format!("{subject} would take {mebibytes:.1} MiB on VirtualTabletop.io");
    Err(
        limits::create_limit_error(message, format!("{} MiB", byte_limit >> 20))
            .add_hint("export fewer sets with --only"),
    )
}

fn create_archive(room_json: &str, assets: Assets) -> zip::result::ZipResult<Vec<u8>> {
    // These options have a fixed timestamp, so the archive is reproducible.
    let options = SimpleFileOptions::DEFAULT;
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    zip.start_file("0.json", options)?;
    zip.write_all(room_json.as_bytes())?;
    for (path, bytes) in assets {
        zip.start_file(path, options.compression_method(CompressionMethod::Stored))?;
        zip.write_all(&bytes)?;
    }
    Ok(zip.finish()?.into_inner())
}
