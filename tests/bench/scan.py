"""`permdash denials` beside jq and ripgrep, then the index and the readers behind the pane."""

import threading

from bench.timing import show
from permdash.claude.decisions import Kind
from permdash.claude.transcripts import list_transcripts
from permdash.denials.context import context_of
from permdash.denials.followup import Followup
from permdash.denials.model import GroupBy, Query
from permdash.history.index import Index
from permdash.history.ran import RanCalls

JQ_FILTER = 'select(.type == "user") | .message.content[]? | select(.is_error == true)'
FILES_PER_COMMAND = 1000
SCREENFUL = 30


def measure(bench):
    _command(bench)
    _queries(bench)


def _command(bench):
    config = bench.world.config
    # Also fills the page cache, so that every program reads from memory.
    bench.permdash("denials", "--json")
    assert bench.output.read_bytes().count(b"\n") == bench.shape.denials
    cold = bench.time(lambda: bench.permdash("denials", "--json"), before=bench.forget_index)
    show("permdash denials, no index", cold)
    show("permdash denials, index warm", bench.time(lambda: bench.permdash("denials", "--json")))
    if rg := bench.program("rg"):
        timing = bench.time(lambda: bench.run([rg, "-uuF", '"is_error":true', config / "projects"]))
        show("ripgrep", timing, f"permdash takes {cold.seconds / timing.seconds:.1f}× as long")
    if timing := time_jq(bench, JQ_FILTER):
        show("jq", timing, f"permdash is {timing.seconds / cold.seconds:.1f}× as fast")


def time_jq(bench, program):
    """Over every transcript. None without jq."""
    if not (jq := bench.program("jq")):
        return None
    paths = [file.path for file in list_transcripts(bench.world.config)]
    starts = range(0, len(paths), FILES_PER_COMMAND)
    commands = [[jq, "-c", program, *paths[start : start + FILES_PER_COMMAND]] for start in starts]
    return bench.time(lambda: bench.run(*commands), repeats=1)


def _queries(bench):
    world = bench.world
    leading = Query(frozenset({Kind.CLASSIFIER, Kind.NO_VERDICT}))

    def opened():
        return Index(world.storage, world.state, world.config)

    index = opened()
    events = [row.event for row in index.rows(leading, SCREENFUL)]
    actions = {
        "open the index, list 200 rows": lambda: opened().rows(leading, 200),
        "count the unseen": lambda: index.unseen(leading),
        "list a project without denials": lambda: index.rows(Query(leading.kinds, "/home/dev/new"), 200),
        **{
            f"find {text!r}": lambda text=text: index.rows(Query(leading.kinds, text=text), 200)
            for text in ("push", "stock-1234", "e nowhere")
        },
        **{f"group by {by}": lambda by=by: index.groups(leading, by) for by in GroupBy},
        "context of one denial": lambda: context_of(events[0]),
        f"follow-ups of {len(events)} denials": lambda: [Followup(event).moments() for event in events],
    }
    for name, action in actions.items():
        show(name, bench.time(action))
    week = (world.config, events[0].time - 7 * 86400, lambda _fraction: None, threading.Event())
    show("what ran in 7 days", bench.time(lambda: RanCalls().read(*week), repeats=1))
