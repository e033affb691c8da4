"""Every screen at every size: nothing is cut off unmarked, and every action can be found."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len
from rich.color import ColorSystem

from permdash.demo.session import register_waiting
from permdash.ui.frame.page import Page
from permdash.ui.help.keys import help_for
from permdash.ui.help.palette import commands_of
from permdash.ui.widgets.canvas import Canvas
from permdash.ui.widgets.field import Field
from permdash.ui.widgets.keys import key_name, keys_of
from permdash.ui.widgets.markup import Para, Span, para
from permdash.ui.widgets.typesetting import wrap
from support.pane import open_pane
from support.tour import JAPANESE, SIZES, STOPS, touring, visit
from support.transcripts import Transcript


def wrapped(text, width):
    return ["".join(span.text for span in row).rstrip(" ") for row in wrap([para(text)], width)]


@given(st.text("ab é本。”\n", max_size=60), st.integers(2, 20))
def test_wrapping_keeps_every_character_in_view(text, width):
    rows = wrapped(text, width)
    assert all(cell_len(row) <= width for row in rows)
    assert "".join("".join(rows).split()) == "".join(text.split())


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("0123456789X", ["0123456789", "X"]),
        ("see a café’s “menu”", ["see a", "café’s", "“menu”"]),
        ("привет большой мир", ["привет", "большой", "мир"]),
        ("書き込まな。はい", ["書き込ま", "な。はい"]),
    ],
)
def test_rows_end_between_words(text, rows):
    assert wrapped(text, 10) == rows


def assert_in_view(pane):
    screen = pane.app.screen
    for widget in (each for each in screen.query(Canvas) if each in screen._compositor.visible_widgets):
        assert screen.region.contains_region(widget.region), widget
        assert widget.size.height or not widget.paragraphs, widget
    assert screen.footer.region.height == screen.footer.get_content_height(
        None, None, screen.footer.size.width
    )
    assert any(way in pane.screen for way in ("? help", "esc ", "n no"))
    for field in screen.query(Field):
        rows = [row for line in field.wrapped_document.lines for row in line]
        for row in rows[field.scroll_offset.y :][: field.size.height]:
            assert row.strip() in pane.screen


def assert_actions_are_listed(page):
    bindings = [binding for _, binding in keys_of(*page.key_owners())]
    shortcuts = {command.lines()[0].right[0].text for command in commands_of(page)}
    assert {key_name(each) for each in bindings} - shortcuts == {"ctrl+p"}
    listed = help_for(page).prose.paragraphs
    for each in bindings:
        assert Para([Span(each.tooltip)], Span(f"{key_name(each):<6} ", "key")) in listed


@pytest.mark.parametrize(("size", "no_color"), list(zip(SIZES, (True, False, True, False), strict=True)))
async def test_every_screen(world, monkeypatch, size, no_color):
    if no_color:
        monkeypatch.setenv("NO_COLOR", "1")
    cropped, strip = [], Canvas._strip

    def watched(canvas, row):
        text = "".join(span.text for span in row.spans).rstrip(" ")
        cropped.extend([text] if cell_len(text) > canvas.size.width else [])
        return strip(canvas, row)

    monkeypatch.setattr(Canvas, "_strip", watched)
    async with touring(world, size) as pane:
        for stop in STOPS:
            await visit(pane, stop)
            assert not cropped, stop
            assert_in_view(pane)
            await pane.assert_up_to_date()
            if isinstance(pane.app.screen, Page):
                assert_actions_are_listed(pane.app.screen)


async def test_an_empty_list_has_room_for_all_that_it_says(world):
    async with open_pane(world, (36, 16)) as pane:
        await pane.see("blocked nothing", "your own refusals.")


async def test_a_draft_stays_whole_as_the_terminal_narrows(world):
    world.write("user", {"autoMode": {"environment": ["$defaults", JAPANESE]}})
    async with open_pane(world, (68, 24)) as pane:
        await pane.press("5", "E")
        for width in (68, 60, 56):
            await pane.pilot.resize_terminal(width, 24)
            await pane.see(JAPANESE)


async def test_a_tab_shows_what_changed_while_it_was_hidden(world):
    async with open_pane(world) as pane:
        await pane.press("5")
        await pane.see("No managed settings were found")
        await pane.press("1")
        await pane.settle()
        world.write("managed", {"permissions": {"deny": ["Bash(x)"]}})
        await pane.until(lambda: pane.app.snapshot.setup.policy.source)
        await pane.press("5")
        await pane.see("Managed settings come from")


async def test_a_detail_that_enter_does_not_open_scrolls_by_key(world):
    async with touring(world, (36, 16)) as pane:
        await visit(pane, "groups")
        await pane.see("] for more")
        await pane.press(*"]]]]")
        await pane.see("Where")
        await pane.press(*"[[[[")
        await pane.see("3 calls")


@pytest.mark.parametrize("keys", [["ctrl+z"], ["f7", "delete"], ["f7", "delete", "ctrl+z", "ctrl+y"]])
async def test_a_draft_can_shrink_until_it_needs_no_scrollbar(world, keys):
    async with open_pane(world, (36, 16)) as pane:
        await pane.press("5", "a")
        await pane.settle()
        await pane.paste("line\n" * 9)
        await pane.until(lambda: pane.app.screen.field.show_vertical_scrollbar)
        await pane.press(*keys, *"new")
        await pane.until(lambda: pane.app.screen.field.value == "new")


@pytest.mark.parametrize("theme", ["permdash-dark", "permdash-light"])
async def test_backgrounds_stay_grey_in_a_256_colour_terminal(world, theme):
    async with touring(world, (48, 30)) as pane:
        pane.app.theme = theme
        await pane.settle()
        strips = pane.app.screen._compositor.render_strips()
        backgrounds = {segment.style.bgcolor for strip in strips for segment in strip}
        shown = {each.downgrade(ColorSystem.EIGHT_BIT).get_truecolor() for each in backgrounds}
        assert len(shown) > 2 and all(red == green == blue for red, green, blue in shown)


async def test_the_smallest_pane_spends_its_rows_on_what_matters(world):
    world.write("local", {"permissions": {"ask": ["Bash(make *)"]}})
    session = Transcript(world.config, world.project)
    session.request("make ship")
    register_waiting(world.config, session)
    world.install_fake_client()
    async with open_pane(world, (36, 16)) as pane:
        await pane.press("3")
        await pane.see("Asks before make", "Source")
        assert "\n\n" not in pane.screen.partition("Source")[0]
        await pane.press("1", "g", "a")
        await pane.see("▲ 1 · what interrupts you most")
        assert "…" not in pane.screen.split("\n")[1]


@pytest.mark.posix("the mod")
async def test_the_question_about_the_mod_fits_the_smallest_pane(world):
    world.install_fake_client()
    async with open_pane(world, (36, 16)) as pane:
        await pane.press("i")
        await pane.see("Install the mod?", "i removes it")
