"""The KEY=VALUE,VALUE,... words of the command."""

import math
import re

from larmor.errors import BadStudy
from larmor.settings import canonical, split_outside_brackets

Lists = dict[str, list[str]]  # the values of each key, in the command's order

MOST_MEMBERS = 1000  # the usual limit of a Slurm array, and more is probably a slip


def _values_of(word: str, text: str) -> list[str]:
    try:
        values = split_outside_brackets(text)
    except ValueError as error:
        raise BadStudy(f"{word}: {error}. Put a word with spaces in quotes") from None
    if "" in values:
        raise BadStudy(f"{word}: a value is missing. Write no space after a comma")
    if any(re.fullmatch(r"0[0-9]+([eE].*)?", value) for value in values[1:]):
        raise BadStudy(f"{word}: commas separate the values, so write decimals with a point")
    meanings = [canonical(value) for value in values]
    for index, value in enumerate(values):
        if meanings[index] in meanings[:index]:
            raise BadStudy(
                f"{word}: the value {value} comes twice. A vector needs brackets, as in [1,1,2]"
            )
    return values


def read_lists(words: list[str]) -> Lists:
    lists: Lists = {}
    for word in words:
        key, equals, text = (part.strip() for part in word.partition("="))
        if not equals or not key:
            raise BadStudy(f"'{word}' is not KEY=VALUE, such as parameters.eta=1e-2,5e-3")
        if key in lists:
            raise BadStudy(f"{key} is given twice; put its values in one list")
        lists[key] = _values_of(word, text)
    for key, values in lists.items():
        later = list(lists)[list(lists).index(key) + 1 :]
        if len(values) > 1 and (whole := [one for one in later if key.startswith(one + ".")]):
            raise BadStudy(f"{whole[0]} would replace the values of {key}; put it first")
    if (count := math.prod(map(len, lists.values()))) > MOST_MEMBERS:
        raise BadStudy(f"these values make {count} runs, and a scan takes at most {MOST_MEMBERS}")
    return lists
