//! The state and the JSON properties that all objects of a Tabletop Simulator save share.

use std::path::PathBuf;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::diagnostics::Result;
use crate::export::output_image::OutputImage;
use crate::export::plan::FilePlan;
use crate::export::tabletop::PieceStack;
use crate::export::viewport::Viewport;
use crate::geometry::{Length, Shape};

/// Tabletop Simulator's unit of length.
pub(super) const WORLD_UNIT: Length = Length::from_inches(1.0);
/// The longest image side, in pixels, that Tabletop Simulator's documentation recommends.
pub(super) const MAX_TEXTURE_SIDE: u32 = 4096;
/// The height, in world units, from which objects fall onto the table.
pub(super) const SPAWN_HEIGHT: f64 = 1.5;
const URL_ESCAPE_SET: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');

/// The location from which Tabletop Simulator loads the images.
pub(super) enum ImageHost {
    /// A URL without a trailing slash.
    BaseUrl(String),
    /// An absolute path.
    Directory(PathBuf),
}

impl ImageHost {
    fn format_url(&self, file_name: &str) -> String {
        match self {
            Self::BaseUrl(url) => {
                format!("{url}/{}", utf8_percent_encode(file_name, URL_ESCAPE_SET))
            }
            // Tabletop Simulator itself writes local paths without percent-encoding.
            Self::Directory(directory) => {
                format!(
                    "file:///{}",
                    directory
                        .join(file_name)
                        .to_string_lossy()
                        .trim_start_matches('/')
                )
            }
        }
    }
}

/// Creates objects, assigns their ids, and adds their images to `plan`.
pub(super) struct SaveBuilder<'a> {
    pub plan: FilePlan<'a>,
    pub image_host: ImageHost,
    pub dpi: f64,
    pub object_count: u32,
    pub card_sheet_count: u32,
}

/// Rounds to four decimal places. Adding zero normalizes `-0.0`.
pub(super) fn round_units(number: f64) -> f64 {
    (number * 1e4).round() / 1e4 + 0.0
}

/// The scale and orientation of an object.
#[derive(Clone, Copy)]
pub(super) struct ObjectPose {
    pub scale: f64,
    /// Whether only the width and depth are scaled, so that the thickness stays constant.
    pub is_flat: bool,
    /// The rotation of the object's image, which the object's rotation cancels.
    pub quarter_turns: i8,
    pub is_face_down: bool,
}

impl ObjectPose {
    pub(crate) fn from_scale(scale: f64) -> Self {
        Self {
            scale,
            is_flat: false,
            quarter_turns: 0,
            is_face_down: false,
        }
    }
}

impl SaveBuilder<'_> {
    pub(crate) fn create_bag(&mut self, title: &str, contents: Vec<Value>) -> Value {
        let properties = json!({
            "ColorDiffuse": { "r": 0.55, "g": 0.4, "b": 0.25 },
            "MaterialIndex": -1, "MeshIndex": -1, "ContainedObjects": contents,
        });
        self.create_object("Bag", title, ObjectPose::from_scale(1.0), properties)
    }

    /// Creates an object with the default properties, extended or overridden by `properties`.
    pub(crate) fn create_object(
        &mut self,
        object_type: &str,
        name: &str,
        pose: ObjectPose,
        properties: Value,
    ) -> Value {
        self.object_count += 1;
        let scale = round_units(pose.scale);
        let mut object = json!({
            // Multiplying by an odd number permutes the 24-bit ids, so each is unique.
            "GUID": format!("{:06x}", self.object_count.wrapping_mul(0x9e_3779) & 0xff_ffff),
            "Name": object_type,
            "Transform": {
                "posX": 0.0, "posY": SPAWN_HEIGHT, "posZ": 0.0,
                "rotX": 0.0,
                "rotY": 180.0 - 90.0 * f64::from(pose.quarter_turns),
                "rotZ": if pose.is_face_down { 180.0 } else { 0.0 },
                "scaleX": scale, "scaleY": if pose.is_flat { 1.0 } else { scale }, "scaleZ": scale,
            },
            "Nickname": name, "Description": "", "GMNotes": "", "ColorDiffuse": { "r": 1.0, "g": 1.0, "b": 1.0 },
            "Locked": false, "Grid": true, "Snap": true, "Autoraise": true, "Sticky": true, "Tooltip": true,
            "Hands": false, "HideWhenFaceDown": false, "LuaScript": "", "LuaScriptState": "", "XmlUI": "",
        });
        if let Value::Object(properties) = properties {
            properties
                .into_iter()
                .for_each(|(key, value)| object[key] = value);
        }
        object
    }

    /// Adds `image` to the plan and returns its URL. Tabletop Simulator caches images by URL, so the file name
    /// includes the cache key.
    pub(crate) fn add_image(&mut self, stack: &PieceStack, image: OutputImage) -> Result<String> {
        let image = image.with_screen_format();
        let stem = format!(
            "{}.{:016x}",
            stack.format_set_stem(),
            image.get_cache_key().0
        );
        let file_name = self.plan.add_image(&stem, image)?;
        Ok(self.image_host.format_url(&file_name))
    }

    /// Creates the viewport for the fronts of `stack`, with at most `max_side` pixels on each side.
    pub(crate) fn create_viewport(&self, stack: &PieceStack, max_side: u32) -> Viewport {
        // Tabletop Simulator's hexagons are flat-topped.
        let is_rotated = stack.get_set().outline.shape == Shape::Hex;
        let size = if is_rotated {
            stack.get_size().to_transposed()
        } else {
            stack.get_size()
        };
        let viewport = Viewport::from_pixel_range(size, self.dpi, 256..=max_side).with_bleed();
        Viewport {
            quarter_turns: is_rotated.into(),
            ..viewport
        }
    }
}
