//! What the manifest will say of each imported set, and its text.

use std::collections::BTreeMap;
use std::fmt::Write;

use toml::Value;

use crate::diagnostics::{Code, sanitize_line};
use crate::manifest::table::Table;

/// Something that the import decided, to be shown to the designer.
#[derive(Clone, Debug)]
pub(crate) enum ImportChoice {
    SkippedTab {
        tab_name: String,
        reason: &'static str,
    },
    Setting {
        set_key: String,
        key: String,
        value: String,
        reason: String,
    },
}

struct Setting {
    key: String,
    value: Value,
    reason: String,
}

pub(crate) struct SetPlan {
    pub key: String,
    title: Option<String>,
    pub tab_name: Option<String>,
    size: &'static str,
    pub front: &'static str,
    settings: Vec<Setting>,
    defaults: Vec<Setting>,
    /// The new name and its reason, by grid column.
    renamed_columns: BTreeMap<usize, (String, String)>,
}

impl SetPlan {
    pub(crate) fn new(key: String, title: Option<String>, size: &'static str) -> Self {
        Self {
            key,
            title,
            tab_name: None,
            size,
            front: "card",
            settings: Vec::new(),
            defaults: Vec::new(),
            renamed_columns: BTreeMap::new(),
        }
    }

    pub(crate) fn set(&mut self, key: &str, value: impl Into<Value>, reason: impl Into<String>) {
        self.settings.retain(|setting| setting.key != key);
        self.settings.push(Setting {
            key: key.into(),
            value: value.into(),
            reason: reason.into(),
        });
    }

    pub(crate) fn has_setting(&self, key: &str) -> bool {
        self.settings.iter().any(|setting| setting.key == key)
    }

    pub(crate) fn set_default(&mut self, field: &str, template: String, reason: String) {
        self.defaults.push(Setting {
            key: field.into(),
            value: template.into(),
            reason,
        });
    }

    pub(crate) fn rename_column(&mut self, index: usize, name: String, reason: String) {
        self.renamed_columns.insert(index, (name, reason));
    }

    pub(crate) fn get_new_name(&self, index: usize) -> Option<&str> {
        self.renamed_columns
            .get(&index)
            .map(|(name, _)| name.as_str())
    }

    /// Writes the renamed columns as the `columns` key, in which an empty name keeps the header's.
    pub(crate) fn finish_columns(&mut self, table: &Table) {
        let first_index = table.columns.first().map_or(0, |column| column.index);
        let Some(last_index) = self.renamed_columns.keys().next_back().copied() else {
            return;
        };
        let get_name = |index: usize| match self.renamed_columns.get(&index) {
            Some((name, _)) => name.clone(),
            None => table
                .columns
                .iter()
                .find(|column| column.index == index)
                .map(|column| column.header.clone())
                .unwrap_or_default(),
        };
        let names: Vec<String> = (first_index..=last_index).map(get_name).collect();
        let mut reasons: Vec<&str> = self
            .renamed_columns
            .values()
            .map(|(_, reason)| reason.as_str())
            .collect();
        reasons.dedup();
        self.set("columns", names, reasons.join("; "));
    }

    pub(crate) fn allow(&mut self, code: Code, reason: &str) {
        match self
            .settings
            .iter_mut()
            .find(|setting| setting.key == "allow")
        {
            Some(Setting {
                value: Value::Array(codes),
                reason: reasons,
                ..
            }) => {
                codes.push(code.get_name().into());
                *reasons += &format!("; {reason}");
            }
            _ => self.set("allow", vec![code.get_name()], reason),
        }
    }

    pub(crate) fn enlarge(&mut self, size: &'static str) {
        self.set(
            "size",
            size,
            format!("some text does not fit a {} card", self.size),
        );
        self.size = size;
    }

    pub(crate) fn list_choices(&self) -> impl Iterator<Item = ImportChoice> {
        let settings = self.settings.iter().map(|setting| ("", setting));
        settings
            .chain(self.defaults.iter().map(|setting| ("defaults.", setting)))
            .map(|(prefix, setting)| ImportChoice::Setting {
                set_key: self.key.clone(),
                key: format!("{prefix}{}", setting.key),
                value: setting.value.to_string(),
                reason: setting.reason.clone(),
            })
    }

    /// The general advice is written for the first set only.
    fn write_toml(&self, text: &mut String, data: &str, is_first: bool) -> std::fmt::Result {
        let format_advice = |advice: &str| {
            if is_first {
                format!("# {advice}\n")
            } else {
                String::new()
            }
        };
        let is_bare = self
            .key
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || c == '-');
        let key = if is_bare {
            self.key.clone()
        } else {
            quote(&self.key)
        };
        writeln!(text, "\n[cards.{key}]")?;
        if let Some(title) = &self.title {
            writeln!(text, "title = {}", quote(title))?;
        }
        *text += &format_advice("Each row is a card, and a column called Count gives its copies.");
        writeln!(text, "data = {}", quote(data))?;
        if let Some(tab_name) = &self.tab_name {
            writeln!(text, "sheet = {}", quote(tab_name))?;
        }
        if !self.has_setting("size") {
            *text += &format_advice(r#"Or "mini", "bridge", "tarot", ["70mm", "50mm"] and so on."#);
            writeln!(text, "size = {}", quote(self.size))?;
        }
        *text += &format_advice("`punchboard templates` lists the others.");
        writeln!(text, "front = {}", quote(self.front))?;
        if !self.has_setting("back") {
            *text += &format_advice("Take the # off the next line to print backs.");
            writeln!(text, "# back = \"back\"")?;
        }
        write_settings(text, &self.settings)?;
        writeln!(text)?;
        *text += &format_advice(
            "The card has a place for name, text, type, cost, art, icon and color, and lists the other",
        );
        *text += &format_advice(
            r#"columns. A line such as name = "{{ title }}" moves a column to one of those places."#,
        );
        writeln!(text, "[cards.{key}.defaults]")?;
        write_settings(text, &self.defaults)
    }
}

fn write_settings(text: &mut String, settings: &[Setting]) -> std::fmt::Result {
    settings
        .iter()
        .try_for_each(|Setting { key, value, reason }| {
            writeln!(
                text,
                "# Chosen because {}.\n{key} = {value}",
                sanitize_line(reason)
            )
        })
}

/// `text` as a TOML string.
pub(crate) fn quote(text: &str) -> String {
    Value::from(text).to_string()
}

pub(crate) fn format_manifest(
    game_name: &str,
    data: &str,
    plans: &[SetPlan],
    choices: &[ImportChoice],
) -> String {
    let mut text = format!("[game]\nname = {}\n", quote(game_name));
    for (index, plan) in plans.iter().enumerate() {
        plan.write_toml(&mut text, data, index == 0)
            .expect("writing to a String cannot fail");
    }
    for choice in choices {
        if let ImportChoice::SkippedTab { tab_name, reason } = choice {
            text += &format!(
                "\n# The tab {} has no set, because {reason}.\n",
                sanitize_line(&quote(tab_name))
            );
        }
    }
    text
}

/// Whether an expression can name `field`.
pub(crate) fn is_identifier(field: &str) -> bool {
    let is_keyword = matches!(
        field,
        "and" | "or" | "not" | "in" | "is" | "if" | "else" | "true" | "false" | "none" | "loop"
    );
    !is_keyword && field.starts_with(|c: char| c.is_alphabetic() || c == '_')
}
