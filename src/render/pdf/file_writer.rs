//! Writes the structure of a PDF file one object at a time. lopdf's own `save` needs every object in memory.

use std::collections::BTreeMap;
use std::io::{self, Write};

use lopdf::{Dictionary, Object, ObjectId, Writer};

use super::encoded_object::create_compressed_stream;

/// The comment's bytes above 127 mark the file as binary.
const HEADER: &[u8] = b"%PDF-1.7\n%\xbb\xad\xc0\xde\n";
/// The width of an offset in the cross-reference stream, which is enough for 1 TB.
const OFFSET_BYTES: usize = 5;

pub(super) struct FileWriter<'a> {
    file: &'a mut dyn Write,
    byte_count: u64,
    max_object_number: u32,
    /// By object number.
    offsets: BTreeMap<u32, u64>,
}

impl<'a> FileWriter<'a> {
    /// Writes the header. The object numbers up to `max_object_number` are already allocated.
    pub(super) fn start_file(file: &'a mut dyn Write, max_object_number: u32) -> io::Result<Self> {
        let mut writer = Self {
            file,
            byte_count: 0,
            max_object_number,
            offsets: BTreeMap::new(),
        };
        writer.write_all(HEADER)?;
        Ok(writer)
    }

    pub(super) fn allocate_id(&mut self) -> ObjectId {
        self.max_object_number += 1;
        (self.max_object_number, 0)
    }

    pub(super) fn write_object(
        &mut self,
        (number, _): ObjectId,
        object: &Object,
    ) -> io::Result<()> {
        self.offsets.insert(number, self.byte_count);
        writeln!(self, "{number} 0 obj")?;
        Writer::write_object(self, object)?;
        self.write_all(b"\nendobj\n")
    }

    /// Writes the cross-reference stream (ISO 32000-1, 7.5.8), whose dictionary extends `trailer`.
    pub(super) fn finish_file(mut self, mut trailer: Dictionary) -> io::Result<()> {
        let id = self.allocate_id();
        let start_offset = self.byte_count;
        self.offsets.insert(id.0, start_offset);
        let mut entries = Vec::new();
        for number in 0..=id.0 {
            let offset = self.offsets.get(&number);
            // The fields are the type (1 if in use, 0 if free), the offset and the generation.
            entries.push(u8::from(offset.is_some()));
            entries.extend(&offset.unwrap_or(&0).to_be_bytes()[size_of::<u64>() - OFFSET_BYTES..]);
            entries.extend(if offset.is_some() { 0 } else { u16::MAX }.to_be_bytes());
        }
        trailer.set("Type", "XRef");
        trailer.set("Size", id.0 + 1);
        trailer.set("W", vec![1.into(), (OFFSET_BYTES as i64).into(), 2.into()]);
        self.write_object(id, &create_compressed_stream(trailer, &entries).into())?;
        writeln!(self, "startxref\n{start_offset}\n%%EOF")
    }
}

impl Write for FileWriter<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written_count = self.file.write(bytes)?;
        self.byte_count += written_count as u64;
        Ok(written_count)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}
