//! Reads each part, and splices it into the file that names it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexSet;

use super::document::{PartMarkup, get_units_per_mm, is_document};
use super::links::rebase_links;
use super::names::NameRegistry;
use super::statement::{PartAction, PartStatement, list_defined_names, parse_statement};
use crate::diagnostics::{Code, Diagnostic, LineOrigin, Result, Source, SourceSpan};
use crate::face::hash::StableHasher;
use crate::face::template::tags::{TOKEN_END, TOKEN_START, Tag, TagPosition, TagTable, has_token};
use crate::input::Files;
use crate::{limits, svg};

/// A template and all its parts, as one document.
pub(crate) struct ExpandedTemplate {
    /// Maps each line of `text` to its own file.
    pub source: Arc<Source>,
    /// With a token for each of `tags`.
    pub text: String,
    pub tags: TagTable,
    /// A stable hash of the template, and of the path and content of each part.
    pub source_hash: u64,
}

/// Returns `None` if the template in `source`, whose links start from `directory`, has no parts.
pub(crate) fn expand_parts(
    source: &Arc<Source>,
    directory: &Path,
    files: &Files,
) -> Result<Option<ExpandedTemplate>> {
    if !source.text.contains("include") && !source.text.contains("import") {
        return Ok(None);
    }
    let mut tags = TagTable::default();
    let text = tags.extract_tags(source)?;
    if tags.iter().all(|tag| parse_statement(tag).is_none()) {
        return Ok(None);
    }
    let text = text.trim_start_matches([' ', '\t']);
    let units_per_mm = get_units_per_mm(svg::parse_svg(text, source)?.root_element());
    let mut expander = Expander {
        files,
        template_directory: get_absolute_path(files, directory),
        tags,
        open_paths: Vec::new(),
        hasher: StableHasher::default(),
        part_count: 0,
        byte_count: source.text.len(),
    };
    let expanded = expander.expand_file(source, &PartMarkup::from_text(text, units_per_mm))?;
    Ok(Some(ExpandedTemplate {
        source: Source::from_line_origins(source, expanded.line_origins),
        text: expanded.text,
        tags: expander.tags,
        source_hash: expander.hasher.finish(),
    }))
}

/// Markup whose lines come from several files.
#[derive(Default)]
struct MappedText {
    text: String,
    line_origins: Vec<LineOrigin>,
    line_break_count: usize,
}

impl MappedText {
    /// Records that the current line is `source_line` of `source`.
    fn set_origin(&mut self, source: &Arc<Source>, source_line: usize) {
        self.line_origins.push(LineOrigin {
            line: self.line_break_count + 1,
            source: source.clone(),
            source_line,
        });
    }

    fn push_text(&mut self, text: &str) {
        self.text += text;
        self.line_break_count += count_line_breaks(text);
    }

    fn push_part(&mut self, part: MappedText) {
        for origin in part.line_origins {
            self.line_origins.push(LineOrigin {
                line: self.line_break_count + origin.line,
                ..origin
            });
        }
        self.push_text(&part.text);
    }
}

/// The markup before and after a part. Each has one line break, so that no line belongs to two files.
struct Wrapper {
    prefix: String,
    suffix: String,
}

struct Expander<'a> {
    files: &'a Files,
    template_directory: PathBuf,
    tags: TagTable,
    /// The display paths of the files that are being expanded, outermost first.
    open_paths: Vec<PathBuf>,
    hasher: StableHasher,
    /// A file counts each time that it is included, here and in `byte_count`.
    part_count: usize,
    byte_count: usize,
}

impl Expander<'_> {
    fn expand_file(&mut self, source: &Arc<Source>, markup: &PartMarkup) -> Result<MappedText> {
        self.hasher.write_bytes_hash(source.text.as_bytes());
        self.open_paths.push(source.path.clone());
        let mut names = NameRegistry::from_markup(&markup.text);
        let mut output = MappedText::default();
        let mut source_line = markup.first_line;
        let mut is_in_text = false;
        output.set_origin(source, source_line);
        for segment in markup.text.split_inclusive(TOKEN_END) {
            source_line += count_line_breaks(segment);
            is_in_text = ends_in_text_element(segment).unwrap_or(is_in_text);
            let tag = self.tags.find_tags(segment).next().cloned();
            let statement = tag.as_ref().and_then(parse_statement).transpose()?;
            let Some((tag, statement)) = tag.zip(statement) else {
                output.push_text(segment);
                continue;
            };
            output.push_text(segment.split(TOKEN_START).next().unwrap_or_default());
            let first_tag_index = self.tags.iter().len();
            let mut part = self
                .expand_part(&tag, &statement, is_in_text, markup.units_per_mm)
                .map_err(|error| error.set_default_span(&tag.span))?;
            part.text = names.add_part(&part.text, &format!("-part{}", self.create_part_id()));
            let wrapper = self.create_wrapper(&tag, &statement, &part, first_tag_index)?;
            output.push_text(&wrapper.prefix);
            output.push_part(part);
            output.push_text(&wrapper.suffix);
            output.set_origin(source, source_line);
        }
        self.open_paths.pop();
        Ok(output)
    }

    /// A number that differs for each part of the template, and that only depends on the parts before it.
    fn create_part_id(&self) -> String {
        format!("{}_{}", self.part_count, self.open_paths.len())
    }

    fn expand_part(
        &mut self,
        tag: &Tag,
        statement: &PartStatement,
        is_in_text: bool,
        units_per_mm: f64,
    ) -> Result<MappedText> {
        let path = Files::join_typed_path(Path::new(""), &statement.path);
        let source = self.read_part(&path)?;
        let text = self.tags.extract_part_tags(&source, tag.position)?;
        let is_document = is_document(&text);
        let needs_group = is_document || !matches!(statement.action, PartAction::Include);
        let mut markup = match tag.position {
            TagPosition::StartTag => return Err(create_position_error("a start tag")),
            TagPosition::StyleSheet if needs_group => {
                return Err(create_position_error("a <style>"));
            }
            TagPosition::StyleSheet => PartMarkup::from_text(&text, units_per_mm),
            _ if is_in_text && needs_group => return Err(create_position_error("a <text>")),
            _ if is_document => PartMarkup::from_document(&text, &source, units_per_mm)?,
            _ => PartMarkup::from_fragment(&text, &source, units_per_mm)?,
        };
        let directory = get_absolute_path(self.files, path.parent().unwrap_or(&path));
        markup.text = rebase_links(&markup.text, &directory, &self.template_directory);
        self.hasher.write_path(&path);
        self.expand_file(&source, &markup)
    }

    /// Reads the file at `path`, unless that closes a cycle or passes a limit.
    fn read_part(&mut self, path: &Path) -> Result<Arc<Source>> {
        let source = self.files.read_text(path).map_err(|error| {
            error
                .require_file()
                .add_hint("the path of a part starts from the game's directory")
        })?;
        if let Some(index) = self.open_paths.iter().position(|open| *open == source.path) {
            let cycle = self.open_paths[index..].iter().chain([&source.path]);
            let names: Vec<_> = cycle.map(|path| format!("`{}`", path.display())).collect();
            let message = format!(
                "parts include one another in a cycle: {}",
                names.join(" → ")
            );
            return Err(Diagnostic::new(Code::Template, message)
                .add_hint("move what these files share into a part of its own"));
        }
        self.part_count += 1;
        self.byte_count += source.text.len();
        if self.open_paths.len() > limits::MAX_LINK_DEPTH
            || self.part_count > limits::MAX_TEMPLATE_PARTS
            || self.byte_count > limits::MAX_TEXT_BYTES
        {
            let limit = format!(
                "{} parts, {} levels and {} MB",
                limits::MAX_TEMPLATE_PARTS,
                limits::MAX_LINK_DEPTH,
                limits::MAX_TEXT_BYTES >> 20
            );
            return Err(limits::create_limit_error(
                "this template includes too much",
                limit,
            ));
        }
        Ok(source)
    }

    /// Gives `part` a scope of its own, and exports the names that `statement` imports. The part's tags
    /// start at `first_tag_index`.
    fn create_wrapper(
        &mut self,
        tag: &Tag,
        statement: &PartStatement,
        part: &MappedText,
        first_tag_index: usize,
    ) -> Result<Wrapper> {
        // Without a token in it, the style sheet can be applied once for all pieces.
        if tag.position == TagPosition::StyleSheet && !has_token(&part.text) {
            return Ok(Wrapper {
                prefix: "\n".into(),
                suffix: "\n".into(),
            });
        }
        let left_trim = if tag.text.starts_with("{%-") { "-" } else { "" };
        let right_trim = if tag.text.ends_with("-%}") { "-" } else { "" };
        // A block that the part leaves open is an error at the end of its scope.
        let end_span = part
            .line_origins
            .first()
            .map_or(tag.span.clone(), |origin| {
                let source = &origin.source;
                source.get_line_span(source.text.trim_end().lines().count())
            });
        let scope_start = self.add_line_break_tag(format!("{{%{left_trim} with %}}"), &tag.span);
        let scope_end = self.add_line_break_tag(format!("{{% endwith {right_trim}%}}"), &end_span);
        let module_name = match &statement.action {
            PartAction::Include => {
                return Ok(Wrapper {
                    prefix: scope_start,
                    suffix: scope_end,
                });
            }
            PartAction::ImportModule { module_name } => module_name.clone(),
            PartAction::ImportNames(_) => format!("_part{}", self.create_part_id()),
        };
        let part_tags = self.tags.iter().skip(first_tag_index);
        let exported_names: IndexSet<String> = part_tags
            .flat_map(list_defined_names)
            .map(str::to_owned)
            .collect();
        let mut add_assignment = |target: &str, value: &str| {
            let code = format!("{{% set {target} = {value} %}}");
            self.tags.add_tag(code, tag.span.clone())
        };
        // A symbol is not drawn, but the macros can refer to the definitions in it.
        let prefix = add_assignment(&module_name, "namespace()") + &scope_start + "<symbol>";
        let mut suffix = "</symbol>".to_owned();
        for name in &exported_names {
            suffix += &add_assignment(&format!("{module_name}.{name}"), name);
        }
        suffix += &scope_end;
        let PartAction::ImportNames(imported_names) = &statement.action else {
            return Ok(Wrapper { prefix, suffix });
        };
        for imported in imported_names {
            let name = &imported.name;
            if !exported_names.contains(name) {
                let message = format!("`{}` defines no `{name}`", statement.path);
                return Err(Diagnostic::new(Code::UnknownName, message)
                    .set_default_span(&tag.span)
                    .suggest_name(name, &exported_names));
            }
            suffix += &add_assignment(&imported.alias, &format!("{module_name}.{name}"));
        }
        Ok(Wrapper { prefix, suffix })
    }

    /// Returns a token with a line break inside it, where the line break prints nothing.
    fn add_line_break_tag(&mut self, code: String, span: &SourceSpan) -> String {
        let token = self.tags.add_tag(code, span.clone());
        token.replace(TOKEN_END, &format!("\n{TOKEN_END}"))
    }
}

fn get_absolute_path(files: &Files, path: &Path) -> PathBuf {
    Files::join_typed_path(files.get_game_directory(), &path.to_string_lossy())
}

fn count_line_breaks(text: &str) -> usize {
    text.matches('\n').count()
}

/// Whether a `<text>` is open at the end of `markup`. Returns `None` if it neither opens nor closes one.
fn ends_in_text_element(markup: &str) -> Option<bool> {
    let start = markup.rfind("<text");
    let end = markup.rfind("</text>");
    if start <= end {
        return end.map(|_| false);
    }
    let start_tag = markup[start?..].split('>').next()?;
    Some(!start_tag.ends_with('/'))
}

fn create_position_error(position: &str) -> Diagnostic {
    Diagnostic::new(
        Code::Template,
        format!("this part cannot go inside {position}"),
    )
    .add_hint("put the tag between elements, with a text editor")
}
