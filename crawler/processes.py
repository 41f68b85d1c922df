"""A module run as a child process, with a pipe each way.

The children of `multiprocessing` print a traceback if Ctrl-C or their parent's death finds them starting up.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import Any


class Process(subprocess.Popen[bytes]):
    def __init__(self, module: str) -> None:
        """-P keeps the working folder's files from being imported. In its own session, it gets no Ctrl-C."""
        command = [sys.executable, "-P", "-m", module]
        super().__init__(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True)

    def send(self, message: object) -> None:
        assert self.stdin
        with suppress(OSError):  # it has died, as `receive` and `poll` will tell
            self.stdin.write(pickle.dumps(message))
            self.stdin.flush()

    def receive(self) -> Any:
        assert self.stdout
        return pickle.load(self.stdout)

    def end(self) -> None:
        with suppress(OSError), self:
            self.kill()
        self.wait()


class Parent:
    """The other end, in the child."""

    def __init__(self) -> None:
        self._replies = os.dup(1)
        os.dup2(2, 1)  # so that nothing a library prints is taken for a reply

    def messages(self) -> Iterator[Any]:
        """They end when the parent does, however that happens."""
        with suppress(EOFError, pickle.UnpicklingError):
            while True:
                yield pickle.load(sys.stdin.buffer)

    def reply(self, message: object) -> None:
        with suppress(OSError), os.fdopen(self._replies, "wb", closefd=False) as pipe:
            pipe.write(pickle.dumps(message))

    def follow_in_death(self) -> None:
        """For a thread of its own, once the last message has been read."""
        os.read(0, 1)
        os._exit(1)
