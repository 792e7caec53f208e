//! Measures exported images and rendered PDF pages in millimetres.

use std::path::Path;

use hayro::hayro_syntax::Pdf;
use image::RgbaImage;
use kurbo::Rect;

pub const RED: [u8; 3] = [255, 0, 0];
pub const GREEN: [u8; 3] = [0, 255, 0];
pub const BLUE: [u8; 3] = [0, 0, 255];
pub const BLACK: [u8; 3] = [0, 0, 0];
pub const WHITE: [u8; 3] = [255, 255, 255];

/// Renders each page of `pdf` with hayro, which shares no code with the PDF writer.
pub fn render_pdf(pdf: Vec<u8>, dpi: f64) -> Vec<MeasuredImage> {
    let pdf = Pdf::new(pdf).unwrap();
    let cache = hayro::RenderCache::new();
    let scale = (dpi / 72.0) as f32;
    let settings = hayro::PixmapSettings {
        x_scale: scale,
        y_scale: scale,
        bg_color: hayro::vello_cpu::color::palette::css::WHITE,
    };
    let render_page = |page| {
        let pixmap = hayro::render(
            page,
            &cache,
            &Default::default(),
            &Default::default(),
            &settings,
        );
        MeasuredImage {
            pixels: RgbaImage::from_raw(
                pixmap.width().into(),
                pixmap.height().into(),
                pixmap.data_as_u8_slice().to_vec(),
            )
            .unwrap(),
            dpi,
        }
    };
    pdf.pages().iter().map(render_page).collect()
}

/// An image whose coordinates are in millimetres.
pub struct MeasuredImage {
    pub pixels: RgbaImage,
    pub dpi: f64,
}

pub fn is_similar_color(pixel: [u8; 3], color: [u8; 3]) -> bool {
    pixel.iter().zip(color).all(|(a, b)| a.abs_diff(b) < 128)
}

impl MeasuredImage {
    pub fn open(path: &Path, dpi: f64) -> Self {
        Self {
            pixels: image::open(path).unwrap().into_rgba8(),
            dpi,
        }
    }

    /// The side of a pixel, in millimetres.
    fn get_pixel_size(&self) -> f64 {
        25.4 / self.dpi
    }

    pub fn get_size(&self) -> kurbo::Size {
        kurbo::Size::new(self.pixels.width().into(), self.pixels.height().into())
            * self.get_pixel_size()
    }

    pub fn get_color_at(&self, x: f64, y: f64) -> [u8; 3] {
        let [red, green, blue, _] = self
            .pixels
            .get_pixel(
                (x / self.get_pixel_size()) as u32,
                (y / self.get_pixel_size()) as u32,
            )
            .0;
        [red, green, blue]
    }

    /// Returns the colour of each pixel whose centre lies in `area`.
    pub fn list_colors(&self, area: Rect) -> impl Iterator<Item = [u8; 3]> {
        let to_position = |index: u32| (f64::from(index) + 0.5) * self.get_pixel_size();
        self.pixels
            .enumerate_pixels()
            .filter(move |(x, y, _)| area.contains((to_position(*x), to_position(*y))))
            .map(|(_, _, pixel)| [pixel[0], pixel[1], pixel[2]])
    }

    /// Returns the bounds of each 4-connected region whose colour is similar to `color`, from the top down.
    pub fn find_color_regions(&self, color: [u8; 3]) -> Vec<Rect> {
        let width = self.pixels.width() as usize;
        let (pixels, _) = self.pixels.as_raw().as_chunks::<4>();
        // True for a matching pixel that the flood fill has not yet visited.
        let mut is_unvisited: Vec<bool> = pixels
            .iter()
            .map(|&[r, g, b, _]| is_similar_color([r, g, b], color))
            .collect();
        let mut regions = Vec::new();
        for start in 0..is_unvisited.len() {
            if !is_unvisited[start] {
                continue;
            }
            let mut pending_indices = vec![start];
            let mut bounds = [usize::MAX, usize::MAX, 0, 0];
            while let Some(index) = pending_indices.pop() {
                if is_unvisited.get_mut(index).is_some_and(std::mem::take) {
                    let x = index % width;
                    let y = index / width;
                    bounds = [
                        bounds[0].min(x),
                        bounds[1].min(y),
                        bounds[2].max(x + 1),
                        bounds[3].max(y + 1),
                    ];
                    pending_indices.extend([
                        if x > 0 { index - 1 } else { index },
                        if x + 1 < width { index + 1 } else { index },
                        index.wrapping_sub(width),
                        index + width,
                    ]);
                }
            }
            let [x0, y0, x1, y1] = bounds.map(|side| side as f64 * self.get_pixel_size());
            regions.push(Rect::new(x0, y0, x1, y1));
        }
        regions
    }

    /// Returns the mean difference per colour channel, from 0 to 255, where the images overlap.
    pub fn measure_difference(&self, other: &Self) -> f64 {
        let get_row_length = |image: &Self| image.pixels.width() as usize * 4;
        let pairs = self
            .pixels
            .as_raw()
            .chunks(get_row_length(self))
            .zip(other.pixels.as_raw().chunks(get_row_length(other)));
        let total: u64 = pairs
            .flat_map(|(a, b)| a.iter().zip(b))
            .map(|(a, b)| u64::from(a.abs_diff(*b)))
            .sum();
        total as f64 / (self.pixels.len() as f64 * 0.75)
    }

    /// Returns the bounds of all pixels whose colour is similar to `color`.
    #[track_caller]
    pub fn get_color_bounds(&self, color: [u8; 3]) -> Rect {
        self.find_color_regions(color)
            .into_iter()
            .reduce(|total, region| total.union(region))
            .expect("nothing has this colour")
    }
}
