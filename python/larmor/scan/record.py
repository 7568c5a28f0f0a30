"""scan.json: what a scan is, and which folder holds each member."""

import fcntl
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

from larmor.errors import BadStudy, OutputError
from larmor.files import replacing
from larmor.settings import Settings, canonical, number, short_names, unquoted

RECORD = "scan.json"
FORMAT_VERSION = 1

END_KEYS = ("time.end", "time.steps")  # which may be raised
JOB_KEYS = ("parallel.", "time.walltime", "output.checkpoint_")  # which may change in any way


@dataclass(frozen=True)
class Member:
    name: str  # of its folder
    values: Settings  # of the scanned keys


@dataclass(frozen=True)
class Scan:
    case: str
    home: str  # where the command was given, since its paths start there
    settings: dict[str, str | None]  # in the command's order; None for a scanned key
    members: list[Member]
    case_lines: list[str]
    digests: dict[str, str]

    @property
    def keys(self) -> list[str]:
        return [key for key, value in self.settings.items() if value is None]

    @property
    def ends(self) -> Settings:
        return {key: canonical(value) for key in END_KEYS if (value := self.settings.get(key))}

    def words(self, member: Member) -> list[str]:
        """The member's case, as `larmor run` takes it."""
        changes = (f"{key}={value or member.values[key]}" for key, value in self.settings.items())
        return [self.case, *changes]

    def label(self, member: Member) -> str:
        names = short_names(self.keys)
        return ", ".join(f"{names[key]} = {unquoted(member.values[key])}" for key in names)

    def in_order(self) -> list[Member]:
        """Numbers rise, wherever in the list they were added. Other values keep their order."""

        def place(key: str, member: Member) -> tuple[bool, float]:
            value = number(member.values[key])
            listed = [canonical(other.values[key]) for other in self.members]
            return value is None, listed.index(
                canonical(member.values[key])
            ) if value is None else value

        return sorted(self.members, key=lambda member: [place(key, member) for key in self.keys])

    def save(self, folder: Path) -> None:
        with replacing(folder / RECORD) as partial:
            text = json.dumps({"format_version": FORMAT_VERSION, **asdict(self)}, indent=1)
            partial.write_text(text + "\n")

    @staticmethod
    def load(folder: Path) -> "Scan":
        path = folder / RECORD
        try:
            stored = json.loads(path.read_text())
            if stored.pop("format_version") > FORMAT_VERSION:
                raise OutputError(f"{path} was written by a newer Larmor")
            return Scan(**stored | {"members": [Member(**item) for item in stored["members"]]})
        except FileNotFoundError:
            raise OutputError(f"{folder} holds no scan: there is no {path}") from None
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise OutputError(f"{path} is damaged: {error!r}") from None


@contextmanager
def locked(path: Path, wait: bool = False) -> Iterator[None]:
    """The lock ends with the process, so a kill leaves none behind."""
    with path.open("a") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
        except BlockingIOError:
            raise BadStudy(f"{path.parent} is in use by another scan; wait for it to end") from None
        except OSError:
            pass  # some file systems of clusters have no locks
        yield
