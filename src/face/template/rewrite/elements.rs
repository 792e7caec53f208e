//! Walks a document: omits what cannot appear on the page, applies bindings and expands clones.

use std::sync::Arc;

use roxmltree::{Document, Node};

use super::editor_fixes::{is_flow_root_content, is_image_clone};
use super::predicates::{
    get_clone_target, get_cloned_text, has_parent_named, is_editor_data, is_non_rendering,
    is_shape, is_text_element,
};
use super::rewriter::{RewriteOptions, Rewriter, RewrittenDocument};
use crate::diagnostics::{Code, Diagnostic, Result, Source};
use crate::face::svg::{Declarations, get_href, get_name, is_definition, iter_text};
use crate::face::template::annotations;
use crate::face::template::label::{Binding, has_explicit_label};
use crate::face::template::label_layout::FLOW_KEYWORDS;
use crate::face::template::page::{check_art_on_page, is_element_off_page};
use crate::face::template::tags::{TagTable, has_token};
use crate::limits;
use crate::strings::escape_xml;

/// Which elements of a subtree are written.
#[derive(Clone, Copy, PartialEq)]
enum Retention {
    All,
    /// The subtree is not drawn, so only what other elements depend on matters.
    DependenciesOnly,
}

/// `document` has the line numbers of `source`, and a token for each of `tags`.
pub(crate) fn rewrite_document(
    document: &Document,
    source: &Arc<Source>,
    options: RewriteOptions,
    tags: &mut TagTable,
) -> Result<RewrittenDocument> {
    let mut rewriter = Rewriter::new(document, source, options, tags)?;
    if rewriter.has_labels && rewriter.object.is_none() {
        let error = check_art_on_page(document, &rewriter.cascade, &rewriter.ids)
            .map(|(node, error)| error.set_default_span(&rewriter.get_span(node)));
        rewriter.output.diagnostics.extend(error);
    }
    rewriter.visit_element(
        document.root_element(),
        &mut Binding::default(),
        Retention::All,
    )?;
    Ok(rewriter.output)
}

impl<'a, 'input> Rewriter<'a, 'input> {
    /// `inherited` holds the bindings of the ancestors. The first element that can show its content takes it.
    fn visit_element(
        &mut self,
        node: Node<'a, 'input>,
        inherited: &mut Binding,
        mut retention: Retention,
    ) -> Result<()> {
        if is_non_rendering(node) || is_editor_data(node) {
            return Ok(());
        }
        let declarations = self.cascade.get_declarations(node);
        let is_excluded = retention == Retention::All && self.is_excluded(node, &declarations);
        let is_undrawn = is_excluded
            || retention == Retention::DependenciesOnly
            || self.clone_depth == 0 && has_parent_named(node, "defs");
        if is_undrawn && !self.contains_dependency(node) {
            return Ok(());
        }
        if is_excluded {
            self.write_markup("<defs>");
            self.visit_element(node, &mut Binding::default(), Retention::DependenciesOnly)?;
            self.write_markup("</defs>");
            return Ok(());
        }
        if self.may_be_referenced(node) || get_name(node) == "style" {
            retention = Retention::All;
        }

        let mut binding = self.resolve_binding(node, &declarations, inherited);
        let has_placeholders = is_text_element(node) && iter_text(node).any(has_token)
            || get_href(node).is_some_and(has_token);
        let is_dynamic = has_placeholders
            || binding.content.is_some()
            || binding.fill.is_some()
            || binding.condition.is_some();
        // A spare object beside the page may name fields that no longer exist.
        if is_dynamic && !binding.has_geometry() && self.is_unused_off_page(node, &declarations) {
            return Ok(());
        }
        if has_placeholders {
            // Figma names a text's layer after its content, which is then no binding.
            binding.content = None;
        }
        let Some(condition) = binding.condition.take() else {
            return self.write_bound_element(node, &declarations, binding, retention);
        };
        let if_token = self.tokenize_code(&condition, node)?;
        self.write_markup(&if_token);
        self.write_bound_element(node, &declarations, binding, retention)?;
        let endif_token = self.tags.add_tag("{% endif %}".into(), self.get_span(node));
        self.write_markup(&endif_token);
        Ok(())
    }

    /// Whether `node` is hidden, or lies outside the object that is the page.
    fn is_excluded(&self, node: Node, declarations: &Declarations) -> bool {
        let Some(object) = self.object else {
            return declarations.is_display_none();
        };
        if object.node.ancestors().any(|ancestor| ancestor == node) {
            return false;
        }
        let is_outside_object = || {
            object
                .node
                .ancestors()
                .skip(1)
                .any(|ancestor| Some(ancestor) == node.parent())
        };
        declarations.is_display_none() || self.clone_depth == 0 && is_outside_object()
    }

    fn is_unused_off_page(&self, node: Node, declarations: &Declarations) -> bool {
        self.object.is_none()
            && self.clone_depth == 0
            && self.flow_depth == 0
            && !node
                .ancestors()
                .any(|ancestor| is_definition(ancestor) || self.is_statically_referenced(ancestor))
            && !self.contains_dependency(node)
            && is_element_off_page(node, declarations, &self.ids)
    }

    /// Combines the label of `node` with the `inherited` bindings.
    fn resolve_binding(
        &mut self,
        node: Node,
        declarations: &Declarations,
        inherited: &mut Binding,
    ) -> Binding {
        let has_label = self.has_labels
            && (has_explicit_label(node)
                || self.loop_depth <= 0 && node.parent_element().is_some());
        let mut own = if has_label {
            Binding::from_element(node)
        } else {
            Binding::default()
        };
        if node.parent_element().is_none() {
            // The page's label can bind only its `viewBox`, and an object that is the page has its own.
            own.attributes
                .retain(|(name, _)| *name == "viewBox" && self.object.is_none());
            return Binding {
                attributes: own.attributes,
                ..Binding::default()
            };
        }
        if let Some(error) = self.validate_label(node, &own) {
            let error = error.set_default_span(&self.get_span(node));
            self.output.diagnostics.push(error);
        }
        // A shape beside a text is that text's background.
        let has_text_sibling = || {
            node.parent()
                .is_some_and(|parent| self.text_parents.contains(&parent.id()))
        };
        let accepts_content = || {
            is_text_element(node)
                || matches!(get_name(node), "image" | "g")
                || is_image_clone(node, &self.ids)
                || is_shape(node) && !has_text_sibling()
        };
        let is_painted = |property| declarations.get_value(property) != Some("none");
        Binding {
            content: own
                .content
                .or_else(|| inherited.content.take_if(|_| accepts_content())),
            fill: own
                .fill
                .or_else(|| inherited.fill.clone().filter(|_| is_painted("fill"))),
            stroke: own
                .stroke
                .or_else(|| inherited.stroke.clone().filter(|_| is_painted("stroke"))),
            condition: own.condition,
            attributes: own.attributes,
            declarations: own.declarations,
            unrecognized: None,
        }
    }

    fn validate_label(&self, node: Node, label: &Binding) -> Option<Diagnostic> {
        let create_error = |message: &str| Diagnostic::new(Code::InvalidSvg, message);
        let has_attribute = |name| label.get_attribute(name).is_some() || node.has_attribute(name);
        let unrecognized = label.unrecognized.as_deref().unwrap_or_default();
        if let Some(keyword) = unrecognized.strip_prefix("flow:")
            && !is_text_element(node)
        {
            let message = format!("the label `{unrecognized}` means nothing");
            Some(create_error(&message).suggest_name(keyword.trim(), FLOW_KEYWORDS))
        } else if is_shape(node) && unrecognized.contains(':') {
            // Only shapes are checked, because Figma names texts and their groups after their content.
            let hint =
                "write `{{ art }}`, `fill: {{ color }}`, `stroke: {{ color }}` or `if: cost > 0`";
            Some(create_error(&format!("the label `{unrecognized}` binds nothing")).add_hint(hint))
        } else if has_attribute(annotations::FLOW) && get_name(node) != "g" {
            let error = create_error("only a group can be a flow");
            Some(error.add_hint("group the objects, and make the group the flow"))
        } else if self.flow_depth == 0
            && [annotations::LABELLED_BOX, annotations::BACKGROUND]
                .into_iter()
                .any(|name| label.get_attribute(name).is_some())
        {
            let error = create_error("this box or background is in no flow");
            Some(error.add_hint("label its group `flow: column` or `flow: row`"))
        } else {
            None
        }
    }

    fn write_bound_element(
        &mut self,
        node: Node<'a, 'input>,
        declarations: &Declarations,
        mut binding: Binding,
        retention: Retention,
    ) -> Result<()> {
        if let Some(href_code) = binding.content.take_if(|_| is_shape(node)) {
            // A flow moves the image and its shape as one child.
            let is_in_flow = self.flow_depth > 0;
            if is_in_flow {
                self.write_markup(&format!(r#"<g {}="">"#, annotations::IMAGE_FRAME));
            }
            self.write_image_in_shape(node, declarations, &binding, &href_code)?;
            binding.fill = Some("none".into());
            self.write_element(node, declarations, &mut binding, Retention::All)?;
            self.write_markup(if is_in_flow { "</g>" } else { "" });
            return Ok(());
        }
        // A clone cannot override the colours of its target, but a copy can.
        let is_recolored = binding.fill.is_some() || binding.stroke.is_some();
        let replaces_image = binding.content.is_some() && is_image_clone(node, &self.ids);
        let target = if is_recolored || replaces_image {
            get_clone_target(node, &self.ids)
        } else {
            get_cloned_text(node, &self.ids)
        };
        match target {
            Some(target) => self.expand_clone(node, target, declarations, &mut binding),
            None => self.write_element(node, declarations, &mut binding, retention),
        }
    }

    /// Writes a copy of `target` for `clone`, so that its text is styled, fitted and checked where it appears.
    fn expand_clone(
        &mut self,
        clone: Node<'a, 'input>,
        target: Node<'a, 'input>,
        declarations: &Declarations,
        binding: &mut Binding,
    ) -> Result<()> {
        if self.clone_depth == limits::MAX_LINK_DEPTH
            || self.output.markup.len() > limits::MAX_TEXT_BYTES
        {
            let limit = format!(
                "{} levels and {} MB",
                limits::MAX_LINK_DEPTH,
                limits::MAX_TEXT_BYTES >> 20
            );
            let error = limits::create_limit_error(
                "clones of text are nested too deeply or expand too far",
                limit,
            );
            return Err(error.set_default_span(&self.get_span(clone)));
        }
        let x = clone.attribute("x").unwrap_or("0");
        let y = clone.attribute("y").unwrap_or("0");
        self.write_markup("<g");
        self.write_attributes(clone, declarations, binding)?;
        self.write_markup("><g");
        self.write_attribute("transform", &format!("translate({x} {y})"));
        self.write_markup(">");
        self.clone_depth += 1;
        self.visit_element(target, binding, Retention::All)?;
        self.clone_depth -= 1;
        self.write_markup("</g></g>");
        Ok(())
    }

    fn write_element(
        &mut self,
        node: Node<'a, 'input>,
        declarations: &Declarations,
        binding: &mut Binding,
        retention: Retention,
    ) -> Result<()> {
        let name = match get_name(node) {
            "flowRoot" => "text",
            "flowPara" | "flowDiv" | "flowSpan" | "flowLine" => "tspan",
            "a" if node.ancestors().any(is_text_element) => "tspan",
            name => name,
        };
        self.output.markup.extend(["<", name]);
        self.write_attributes(node, declarations, binding)?;
        let has_attribute =
            |name| node.has_attribute(name) || binding.get_attribute(name).is_some();
        let is_flow = has_attribute(annotations::FLOW);
        let has_shrink_mode = has_attribute(annotations::SHRINK);
        if is_flow {
            self.write_flow_annotations(node, binding);
        }
        self.flow_depth += usize::from(is_flow);
        self.shrink_depth += usize::from(has_shrink_mode);
        if name == "text" && self.shrink_depth > 0 {
            self.write_attribute(
                annotations::TEXT_INDEX,
                &self.output.markup.len().to_string(),
            );
        }
        self.write_markup(">");
        let has_character_data = matches!(name, "text" | "tspan" | "textPath" | "style");
        // Bound content takes the position, and so the style, of the first characters.
        let replaces_text = has_character_data && binding.content.is_some();
        for child in node.children() {
            if let Some(text) = child.text().filter(|_| child.is_text()) {
                self.update_loop_depth(text);
                if replaces_text && !text.trim().is_empty() {
                    self.write_bound_text(node, binding)?;
                } else if has_character_data && is_flow_root_content(node) {
                    self.write_markup(&escape_xml(&text.replace('\n', " ")));
                } else if has_character_data || has_token(text) {
                    self.write_markup(&escape_xml(text));
                }
            } else if child.is_element() && replaces_text && !is_non_rendering(child) {
                let mut span_binding = Binding {
                    attributes: Vec::new(),
                    declarations: Vec::new(),
                    ..binding.clone()
                };
                let declarations = self.cascade.get_declarations(child);
                self.write_element(child, &declarations, &mut span_binding, Retention::All)?;
                binding.content = span_binding.content;
            } else if child.is_element() {
                self.visit_element(child, binding, retention)?;
            }
        }
        if name == "text" && replaces_text {
            self.write_bound_text(node, binding)?;
        }
        self.flow_depth -= usize::from(is_flow);
        self.shrink_depth -= usize::from(has_shrink_mode);
        self.output.markup.extend(["</", name, ">"]);
        Ok(())
    }

    fn update_loop_depth(&mut self, text: &str) {
        for tag in self.tags.find_tags(text) {
            let statement = tag.text.trim_start_matches(['{', '%', '-', '+', ' ']);
            self.loop_depth += isize::from(statement.starts_with("for "))
                - isize::from(statement.starts_with("endfor"));
        }
    }

    /// Writes the bound content on the first call, and nothing on later calls.
    fn write_bound_text(&mut self, node: Node, binding: &mut Binding) -> Result<()> {
        let code = binding.content.replace(String::new()).unwrap_or_default();
        let text = self.tokenize_code(&code, node)?;
        self.write_markup(&escape_xml(&text));
        Ok(())
    }
}
