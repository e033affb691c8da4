"""Masking, and making hidden characters visible. Every secret here is invented."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from permdash.text import editable, from_editable, mask, mask_json, safe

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
    "text",
    [
        "git status",
        "git checkout 9fceb02d0ae598e95dc970b74767f19372d61af8",
        "TOKEN=$(cat ~/.token) deploy",
        'curl -H "Authorization: Bearer $TOKEN" x',
        "ssh-keygen --private-key ~/.ssh/id",
        "Secrets management: Vault holds them",
        "Never print a token: ask first",
        "pip install sk-learn-extras-package",
        "mkdir -p build && npm run task-runner-all",
        "Read(.env.*)",
        "git clone ssh://git@git.acme.dev/x",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert mask(text) == text


@given(
    st.lists(st.sampled_from(["TOKEN=", "--password ", "ghp_", SECRET, "://a:", "@", *"\"'`$;&|<>() \n\\"]))
)
def test_masking_never_hides_shell_syntax(pieces):
    def syntax(text):
        return re.findall(r"[\"'`$;&|<>()\s\\]", text)

    assert syntax(mask("".join(pieces))) == syntax("".join(pieces))


def test_a_key_marks_its_value_as_secret():
    given = {"headers": {"Authorization": "x y"}, "api_key": "abc", "n": 1, "path": "a"}
    assert mask_json(given) == {"headers": {"Authorization": "•••"}, "api_key": "•••", "n": 1, "path": "a"}


def test_hidden_characters_are_spelt_out():
    assert (
        safe("a\x1b[2J\u202e\u200b\x9b\ud800\t日本🙂\n")
        == "a‹U+001B›[2J‹U+202E›‹U+200B›‹U+009B›‹U+D800›⇥日本🙂\n"
    )


@given(st.lists(st.one_of(st.characters(), st.sampled_from(["‹U+", "‹U+001B›", "›", "\r\n"]))).map("".join))
def test_editing_form_is_lossless(text):
    assert from_editable(editable(text)) == text
    assert "\x1b" not in editable(text)
