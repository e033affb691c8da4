"""Secrets that their shape alone gives away: API tokens, and the lines of a private key."""

import base64
import re
from collections.abc import Iterator

from permdash.masking.shapes import COMMAND, HOST, NAMES_AN_IDENTIFIER, is_generated, is_random
from permdash.masking.source import Source, Span, regex

SHORTEST_TOKEN = 19

# The issuer's prefix stays visible, since it says what kind of token this is.
_ISSUED = (
    r"(?<![A-Za-z0-9])(?:"
    r"gh[pousr]_|github_pat_|gl(?:pat|rt|dt|ptt|cbt|oas|soat|agent)-|gl(?:sa|c)_|xox[a-z][-.]|xapp-|npm_|pypi-"
    r"|[sr]k_(?:live|test)_|whsec_|sk[-_]|hf_|do[opr]_v1_|shp(?:at|ca|pa|ss)_|sbp_|sb_secret_|ntn_|secret_"
    r"|tskey-|GOCSPX-|AGE-SECRET-KEY-|dckr_pat_|lin_api_|PMAK-|NRAK-|sq0(?:atp|csp)-|x(?:key|smtp)sib-|pul-"
    r"|rubygems_|sntry[su]_|pscale_(?:tkn|pw)_|lsv2_(?:pt|sk)_|pplx-|bkua_|nfp_|pat-(?:na|eu)1-|fm[12][ar]?_|fc-(?=[0-9a-f]{32}\b)|key-(?=\w{32}\b)"
    r"|A[KS]IA(?=[A-Z0-9]{16}\b)|AIza|ATATT|ATBB|dapi(?=[0-9a-f]{32})|SK(?=[0-9a-f]{32}\b)|EAA[A-Z]"
    r")(?P<secret>[\w-]{15,})"
    r"|\b(?P<suffixed>[0-9a-f]{32})(?=-us\d)"
    r"|(?<![\w-])(?:SG\.|pat(?=\w{14}\.[0-9a-f]{64})|ya29\.|hv[sbr]\.|dp\.(?:pt|st|sa|ct)\.|[sp]k\.(?=eyJ)|eyJ(?=[\w-]{8,}+\.[\w-]{8}))"
    r"(?P<dotted>[\w-]{3,}+(?:\.(?![a-z0-9-]{1,40}\.?[a-z]{0,20}(?![\w-]))[\w-]{4,}+){0,4})"
)
_IDENTIFIER = (
    r"(?i)(?:toolu|srvtoolu|msg|req|call|chatcmpl|resp|asst|thread|run|file|org|proj|user|usr|team|acct|cus|sub"
    r"|price|prod|pi|pm|ch|in|evt|dpl|prj|sess|session|agent|task|env|id|pk|sha\d+)[_-]"
    r"|0x|AAAA|Qm\w{44}$|1[\w-]{32}(?:[\w-]{11})?$"
)
_KEY_HEADER = (
    r"-----BEGIN [A-Z0-9 ]{0,30}(?:PRIVATE KEY|Static key)[A-Za-z0-9 ]{0,10}-----|Private-Lines: \d+"
)
_KEY_LINE = (
    r"""(?:[\s"',+]|\\+[nr]?){1,200}+(?:[A-Z][\w-]+: [^\n\\]*|•••|(=?[A-Za-z0-9+/]+=*))(?![^\s"'\\-])"""
    r"|([A-Za-z0-9+/]{20,}=*)"
)


def token_secrets(source: Source, word: re.Match[str]) -> Iterator[Span]:
    """The tokens in a long word."""
    if _is_host(source, word):
        return
    issued = list(regex(_ISSUED).finditer(source.text, *word.span()))
    for found in issued:
        secret = found[found.lastgroup or 0]
        if len(found[0]) >= SHORTEST_TOKEN and (
            is_generated(secret) or is_random(secret) or found[0].isupper()
        ):
            start, end = found.span(found.lastgroup or 0)
            # A token in base64 goes on past the word. A path after a token is shorter.
            rest = source.match(r"[+/][A-Za-z0-9+/]{15,}=*", end)
            yield start, rest.end() if rest and is_random(rest[0]) else end
    if _is_unknown_token(source, word):
        prefix = regex(r"(?:[a-z]{1,10}\d{0,2}[_-]){0,3}").match(word[0])
        yield word.start() + (prefix.end() if prefix else 0), word.start() + len(word[0].rstrip("."))


def key_block_secrets(source: Source) -> Iterator[Span]:
    for header in regex(_KEY_HEADER).finditer(source.text):
        position = header.end()
        while line := source.match(_KEY_LINE, position):
            position = line.end()
            if line.lastindex and not regex(rf"{COMMAND}|[a-z/]+$|[A-Z]{{1,8}}$").match(line[line.lastindex]):
                yield line.span(line.lastindex)


def _is_host(source: Source, word: re.Match[str]) -> bool:
    return bool(source.before("://|@", word.start(), 3) and regex(HOST).fullmatch(word[0]))


def _is_unknown_token(source: Source, word: re.Match[str]) -> bool:
    """Whether it is random in both cases, and no path, file, identifier or encoded text."""
    text = word[0].rstrip(".")
    runs = regex(r"[A-Za-z0-9]{16,}").findall(text)
    longest = max((run for run in runs if run not in (run.lower(), run.upper())), key=len, default="")
    if len(text) < 24 or not longest:
        return False
    if (longest == text and len(text) < 30) or not is_random(longest):
        return False
    if regex(_IDENTIFIER).match(text) or regex(r"\.[a-z0-9]{1,8}$").search(text) or text[0] in "-.":
        return False
    is_in_a_path = source.match(r"[/+]", word.end()) or source.before(r"[/+@]|[\w:]\\", word.start(), 2)
    is_replacement = source.before(r"""["' ]s/[^/\n]+/""", word.start())
    if (is_in_a_path and not is_replacement) or source.before(NAMES_AN_IDENTIFIER, word.start(), 300):
        return False
    return not _is_encoded_text(longest)


def _is_encoded_text(run: str) -> bool:
    """Base64 of text may be a script on its way to a shell, and masking it would hide that."""
    decoded = base64.b64decode(run[: min(len(run), 200) // 4 * 4])
    return decoded.isascii()
