"""Converts parsed JSON to msgspec types, leaving out what does not fit instead of refusing the whole."""

from contextlib import suppress
from functools import cache
from typing import Any, get_args, get_origin

import msgspec
from msgspec.structs import fields

_fields = cache(fields)


def fitting_parts(value: Any, wanted: Any) -> Any:
    """A field that does not fit gets its default, and such an item is dropped. None if nothing fits."""
    with suppress(msgspec.ValidationError):
        return msgspec.convert(value, wanted, strict=False)
    for option in (wanted, *get_args(wanted)):
        if isinstance(value, list) and get_origin(option) is list:
            items = (fitting_parts(item, *get_args(option)) for item in value)
            return [item for item in items if item is not None]
        if isinstance(value, dict) and isinstance(option, type) and issubclass(option, msgspec.Struct):
            return _fitting_fields(value, option)
    return None


def _fitting_fields(given: dict[str, Any], struct: type[msgspec.Struct]) -> msgspec.Struct | None:
    kept = {}
    for field in _fields(struct):
        if (value := fitting_parts(given.get(field.encode_name), field.type)) is not None:
            kept[field.name] = value
        elif field.required:
            return None
    return struct(**kept)
