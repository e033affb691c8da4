"""An edit changes only what was asked, in the file's own style, and undo restores the bytes."""

import codecs
import json
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from permdash.editing import auto_edits
from permdash.settings.document import Document, Unparseable
from permdash.settings.edits import Insert, Remove, Replace, apply_steps
from permdash.settings.entries import items_of
from permdash.settings.places import Scope
from permdash.settings.planning import strict_json_repair
from permdash.settings.splicing import canonical, differences, splice, splices_between
from support.editing import apply, take_back

TEXTS = st.one_of(st.sampled_from(["a", "b", "$defaults", 'é\n"\\', "\ud800"]), st.text(max_size=5))
VALUES = st.recursive(
    st.one_of(st.none(), st.booleans(), st.integers(0, 2), TEXTS),
    lambda inner: st.one_of(st.lists(inner, max_size=4), st.dictionaries(st.sampled_from("abc"), inner)),
    max_leaves=12,
)
OBJECTS = st.dictionaries(st.sampled_from("abcd"), VALUES)
LAYOUTS = st.sampled_from([{}, {"indent": 2}, {"indent": "\t"}, {"indent": 0}, {"separators": (" ,", " : ")}])
FORMS = st.sampled_from([(b"", "utf-8"), (codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_LE, "utf-16-le")])


@settings(max_examples=400)
@given(OBJECTS, OBJECTS, LAYOUTS)
def test_splices_turn_any_object_into_any_other_and_back(old, new, layout):
    text = json.dumps(old, **layout)
    changed, inverse = splice(text, splices_between(text, old, new))
    assert canonical(json.loads(changed)) == canonical(new)
    assert splice(changed, inverse)[0] == text


@settings(max_examples=80)
@given(st.data(), st.dictionaries(st.sampled_from(["allow", "soft_deny"]), st.lists(TEXTS)), LAYOUTS, FORMS)
def test_any_edits_then_undo_restore_the_exact_bytes(world, data, lists, layout, form):
    content = data.draw(st.sampled_from([{"autoMode": lists, "z": [1.0]}, {"z": 1}, {}, None]))
    text = json.dumps(content, **layout).replace("\n", data.draw(st.sampled_from(["\n", "\r\n"])))
    path = world.write("user", form[0] + (" " if content is None else text).encode(form[1]))
    versions = [path.read_bytes()]
    for _ in range(data.draw(st.integers(1, 3))):
        setup, keys = world.setup(), ("autoMode", data.draw(st.sampled_from(["allow", "soft_deny"])))
        user, value = setup.file_for(Scope.USER), data.draw(TEXTS)
        steps = [Insert(keys, value), user.drop(("autoMode",)), user.assign(("permissions", "x"), value)]
        for item in user.items(*keys):
            steps += Insert(keys, value, item), Remove(keys, item), Replace(keys, item, value)
        apply(world, setup.edit("any", (user, data.draw(st.sampled_from(steps)))))
        versions.append(path.read_bytes())
    for version in reversed(versions[:-1]):
        take_back(world)
        assert path.read_bytes() == version
    for version in versions[1:]:
        take_back(world, "redo")
        assert path.read_bytes() == version


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('{"autoMode":{"allow":["a"]}}', '{"autoMode":{"allow":["a","日本"]}}'),
        ('{ "autoMode": { "allow": [ "a" ] } }', '{ "autoMode": { "allow": [ "a", "日本" ] } }'),
        (
            '{\r\n\t"autoMode": {\r\n\t\t"allow": [\r\n\t\t\t"\\u00e9"\r\n\t\t]\r\n\t}\r\n}',
            '{\r\n\t"autoMode": {\r\n\t\t"allow": [\r\n\t\t\t"\\u00e9",\r\n\t\t\t"日本"\r\n\t\t]\r\n\t}\r\n}',
        ),
        (
            '{\n    "n": 1.0e999\n}\n',
            '{\n    "n": 1.0e999,\n    "autoMode": {\n        "allow": [\n'
            '            "$defaults",\n            "日本"\n        ]\n    }\n}\n',
        ),
        (
            '{"autoMode": {"allow": ["x"]}, "autoMode": {"allow": ["a"]}, "n": ' + "9" * 5000 + "}",
            '{"autoMode": {"allow": ["x"]}, "autoMode": {"allow": ["a", "日本"]}, "n": ' + "9" * 5000 + "}",
        ),
        ("", '{\n  "autoMode": {\n    "allow": [\n      "$defaults",\n      "日本"\n    ]\n  }\n}\n'),
    ],
    ids=["compact", "one line", "tabs and CRLF", "four spaces", "duplicates and huge numbers", "empty"],
)
@pytest.mark.parametrize(("mark", "encoding"), [("", "utf-8"), ("\ufeff", "utf-8"), ("\ufeff", "utf-16-le")])
def test_a_file_keeps_its_form(world, before, after, mark, encoding):
    path = world.write("user", (mark + before).encode(encoding))
    apply(world, auto_edits.add(world.setup(), "allow", "日本"))
    assert path.read_bytes() == (mark + after).encode(encoding)


def test_invalid_utf8_survives_a_save(world):
    path = world.write("user", b'{"autoMode": {"allow": ["caf\xe9", "a"]}}')
    apply(world, auto_edits.add(world.setup(), "allow", "b"))
    assert path.read_bytes() == b'{"autoMode": {"allow": ["caf\xe9", "a", "b"]}}'


def test_dropping_a_key_drops_its_duplicates(world):
    path = world.write("user", '{"autoMode": {"allow": ["x"]}, "a": 1, "autoMode": {}}')
    apply(world, auto_edits.reset(world.setup()))
    assert path.read_text() == '{"a": 1}'


@pytest.mark.parametrize(
    ("raw", "line", "cause"),
    [
        (b'{\n  // why\n  "a": 1\n}', 2, "a comment"),
        (b'{"a": [1,]\n}', 1, "a trailing comma"),
        (b'{"a": [\n1,\n\n]}', 2, "a trailing comma"),
        (b'{"a": [\n"x\r\n]}', 2, "no closing quote"),
        (b'{"a": [\n"x"\n"y"]}', 2, "a comma is missing"),
        (b'{"a":\n"C:\\Users"}', 2, "a lone backslash"),
        (b'{"NaN": 1,\n"a": NaN}', 2, "NaN is not JSON"),
        (b"{\n'a': 1}", 2, "straight double quotes"),
        (b'{"a": 1', 1, "ends too early"),
        (b"[]", 1, "not a JSON object"),
        ("{}".encode("utf-16-be"), None, "UTF-16-BE"),
        (b'{"a":' + b"[" * 100_000, None, "nested too deeply"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_does_not_parse_names_line_and_cause(raw, line, cause):
    with pytest.raises(Unparseable, match=cause) as caught:
        Document(raw).parse()
    assert caught.value.line == line


@given(st.one_of(st.binary(max_size=30), st.text('{}[]",:/*\\ \naN1', max_size=30).map(str.encode)))
def test_any_bytes_parse_or_are_refused(raw):
    try:
        assert isinstance(Document(raw).parse(), dict)
    except Unparseable as error:
        assert str(error)


def test_repair_removes_comments_and_commas_and_is_undone(world):
    before = '{\n  // why\n  "a": "http://x,]", /* b */\n  "b": [1, 2,], // c\n}\n'
    path = world.write("user", before)
    setup = world.setup()
    apply(world, strict_json_repair(setup, setup.file_for(Scope.USER)))
    assert path.read_text() == '{\n  "a": "http://x,]",\n  "b": [1, 2]\n}\n'
    take_back(world)
    assert path.read_text() == before


@pytest.mark.parametrize(
    ("old", "new", "changed"),
    [
        ("abcde", "ace", 2),
        ("abcde", "eabcd", 2),
        ("abcde", "bcdea", 2),
        ("abab", "bab", 1),
        ("abc", "axc", 2),
    ],
)
def test_differences_touch_no_more_entries_than_they_must(old, new, changed):
    assert (
        sum(end - start + new_end - new_start for start, end, new_start, new_end in differences(old, new))
        == changed
    )


def test_steps_all_over_a_long_list_name_the_right_entries_and_are_taken_back():
    chance = random.Random(0)
    entries = [*map(str, range(500)), *["twin", 1, True] * 5]
    chance.shuffle(entries)
    items = items_of(entries)
    gone = sorted(chance.sample(range(len(items)), 300), key=lambda index: -items[index].occurrence)
    data = {"list": list(entries)}
    undoing = apply_steps([Remove(("list",), items[index]) for index in gone], data)
    assert canonical(data["list"]) == canonical([each for at, each in enumerate(entries) if at not in gone])
    apply_steps(undoing, data)
    assert canonical(data["list"]) == canonical(entries)
