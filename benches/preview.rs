//! Measures the latency from a save to the preview's page, and the server's memory, with 1,000 and
//! with 10,000 cards.
//!
//! Run it with `cargo bench --bench preview [-- EDITS]`; the larger game gets a tenth of the edits. It starts
//! the binary and sends the page's requests: the next state, then each visible image with a new fingerprint.
//! The browser's drawing time is not included.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};

use serde::Deserialize;

/// The cards in a window of 1920 × 1080, including the prefetched row.
const VISIBLE_CARD_COUNT: usize = 36;
const IMAGE_WIDTH: u32 = 171;
/// A browser opens this many connections, of which the long poll uses one.
const CONNECTION_COUNT: usize = 6;
/// The pause before each save, per 1,000 cards. It keeps the watcher from merging consecutive saves, and lets
/// the server free the previous load.
const SAVE_INTERVAL: Duration = Duration::from_millis(50);

const MANIFEST: &str = r#"[game]
name = "Bench"
players = "2-4"
[cards.deck]
front = "front.svg"
back = "back.svg"
data = "deck.csv"
"#;

fn create_svg(body: &str) -> String {
    format!(r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 63.5 88.9">{body}</svg>"#)
}

fn create_front_template(edit: usize) -> String {
    create_svg(&format!(
        r##"<rect x="-3" y="-3" width="70" height="95" fill="{{{{ color }}}}"/>
<rect x="3" y="3" width="57.5" height="83" rx="2" fill="#ff{:04x}"/>
<image x="5" y="13" width="53" height="35" href="{{{{ art }}}}"/>
<text x="5" y="9.5" font-size="3.5" font-weight="bold">{{{{ name }}}}</text>
<text x="54" y="9.5" font-size="4.2" text-anchor="middle">{{{{ cost }}}}</text>
<rect id="rules" x="5" y="53" width="53" height="28" fill="none"/>
<text font-size="2.8" style="shape-inside:url(#rules)">{{{{ text | rich }}}}</text>"##,
        0xffff - edit
    ))
}

fn create_deck_csv(card_count: usize, edit: usize) -> String {
    let format_row = |card: usize| {
        let color = ["teal", "maroon", "navy", "olive"][card % 4];
        let art = card % 24;
        let points = if card == 0 { edit } else { card };
        format!(
            "Card {card},{},{color},art/{art}.svg,**Draw** {} cards and discard one. Score {points} :gem: for \
             each scout that stands beside an outpost at the end of the round.\n",
            card % 7,
            card % 5 + 2
        )
    };
    format!(
        "name,cost,color,art,text\n{}",
        (0..card_count).map(format_row).collect::<String>()
    )
}

fn create_art(number: usize) -> String {
    let create_circle = |index: usize| {
        let hash = (number * 41 + index + 1) * 2_654_435_761 % 0xff_ffff;
        format!(
            r##"<circle cx="{}" cy="{}" r="{}" fill="#{hash:06x}"/>"##,
            hash % 63,
            hash % 89,
            3 + hash % 11
        )
    };
    create_svg(&(0..40).map(create_circle).collect::<String>())
}

/// Saves by renaming a temporary file, as most editors do.
fn save_file(directory: &Path, name: &str, text: &str) {
    fs::write(directory.join("saving"), text).unwrap();
    fs::rename(directory.join("saving"), directory.join(name)).unwrap();
}

struct Connection {
    host: String,
    stream: BufReader<TcpStream>,
}

impl Connection {
    fn get_path(&mut self, path: &str) -> Vec<u8> {
        let request = format!("GET {path} HTTP/1.1\r\nHost: {}\r\n\r\n", self.host);
        self.stream.get_mut().write_all(request.as_bytes()).unwrap();
        let lines = self.stream.by_ref().lines().map(Result::unwrap);
        let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
        assert!(head[0].contains(" 200 "), "{path}: {}", head[0]);
        let length = head
            .iter()
            .find_map(|line| line.strip_prefix("content-length: "))
            .unwrap();
        let mut body = vec![0; length.parse().unwrap()];
        self.stream.read_exact(&mut body).unwrap();
        body
    }
}

/// The parts of the state that the client reads. A `Value` of the whole would add its allocations to the time.
#[derive(Deserialize)]
struct State {
    version: u64,
    problems: serde_json::Value,
    game: Game,
}

#[derive(Deserialize)]
struct Game {
    sets: Vec<Set>,
}

#[derive(Deserialize)]
struct Set {
    pieces: Vec<Piece>,
}

#[derive(Deserialize)]
struct Piece {
    faces: Vec<String>,
}

struct PageClient {
    server: Child,
    connections: Vec<Connection>,
    version: u64,
    visible_fronts: Vec<String>,
}

impl PageClient {
    fn start_server(directory: &Path) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_punchboard"));
        command
            .args(["preview", "--quiet", "--port", "0"])
            .current_dir(directory)
            .env("PUNCHBOARD_CACHE", "")
            .stdout(Stdio::piped());
        let mut page = Self {
            server: command.spawn().unwrap(),
            connections: Vec::new(),
            version: 0,
            visible_fronts: Vec::new(),
        };
        let url = BufReader::new(page.server.stdout.take().unwrap())
            .lines()
            .next()
            .unwrap()
            .unwrap();
        let host = url.trim_start_matches("http://").trim_end_matches('/');
        let connect = |_| Connection {
            host: host.into(),
            stream: BufReader::new(TcpStream::connect(host).unwrap()),
        };
        page.connections = (0..CONNECTION_COUNT).map(connect).collect();
        page
    }

    /// Waits until visible cards change, fetches their images, and returns their number.
    fn fetch_changed_images(&mut self) -> usize {
        let (poll_connection, image_connections) = self.connections.split_first_mut().unwrap();
        let mut changed = Vec::new();
        while changed.is_empty() {
            let body = poll_connection.get_path(&format!("/state/after/{}", self.version));
            let state: State = serde_json::from_slice(&body).unwrap();
            assert_eq!(
                state.problems["errors"], 0,
                "{:#}",
                state.problems["findings"][0]
            );
            let visible_pieces = &state.game.sets[0].pieces[..VISIBLE_CARD_COUNT];
            let fronts: Vec<_> = visible_pieces
                .iter()
                .map(|piece| piece.faces[0].clone())
                .collect();
            changed = fronts
                .iter()
                .filter(|front| !self.visible_fronts.contains(front))
                .cloned()
                .collect();
            self.version = state.version;
            self.visible_fronts = fronts;
        }
        thread::scope(|scope| {
            for (fingerprints, connection) in changed
                .chunks(changed.len().div_ceil(image_connections.len()))
                .zip(image_connections)
            {
                scope.spawn(move || {
                    for fingerprint in fingerprints {
                        connection
                            .get_path(&format!("/picture/trimmed/{fingerprint}/{IMAGE_WIDTH}"));
                    }
                });
            }
        });
        changed.len()
    }

    /// Returns the server's resident memory, on systems that have `/proc`.
    fn get_resident_memory(&self) -> Option<String> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.server.id())).ok()?;
        let line = status
            .lines()
            .find_map(|line| line.strip_prefix("VmRSS:"))?;
        Some(format!(
            "{} MB",
            line.split_whitespace().next()?.parse::<u64>().ok()? / 1024
        ))
    }
}

impl Drop for PageClient {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}

fn write_game(directory: &Path, card_count: usize) {
    for name in ["art", "icons"] {
        fs::create_dir(directory.join(name)).unwrap();
    }
    (0..24)
        .for_each(|number| save_file(directory, &format!("art/{number}.svg"), &create_art(number)));
    save_file(
        directory,
        "icons/gem.svg",
        &create_svg(r#"<path d="M32 4 60 44 32 84 4 44z" fill="crimson"/>"#),
    );
    save_file(directory, "back.svg", &create_art(24));
    save_file(directory, "front.svg", &create_front_template(0));
    save_file(directory, "deck.csv", &create_deck_csv(card_count, 0));
    save_file(
        directory,
        "game.toml",
        &format!("{MANIFEST}total = {card_count}\n"),
    );
}

fn print_percentiles(label: &str, mut times: Vec<Duration>) {
    times.sort();
    let get_percentile = |percent: usize| times[(times.len() - 1) * percent / 100].as_millis();
    println!(
        "  {label}: median {} ms, 95th percentile {} ms, worst {} ms",
        get_percentile(50),
        get_percentile(95),
        get_percentile(100)
    );
}

/// Alternates between an edit of the template, which changes every front, and an edit of one cell.
fn measure_edits(card_count: usize, edit_count: usize) {
    let temporary_directory = tempfile::tempdir().unwrap();
    let directory = temporary_directory.path();
    write_game(directory, card_count);
    let mut page = PageClient::start_server(directory);
    page.fetch_changed_images();

    let mut cell_times = Vec::new();
    let mut template_times = Vec::new();
    let mut memory_lines = Vec::new();
    for edit in 1..=edit_count {
        let mut measure_save = |file_name: &str, text: String, expected_image_count: usize| {
            thread::sleep(SAVE_INTERVAL * card_count.div_ceil(1000) as u32);
            let save_time = Instant::now();
            save_file(directory, file_name, &text);
            assert_eq!(page.fetch_changed_images(), expected_image_count);
            save_time.elapsed()
        };
        if edit % 2 == 0 {
            cell_times.push(measure_save(
                "deck.csv",
                create_deck_csv(card_count, edit),
                1,
            ));
        } else {
            template_times.push(measure_save(
                "front.svg",
                create_front_template(edit),
                VISIBLE_CARD_COUNT,
            ));
        }
        if edit % edit_count.div_ceil(10) == 0 {
            memory_lines.extend(
                page.get_resident_memory()
                    .map(|memory| format!("{edit:>5} edits: {memory}")),
            );
        }
    }
    println!("From the save to the last image, in a game of {card_count} cards:");
    print_percentiles("one cell", cell_times);
    print_percentiles(
        &format!("template, {VISIBLE_CARD_COUNT} cards in view"),
        template_times,
    );
    println!("Resident memory:\n{}", memory_lines.join("\n"));
}

fn main() {
    let edit_count: usize = std::env::args()
        .find_map(|argument| argument.parse().ok())
        .unwrap_or(500);
    measure_edits(1000, edit_count.max(2));
    measure_edits(10_000, (edit_count / 10).max(2));
}
