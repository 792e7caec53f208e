//! `punchboard check --text-sizes`: lists the texts that shrank to fit, the smallest first.

use crate::diagnostics::sanitize_line;
use crate::face::TextSize;
use crate::project::Project;

struct ShrunkText<'a> {
    /// As `set/id`.
    piece_path: String,
    text: &'a TextSize,
}

fn list_shrunk_texts(project: &Project) -> Vec<ShrunkText<'_>> {
    let mut texts = Vec::new();
    for piece in &project.rendered_pieces {
        let sizes = piece.iter_all_faces().flat_map(|face| &face.text_sizes);
        let shrunk = sizes.filter(|text| text.size < text.full_size);
        texts.extend(shrunk.map(|text| ShrunkText {
            piece_path: format!("{}/{}", piece.set.key, piece.get_id()),
            text,
        }));
    }
    texts.sort_by(|a, b| a.text.size.to_pt().total_cmp(&b.text.size.to_pt()));
    texts
}

pub(super) fn format_table(project: &Project) -> String {
    let texts = list_shrunk_texts(project);
    let path_lengths = texts.iter().map(|row| row.piece_path.chars().count());
    let Some(path_width) = path_lengths.max() else {
        return "No text shrank.".into();
    };
    let format_row = |ShrunkText { piece_path, text }: &ShrunkText| {
        let remark = text.uniform_size.map_or("", |_| ", uniform");
        sanitize_line(&format!(
            "{piece_path:<path_width$}  {:>4.1} pt of {:>4.1} pt  {}{remark}",
            text.size.to_pt(),
            text.full_size.to_pt(),
            text.description
        ))
    };
    texts.iter().map(format_row).collect::<Vec<_>>().join("\n")
}

pub(super) fn list_json_records(project: &Project) -> Vec<serde_json::Value> {
    let round_size = |points: f64| (points * 100.0).round() / 100.0;
    let create_record = |ShrunkText { piece_path, text }| {
        serde_json::json!({
            "piece": piece_path,
            "text": text.description,
            "position": format!("{:?}", text.span),
            "size_pt": round_size(text.size.to_pt()),
            "full_size_pt": round_size(text.full_size.to_pt()),
            "is_uniform": text.uniform_size.is_some(),
        })
    };
    list_shrunk_texts(project)
        .into_iter()
        .map(create_record)
        .collect()
}
