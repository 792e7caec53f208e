//! A record's entry for one piece. This is a stored format, which `docs/iterating.md` describes.

use serde::{Deserialize, Serialize, Serializer};
use xxhash_rust::xxh3::xxh3_64;

/// Stored as 16 hexadecimal digits, since many readers of JSON round large numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Fingerprint(pub u64);

impl Serialize for Fingerprint {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&format_args!("{:016x}", self.0))
    }
}

impl TryFrom<String> for Fingerprint {
    type Error = std::num::ParseIntError;

    fn try_from(digits: String) -> Result<Self, Self::Error> {
        u64::from_str_radix(&digits, 16).map(Self)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub(crate) enum FaceFingerprints {
    /// A face is unchanged if either matches.
    Version2 {
        input_fingerprint: Fingerprint,
        appearance_fingerprint: Fingerprint,
    },
    /// [`Face::fingerprint`](crate::face::Face::fingerprint). An update carries it over for the pieces that
    /// it did not compare.
    Version1(Fingerprint),
}

impl FaceFingerprints {
    /// The fingerprint of what the face shows.
    pub(crate) fn get_appearance(self) -> Fingerprint {
        match self {
            Self::Version2 {
                appearance_fingerprint,
                ..
            } => appearance_fingerprint,
            Self::Version1(fingerprint) => fingerprint,
        }
    }

    pub(crate) fn is_version_1(self) -> bool {
        matches!(self, Self::Version1(_))
    }
}

/// The readable text that names a piece.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Label {
    pub id: String,
    pub name: String,
    /// The first words on its front, if others in its set have its name.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub words: String,
    /// The start of the text on its front, by which an edited piece is paired with its old version.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub(crate) enum Identity {
    Readable(Label),
    /// For a piece that is not on the PDF's pages.
    Hashed {
        id_hash: Fingerprint,
        name_hash: Fingerprint,
    },
}

/// Where the first copy of a piece was last printed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct PrintLocation {
    /// 0 for the first print, 1 for the update that followed it, and so on.
    pub update: u32,
    /// The number in the sheet's margin. A version 1 record and a git revision do not have it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sheet: Option<usize>,
    /// From 1: among the fronts on `sheet` in reading order, or without one among the copies of its set.
    pub position: usize,
}

/// Copies of a piece that look the same.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub set: String,
    #[serde(flatten)]
    pub identity: Identity,
    /// Which copy, if the piece's copies differ.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub copy: Option<usize>,
    pub copies: u32,
    pub front: FaceFingerprints,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub back: Option<FaceFingerprints>,
    /// For a large board, a fingerprint of each cell of its grid, of the same version as `front`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub cells: Vec<u32>,
    #[serde(default)]
    pub printed: PrintLocation,
}

impl Entry {
    pub(crate) fn get_label(&self) -> Option<&Label> {
        match &self.identity {
            Identity::Readable(label) => Some(label),
            Identity::Hashed { .. } => None,
        }
    }

    pub(crate) fn hash_text(text: &str) -> Fingerprint {
        Fingerprint(xxh3_64(text.as_bytes()))
    }

    pub(crate) fn get_id_hash(&self) -> Fingerprint {
        match &self.identity {
            Identity::Readable(label) => Self::hash_text(&label.id),
            Identity::Hashed { id_hash, .. } => *id_hash,
        }
    }

    pub(crate) fn get_name_hash(&self) -> Fingerprint {
        match &self.identity {
            Identity::Readable(label) => Self::hash_text(&label.name),
            Identity::Hashed { name_hash, .. } => *name_hash,
        }
    }

    /// Unique in a record.
    pub(crate) fn get_key(&self) -> (&str, Fingerprint, Option<usize>) {
        (&self.set, self.get_id_hash(), self.copy)
    }

    /// `finds/fbi-agent`, `tickets/ticket#3` where copies differ, or `finds/?` without a label.
    pub(crate) fn get_path(&self) -> String {
        let id = self.get_label().map_or("?", |label| &label.id);
        let copy = self.copy.map(|copy| format!("#{copy}")).unwrap_or_default();
        format!("{}/{id}{copy}", self.set)
    }
}
