"""Calls that hold invented secrets, filled in from a seed so that no file holds a token."""

import json
import re
import string

ALPHABETS = {
    "a": string.ascii_letters + string.digits,
    "b": string.ascii_letters + string.digits + "+/",
    "u": string.ascii_letters + string.digits + "-_",
    "h": "0123456789abcdef",
    "U": string.ascii_uppercase + string.digits,
    "d": string.digits,
}
STEMS = ("marmot", "Quince", "Tundra", "saffron", "Zeppelin", "walrus", "Obsidian")


def _password(random):
    stem, other, number = *random.sample(STEMS, 2), random.randrange(10, 9999)
    forms = (f"{stem}{number}", f"{stem}{number}!", f"{stem.title()}-{other}{number}", f"{stem}@{number}")
    return random.choice(forms)


def fill(case, random):
    """The call's input, and the secrets in it.

    `«a20»` is 20 characters of that alphabet, `«pw»` a password such as a person picks,
    `«word»` one without digits, and `«private»` the word that marks a key block.
    """
    secrets = []

    def invent(found):
        kind = found[1]
        if kind == "private":
            return "PRIVATE"
        if kind == "pw":
            secrets.append(_password(random))
        elif kind == "word":
            secrets.append("".join(random.sample(STEMS, 2)).lower())
        else:
            secrets.append("".join(random.choices(ALPHABETS[kind[0]], k=int(kind[1:]))))
        return secrets[-1]

    return json.loads(re.sub("«(.+?)»", invent, json.dumps(case["input"], ensure_ascii=False))), secrets


def leaked(secrets, text):
    """The secrets of which eight characters in a row, or all, can be read. Shorter ones occur by chance."""
    return [
        secret
        for secret in secrets
        if len(secret) > 6
        and any(secret[start : start + 8] in text for start in range(max(1, len(secret) - 7)))
    ]
