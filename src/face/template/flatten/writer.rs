//! Serializes a flattened document: its own elements, and then the copies that its clones need.

use std::path::Path;
use std::sync::Arc;

use roxmltree::{Document, Node};

use super::copies::{CopyQueue, CopyRequest, LinkedSvg, format_copy_id};
use super::properties::{ElementProperties, InheritedContext};
use crate::diagnostics::{Code, Diagnostic, Report, Result, Source};
use crate::face::built_in::is_bare_name;
use crate::face::svg::{
    Cascade, IdMap, SVG_NAMESPACE, collect_ids, get_external_target, get_href_id, get_name,
    is_definition, parse_url_id,
};
use crate::face::template::annotations;
use crate::input::Files;
use crate::limits;
use crate::strings::escape_xml;

/// Loads the file at a path that is relative to a directory.
type FileLoader<'a> = &'a mut dyn FnMut(&str, &Path) -> Result<Arc<dyn LinkedSvg>>;

/// A parsed file and its indexes.
struct FileScope<'a> {
    file_index: usize,
    /// `None` for the document that is being flattened.
    file: Option<&'a dyn LinkedSvg>,
    directory: &'a Path,
    root: Node<'a, 'a>,
    cascade: Cascade<'a>,
    ids: IdMap<'a, 'a>,
    has_variables: bool,
}

impl<'a> FileScope<'a> {
    fn new(document: &'a Document<'a>, directory: &'a Path) -> Self {
        Self {
            file_index: 0,
            file: None,
            directory,
            root: document.root_element(),
            cascade: Cascade::new(document),
            ids: collect_ids(document),
            has_variables: document.input_text().contains("var("),
        }
    }
}

/// The copy that is being written.
#[derive(Clone, Copy)]
struct ActiveCopy<'a> {
    index: usize,
    root: Node<'a, 'a>,
    request: &'a CopyRequest,
}

struct Flattener<'a> {
    source: &'a Arc<Source>,
    load_file: FileLoader<'a>,
    /// The file with index 1 is first. Each has a flag that tells whether it has `var()`.
    files: Vec<(Arc<dyn LinkedSvg>, bool)>,
    copies: CopyQueue,
    /// The number of bytes that variables may still expand to.
    remaining_bytes: usize,
    output: String,
    report: &'a mut Report,
}

/// `document` was made from `source`, and its links are relative to `directory`.
pub(crate) fn flatten_document<'a>(
    document: &Document,
    source: &'a Arc<Source>,
    directory: &Path,
    load_file: FileLoader<'a>,
    report: &'a mut Report,
) -> Result<String> {
    let mut flattener = Flattener {
        source,
        load_file,
        files: Vec::new(),
        copies: CopyQueue::default(),
        remaining_bytes: limits::MAX_TEXT_BYTES,
        output: String::with_capacity(document.input_text().len()),
        report,
    };
    let scope = FileScope::new(document, directory);
    flattener.write_element(scope.root, &scope, None, InheritedContext::default())?;
    flattener
        .output
        .truncate(flattener.output.len() - "</svg>".len());
    flattener.output += "<defs>";
    flattener.write_copies(&scope)?;
    while let Some(file_index) = flattener.copies.find_pending_file() {
        let file = flattener.files[file_index - 1].0.clone();
        let linked = crate::svg::parse_svg(file.get_markup(), file.get_source())?;
        flattener.write_copies(&FileScope {
            file_index,
            file: Some(&*file),
            ..FileScope::new(&linked, file.get_directory())
        })?;
    }
    Ok(flattener.output + "</defs></svg>")
}

impl Flattener<'_> {
    fn write_copies(&mut self, scope: &FileScope) -> Result<()> {
        while let Some((index, request)) = self.copies.take_request(scope.file_index) {
            let span = self.source.get_line_span(request.line);
            if request.depth > limits::MAX_NESTING_DEPTH {
                let error = limits::create_limit_error(
                    "clones refer to one another in a cycle or in too long a chain",
                    limits::MAX_NESTING_DEPTH,
                );
                return Err(error.set_default_span(&span));
            }
            let whole_file = request.id.is_empty().then_some(&scope.root);
            let Some(&root) = whole_file.or(scope.ids.get(request.id.as_str())) else {
                let source = scope.file.map_or(self.source, LinkedSvg::get_source);
                let message = format!(
                    "`{}` has no element with the id `{}`",
                    source.path.display(),
                    request.id
                );
                let mut known_ids: Vec<_> = scope.ids.keys().collect();
                known_ids.sort_unstable();
                let error =
                    Diagnostic::new(Code::InvalidSvg, message).suggest_name(&request.id, known_ids);
                self.report.push(error.set_default_span(&span));
                continue;
            };
            let mut context = InheritedContext::default();
            let ancestors: Vec<_> = root.ancestors().skip(1).filter(Node::is_element).collect();
            for ancestor in ancestors.into_iter().rev() {
                ElementProperties::compute_for_element(
                    ancestor,
                    &scope.cascade,
                    &mut context,
                    &mut self.remaining_bytes,
                );
            }
            if let Some(inherited) = &request.inherited {
                context.variables = inherited.clone();
            }
            let copy = ActiveCopy {
                index,
                root,
                request: &request,
            };
            self.write_element(root, scope, Some(copy), context)?;
        }
        Ok(())
    }

    fn write_element<'a>(
        &mut self,
        node: Node<'a, 'a>,
        scope: &FileScope<'a>,
        copy: Option<ActiveCopy>,
        mut context: InheritedContext,
    ) -> Result<()> {
        let name = get_name(node);
        if name == "style"
            || node
                .tag_name()
                .namespace()
                .is_some_and(|namespace| namespace != SVG_NAMESPACE)
        {
            return Ok(());
        }
        context.is_prototype |= is_prototype(node) && copy.is_none_or(|copy| copy.root != node);
        let mut properties = ElementProperties::compute_for_element(
            node,
            &scope.cascade,
            &mut context,
            &mut self.remaining_bytes,
        );
        if self.remaining_bytes == 0
            || copy.is_some() && self.output.len() > 2 * limits::MAX_TEXT_BYTES
        {
            let error = limits::create_limit_error(
                "this drawing's variables or clones expand too far",
                format!("{} MB", limits::MAX_TEXT_BYTES >> 20),
            );
            return Err(error.set_default_span(&self.source.get_line_span(1)));
        }
        if let Some(copy) = copy {
            self.relocate_properties(node, &mut properties, scope, copy);
        } else if node == scope.root {
            properties.attributes.insert("xmlns", SVG_NAMESPACE.into());
        }
        if name == "use" {
            let href = self.redirect_clone(node, scope, copy, &context);
            properties.attributes.shift_remove("href");
            properties
                .attributes
                .extend(href.map(|href| ("href", href)));
        }
        self.write_start_tag(name, properties);
        for child in node.children() {
            if child.is_element() {
                self.write_element(child, scope, copy, context.clone())?;
            } else if child.is_text() {
                self.output += &escape_xml(child.text().unwrap_or_default());
            }
        }
        self.output.extend(["</", name, ">"]);
        Ok(())
    }

    fn write_start_tag(&mut self, name: &str, mut properties: ElementProperties) {
        if !properties.declarations.is_empty() {
            properties
                .attributes
                .insert("style", properties.format_style());
        }
        self.output.extend(["<", name]);
        for (name, value) in &properties.attributes {
            self.output
                .extend([" ", name, "=\"", &escape_xml(value), "\""]);
        }
        self.output.push('>');
    }

    /// Returns the `href` of `clone`. Its target is copied if it is in another file or may inherit variables.
    fn redirect_clone(
        &mut self,
        clone: Node,
        scope: &FileScope,
        copy: Option<ActiveCopy>,
        context: &InheritedContext,
    ) -> Option<String> {
        // Only the copies of a prototype are drawn.
        if context.is_prototype && scope.has_variables {
            return get_href_id(clone)
                .filter(|_| scope.file.is_none())
                .map(|id| format!("#{id}"));
        }
        let own_line = annotations::get_line(clone).filter(|_| scope.file.is_none());
        let line = own_line.or(copy.map(|copy| copy.request.line)).unwrap_or(1);
        let mut file_index = scope.file_index;
        let mut has_variables = scope.has_variables;
        let id = if let Some((path, id)) = get_external_target(clone) {
            let span = self.source.get_line_span(line).narrow_to("href");
            let file = (self.load_file)(&path, scope.directory)
                .map_err(|error| error.set_default_span(&span));
            let file = self.report.record_error(file)?;
            file_index = self.register_file(file);
            has_variables = self.files[file_index - 1].1;
            id
        } else {
            let id = get_href_id(clone)?;
            if scope.file.is_none() && !(has_variables && scope.ids.contains_key(id)) {
                return Some(format!("#{id}"));
            }
            id
        };
        let copy_id = self.copies.add_request(CopyRequest {
            file_index,
            id: id.to_owned(),
            inherited: has_variables.then(|| context.variables.clone()),
            line,
            depth: copy.map_or(0, |copy| copy.request.depth + 1),
        });
        Some(format!("#{copy_id}"))
    }

    /// Returns the index of `file`.
    fn register_file(&mut self, file: Arc<dyn LinkedSvg>) -> usize {
        let position = self
            .files
            .iter()
            .position(|(known, _)| Arc::ptr_eq(known, &file));
        1 + position.unwrap_or_else(|| {
            let has_variables = file.get_markup().contains("var(");
            self.files.push((file, has_variables));
            self.files.len() - 1
        })
    }

    /// Gives the copy of `node` an id of its own, and makes its references and links valid in the output.
    fn relocate_properties(
        &mut self,
        node: Node,
        properties: &mut ElementProperties,
        scope: &FileScope,
        copy: ActiveCopy,
    ) {
        for value in properties
            .attributes
            .values_mut()
            .chain(properties.declarations.values_mut())
        {
            if value.contains("url(") {
                let relocate_url = |part: &str| match (part.split_once("url("), parse_url_id(part))
                {
                    (Some((prefix, _)), Some(id)) => {
                        format!("{prefix}url(#{})", self.relocate_id(id, scope, copy))
                    }
                    _ => part.to_owned(),
                };
                *value = value.split_inclusive(')').map(relocate_url).collect();
            }
        }
        let attributes = &mut properties.attributes;
        if let Some(id) = get_href_id(node).filter(|_| get_name(node) != "use") {
            attributes.insert("href", format!("#{}", self.relocate_id(id, scope, copy)));
        }
        let id = if node == copy.root {
            Some(copy.request.id.as_str())
        } else {
            node.attribute("id")
        };
        attributes.extend(id.map(|id| ("id", format_copy_id(copy.index, id))));
        let Some(file) = scope.file else {
            return;
        };
        if let Some(line) = attributes.get_mut(annotations::LINE) {
            *line = copy.request.line.to_string();
        }
        if let Some(link) = annotations::get_link_index(node).and_then(|index| file.get_link(index))
        {
            attributes.shift_remove(annotations::LINK);
            attributes.insert("href", resolve_link(link, scope.directory));
        }
    }

    /// The id in the output of what `id` means inside `copy`.
    fn relocate_id(&mut self, id: &str, scope: &FileScope, copy: ActiveCopy) -> String {
        let Some(target) = scope.ids.get(id) else {
            return id.to_owned();
        };
        if copy.root.range().contains(&target.range().start) {
            format_copy_id(copy.index, id)
        } else if scope.file.is_none() {
            id.to_owned()
        } else {
            self.copies.add_request(CopyRequest {
                id: id.to_owned(),
                inherited: None,
                depth: copy.request.depth + 1,
                ..copy.request.clone()
            })
        }
    }
}

/// Whether `node` is drawn only through clones.
fn is_prototype(node: Node) -> bool {
    let name = get_name(node);
    let is_in_defs = node
        .parent_element()
        .is_some_and(|parent| get_name(parent) == "defs");
    name == "symbol" || is_in_defs && !is_definition(node) && !name.ends_with("Gradient")
}

/// Makes the `link` of an image, which is relative to `directory`, relative to the game.
fn resolve_link(link: &str, directory: &Path) -> String {
    if is_bare_name(link)
        || ["data:", "http://", "https://"]
            .iter()
            .any(|scheme| link.starts_with(scheme))
    {
        return link.to_owned();
    }
    Files::join_typed_path(directory, link)
        .to_string_lossy()
        .into_owned()
}
