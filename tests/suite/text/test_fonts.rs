//! Builds test fonts from the bundled ones.

use skrifa::{FontRef, MetadataProvider};

pub const REGULAR_FONT: &[u8] = include_bytes!("../../../fonts/SourceSans3-Regular.ttf");

/// Returns `font` with the family name `Sample Sans 3`.
pub fn rename_family(font: &[u8]) -> Vec<u8> {
    let encode_name =
        |name: &str| -> Vec<u8> { name.encode_utf16().flat_map(u16::to_be_bytes).collect() };
    let old_name = encode_name("Source");
    let mut output = font.to_vec();
    for offset in memchr::memmem::find_iter(font, &old_name) {
        output[offset..offset + old_name.len()].copy_from_slice(&encode_name("Sample"));
    }
    output
}

pub fn find_glyph_id(character: char) -> u16 {
    let font = FontRef::new(REGULAR_FONT).unwrap();
    font.charmap().map(character).unwrap().to_u32() as u16
}

/// Returns the regular font as `Sample Sans 3`, with `extra_tables`.
pub fn create_font(extra_tables: &[(&[u8; 4], Vec<u8>)]) -> Vec<u8> {
    let bytes = rename_family(REGULAR_FONT);
    let font = FontRef::new(&bytes).unwrap();
    let own_tables = font.table_directory().table_records().iter().map(|record| {
        let data = font.table_data(record.tag()).unwrap();
        (record.tag().to_be_bytes(), data.as_bytes())
    });
    let mut tables: Vec<_> = own_tables
        .chain(
            extra_tables
                .iter()
                .map(|(tag, data)| (**tag, data.as_slice())),
        )
        .collect();
    tables.sort();
    let mut directory = encode_words(&[1, 0, tables.len() as u16, 0, 0, 0]);
    let mut contents = Vec::new();
    let directory_length = directory.len() + 16 * tables.len();
    for (tag, data) in tables {
        let checksum = 0;
        directory.extend(tag);
        for field in [checksum, directory_length + contents.len(), data.len()] {
            directory.extend((field as u32).to_be_bytes());
        }
        contents.extend(data);
        contents.resize(contents.len().next_multiple_of(4), 0);
    }
    [directory, contents].concat()
}

/// An `SVG ` table with a document for the glyph of each character.
pub fn create_svg_table(documents: &[(char, Vec<u8>)]) -> Vec<u8> {
    let mut documents = documents.to_vec();
    documents.sort_by_key(|(character, _)| find_glyph_id(*character));
    // The version, the offset of the list, a reserved field, and the length of the list.
    let mut table = encode_words(&[0, 0, 10, 0, 0, documents.len() as u16]);
    let mut offset = 2 + 12 * documents.len() as u16;
    for (character, document) in &documents {
        let glyph = find_glyph_id(*character);
        table.extend(encode_words(&[
            glyph,
            glyph,
            0,
            offset,
            0,
            document.len() as u16,
        ]));
        offset += document.len() as u16;
    }
    table.extend(documents.into_iter().flat_map(|(_, document)| document));
    table
}

/// A `COLR` table that paints the glyph of `character` in the first colour of the palette.
pub fn create_colr_table(character: char) -> Vec<u8> {
    let glyph = find_glyph_id(character);
    let header = [0, 1, 0, 14, 0, 20, 1];
    let base_glyph = [glyph, 0, 1];
    let layer = [glyph, 0];
    encode_words(&[header.as_slice(), &base_glyph, &layer].concat())
}

/// A `CPAL` table with one colour.
pub fn create_cpal_table([red, green, blue]: [u8; 3]) -> Vec<u8> {
    [
        encode_words(&[0, 1, 1, 1, 0, 14, 0]),
        vec![blue, green, red, 255],
    ]
    .concat()
}

fn encode_words(words: &[u16]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_be_bytes()).collect()
}
