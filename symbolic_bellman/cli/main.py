"""The `bellman` command."""

from __future__ import annotations

import io
import os
import signal
import sys
import threading
import traceback
from collections.abc import Sequence

from ..errors import BellmanError
from ..progress import show_progress
from . import commands
from .arguments import parser

BAD_INPUT, OUR_FAULT = 2, 4


def main(arguments: Sequence[str] | None = None) -> int:
    if arguments is None and threading.current_thread() is threading.main_thread():
        # Python's own handler would wait for a long FLINT call to return.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    sys.set_int_max_str_digits(0)
    try:
        options = parser().parse_args(arguments)
        commands.keep_inputs(options)
        with show_progress():
            status: int = getattr(commands, options.command)(options)
        sys.stdout.flush()
    except BellmanError as error:
        print(f"bellman: {' '.join(str(error).splitlines())}", file=sys.stderr)
        return BAD_INPUT
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except Exception:  # left to Python it would exit with 1, which says that something is refuted
        traceback.print_exc()
        print("bellman: this is a fault of ours, and says nothing of the input", file=sys.stderr)
        return OUR_FAULT
    return status
