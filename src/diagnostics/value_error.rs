//! An invalid value in a manifest or on the command line.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::code::Code;
use super::diagnostic::Diagnostic;

/// Why a text is not a valid length, paper or other setting.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ValueError {
    message: String,
    hint: String,
    is_past_limit: bool,
}

impl ValueError {
    pub(crate) fn new(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self {
            message: message.into(),
            hint: hint.into(),
            is_past_limit: false,
        }
    }

    pub(crate) fn past_limit(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self {
            is_past_limit: true,
            ..Self::new(message, hint)
        }
    }

    /// serde carries a custom error only as a string, so this encodes the fields as JSON.
    pub(crate) fn into_serde_error<E: serde::de::Error>(self) -> E {
        E::custom(serde_json::json!(self))
    }

    /// The inverse of [`into_serde_error`](Self::into_serde_error). `None` for one of serde's own messages.
    pub(crate) fn from_serde_message(message: &str) -> Option<Self> {
        serde_json::from_str(message).ok()
    }

    pub(crate) fn into_diagnostic(self) -> Diagnostic {
        let code = if self.is_past_limit {
            Code::Limit
        } else {
            Code::Manifest
        };
        Diagnostic::new(code, self.message).add_hint(self.hint)
    }
}

impl fmt::Display for ValueError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}; {}", self.message, self.hint)
    }
}

impl std::error::Error for ValueError {}
