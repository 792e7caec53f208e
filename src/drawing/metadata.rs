//! Walks the chunks of a PNG and the segments of a JPEG, without decoding pixels.
//!
//! Stripping a file removes all that decoding its pixels does not need: EXIF, XMP, comments, thumbnails,
//! text chunks and trailing data. Colour profiles go too, so only an sRGB file may be stripped.

use std::io::BufRead;

use img_parts::jpeg::markers::{
    APP0, APP2, APP14, APP15, COM, EOI, P as MARKER_PREFIX, RST0, RST7, SOI,
};

const PNG_SIGNATURE: &[u8] = b"\x89PNG\r\n\x1a\n";
const PNG_COLOR_CHUNKS: [&[u8; 4]; 2] = [b"iCCP", b"cICP"];
const PNG_PIXEL_CHUNKS: [&[u8; 4]; 5] = [b"IHDR", b"PLTE", b"tRNS", b"IDAT", b"IEND"];
/// A JFIF header with square pixels and no thumbnail. Its presence tells a decoder that the colours are YCbCr.
const PLAIN_JFIF_HEADER: &[u8] = b"JFIF\0\x01\x01\0\0\x01\0\x01\0\0";
/// The last of these bytes of an Adobe segment names the colour transform.
const ADOBE_HEADER_BYTES: usize = 12;

pub(super) const TRUNCATION_CAUSE: &str = "the file is truncated";

/// img-parts has such a type, but it needs its own copy of the file, and fails on a corrupt comment.
struct PngChunk<'a> {
    kind: &'a [u8; 4],
    payload: &'a [u8],
    /// The whole chunk: its length, kind, payload and CRC.
    bytes: &'a [u8],
}

impl PngChunk<'_> {
    fn has_valid_crc(&self) -> bool {
        let mut crc = flate2::Crc::new();
        crc.update(self.kind);
        crc.update(self.payload);
        self.bytes.ends_with(&crc.sum().to_be_bytes())
    }
}

/// Ends after `IEND`, or before a chunk that is truncated.
fn list_png_chunks(bytes: &[u8]) -> impl Iterator<Item = PngChunk<'_>> {
    let mut remainder = bytes.strip_prefix(PNG_SIGNATURE).unwrap_or_default();
    std::iter::from_fn(move || {
        let (length, body) = remainder.split_first_chunk()?;
        let (kind, body) = body.split_first_chunk()?;
        let payload = body.get(..u32::from_be_bytes(*length) as usize)?;
        let bytes = remainder.split_off(..payload.len() + 12)?;
        if kind == b"IEND" {
            remainder = &[];
        }
        Some(PngChunk {
            kind,
            payload,
            bytes,
        })
    })
}

/// The payload of the first chunk of `kind` that precedes the pixel data.
pub(super) fn find_png_chunk<'a>(bytes: &'a [u8], kind: &[u8; 4]) -> Option<&'a [u8]> {
    list_png_chunks(bytes)
        .take_while(|chunk| chunk.kind != b"IDAT")
        .find(|chunk| chunk.kind == kind)
        .map(|chunk| chunk.payload)
}

/// Checks that the file is complete, and the CRC of each chunk that affects its pixels.
pub(super) fn validate_png(bytes: &[u8]) -> Result<(), String> {
    for chunk in list_png_chunks(bytes) {
        if chunk.kind == b"IEND" {
            return Ok(());
        }
        let affects_pixels =
            PNG_PIXEL_CHUNKS.contains(&chunk.kind) || PNG_COLOR_CHUNKS.contains(&chunk.kind);
        if affects_pixels && !chunk.has_valid_crc() {
            let kind = chunk.kind.escape_ascii();
            return Err(format!("its `{kind}` chunk is corrupt (CRC mismatch)"));
        }
    }
    Err(TRUNCATION_CAUSE.into())
}

pub(super) fn strip_png_metadata(bytes: &[u8]) -> Vec<u8> {
    let chunks = list_png_chunks(bytes).filter(|chunk| PNG_PIXEL_CHUNKS.contains(&chunk.kind));
    let mut stripped = PNG_SIGNATURE.to_vec();
    for chunk in chunks {
        stripped.extend_from_slice(chunk.bytes);
    }
    stripped
}

/// Removes the next header segment from `remainder`, and returns its marker and payload.
pub(super) fn split_jpeg_header<'a>(remainder: &mut &'a [u8]) -> Option<(u8, &'a [u8])> {
    let [
        MARKER_PREFIX,
        marker @ (0xc0..=0xcf | 0xdb..=0xfe),
        high,
        low,
        ..,
    ] = **remainder
    else {
        return None;
    };
    let segment_end = 2 + usize::from(u16::from_be_bytes([high, low]));
    let segment = remainder.split_off(..segment_end.min(remainder.len()))?;
    Some((marker, segment.get(4..).unwrap_or_default()))
}

/// Whether the file has a segment of an ICC profile, even if the others are missing.
pub(super) fn has_jpeg_profile(bytes: &[u8]) -> bool {
    let mut remainder = &bytes[2..];
    std::iter::from_fn(|| split_jpeg_header(&mut remainder))
        .any(|(marker, payload)| marker == APP2 && payload.starts_with(b"ICC_PROFILE\0"))
}

/// Checks that the file is complete. A PDF embeds it without decoding, so nothing later would.
pub(super) fn validate_jpeg(bytes: &[u8]) -> Result<(), String> {
    let mut remainder = &bytes[2..];
    // The headers may hold a thumbnail with an end marker of its own.
    while split_jpeg_header(&mut remainder).is_some() {}
    if remainder
        .windows(2)
        .rev()
        .any(|marker| marker == [MARKER_PREFIX, EOI])
    {
        Ok(())
    } else {
        Err(TRUNCATION_CAUSE.into())
    }
}

/// Returns `None` if the file is truncated. img-parts stops at the first scan, so it would keep the segments
/// between the scans of a progressive JPEG, and whatever follows the image.
pub(super) fn strip_jpeg_metadata(bytes: &[u8]) -> Option<Vec<u8>> {
    let mut stripped = Vec::with_capacity(bytes.len());
    let mut remainder = bytes;
    loop {
        // Copies any entropy-coded data, and the prefix of the next marker.
        remainder.read_until(MARKER_PREFIX, &mut stripped).ok()?;
        while remainder.first() == Some(&MARKER_PREFIX) {
            remainder = &remainder[1..];
        }
        let marker = *remainder.split_off_first()?;
        // A zero makes the prefix a data byte. These markers have no payload.
        if matches!(marker, 0 | SOI | EOI | RST0..=RST7) {
            stripped.push(marker);
            if marker == EOI {
                return Some(stripped);
            }
            continue;
        }
        let segment_length = usize::from(u16::from_be_bytes(*remainder.first_chunk()?));
        let payload = remainder.split_off(..segment_length)?.get(2..)?;
        match filter_jpeg_segment(marker, payload) {
            Some(payload) => {
                stripped.push(marker);
                stripped.extend((payload.len() as u16 + 2).to_be_bytes());
                stripped.extend(payload);
            }
            None => _ = stripped.pop(),
        }
    }
}

/// The part of a segment's `payload` that decoding needs.
fn filter_jpeg_segment(marker: u8, payload: &[u8]) -> Option<&[u8]> {
    match marker {
        APP0 if payload.starts_with(b"JFIF\0") => Some(PLAIN_JFIF_HEADER),
        APP14 if payload.starts_with(b"Adobe") => payload.get(..ADOBE_HEADER_BYTES),
        APP0..=APP15 | COM => None,
        _ => Some(payload),
    }
}
