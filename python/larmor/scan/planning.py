"""Joins a command with the scan that its folder already holds. Nothing is written here."""

import itertools
import re
from pathlib import Path

from larmor.errors import BadStudy
from larmor.settings import Settings, canonical, number, short_names, stored_settings, unquoted

from . import inputs
from .record import END_KEYS, JOB_KEYS, RECORD, Member, Scan
from .values import Lists

LONGEST_NAME = 80
LOCK = ".scan.lock"


def _conflict(folder: Path, cause: str) -> BadStudy:
    return BadStudy(
        f"{folder} holds another scan: {cause}. Undo that, or name a new folder with -o"
    )


def _check_inputs(folder: Path, old: Scan, lines: list[str], digests: dict[str, str]) -> None:
    for before, now in itertools.zip_longest(old.case_lines, lines, fillvalue=""):
        if before != now:
            raise _conflict(folder, f"its case had '{before}' where this one has '{now}'")
    for name, digest in digests.items():
        if old.digests.get(name, digest) != digest:
            raise _conflict(folder, f"{name} has changed since it began")


def confirm_inputs(folder: Path, scan: Scan, member: Member) -> None:
    """A member may start days after the first, and reads the user's files as they are then."""
    case = Path(scan.case)
    values = [*filter(None, scan.settings.values()), *member.values.values()]
    digests = inputs.digests(case, values, Path(scan.home))
    _check_inputs(folder, scan, inputs.case_lines(case), digests)


def _end_is_raised(folder: Path, old: Scan, key: str, value: str) -> bool:
    """The end that a member ran to may have come from the case file."""
    stored = filter(None, (stored_settings(folder / member.name) for member in old.members))
    ends = [number(settings.get(key, "")) for settings in stored]
    new = number(value)
    return new is not None and all(end is not None and end <= new for end in ends)


def _check_settings(folder: Path, old: Scan, lists: Lists) -> None:
    for key in {**old.settings, **lists}:
        before, values = old.settings.get(key), lists.get(key, [])
        if key in old.keys:
            if not values:
                raise _conflict(folder, f"it varies {key}, which this command doesn't give")
        elif len(values) > 1:
            if before is None:
                raise _conflict(folder, f"it doesn't vary {key}")
        elif not key.startswith(JOB_KEYS):
            now = values[0] if values else ""
            if canonical(before or "") == canonical(now):
                continue
            if key not in END_KEYS or not _end_is_raised(folder, old, key, now):
                had, has = (f"{key}={one}" if one else f"no {key}" for one in (before, now))
                raise _conflict(folder, f"it was given {had}, and this command has {has}")


def _free_name(folder: Path, values: Settings, members: list[Member]) -> str:
    names = short_names(list(values))
    words = (f"{names[key]}={unquoted(value)}" for key, value in values.items())
    stem = ",".join(re.sub(r"[^A-Za-z0-9_.=+-]+", "_", word).strip("_") for word in words)
    stem = stem[:LONGEST_NAME].lstrip(".-")
    taken = {member.name.lower() for member in members}  # some file systems ignore case
    tries = itertools.chain([stem], (f"{stem}_{count}" for count in itertools.count(2)))
    return next(
        name for name in tries if name.lower() not in taken and not (folder / name).exists()
    )


def _stored_scan(folder: Path) -> Scan | None:
    if (folder / RECORD).exists():
        return Scan.load(folder)
    if folder.exists():
        ours = (LOCK, "scan.partial.json")
        if not folder.is_dir() or any(path.name not in ours for path in folder.iterdir()):
            raise BadStudy(f"{folder} exists and holds no scan; name a new folder with -o")
    return None


def plan(case: Path, lists: Lists, folder: Path) -> tuple[Scan, list[Member]]:
    """The whole scan, and those of its members that this command names."""
    lines, home = inputs.case_lines(case), Path.cwd()
    digests = inputs.digests(case, itertools.chain(*lists.values()), home)
    old = _stored_scan(folder)
    keys = [key for key, values in lists.items() if len(values) > 1 or (old and key in old.keys)]
    members = []
    if old:
        _check_settings(folder, old, lists)
        _check_inputs(folder, old, lines, digests)
        digests = old.digests | digests
        for member in old.members:  # a key that was fixed may be varied now
            values = {key: old.settings[key] or member.values[key] for key in keys}
            members.append(Member(member.name, values))
    if not keys:
        raise BadStudy("give a key two or more values, as in parameters.eta=1e-2,5e-3,2e-3")

    known = {tuple(map(canonical, member.values.values())): member for member in members}
    named = []
    for combination in itertools.product(*(lists[key] for key in keys)):
        found = known.get(tuple(map(canonical, combination)))
        if found is None:
            values = dict(zip(keys, combination, strict=True))
            found = Member(_free_name(folder, values, members), values)
            members.append(found)
        named.append(found)

    # Each member gets its folder at once, so a missing one was removed to be rid of that member.
    members = [one for one in members if one in named or (folder / one.name).exists()]
    settings = {key: None if key in keys else values[0] for key, values in lists.items()}
    return Scan(str(case.absolute()), str(home), settings, members, lines, digests), named
