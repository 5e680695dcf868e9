"""Two of our packages have names that a user's own may have. Whichever comes first on the path hides the other."""

import sys
import warnings
from importlib.util import find_spec
from pathlib import Path


def warn_if_shadowed() -> None:
    """Only a warning: a program that does not debug works beside a `dap` of its own."""
    for name in ("dsl", "dap"):
        if problem := _shadowing(name):
            warnings.warn(problem, RuntimeWarning, stacklevel=3)


def refuse_if_shadowed() -> None:
    if problem := _shadowing("dsl"):
        raise ImportError(problem)


def _shadowing(name: str) -> str | None:
    spec = getattr(sys.modules[name], "__spec__", None) if name in sys.modules else find_spec(name)
    ours = Path(__file__).parents[1] / name / "__init__.py"
    if spec is None or spec.origin is None or Path(spec.origin).resolve() == ours.resolve():
        return None
    return f"{spec.origin} hides flowscope's own package '{name}'. Rename yours, or take its folder off Python's path."
