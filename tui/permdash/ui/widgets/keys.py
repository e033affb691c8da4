"""Key bindings. The hints, the help, the palette and the manual's table are all made from them."""

from collections.abc import Iterator

from textual.binding import Binding
from textual.dom import DOMNode
from textual.keys import key_to_character

_NAMES = {"escape": "esc", "up": "↑", "down": "↓", "left": "←", "right": "→", "space": "space", "slash": "/"}


class Refusal(Exception):
    """A key does not apply here; the message says why."""


def key(keys: str, action: str, hint: str, meaning: str, *, shown: str | None = None) -> Binding:
    # With priority, the action runs in the app's turn for this key, not in a widget's queue.
    return Binding(keys, action, hint, tooltip=meaning, key_display=shown, priority=True)


def tool_key(keys: str, name: str, meaning: str) -> Binding:
    """A key that opens one of the app's `TOOLS`. Hints refer to it by `name`."""
    return Binding(keys, f"app.tool('{name}')", name, tooltip=meaning, priority=True, id=name)


def alias(keys: str, action: str) -> Binding:
    """A key that another binding's help already covers."""
    return Binding(keys, action, show=False, priority=True)


def key_name(binding: Binding) -> str:
    first = binding.key.split(",")[0]
    character = key_to_character(first)
    printable = character if character and character.isprintable() else None
    return binding.key_display or _NAMES.get(first) or printable or first


def own_keys(owner: type) -> list[Binding]:
    bindings = vars(owner).get("BINDINGS", ()) if owner.__module__.startswith("permdash") else ()
    return [binding for binding in bindings if isinstance(binding, Binding) and binding.tooltip]


def keys_of(*nodes: DOMNode) -> Iterator[tuple[DOMNode, Binding]]:
    """The documented keys of these nodes, the most specific first."""
    taken = set()
    for node in nodes:
        for owner in type(node).__mro__:
            for binding in own_keys(owner):
                if binding.key not in taken:
                    taken.add(binding.key)
                    yield node, binding
