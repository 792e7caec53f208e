//! Starts the preview, and sends it HTTP requests.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::Value;

use super::{decode_image, get_front_fingerprint};
use crate::support::TestDirectory;

/// Makes a defect fail the test instead of hanging it.
const TIMEOUT: Duration = Duration::from_secs(60);

/// A command that runs until it is dropped.
pub struct ChildProcess {
    child: Child,
    lines: Receiver<String>,
}

impl ChildProcess {
    pub fn new(directory: &TestDirectory, arguments: &str) -> Self {
        let (output, input) = std::io::pipe().unwrap();
        let mut command = directory.create_command(arguments);
        command
            .stdin(Stdio::null())
            .stdout(input.try_clone().unwrap())
            .stderr(input);
        let (sender, lines) = channel();
        std::thread::spawn(move || {
            BufReader::new(output)
                .lines()
                .map_while(Result::ok)
                .try_for_each(|line| sender.send(line).ok())
        });
        Self {
            child: command.spawn().unwrap(),
            lines,
        }
    }

    /// Returns the next line of standard output or error that contains `substring`.
    pub fn wait_for_line(&self, substring: &str) -> String {
        let mut lines = std::iter::from_fn(|| self.lines.recv_timeout(TIMEOUT).ok());
        lines
            .find(|line| line.contains(substring))
            .unwrap_or_else(|| panic!("no output line contained `{substring}`"))
    }
}

impl Drop for ChildProcess {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

pub struct Preview {
    _process: ChildProcess,
    pub host: String,
}

pub struct Response {
    pub status: u16,
    pub head: String,
    pub body: Vec<u8>,
}

impl Response {
    pub fn get_text(&self) -> String {
        String::from_utf8_lossy(&self.body).into()
    }

    #[track_caller]
    pub fn parse_json(&self) -> Value {
        assert_eq!(self.status, 200, "{}", self.get_text());
        serde_json::from_slice(&self.body).unwrap()
    }
}

impl Preview {
    pub fn start_server(directory: &TestDirectory) -> Self {
        Self::start_with_arguments(directory, "--port 0")
    }

    pub fn start_with_arguments(directory: &TestDirectory, arguments: &str) -> Self {
        let process = ChildProcess::new(directory, &format!("preview {arguments}"));
        let host = process
            .wait_for_line("http://127.0.0.1:")
            .replace("http://", "")
            .replace('/', "");
        Self {
            _process: process,
            host,
        }
    }

    pub fn send_request(&self, request: &str, headers: &str, body: &[u8]) -> Response {
        self.send_with_length(request, headers, body, body.len() as u64)
    }

    pub fn send_with_length(
        &self,
        request: &str,
        headers: &str,
        body: &[u8],
        content_length: u64,
    ) -> Response {
        let mut stream = TcpStream::connect(&self.host).unwrap();
        stream.set_read_timeout(Some(TIMEOUT)).unwrap();
        let head = format!(
            "{request} HTTP/1.1\r\nConnection: close\r\nContent-Length: {content_length}\r\n{headers}\r\n\r\n"
        );
        stream.write_all(&[head.as_bytes(), body].concat()).unwrap();
        let mut response = Vec::new();
        stream.read_to_end(&mut response).unwrap();
        let body = response.split_off(
            response
                .windows(4)
                .position(|window| window == b"\r\n\r\n")
                .unwrap()
                + 4,
        );
        let head = String::from_utf8(response).unwrap();
        Response {
            status: head[9..12].parse().unwrap(),
            head,
            body,
        }
    }

    pub fn get_path(&self, path: &str) -> Response {
        self.send_request(&format!("GET {path}"), &format!("Host: {}", self.host), b"")
    }

    pub fn post_body(&self, path: &str, body: impl AsRef<[u8]>) -> Response {
        self.send_request(
            &format!("POST {path}"),
            &format!("Host: {0}\r\nOrigin: http://{0}", self.host),
            body.as_ref(),
        )
    }

    pub fn get_state(&self) -> Value {
        self.get_path("/state").parse_json()
    }

    /// Returns the current or first later state that satisfies `predicate`.
    #[track_caller]
    pub fn wait_until(&self, predicate: impl Fn(&Value) -> bool) -> Value {
        let mut state = self.get_state();
        while !predicate(&state) {
            let next = self.get_path(&format!("/state/after/{}", state["version"]));
            assert_eq!(
                next.status, 200,
                "timed out waiting for a state after {state:#}"
            );
            state = next.parse_json();
        }
        state
    }

    /// Waits until the first piece is drawn in `color`.
    #[track_caller]
    pub fn wait_for_first_color(&self, color: [u8; 3]) -> Value {
        self.wait_until(|state| {
            let response = self.get_path(&format!(
                "/picture/trimmed/{}/60",
                get_front_fingerprint(state, 0)
            ));
            state["problems"]["errors"] == 0
                && response.status == 200
                && decode_image(&response).get_color_at(30.0, 40.0) == color
        })
    }

    #[track_caller]
    pub fn apply_overrides(&self, overrides: &Value) -> Value {
        assert_eq!(self.post_body("/trial", overrides.to_string()).status, 204);
        self.wait_until(|state| {
            overrides
                .as_object()
                .unwrap()
                .iter()
                .all(|(key, value)| state["trial"][key] == *value)
        })
    }
}
