//! Times `PrintRun::new` on 10,000 mixed pieces in 20 sets: `cargo bench --bench layout`.
//!
//! The game is loaded and rendered once, before the timed runs.

use std::time::Instant;

use punchboard::{Files, MemorySource, Options, PrintOptions, PrintRun, Project};

const SET_COUNT: usize = 20;
const PIECES_PER_SET: usize = 500;
const RUN_COUNT: usize = 9;
const TEMPLATE: &str = r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {{ width }} {{ height }}">
<rect x="-2" y="-2" width="{{ width + 4 }}" height="{{ height + 4 }}" fill="teal"/></svg>"#;

/// Sets grow with `set_index` and cycle through four shapes. Two in three have backs.
fn format_set(set_index: usize) -> String {
    let width = 15.0 + 3.5 * set_index as f64;
    let shape_keys = match set_index % 4 {
        0 => format!(
            "shape = 'rect'\ncorner = '3mm'\nsize = ['{width}mm', '{:.1}mm']",
            width * 1.4
        ),
        1 => format!("shape = 'circle'\nsize = '{width}mm'"),
        2 => format!("shape = 'hex'\nsize = '{width}mm'"),
        _ => format!("shape = 'rect'\nsize = '{width}mm'"),
    };
    let back_key = if set_index.is_multiple_of(3) {
        ""
    } else {
        "back = 'face.svg'"
    };
    format!(
        "[tiles.set{set_index}]\n{shape_keys}\nbleed = '2mm'\nfront = 'face.svg'\n{back_key}\n\
         each = {{ n = 'range({PIECES_PER_SET})' }}\n"
    )
}

fn main() {
    let sets: String = (0..SET_COUNT).map(format_set).collect();
    let source = MemorySource::default()
        .with_file("game.toml", format!("[game]\nname = 'Layout'\n{sets}"))
        .with_file("face.svg", TEMPLATE);
    let project = Project::open_files(Files::from_memory(source), &Options::default())
        .expect("the generated game is valid");
    let piece_count: usize = project.game().sets.iter().map(|set| set.total()).sum();

    let mut durations = Vec::new();
    let mut sheet_count = 0;
    for _ in 0..RUN_COUNT {
        let start = Instant::now();
        sheet_count = PrintRun::new(&project, &PrintOptions::default())
            .expect("every piece fits A4")
            .count_sheets();
        durations.push(start.elapsed());
    }
    durations.sort();
    println!(
        "{piece_count} pieces in {SET_COUNT} sets on {sheet_count} sheets: {:.0?}, the median of {RUN_COUNT} runs",
        durations[RUN_COUNT / 2]
    );
}
