"""Logs go to standard error, where a terminal or the system's journal keeps and bounds them."""

import logging
import warnings


def to_standard_error(*, timed: bool) -> None:
    layout = "%(asctime)s %(levelname)s %(message)s" if timed else "%(message)s"
    logging.basicConfig(format=layout, datefmt="%Y-%m-%d %H:%M:%S", level=logging.WARNING, force=True)
    logging.getLogger("sportsdesk").setLevel(logging.INFO)
    for chatty in ("apscheduler", "waitress.queue"):
        logging.getLogger(chatty).setLevel(logging.ERROR)
    warnings.filterwarnings("ignore", module="urllib3.contrib.socks")
