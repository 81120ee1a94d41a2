"""Results as the built-in values that strict JSON can hold."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np


def convert_to_json_values(value: Any) -> Any:
    """Return nested dicts, lists and scalars, with None for an infinite or undefined number."""
    if isinstance(value, Mapping):
        return {str(key): convert_to_json_values(item) for key, item in value.items()}
    if isinstance(value, list | tuple | np.ndarray):
        return [convert_to_json_values(item) for item in value]
    if isinstance(value, np.generic):
        value = value.item()
    return None if isinstance(value, float) and not math.isfinite(value) else value
