"""Reading what people type into forms."""

import re

from flask import abort, request

from dashboard.context import db
from store import sports

MAX_PHRASES = 500


def phrases(field: str, separators: str = ",\n") -> list[str]:
    found = list(dict.fromkeys(filter(None, map(str.strip, re.split(f"[{separators}]", request.form.get(field, ""))))))
    if len(found) > MAX_PHRASES:
        abort(400, f"The {field} are more than the limit of {MAX_PHRASES}.")
    return found


def sport_id(name: str | None) -> str | None:
    return sports.find(db(), name).id if name else None
