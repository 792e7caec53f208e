//! Parses the CSS properties of a flow or of one of its items.

use kurbo::Size;
use svgtypes::LengthUnit;
use taffy::{
    AlignContent, AlignItems, Dimension, FlexDirection, FlexWrap, LengthPercentage,
    LengthPercentageAuto, Rect, Style,
};

use crate::diagnostics::{Code, Diagnostic, Result};
use crate::face::svg::parse_length;
use crate::geometry::Length;

/// The part of its drawn size that a growing graphic keeps, so that a long text cannot remove it.
const MIN_GROWING_SIZE_RATIO: f64 = 0.25;
const CSS_PIXEL: Length = Length::from_inches(1.0 / 96.0);

const DIRECTIONS: [(&str, FlowDirection); 2] = [
    ("column", FlowDirection::Column),
    ("row", FlowDirection::Row),
];
const WRAP_MODES: [(&str, FlexWrap); 3] = [
    ("wrap", FlexWrap::Wrap),
    ("nowrap", FlexWrap::NoWrap),
    ("wrap-reverse", FlexWrap::WrapReverse),
];
const ITEM_ALIGNMENTS: [(&str, AlignItems); 8] = [
    ("start", AlignItems::START),
    ("center", AlignItems::CENTER),
    ("end", AlignItems::END),
    ("stretch", AlignItems::STRETCH),
    ("baseline", AlignItems::BASELINE),
    ("flex-start", AlignItems::FLEX_START),
    ("flex-end", AlignItems::FLEX_END),
    ("normal", AlignItems::NORMAL),
];
const CONTENT_ALIGNMENTS: [(&str, AlignContent); 10] = [
    ("start", AlignContent::START),
    ("center", AlignContent::CENTER),
    ("end", AlignContent::END),
    ("space-between", AlignContent::SPACE_BETWEEN),
    ("space-around", AlignContent::SPACE_AROUND),
    ("space-evenly", AlignContent::SPACE_EVENLY),
    ("stretch", AlignContent::STRETCH),
    ("flex-start", AlignContent::FLEX_START),
    ("flex-end", AlignContent::FLEX_END),
    ("normal", AlignContent::NORMAL),
];

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum FlowDirection {
    Column,
    Row,
}

impl FlowDirection {
    pub(crate) fn parse_name(name: &str) -> Result<Self> {
        parse_keyword("data-flow", name.trim(), &DIRECTIONS)
    }
}

/// The sizes of an element's units, in the units of the outermost flow.
pub(crate) struct LengthUnits<'a> {
    pub user_unit: f64,
    /// Most elements have no length in ems, so it is computed on demand.
    pub get_font_size: &'a dyn Fn() -> f64,
    /// The length on paper of one unit of the outermost flow.
    pub paper_unit: Length,
}

#[derive(Clone, Default)]
pub(crate) struct FlowStyle(pub(super) Style);

impl FlowStyle {
    pub(crate) fn set_direction(&mut self, direction: FlowDirection) {
        self.0.flex_direction = match direction {
            FlowDirection::Column => FlexDirection::Column,
            FlowDirection::Row => FlexDirection::Row,
        };
    }

    pub(crate) fn is_row(&self) -> bool {
        self.0.flex_direction == FlexDirection::Row
    }

    pub(crate) fn copy_direction(&mut self, other: &Self) {
        self.0.flex_direction = other.0.flex_direction;
    }

    /// Applies one declaration. A property that does not affect flows is ignored.
    pub(crate) fn apply_declaration(
        &mut self,
        property: &str,
        text: &str,
        units: &LengthUnits,
    ) -> Result<()> {
        let style = &mut self.0;
        let text = text.trim();
        let value = PropertyValue {
            property,
            text,
            units,
        };
        match property {
            "justify-content" => {
                style.justify_content = parse_keyword(property, text, &CONTENT_ALIGNMENTS)?
            }
            "align-content" => {
                style.align_content = parse_keyword(property, text, &CONTENT_ALIGNMENTS)?
            }
            "align-items" => style.align_items = parse_keyword(property, text, &ITEM_ALIGNMENTS)?,
            "align-self" if text == "auto" => style.align_self = None,
            "align-self" => {
                style.align_self = Some(parse_keyword(property, text, &ITEM_ALIGNMENTS)?)
            }
            "flex-wrap" => style.flex_wrap = parse_keyword(property, text, &WRAP_MODES)?,
            "flex-grow" => style.flex_grow = value.parse_factor()?,
            "flex-shrink" => style.flex_shrink = value.parse_factor()?,
            "flex-basis" => style.flex_basis = value.parse_size()?.into(),
            "flex" => {
                style.flex_grow = value.parse_factor()?;
                style.flex_basis = Dimension::length(0.0);
            }
            "gap" => {
                let gaps = value.parse_sides(2, PropertyValue::parse_spacing)?;
                style.gap.height = gaps.top;
                style.gap.width = gaps.right;
            }
            "row-gap" => style.gap.height = value.parse_spacing()?,
            "column-gap" => style.gap.width = value.parse_spacing()?,
            "padding" => style.padding = value.parse_sides(4, PropertyValue::parse_spacing)?,
            "margin" => style.margin = value.parse_sides(4, PropertyValue::parse_margin)?,
            "width" => style.size.width = value.parse_size()?.into(),
            "height" => style.size.height = value.parse_size()?.into(),
            "min-width" => style.min_size.width = value.parse_size()?,
            "min-height" => style.min_size.height = value.parse_size()?,
            "max-width" => style.max_size.width = value.parse_size()?,
            "max-height" => style.max_size.height = value.parse_size()?,
            _ if let Some(side) = find_side(&mut style.padding, property, "padding-") => {
                *side = value.parse_spacing()?
            }
            _ if let Some(side) = find_side(&mut style.margin, property, "margin-") => {
                *side = value.parse_margin()?
            }
            _ => {}
        }
        Ok(())
    }

    /// Returns the style of an item of `parent` that was drawn at `drawn_size`. It keeps that size unless
    /// it grows or is told to stretch.
    pub(crate) fn with_drawn_size(&self, drawn_size: Size, parent: &Self) -> Self {
        let mut style = self.0.clone();
        let is_growing = style.flex_grow > 0.0;
        let is_stretched = match style.align_self {
            Some(alignment) => alignment == AlignItems::STRETCH,
            None => {
                is_growing
                    && [AlignItems::NORMAL, AlignItems::STRETCH].contains(&parent.0.align_items)
            }
        };
        let is_row = parent.is_row();
        let axes = [
            (
                is_row,
                drawn_size.width,
                &mut style.size.width,
                &mut style.min_size.width,
                style.max_size.width,
            ),
            (
                !is_row,
                drawn_size.height,
                &mut style.size.height,
                &mut style.min_size.height,
                style.max_size.height,
            ),
        ];
        for (is_main_axis, drawn_length, length, min_length, max_length) in axes {
            if !length.is_auto() || is_stretched && !is_main_axis {
                continue;
            }
            *length = Dimension::length(drawn_length as f32);
            if is_main_axis && min_length.is_auto() && max_length.is_auto() {
                let ratio = if is_growing {
                    MIN_GROWING_SIZE_RATIO
                } else {
                    1.0
                };
                *min_length = LengthPercentageAuto::length((drawn_length * ratio) as f32);
            }
        }
        Self(style)
    }

    /// Returns the style of an image of `parent` that has neither a width nor a height. It spans the flow,
    /// and keeps `aspect_ratio` unless it grows.
    pub(crate) fn with_aspect_ratio(&self, aspect_ratio: f64, parent: &Self) -> Self {
        let mut style = self.0.clone();
        if style.size.width.is_auto() && style.size.height.is_auto() {
            let cross_length = if parent.is_row() {
                &mut style.size.height
            } else {
                &mut style.size.width
            };
            *cross_length = Dimension::percent(1.0);
        }
        if style.flex_grow == 0.0 {
            style.aspect_ratio = Some(aspect_ratio as f32);
            style.flex_shrink = 0.0;
        }
        Self(style)
    }
}

#[derive(Clone, Copy)]
struct PropertyValue<'a> {
    property: &'a str,
    text: &'a str,
    units: &'a LengthUnits<'a>,
}

impl PropertyValue<'_> {
    fn create_error(self, expected: &str, hint: &str) -> Diagnostic {
        create_value_error(self.property, self.text, expected).add_hint(hint)
    }

    fn parse_factor(self) -> Result<f32> {
        let factor = self.text.parse::<f32>().ok();
        factor
            .filter(|factor| factor.is_finite() && *factor >= 0.0)
            .ok_or_else(|| self.create_error("a number of 0 or more", "write one such as 1"))
    }

    /// A length such as `2mm` is on paper, whatever the units of the page.
    fn parse_length(self, may_be_negative: bool) -> Result<LengthPercentage> {
        let hint = "write a number of user units, or a length such as 2mm, 0.5em or 10%";
        let create_error = || self.create_error("a length", hint);
        let length: svgtypes::Length = self.text.parse().map_err(|_| create_error())?;
        if length.number < 0.0 && !may_be_negative {
            return Err(self.create_error("a length of 0 or more", hint));
        }
        let units = self.units;
        let distance = match length.unit {
            LengthUnit::Percent => Some(length.number / 100.0),
            LengthUnit::None | LengthUnit::Px => Some(length.number * units.user_unit),
            LengthUnit::Em | LengthUnit::Ex => {
                parse_length(self.text, (units.get_font_size)(), 0.0)
            }
            _ => parse_length(self.text, 0.0, 0.0)
                .map(|pixels| pixels * (CSS_PIXEL / units.paper_unit)),
        };
        let distance = distance
            .map(|distance| distance as f32)
            .filter(|distance| distance.is_finite())
            .ok_or_else(create_error)?;
        Ok(if length.unit == LengthUnit::Percent {
            LengthPercentage::percent(distance)
        } else {
            LengthPercentage::length(distance)
        })
    }

    fn parse_spacing(self) -> Result<LengthPercentage> {
        self.parse_length(false)
    }

    fn parse_size(self) -> Result<LengthPercentageAuto> {
        match self.text {
            "auto" | "none" => Ok(LengthPercentageAuto::auto()),
            _ => Ok(self.parse_length(false)?.into()),
        }
    }

    fn parse_margin(self) -> Result<LengthPercentageAuto> {
        match self.text {
            "auto" => Ok(LengthPercentageAuto::auto()),
            _ => Ok(self.parse_length(true)?.into()),
        }
    }

    /// Parses up to `max_count` values, clockwise from the top.
    fn parse_sides<T: Copy>(
        self,
        max_count: usize,
        parse_side: fn(Self) -> Result<T>,
    ) -> Result<Rect<T>> {
        let words = self.text.split_whitespace();
        let sides = words
            .map(|text| parse_side(Self { text, ..self }))
            .collect::<Result<Vec<T>>>()?;
        if !(1..=max_count).contains(&sides.len()) {
            let expected = format!("1 to {max_count} lengths");
            return Err(self.create_error(&expected, "separate them with spaces, as in `1 2`"));
        }
        let top = sides[0];
        let right = *sides.get(1).unwrap_or(&top);
        Ok(Rect {
            top,
            right,
            bottom: *sides.get(2).unwrap_or(&top),
            left: *sides.get(3).unwrap_or(&right),
        })
    }
}

fn find_side<'a, T>(sides: &'a mut Rect<T>, property: &str, prefix: &str) -> Option<&'a mut T> {
    match property.strip_prefix(prefix)? {
        "top" => Some(&mut sides.top),
        "right" => Some(&mut sides.right),
        "bottom" => Some(&mut sides.bottom),
        "left" => Some(&mut sides.left),
        _ => None,
    }
}

fn parse_keyword<T: Copy>(property: &str, text: &str, keywords: &[(&str, T)]) -> Result<T> {
    let keyword = keywords
        .iter()
        .find(|(name, _)| name.eq_ignore_ascii_case(text));
    keyword.map(|(_, value)| *value).ok_or_else(|| {
        create_value_error(property, text, "one of its keywords")
            .suggest_name(text, keywords.iter().map(|(name, _)| name))
    })
}

fn create_value_error(property: &str, text: &str, expected: &str) -> Diagnostic {
    let text = &text[..text.floor_char_boundary(60)];
    let message = format!("`{property}` is `{text}`, but needs {expected}");
    Diagnostic::new(Code::InvalidSvg, message)
}
