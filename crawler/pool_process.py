"""What each of a pool's processes runs."""

import faulthandler
import logging
import os
import warnings

from crawler.failures import FetchError
from crawler.processes import Parent


def main() -> None:
    logging.disable()
    warnings.simplefilter("ignore")
    parent, nowhere = Parent(), os.open(os.devnull, os.O_WRONLY)
    for function, arguments, seconds in parent.messages():
        # This watchdog needs no interpreter lock, so it also ends a hang inside a C library.
        faulthandler.dump_traceback_later(seconds, exit=True, file=nowhere)
        try:
            result = function(*arguments)
        except FetchError as refusal:
            result = refusal
        except Exception as error:  # noqa: BLE001 - whatever a parser raises, it costs one page
            result = FetchError(f"It could not be read ({type(error).__name__}: {str(error)[:100]})")
        faulthandler.cancel_dump_traceback_later()
        parent.reply(result)


if __name__ == "__main__":
    main()
