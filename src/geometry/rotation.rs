//! Rotations by right angles, which are exact on every platform.

use std::sync::Arc;

use kurbo::Affine;

use super::Size;
use super::outline::{Outline, Shape};

/// A clockwise rotation by 0 to 3 quarter turns.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Rotation {
    quarter_turns: u8,
}

impl Rotation {
    pub(crate) const NONE: Self = Self { quarter_turns: 0 };

    /// Returns `None` unless `degrees` is a multiple of 90.
    pub(crate) fn from_degrees(degrees: f64) -> Option<Self> {
        (degrees % 90.0 == 0.0).then(|| Self {
            quarter_turns: (degrees / 90.0).rem_euclid(4.0) as u8,
        })
    }

    pub(crate) fn get_quarter_turns(self) -> u8 {
        self.quarter_turns
    }

    pub(crate) fn to_inverse(self) -> Self {
        Self {
            quarter_turns: (4 - self.quarter_turns) % 4,
        }
    }

    /// Rotates a box of `size` at the origin, and moves it back to the origin.
    pub(crate) fn create_transform(self, size: Size) -> Affine {
        let width = size.width.to_mm();
        let height = size.height.to_mm();
        match self.quarter_turns {
            0 => Affine::IDENTITY,
            1 => Affine::new([0.0, 1.0, -1.0, 0.0, height, 0.0]),
            2 => Affine::new([-1.0, 0.0, 0.0, -1.0, width, height]),
            _ => Affine::new([0.0, -1.0, 1.0, 0.0, 0.0, width]),
        }
    }

    /// `outline` must have no folds or slits.
    pub(crate) fn rotate_outline(self, outline: &Outline) -> Outline {
        let is_sideways = self.quarter_turns % 2 == 1;
        let shape = match &outline.shape {
            Shape::Hex if is_sideways => Shape::HexFlat,
            Shape::HexFlat if is_sideways => Shape::Hex,
            Shape::Custom(path) => Shape::Custom(Arc::new(
                self.create_transform(outline.size) * path.as_ref(),
            )),
            symmetric => symmetric.clone(),
        };
        match is_sideways {
            true => Outline::new(shape, outline.size.to_transposed()),
            false => Outline::new(shape, outline.size),
        }
    }
}

#[cfg(test)]
mod tests {
    use kurbo::Shape as _;

    use super::*;

    #[test]
    fn inverse_restores_an_asymmetric_outline() {
        let corners = [(0.0, 0.0), (40.0, 10.0), (5.0, 30.0)].map(Into::into);
        let shape = Shape::Custom(Arc::new(Outline::create_polygon(corners)));
        let outline = Outline::new(shape, Size::from_mm(40.0, 30.0));
        for degrees in [0.0, 90.0, 180.0, -90.0] {
            let rotation = Rotation::from_degrees(degrees).unwrap();
            let rotated = rotation.rotate_outline(&outline);
            assert_eq!(rotated.to_path().bounding_box(), rotated.size.to_rect());
            assert_eq!(rotation.to_inverse().rotate_outline(&rotated), outline);
        }
    }
}
