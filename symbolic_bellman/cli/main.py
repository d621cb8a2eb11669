"""The `bellman` command."""

from __future__ import annotations

import io
import os
import signal
import sys
import threading
import traceback
from collections.abc import Sequence

from .. import files
from ..errors import BellmanError
from ..progress import show_progress
from . import commands
from .arguments import parser

BAD_INPUT, OUR_FAULT, INTERRUPTED, CLOSED_PIPE = 2, 4, 130, 141


def main(arguments: Sequence[str] | None = None) -> int:
    is_program = arguments is None and threading.current_thread() is threading.main_thread()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    sys.set_int_max_str_digits(0)
    try:
        options = parser().parse_args(arguments)
        # Python's own handler would wait for a long FLINT call, but grading has drafts to remove.
        handler = signal.default_int_handler if options.command == "grade" else signal.SIG_DFL
        for ending in (signal.SIGINT, signal.SIGTERM) if is_program else ():
            signal.signal(ending, handler)
        with show_progress(), files.keeping_inputs():
            status: int = getattr(commands, options.command)(options)
    except BellmanError as error:
        commands.tell(" ".join(str(error).splitlines()))
        return BAD_INPUT
    except commands.OutputError as error:
        commands.discard(sys.stdout)
        if isinstance(error.__cause__, BrokenPipeError):
            return CLOSED_PIPE
        commands.tell(f"standard output cannot be written: {error}")
        return BAD_INPUT
    except KeyboardInterrupt:
        if is_program:
            os._exit(INTERRUPTED)  # with no wait for the workers, which end with this process
        raise
    except Exception:  # left to Python it would exit with 1, which says that something is refuted
        ours = "this is a fault of ours, and says nothing of the input"
        commands.tell(f"{ours}\n{traceback.format_exc()}")
        return OUR_FAULT
    return status
