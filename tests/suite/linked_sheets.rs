//! Linked Google Sheets, against a mock on loopback.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

use crate::support::{CommandOutput, TestDirectory, create_game};

const WORKBOOK: &[u8] = include_bytes!("../fixtures/lists/xlsx-several-tabs/cards.xlsx");
const LINK: &str = "https://docs.google.com/spreadsheets/d/Ab_1/edit#gid=7";
const COPY_PATH: &str = "linked/Ab_1-7.csv";

/// Redirects each request to `/download`, as Google does, and answers that with `response`.
struct MockServer {
    origin: String,
    response: Arc<Mutex<Vec<u8>>>,
    requested_paths: Arc<Mutex<Vec<String>>>,
}

fn create_response(status: &str, body: &[u8]) -> Vec<u8> {
    [
        format!(
            "HTTP/1.1 {status}\r\nConnection: close\r\nContent-Length: {}\r\n\r\n",
            body.len()
        )
        .as_bytes(),
        body,
    ]
    .concat()
}

impl MockServer {
    fn start(body: &[u8]) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self {
            origin: format!("http://{}", listener.local_addr().unwrap()),
            response: Arc::new(Mutex::new(create_response("200 OK", body))),
            requested_paths: Arc::default(),
        };
        let response = server.response.clone();
        let requested_paths = server.requested_paths.clone();
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let lines: Vec<String> = BufReader::new(&stream)
                    .lines()
                    .map_while(Result::ok)
                    .take_while(|line| !line.is_empty())
                    .collect();
                let path = lines[0].split(' ').nth(1).unwrap();
                if path == "/download" {
                    stream.write_all(&response.lock().unwrap()).unwrap();
                } else {
                    requested_paths.lock().unwrap().push(path.to_owned());
                    stream
                        .write_all(&create_response(
                            "307 Temporary Redirect\r\nLocation: /download",
                            b"",
                        ))
                        .unwrap();
                }
            }
        });
        server
    }

    fn set_response(&self, response: Vec<u8>) {
        *self.response.lock().unwrap() = response;
    }

    fn take_requests(&self) -> Vec<String> {
        std::mem::take(&mut self.requested_paths.lock().unwrap())
    }
}

fn run_against(origin: &str, directory: &TestDirectory, arguments: &str) -> CommandOutput {
    let output = directory
        .create_command(arguments)
        .env("PUNCHBOARD_SHEETS_URL", origin)
        .env("NO_PROXY", "*")
        .output()
        .unwrap();
    let decode = |bytes| String::from_utf8(bytes).unwrap();
    CommandOutput {
        status: output.status.code(),
        stdout: decode(output.stdout),
        stderr: decode(output.stderr),
    }
}

fn create_linked_game() -> TestDirectory {
    create_game(&format!("[cards.deck]\ndata = \"{LINK}\""))
}

#[test]
fn refreshes_the_copy_only_for_the_commands_that_print() {
    let server = MockServer::start(b"Name,Qty\r\nOwl,2");
    let directory = create_linked_game();
    let run = |arguments| run_against(&server.origin, &directory, arguments);
    assert!(run("check --offline").stderr.contains("punchboard pull"));
    assert!(run("list").stdout.contains("2 × Owl"));
    assert_eq!(
        server.take_requests(),
        ["/spreadsheets/d/Ab_1/export?format=csv&gid=7"]
    );

    server.set_response(create_response("200 OK", b"Name,Qty\r\nOwl,5"));
    assert!(
        run("list").stdout.contains("2 × Owl")
            && run("build --offline").stdout.contains("2 pieces")
    );
    assert!(run("check").status == Some(0) && server.take_requests().is_empty());
    assert!(run("build").stdout.contains("5 pieces"));
    assert!(run("pull").stdout.contains("No change"));
    assert_eq!(directory.read_file(COPY_PATH), b"Name,Qty\r\nOwl,5");
}

#[test]
fn keeps_the_copy_whole_when_a_download_fails() {
    let server = MockServer::start(b"");
    let directory = create_linked_game().with_file(COPY_PATH, "Name\nOwl");
    let mut truncated = create_response("200 OK", b"Name\nFox\nHare");
    truncated.truncate(truncated.len() - 3);
    for (response, cause) in [
        (create_response("401 Unauthorized", b""), "private"),
        (
            create_response("200 OK", b"\n<!DOCTYPE html><title>Sign in</title>"),
            "private",
        ),
        (
            create_response("302 Found\r\nLocation: /ServiceLogin", b""),
            "private",
        ),
        (
            create_response("302 Found\r\nLocation: http://127.0.0.1:1/a.csv", b""),
            "not Google Sheets",
        ),
        (create_response("404 Not Found", b""), "no such sheet"),
        (
            create_response("500 Internal Server Error", b""),
            "status 500",
        ),
        (truncated, "incomplete"),
    ] {
        server.set_response(response);
        let output = run_against(&server.origin, &directory, "build");
        assert!(
            output.status == Some(1)
                && output.stderr.contains(cause)
                && output.stderr.contains("game.toml:4"),
            "{}",
            output.stderr
        );
        assert_eq!(directory.read_file(COPY_PATH), b"Name\nOwl");
    }
}

#[test]
fn uses_the_copy_with_a_warning_when_there_is_no_network() {
    let closed_origin = format!(
        "http://{}",
        TcpListener::bind("127.0.0.1:0")
            .unwrap()
            .local_addr()
            .unwrap()
    );
    let directory = create_linked_game().with_file(COPY_PATH, "Name\nOwl");
    let copy = std::fs::File::options()
        .write(true)
        .open(directory.get_path(COPY_PATH))
        .unwrap();
    copy.set_modified(std::time::UNIX_EPOCH + std::time::Duration::from_secs(1_700_000_000))
        .unwrap();
    let output = run_against(&closed_origin, &directory, "build");
    assert!(
        output.status == Some(0) && output.stderr.contains("the copy of 2023-11-14"),
        "{}",
        output.stderr
    );
    assert_eq!(
        run_against(&closed_origin, &directory, "pull").status,
        Some(1)
    );
}

#[test]
fn imports_every_card_tab_from_a_link() {
    let server = MockServer::start(WORKBOOK);
    let directory = TestDirectory::new();
    let run = |arguments: &str| run_against(&server.origin, &directory, arguments);
    assert_eq!(run(&format!("new test --from {LINK}")).status, Some(0));
    assert!(run("build test").stdout.contains("9 pieces"));
    assert_eq!(
        server.take_requests(),
        ["/spreadsheets/d/Ab_1/export?format=xlsx"; 2]
    );

    server.set_response(create_response("200 OK", &WORKBOOK[..WORKBOOK.len() / 2]));
    assert!(run("pull test").stderr.contains("incomplete"));
    assert_eq!(directory.read_file("test/linked/Ab_1.xlsx"), WORKBOOK);
}

#[test]
fn fetches_nothing_but_google_sheets() {
    let server = MockServer::start(b"Name\nOwl");
    for url in [
        format!("{}/spreadsheets/d/a/edit", server.origin),
        "https://docs.google.com/spreadsheets/d/../edit".into(),
    ] {
        let output = run_against(
            &server.origin,
            &create_game(&format!("[cards.deck]\ndata = \"{url}\"")),
            "build",
        );
        assert!(
            output.stderr.contains("not a link to Google Sheets"),
            "{}",
            output.stderr
        );
    }
    assert_eq!(
        run_against(&server.origin, &create_game("[cards.deck]"), "build").status,
        Some(0)
    );
    assert!(server.take_requests().is_empty());
}
