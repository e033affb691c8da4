"""How strongly the name of a variable, option, header or key says that its value is a secret."""

from enum import IntEnum
from functools import lru_cache

from permdash.masking.source import regex

_HINT = (
    r"pass|pw|secret|token|key|auth|cred|cookie|sig|sess|sid|pin|psk|otp|pat|jwt|bearer|salt|mnem|seed|appid"
    r"|stringdata"
)
_SECRET = (
    r"\w*(?:password|passwd|passphrase|passcode|secret|token|credentials?|authorization|cookies?)"
    r"|(?:\w*(?:store|key|ssh|db|sql|require|root|admin|user|pg|smtp|ftp|mail|vnc))?(?:pass|pwd?)"
    r"|\w*(?:api|access|secret|private|auth|app|license)key|masterauth|pword|creds|pin|psk|t?otp|jwt|bearer"
    r"|mnemonic"
)
_PERHAPS_SECRET = (
    r"keys?|\w*auth|secrets|tokens|passwords|sig|signature|pat|salt|seed|appid|\w*sess(?:ion|id)\w*|sid"
)
_SECRET_KEY_KINDS = (
    r"api|access|secret|private|priv|account|licen[sc]e|signing|encryption|master|auth|app|application"
    r"|client|consumer|subscription|shared|preshared|admin|service|role|unseal|deploy|functions"
)
# A word before the secret one that turns it into something else: `page_token`, `primary_key`.
_OTHER_THING = (
    r"next|page|continuation|pagination|starting|max|min|num|pad|eos|bos|cancellation|idempotency"
    r"|primary|foreign|sort|cache|partition|public|pub|publishable|object|issue|project|routing|host|recv"
    r"|first|second|single|multi|proxy(?= pass$)|exit|status"
)
# A first word that makes the name a switch: `--no-password`, `--unset-token`.
_SWITCH = r"no|unset|with|without|ask|prompt|show|hide|print|use|skip|has|is|allow|enable|disable|ignore"
# A later word that makes the value a fact about the secret: `TOKEN_FILE`, `secretName`.
_FACT = (
    r"file|files|path|dir|url|uri|endpoint|host|server|id|ids|name|names|ref|arn|type|kind|env|var|header"
    r"|command|cmd|helper|stdin|fd|length|len|size|count|limit|ttl|expiry|expires|timeout|policy|prefix|field"
    r"|user|username|email|method|mode|provider|store|version|format|scope|scopes|domain|region|bucket|jar"
    r"|txt|py|js|ts|md|ya?ml|pem|sh|log"
)
# A later word that changes nothing: `API_TOKEN_PROD`.
_VARIANT = (
    r"\d+|v|b|base|hex|value|string|str|data|plain|text|raw|prod|production|dev|staging|test|live|old|new"
)


class Secrecy(IntEnum):
    """What a value must look like to count as a secret."""

    NONE = 0
    POSSIBLE = 1
    """It must look generated."""
    LIKELY = 2
    """It must look generated, or like a password that a person picked."""
    CERTAIN = 3
    """Anything but a reference to a secret, such as a variable or a path."""


@lru_cache(maxsize=2048)
def secrecy_of(name: str) -> Secrecy:
    if not regex(_HINT).search(name[-80:].lower()):
        return Secrecy.NONE
    words = [word.lower() for word in regex(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+").findall(name[-80:])]
    for index in reversed(range(len(words))):
        if secrecy := _word_secrecy(words[index], words[index - 1] if index else "", name):
            return min(secrecy, _ceiling(words, index))
    return Secrecy.NONE


def _word_secrecy(word: str, previous: str, name: str) -> Secrecy:
    if word == "auth" and previous and name.isupper():
        return Secrecy.CERTAIN
    if word == "key" and regex(_SECRET_KEY_KINDS).fullmatch(previous):
        return Secrecy.CERTAIN
    if word in ("key", "auth", "pat", "salt") and previous and (name.isupper() or word == "auth"):
        return Secrecy.LIKELY
    if name == "stringData":
        return Secrecy.POSSIBLE
    if regex(_SECRET).fullmatch(word) or (previous, word) == ("seed", "phrase"):
        return Secrecy.CERTAIN
    return Secrecy.POSSIBLE if regex(_PERHAPS_SECRET).fullmatch(word) else Secrecy.NONE


def _ceiling(words: list[str], index: int) -> Secrecy:
    """What the words around the secret one leave of its secrecy."""
    later = words[index + 1 :]
    if later and regex(_FACT).fullmatch(later[-1]):
        return Secrecy.NONE
    is_password = words[index].endswith(("password", "secret"))
    if not is_password and regex(rf"(?:{_OTHER_THING}) ").match(
        " ".join(words[max(0, index - 1) : index + 1])
    ):
        return Secrecy.NONE
    if index and regex(_SWITCH).fullmatch(words[0]):
        return Secrecy.POSSIBLE
    return Secrecy.CERTAIN if all(map(regex(_VARIANT).fullmatch, later)) else Secrecy.LIKELY
