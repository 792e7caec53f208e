//! SVG and DXF files for a cutting machine: the cuts and folds of a sheet's front page, in millimetres.
//!
//! A piece can move once it is cut free, so folds precede slits, and slits and holes precede outlines.

use std::collections::HashMap;
use std::fmt::Display;

use kurbo::{BezPath, ParamCurve, PathEl, PathSeg, Point};

use super::cut_shape::Cutout;
use super::geometry::{create_line_path, merge_lines, split_subpaths, to_microns};
use super::physical_sheet::Sheet;

/// The paths for one tool.
struct ToolLayer {
    name: &'static str,
    svg_color: &'static str,
    /// The same colour in the AutoCAD Color Index.
    dxf_color: u8,
    path: BezPath,
}

/// Returns the layers in machining order.
fn create_layers(sheet: &Sheet) -> [ToolLayer; 2] {
    let folds = sheet
        .crease
        .into_iter()
        .chain(sheet.cutouts.iter().flat_map(Cutout::get_folds));
    [
        ToolLayer {
            name: "fold",
            svg_color: "#0000ff",
            dxf_color: 5,
            path: create_line_path(merge_lines(folds)),
        },
        ToolLayer {
            name: "cut",
            svg_color: "#ff0000",
            dxf_color: 1,
            path: create_cut_path(&sheet.cutouts),
        },
    ]
}

/// Returns the slits and then the outlines. An edge that two pieces share occurs once.
fn create_cut_path(cutouts: &[Cutout]) -> BezPath {
    let mut lines = Vec::new();
    let mut curves = Vec::new();
    for cutout in cutouts {
        for segment in cutout.shape.cuts.segments() {
            match cutout.transform * segment {
                PathSeg::Line(line) => lines.push(line),
                curve => curves.push(curve),
            }
        }
    }
    let segments = merge_lines(lines)
        .into_iter()
        .map(PathSeg::Line)
        .chain(curves)
        .collect();
    let mut path = create_line_path(cutouts.iter().flat_map(Cutout::get_slits));
    path.extend(join_segments(segments));
    path
}

/// Joins `segments` end to end, so that the blade lifts less often. Subpaths are sorted by the size of
/// their bounds, so that a hole precedes the outline around it.
fn join_segments(segments: Vec<PathSeg>) -> BezPath {
    let to_key = |point: Point| (to_microns(point.x), to_microns(point.y));
    let mut indices_by_endpoint: HashMap<_, Vec<usize>> = HashMap::new();
    for (index, segment) in segments.iter().enumerate() {
        for endpoint in [segment.start(), segment.end()] {
            indices_by_endpoint
                .entry(to_key(endpoint))
                .or_default()
                .push(index);
        }
    }
    let mut unused_segments: Vec<Option<PathSeg>> = segments.into_iter().map(Some).collect();
    let mut subpaths = Vec::new();
    for first_index in 0..unused_segments.len() {
        let Some(first) = unused_segments[first_index].take() else {
            continue;
        };
        let start_key = to_key(first.start());
        let mut end_key = to_key(first.end());
        let mut subpath =
            BezPath::from_vec(vec![PathEl::MoveTo(first.start()), first.as_path_el()]);
        while end_key != start_key
            && let Some(next) = indices_by_endpoint[&end_key]
                .iter()
                .find_map(|index| unused_segments[*index].take())
        {
            let next = if to_key(next.start()) == end_key {
                next
            } else {
                next.reverse()
            };
            subpath.push(next.as_path_el());
            end_key = to_key(next.end());
        }
        if end_key == start_key {
            subpath.close_path();
        }
        subpaths.push(subpath);
    }
    subpaths.sort_by_cached_key(|subpath| {
        let bounds = subpath.control_box();
        to_microns(bounds.width() + bounds.height())
    });
    subpaths.into_iter().flatten().collect()
}

fn round_coordinate(millimetres: f64) -> f64 {
    // Adding zero converts -0 to 0.
    (millimetres * 1000.0).round() / 1000.0 + 0.0
}

fn round_element(element: &PathEl) -> PathEl {
    let round_point =
        |point: Point| Point::new(round_coordinate(point.x), round_coordinate(point.y));
    match *element {
        PathEl::MoveTo(end) => PathEl::MoveTo(round_point(end)),
        PathEl::LineTo(end) => PathEl::LineTo(round_point(end)),
        PathEl::QuadTo(control, end) => PathEl::QuadTo(round_point(control), round_point(end)),
        PathEl::CurveTo(first, second, end) => {
            PathEl::CurveTo(round_point(first), round_point(second), round_point(end))
        }
        PathEl::ClosePath => PathEl::ClosePath,
    }
}

/// Returns an SVG of the page's size, with hairlines in the layers `fold` (blue) and `cut` (red).
pub(crate) fn format_cut_svg(sheet: &Sheet) -> String {
    let width = round_coordinate(sheet.front.size.width.to_mm());
    let height = round_coordinate(sheet.front.size.height.to_mm());
    let mut svg = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" xmlns:inkscape=\"http://www.inkscape.org/namespaces/inkscape\" \
         width=\"{width}mm\" height=\"{height}mm\" viewBox=\"0 0 {width} {height}\">\n"
    );
    for ToolLayer {
        name,
        svg_color,
        path,
        ..
    } in create_layers(sheet)
    {
        if path.is_empty() {
            continue;
        }
        svg += &format!(
            "<g id=\"{name}\" inkscape:groupmode=\"layer\" inkscape:label=\"{name}\" fill=\"none\" \
             stroke=\"{svg_color}\" stroke-width=\"0.025\">\n"
        );
        for subpath in split_subpaths(&path) {
            let rounded_subpath: BezPath = subpath.iter().map(round_element).collect();
            svg += &format!("<path d=\"{}\"/>\n", rounded_subpath.to_svg());
        }
        svg += "</g>\n";
    }
    svg + "</svg>\n"
}

/// Returns polylines in DXF R12, the oldest common version, with the origin at the page's bottom left.
pub(crate) fn format_cut_dxf(sheet: &Sheet) -> String {
    let page = sheet.front.size.to_rect();
    let layers = create_layers(sheet);
    let mut dxf = String::new();
    // A DXF file is a sequence of groups, each a numeric code and a value on separate lines.
    let mut write_groups = |groups: &[(u16, &dyn Display)]| {
        dxf.extend(
            groups
                .iter()
                .map(|(code, value)| format!("{code}\n{value}\n")),
        );
    };
    write_groups(&[(0, &"SECTION"), (2, &"HEADER")]);
    write_groups(&[(9, &"$ACADVER"), (1, &"AC1009")]);
    write_groups(&[(9, &"$INSUNITS"), (70, &4)]);
    write_groups(&[(9, &"$LIMMIN"), (10, &0), (20, &0)]);
    write_groups(&[
        (9, &"$LIMMAX"),
        (10, &round_coordinate(page.x1)),
        (20, &round_coordinate(page.y1)),
    ]);
    write_groups(&[(0, &"ENDSEC"), (0, &"SECTION"), (2, &"TABLES")]);
    write_groups(&[(0, &"TABLE"), (2, &"LAYER"), (70, &layers.len())]);
    for layer in &layers {
        write_groups(&[
            (0, &"LAYER"),
            (2, &layer.name),
            (70, &0),
            (62, &layer.dxf_color),
            (6, &"CONTINUOUS"),
        ]);
    }
    write_groups(&[
        (0, &"ENDTAB"),
        (0, &"ENDSEC"),
        (0, &"SECTION"),
        (2, &"ENTITIES"),
    ]);
    for ToolLayer { name, path, .. } in &layers {
        for subpath in split_subpaths(path) {
            let mut vertices = Vec::new();
            kurbo::flatten(subpath.iter().copied(), 0.01, |element| {
                vertices.extend(element.end_point())
            });
            let is_closed = subpath.last() == Some(&PathEl::ClosePath);
            // The last vertex of a closed subpath repeats the first.
            if is_closed {
                vertices.pop();
            }
            write_groups(&[
                (0, &"POLYLINE"),
                (8, name),
                (66, &1),
                (10, &0),
                (20, &0),
                (70, &u8::from(is_closed)),
            ]);
            for vertex in vertices {
                let x = round_coordinate(vertex.x);
                let y = round_coordinate(page.y1 - vertex.y);
                write_groups(&[(0, &"VERTEX"), (8, name), (10, &x), (20, &y)]);
            }
            write_groups(&[(0, &"SEQEND"), (8, name)]);
        }
    }
    write_groups(&[(0, &"ENDSEC"), (0, &"EOF")]);
    dxf
}
