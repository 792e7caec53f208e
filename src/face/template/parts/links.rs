//! Keeps a part's links pointing at the same files once it is inside a template in another directory.

use std::path::Path;

use super::attributes::list_attributes;
use crate::face::built_in::is_bare_name;
use crate::face::svg::apply_edits;
use crate::face::template::tags::has_token;
use crate::strings::escape_xml;

/// Makes each constant, relative `href` of `markup` start from `template_directory` and not from
/// `part_directory`. Both directories are absolute and normalized.
pub(super) fn rebase_links(
    markup: &str,
    part_directory: &Path,
    template_directory: &Path,
) -> String {
    let prefix = format_relative_url(template_directory, part_directory);
    let edits = list_attributes(markup)
        .into_iter()
        .filter(|attribute| {
            attribute.name.ends_with("href")
                && is_relative_path(&markup[attribute.value_range.clone()])
        })
        .map(|attribute| {
            let start = attribute.value_range.start;
            (start..start, prefix.clone())
        });
    apply_edits(markup, edits.collect())
}

/// An `href` with a placeholder starts from the game's directory, and a bare name is an icon.
fn is_relative_path(href: &str) -> bool {
    !(href.starts_with(['#', '/'])
        || href.contains(':')
        || has_token(href)
        || href.contains("%7B%7B")
        || is_bare_name(href))
}

/// The URL of the directory `target`, relative to the directory `base`, escaped for XML.
fn format_relative_url(base: &Path, target: &Path) -> String {
    let common_count = std::iter::zip(base, target)
        .take_while(|(left, right)| left == right)
        .count();
    let mut url = "../".repeat(base.iter().count() - common_count);
    for name in target.iter().skip(common_count) {
        url += &name
            .to_string_lossy()
            .replace('%', "%25")
            .replace('#', "%23");
        url.push('/');
    }
    escape_xml(&url).into_owned()
}
