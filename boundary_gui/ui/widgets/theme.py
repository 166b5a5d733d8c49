"""Colours and the style sheet, light and dark."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication

IMAGES = Path(__file__).parents[1] / "images"

# After Okabe and Ito's palette for colour-blind readers. On the picture each line gets a dark casing.
ORANGE, SKY, GREEN, YELLOW = "#ff9d1e", "#56b4e9", "#12b886", "#f0e442"
BLUE, RED, PINK = "#2f7fd1", "#e0591b", "#d67fb3"
PINS = (PINK, YELLOW, BLUE, RED)
SERIES = (BLUE, RED, GREEN, PINK, SKY, ORANGE, "#b39b00", "#8f7bd8")


@dataclass(frozen=True)
class Theme:
    window: str
    base: str
    canvas: str
    line: str
    hover: str
    text: str
    faint: str
    disabled: str
    accent: str
    tint: str


LIGHT = Theme(
    window="#f5f6f8",
    base="#ffffff",
    canvas="#dfe2e7",
    line="#d0d5dd",
    hover="#e6e9ee",
    text="#1c2330",
    faint="#5b6575",
    disabled="#a3aab6",
    accent="#1c68c4",
    tint="#d8e7fa",
)
DARK = Theme(
    window="#24272d",
    base="#1b1d22",
    canvas="#121316",
    line="#3d424c",
    hover="#333740",
    text="#e7e9ed",
    faint="#a2aab7",
    disabled="#646b77",
    accent="#3479d0",
    tint="#2a4263",
)


def named(choice: str) -> Theme:
    """The theme for "light", "dark" or "system"."""
    system_is_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
    return DARK if choice == "dark" or (choice == "system" and system_is_dark) else LIGHT


def current() -> Theme:
    return DARK if QGuiApplication.palette().window().color().lightness() < 128 else LIGHT


def colour(name: str, alpha: int = 255) -> QColor:
    result = QColor(name)
    result.setAlpha(alpha)
    return result


def palette(theme: Theme) -> QPalette:
    role = QPalette.ColorRole
    result = QPalette(QColor(theme.window), QColor(theme.window))
    for name, roles in (
        (theme.base, [role.Base, role.ToolTipBase]),
        (theme.window, [role.AlternateBase]),
        (theme.text, [role.Text, role.WindowText, role.ButtonText, role.ToolTipText]),
        (theme.faint, [role.PlaceholderText]),
        (theme.accent, [role.Highlight, role.Accent]),
        (SKY if theme is DARK else theme.accent, [role.Link]),
        ("#ffffff", [role.HighlightedText]),
    ):
        for each in roles:
            result.setColor(each, QColor(name))
    for each in (role.Text, role.WindowText, role.ButtonText):
        result.setColor(QPalette.ColorGroup.Disabled, each, QColor(theme.disabled))
    return result


def apply(theme: Theme) -> None:
    application, sheet = QApplication.instance(), style_sheet(theme)
    assert isinstance(application, QApplication)
    if application.styleSheet() != sheet:
        application.setPalette(palette(theme))
        application.setStyleSheet(sheet)


def style_sheet(theme: Theme) -> str:
    sheet = (IMAGES / "style.qss").read_text()
    for name, value in {**asdict(theme), "images": IMAGES.as_posix()}.items():
        sheet = sheet.replace(f"@{name}", value)
    return sheet
