"""The `pyhearing` command. Each subcommand is a module with `add_arguments` and `run`."""

import argparse
import atexit
import gc
import os
import signal
import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from typing import NoReturn

from pyhearing.errors import InputError

COMMANDS = {
    "demo": "stage a moving talker in a noisy room, enhance it and draw the result",
    "enhance": "lift one talker out of a two-microphone recording",
    "track": "follow a talker's direction in a two-microphone recording",
    "locate": "find several talkers in a vector-sensor or Ambisonic recording",
    "simulate": "run audio through a hearing-aid link and measure its latency",
    "fit": "prescribe gains for an audiogram",
    "live": "enhance from a sound device to headphones",
    "export": "write the C core as source for any build system",
}
EXIT_BAD_INPUT, EXIT_INTERRUPTED, EXIT_BROKEN_PIPE = 2, 130, 141
_OBJECTS_BETWEEN_COLLECTIONS = 50_000


class Parser(argparse.ArgumentParser):
    """Reports a bad option in one line, like any other bad input."""

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see {self.prog} --help)")


def run_guarded(program: str, action: Callable[[], object]) -> int:
    """Run `action` and return the exit status, with one line on standard error if it cannot finish."""
    # As Ctrl-C does, so that half-written files are removed.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        action()
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return EXIT_BROKEN_PIPE
    except (InputError, OSError) as error:
        print(f"{program}: {' '.join(str(error).splitlines())}", file=sys.stderr)
        return EXIT_BAD_INPUT
    except KeyboardInterrupt:
        print(f"{program}: interrupted", file=sys.stderr)
        return EXIT_INTERRUPTED
    return 0


def _dispatch(arguments: Sequence[str]) -> None:
    parser = Parser(prog="pyhearing", description="The spatial front end of a hearing aid.")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        if name in arguments[:1]:  # Only the chosen command is imported.
            module = import_module(f"pyhearing.cli.{name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    options = parser.parse_args(arguments)
    options.run(options)


def main(arguments: Sequence[str] | None = None) -> int:
    if arguments is None:
        # The process is ours. Searching Numba's modules for garbage, on import and on exit, is slow.
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        atexit.register(gc.freeze)
    return run_guarded("pyhearing", lambda: _dispatch(sys.argv[1:] if arguments is None else arguments))
