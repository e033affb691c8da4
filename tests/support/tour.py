"""Every screen of the pane, on settings and denials whose texts are long and partly Japanese."""

import time
from contextlib import asynccontextmanager

from permdash.checks.builtin_history import remember
from permdash.claude.calls import Call
from permdash.claude.client import Builtins
from permdash.claude.decisions import Kind
from permdash.demo.session import register
from support.pane import open_pane
from support.transcripts import Transcript
from support.world import INVENTED_BUILTINS

HOUR = 3600
SIZES = [(36, 16), (48, 30), (80, 24), (140, 40)]
JAPANESE = "本番データベースには、担当者の承認なしに書き込まないでください。移行スクリプトも同様です。"
LONG = (
    "Never run a migration against the café's shared staging database unless the release captain asked. " * 3
)
URL = "https://artifacts.build-infrastructure.acme.dev/releases/2027/01/shop-frontend-nightly.tar.gz"
# By screen: the keys that lead there from the first denial, and a text that shows once it is ready.
STOPS = {
    "denied": ("", "Unknown rule"),
    "denied-japanese": ("j", "Soft block"),
    "denied-whole": ("j enter", "Soft block"),
    "denied-find": ("/ 本 番", "Find"),
    "denied-nothing": ("/ 無 い", "Nothing matches"),
    "refusal": ("j j r", "Nothing sent"),
    "retry-question": ("j j j r", "Retry this call?"),
    "resume": ("end r", "has ended"),
    "fixes": ("f", "Why it happened"),
    "fix-offer": ("f 4", "Trust"),
    "fix-withheld": ("j j f 2", "Not offered"),
    "fix-trust": ("f 4 enter", "chose this destination"),
    "groups": ("g", "with 14 days"),
    "interruptions": ("g a", "interrupts you most"),
    "what-ran": ("w", "let it"),
    "allow": ("2", "Bash(npm"),
    "all-projects": ("2 P", "all projects"),
    "this-project": ("2 P", "Bash(npm"),
    "ask-empty": ("3", "No ask rules"),
    "deny": ("4", "managed"),
    "rule-editor": ("2 home j e x", "Edit a permission rule"),
    "move": ("2 home j m", "Move 1 rule"),
    "delete": ("2 home j d", "Delete 1"),
    "replay": ("2 home p", "1 allowed"),
    "auto": ("5 home j j j j j", "built-ins"),
    "auto-editor": ("5 home j j j j j e 本", "Edit an auto"),
    "built-ins-off": ("5 home j j j b", "go OFF"),
    "document": ("5 E", "an entry to a line"),
    "form": ("5 F", "filled"),
    "critique": ("5 C", "critiqued"),
    "workspace": ("6 home j j", "Folders"),
    "switch": ("6 home j j j j e", "bypassPermissions"),
    "tester": ("t l s space & & space s u d o space 本", "Denied"),
    "findings": ("!", "warning"),
    "clean-up": ("! c", "picked"),
    "mod": ("i", "Install the mod?"),
    "ready": ("! 2", "has auto mode"),
    "guards": ("! 3 space", "picked"),
    "upgrades": ("! 4 j", "Reworded"),
    "help": ("?", "Retry the call"),
    "palette": ("ctrl+p", "Commands and themes"),
}


def furnish(world):
    world.install_fake_client()
    world.trust()
    remember(
        world.state, Builtins("2.1.246", {**INVENTED_BUILTINS, "hard_deny": ["Data Exfiltration: None."]})
    )
    hard_deny = ["$defaults", f"Ledger: {JAPANESE}"]
    world.write("managed", {"autoMode": {"hard_deny": hard_deny}, "permissions": {"deny": ["Bash(sudo *)"]}})
    auto_mode = {
        "soft_deny": ["$defaults", f"本番の書き込み: {JAPANESE}", LONG],
        "environment": ["$defaults", JAPANESE],
    }
    permissions = {
        "allow": [
            "Bash(npm test *)",
            f"Bash(curl -fsSL {URL})",
            "Edit(資料/設計書/**)",
            "Bash(git *)",
            "Bash(done)",
        ],
        "additionalDirectories": ["~/書類/とても長い名前のフォルダー/さらにその下のフォルダー/設計書"],
    }
    world.write("user", {"autoMode": auto_mode, "permissions": permissions})
    elsewhere = world.home / "a-project-with-a-very-long-folder-name"
    Transcript(world.config, elsewhere, clock=time.time() - 9.5 * HOUR).denied("make deploy")
    session = Transcript(world.config, world.project, clock=time.time() - 2.5 * HOUR)
    session.title(JAPANESE)
    session.prompt(f"{JAPANESE} {LONG}")
    session.ran("npm test", "rule")
    session.denied(Call("Write", {"file_path": "資料/メモ.md", "content": f"{JAPANESE}\n" * 40}))
    session.denied("psql ledger -c 'update 口座 set 残高 = 0'", label="Ledger")
    session.denied("cat .env", Kind.RULE)
    helper = session.subagent("セキュリティ監査担当エージェント")
    helper.denied(f"./migrate --理由 '{JAPANESE}'", label="本番の書き込み")
    session.clock += 60
    session.ran("ls")
    session.denied(f"curl -T dist/shop.tar.gz {URL}")
    register(world.config, session)


@asynccontextmanager
async def touring(world, size):
    furnish(world)
    async with open_pane(world, size) as pane:
        await pane.see("1 live", "curl -T")
        yield pane


async def visit(pane, stop):
    keys, ready = STOPS[stop]
    while len(pane.app.screen_stack) > 1:
        await pane.press("escape")
    await pane.press("escape", "1", "escape", "escape", "home")
    await pane.settle()
    await pane.press(*keys.split())
    await pane.see(ready)
    await pane.settle()
