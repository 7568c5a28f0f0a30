"""Follows a page of the manual as its reader would, in the current folder."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

from helpers import LARMOR, MPIEXEC, ROOT, TIMEOUT, environment


def listings(page):
    """The language and the text of each fenced block."""
    text = (ROOT / page).read_text(encoding="utf-8")
    return re.findall(r"^```(\w*)\n(.*?)^```$", text, re.DOTALL | re.MULTILINE)


def _output_of(*words):
    env = environment({"PYTHONPATH": str(ROOT / "python"), "MPLBACKEND": "agg"})
    env["PATH"] = f"{LARMOR.parent}:{env['PATH']}"
    result = subprocess.run(
        words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=TIMEOUT, env=env
    )
    assert result.returncode == 0, f"{words[-1]}\n{result.stdout}"
    return result.stdout


def run_shell(text):
    launcher = f'mpirun() {{ {shlex.quote(MPIEXEC)} "$@"; }}\n'
    return _output_of("bash", "-euo", "pipefail", "-c", launcher + text)


def run_python(text):
    return _output_of(sys.executable, "-c", text)


def follow(blocks):
    """Saves the files, runs the commands, and looks for each `output` in what came before it."""
    printed, session = "", ""
    for language, text in blocks:
        if language == "sh":
            printed = run_shell(text)
        elif language == "python":
            session += text
            printed = run_python(session)
        elif language == "output":
            assert all(line in printed for line in text.splitlines()), f"{text}\n{printed}"
        elif named := re.match(r"(?://|#) (\S+\.(?:ac|toml))\n", text):
            Path(named[1]).write_text(text, encoding="utf-8")
        else:
            assert language == "ac", f"nothing tests this listing:\n{text}"
            Path("example.ac").write_text(text, encoding="utf-8")
            run_shell("acc example.ac --emit ir")
