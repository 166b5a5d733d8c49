import subprocess
import sys
from collections import Counter

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QAbstractButton, QApplication, QWidget

from boundary_gui.ui.dialogs.manual import Manual
from boundary_gui.ui.widgets import theme

FIRST_PAINT = """
import sys
from boundary_gui.ui import app
from boundary_gui.ui.shell import window
application = app.application()
window.Window().grab()
print(*sorted({"scipy", "pyqtgraph", "shapely", "tifffile", "PIL"} & set(sys.modules)))
"""


def test_the_first_paint_needs_no_slow_import():
    result = subprocess.run([sys.executable, "-c", FIRST_PAINT], capture_output=True, text=True, check=True)
    assert result.stdout.split() == []


def test_tab_reaches_every_control_in_reading_order_and_each_has_a_name(user):
    user.press("Too few, too many")
    user.settle()
    visited = []
    while (widget := QApplication.focusWidget()) not in visited:
        visited.append(widget)
        user.key("Tab")
    panel = user.space.fit
    order = [
        panel.sought.buttons["auto"],
        panel.auto,
        panel.family,
        panel.rule,
        panel.pieces.slider,
        panel.constant.slider,
    ]
    order += [user.space.options.levels[0], user.space.noise.kind, user.space.picture.texture]
    assert [widget for widget in visited if widget in order] == order
    for widget in user.window.findChildren(QWidget):
        takes_tab = widget.focusPolicy() & Qt.FocusPolicy.TabFocus and not widget.focusProxy()
        if widget.isVisible() and widget.isEnabled() and takes_tab:
            # The tools have their own keys, and the arrows move within a group of buttons.
            assert widget in visited or widget.parent() in (user.space.toolbox, panel.sought)
            assert widget.accessibleName() or (isinstance(widget, QAbstractButton) and widget.text())


def test_no_key_has_two_meanings(user):
    keys = Counter(
        key.toString() for action in user.window.findChildren(QAction) for key in action.shortcuts()
    )
    assert max(keys.values()) == 1


def test_the_window_fits_a_small_screen_with_both_sliders_in_sight(user):
    user.press("Too few, too many")
    user.settle()
    assert user.window.minimumSizeHint().width() < 1100
    assert user.window.minimumSizeHint().height() < 640
    for dial in (user.space.fit.pieces, user.space.fit.constant):
        assert dial.slider.visibleRegion().boundingRect() == dial.slider.rect()


def test_the_layout_and_the_theme_are_remembered(users):
    first = users()
    first.open_scene()
    first.window.do.themes["dark"].trigger()
    first.key("Ctrl+J")
    first.window.close()
    theme.apply(theme.LIGHT)
    second = users()
    second.open_scene()
    assert second.colour_at(-1, 30).name() == theme.DARK.canvas
    assert not second.space.tabs.isVisible()


@pytest.mark.parametrize("name", ["<b>x&y.png", "a[*]b.png"])
def test_a_file_name_stays_text(user, name):
    if sys.platform == "win32":
        pytest.skip("Windows allows no such name")
    user.open_scene()
    user.window.filing.open((user.folder / "scene.png").rename(user.folder / name))
    user.settle()
    assert name in user.window.windowHandle().title()


def test_help_shows_every_page_of_the_manual(user):
    user.key("F1")
    manual = user.window.findChild(Manual)
    assert next(iter(manual.pages)).name == "first-fit.md"
    for place, title in enumerate(manual.pages.values()):
        manual.contents.setCurrentRow(place)
        assert manual.page.toPlainText().startswith(title.replace("`", ""))
