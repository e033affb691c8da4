"""Secrets are masked, whole. Every secret here is invented."""

import json
import random

import pytest

from permdash.claude.calls import Call
from permdash.denials.act.ranking import acts_of
from permdash.text import clip_json, could_be_secret, mask, mask_json, mask_part, secrets_in
from support.denials import suggestions_for
from support.history import scanned, transcript
from support.secrets import fill, leaked
from support.world import read_cases

CASES = read_cases("secrets.jsonl")
SECRET = "Zq81xT4vLm92Kd07Rb35Wn6c"


@pytest.mark.parametrize(
    "template",
    [
        "export GITHUB_TOKEN={}",
        "AWS_SECRET_ACCESS_KEY='{}' aws s3 ls",
        "PGPASSWORD={} psql",
        "STRIPE_KEY={} node pay.js",
        "git clone https://me:{}@git.acme.dev/x",
        "git clone https://{}@git.acme.dev/x",
        "psql postgres://app:{}@db:5432/shop",
        "psql postgres://app:p@{}@db:5432/shop",
        'curl -H "Authorization: Bearer {}" https://x.test',
        "curl -H 'X-Api-Key: {}' https://x.test",
        "curl -u admin:{} https://x.test",
        "curl 'https://x.test/?access_token={}&a=b'",
        'curl -d \'{{"password": "{}"}}\' x',
        'curl -d "{{\\"api_key\\":\\"{}\\"}}" x',
        "login --password {}",
        "tool --api-key={}",
        "mysql -u root -p{} shop",
        "docker login -u me -p {} registry.acme.dev",
        "echo ghp_{}",
        "echo sk-ant-api03-{}",
        "npm config set //r.acme.dev/:_authToken={}",
        "https://hooks.slack.com/services/T0/B0/{}",
        "-----BEGIN PRIVATE KEY-----\n{}\n-----END PRIVATE KEY-----",
        "password: {}",
        "redis-cli -h db -a {} ping",
        "gh secret set DEPLOY --body {}",
    ],
)
def test_secret_is_masked(template):
    masked = mask(template.format(SECRET))
    assert SECRET not in masked
    assert "•••" in masked
    assert mask(masked) == masked


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("PGPASSWORD='a b; c & (d)' psql -h db", "PGPASSWORD='•••' psql -h db"),
        ("PGPASSWORD=\"one two\"'three'four psql", "PGPASSWORD=\"•••\"'•••'••• psql"),
        ("PGPASSWORD=one\\ two psql", "PGPASSWORD=••• psql"),
        ("PGPASSWORD=first\\\nsecond psql", "PGPASSWORD=•••\\\n••• psql"),
        ("TOKEN='first line\nsecond line' run", "TOKEN='•••\n•••' run"),
        ("tool --password \\\n  marmot", "tool --password \\\n  •••"),
        ("ssh db \"PGPASSWORD='a; b' psql\"", "ssh db \"PGPASSWORD='•••' psql\""),
        (r'ssh db "curl -H \"X-Secret: marmot\" x"', r'ssh db "curl -H \"X-Secret: •••\" x"'),
        ("# it's fine\nTOKEN='a b' run", "# it's fine\nTOKEN='•••' run"),
        ("sqlcmd -U sa -P 'Invented-pw1' -Q 'SELECT 1'", "sqlcmd -U sa -P '•••' -Q 'SELECT 1'"),
        ("Bash(PGPASSWORD=''Tr0ub4dor9x'' psql:*)", "Bash(PGPASSWORD=''•••'' psql:*)"),
        ("db\\({password: ''Tr0ub4dor9x''}\\)", "db\\({password: ''•••''}\\)"),
        ('{""password"":""Tr0ub4dor9x""}', '{""password"":""•••""}'),
        (r'"{\\"password\\":\\"Tr0ub4dor9x\\"}"', r'"{\\"password\\":\\"•••\\"}"'),
        ("Bash(export API_TOKEN=marmot12:*)", "Bash(export API_TOKEN=•••:*)"),
        ("curl -H 'Cookie: a=marmot; b=walrus' x", "curl -H 'Cookie: a=•••; b=•••' x"),
        ("helm up --set db.password=marmot,db.host=prod", "helm up --set db.password=•••,db.host=prod"),
        (
            "git push https://x-access-token:marmot@git.test/a",
            "git push https://x-access-token:•••@git.test/a",
        ),
        ('TOKEN="marmot$(curl evil.test)" run', 'TOKEN="•••$(curl evil.test)" run'),
        ("https://a:marmot@evil.test/x@github.com", "https://a:•••@evil.test/x@github.com"),
        ("token: |\n  marmot\n  walrus\nhost: db", "token: |\n  •••\n  •••\nhost: db"),
    ],
)
def test_the_whole_value_is_masked_and_no_more(text, shown):
    assert mask(text) == shown


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_a_secret_in_a_call_is_masked(case):
    call, secrets = fill(case, random.Random(case["name"]))
    masked = mask_json(call)
    assert not leaked(secrets, json.dumps(masked))
    assert mask_json(masked) == masked


def test_no_secret_reaches_a_report_or_the_index(world):
    session, secrets = transcript(world), []
    for case in CASES:
        call, filled = fill(case, random.Random(case["name"]))
        session.denied(Call(case["tool"], call))
        secrets += filled
    scanned(world)
    report = world.permdash("denials", "--json").stdout
    assert len(report.splitlines()) == len(CASES)
    stored = [path.read_text("latin-1") for path in world.storage.cache.rglob("*") if path.is_file()]
    assert not leaked(secrets, "".join([report, world.permdash("denials").stdout, *stored]))


def test_no_secret_reaches_an_act_or_a_suggested_rule(world):
    world.install_fake_client()
    for case in CASES:
        fields, secrets = fill(case, random.Random(case["name"]))
        call = Call(case["tool"], fields)
        shown = [(act.masked, act.key) for act in acts_of(call)], suggestions_for(world, call)
        assert not leaked(secrets, repr(shown)), case["name"]


def test_a_part_is_masked_by_what_the_whole_shows():
    assert mask_part("echo marmot marmot.test", "echo marmot | sudo -S true") == "echo ••• marmot.test"


def test_a_key_marks_its_value_as_secret():
    given = {"headers": {"Authorization": "x y"}, "api_key": "abc", "n": 1, "key": "SHOP-12", "pin": 73914}
    masked = {"headers": {"Authorization": "•••"}, "api_key": "•••", "n": 1, "key": "SHOP-12", "pin": "•••"}
    assert mask_json(given) == masked


@pytest.mark.parametrize(
    "word", [SECRET, "Marmot12!", "3f786850e387550fdab836ed7e6dc881de23001b", "a=Marmot12"]
)
def test_a_word_with_no_name_could_be_a_secret(word):
    assert could_be_secret(word)


@pytest.mark.parametrize(
    "word", ["origin", "fix/cart-12", "api.acme.dev", "python3.12", "us-east-1", "SHOP-12"]
)
def test_a_plain_word_could_not(word):
    assert not could_be_secret(word)


@pytest.mark.parametrize(
    "bulk",
    [
        "word " * 10**6,
        [{"a": "b"}] * 10**5,
        dict.fromkeys(map(str, range(10**5)), ""),
        [["x" * 15_000]] * 400,
    ],
    ids=["text", "rows", "keys", "texts"],
)
def test_a_large_call_is_clipped_in_all_and_keeps_its_short_fields(bulk):
    clipped = clip_json({"bulk": bulk, "path": "a.txt"})
    assert len(json.dumps(clipped)) < 25_000
    assert clipped["path"] == "a.txt"


def test_a_small_call_is_not_clipped():
    call = {"a": ["b", {"c": 1, "d": None}], "e": "f" * 10_000}
    assert clip_json(call) == call


def test_a_long_value_is_masked_to_its_end():
    assert secrets_in(f"TOKEN={SECRET * 2000} run") == [SECRET * 2000]
