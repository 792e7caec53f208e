#!/usr/bin/env python3
"""Runs the same decks through Punchboard and Typst, and prints the ratios as a Markdown table.

Run `cargo build --release` first. Needs Typst, GNU time, NumPy, Pillow and the Liberation fonts.
"""

import argparse
import random
import tempfile
from pathlib import Path

from make_art_deck import write_art_game
from make_deck import write_game
from timing import RELEASE_BINARY, measure_commands

TYPST_FLAGS = ["compile", "--ignore-system-fonts", "--font-path", "fonts"]
PDF = (["build"], ["--no-pdf-tags", "sheets.typ", "out/deck.pdf"])
PNG = (["export", "png"], ["--ppi", "300", "faces.typ", "out/{p}.png"])
WORKLOADS = [
    ("54 cards → PDF", write_game, 54, "vector", PDF),
    ("1,000 cards → PDF", write_game, 1000, "vector", PDF),
    ("300 photo cards → PDF", write_game, 300, "photo", PDF),
    ("300 cards → PNG", write_game, 300, "vector", PNG),
    ("300 photo cards → PNG", write_game, 300, "photo", PNG),
    ("Art: 9 PNG paintings → PDF", write_art_game, 9, "png", PDF),
    ("Art: 18 JPEG photographs → PDF", write_art_game, 18, "jpeg", PDF),
    ("Art: 36 masked images → PDF", write_art_game, 36, "masked", PDF),
    ("Art: 36 SVG drawings of 1 MB → PDF", write_art_game, 36, "svg", PDF),
    ("Art: a map of 40,000 paths → PDF", write_art_game, 1, "map", PDF),
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--punchboard", default=str(RELEASE_BINARY))
    parser.add_argument("--typst", default="typst")
    parser.add_argument("--seed", type=int, default=random.randrange(1000, 10000))
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--only", default="", help="run the workloads whose name contains this text")
    args = parser.parse_args()
    print(f"Seed {args.seed}, median of {args.runs} runs; Punchboard / Typst.\n")
    print("| Work | Time (ms) | Speed | Peak memory (MB) | Share | Output (MB) | Share |")
    print("|---|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as temporary_directory:
        for name, write_files, card_count, art, (punchboard_flags, typst_flags) in WORKLOADS:
            if args.only not in name:
                continue
            directory = Path(temporary_directory) / f"{art}-{card_count}"
            if not directory.exists():
                write_files(directory, card_count, art, args.seed)
            commands = [
                [args.punchboard, *punchboard_flags, "-o", "out"],
                [args.typst, *TYPST_FLAGS, *typst_flags],
            ]
            punchboard, typst = measure_commands(commands, directory, args.runs)
            print(
                f"| {name} | {punchboard.seconds * 1000:.0f} / {typst.seconds * 1000:.0f}"
                f" | **{typst.seconds / punchboard.seconds:.1f}×**"
                f" | {punchboard.peak_mb:.0f} / {typst.peak_mb:.0f}"
                f" | {punchboard.peak_mb / typst.peak_mb:.2f}"
                f" | {punchboard.output_mb:.2f} / {typst.output_mb:.2f}"
                f" | {punchboard.output_mb / typst.output_mb:.2f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
