"""What marks teach: for each pair of phases, a vote of classifiers."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from ..base import Array, InputError
from ..geometry.surface import extend
from ..lessons import MOST_PHASES, Lesson
from . import contest, strokes
from .cues import Cues, read, usable

Example = tuple[Array, Array | None, Array]  # planes, the valid pixels, marks

CELLS = 50_000  # in an image, about: half as many make 6% more errors on real images, twice as many no fewer
MOST_CELLS = 1_000_000  # where short strokes show that things are small; a few seconds' work
STROKE_CELLS = 4  # that a phase's longest stroke should span
LAYOUT = 16  # cells a side in the map of where the phases lay


def scores_of(lesson: Lesson, cues: Cues) -> Array:
    """(phases, rows, columns): each phase's log-odds against its strongest rival, on cells."""
    scores = np.full((len(lesson.phases), *cues.brightness.shape), np.inf, np.float32)
    for (i, first), (j, second) in combinations(enumerate(lesson.phases), 2):
        odds = contest.vote([one for one in lesson.classifiers if one.phases == (first, second)], cues)
        scores[i], scores[j] = np.minimum(scores[i], odds), np.minimum(scores[j], -odds)
    return np.asarray(scores * cues.seen)


def teach(examples: Sequence[Example]) -> Lesson:
    """Learn from the marks on one or more images of a kind. No image need have marks of every phase."""
    examples = [
        (planes, valid, kept)
        for planes, valid, marks in examples
        if (kept := strokes.checked(marks, planes.shape, usable(planes, valid))).any()
    ]
    if not examples:
        raise InputError("Mark a little of the object, on pixels that are not ignored.")
    if len({planes.shape[2] for planes, *_ in examples}) > 1:
        raise InputError("The marked images must all have the same channels.")
    if len(painted := _phases([marks for *_, marks in examples])) > MOST_PHASES:
        raise InputError(f"At most {MOST_PHASES} phases can be marked.")
    examples.sort(key=lambda example: -np.count_nonzero(example[2]))
    most = examples[0][2]
    side = _side(most)
    images: list[tuple[Cues, Array]] = []
    for planes, valid, marks in examples:
        cues, cells = (
            read(planes, valid, side, images[0][0].exposure if images else None),
            strokes.on_cells(marks, side),
        )
        if len(painted) == 1:
            cells = strokes.with_presumed(cues, cells)
        images.append((cues, cells))
    phases = _phases([cells for _, cells in images])
    if lost := set(painted) - set(phases):
        raise InputError(f"Mark a little more of phase {min(lost)}, away from the other marks.")
    if len(phases) == 1:
        raise InputError("Nothing in the image is unlike the marks. Mark a little of the other side too.")
    classifiers, error = contest.between(phases, images)
    return Lesson(
        phases,
        channels=examples[0][0].shape[2],
        side=side,
        exposure=images[0][0].exposure,
        layout=_layout(phases, [cells for _, cells in images]),
        marked=int(np.count_nonzero(most)),
        presumed=len(painted) == 1,
        classifiers=classifiers,
        error=error,
    )


def _phases(marks: list[Array]) -> tuple[int, ...]:
    return tuple(sorted({phase for one in marks for phase in strokes.phases_of(one)}))


def _layout(phases: tuple[int, ...], marks: list[Array]) -> Array:
    """Only an image on which every phase is marked says where each lies."""
    layout = np.zeros((len(phases), LAYOUT, LAYOUT), np.float32)
    whole = [cells for cells in marks if strokes.phases_of(cells) == phases]
    for cells in whole:
        rows, columns = ((2 * np.arange(LAYOUT) + 1) * n // (2 * LAYOUT) for n in cells.shape)
        layout += extend(cells, cells > 0)[np.ix_(rows, columns)] == np.reshape(phases, (-1, 1, 1))
    return layout / max(len(whole), 1)


def _side(marks: Array) -> int:
    usual, least = (max(round((marks.size / cells) ** 0.5), 1) for cells in (CELLS, MOST_CELLS))
    return max(min(usual, strokes.span(marks) // STROKE_CELLS), least)
