"""Crawls and archives on other machines, through RQ and Redis. Only the coordinator writes the database."""

from importlib.util import find_spec

from sportsdesk.errors import UserError

if not find_spec("rq"):
    raise UserError('Workers need an extra; in the project\'s folder, run: pip install ".[workers]"')
