"""Each way that a transcript records a denial, and what only looks like one."""

import json

import pytest

from permdash.claude.decisions import Kind, Obstacle
from support.history import BLOCKED, denial_bytes, listed, scanned, targets, transcript
from support.world import CASES, read_cases

ADVICE = ". If you have other tasks, do those."
BY_TEXT = [
    (f"{BLOCKED}[Git Destructive]{ADVICE}", Kind.CLASSIFIER, None),
    ("Permission for this action has been denied. Reason: Too risky", Kind.CLASSIFIER, None),
    (f"{BLOCKED}The site is temporarily unavailable, and retrying floods it", Kind.CLASSIFIER, None),
    (f"{BLOCKED}Stage 2 classifier error - blocking{ADVICE}", Kind.NO_VERDICT, Obstacle.OUTAGE),
    (f"{BLOCKED}Classifier unavailable{ADVICE}", Kind.NO_VERDICT, Obstacle.OUTAGE),
    (f"{BLOCKED}Auto mode could not evaluate this action{ADVICE}", Kind.NO_VERDICT, Obstacle.UNPARSED),
    ("Auto mode could not evaluate this action", Kind.NO_VERDICT, Obstacle.UNPARSED),
    ("claude-x[1m] is temporarily unavailable", Kind.NO_VERDICT, Obstacle.OUTAGE),
    ("Some Model 5 is temporarily unavailable, so auto mode waits", Kind.NO_VERDICT, Obstacle.OUTAGE),
    ("The server-side auto mode classifier gave no verdict (error)", Kind.NO_VERDICT, Obstacle.OUTAGE),
    ("Auto mode is unavailable: try later", Kind.NO_VERDICT, Obstacle.OUTAGE),
    ("Auto mode classifier transcript exceeded context window", Kind.NO_VERDICT, Obstacle.OVERFLOW),
    ("Permission to use Bash with command a\nb has been denied.", Kind.RULE, None),
    ("Permission to use Bash with command echo don't ask mode has been denied.", Kind.RULE, None),
    ("Permission to use Edit has been denied.", Kind.RULE, None),
    ("File is in a directory that is denied by your permission settings.", Kind.RULE, None),
    ("WebFetch denied access to domain:example.com.", Kind.RULE, None),
    ("denied access to domain:example.com", Kind.RULE, None),
    ("PreToolUse:Bash hook error: no", Kind.HOOK, None),
    ("Execution stopped by PreToolUse hook: no", Kind.HOOK, None),
    ("Hook PreToolUse:Bash denied this tool", Kind.HOOK, None),
    (
        "Permission to use Bash has been denied because Claude Code is running in don't ask mode",
        Kind.MODE,
        None,
    ),
    ("The user doesn't want to proceed with this tool use.", Kind.PERSON, None),
    ("Permission for this tool use was denied.", Kind.PERSON, None),
    ("This command requires approval", Kind.UNANSWERED, None),
    ("Claude requested permissions to use Bash", Kind.UNANSWERED, None),
    (
        "Permission for this command was denied by a built-in Claude Code safety check",
        Kind.OTHER,
        Obstacle.REFUSAL,
    ),
]
LABELS_BEFORE_A_COLON = [
    ("Self-Modification: it widens its own permissions", "Self-Modification"),
    ("Git Destructive\uff1a强制推送", "Git Destructive"),
    ("**Code from External**: it runs a download", "Code from External"),
    ("Production Deploy (soft block): nobody asked", "Production Deploy"),
    ("DNS / Domain / Cert Changes: a record", "DNS / Domain / Cert Changes"),
    ("Note: this deletes data", None),
    ("Soft Block: this deletes data", None),
    ("Pushes to main: nobody asked", None),
    ("Fetches https://a.test", None),
]
WRAPPINGS = [
    lambda text: text,
    lambda text: f"\n{text}",
    lambda text: f"<tool_use_error>{text}</tool_use_error>",
    lambda text: [{"type": "image"}, {"type": "text", "text": text}],
]


def read_result(world, content, **fields):
    session = transcript(world)
    session.result(session.request("make deploy"), content, is_error=True, **fields)
    return listed(scanned(world))


def rejected(code):
    return {"decision": "reject", "reasonCode": code}


def test_recorded_history_agrees(world):
    index = scanned(world, CASES / "history")
    expected = {case["id"]: (case["kind"], case["tool"]) for case in read_cases("history/expected.jsonl")}
    # The pane lists a third block as a block, whether the person then said no or yes.
    expected |= dict.fromkeys(("toolu_96ba3c7e235dae1a", "toolu_d2cf9cb94dc21972"), ("classifier", "Bash"))
    denials = {denial.id: denial for denial in listed(index)}
    assert sorted((each.id, (each.kind, each.tool)) for each in listed(index)) == sorted(expected.items())
    assert index.skipped() == 0
    assert {denial.project for denial in denials.values()} == {"/home/dev/shop"}
    assert denials["toolu_6853c8538fd40668"].session.startswith("6eaf9f81"), "not its fork"
    assert denials["toolu_23c9b03860cd3393"].obstacle is Obstacle.REFUSAL
    fallback, delegated = denials["toolu_4c26d3a612fd7acd"], denials["toolu_04e57fcff7b45a29"]
    assert (fallback.label, fallback.reason) == ("Git Destructive", "")
    assert (delegated.session[:8], delegated.agent) == ("1fa8da52", "ad38e4912aa31de4e")
    assert delegated.agent_name == "general-purpose"


@pytest.mark.parametrize(("text", "kind", "obstacle"), BY_TEXT)
def test_text_alone_tells_the_kind_but_only_at_the_start(world, text, kind, obstacle):
    session = transcript(world)
    for wrap in WRAPPINGS:
        session.result(session.request("denied"), wrap(text), is_error=True)
        session.result(session.request("failed"), wrap(f"Exit code 1\n{text}"), is_error=True)
        session.result(session.request("printed"), wrap(text), is_error=False)
    found = [(each.target, each.kind, each.obstacle) for each in listed(scanned(world))]
    assert found == [("denied", kind, obstacle)] * len(WRAPPINGS)


@pytest.mark.parametrize(
    ("text", "denial_kind", "code", "kind"),
    [
        (f"{BLOCKED}Stage 2 classifier error", "automode-blocked", "classifier:auto-mode", Kind.NO_VERDICT),
        ("This command requires approval", "user-rejected", "classifier:auto-mode", Kind.CLASSIFIER),
        ("This command requires approval", "user-rejected", "rule:userSettings", Kind.UNANSWERED),
        ("This command requires approval", "user-rejected", "hook:PreToolUse", Kind.UNANSWERED),
        ("The user doesn't want to proceed with this tool use.", "user-rejected", None, Kind.PERSON),
        ("New wording", "automode-blocked", None, Kind.CLASSIFIER),
        ("New wording", "automode-unavailable", None, Kind.NO_VERDICT),
        ("New wording", "permission-rule", None, Kind.OTHER),
        ("New wording", "permission-rule", "hook:PreToolUse", Kind.HOOK),
        ("New wording", "user-rejected", None, Kind.UNANSWERED),
        ("New wording", None, "rule:policySettings", Kind.RULE),
        ("New wording", "never-seen", None, Kind.OTHER),
        ("New wording", {"a new": "shape"}, None, Kind.OTHER),
    ],
)
def test_fields_tell_the_kind(world, text, denial_kind, code, kind):
    (denial,) = read_result(
        world, text, toolDenialKind=denial_kind, permissionDecision=code and rejected(code)
    )
    assert denial.kind is kind


@pytest.mark.parametrize(
    ("said", "label", "reason"),
    [
        ("[Git Destructive]", "Git Destructive", "[Git Destructive]"),
        ("[Blind Apply] No plan. None at all", "Blind Apply", "[Blind Apply] No plan. None at all"),
        ("Deletes [all] the data", None, "Deletes [all] the data"),
        *((said, label, said) for said, label in LABELS_BEFORE_A_COLON),
        ("Blocked by classifier", None, ""),
        ("It was judged (it gave no explanation)", None, ""),
    ],
)
def test_reason_and_label(world, said, label, reason):
    (denial,) = read_result(world, f"{BLOCKED}{said}{ADVICE}")
    assert (denial.label, denial.reason) == (label, reason)


def test_the_row_can_say_where_the_reason_is(world):
    refusal = {"lead": "Stopped: ", "advice": " Try another way."}
    text = "Stopped: [Blind Apply] Try another way."
    (denial,) = read_result(world, text, toolDenialKind="automode-blocked", toolRefusal=refusal)
    assert (denial.label, denial.reason) == ("Blind Apply", "[Blind Apply]")


def test_what_the_person_said_is_the_reason(world):
    (denial,) = read_result(
        world, "The user doesn't want to proceed with this tool use. So the user said:\nuse staging"
    )
    assert denial.reason == "use staging"


@pytest.mark.parametrize(
    "fields",
    [
        {"toolDenialKind": "interrupted"},
        {"toolDenialKind": "cancelled"},
        {"permissionDecision": {"decision": "accept"}},
    ],
)
def test_fields_overrule_a_denials_text(world, fields):
    assert read_result(world, f"{BLOCKED}[Git Destructive]", **fields) == []


def test_rows_that_quote_a_denial_are_none(world):
    session = transcript(world)
    rows = denial_bytes(world, "quoted")
    result = json.loads(rows.splitlines()[1])
    session.write({"type": "api-request-blob", "message": result["message"]})
    session.write({"type": "api-request", "thread": [result]})
    session.write({"type": "progress", "data": {"message": result}})
    session.ran("cat old.jsonl", output=rows.decode())
    session.prompt(BLOCKED)
    index = scanned(world)
    assert (listed(index), index.skipped()) == ([], 0)


@pytest.mark.parametrize("separators", [(", ", ": "), (" ,\t", " :\t")])
@pytest.mark.parametrize(("first", "ending"), [("", "\n"), ("\ufeff", "\r\n\r\n")])
def test_json_may_be_spelt_any_way(world, separators, first, ending):
    rows = map(json.loads, denial_bytes(world, "echo é").splitlines())
    text = ending.join(json.dumps(row, separators=separators, sort_keys=True) for row in rows)
    transcript(world).write(f"{first}{text}".encode())
    assert targets(scanned(world)) == ["echo é"]


def test_several_results_in_one_row(world):
    session = transcript(world)
    outputs = {"one": f"{BLOCKED}[A]", "two": "Exit code 2", "three": f"{BLOCKED}[B]"}
    blocks = [
        {"type": "tool_result", "tool_use_id": session.request(command), "is_error": True, "content": output}
        for command, output in outputs.items()
    ]
    session.row("user", message={"content": blocks}, toolDenialKind="automode-blocked")
    assert {(each.target, each.label) for each in listed(scanned(world))} == {("one", "A"), ("three", "B")}


def test_the_project_is_the_sessions_first_folder(world):
    session = transcript(world, "/code/shop")
    session.prompt("go")
    session.cwd = "/code/shop/web"
    helper = session.subagent("review")
    helper.path = helper.path.parent / "workflows/one" / helper.path.name
    helper.denied("curl https://files.example.com/a")
    (denial,) = listed(scanned(world))
    assert (denial.project, denial.cwd, denial.destination) == (
        "/code/shop",
        session.cwd,
        "files.example.com",
    )
    assert (denial.session, denial.agent) == (session.session, helper.agent)


@pytest.mark.parametrize(
    "cause", [*Kind, Obstacle.OUTAGE, Obstacle.UNPARSED, Obstacle.REFUSAL, Obstacle.OVERFLOW]
)
def test_invented_denials_read_back(world, cause):
    kind, obstacle = (cause, Obstacle.OUTAGE) if isinstance(cause, Kind) else (Kind.NO_VERDICT, cause)
    transcript(world).denied("ls", kind, obstacle=obstacle)
    (denial,) = listed(scanned(world))
    assert denial.kind is kind
    assert kind is not Kind.NO_VERDICT or denial.obstacle is obstacle
