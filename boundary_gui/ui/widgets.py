"""Small controls that the panels share."""

from __future__ import annotations

import html
import math
import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from PySide6.QtCore import QEvent, QLocale, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QMouseEvent, QWheelEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QFormLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QPushButton,
    QSizePolicy,
    QSlider,
    QToolButton,
    QToolTip,
    QVBoxLayout,
    QWidget,
)

from . import icons

NOTCHES = 1000  # positions of a slider
HANDLE = 18  # screen pixels, as the style sheet has it
Widget = TypeVar("Widget", bound=QWidget)
Part = QWidget | QLayout | None  # None stretches
PAGE_STEP, KEY_STEP = NOTCHES // 10, NOTCHES // 100
TYPED_DIGITS = 7  # that a box shows
LONGEST_WHOLE = 1e10  # greater numbers are shown with an exponent
SPACING = 6  # screen pixels between controls


def number_text(value: float, digits: int = 4) -> str:
    text = f"{value:.0f}" if 10**digits <= abs(value) < LONGEST_WHOLE else f"{value:.{digits}g}"
    return text.replace(".", QLocale().decimalPoint())


def plain(text: str) -> str:
    """Rich text that shows `text` as it is, for Qt's tooltips, which guess at markup."""
    return f"<qt>{html.escape(text)}</qt>"


def dress(widget: Widget, **properties: object) -> Widget:
    """Set inherited Qt properties, which PySide's constructors take but its type stubs do not know."""
    for name, value in properties.items():
        widget.setProperty(name, value)
    return widget


def label(text: str = "", style: str = "", wrap: bool = False) -> QLabel:
    result = dress(QLabel(text, wordWrap=wrap), objectName=style)
    result.setTextFormat(Qt.TextFormat.PlainText)
    return result


def button(text: str, clicked: Callable[[], object], icon: str = "", tip: str = "") -> QPushButton:
    result = dress(QPushButton(text, autoDefault=False), toolTip=tip)
    result.clicked.connect(lambda: clicked())
    if icon:
        icons.assign(result, icon)
    return result


def icon_button(name: str, clicked: Callable[[], object], icon: str) -> QToolButton:
    result = dress(QToolButton(), toolTip=plain(name), accessibleName=name)
    result.setIconSize(QSize(16, 16))
    result.clicked.connect(lambda: clicked())
    icons.assign(result, icon)
    return result


def rule(orientation: Qt.Orientation = Qt.Orientation.Horizontal) -> QFrame:
    result = dress(QFrame(), objectName="rule")
    (result.setFixedHeight if orientation == Qt.Orientation.Horizontal else result.setFixedWidth)(1)
    return result


def row(*parts: Part, margin: int = 0, spacing: int = SPACING) -> QBoxLayout:
    return _filled(QHBoxLayout(), parts, margin, spacing)


def column(*parts: Part, margin: int = 0, spacing: int = SPACING) -> QBoxLayout:
    return _filled(QVBoxLayout(), parts, margin, spacing)


def _filled(layout: QBoxLayout, parts: Iterable[Part], margin: int, spacing: int) -> QBoxLayout:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for part in parts:
        if part is None:
            layout.addStretch()
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(part)
    return layout


def clear(layout: QLayout) -> None:
    while item := layout.takeAt(0):
        item.widget().hide()
        item.widget().deleteLater()


def holding(layout: QLayout) -> QWidget:
    result = QWidget()
    result.setLayout(layout)
    return result


class PathLabel(QLabel):
    """A file's name, which never widens its window."""

    def __init__(self, text: str) -> None:
        super().__init__(text, textFormat=Qt.TextFormat.PlainText)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def display(self, path: Path | str) -> None:
        self.setText(Path(path).name or str(path))
        self.setToolTip(plain(str(path)))


class Form(QFormLayout):
    """Labelled rows whose fields line up from one panel to the next."""

    def __init__(self, *rows: tuple[str, QWidget], width: int = 9) -> None:
        super().__init__()
        self.setContentsMargins(0, 0, 0, 0)
        self.setHorizontalSpacing(SPACING)
        self.setVerticalSpacing(5)
        self.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        for name, field in rows:
            caption = label(name)
            caption.setMinimumWidth(width * caption.fontMetrics().horizontalAdvance("0"))
            self.addRow(caption, field)
            field.setAccessibleName(field.accessibleName() or name)


class Choice(QComboBox):
    """A list of values. `chosen` fires only for the user's own choice, and the wheel never makes one."""

    chosen = Signal(object)

    def __init__(self, options: Mapping[Any, str] | None = None, tip: str = "") -> None:
        super().__init__(maxVisibleItems=20, minimumContentsLength=10)
        self.setToolTip(tip)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.options: dict[Any, str] = {}
        self.offer(options or {})
        self.activated.connect(self._choose)

    @property
    def value(self) -> Any:
        return list(self.options)[self.currentIndex()]

    def offer(self, options: Mapping[Any, str], tips: Mapping[Any, str] | None = None) -> None:
        if options != self.options:
            self.options = dict(options)
            self.clear()
            for place, (value, text) in enumerate(options.items()):
                self.addItem(text)
                self.setItemData(place, (tips or {}).get(value), Qt.ItemDataRole.ToolTipRole)

    def display(self, value: Any) -> None:
        self.setCurrentIndex(list(self.options).index(value) if value in self.options else -1)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    def _choose(self) -> None:
        self.chosen.emit(self.value)


class NumberBox(QLineEdit):
    """A number, typed with a decimal point or comma. Emptying an `optional` one enters None."""

    entered = Signal(object)

    def __init__(
        self,
        name: str = "",
        whole: bool = False,
        optional: bool = False,
        limits: tuple[float, float] = (-math.inf, math.inf),
    ) -> None:
        super().__init__(alignment=Qt.AlignmentFlag.AlignRight)
        self.setAccessibleName(name)
        self.whole, self.optional, self.limits = whole, optional, limits
        self.value: Any = None
        self.setMinimumWidth(40)
        self.editingFinished.connect(self._read)

    def display(self, value: float | None, otherwise: float | None = None) -> None:
        """Show `value`, or else, faintly, the one that the data gave."""
        self.value = value
        self.setPlaceholderText("auto" if otherwise is None else number_text(otherwise))
        if not (self.hasFocus() and self.isModified()):
            self.setText("" if value is None else number_text(value, TYPED_DIGITS))
            self.setCursorPosition(0)

    def sizeHint(self) -> QSize:
        return QSize(self.fontMetrics().horizontalAdvance("0" * 9), super().sizeHint().height())

    def event(self, event: QEvent) -> bool:
        """Until something is typed, Undo and the tools' letters keep their meaning for the window."""
        if (
            isinstance(event, QKeyEvent)
            and event.type() == QEvent.Type.ShortcutOverride
            and not self.isModified()
        ):
            keys = QKeySequence.StandardKey
            if event.text().isalpha() or event.matches(keys.Undo) or event.matches(keys.Redo):
                return False
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        step = {Qt.Key.Key_Up: 1, Qt.Key.Key_Down: -1}.get(Qt.Key(event.key()))
        if step and self.whole and self.value is not None:
            self._enter(self.value + step)
        else:
            super().keyPressEvent(event)

    def _read(self) -> None:
        if not self.isModified():
            return
        self.setModified(False)
        text = self.text().strip().replace("−", "-")
        grouped = self.whole and re.fullmatch(r"\d{1,3}([,. ]\d{3})+", text)  # thousands, as in 1,500
        text = re.sub(r"\D", "", text) if grouped else text.replace(",", ".")
        try:
            self._enter(None if self.optional and not text else float(text))
        except ValueError:
            self._complain("Type a number.")

    def _enter(self, value: float | None) -> None:
        least, most = self.limits
        if value is not None and (not math.isfinite(value) or (self.whole and value % 1)):
            self._complain("Type a whole number." if self.whole else "Type a finite number.")
        elif value is not None and not least <= value <= most:
            self._complain(f"Type a number from {number_text(least)} to {number_text(most)}.")
        elif value != self.value:
            self.value = int(value) if self.whole and value is not None else value
            self._restore()
            self.entered.emit(self.value)

    def _complain(self, text: str) -> None:
        self._restore()
        QToolTip.showText(self.mapToGlobal(self.rect().bottomLeft()), text, self)

    def _restore(self) -> None:
        self.setText("" if self.value is None else number_text(self.value, TYPED_DIGITS))


class _Slider(QSlider):
    stepped = Signal(int)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """A press on the groove brings the handle there, ready to be dragged."""
        room = self.width() - HANDLE
        if abs(off := event.position().x() - HANDLE / 2 - room * self.value() / NOTCHES) > HANDLE / 2 - 1:
            self.setSliderDown(True)
            self.setValue(self.value() + round(off * NOTCHES / room))
        super().mousePressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        self.setSliderDown(False)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        steps = {Qt.Key.Key_Right: 1, Qt.Key.Key_Up: 1, Qt.Key.Key_Left: -1, Qt.Key.Key_Down: -1}
        if step := steps.get(Qt.Key(event.key())):
            self.stepped.emit(step)
        else:
            super().keyPressEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class Dial(QWidget):
    """A number with a caption, a box and a slider: on one line if `compact`, otherwise on two."""

    moved = Signal(object)

    def __init__(
        self, name: str, box: NumberBox | None = None, log: bool = False, compact: bool = True, tip: str = ""
    ) -> None:
        super().__init__(toolTip=tip)
        self.log, self.span = log, (1.0, 100.0)
        self.caption, self.box = label(name), box or NumberBox()
        self.box.setAccessibleName(name)
        self.box.setFixedWidth(self.box.fontMetrics().horizontalAdvance("0" * (7 if compact else 9)) + 6)
        self.slider = _Slider(Qt.Orientation.Horizontal)
        self.slider.setAccessibleName(f"{name} slider")
        self.slider.setRange(0, NOTCHES)
        self.slider.setPageStep(PAGE_STEP)
        if compact:
            self.caption.hide()
            self.setLayout(row(self.caption, self.slider, self.box))
        else:
            self.setLayout(column(row(self.caption, None, self.box), self.slider, spacing=1))
        self.slider.valueChanged.connect(self._slide)
        self.slider.stepped.connect(self._step)
        self.box.entered.connect(self.moved)
        self._at = 1.0

    def display(self, value: float | None, span: tuple[float, float], otherwise: float | None = None) -> None:
        """Show `value`, or else, faintly, the one that the data gave. A held slider is left alone."""
        if self.slider.property("idle") != (value is None):
            self.slider.setProperty("idle", value is None)
            self.slider.style().polish(self.slider)
            self.slider.update()
        if self.slider.isSliderDown():
            return
        self.span = span
        self.box.display(value, otherwise)
        if (at := otherwise if value is None else value) is not None:
            self._at = at
            low, high, here = (self._warp(each) for each in (*span, min(max(at, span[0]), span[1])))
            self.slider.blockSignals(True)
            self.slider.setValue(round(NOTCHES * (here - low) / (high - low)) if high > low else 0)
            self.slider.blockSignals(False)

    def _warp(self, value: float) -> float:
        return math.log(value) if self.log else value

    def _slide(self, notch: int) -> None:
        low, high = map(self._warp, self.span)
        value = low + (high - low) * notch / NOTCHES
        if self.box.whole:
            self._move(round(math.exp(value) if self.log else value))
        elif self.log:
            self._move(float(f"{math.exp(value):.3g}"))
        else:
            self._move(round(value, 2 - math.floor(math.log10(high - low or 1))))

    def _step(self, step: int) -> None:
        if self.box.whole:
            self._move(int(min(max(self._at + step, self.span[0]), self.span[1])))
            self.display(self._at, self.span)
        else:
            self.slider.setValue(self.slider.value() + step * KEY_STEP)

    def _move(self, value: float) -> None:
        self._at = value
        if value != self.box.value:
            self.box.display(value)
            self.moved.emit(value)
