"""Telling a pasted address of a cloud run from the name of a file."""

from __future__ import annotations

import re
from pathlib import PurePath


def address_in(name: str | PurePath) -> str | None:
    """The address that `name` is, if it is one. A `Path` has lost one slash of it, and on Windows turned the rest."""
    text = str(name).strip().strip("<>\"'").replace("\\", "/")
    if re.match(r"(?i)/subscriptions/[^/]+/resourcegroups/", text):
        return text
    found = re.match(r"(?i)(https?):/+", text)
    return f"{found[1]}://{text[found.end() :]}" if found else None
