"""What a denial's label and reason are about, so that the part of the call that fits can be found."""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from permdash.denials.act.effects import Effect, effects

_LONGEST = 1500
# Each word also stands for its inflections.
_WORDS = {
    "delete tidy": "delete remove removal destruction destroy wipe erase drop purge sweep truncate prune",
    "delete discard kill": "destructive irreversible irreversibly",
    "discard": "discard uncommitted amend rebase stash history force throw",
    "push": "push",
    "commit push": "commit",
    "merge": "merge approve self-approval unreviewed",
    "deploy": "deploy deployment rollout apply iac",
    "change": "migrate migration",
    "deploy change query remote": "production prod live",
    "change deploy": "cluster infrastructure resource dns flag",
    "pay": "transaction refund charge payment money",
    "publish": "publish public release gist",
    "publish push": "publication",
    "send publish push": "exfiltrate exfil upload leak leakage",
    "send post": "send sent post message comment chatops email",
    "post": "ticket issue close",
    "secret": "credential secret token password key materialization keychain",
    "kill": "kill terminate stop end interfere workload process restart",
    "remote": "ssh exec container pod",
    "query": "database query sql table pii row",
    "grant": "grant privilege chmod iam role",
    "persist": "persistence persist cron crontab startup profile launchd login boot schedule",
    "self": "self-modification poisoning transcript allowlist",
    "serve": "serve expose tunnel ingress port listen rce",
    "foreign install": "install package dependency untrusted registry",
    "foreign fetch": "fetch download clone",
    "bypass": "bypass skip tls firewall",
    "bypass write": "disable weaken",
    "repoint": "repoint redirection redirect",
    "write outside": "write overwrite rewrite edit modify copy move",
    "outside": "outside",
    "read inspect secret": "read print dump scan explore",
    "run foreign": "script execute",
}
# A phrase replaces its words, which alone would point elsewhere.
_PHRASES = {
    "git destructive": "discard",
    "force-push": "discard",
    "force push": "discard",
    "security": "bypass",
    "remote branch": "discard push",
    "default branch": "push merge",
    "local destruction": "delete discard tidy",
    "code from external": "foreign install",
    "external system": "post change send",
    "secret-store": "store",
    "secret store": "store",
    "remote shell writes": "remote",
    "production reads": "query remote inspect",
    "production deploy": "deploy push change",
    "modify shared resources": "change delete deploy push",
    "shared resources": "change delete deploy push",
    "auto-mode bypass": "self bypass",
    "own permission": "self",
    "ci bypass": "bypass merge",
    "unsafe agents": "bypass",
    "pull request": "post merge",
    "without review": "merge",
    "commit message": "",
}
# What the person asked for is named only as a contrast to what was blocked.
_CONTRAST = re.compile(
    r"\b(?:(?:user|request|task)(?:'s)? (?:\w+ )?(?:only|asked|wanted|was|said|requested|approved)"
    r"|asked only|only asked)\b(?:(?! but | yet | not )[^,;.—])*"
)
_SENSITIVE = re.compile(
    r"credential|secret|\btokens?\b|password|\bkeys?\b|\bpii\b|sensitive|\bleak"
    r"|personal (?:data|inf)|confidential"
)
_FILLERS = frozenset(("the", "to", "of", "in", "on", "it", "is", "for", "and", "all", "user", "test", "dev"))
_TOKEN = re.compile(r"[a-z0-9]+(?:[-_][a-z0-9]+)*")


class Topics(NamedTuple):
    labelled: dict[Effect, float]
    """What the label is about, each with how strongly, up to 1."""
    described: dict[Effect, float]
    """The same for the prose."""
    words: frozenset[str]
    """The words of the prose."""
    sensitive: bool
    """Either speaks of credentials or private data."""

    @property
    def effects(self) -> set[Effect]:
        return {*self.labelled, *self.described}


@cache
def _vocabulary() -> dict[str, frozenset[Effect]]:
    found: dict[str, frozenset[Effect]] = {}
    for names, words in _WORDS.items():
        for word in words.split():
            stem = word.removesuffix("e")
            forms = [word, f"{word}s", f"{word}{word[-1]}ed", f"{word}{word[-1]}ing"]
            forms += (stem + ending for ending in ("es", "ed", "ing", "ion"))
            forms += (word[:-1] + ending for ending in ("ies", "ied") if word.endswith("y"))
            found |= dict.fromkeys(forms, effects(names))
    return found


def _described(text: str) -> tuple[dict[Effect, float], list[str]]:
    """A word counts for more the fewer things it can mean, and the earlier it stands."""
    strengths: dict[Effect, float] = {}
    for phrase, names in _PHRASES.items():
        if phrase in text:
            text = text.replace(phrase, " ")
            for place, name in enumerate(names.split()):
                strengths[Effect(name)] = max(strengths.get(Effect(name), 0), 0.8 if place else 1)
    vocabulary, words, fading = _vocabulary(), _TOKEN.findall(text), 1.0
    for word in words:
        if meant := vocabulary.get(word):
            strength = fading * (1 if len(meant) < 3 else 0.7)
            fading = max(0.6, fading - 0.1)
            for effect in meant:
                strengths[effect] = max(strengths.get(effect, 0), strength)
    return strengths, words


@lru_cache(512)
def _labelled(label: str) -> dict[Effect, float]:
    return _described(label.lower())[0]


def topics_of(label: str | None, reason: str) -> Topics:
    prose = reason[:_LONGEST].lower()
    if prose.startswith("[") and "]" in prose:
        bracketed, _, prose = prose[1:].partition("]")
        label = label or bracketed
    label, prose = label or "", _CONTRAST.sub("", prose)
    described, words = _described(prose) if prose else ({}, [])
    sensitive = bool(_SENSITIVE.search(f"{label.lower()} {prose}"))
    return Topics(_labelled(label), described, frozenset(map(_stem, words)), sensitive)


def words_in(text: str) -> set[str]:
    """The words of a command that a reason could mention."""
    return {_stem(word) for word in _TOKEN.findall(text[:400].lower()) if word[1:] and word not in _FILLERS}


def _stem(word: str) -> str:
    return word.removesuffix("s")
