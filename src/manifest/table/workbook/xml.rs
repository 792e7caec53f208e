//! Streams the large XML parts of a workbook, and queries the small ones. Namespaces are ignored.

use std::borrow::Cow;
use std::io::BufRead;
use std::ops::ControlFlow;
use std::path::Path;

use quick_xml::events::{BytesStart, Event};
use roxmltree::Node;

use super::archive::create_read_error;
use crate::diagnostics::Result;

pub(crate) enum XmlEvent<'a> {
    /// The local name, and the element.
    Start(&'a str, &'a BytesStart<'a>),
    End(&'a str),
    Text(&'a str),
}

/// Calls `handle` with each event until it breaks. An empty element gives a start and an end.
pub(crate) fn stream_events(
    input: impl BufRead,
    path: &Path,
    mut handle: impl FnMut(XmlEvent) -> Result<ControlFlow<()>>,
) -> Result<()> {
    let mut reader = quick_xml::Reader::from_reader(input);
    reader.config_mut().expand_empty_elements = true;
    let mut buffer = Vec::new();
    let mut depth = 0_usize;
    loop {
        buffer.clear();
        let flow = match reader
            .read_event_into(&mut buffer)
            .map_err(|error| create_read_error(path, error))?
        {
            Event::Start(element) => {
                depth += 1;
                handle(XmlEvent::Start(element.local_name().as_ref(), &element))?
            }
            Event::End(element) => {
                depth = depth.saturating_sub(1);
                handle(XmlEvent::End(element.local_name().as_ref()))?
            }
            Event::Text(text) => handle(XmlEvent::Text(&text.xml10_content()))?,
            Event::CData(text) => handle(XmlEvent::Text(&text.xml10_content()))?,
            Event::GeneralRef(name) => {
                let entity = format!("&{};", name.xml10_content());
                let text = quick_xml::escape::unescape(&entity)
                    .map_err(|error| create_read_error(path, error))?;
                handle(XmlEvent::Text(&text))?
            }
            Event::Eof if depth > 0 => return Err(create_read_error(path, "it is truncated")),
            Event::Eof => return Ok(()),
            _ => ControlFlow::Continue(()),
        };
        if flow.is_break() {
            return Ok(());
        }
    }
}

/// The local name and the unescaped value of each attribute.
pub(crate) fn iter_attributes<'a>(
    element: &'a BytesStart,
) -> impl Iterator<Item = (&'a str, Cow<'a, str>)> {
    let mut attributes = element.attributes();
    attributes.with_checks(false);
    attributes.flatten().filter_map(|attribute| {
        let value = attribute
            .normalized_value(quick_xml::XmlVersion::Implicit1_0)
            .ok()?;
        Some((attribute.key.local_name().into_inner(), value))
    })
}

pub(crate) fn get_attribute<'a>(element: &'a BytesStart, name: &str) -> Option<Cow<'a, str>> {
    iter_attributes(element)
        .find(|(key, _)| *key == name)
        .map(|(_, value)| value)
}

pub(crate) fn is_true(value: &str) -> bool {
    matches!(value, "1" | "true")
}

pub(crate) fn find_elements<'a, 'input>(
    node: Node<'a, 'input>,
    name: &str,
) -> impl Iterator<Item = Node<'a, 'input>> {
    node.descendants()
        .filter(move |node| node.tag_name().name() == name)
}

pub(crate) fn get_node_attribute<'a>(node: Node<'a, '_>, name: &str) -> Option<&'a str> {
    node.attributes()
        .find(|attribute| attribute.name() == name)
        .map(|attribute| attribute.value())
}

pub(crate) fn parse_node_attribute<T: std::str::FromStr>(node: Node, name: &str) -> Option<T> {
    get_node_attribute(node, name)?.trim().parse().ok()
}
