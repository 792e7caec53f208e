//! Test games, and measurements of the images and PDFs that they produce.

mod command;
mod directory;
mod measured_image;
mod pdf_text;
mod record;
mod record_stream;

pub use command::*;
pub use directory::*;
pub use measured_image::*;
pub use pdf_text::*;
pub use record::*;
pub use record_stream::*;
