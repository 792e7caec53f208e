//! Finds the attributes in markup that may be a fragment, which an XML parser would reject.

use std::ops::Range;

use crate::face::template::tags::get_attribute_name;

pub(super) struct Attribute<'a> {
    /// With its prefix.
    pub name: &'a str,
    pub value_range: Range<usize>,
}

pub(super) fn list_attributes(markup: &str) -> Vec<Attribute<'_>> {
    let find_from = |offset: usize, characters: &[char]| {
        markup[offset..]
            .find(characters)
            .map(|index| offset + index)
    };
    let mut attributes = Vec::new();
    let mut offset = 0;
    while let Some(tag_start) = find_from(offset, &['<']) {
        offset = tag_start + 1;
        if let Some(length) = measure_unparsed_section(&markup[tag_start..]) {
            offset = tag_start + length;
            continue;
        }
        while let Some(quote_start) = find_from(offset, &['"', '\'', '>'])
            && let quote @ ('"' | '\'') = char::from(markup.as_bytes()[quote_start])
            && let Some(value_end) = find_from(quote_start + 1, &[quote])
        {
            attributes.push(Attribute {
                name: get_attribute_name(&markup[offset..quote_start]),
                value_range: quote_start + 1..value_end,
            });
            offset = value_end + 1;
        }
    }
    attributes
}

/// The length of the comment or CDATA section that `text` starts with.
fn measure_unparsed_section(text: &str) -> Option<usize> {
    let (_, end) = [("<!--", "-->"), ("<![CDATA[", "]]>")]
        .into_iter()
        .find(|(start, _)| text.starts_with(start))?;
    Some(text.find(end).unwrap_or(text.len()))
}
