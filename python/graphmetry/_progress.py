"""Progress of long calls: a user's callback, or a bar."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeAlias

Callback: TypeAlias = Callable[[str, int, int], None]
Progress: TypeAlias = bool | Callback

_QUIET_SECONDS = 0.5


class _Bar:
    """Appears on standard error once the work has lasted long enough to wonder about."""

    def __init__(self) -> None:
        self._started = time.monotonic()
        self._stage = ""
        self._bar: Any = None

    def __call__(self, stage: str, done: int, total: int) -> None:
        if time.monotonic() - self._started < _QUIET_SECONDS:
            return
        if stage != self._stage:
            from tqdm import tqdm

            self.close()
            self._stage = stage
            self._bar = tqdm(
                desc=stage,
                total=total or None,
                initial=done,
                leave=False,
                miniters=0,
                bar_format=None if total else "{desc}: {elapsed}",
            )
        self._bar.update(done - self._bar.n)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()


@contextmanager
def reporting(progress: Progress) -> Iterator[Callback | None]:
    if callable(progress):
        yield progress
    elif progress:
        bar = _Bar()
        try:
            yield bar
        finally:
            bar.close()
    else:
        yield None
