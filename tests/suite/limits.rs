//! Input that exceeds a limit, or is outside the root directory, is rejected with a specific error.

use std::io::Write;

use crate::support::*;

#[test]
fn rejects_manifest_over_limit() {
    for set in [
        "[cards.a]\ncount = 1000000000",
        "[cards.a]\ncount = 60000\n[cards.b]\ncount = 60000",
        "[cards.a]\neach = { a = \"range(999)\", b = \"range(999)\" }",
        "[cards.a]\neach = { a = \"range(10 ** 9)\" }",
        "[cards.a]\nsize = \"600cm\"",
        "[cards.a]\ncount = 0\neach = { a = \"range(60000)\" }\n[cards.b]\ncount = 0\neach = { a = \"range(60000)\" }",
        "players = \"1-100\"\n[cards.a]\neach = { a = \"range(players * 99)\" }",
        &format!("[cards.a]\ncount = \"{}1\"", "1+".repeat(50_000)),
        &format!("[vars]\nlong = [{}]", "1,".repeat(3 << 20)),
    ] {
        create_game(set).assert_failure("check", &["error[limit]", "the limit is"]);
    }
    create_game("[boards.a]\nsize = \"5000mm\"")
        .assert_failure("build --paper 60mmx60mm", &["error[limit]", "parts"]);
    create_game("include = [\"game.toml\"]").assert_failure("check", &["includes itself"]);
}

#[test]
fn rejects_template_over_limit() {
    let wrap_in_loops = |body: &str| {
        format!(
            "{{% for a in range(99999) %}}{{% for b in range(99999) %}}{body}{{% endfor %}}{{% endfor %}}"
        )
    };
    let doubling = "{% set n = namespace(text='xx') %}{% for i in range(60) %}{% set n.text = n.text ~ n.text %}{% endfor %}";
    let uses: String = (1..40)
        .map(|n| {
            format!(
                r##"<g id="g{n}"><use href="#g{0}"/><use href="#g{0}"/></g>"##,
                n - 1
            )
        })
        .collect();
    for body in [
        wrap_in_loops(""),
        wrap_in_loops(&r#"<path d="M0 0"/>"#.repeat(500)),
        doubling.into(),
        "{% set r = range(99999) | list %}{% for a in r %}{{ -1 in r }}{% endfor %}".into(),
        "{% set r = range(99999) | list %}{% for a in r %}{{ r | sort | first }}{% endfor %}".into(),
        format!("{{{{ {}1 }}}}", "-".repeat(50_000)),
        format!("{{% if 0 %}}{}{{% endif %}}", "{% elif 0 %}".repeat(20_000)),
        r#"{% for i in range(9999) %}<clipPath id="c{{ i }}" clip-path="url(#c{{ i + 1 }})"/>{% endfor %}"#
            .into(),
        doubling.replace("n.text ~ n.text", "[n.text, n.text]") + "{{ n.text }}",
        "<g>".repeat(5000) + &"</g>".repeat(5000),
        "<g><!-- </g> -->".repeat(5000) + &"</g>".repeat(5000),
        format!(r#"<rect id="g0" width="1" height="1"/>{uses}"#),
        r#"<image width="9" height="9" href="front.svg"/>"#.into(),
        r#"<text>{% for a in range(99999) %}x{% endfor %}</text>"#.into(),
    ] {
        create_card_game("", &body).assert_failure("check", &["error[limit]", "front.svg"]);
    }
    let entities = r#"<!DOCTYPE svg [<!ENTITY a "aaaaaaaa"><!ENTITY b "&a;&a;&a;&a;">]>"#;
    create_card_game("", "")
        .with_file(
            "front.svg",
            entities.to_owned() + &create_svg("<text>&b;</text>"),
        )
        .assert_failure("check", &["error[limit]"]);
}

#[test]
fn evaluates_longest_allowed_chains_without_stack_overflow() {
    let chain = "-".repeat(500);
    let branches = "{% elif 0 %}".repeat(500);
    create_card_game(
        "",
        &format!("{{% if 0 %}}{branches}{{% else %}}<g id=\"a{{{{ {chain}1 }}}}\"/>{{% endif %}}"),
    )
    .assert_success("check");
}

#[test]
fn rejects_image_over_limit() {
    let mut gzip_encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip_encoder.write_all(&vec![b' '; 33 << 20]).unwrap();
    let mut oversized_png = create_png(1, 1, |_, _| [0; 4]);
    oversized_png[16..24].copy_from_slice(&[0, 0, 0x50, 0, 0, 0, 0x50, 0]);
    let mut checksum = flate2::Crc::new();
    checksum.update(&oversized_png[12..29]);
    oversized_png[29..33].copy_from_slice(&checksum.sum().to_be_bytes());
    for (name, bytes) in [
        ("a.svgz", gzip_encoder.finish().unwrap()),
        ("a.png", oversized_png),
    ] {
        create_card_game(
            "",
            &format!(r#"<image width="9" height="9" href="{name}"/>"#),
        )
        .with_file(name, bytes)
        .assert_failure("check", &["error[limit]"]);
    }
}

#[test]
fn rejects_file_outside_root_directory() {
    let directory = TestDirectory::new()
        .with_file("list.csv", "name\nA\n")
        .with_file(
            "g/game.toml",
            "[game]\nname = \"G\"\n[cards.a]\ndata = \"../list.csv\"",
        );
    directory.assert_failure("check g", &["outside-root"]);
    directory.assert_success("check g --root .");
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("../list.csv", directory.get_path("g/link.csv")).unwrap();
        directory.replace_text("g/game.toml", "../list", "link");
        directory.assert_failure("check g", &["outside-root"]);
    }
    // This is no repository, so it tracks nothing.
    directory.write_file(".git/HEAD", "");
    directory.assert_failure("check g", &["outside-root"]);
}

#[test]
fn succeeds_when_stdout_pipe_is_closed() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = create_game("[cards.a]")
        .create_command("list")
        .stdout(writer)
        .output()
        .unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
}
