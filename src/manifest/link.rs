//! Links to Google Sheets, and where a game keeps its copy of each. Nothing is fetched here.

use std::path::PathBuf;

use crate::diagnostics::{Code, Diagnostic, Result};

/// The directory of the copies, inside the game's.
const LINKED_DIRECTORY: &str = "linked";
const MAX_ID_LENGTH: usize = 200;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct SheetLink {
    id: String,
    /// The link is from "Publish to web", whose ids and export path differ.
    is_published: bool,
    /// One tab, as CSV. Without it the link stands for the workbook, which holds no such ids.
    tab_id: Option<u64>,
}

impl SheetLink {
    pub(crate) fn is_url(text: &str) -> bool {
        ["http://", "https://"].iter().any(|scheme| {
            text.trim()
                .get(..scheme.len())
                .is_some_and(|start| start.eq_ignore_ascii_case(scheme))
        })
    }

    /// Parses a sharing link. If `selects_tabs`, a `sheet` key overrides the link's own tab.
    ///
    /// # Errors
    /// `url` is not a link to Google Sheets.
    pub(crate) fn parse(url: &str, selects_tabs: bool) -> Result<Self> {
        let url = url.trim();
        let parse_parts = || {
            let path = url
                .split_once("://")?
                .1
                .strip_prefix("docs.google.com/spreadsheets/")?;
            let mut segments = path
                .split(['/', '?', '#'])
                .skip_while(|segment| *segment != "d")
                .skip(1)
                .peekable();
            let is_published = segments.next_if_eq(&"e").is_some();
            let is_id_character = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_');
            let id = segments.next().filter(|id| {
                (1..=MAX_ID_LENGTH).contains(&id.len()) && id.chars().all(is_id_character)
            })?;
            // The fragment follows the tab that was open, so the last mention counts.
            let tab_id = path
                .rsplit(['?', '#', '&'])
                .find_map(|parameter| parameter.strip_prefix("gid=")?.parse().ok());
            Some(Self {
                id: id.to_owned(),
                is_published,
                tab_id: tab_id.filter(|_| !selects_tabs),
            })
        };
        parse_parts().ok_or_else(|| {
            Diagnostic::new(Code::LinkedSheet, format!("`{url}` is not a link to Google Sheets, and nothing else is fetched"))
                .add_hint("use a link that starts with https://docs.google.com/spreadsheets/d/, or save the file in the game's directory")
        })
    }

    pub(crate) fn is_workbook(&self) -> bool {
        self.tab_id.is_none()
    }

    /// From the game's directory.
    pub(crate) fn get_copy_path(&self) -> PathBuf {
        let file_name = match self.tab_id {
            Some(tab_id) => format!("{}-{tab_id}.csv", self.id),
            None => format!("{}.xlsx", self.id),
        };
        PathBuf::from(LINKED_DIRECTORY).join(file_name)
    }

    /// The path and query that download it from `https://docs.google.com`.
    pub(crate) fn get_export_path(&self) -> String {
        let format = self
            .tab_id
            .map_or("xlsx".into(), |tab_id| format!("csv&gid={tab_id}"));
        match self.is_published {
            true => format!("/spreadsheets/d/e/{}/pub?output={format}", self.id),
            false => format!("/spreadsheets/d/{}/export?format={format}", self.id),
        }
    }
}
