//! A PDF object whose references to other objects are still names.

use lopdf::{Dictionary, Object, Stream};

use super::deflate::compress_bytes;
use super::resources::{ResourceMap, ResourceName};

pub(crate) struct EncodedObject {
    pub object: Object,
    /// An image's alpha channel.
    pub soft_mask: Option<Stream>,
    /// The `/G` of a graphics state's `/SMask` dictionary. It is also listed in `resources`.
    pub mask_form: Option<ResourceName>,
    /// A content stream must have a resource dictionary, even an empty one.
    pub is_content_stream: bool,
    pub resources: ResourceMap,
}

impl EncodedObject {
    pub(crate) fn new(object: impl Into<Object>) -> Self {
        Self {
            object: object.into(),
            soft_mask: None,
            mask_form: None,
            is_content_stream: false,
            resources: ResourceMap::new(),
        }
    }
}

/// `content` is a zlib stream.
pub(crate) fn create_flate_stream(mut dictionary: Dictionary, content: Vec<u8>) -> Stream {
    dictionary.set("Filter", "FlateDecode");
    Stream::new(dictionary, content)
}

pub(crate) fn create_compressed_stream(dictionary: Dictionary, bytes: &[u8]) -> Stream {
    create_flate_stream(dictionary, compress_bytes(bytes))
}
