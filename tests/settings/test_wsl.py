"""Inside WSL, the Windows side's policy applies if its administrator says so."""

import json

import pytest

from permdash.rules.permissions import permission_rules
from permdash.settings import wsl

pytestmark = pytest.mark.posix("a stand-in for reg.exe")
INHERITS = {"wslInheritsWindowsSettings": True}


def policy(name):
    return {"permissions": {"deny": [f"Bash({name})"]}}


@pytest.mark.parametrize(
    ("machine", "folder", "linux", "user", "winner"),
    [
        (policy("hklm"), policy("windows"), policy("linux"), None, "linux"),
        (policy("hklm") | INHERITS, policy("windows"), policy("linux"), None, "hklm"),
        (INHERITS, policy("windows"), policy("linux"), None, "windows"),
        (None, policy("windows") | INHERITS, None, None, "windows"),
        (INHERITS, INHERITS, policy("linux"), policy("hkcu") | INHERITS, "linux"),
        (INHERITS, None, None, policy("hkcu") | INHERITS, "hkcu"),
        (INHERITS, None, None, policy("hkcu"), None),
        (None, None, None, policy("hkcu") | INHERITS, None),
        (policy("hklm"), None, INHERITS, None, None),
    ],
)
def test_which_source_applies(world, monkeypatch, machine, folder, linux, user, winner):
    monkeypatch.setattr(wsl, "is_wsl", lambda: True)
    monkeypatch.setattr(wsl, "SYSTEM_DRIVE", world.root / "c")
    for hive, content in {"HKLM": machine, "HKCU": user}.items():
        if content:
            (world.root / hive).write_text(
                f"\r\nHKEY\r\n    Settings    REG_SZ    {json.dumps(content)}\r\n\r\n"
            )
    world.install_program("reg.exe", f'cat {world.root}/"${{2%%\\\\*}}"')
    (world.root / "c/Windows").mkdir(parents=True)
    (world.root / "c/Windows/System32").symlink_to(world.bin)
    if folder:
        wsl.windows_folder().mkdir(parents=True)
        (wsl.windows_folder() / "managed-settings.json").write_text(json.dumps(folder))
    if linux:
        world.write("managed", linux)
    setup = world.setup()
    in_effect = [rule.text for rule in permission_rules(setup) if not rule.ignored]
    assert in_effect == ([f"Bash({winner})"] if winner else [])
    assert not setup.policy.uncertainties
