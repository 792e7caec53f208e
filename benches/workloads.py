#!/usr/bin/env python3
"""Times checks, builds and exports of small and large games, and prints a Markdown table.

Run `cargo build --release` first. Needs GNU time, and the Liberation and Noto CJK fonts.
"""

import argparse
import random
import shutil
import tempfile
import zipfile
from collections.abc import Callable
from pathlib import Path

from make_deck import WORDS, create_blob_path, write_game
from timing import RELEASE_BINARY, REPOSITORY_ROOT, measure_commands

CJK_FONT = Path("/usr/share/fonts/opentype/noto/NotoSansCJK-Regular.ttc")
GameWriter = Callable[[Path, int], None]


def create_deck_writer(card_count: int) -> GameWriter:
    return lambda directory, seed: write_game(directory, card_count, "vector", seed)


def create_manifest_writer(sets: str) -> GameWriter:
    def write_files(directory: Path, _seed: int) -> None:
        directory.mkdir()
        (directory / "game.toml").write_text(f'[game]\nname = "Bench"\n{sets}\n')

    return write_files


def write_built_in_deck(directory: Path, seed: int) -> None:
    write_game(directory, 1000, "vector", seed)
    manifest = '[game]\nname = "Bench"\n[cards.deck]\nback = "back"\ndata = "deck.csv"\n'
    (directory / "game.toml").write_text(manifest)


def copy_wargame(directory: Path, _seed: int) -> None:
    shutil.copytree(REPOSITORY_ROOT / "docs/cookbook/wargame", directory)


def copy_examples(directory: Path, _seed: int) -> None:
    shutil.copytree(REPOSITORY_ROOT / "components", directory)


def write_heavy_template_game(directory: Path, seed: int) -> None:
    """Writes 300 cards with an Inkscape-like template of 500 kB, with gradients and a drop shadow."""
    write_game(directory, 300, "vector", seed)
    rng = random.Random(seed)
    stops = '<stop stop-color="#fff" offset="0"/><stop stop-color="#cba" offset="1"/>'
    defs = "".join(f'<linearGradient id="g{i}">{stops}</linearGradient>\n' for i in range(200))
    defs += '<filter id="shadow"><feDropShadow dx=".6" dy=".6" stdDeviation=".5"/></filter>'
    art = "\n".join(create_blob_path(rng, 63, 88, 2) for _ in range(2200))
    art += "".join(f'<circle cx="{i % 63}" cy="86" r="1" fill="url(#g{i})"/>' for i in range(200))
    panel = '<rect x="3" y="3" width="57" height="82" rx="2" fill="#fbf7ee"'
    front = directory / "templates/front.svg"
    layers = f'<defs>{defs}</defs><g id="layer1">{art}</g>{panel} filter="url(#shadow)"'
    front.write_text(front.read_text().replace(panel, layers))


def create_tile_writer(tile_count: int) -> GameWriter:
    """Each tile has its own image and translucent marks, so that no cached layer is reused."""

    def write_files(directory: Path, seed: int) -> None:
        sets = f'[tiles.t]\nsize = "30mm"\nfront = "f.svg"\neach = {{ n = "range({tile_count})" }}'
        create_manifest_writer(sets)(directory, seed)
        rng = random.Random(seed)
        svg = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 30 30">'
        mark = '<circle opacity=".5" cx="{{ 2 + i * 2 }}" cy="{{ 3 + n / 1000 }}" r=".5"/>'
        front = '<image width="30" height="30" href="{{ n }}.svg"/>{% for i in range(12) %}'
        (directory / "f.svg").write_text(f"{svg}{front}{mark}{{% endfor %}}</svg>")
        for tile_index in range(tile_count):
            background = f'<rect width="30" height="30" fill="#{rng.randrange(1 << 24):06x}"/>'
            (directory / f"{tile_index}.svg").write_text(f"{svg}{background}</svg>")

    return write_files


def write_chinese_game(directory: Path, seed: int) -> None:
    create_manifest_writer('[cards.deck]\ndata = "deck.csv"')(directory, seed)
    rng = random.Random(seed)

    def generate_text(count: int) -> str:
        return "".join(chr(rng.randrange(0x4E00, 0x5E00)) for _ in range(count))

    rows = "".join(f"{generate_text(4)},{generate_text(60)}\n" for _ in range(300))
    (directory / "deck.csv").write_text("name,text\n" + rows)
    (directory / "fonts").mkdir()
    shutil.copy(CJK_FONT, directory / "fonts")


def write_workbook_game(directory: Path, seed: int) -> None:
    create_manifest_writer('[cards.deck]\ndata = "deck.ods"')(directory, seed)
    rng = random.Random(seed)
    rows = [["name", "type", "text"]]
    rows += [[f"Card {i}", rng.choice(WORDS), " ".join(rng.sample(WORDS, 12))] for i in range(5000)]
    cell = "<table:table-cell><text:p>{}</text:p></table:table-cell>"
    body = "".join(f"<table:table-row>{''.join(map(cell.format, row))}</table:table-row>" for row in rows)
    namespaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    with zipfile.ZipFile(directory / "deck.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr(
            "content.xml",
            f"<office:document-content {namespaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="Cards">{body}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
            zipfile.ZIP_DEFLATED,
        )


PIECE_RULES = [
    "cost <= 9",
    "cost + attack <= 15 + players",
    "name | length <= 20",
    "type in get_distinct_values(deck, 'type')",
    "count(deck, name=name) == piece.count",
    "count(deck, name=upgrades_to) > 0",
    "find(deck, name=upgrades_to).cost <= 9",
    "count(deck, type=type, cost=cost) >= 1",
    "attack <= get_average(deck, 'attack', type=type) + 9",
    "get_probability(deck, draw_count=players + 3, type=type) > 0.01",
]


def create_rules_writer(piece_count: int) -> GameWriter:
    """The pieces are supplies, which are not drawn, so that the time is that of the rules."""

    def write_files(directory: Path, seed: int) -> None:
        rules = "".join(f'[[rules]]\neach = "deck"\ncheck = "{check}"\n' for check in PIECE_RULES)
        sets = f'players = "2-5"\n[supplies.deck]\ndata = "deck.csv"\n{rules}'
        create_manifest_writer(sets)(directory, seed)
        rng = random.Random(seed)
        rows = "".join(
            f"Card {index},{rng.choice(WORDS[:8])},{rng.randrange(10)},{rng.randrange(8)},"
            f"Card {rng.randrange(piece_count)}\n"
            for index in range(piece_count)
        )
        (directory / "deck.csv").write_text("name,type,cost,attack,upgrades_to\n" + rows)

    return write_files


EXPORTS = [f"export {target}" for target in ("png", "svg", "cut", "tts", "vtt", "tgc", "mpc")]
TOKENS = '[disks.t]\nsize = "20mm"\nback = "back"\neach = { name = "range(5000)" }'
BOARD = '[boards.b]\ngrid = {{ shape = "hex", {}, links = "adjacent" }}'
WORKLOADS: list[tuple[str, GameWriter, list[str]]] = [
    ("300 cards", create_deck_writer(300), [*EXPORTS, "export png --format jpeg"]),
    ("1,000 cards", create_deck_writer(1000), ["list", "check", "build", "build --low-ink", "export png"]),
    ("1,000 cards on the built-in template", write_built_in_deck, ["build"]),
    ("10,000 cards", create_deck_writer(10000), ["check", "build", "export png"]),
    ("1,000 tiles, a picture each", create_tile_writer(1000), ["export png"]),
    ("10,000 tiles, a picture each", create_tile_writer(10000), ["export png"]),
    ("The seven games", copy_examples, ["check", "build", "export png", "export tts"]),
    ("The cookbook's wargame", copy_wargame, ["build"]),
    ("300 cards, 500 kB template with a shadow", write_heavy_template_game, ["build", "export png"]),
    ("300 cards in Chinese, 19 MB font", write_chinese_game, ["build"]),
    ("5,000 tokens", create_manifest_writer(TOKENS), ["build"]),
    ("2,000-space board", create_manifest_writer(BOARD.format('radius = 26, pitch = "15mm"')), ["build"]),
    (
        "900 mm board",
        create_manifest_writer(BOARD.format('radius = 10, pitch = "40mm"') + '\nsize = "900mm"'),
        ["export png"],
    ),
    ("5,000-row workbook", write_workbook_game, ["list", "build"]),
    ("10,000 pieces, ten `each` rules, four player counts", create_rules_writer(10000), ["check"]),
    ("100,000 pieces, ten `each` rules, four player counts", create_rules_writer(100000), ["check", "stats"]),
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="?", default="", help="run only the workloads whose name contains this")
    parser.add_argument("--punchboard", default=str(RELEASE_BINARY))
    parser.add_argument("--seed", type=int, default=random.randrange(1000, 10000))
    parser.add_argument("--runs", type=int, default=3)
    args = parser.parse_args()
    print(f"Seed {args.seed}, median of {args.runs} runs.\n")
    print("| Game | Command | Time (ms) | Peak memory (MB) | Output (MB) |\n|---|---|---|---|---|")
    for name, write_workload, commands in (workload for workload in WORKLOADS if args.only in workload[0]):
        with tempfile.TemporaryDirectory() as temporary_directory:
            directory = Path(temporary_directory) / "game"
            write_workload(directory, args.seed)
            for command in commands:
                output = [] if command in ("list", "check", "stats") else ["-o", "out"]
                (result,) = measure_commands(
                    [[args.punchboard, *command.split(), *output]], directory, args.runs
                )
                print(
                    f"| {name} | `{command}` | {result.seconds * 1000:.0f} | {result.peak_mb:.0f}"
                    f" | {result.output_mb:.1f} |",
                    flush=True,
                )


if __name__ == "__main__":
    main()
