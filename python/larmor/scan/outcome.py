"""How far each member has come. Its folder keeps that, so that members can run on any node."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from larmor.files import replacing
from larmor.settings import Settings, differing_keys, stored_settings

from .record import END_KEYS, JOB_KEYS, Member, Scan

OUTCOME = "member.json"
LOG = "member.log"
STATES = {0: "finished", 3: "diverged", 4: "stopped", 75: "paused", None: "unfinished"}
HARMLESS = (*END_KEYS, *JOB_KEYS, "output.", "diagnostics.")


@dataclass(frozen=True)
class Outcome:
    status: int | None = None  # of the last `larmor run`; None while it runs, or after a kill
    message: str = ""
    ends: Settings = field(default_factory=dict)
    settings: Settings = field(default_factory=dict)  # as that run stored them

    def save(self, home: Path) -> None:
        with replacing(home / OUTCOME) as partial:
            partial.write_text(json.dumps(asdict(self), indent=1) + "\n")

    @staticmethod
    def load(home: Path) -> "Outcome | None":
        try:
            return Outcome(**json.loads((home / OUTCOME).read_text()))
        except FileNotFoundError:
            return None
        except (ValueError, TypeError):
            return Outcome()


@dataclass(frozen=True)
class Progress:
    state: str
    message: str = ""

    @property
    def is_final(self) -> bool:
        """A run that has diverged would do so again, bit for bit."""
        return self.state in ("finished", "diverged")


def progress_of(scan: Scan, folder: Path, member: Member) -> Progress:
    home = folder / member.name
    outcome, now = Outcome.load(home), stored_settings(home)
    if outcome is None:
        return (
            Progress("altered", "it holds a run that the scan didn't start")
            if now
            else Progress("waiting")
        )
    if outcome.settings and now:
        changed = differing_keys([outcome.settings, now])
        if changed := [key for key in changed if not key.startswith(HARMLESS)]:
            return Progress("altered", f"it was run outside the scan, with another {changed[0]}")
    if outcome.status == 0 and (outcome.ends != scan.ends or not (home / "series.csv").exists()):
        return Progress("unfinished")
    return Progress(STATES.get(outcome.status, "failed"), outcome.message)


def exit_status_of(states: set[str]) -> int:
    """A pause comes first, so that a chain of jobs goes on until nothing is left to resume."""
    ranked = {"paused": 75, "failed": 1, "altered": 1, "stopped": 4, "diverged": 3}
    ranked |= {"unfinished": 75, "waiting": 75}
    return next((status for state, status in ranked.items() if state in states), 0)
