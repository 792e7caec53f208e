//! Parses SVG within the limits on nesting and expansion.

use std::sync::Arc;

use crate::diagnostics::{Code, Diagnostic, Result, Source};
use crate::limits;

/// Parses `text`, whose lines are those of `source`, unless it would nest or expand past the limits.
pub(crate) fn parse_svg<'a>(
    text: &'a str,
    source: &Arc<Source>,
) -> Result<roxmltree::Document<'a>> {
    check_nesting_depth(text)
        .and_then(|()| check_entity_expansion(text))
        .map_err(|error| error.set_default_span(&source.get_line_span(1)))?;
    let options = roxmltree::ParsingOptions {
        allow_dtd: true,
        ..Default::default()
    };
    let document = roxmltree::Document::parse_with_options(text, options).map_err(|error| {
        let message = error
            .to_string()
            .replace(&format!(" at {}", error.pos()), "");
        Diagnostic::new(
            Code::Template,
            format!("this is not well-formed SVG: {message}"),
        )
        .set_default_span(&source.get_line_span(error.pos().row as usize))
        .add_hint("look for a tag or quote left open, and write a plain & as &amp;")
    })?;
    if document.root_element().tag_name().name() != "svg" {
        return Err(
            Diagnostic::new(Code::Template, "this is not an SVG drawing")
                .set_default_span(&source.get_line_span(1)),
        );
    }
    Ok(document)
}

/// The parser recurses, so depth is counted before it runs.
fn check_nesting_depth(text: &str) -> Result<()> {
    if memchr::memchr_iter(b'<', text.as_bytes()).count() <= limits::MAX_NESTING_DEPTH {
        return Ok(());
    }
    let mut depth = 0_usize;
    let mut rest = text;
    while let Some(start) = memchr::memchr(b'<', rest.as_bytes()) {
        let tag = &rest[start + 1..];
        // Comments, CDATA and processing instructions may hold `<` that opens nothing.
        let skipped = [("!--", "-->"), ("![CDATA[", "]]>"), ("?", "?>")]
            .into_iter()
            .find_map(|(start, end)| tag.strip_prefix(start)?.split_once(end));
        rest = skipped.map_or(tag, |(_, after)| after);
        let tag = &tag[..memchr::memchr(b'<', tag.as_bytes()).unwrap_or(tag.len())];
        let end = find_tag_end(tag.as_bytes());
        if tag.starts_with('/') {
            depth = depth.saturating_sub(1);
        } else if !tag.starts_with(['!', '?']) && !end.is_some_and(|end| tag[..end].ends_with('/'))
        {
            depth += 1;
        }
        if depth > limits::MAX_NESTING_DEPTH {
            return Err(limits::create_limit_error(
                "this drawing is nested too deeply",
                format!("{} levels", limits::MAX_NESTING_DEPTH),
            ));
        }
    }
    Ok(())
}

/// The offset of the first `>` in `tag` that is outside quotes.
fn find_tag_end(tag: &[u8]) -> Option<usize> {
    let mut offset = 0;
    loop {
        offset += memchr::memchr3(b'>', b'"', b'\'', &tag[offset..])?;
        if tag[offset] == b'>' {
            return Some(offset);
        }
        offset += memchr::memchr(tag[offset], &tag[offset + 1..])? + 2;
    }
}

/// Illustrator's entities are short names and styles. Ones that refer to others multiply.
fn check_entity_expansion(text: &str) -> Result<()> {
    let values = text.split("<!ENTITY").skip(1).filter_map(|entity| {
        let quoted = &entity[entity.find(['"', '\''])?..];
        quoted[1..].split(&quoted[..1]).next()
    });
    let get_expanded_size = |value: &str| {
        if value.contains(['&', '<']) {
            limits::MAX_TEXT_BYTES
        } else {
            value.len()
        }
    };
    match values.map(get_expanded_size).max() {
        Some(max_size)
            if max_size.saturating_mul(text.matches('&').count()) >= limits::MAX_TEXT_BYTES =>
        {
            let limit = format!(
                "{} MB, from entities of plain text",
                limits::MAX_TEXT_BYTES >> 20
            );
            Err(limits::create_limit_error(
                "this drawing's entities could expand too far",
                limit,
            ))
        }
        _ => Ok(()),
    }
}

/// A drawing's shapes alone: no text is laid out and no file is opened.
pub(crate) fn parse_shapes(document: &roxmltree::Document) -> Result<usvg::Tree> {
    let image_href = usvg::ImageHrefResolver {
        resolve_data: Box::new(|_, _, _, _| None),
        resolve_string: Box::new(|_, _, _| None),
    };
    let resolvers = usvg::Resolvers {
        image_href,
        ..Default::default()
    };
    usvg::Tree::from_xmltree(document, &usvg::Options::default(), &resolvers)
        .map_err(convert_usvg_error)
}

pub(crate) fn convert_usvg_error(error: usvg::Error) -> Diagnostic {
    match error {
        usvg::Error::ElementsLimitReached
        | usvg::Error::ParsingFailed(roxmltree::Error::NodesLimitReached) => {
            limits::create_limit_error("this drawing expands too far", "a million elements")
        }
        error => Diagnostic::new(
            Code::Template,
            format!("this drawing cannot be used: {error}"),
        )
        .add_hint("give its <svg> tag a viewBox, and check that a drawing program opens it"),
    }
}
