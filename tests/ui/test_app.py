"""The app under Textual's Pilot."""

import asyncio

from tests.driving import new_session
from tui_vision.ui.app import Explorer


def piloted(scenario):
    async def run():
        app = Explorer(new_session())
        async with app.run_test(size=(80, 24)) as pilot:

            async def sees(text):
                async with asyncio.timeout(60):
                    while text not in "\n".join(app.surface.render_line(y).text for y in range(app.size.height)):
                        await pilot.pause(0.02)

            await scenario(pilot, sees)
        return app.session.state

    return asyncio.run(run())


def test_the_demonstration():
    async def scenario(pilot, sees):
        await sees("96.1%")
        await pilot.press("d")
        await sees("1 ✗")
        await sees("96.1% →  46.3%")

    assert piloted(scenario).alteration.right == 1


def test_the_mouse_inspects_and_switches_views_and_resizing_repaints():
    async def scenario(pilot, sees):
        await sees("96.1%")
        await pilot.click(offset=(42 + 2 * 3, 2 + 5))
        await sees("row 5, column 3")
        await pilot.resize_terminal(40, 10)
        await sees("Needs 72×20")
        await pilot.resize_terminal(120, 40)
        await sees("row 5, column 3")
        await pilot.click(offset=(11, 0))
        await sees("72 features")

    assert piloted(scenario).view.name == "bank"
