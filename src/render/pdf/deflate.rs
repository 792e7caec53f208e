//! Compresses data for the `FlateDecode` filter. A long stream is made of segments that are compressed apart.

use std::cell::RefCell;
use std::io::{self, Write};

use flate2::Compression;
use flate2::write::DeflateEncoder;
use rayon::prelude::*;
use zlib_rs::adler32::{adler32, adler32_combine};

/// Deflate with a 32 kB window (RFC 1950).
const ZLIB_HEADER: [u8; 2] = [0x78, 0x5e];
/// The Adler-32 checksum of no bytes.
const INITIAL_CHECKSUM: u32 = 1;
/// On path data, level 6 gives 4 % fewer bytes in nearly twice the time.
const DEFAULT_LEVEL: u32 = 2;

type Encoder = DeflateEncoder<Vec<u8>>;

thread_local! {
    // A new encoder for each page would take longer than the page, and fragment the heap.
    static ENCODER: RefCell<Encoder> =
        RefCell::new(Encoder::new(Vec::new(), Compression::new(DEFAULT_LEVEL)));
}

/// Deflate blocks that end on a byte boundary and refer to no earlier data, so that any can follow any other.
pub(super) struct Segment {
    blocks: Vec<u8>,
    input_checksum: u32,
    input_length: u64,
}

impl Segment {
    pub(super) fn from_bytes(bytes: &[u8]) -> Self {
        ENCODER.with_borrow_mut(|encoder| Self::compress_with(encoder, bytes, false))
    }

    /// With `is_last`, the last block ends the stream.
    fn compress_with(encoder: &mut Encoder, bytes: &[u8], is_last: bool) -> Self {
        let mut write_blocks = || -> io::Result<Vec<u8>> {
            encoder.write_all(bytes)?;
            if is_last {
                return encoder.reset(Vec::new());
            }
            encoder.flush()?;
            let blocks = std::mem::take(encoder.get_mut());
            encoder.reset(Vec::new())?;
            Ok(blocks)
        };
        Self {
            // Writing to memory cannot fail.
            blocks: write_blocks().unwrap_or_default(),
            input_checksum: adler32(INITIAL_CHECKSUM, bytes),
            input_length: bytes.len() as u64,
        }
    }
}

pub(super) fn compress_bytes(bytes: &[u8]) -> Vec<u8> {
    compress_after_segments(Vec::new(), bytes)
}

/// Takes longer than [`compress_bytes`], and makes a smooth mask a third smaller.
pub(super) fn compress_thoroughly(bytes: &[u8]) -> Vec<u8> {
    const SEGMENT_BYTES: usize = 1 << 19;
    let compress_chunk = |chunk: &[u8]| {
        let mut encoder = Encoder::new(Vec::new(), Compression::default());
        Segment::compress_with(&mut encoder, chunk, false)
    };
    let segments = bytes.par_chunks(SEGMENT_BYTES).map(compress_chunk);
    compress_after_segments(segments.collect(), &[])
}

/// A zlib stream of the content of `segments`, followed by `bytes`.
pub(super) fn compress_after_segments(mut segments: Vec<Segment>, bytes: &[u8]) -> Vec<u8> {
    segments.push(ENCODER.with_borrow_mut(|encoder| Segment::compress_with(encoder, bytes, true)));
    let block_bytes: usize = segments.iter().map(|segment| segment.blocks.len()).sum();
    let mut stream = Vec::with_capacity(ZLIB_HEADER.len() + block_bytes + size_of::<u32>());
    let mut checksum = INITIAL_CHECKSUM;
    stream.extend(ZLIB_HEADER);
    for segment in segments {
        stream.extend(segment.blocks);
        checksum = adler32_combine(checksum, segment.input_checksum, segment.input_length);
    }
    stream.extend(checksum.to_be_bytes());
    stream
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn joins_segments_into_a_valid_zlib_stream() {
        let parts = ["0 0 m ".repeat(20_000), String::new(), "1 1 l ".repeat(9)];
        let segments = parts
            .iter()
            .map(|part| Segment::from_bytes(part.as_bytes()));
        let stream = compress_after_segments(segments.collect(), b"f");
        // The decoder verifies the checksum.
        let text = io::read_to_string(flate2::read::ZlibDecoder::new(stream.as_slice())).unwrap();
        assert_eq!(text, parts.concat() + "f");
    }
}
