"""The token cache: always encrypted on disk, and shared between processes.

The key is a passphrase's, or else a random one that the operating system keeps. With neither, nothing is written.
Each change is made under a lock, on top of what is on disk, so that no process loses another's tokens.
"""

from __future__ import annotations

import json
import os
from base64 import b64decode, b64encode
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.kdf.scrypt import Scrypt
from msal import SerializableTokenCache

from flow_base.errors import FlowscopeError
from flow_base.files import locked, write_atomically
from flow_base.state import damaged, read_versioned, state_folder
from flow_base.strings import digest
from flow_engine.live.signin.keystore import PASSPHRASE, system_key

VERSION = 1
_WHAT = "token cache"


class EncryptedCache(SerializableTokenCache):  # type: ignore[misc]
    def __init__(self, path: Path, key_for: Callable[[bytes], bytes], wrong_key_hint: str) -> None:
        super().__init__()
        self._path = path
        self._key_for = cache(key_for)
        self._wrong_key_hint = wrong_key_hint
        self._salt = os.urandom(16)

    def reload(self) -> None:
        with locked(self._path.with_suffix(".lock")):  # Windows cannot replace a file that is being read
            self._read()

    def modify(self, *arguments: Any, **options: Any) -> None:
        """MSAL makes every change through this method."""
        with locked(self._path.with_suffix(".lock")):
            self._read()
            super().modify(*arguments, **options)
            self._write()

    def _read(self) -> None:
        if not self._path.exists():
            self.deserialize("")
            return
        stored = read_versioned(self._path, _WHAT, VERSION)
        try:
            self._salt, nonce, sealed = (b64decode(stored[part]) for part in ("salt", "nonce", "sealed"))
            self.deserialize(AESGCM(self._key_for(self._salt)).decrypt(nonce, sealed, None).decode())
        except (KeyError, TypeError, ValueError):
            raise damaged(self._path, _WHAT) from None
        except InvalidTag:
            raise FlowscopeError(f"{self._path}: this {_WHAT} cannot be decrypted", self._wrong_key_hint) from None

    def _write(self) -> None:
        nonce = os.urandom(12)
        sealed = AESGCM(self._key_for(self._salt)).encrypt(nonce, self.serialize().encode(), None)
        parts = {"salt": self._salt, "nonce": nonce, "sealed": sealed}
        stored = {"version": VERSION, **{name: b64encode(part).decode() for name, part in parts.items()}}
        write_atomically(self._path, json.dumps(stored), private=True)


def can_be_kept() -> bool:
    return bool(os.environ.get(PASSPHRASE) or system_key(state_folder("tokens")))


def open_cache(client_id: str, authority: str) -> EncryptedCache | None:
    """The cache of one app registration in one tenant, or None if there is nothing to encrypt it with."""
    folder = state_folder("tokens")
    name = digest(f"{authority} {client_id}".lower())
    start_over = "delete the file and sign in again."
    if passphrase := os.environ.get(PASSPHRASE):
        return EncryptedCache(
            folder / f"{name}-passphrase.json",
            lambda salt: Scrypt(salt, length=32, n=2**16, r=8, p=2).derive(os.fsencode(passphrase)),
            f"Set {PASSPHRASE} to the passphrase that it was saved with, or {start_over}",
        )
    if key := system_key(folder):
        return EncryptedCache(folder / f"{name}-system.json", lambda salt: key, f"Its key is gone, so {start_over}")
    return None
