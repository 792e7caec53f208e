//! The preview's HTTP server, and the only module that uses axum and tokio.
//!
//! It listens on the loopback address, rejects requests that do not come from the preview page, limits the
//! size of a request body, and adds the security headers to each response. The handler is synchronous.

use std::io;
use std::net::Ipv4Addr;
use std::sync::Arc;

use axum::Router;
use axum::body::{Body, Bytes, HttpBody};
use axum::http::header::{self, HeaderName};
use axum::http::request::Parts;
use axum::http::{HeaderValue, StatusCode};
use axum::response::IntoResponse;
use axum::serve::ListenerExt;
use tokio::net::TcpListener;
use tokio::runtime::Runtime;

use crate::diagnostics::{Code, Diagnostic, Report, Result};
use crate::limits;

/// The port that the preview tries first if none is requested.
pub(crate) const DEFAULT_PORT: u16 = 7463;

/// Sent with every response. `img-src` allows `data:` because the page draws its guides as data URLs.
const SECURITY_HEADERS: [(&str, &str); 4] = [
    (
        "Content-Security-Policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; \
         base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
    ),
    ("Cross-Origin-Resource-Policy", "same-origin"),
    ("Referrer-Policy", "same-origin"),
    ("X-Content-Type-Options", "nosniff"),
];

/// A request from the preview page, with its whole body.
pub(crate) struct Request {
    head: Parts,
    pub body: Bytes,
}

impl Request {
    pub(crate) fn get_method(&self) -> &str {
        self.head.method.as_str()
    }

    /// Returns the segments of the URL's path, still percent-encoded.
    pub(crate) fn get_path_segments(&self) -> Vec<&str> {
        self.head.uri.path().split('/').skip(1).collect()
    }

    pub(crate) fn parse_json<T: serde::de::DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_slice(&self.body).map_err(create_body_error)
    }
}

pub(crate) struct Response {
    status: StatusCode,
    headers: Vec<(HeaderName, String)>,
    body: Vec<u8>,
    is_immutable: bool,
}

impl Response {
    pub(crate) fn new(media_type: &str, body: impl Into<Vec<u8>>) -> Self {
        Self {
            status: StatusCode::OK,
            headers: vec![(header::CONTENT_TYPE, media_type.into())],
            body: body.into(),
            is_immutable: false,
        }
    }

    pub(crate) fn from_json(json: impl Into<Vec<u8>>) -> Self {
        Self::new("application/json", json)
    }

    /// The browser may cache the image, because its URL contains its fingerprint.
    pub(crate) fn from_png(png: Vec<u8>) -> Self {
        Self {
            is_immutable: true,
            ..Self::new("image/png", png)
        }
    }

    /// The browser saves the PDF as `file_name`.
    pub(crate) fn from_pdf(file_name: &str, pdf: Vec<u8>) -> Self {
        let name =
            percent_encoding::utf8_percent_encode(file_name, percent_encoding::NON_ALPHANUMERIC);
        let mut response = Self::new("application/pdf", pdf);
        response.headers.push((
            header::CONTENT_DISPOSITION,
            format!("attachment; filename*=UTF-8''{name}"),
        ));
        response
    }

    pub(crate) fn create_no_content() -> Self {
        Self::from_status(StatusCode::NO_CONTENT, "")
    }

    pub(crate) fn create_not_found() -> Self {
        Self::from_status(
            StatusCode::NOT_FOUND,
            "The preview has no resource at this URL.",
        )
    }

    fn from_status(status: StatusCode, message: &str) -> Self {
        Self {
            status,
            ..Self::new("text/plain; charset=utf-8", message)
        }
    }
}

impl From<Report> for Response {
    fn from(report: Report) -> Self {
        let format_line = |diagnostic: &Diagnostic| {
            [std::slice::from_ref(&diagnostic.message), &diagnostic.hints]
                .concat()
                .join("; ")
        };
        let lines: Vec<String> = report.iter().map(format_line).collect();
        Self::from_status(StatusCode::UNPROCESSABLE_ENTITY, &lines.join("\n"))
    }
}

impl IntoResponse for Response {
    fn into_response(self) -> axum::response::Response {
        let cache_policy = if self.is_immutable {
            "private, max-age=86400, immutable"
        } else {
            "no-store"
        };
        let cache_header = [(header::CACHE_CONTROL, cache_policy)];
        let headers = axum::response::AppendHeaders(self.headers);
        (
            self.status,
            SECURITY_HEADERS,
            cache_header,
            headers,
            Body::from(self.body),
        )
            .into_response()
    }
}

type Handler = Arc<dyn Fn(&Request) -> Response + Send + Sync>;

pub(crate) struct Server {
    runtime: Runtime,
    listener: TcpListener,
    pub port: u16,
}

impl Server {
    /// Listens on `port` of 127.0.0.1. If it is `None`, tries [`DEFAULT_PORT`] and then any free port.
    pub(crate) fn bind_port(port: Option<u16>) -> Result<Self> {
        let server = match port {
            Some(port) => Self::open_listener(port),
            None => Self::open_listener(DEFAULT_PORT).or_else(|_| Self::open_listener(0)),
        };
        server.map_err(|error| {
            let message = format!(
                "cannot listen on port {}: {error}",
                port.unwrap_or(DEFAULT_PORT)
            );
            Diagnostic::new(Code::Usage, message)
                .add_hint("choose another port with --port, or use --port 0 for any free port")
        })
    }

    fn open_listener(port: u16) -> io::Result<Self> {
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()?;
        let listener = runtime.block_on(TcpListener::bind((Ipv4Addr::LOCALHOST, port)))?;
        let port = listener.local_addr()?.port();
        Ok(Self {
            runtime,
            listener,
            port,
        })
    }

    /// Calls `handler` for each accepted request. Never returns: axum retries when accepting fails.
    pub(crate) fn serve_requests(
        self,
        handler: impl Fn(&Request) -> Response + Send + Sync + 'static,
    ) {
        let Self {
            runtime,
            listener,
            port,
        } = self;
        let handler: Handler = Arc::new(handler);
        let router =
            Router::new().fallback(move |request| dispatch_request(request, port, handler));
        // Nagle's algorithm can delay the last segment of a response by 40 ms. Failure costs only that time.
        let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
        let _ = runtime.block_on(axum::serve(listener, router).into_future());
    }
}

async fn dispatch_request(
    request: axum::extract::Request,
    port: u16,
    handler: Handler,
) -> Response {
    let (head, body) = request.into_parts();
    // Checked before the body is read, so that another site cannot make the preview buffer an upload.
    if !is_same_origin(&head, port) {
        let message = format!("This preview accepts requests only from http://127.0.0.1:{port}/");
        return Response::from_status(StatusCode::FORBIDDEN, &message);
    }
    let body = match read_body(body).await {
        Ok(body) => body,
        Err(diagnostic) => return Report::from(diagnostic).into(),
    };
    // The handler renders images and blocks in long polls, so each call gets a thread of its own.
    let task = tokio::task::spawn_blocking(move || handler(&Request { head, body }));
    task.await.unwrap_or_else(|error| {
        Response::from_status(StatusCode::INTERNAL_SERVER_ERROR, &error.to_string())
    })
}

/// Guards against cross-site requests and DNS rebinding, by which any site can make a browser call 127.0.0.1.
fn is_same_origin(head: &Parts, port: u16) -> bool {
    // A value that is not ASCII becomes the empty string, which passes no test below.
    let get_header = |name: &str| {
        head.headers
            .get(name)
            .map(HeaderValue::to_str)
            .map(|value| value.unwrap_or(""))
    };
    let host = get_header("Host").unwrap_or_default();
    let (host_name, host_port) = host.split_once(':').unwrap_or((host, "80"));
    let is_own_host =
        matches!(host_name, "127.0.0.1" | "localhost") && host_port == port.to_string();
    let is_own_origin =
        get_header("Origin").is_none_or(|origin| origin.strip_prefix("http://") == Some(host));
    // Image requests have no `Origin`, so this header covers them. Any site may link to the page itself.
    let is_own_site =
        get_header("Sec-Fetch-Site").is_none_or(|site| matches!(site, "same-origin" | "none"));
    is_own_host && is_own_origin && (is_own_site || head.uri.path() == "/")
}

/// Reads a body of up to the size of the largest PDF. A larger `Content-Length` is rejected without reading.
async fn read_body(body: Body) -> Result<Bytes> {
    if body.size_hint().lower() > limits::MAX_PDF_BYTES {
        return Err(limits::create_limit_error(
            "this file is too large",
            format!("{} MB", limits::MAX_PDF_BYTES >> 20),
        ));
    }
    axum::body::to_bytes(body, limits::MAX_PDF_BYTES as usize)
        .await
        .map_err(create_body_error)
}

fn create_body_error(error: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::new(
        Code::Usage,
        format!("cannot read the request body: {error}"),
    )
    .add_hint("reload the page")
}
