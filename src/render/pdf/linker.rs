//! Resolves the names by which encoded objects refer to resources, and writes each object as soon as it is
//! encoded. Only one batch of resources is in memory at a time.

use std::collections::{BTreeMap, VecDeque};
use std::io;

use lopdf::{Dictionary, Object, ObjectId};
use rayon::prelude::*;

use super::content::EncodingContext;
use super::encoded_object::EncodedObject;
use super::file_writer::FileWriter;
use super::objects::encode_resource;
use super::resources::{Resource, ResourceMap, ResourceName};
use super::skeleton::Skeleton;

/// A larger batch takes more memory, and a smaller one leaves threads idle at its end more often.
const BATCH_IMAGES_PER_THREAD: usize = 8;

struct Linker<'a> {
    writer: FileWriter<'a>,
    resource_ids: BTreeMap<ResourceName, ObjectId>,
    /// The resources that have an id but are not written. They are written first in, first out, so the
    /// batch size, which depends on the thread count, does not affect the file.
    pending: VecDeque<(ObjectId, Resource)>,
}

/// Writes `skeleton` with the content streams `pages`, and encodes and writes every resource that they use.
pub(super) fn write_document(
    file: &mut dyn io::Write,
    skeleton: Skeleton,
    pages: Vec<EncodedObject>,
    context: &EncodingContext,
) -> io::Result<()> {
    let mut linker = Linker {
        writer: FileWriter::start_file(file, skeleton.document.max_id)?,
        resource_ids: skeleton.font_ids,
        pending: VecDeque::new(),
    };
    for (id, object) in &skeleton.document.objects {
        linker.writer.write_object(*id, object)?;
    }
    for (ids, page) in skeleton.page_ids.iter().zip(pages) {
        let resources = linker.link_resources(page.resources);
        linker
            .writer
            .write_object(ids.resources, &resources.into())?;
        linker.writer.write_object(ids.contents, &page.object)?;
    }
    while !linker.pending.is_empty() {
        let results: Vec<_> = linker
            .take_batch()
            .into_par_iter()
            .map(|(id, resource)| (id, encode_resource(&resource, context)))
            .collect();
        for (id, result) in results {
            linker.write_resource(id, result.map_err(io::Error::other)?)?;
        }
    }
    linker.writer.finish_file(skeleton.document.trailer)
}

impl Linker<'_> {
    /// Only images count towards the batch size. Any other object is smaller than the drawing that it encodes.
    fn take_batch(&mut self) -> Vec<(ObjectId, Resource)> {
        let max_image_count = BATCH_IMAGES_PER_THREAD * rayon::current_num_threads();
        let mut image_count = 0;
        let mut batch = Vec::new();
        while image_count < max_image_count
            && let Some((id, resource)) = self.pending.pop_front()
        {
            image_count += usize::from(resource.is_image());
            batch.push((id, resource));
        }
        batch
    }

    /// Returns a content stream's `/Resources`, and queues each of `resources` that has no id yet.
    fn link_resources(&mut self, resources: ResourceMap) -> Dictionary {
        let mut categories = BTreeMap::<&str, Dictionary>::new();
        for (name, resource) in resources {
            let category = categories.entry(resource.get_category()).or_default();
            let id = self.resource_ids.entry(name).or_insert_with(|| {
                let id = self.writer.allocate_id();
                self.pending.push_back((id, resource));
                id
            });
            category.set(name.to_string(), *id);
        }
        categories
            .into_iter()
            .map(|(category, entries)| (category, Object::Dictionary(entries)))
            .collect()
    }

    fn write_resource(&mut self, id: ObjectId, mut encoded: EncodedObject) -> io::Result<()> {
        let resources = self.link_resources(encoded.resources);
        if let Object::Stream(stream) = &mut encoded.object {
            if encoded.is_content_stream {
                stream.dict.set("Resources", resources);
            }
            if let Some(soft_mask) = encoded.soft_mask {
                let soft_mask_id = self.writer.allocate_id();
                self.writer.write_object(soft_mask_id, &soft_mask.into())?;
                stream.dict.set("SMask", soft_mask_id);
            }
        }
        if let Some(mask_form) = encoded.mask_form {
            encoded
                .object
                .as_dict_mut()
                .and_then(|state| state.get_mut(b"SMask")?.as_dict_mut())
                .map_err(io::Error::other)?
                .set("G", self.resource_ids[&mask_form]);
        }
        self.writer.write_object(id, &encoded.object)
    }
}
