use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::*;
use crate::drawing::Node;
use crate::drawing::raster::{Rasterizer, encode_png};

const SIDE: u32 = 120;

/// An image that is redder to the right and greener downwards, and the number of times that it was loaded.
fn create_image(blue: u8, alpha: u8) -> (Arc<RasterImage>, Arc<AtomicUsize>) {
    let mut pixmap = Pixmap::new(SIDE, SIDE).unwrap();
    for (index, pixel) in (0..).zip(get_pixels_mut(&mut pixmap)) {
        *pixel = [
            (index % SIDE * 2) as u8,
            (index / SIDE * 2) as u8,
            blue,
            alpha,
        ];
    }
    let bytes = encode_png(&pixmap, None).unwrap();
    let load_count = Arc::new(AtomicUsize::new(0));
    let loader_count = load_count.clone();
    let loader_bytes = bytes.clone();
    let load_bytes = Box::new(move || {
        loader_count.fetch_add(1, Ordering::Relaxed);
        Ok(loader_bytes.clone())
    });
    let image = RasterImage::new("a.png".into(), &bytes, load_bytes).unwrap();
    (Arc::new(image), load_count)
}

#[test]
fn decodes_an_image_once_for_all_bands_in_any_orientation() {
    const BAND_HEIGHT: u32 = 10;
    let reflections = [Affine::IDENTITY, Affine::FLIP_X];
    for degrees in [0.0, 90.0, 180.0, 270.0, 5.0_f64] {
        for reflection in reflections {
            let transform = Affine::translate((50.0, 50.0))
                * Affine::rotate(degrees.to_radians())
                * reflection
                * map_unit_square(Rect::new(-50.0, -50.0, 50.0, 50.0));
            let (image, load_count) = create_image(0, 255);
            let nodes = [Node::Image(image)];
            let rasterizer = Rasterizer::default();
            (1..9).into_par_iter().for_each(|band_index| {
                let top = f64::from(band_index * BAND_HEIGHT);
                let to_band = transform.then_translate((0.0, -top).into());
                let mut band = Pixmap::new(100, BAND_HEIGHT).unwrap();
                rasterizer
                    .rasterize_nodes(&nodes, to_band, &mut band)
                    .unwrap();
                for (x, y) in [(10, 0), (50, 5), (89, BAND_HEIGHT - 1)] {
                    let center = kurbo::Point::new(f64::from(x) + 0.5, f64::from(y) + 0.5);
                    let expected = (to_band.inverse() * center).to_vec2() * f64::from(SIDE * 2);
                    let pixel = band.pixel(x, y).unwrap();
                    let actual = kurbo::Vec2::new(pixel.red().into(), pixel.green().into());
                    assert_eq!(pixel.alpha(), 255);
                    assert!((actual - expected).length() < 4.0, "{degrees}: {actual:?}");
                }
            });
            assert_eq!(load_count.load(Ordering::Relaxed), 1, "{degrees}");
        }
    }
}

#[test]
fn decodes_translucent_image_once_while_it_is_pinned() {
    let (image, load_count) = create_image(0, 254);
    let cache = ImageCache::default();
    let load_image = || load_region(&image, UNIT_SQUARE, Size::new(50.0, 50.0), &cache).unwrap();
    let pinned_images = cache.pin_images(vec![&image]);
    let pinned_pixels = [load_image(), load_image()];
    assert_eq!(load_count.load(Ordering::Relaxed), 1);
    drop(pinned_images);
    assert_eq!(pinned_pixels[1], load_image());
    assert_eq!(load_count.load(Ordering::Relaxed), 2);
}

#[test]
fn evicts_the_least_recently_used_image() {
    let images = [0, 1, 2, 3].map(|blue| create_image(blue, 255));
    let cache = ImageCache::default();
    for index in [0, 1, 2, 0, 3, 0, 1] {
        cache.get_samples(&images[index].0, 1.0).unwrap();
    }
    let load_counts = images.map(|(_, load_count)| load_count.load(Ordering::Relaxed));
    assert_eq!(load_counts, [1, 2, 1, 1]);
}
