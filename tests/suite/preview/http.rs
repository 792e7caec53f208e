//! Tests which requests the server refuses, and the headers of its responses.

use std::net::TcpListener;

use super::*;

#[test]
fn rejects_cross_origin_requests() {
    let directory = create_deck_game("");
    let preview = Preview::start_server(&directory);
    let host = &preview.host;
    let port = preview.host.split(':').nth(1).unwrap();
    let foreign_headers = [
        "Accept: */*".to_owned(),
        "Host: 127.0.0.1".to_owned(),
        format!("Host: example.test:{port}"),
        format!("Host: localhost.example.test:{port}"),
        format!("Host: {host}\r\nOrigin: http://example.test"),
        format!("Host: {host}\r\nOrigin: http://127.0.0.1:1"),
        format!("Host: {host}\r\nOrigin: null"),
        format!("Host: {host}\r\nOrigin: http://é"),
        format!("Host: {host}\r\nSec-Fetch-Site: cross-site"),
    ];
    for headers in foreign_headers {
        for request in ["GET /state", "GET /pdf", "POST /trial"] {
            assert_eq!(
                preview.send_request(request, &headers, b"{}").status,
                403,
                "{request} with {headers}"
            );
        }
    }
    let page = preview.send_request(
        "GET /",
        &format!("Host: localhost:{port}\r\nSec-Fetch-Site: cross-site"),
        b"",
    );
    assert_eq!(page.status, 200);
    assert!(
        page.head.contains("default-src 'none'; script-src 'self';")
            && !page.head.contains("unsafe")
    );
}

#[test]
fn every_response_has_security_headers_and_only_images_are_cached() {
    let directory = create_deck_game("");
    let preview = Preview::start_server(&directory);
    let image_path = format!(
        "/picture/trimmed/{}/60",
        get_front_fingerprint(&preview.get_state(), 0)
    );
    for (response, status, cache_policy) in [
        (
            preview.get_path(&image_path),
            200,
            "private, max-age=86400, immutable",
        ),
        (preview.get_path("/state?query=ignored"), 200, "no-store"),
        (preview.post_body("/trial", "{}"), 204, "no-store"),
        (
            preview.send_request("GET /state", "Accept: */*", b""),
            403,
            "no-store",
        ),
        (preview.get_path("/absent"), 404, "no-store"),
        (preview.get_path("/changes"), 422, "no-store"),
    ] {
        assert_eq!(response.status, status);
        for header in [
            &format!("cache-control: {cache_policy}"),
            "content-security-policy: default-src 'none'",
            "cross-origin-resource-policy: same-origin",
            "referrer-policy: same-origin",
            "x-content-type-options: nosniff",
        ] {
            assert!(
                response.head.contains(header),
                "no `{header}` in {}",
                response.head
            );
        }
        assert_eq!(
            response.head.matches("content-type:").count(),
            1,
            "{}",
            response.head
        );
    }
}

#[test]
fn accepts_a_large_body_and_rejects_one_past_the_limit_without_reading_it() {
    let directory = create_deck_game("");
    let preview = Preview::start_server(&directory);
    // axum's extractors would stop at 2 MB.
    assert_eq!(
        preview
            .post_body("/trial", " ".repeat(3 << 20) + "{}")
            .status,
        204
    );
    let host_header = format!("Host: {}", preview.host);
    let response = preview.send_with_length("POST /since/pdf/old.pdf", &host_header, b"", 3 << 30);
    assert!(
        response.status == 422 && response.get_text().contains("2048 MB"),
        "{}",
        response.get_text()
    );
}

#[test]
fn no_file_is_served_by_its_path() {
    let directory = create_deck_game("");
    let preview = Preview::start_server(&directory);
    assert_eq!(preview.get_path("/page/main.js").status, 200);
    for path in [
        "/game.toml",
        "/templates/front.svg",
        "/page/../deck.csv",
        "/page/..%2Fmod.rs",
        "/picture/trimmed/deck.csv/9",
    ] {
        assert_eq!(preview.get_path(path).status, 404, "{path}");
    }
}

#[test]
fn port_in_use_is_an_error_only_if_requested() {
    let directory = create_deck_game("");
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let output = directory.run_command(&format!(
        "preview --port {}",
        listener.local_addr().unwrap().port()
    ));
    assert!(
        output.status == Some(2) && output.stderr.contains("--port 0"),
        "{}",
        output.stderr
    );
    let [first, second] = [(); 2].map(|()| Preview::start_with_arguments(&directory, ""));
    assert_ne!(first.host, second.host);
    assert_eq!(second.get_state()["game"]["name"], "Test");
}
