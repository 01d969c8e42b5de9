"""How a sentence-transformers model turns its tokens' vectors into one."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec

from superclawd_ls.model.errors import ModelUnavailable

MEAN = "mean"


def _weighted_by_position(tokens: Any) -> Any:
    import numpy as np

    return np.average(tokens, axis=0, weights=np.arange(1, len(tokens) + 1))


POOLINGS: dict[str, Callable[[Any], Any]] = {
    MEAN: lambda tokens: tokens.mean(axis=0),
    "mean_sqrt_len": lambda tokens: tokens.mean(axis=0),  # the same once it has unit length
    "cls": lambda tokens: tokens[0],
    "lasttoken": lambda tokens: tokens[-1],
    "max": lambda tokens: tokens.max(axis=0),
    "weightedmean": _weighted_by_position,
}


class _Module(msgspec.Struct):
    path: str
    type: str


def pooling_of(folder: Path) -> str:
    """Return the key in POOLINGS that a model's folder asks for, or raise ModelUnavailable."""
    modules = _read(folder / "modules.json", list[_Module]) or []
    place = next((each.path for each in modules if each.type.endswith("Pooling")), "1_Pooling")
    file = folder / place / "config.json"
    config = _read(file, dict[str, Any]) or {}
    # Older releases of the library write a flag for each mode, and newer ones write its name.
    flags = [key for key, is_on in config.items() if is_on and key.startswith("pooling_mode_")]
    named = config.get("pooling_mode") or flags or MEAN
    modes = [_short_name(str(each)) for each in (named if isinstance(named, list) else [named])]
    if len(modes) > 1 or modes[0] not in POOLINGS:
        raise ModelUnavailable(
            f"{file} asks for the pooling {' + '.join(modes)}, and not one of {', '.join(POOLINGS)}"
        )
    return modes[0]


def _short_name(mode: str) -> str:
    return mode.lower().removeprefix("pooling_mode_").removesuffix("_tokens").removesuffix("_token")


def _read(file: Path, shape: Any) -> Any:
    try:
        return msgspec.json.decode(file.read_text("utf-8-sig"), type=shape)
    except FileNotFoundError:
        return None
    except (OSError, ValueError, msgspec.DecodeError) as error:
        raise ModelUnavailable(f"{file} cannot be read: {error}") from error
