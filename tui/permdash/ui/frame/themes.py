"""The pane's own two themes, and which theme it opens in."""

import os

from textual.theme import Theme

# The greys are nearly neutral: with more tint, a 256-colour terminal such as tmux turns them navy and teal.
DARK = Theme(
    "permdash-dark",
    dark=True,
    background="#17181c",
    surface="#26282e",
    foreground="#e0e2e6",
    primary="#82b4ff",
    accent="#ffab70",
    success="#7fd88f",
    warning="#f0cd66",
    error="#ff8087",
)
LIGHT = Theme(
    "permdash-light",
    dark=False,
    background="#fcfcfc",
    surface="#eaebed",
    foreground="#16171a",
    primary="#1450b4",
    accent="#a84300",
    success="#156b2c",
    warning="#7d5600",
    error="#b81c2b",
)
# These colours are chosen to be read as text, so Textual's paler variants are not needed.
for _theme in (DARK, LIGHT):
    for _role in ("primary", "accent", "success", "warning", "error"):
        _theme.variables[f"text-{_role}"] = getattr(_theme, _role)


def first_theme(remembered: str | None, *, no_color: bool) -> str:
    light = os.environ.get("COLORFGBG", "").rpartition(";")[2] in ("7", "15")
    if no_color:
        return "ansi-light" if light else "ansi-dark"
    return remembered or (LIGHT if light else DARK).name
