"""Holds Ctrl-C back until the library is at a point from which it can go on."""

import signal
import threading
from types import FrameType


class HeldInterrupt:
    """Within it Ctrl-C only sets `is_pending`. The handler from before gets it at the end."""

    def __init__(self) -> None:
        self.is_pending = False
        handler = signal.getsignal(signal.SIGINT)
        is_ours = threading.current_thread() is threading.main_thread()
        self._handler = handler if is_ours and callable(handler) else None

    def __enter__(self) -> "HeldInterrupt":
        if self._handler is not None:
            signal.signal(signal.SIGINT, self._note)
        return self

    def __exit__(self, *_: object) -> None:
        if self._handler is not None:
            signal.signal(signal.SIGINT, self._handler)
        if self.is_pending:
            (self._handler or signal.default_int_handler)(signal.SIGINT, None)

    def _note(self, _number: int, _frame: FrameType | None) -> None:
        self.is_pending = True
