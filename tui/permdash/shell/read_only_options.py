"""The options with which the client was seen to count a command as read-only."""

from typing import NamedTuple


class Options(NamedTuple):
    """Every letter was tried, so one that is missing is refused. Long options are a sample."""

    switches: str = ""
    """The letters, then the long names."""
    valued: str = ""
    """Likewise, for those that take a value."""
    refused: str = ""
    """Long names only."""


_GREP = Options(
    "abchilnoqrsuvwxzEFGHILPRTUVZ line-number recursive ignore-case count invert-match files-with-matches "
    "only-matching extended-regexp fixed-strings line-buffered quiet",
    "defmABCD include exclude exclude-dir color max-count context",
)
_DIFFS = "stat numstat shortstat name-only name-status color no-color no-ext-diff"
_COMMITS = f"{_DIFFS} oneline graph decorate no-decorate patch no-patch first-parent abbrev-commit"
_CHECKSUM = Options("bctwz check")

OPTIONS = {
    "grep": _GREP,
    "egrep": _GREP,
    "fgrep": _GREP,
    "rg": Options(
        "achilnoquvwFHLS hidden no-ignore line-number no-heading count files-with-matches ignore-case "
        "fixed-strings json smart-case",
        "defgmtABCT glob type type-not color max-count max-depth context",
        "files multiline pre sort",
    ),
    "sort": Options("bcdfghimnrsuzCMRV reverse unique numeric-sort", "ktS key", "output"),
    "date": Options("uIR utc", "dr date"),
    "ps": Options("acdefjlmwyAFHLNTV", "gnpqstuCGU sort"),
    "tree": Options("acdfghilnpqrstuvxACDFJNQSUX dirsfirst gitignore", "HILPT"),
    "pgrep": Options("acfilnovwxLV", "dgrstuFGOPU"),
    "lsof": Options("abghilnorstvxCEFHKLNOPQRSTUVX", "cdekpuA"),
    "file": Options("bchiklnprsvL mime-type", "F"),
    "base64": Options("dhD decode", "biw"),
    "md5sum": _CHECKSUM,
    "sha1sum": _CHECKSUM,
    "sha256sum": _CHECKSUM,
    "docker logs": Options("ft follow", "n tail since"),
    "git log": Options(
        f"ps {_COMMITS} all no-merges merges reverse follow left-right branches tags remotes",
        "nGS date author since until after before grep max-count diff-filter skip pretty format",
        "word-diff unified summary raw quiet output",
    ),
    "git show": Options(
        f"mps {_COMMITS} word-diff raw quiet", " date diff-filter pretty format", "unified summary output"
    ),
    "git diff": Options(
        f"lpsuBCDMR {_DIFFS} cached staged check word-diff quiet exit-code no-index summary ignore-all-space "
        "no-renames",
        "GOS diff-filter relative",
        "unified patch output",
    ),
    "git status": Options("bsv short branch porcelain ignored long", "uM untracked-files"),
    "git branch": Options(
        "ailrv all remotes list show-current merged no-merged verbose no-color",
        " contains sort",
        "format delete",
    ),
    "git rev-parse": Options(
        " abbrev-ref show-toplevel git-dir verify is-inside-work-tree git-common-dir symbolic-full-name",
        " short",
        "quiet",
    ),
    "git ls-files": Options(
        "cdfikmostuvz others exclude-standard cached modified error-unmatch ignored", "xX"
    ),
    "git rev-list": Options(" count all", "n max-count", "left-right"),
    "git blame": Options("eflnpstwCM porcelain", "L date"),
    "git tag": Options("il list", "n sort contains points-at"),
    "git describe": Options(" tags always dirty", " abbrev"),
    "git grep": Options("chilnoqvwEFGHLP cached count", "eABC"),
}
