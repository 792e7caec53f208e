//! The print settings with their defaults applied, and the areas of a sheet that pieces may occupy.

use kurbo::{Affine, Line, Rect, Vec2};

use super::geometry::{X_AXIS, Y_AXIS};
use super::input::{LayoutItem, LayoutSettings};
use crate::geometry::{Length, Size};
use crate::manifest::print::{Flip, Layout, Margins, Marks, Pack, Paper, PrintSettings};

/// Most home printers can print this close to the edge of the paper.
pub(crate) const DEFAULT_MARGIN: Length = Length::from_mm(5.0);
pub(crate) const MIN_PRINT_AREA_SIDE: Length = Length::from_mm(10.0);
/// The distance from the pieces to the crease of a folded sheet.
const GUTTER: f64 = 3.0;
/// The length to which a crop mark may be shortened where space is short.
pub(crate) const MIN_CROP_MARK_LENGTH: f64 = 1.5;
/// The distance from a Silhouette's registration marks to the edges of the paper.
pub(crate) const REGISTRATION_INSET: f64 = 10.0;
/// The side length of the square that its sensor needs blank at each mark.
pub(crate) const REGISTRATION_ZONE_SIZE: f64 = 20.0;
/// The margin that clears those squares by 1 mm.
pub(crate) const REGISTRATION_MARGIN: f64 = REGISTRATION_INSET + REGISTRATION_ZONE_SIZE + 1.0;

/// The resolved print settings for one paper size.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PaperSettings {
    pub size: Size,
    pub margin: Margins,
    /// Also the minimum margin of duplex pieces, so that their backs stay on the page.
    pub back_offset: Vec2,
    pub gap: Length,
    pub layout: Layout,
    pub flip: Flip,
    pub marks: Marks,
    pub mark_gap: Length,
    pub pack: Pack,
    /// Whether each board gets a page of its own size.
    pub fits_page_to_board: bool,
    /// Whether each sheet holds one piece of a set of pages, which is not cut out.
    pub is_full_page: bool,
}

/// One choice of the area that the fronts occupy on a sheet.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct PrintArea {
    /// Contains every front.
    pub trim_bounds: Rect,
    /// Contains their bleed.
    pub bleed_bounds: Rect,
    pub crease: Option<Line>,
}

impl PrintArea {
    pub(crate) fn get_size(&self) -> Size {
        Size::from_mm(
            self.trim_bounds.width().max(0.0),
            self.trim_bounds.height().max(0.0),
        )
    }
}

impl PaperSettings {
    pub(crate) fn new(settings: &LayoutSettings) -> Self {
        let print = &settings.print;
        let paper = print.paper.unwrap_or_default();
        Self {
            size: if let Paper::Sheet(size) = paper {
                size
            } else {
                Paper::A4
            },
            margin: print.margin.unwrap_or(DEFAULT_MARGIN.into()),
            back_offset: settings.back_offset,
            gap: print.gap.unwrap_or_default(),
            layout: print.layout.unwrap_or_default(),
            flip: print.flip.unwrap_or_default(),
            marks: print.marks.unwrap_or_default(),
            mark_gap: print.mark_gap.unwrap_or_default(),
            pack: print.pack.unwrap_or_default(),
            fits_page_to_board: paper == Paper::Fit,
            is_full_page: false,
        }
    }

    /// Returns the settings for the sheets of a set of pages.
    pub(crate) fn to_full_page(self) -> Self {
        Self {
            gap: Length::ZERO,
            marks: Marks::None,
            is_full_page: true,
            ..self
        }
    }

    /// Returns the settings for the smallest page that holds `board` with its bleed and marks.
    pub(crate) fn fit_to_board(self, board: &LayoutItem) -> Self {
        let min_margin = if self.marks == Marks::Silhouette {
            REGISTRATION_MARGIN
        } else {
            8.0
        };
        let margin = self.margin.get_widest().max(Length::from_mm(min_margin));
        let mark_clearance = Length::from_mm(self.get_mark_clearance());
        let border = board.get_effective_bleed().max(mark_clearance);
        let size = board.outline.size.add_margin(margin + border);
        // A driver may rotate a landscape page among portrait ones either way, which could invert its back.
        let must_rotate =
            self.get_back_layout(board) == Some(Layout::Duplex) && size.width > size.height;
        Self {
            size: if must_rotate {
                size.to_transposed()
            } else {
                size
            },
            margin: margin.into(),
            ..self
        }
    }

    /// Returns the layout of the backs of `item`, or `None` if it has no back.
    pub(crate) fn get_back_layout(&self, item: &LayoutItem) -> Option<Layout> {
        item.has_back.then(|| item.layout.unwrap_or(self.layout))
    }

    /// Whether the pieces are cut along printed marks.
    pub(crate) fn has_cut_marks(&self) -> bool {
        !matches!(self.marks, Marks::None | Marks::Silhouette)
    }

    /// Returns the space that a crop mark needs beside its piece, or 0 if it may start right at the piece.
    pub(crate) fn get_mark_clearance(&self) -> f64 {
        let has_crop_marks = matches!(self.marks, Marks::Corners | Marks::Lines);
        if has_crop_marks && self.mark_gap > Length::ZERO {
            self.mark_gap.to_mm() + MIN_CROP_MARK_LENGTH
        } else {
            0.0
        }
    }

    /// Like [`Self::get_back_layout`], but a page, or a board that exceeds half a sheet, gets its backs on separate sheets.
    pub(crate) fn resolve_back_layout(&self, item: &LayoutItem) -> Option<Layout> {
        match self.get_back_layout(item) {
            Some(Layout::Fold) if item.is_page() => Some(Layout::Single),
            Some(Layout::Fold)
                if item.is_board() && !self.can_fit(item.outline.size, Some(Layout::Fold)) =>
            {
                Some(Layout::Single)
            }
            back_layout => back_layout,
        }
    }

    /// Returns the alternative print areas of a sheet with `back_layout`.
    pub(crate) fn list_print_areas(&self, back_layout: Option<Layout>) -> Vec<PrintArea> {
        let page = self.size.to_rect();
        let printable_bounds = self.margin.inset_page(page);
        let inset_page = |x: f64, y: f64| shrink_rect(page, x, y).intersect(printable_bounds);
        let alternatives = match self.marks {
            // The registration zones are in the corners, so one pair of wide margins clears them.
            Marks::Silhouette => vec![
                inset_page(REGISTRATION_INSET, REGISTRATION_MARGIN),
                inset_page(REGISTRATION_MARGIN, REGISTRATION_INSET),
            ],
            _ if back_layout == Some(Layout::Duplex) => {
                vec![inset_page(
                    self.back_offset.x.abs(),
                    self.back_offset.y.abs(),
                )]
            }
            _ => vec![printable_bounds],
        };
        let back_axes: &[Option<Vec2>] = match back_layout {
            None => &[None],
            Some(Layout::Duplex) => &[Some(self.get_duplex_axis())],
            Some(Layout::Single) => &[Some(Y_AXIS)],
            Some(Layout::Fold) => &[Some(Y_AXIS), Some(X_AXIS)],
        };
        let mut areas = Vec::new();
        for bounds in alternatives {
            for back_axis in back_axes {
                let area = self.create_print_area(bounds, *back_axis);
                areas.push(match back_axis {
                    Some(axis) if back_layout == Some(Layout::Fold) => fold_area(area, *axis, self),
                    _ => area,
                });
            }
        }
        areas
    }

    /// Returns the part of `bounds` whose reflection in `back_axis`, where the backs go, is inside the margins too.
    fn create_print_area(&self, bounds: Rect, back_axis: Option<Vec2>) -> PrintArea {
        let mut back_margins = self.margin;
        if back_axis == Some(Y_AXIS) {
            std::mem::swap(&mut back_margins.left, &mut back_margins.right);
        } else if back_axis == Some(X_AXIS) {
            std::mem::swap(&mut back_margins.top, &mut back_margins.bottom);
        }
        let bleed_bounds = bounds.intersect(back_margins.inset_page(self.size.to_rect()));
        let mark_clearance = self.get_mark_clearance();
        PrintArea {
            trim_bounds: shrink_rect(bleed_bounds, mark_clearance, mark_clearance),
            bleed_bounds,
            crease: None,
        }
    }

    /// Whether a piece of `size` fits on one sheet, upright or rotated.
    pub(crate) fn can_fit(&self, size: Size, back_layout: Option<Layout>) -> bool {
        let areas = self.list_print_areas(back_layout);
        areas.iter().any(|area| {
            size.fits_in(area.get_size()) || size.to_transposed().fits_in(area.get_size())
        })
    }

    /// Maps a point on the front page to the point behind it on the back page.
    pub(crate) fn get_duplex_transform(&self) -> Affine {
        self.create_reflection(self.get_duplex_axis())
    }

    fn get_duplex_axis(&self) -> Vec2 {
        let is_portrait = self.size.width <= self.size.height;
        let is_axis_vertical = is_portrait == (self.flip == Flip::Long);
        if is_axis_vertical { Y_AXIS } else { X_AXIS }
    }

    /// Returns the reflection in the line through the page's centre in the direction `axis`.
    pub(crate) fn create_reflection(&self, axis: Vec2) -> Affine {
        Affine::reflect(self.size.to_rect().center(), axis)
    }
}

/// Returns the size of a piece of a set of pages: the paper within its margins, on the front and on the back.
pub(crate) fn compute_page_size(print: PrintSettings) -> Size {
    let settings = LayoutSettings {
        print,
        ..LayoutSettings::default()
    };
    let paper = PaperSettings::new(&settings).to_full_page();
    let areas = [Layout::Duplex, Layout::Single].map(|layout| paper.list_print_areas(Some(layout)));
    let bounds = areas.iter().flatten().map(|area| area.trim_bounds);
    let bounds = bounds.fold(paper.size.to_rect(), |common, bounds| {
        common.intersect(bounds)
    });
    // Margins that leave less are reported when the sheets are laid out.
    let min_side = MIN_PRINT_AREA_SIDE.to_mm();
    Size::from_mm(bounds.width().max(min_side), bounds.height().max(min_side))
}

/// Insets each side of `rect`, at most to its centre.
fn shrink_rect(rect: Rect, x: f64, y: f64) -> Rect {
    rect.inflate(-x.min(rect.width() / 2.0), -y.min(rect.height() / 2.0))
}

/// Returns the left or top half of `area`, with a crease along `axis` through the page's centre.
fn fold_area(mut area: PrintArea, axis: Vec2, paper: &PaperSettings) -> PrintArea {
    let page = paper.size.to_rect();
    let center = page.center();
    let gutter = GUTTER.max(paper.get_mark_clearance());
    if axis == Y_AXIS {
        area.trim_bounds.x1 = center.x - gutter;
        area.bleed_bounds.x1 = center.x;
        area.crease = Some(Line::new((center.x, 0.0), (center.x, page.y1)));
    } else {
        area.trim_bounds.y1 = center.y - gutter;
        area.bleed_bounds.y1 = center.y;
        area.crease = Some(Line::new((0.0, center.y), (page.x1, center.y)));
    }
    area
}

/// Returns a name such as `A4` or `Letter`, or else the dimensions.
pub(crate) fn format_paper_size(size: Size) -> String {
    let is_equal = |other: Size| other.fits_in(size) && size.fits_in(other);
    match Paper::NAMED_SIZES
        .iter()
        .find(|(_, named_size)| is_equal(*named_size) || is_equal(named_size.to_transposed()))
    {
        Some((name, _)) => name[..1].to_uppercase() + &name[1..],
        None => size.to_string(),
    }
}
