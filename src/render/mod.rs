//! Writes faces and laid-out pages as PDF, pixels or SVG, and adds bleed and low-ink colours to faces.
//!
//! Every writer takes the same [`Drawing`](crate::drawing::Drawing). None reads a manifest.

mod bleed;
mod low_ink;
mod page;
pub(crate) mod pdf;
mod renderer;
mod svg;

pub(crate) use low_ink::convert_to_low_ink;
pub(crate) use page::{RenderedPage, draw_page};
pub(crate) use renderer::{Renderer, clip_to_outline};
