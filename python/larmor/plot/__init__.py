"""`larmor plot`: one page about a run, and a movie of its slices."""

import argparse
from pathlib import Path

from larmor.errors import OutputError, exit_status


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="larmor plot", description="Draws one page from whatever outputs a run has."
    )
    add = parser.add_argument
    add("folder", type=Path, metavar="DIR", help="the run's folder")
    add("-o", "--output", type=Path, metavar="FILE", help="default: DIR/summary.png; or .pdf, .svg")
    add("--series", nargs="+", metavar="NAME", help="the columns of series.csv to draw")
    add("--fields", nargs="+", metavar="NAME", help="the quantities to show slices of")
    add("--plane", choices=("xy", "xz", "yz"), help="of the slices")
    add("--fit", nargs=2, type=float, metavar=("START", "END"), help="when to fit the growth rate")
    add(
        "--movie",
        nargs="?",
        const="",
        metavar="FILE",
        help="also make a movie of the slices: DIR/movie.mp4, or without ffmpeg DIR/movie.gif",
    )
    add("--fps", type=int, default=12, metavar="N", help="the movie's frames a second; default: 12")
    return parser


def _plot(options: argparse.Namespace) -> None:
    from larmor.outputs.run import Run
    from larmor.plot.movie import movie_path, write_movie
    from larmor.plot.page import Choices, write_page
    from larmor.plot.sections import choose_sections

    run = Run(options.folder)
    movie = None
    if options.movie is not None:
        if options.fps < 1:
            raise OutputError("--fps must be positive")
        path = movie_path(run.folder, options.movie)
        movie = choose_sections(run, options.fields, options.plane, moving=True), path
    page = options.output or run.folder / "summary.png"
    write_page(run, Choices(options.series, options.fields, options.plane, options.fit), page)
    print(f"Wrote {page}", flush=True)
    if movie:
        write_movie(*movie, options.fps)
        print(f"Wrote {path}")


def main(program: str, words: list[str]) -> int:
    options = _parser().parse_args(words)
    return exit_status(lambda: _plot(options))
