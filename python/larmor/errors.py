"""What can be wrong with a user's files, and how a command reports it."""

import sys
import warnings
from collections.abc import Callable


class OutputError(Exception):
    """An output is missing, damaged, or doesn't hold what was asked for."""


class MissingOutput(OutputError):
    """The run has not written this output."""


class BadStudy(Exception):
    """A mistake in a scan or a scaling study, found before anything was written."""


class OutputWarning(UserWarning):
    """A part of an output was left out, or may not be what it seems."""


def exit_status(command: Callable[[], int | None]) -> int:
    """Runs a command, with the program's own style of messages and its exit statuses."""

    def fail(message: object, status: int) -> int:
        print(f"error: {message}", file=sys.stderr)
        return status

    with warnings.catch_warnings():
        warnings.showwarning = lambda text, *_, **__: print(f"warning: {text}", file=sys.stderr)
        try:
            return command() or 0
        except (OutputError, BadStudy) as error:
            return fail(error, 2)
        except ModuleNotFoundError as error:
            return fail(
                f"this command needs {error.name}, which {sys.executable} lacks. Install it, "
                "or set LARMOR_PYTHON to a Python that has it",
                1,
            )
        except OSError as error:
            return fail(error, 1)
        except KeyboardInterrupt:
            return fail("interrupted", 4)
