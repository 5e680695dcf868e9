"""Small things that many parts do with a string."""

from __future__ import annotations

import os


def cut(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def common_prefix_length(one: str, other: str) -> int:
    return len(os.path.commonprefix([one, other]))  # noqa: RUF071, since these are no paths


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def digest(text: str) -> str:
    """A short name for the text. Stored files are named by it, so it must never change."""
    from hashlib import sha256

    return sha256(text.encode(errors="replace")).hexdigest()[:16]
