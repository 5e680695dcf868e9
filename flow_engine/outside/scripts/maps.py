"""Finding an XSLT map in the Logic Apps Standard project, or the zip of one, that a flow came from."""

from __future__ import annotations

import re

from dsl.exports.bundles import Bundle, Folder, Zip
from dsl.model import Flow
from dsl.source import absolute
from flow_base.errors import FlowscopeError
from flow_base.suggest import choices
from flow_base.text import read_bytes

_SUFFIX = re.compile(r"\.xslt?$")


def read_map(flow: Flow, name: str) -> str:
    """The name is only compared with those in the folder, so it cannot lead out of it."""
    known = []
    for project in _projects(flow):
        for member in project.find("artifacts/maps/*.xsl*"):
            known.append(member.rpartition("/")[2])
            if _stem(known[-1]) == _stem(name):
                return project.source(member).text
    raise FlowscopeError(f"The project has no map '{name}' in Artifacts/Maps. {choices(name, known)}")


def _projects(flow: Flow) -> list[Bundle]:
    """Each workflow has a folder of its own in the project's."""
    if flow.file is None:
        return []
    file = absolute(flow.file)
    if file.suffix.lower() == ".zip":
        return [Zip(str(flow.file), read_bytes(file))]
    return [Folder(folder) for folder in (file, *file.parents[:2]) if folder.is_dir()]


def _stem(name: str) -> str:
    return _SUFFIX.sub("", name.lower())
