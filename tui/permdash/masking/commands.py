"""Values that are secret by their place in a command: `mysql -pVALUE`, `echo VALUE | sudo -S`."""

import re
from collections.abc import Iterator
from functools import lru_cache

from permdash.masking.named import cookie_values
from permdash.masking.names import Secrecy, secrecy_of
from permdash.masking.source import Source, Span, regex
from permdash.masking.values import GAP, QUOTES, secret_at

_WORD = r"""(?:[^\s"'\\;&|]|\\.|'[^']{0,2000}+'|"(?:[^"\\]|\\[\s\S]){0,2000}+")++"""
_ARGUMENTS = rf"(?:{GAP}{_WORD}|{GAP}(?=[\"'])){{0,100}}+[\"']?[^\s;&|]{{0,100}}"
_USER = rf"""{QUOTES}[^\s:"'%]{{0,100}}"""
_LAST_WORD = rf"{GAP}(?={_WORD}[ \t]*(?:$|[\n;&|)\"']))"
_OPTIONS = rf"(?:{GAP}-[\w-]+)*+"


def _option(names: str) -> str:
    return rf"\s(?:{names})(?:{GAP}|=)?"


def _operand(skipped: int) -> str:
    return rf"{_OPTIONS}(?:{GAP}(?!-){_WORD}){{{skipped}}}{_OPTIONS}{GAP}(?![<>]|\d>)"


# By the words that name a program or its action: what leads up to the secret, later in that command.
# `\A` is the end of that word.
_LEADS = {
    "mysql mysqldump mysqladmin mysqlimport mysqlcheck mysqlsh mysqlpump "
    "mariadb mariadb-dump mariadb-admin": r"\s-p(?![\d.]+:\d|\s)",
    "7z 7za 7zz 7zr rar unrar": r"\s-h?p(?!\s)",
    "sshpass": rf"\A{GAP}-p(?:{GAP})?",
    "login mongo mongosh mongodump mongorestore mongoexport mongoimport cqlsh cypher-shell twine "
    "unlock-keychain create-keychain wrangler nmcli": rf"\s-p(?:{GAP}|=)(?![\d.]+:\d)",
    "sqlcmd bcp osql isql zip unzip mosquitto_pub mosquitto_sub ipmitool import snowsql": _option("-P"),
    "ldapsearch ldapadd ldapmodify ldapdelete ldappasswd ldapwhoami beeline "
    "add-generic-password add-internet-password": _option("-w"),
    "redis-cli valkey-cli": _option("-a") + rf"|\s(?i:auth)(?:{GAP}[a-z]+(?= \w))?{GAP}",
    "curl wget http https xh": _option(r"-[A-Za-z]{0,6}u|-a|--user|--proxy-user|--auth") + rf"{_USER}:(?!//)",
    "smbclient rpcclient": _option("-U|--user") + rf"{_USER}%",
    "lftp": _option("-u") + rf"{_USER},",
    "etcdctl skopeo podman buildah": _option(r"--user|--(?:src-|dest-)?creds") + rf"{_USER}:(?!\d+\s)",
    "sqlplus rman expdp impdp": rf"\A{_OPTIONS}{GAP}\w+/",
    "snmpwalk snmpget snmpset": _option("-c|-A|-X"),
    "openssl": rf"\s(?:pass:|-[kK]{GAP}|-hmac{GAP})|\A passwd{_OPTIONS}{_LAST_WORD}",
    "signtool xfreerdp xfreerdp3 wfreerdp schtasks": rf"\s/r?p(?::|{GAP})",
    "ssh-keygen": _option("-N|-P"),
    "htpasswd": rf"\A{GAP}-\w*b\w*(?:{GAP}{_WORD}){{1,4}}?{_LAST_WORD}",
    "add_user change_password wpa_passphrase": r"\A" + _operand(1),
    "secret secrets user-secrets put-secret-value put-parameter keyvault": (
        rf"\s(?:-b|--body|--value){GAP}|\s--(?:body|value)=|\s--from-literal[ =]{QUOTES}[\w.-]+="
    ),
    "ConvertTo-SecureString": rf"\A(?:{GAP}-\w+)*{GAP}",
    "identified IDENTIFIED": r"(?i:\A (?:with \w+ )?by (?:password )?)",
}
# The same, where only a value that looks like a secret is one.
_LIKELY_LEADS = {
    "curl": _option("-[A-Za-z]{0,6}u|--user") + rf"(?={QUOTES}[\w-]+:[\s\"'])",
    "vault bao": rf"\A login{_OPTIONS}{GAP}|\A operator unseal{GAP}",
    "kv secrets": rf"\s{QUOTES}(?!-)[\w.-]+=",
    "user-secrets": r"\A set" + _operand(1),
    "doctl influx nuget codecov snyk login auth init configure": _option("-t|-k|-T|-K") + r"(?=\S{20})",
    "net": rf"\A user{_operand(1)}|\A use (?:\w: )?\\\S+ (?:/\S+ )*",
}
_TAKING_SECRETS = frozenset(" ".join((*_LEADS, *_LIKELY_LEADS)).split())
_READS_A_SECRET = (
    r"sudo(?: -\w+)* -\w*S|--[\w-]*(?:password|token|pass|key)-stdin|--with-token|--passphrase-fd|\bchpasswd"
    r"|\b(?:passwd|smbpasswd|kinit|cryptsetup|login)\b|\bsecrets? (?:set|put|create|versions add)|\benv add"
)
_RECEIVER = r"(?:\|(?!\|)\s*([^\n;&|]{0,200})|>>? ?[\"']?([^\s;&|\"']{1,200}))"
_PRINTED = rf"""(?: -[neE]+)?(?: +["']?%s(?:\\n)?["']?)? +(?=({_WORD})\s*{_RECEIVER})"""
_PASSWORD_OPTIONS = ("-p", "-P", "-w", "-W")
_USER_OPTION = r"""(?<![^\s"'])(?:-[uUlD]|--user(?:name)?|--login)"""
_TAKES_NO_PASSWORD = (
    r"\b(?:mkdir|cp|ls|ps|tar|git|grep|rg|cargo|pytest|claude|compose|docker-compose|mktemp|install|npx|npm|tsc"
    r"|ssh|scp|rsync|gradlew?|mvnw?|tmux|read|make|yarn|pnpm|sed|find|diff|patch|conda|nix-shell) [^\n;&|]*"
)


@lru_cache(maxsize=256)
def _leads_for(word: str) -> list[tuple[str, Secrecy]]:
    tables = ((_LEADS, Secrecy.CERTAIN), (_LIKELY_LEADS, Secrecy.LIKELY))
    return [
        (lead, secrecy) for table, secrecy in tables for words, lead in table.items() if word in words.split()
    ]


def takes_secrets(word: str) -> bool:
    """Whether the word names a program or an action that may be given a secret."""
    return word.removesuffix(".exe") in _TAKING_SECRETS


def argument_secrets(source: Source, word: re.Match[str]) -> Iterator[Span]:
    """The secrets among the arguments that follow this word."""
    start = word.end()
    if start <= source.arguments_read.get(word[0], -1) or not (arguments := source.match(_ARGUMENTS, start)):
        return
    source.arguments_read[word[0]] = arguments.end()
    for lead, secrecy in _leads_for(word[0].removesuffix(".exe")):
        for found in regex(lead).finditer(arguments[0]):
            yield from secret_at(source, start + found.end(), secrecy, own_word=True)
    if word[0] == "curl":
        for found in regex(_option("-b")).finditer(arguments[0]):
            yield from cookie_values(source, start + found.end())


def piped_secrets(source: Source, word: re.Match[str]) -> Iterator[Span]:
    """What `echo` or `printf` hands to a program that reads a secret, or writes to a secret's file."""
    found = source.match(_PRINTED, word.end())
    if not found:
        return
    start, program, file = found.end(), found[2] or "", found[3] or ""
    user = source.match(rf"{_USER}:(?!//)", start)
    if regex(_READS_A_SECRET).search(program):
        start = user.end() if user and "chpasswd" in program else start
        yield from secret_at(source, start, Secrecy.CERTAIN, own_word=True)
    elif user and regex(r"base64(?! +-+[dD])").match(program):
        yield from secret_at(source, user.end(), Secrecy.CERTAIN)
    elif file and "=" not in found[1].rstrip("=\"'"):
        secrecy = secrecy_of(regex(r"\.txt$").sub("", file.rpartition("/")[2]))
        start = user.end() if user else start
        yield from secret_at(source, start, min(secrecy, Secrecy.LIKELY), own_word=True)


def short_option_secrets(source: Source, option: re.Match[str]) -> list[Span]:
    """The value of `-p` in a program that is not listed, where it looks like a password."""
    if source.before(_TAKES_NO_PASSWORD, option.start(), 100):
        return []
    gap = source.match(rf"{GAP}|=|{QUOTES}, ?", option.end()) if option[0] in _PASSWORD_OPTIONS else None
    has_user = source.before(rf"{_USER_OPTION}[^\n;|]*", option.start(), 200)
    start = gap.end() if gap else option.start() + 2
    return secret_at(source, start, Secrecy.LIKELY if has_user else Secrecy.POSSIBLE, own_word=True)


def is_short_password_option(word: str) -> bool:
    return word in _PASSWORD_OPTIONS or word.startswith("-p")


def password_file_secrets(source: Source) -> Iterator[Span]:
    """The last field of a line of `.pgpass`."""
    for found in regex(r":(?:5432|6432|\*):[\w*-]{1,63}:[\w*.@-]{1,63}:").finditer(source.text):
        yield from secret_at(source, found.end(), Secrecy.CERTAIN)


def here_string_secrets(source: Source) -> Iterator[Span]:
    for found in regex(r"<<< ?").finditer(source.text):
        if source.before(rf"(?:{_READS_A_SECRET})[^\n;&|]*", found.start(), 200):
            yield from secret_at(source, found.end(), Secrecy.CERTAIN, own_word=True)
