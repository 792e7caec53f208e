//! Downloads a linked sheet. This is the only code that uses the network, and it reaches only Google Sheets.

use std::io::ErrorKind;
use std::sync::Arc;
use std::time::Duration;

use ureq::http::{Response, Uri};

use crate::diagnostics::{Code, Diagnostic};
use crate::limits;
use crate::manifest::SheetLink;
use crate::manifest::table::compute_content_hash;

const SHEETS_ORIGIN: &str = "https://docs.google.com";
const ORIGIN_VARIABLE: &str = "PUNCHBOARD_SHEETS_URL";
const MAX_REDIRECT_COUNT: usize = 5;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
const DOWNLOAD_TIMEOUT: Duration = Duration::from_secs(120);

#[derive(Debug)]
pub(crate) enum DownloadError {
    /// No connection was made. An earlier copy may be used.
    Unreachable(String),
    Private,
    NotFound,
    Truncated,
    Failed(String),
}

impl DownloadError {
    pub(crate) fn to_diagnostic(&self) -> Diagnostic {
        let (problem, hint) = match self {
            Self::Unreachable(cause) => (
                format!("cannot reach Google Sheets: {cause}"),
                "check the network connection, and try again",
            ),
            Self::Private => (
                "this sheet is private: Google asks to sign in".into(),
                "in Google Sheets, choose Share and set General access to “Anyone with the link”",
            ),
            Self::NotFound => (
                "Google Sheets has no such sheet or tab".into(),
                "copy the link again from the browser's address bar",
            ),
            Self::Truncated => (
                "the download of this sheet is incomplete".into(),
                "try again",
            ),
            Self::Failed(cause) => (
                format!("cannot download this sheet: {cause}"),
                "try again later",
            ),
        };
        Diagnostic::new(Code::LinkedSheet, problem).add_hint(hint)
    }
}

/// The sheet's bytes, once they are known to be a whole workbook or CSV file.
pub(crate) fn download_sheet(link: &SheetLink) -> Result<Vec<u8>, DownloadError> {
    let origin = std::env::var(ORIGIN_VARIABLE).unwrap_or_else(|_| SHEETS_ORIGIN.into());
    let origin = origin.trim_end_matches('/');
    let agent = create_agent();
    let mut url = format!("{origin}{}", link.get_export_path());
    for _ in 0..=MAX_REDIRECT_COUNT {
        let response = agent.get(&url).call().map_err(convert_request_error)?;
        let location = response
            .headers()
            .get("location")
            .and_then(|value| value.to_str().ok());
        match (response.status().as_u16(), location) {
            (200, _) => return read_body(response, link),
            (300..=399, Some(location)) => url = resolve_redirect(&url, location, origin)?,
            (401 | 403, _) => return Err(DownloadError::Private),
            (400 | 404 | 410, _) => return Err(DownloadError::NotFound),
            (status, _) => {
                return Err(DownloadError::Failed(format!(
                    "the reply has status {status}"
                )));
            }
        }
    }
    Err(DownloadError::Failed("it redirects too many times".into()))
}

fn create_agent() -> ureq::Agent {
    #[expect(
        deprecated,
        reason = "the alternative provider needs far longer to build"
    )]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let tls = ureq::tls::TlsConfig::builder()
        .unversioned_rustls_crypto_provider(provider)
        .build();
    let config = ureq::Agent::config_builder()
        .tls_config(tls)
        .http_status_as_error(false)
        // Each redirect is checked before it is followed.
        .max_redirects(0)
        .timeout_resolve(Some(CONNECT_TIMEOUT))
        .timeout_connect(Some(CONNECT_TIMEOUT))
        .timeout_global(Some(DOWNLOAD_TIMEOUT));
    config.build().into()
}

fn convert_request_error(error: ureq::Error) -> DownloadError {
    use ureq::Error::{ConnectProxyFailed, ConnectionFailed, HostNotFound, Io, Timeout};
    match &error {
        Io(cause) if cause.kind() == ErrorKind::UnexpectedEof => DownloadError::Truncated,
        Io(_) | Timeout(_) | HostNotFound | ConnectionFailed | ConnectProxyFailed(_) => {
            DownloadError::Unreachable(error.to_string())
        }
        _ => DownloadError::Failed(error.to_string()),
    }
}

/// The URL that `location` names, if it is on `origin` or on the hosts that Google serves exports from.
fn resolve_redirect(
    current_url: &str,
    location: &str,
    origin: &str,
) -> Result<String, DownloadError> {
    let parse_url = |url: &str| {
        url.parse::<Uri>()
            .map_err(|_| DownloadError::Failed("it redirects to an invalid address".into()))
    };
    let get_origin = |uri: &Uri| {
        format!(
            "{}://{}",
            uri.scheme_str().unwrap_or_default(),
            uri.authority().map_or("", |it| it.as_str())
        )
    };
    let url = if location.starts_with('/') {
        get_origin(&parse_url(current_url)?) + location
    } else {
        location.to_owned()
    };
    let uri = parse_url(&url)?;
    let target_origin = get_origin(&uri);
    if uri.host() == Some("accounts.google.com") || uri.path().contains("ServiceLogin") {
        return Err(DownloadError::Private);
    }
    let is_export_host = origin == SHEETS_ORIGIN
        && target_origin.starts_with("https://")
        && target_origin.ends_with(".googleusercontent.com");
    if target_origin != origin && !is_export_host {
        return Err(DownloadError::Failed(format!(
            "it redirects to `{target_origin}`, which is not Google Sheets"
        )));
    }
    Ok(url)
}

fn read_body(
    mut response: Response<ureq::Body>,
    link: &SheetLink,
) -> Result<Vec<u8>, DownloadError> {
    let is_html = response.body().mime_type() == Some("text/html");
    let bytes = response
        .body_mut()
        .with_config()
        .limit(limits::MAX_FILE_BYTES)
        .read_to_vec()
        .map_err(|error| match error {
            ureq::Error::BodyExceedsLimit(limit) => {
                DownloadError::Failed(format!("it is larger than the limit of {} MB", limit >> 20))
            }
            _ => DownloadError::Truncated,
        })?;
    let start = bytes.trim_ascii_start();
    let starts_with = |tag: &[u8]| {
        start
            .get(..tag.len())
            .is_some_and(|start| start.eq_ignore_ascii_case(tag))
    };
    if is_html || starts_with(b"<!doctype html") || starts_with(b"<html") {
        return Err(DownloadError::Private);
    }
    let is_whole = if link.is_workbook() {
        compute_content_hash(&bytes).is_some()
    } else {
        !bytes.is_empty() && str::from_utf8(&bytes).is_ok()
    };
    if is_whole {
        Ok(bytes)
    } else {
        Err(DownloadError::Truncated)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn follows_redirects_only_to_google_sheets() {
        let resolve =
            |location| resolve_redirect("https://docs.google.com/a", location, SHEETS_ORIGIN).ok();
        assert_eq!(resolve("/b").as_deref(), Some("https://docs.google.com/b"));
        assert!(resolve("https://doc-04-sheets.googleusercontent.com/export/x").is_some());
        for location in [
            "http://doc-04-sheets.googleusercontent.com/x",
            "https://googleusercontent.com.example.com/x",
            "https://a.googleusercontent.com@example.com/x",
            "https://example.com/.googleusercontent.com",
            "https://accounts.google.com/signin",
        ] {
            assert_eq!(resolve(location), None, "{location}");
        }
    }
}
