"""Notices when a SQLite store's files are overwritten or deleted while it is open. SQLite itself would go on.

In WAL mode, commits go to the log (`-wal`). Only a checkpoint writes to the main file, and it notes its progress in
the log's index (`-shm`), whose layout is at https://sqlite.org/walformat.html. So if the main file has changed and the
index tells of no checkpoint, something else wrote to it.
"""

import os
import struct
import time
import weakref
from contextlib import suppress
from pathlib import Path
from threading import RLock
from typing import NamedTuple

from ledger.errors import StoreError
from ledger.store import forks

_INDEX = struct.Struct("=14xHI12x8s56xI28xI")
_LOG_HEADER_BYTES, _FRAME_HEADER_BYTES = 32, 24
_COARSEST_FILE_TIME = 2 * 10**9  # In nanoseconds.
_CHECKPOINT_FRAMES = 1_000  # SQLite's own default.


class Index(NamedTuple):
    page_size: int
    frames: int
    """How many pages the log contains."""
    salt: bytes
    """It changes whenever the log starts again from its beginning."""
    copied: int
    """How many frames checkpoints have copied into the main file."""
    attempted: int
    """A checkpoint sets this before it copies anything, and `copied` when it has finished."""

    @property
    def progress(self) -> tuple[bytes, int, int]:
        return self.salt, self.copied, self.attempted

    @property
    def log_size(self) -> int:
        """The fewest bytes that the log can have."""
        return self.frames and _LOG_HEADER_BYTES + self.frames * (_FRAME_HEADER_BYTES + self.page_size)

    @property
    def checkpoint_unfinished(self) -> bool:
        """One is running, or SQLite has recovered from a crash and cannot tell how far the last one got."""
        return self.attempted > self.copied

    @property
    def checkpoint_due(self) -> bool:
        return self.checkpoint_unfinished or (self.frames >= _CHECKPOINT_FRAMES and self.frames > self.copied)


class _IndexFiles:
    """Closing any descriptor of a file drops every lock that the process has on it, and SQLite locks the index.

    So an index is opened once in a process, and closed only when it has been deleted.
    """

    def __init__(self) -> None:
        self._descriptors: list[int] = []
        self._lock = RLock()
        forks.watch(self)

    def open(self, path: str) -> int:
        with self._lock:
            self._close_deleted()
            wanted = os.stat(path)
            for descriptor in self._descriptors:
                if os.path.samestat(os.fstat(descriptor), wanted):
                    return descriptor
            self._descriptors.append(os.open(path, os.O_RDONLY))
            return self._descriptors[-1]

    def _close_deleted(self) -> None:
        for descriptor in [each for each in self._descriptors if not os.fstat(each).st_nlink]:
            self._descriptors.remove(descriptor)
            os.close(descriptor)

    def before_fork(self) -> None:
        """The parent keeps its descriptors."""

    def in_child(self) -> None:
        self._lock = RLock()
        while self._descriptors:
            os.close(self._descriptors.pop())  # A child starts with no locks to drop.


_index_files = _IndexFiles()


class Log:
    """The log and its index. Use it only while a connection is open: the last one to close deletes both files.

    It avoids `stat` on the log. After one, Linux updates the file's time more finely, which slows every commit's sync.
    """

    def __init__(self, main: str) -> None:
        self._main, self._folder = main, os.path.dirname(main)
        self._index = _index_files.open(f"{main}-shm")
        self._log = os.open(f"{main}-wal", os.O_RDONLY)  # SQLite locks nothing in the log, so this may be closed.
        self._closing = weakref.finalize(self, os.close, self._log)
        self._closing.atexit = False
        self._opened = {"-wal": os.fstat(self._log), "-shm": os.fstat(self._index)}
        self._folder_time: int | None = None
        # The main file's time and size, and the checkpoints' progress at that moment.
        self._seen: tuple[tuple[int, int], tuple[bytes, int, int]] | None = None

    def index(self) -> Index:
        return Index._make(_INDEX.unpack(os.pread(self._index, _INDEX.size, 0).ljust(_INDEX.size, b"\0")))

    def damage(self) -> str | None:
        """What has happened to the files, if anything. Raises `FileNotFoundError` if one is gone."""
        # The garbage collector closes the log before it closes a store that was dropped. By then the descriptor's
        # number may belong to another file, which would look like damage.
        return (self._damage_to_names() or self._damage_to_contents()) if self._closing.alive else None

    def _damage_to_names(self) -> str | None:
        folder_time = os.stat(self._folder).st_mtime_ns  # It changes when a file is deleted or renamed.
        if folder_time == self._folder_time:
            return None
        settled = time.time_ns() - folder_time > _COARSEST_FILE_TIME
        for suffix, opened in self._opened.items():
            if not os.path.samestat(os.stat(self._main + suffix), opened):
                return f"its {suffix} file was replaced"
        if settled:  # File times are coarse, so while this one is recent, another change could leave it the same.
            self._folder_time = folder_time
        return None

    def _damage_to_contents(self) -> str | None:
        seen, before = self._seen, self.index()
        main, log_size = os.stat(self._main), os.lseek(self._log, 0, os.SEEK_END)
        version = (main.st_mtime_ns, main.st_size)
        changed = seen is None or seen[0] != version
        if seen == (version, before.progress) and log_size >= before.log_size:
            return None  # As it nearly always is.
        newer_than_log = changed and os.fstat(self._log).st_mtime_ns < main.st_mtime_ns <= time.time_ns()
        after, progress = self.index(), before.progress
        if after.progress != progress:
            return None  # A checkpoint ran while we were reading, so the readings cannot be compared.
        frames = min(before.frames, after.frames)
        if log_size < min(before.log_size, after.log_size):
            return "its -wal file was deleted or emptied"
        if before.checkpoint_unfinished:
            return None
        if changed and seen and seen[1] == progress:
            return "it was overwritten"
        # This works even on the first check: until a log is checkpointed, it must be newer than the main file.
        if newer_than_log and frames and not before.attempted:
            return "it was overwritten"
        self._seen = (version, progress)
        return None


class Files:
    """One store's files. Damage is noted in a file beside them, so that a restart does not hide it."""

    def __init__(self, name: str) -> None:
        self._name, self._path = name, os.path.abspath(name)
        self.main = os.path.realpath(name)
        self._damage_file = f"{self.main}-damaged"
        self._first_stat: os.stat_result | None = None
        self._damage: str | None = None

    def open_log(self) -> Log:
        try:
            return Log(self.main)
        except FileNotFoundError as error:
            self._require_same_file()
            raise self._damaged(_deleted(error)) from None

    def check(self, log: Log | None) -> None:
        """Raises `StoreError` unless the files are as SQLite left them."""
        self._require_same_file()
        self.require_no_known_damage()
        try:
            damage = log.damage() if log else None
        except FileNotFoundError as error:
            self._require_same_file()
            damage = _deleted(error)
        if damage:
            raise self._damaged(damage)

    def require_no_known_damage(self) -> None:
        if self._damage is None and os.access(self._damage_file, os.F_OK):
            self._damage = "its files were changed"
        if self._damage:
            raise self._refusal()

    def _require_same_file(self) -> None:
        """SQLite would go on writing to a deleted or replaced file, and no other process would see those permits."""
        try:
            now = os.stat(self._path)
        except FileNotFoundError:
            pass
        else:
            self._first_stat = self._first_stat or now
            if os.path.samestat(self._first_stat, now):
                return
        raise StoreError(f"{self._name} was moved, deleted or replaced while it was open; restart this process")

    def _damaged(self, damage: str) -> StoreError:
        self._damage = damage
        refusal = self._refusal()
        with suppress(OSError):  # This process refuses in any case.
            Path(self._damage_file).write_text(f"{refusal}\n", "utf-8", "replace")
        return refusal

    def _refusal(self) -> StoreError:
        return StoreError(
            f"{self._name} may have lost permits: {self._damage} while it was open; stop every process that uses it, "
            f"put in its place a copy on which `rledger restore --hold` was run, delete {self._damage_file}, "
            "and read back before you release it"
        )


def _deleted(error: FileNotFoundError) -> str:
    return f"its -{error.filename.rpartition('-')[2]} file was deleted"
