"""`larmor plot`: one page about a run or several, and a movie of its slices."""

import argparse
from dataclasses import fields
from pathlib import Path

from larmor.errors import OutputError, exit_status


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="larmor plot",
        description="Draws one page from whatever outputs a run has, or several runs together.",
    )
    add = parser.add_argument
    add("folders", type=Path, nargs="+", metavar="DIR", help="the folder of a run or of a scan")
    add(
        "-o",
        "--output",
        type=Path,
        metavar="FILE",
        help="a .png, .pdf or .svg; by default DIR/summary.png, or for several comparison.png",
    )
    add("--series", nargs="+", metavar="NAME", help="the columns of series.csv to draw")
    add("--fields", nargs="+", metavar="NAME", help="the quantities to show slices of")
    add("--profiles", nargs="+", metavar="NAME", help="the averages to draw against position")
    add("--time", choices=("linear", "log"), help="the series' axis; log fits a power law")
    add("--plane", choices=("xy", "xz", "yz"), help="of the slices")
    add("--fit", nargs=2, type=float, metavar=("START", "END"), help="the times to fit over")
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
    from larmor.outputs.runs import open as open_runs
    from larmor.plot.choices import Choices
    from larmor.plot.comparison import draw_comparison
    from larmor.plot.layout import check_format, save, styled
    from larmor.plot.movie import movie_path, write_movie
    from larmor.plot.page import draw_page
    from larmor.plot.sections import choose_sections

    first, *others = options.folders
    run = open_runs(first, *others)
    are_several = not isinstance(run, Run)
    movie = None
    if options.movie is not None:
        if are_several:
            raise OutputError("--movie takes the folder of one run")
        if options.fps < 1:
            raise OutputError("--fps must be positive")
        path = movie_path(run.folder, options.movie)
        movie = choose_sections(run, options.fields, options.plane, moving=True), path
    page = options.output or (
        Path("comparison.png") if others else first.expanduser() / "summary.png"
    )
    check_format(page)
    if options.fit and not options.fit[0] < options.fit[1]:
        raise OutputError("the START of --fit must come before its END")
    choices = Choices(**{field.name: getattr(options, field.name) for field in fields(Choices)})
    findings: list[str] = []
    with styled():
        save((draw_comparison if are_several else draw_page)(run, choices, findings), page)
    for finding in findings:
        print(finding)
    print(f"Wrote {page}", flush=True)
    if movie:
        write_movie(*movie, options.fps)
        print(f"Wrote {path}")


def main(program: str, words: list[str]) -> int:
    options = _parser().parse_args(words)
    return exit_status(lambda: _plot(options))
