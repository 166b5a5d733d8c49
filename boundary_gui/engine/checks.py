"""Refusing data and settings that cannot be used, each with a sentence that names the cause."""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping
from dataclasses import replace
from numbers import Integral, Real
from os import PathLike
from typing import Any

import numpy as np

from . import registry
from .base import Array, InputError
from .evidence.points import Points
from .geometry.curves import looped
from .settings import FOLLOWS, GEOMETRIES, SIDES, Learned, Settings

MAX_PIXELS = 256_000_000
FEWEST = 4  # pixels or points: two to fit and two to hold out
MOST_FOLDS = 100
FARTHEST = 20  # image sides that a stroke may stray: it is followed pixel by pixel, outside the image too


def checked_data(data: Any) -> Array | Points:
    if isinstance(data, Points):
        if len(data.x) < FEWEST:
            raise InputError(f"A fit needs at least {FEWEST} points, and there are {len(data.x)}.")
        return data
    if isinstance(data, str | PathLike):
        raise InputError("A fit takes an image or points, not a file's name: read the file with `load`.")
    try:
        values = np.asarray(data)
    except (TypeError, ValueError):
        raise InputError("The image is not a rectangular array of numbers.") from None
    if values.dtype.kind not in "biuf":
        raise InputError(f"The image must be an array of real numbers, not of {values.dtype.name}.")
    if values.ndim != 2:
        raise InputError(f"The image must have two dimensions, but its shape is {values.shape}.")
    if values.size < FEWEST:
        raise InputError(f"The image is too small to fit: {values.shape[1]} × {values.shape[0]} pixels.")
    if values.size > MAX_PIXELS:
        raise InputError(f"The image has {values.size:,} pixels, and the limit is {MAX_PIXELS:,}.")
    if np.ma.isMaskedArray(data):
        return np.where(np.ma.getmaskarray(data), np.nan, values)
    if values.dtype == np.float16:
        return values.astype(np.float32)
    return values.view(np.uint8) if values.dtype == bool else values


def checked_classifiers(classifiers: Any, data: Array | Points) -> dict[str, Any]:
    if classifiers is None:
        return {}
    if not isinstance(classifiers, Mapping):
        raise InputError("`classifiers` must be a dictionary from names to estimators.")
    if classifiers and not isinstance(data, Points):
        raise InputError("`classifiers` apply to labelled points, not to images.")
    for name, estimator in classifiers.items():
        if not isinstance(name, str) or name in ("", "auto", registry.ALL, *registry.FAMILIES):
            raise InputError(f"A classifier needs a name that no family has, not {name!r}.")
        usable = all(callable(getattr(estimator, method, None)) for method in ("fit", "predict"))
        if not usable or isinstance(estimator, type):
            raise InputError(f"The classifier {name!r} must be an object with `fit` and `predict`.")
    return dict(classifiers)


def checked_settings(settings: Settings, data: Array | Points, classifiers: Collection[str] = ()) -> Settings:
    """The settings with their lists in a standard form, if they make sense for these data."""
    s = replace(settings, family=registry.ALL) if classifiers and settings.family == "auto" else settings
    _check_names(s, classifiers)
    _check_numbers(s)
    s = _standard(s, data)
    _check_steering(s, data)
    _check_family(s)
    return s


def _check_names(s: Settings, classifiers: Collection[str]) -> None:
    for name, known in (("geometry", GEOMETRIES), ("side", SIDES)):
        if str(getattr(s, name)) not in known:
            raise InputError(f"The {name} must be one of {', '.join(known)}, not {getattr(s, name)!r}.")
    entered = str(s.family) in classifiers
    if reason := registry.refusal(registry.ALL if entered else str(s.family), str(s.rule), s.geometry):
        raise InputError(reason)
    if s.family == registry.ALL and any(each is not None for each in (s.pieces, s.degree, s.reach)):
        raise InputError("A size, a degree or a reach belongs to one family: name it, or leave them out.")
    rule = registry.rule_for(s)
    if classifiers and (entered or s.family == registry.ALL) and rule and not registry.RULES[rule].splits:
        held = ", ".join(name for name, each in registry.RULES.items() if each.splits)
        raise InputError(f"Your classifiers need a rule that holds data out, not {rule}: use one of {held}.")


def _check_numbers(s: Settings) -> None:
    _number("number of pieces", s.pieces, "a whole number, 1 or more", 0, whole=True, optional=True)
    _number("seed", s.seed, "a whole number, 0 or more", -1, whole=True)
    _number(
        "number of folds", s.folds, f"a whole number from 2 to {MOST_FOLDS}", 1, MOST_FOLDS + 1, whole=True
    )
    _number("penalty constant", s.constant, "a finite number, 0 or more", -math.ulp(0), optional=True)
    _number("hold-out share", s.holdout_share, "a number between 0 and 1", 0, 1)
    _number("cut", s.cut, "a probability between 0 and 1", 0, 1)
    _number("trace width", s.trace_width, "a positive number of pixels", 0, optional=True)
    _number("least area", s.min_area, "a number of pixels, 0 or more", -math.ulp(0), optional=True)
    _number("greatest area", s.max_area, "a positive number of pixels", 0, optional=True)
    if (s.min_area or 0) > (s.max_area or math.inf):
        raise InputError("The least area must not be above the greatest.")
    for name in ("texture", "force", "keep_margins", "trace_adds", "drop_at_frame", "fill_holes"):
        if not isinstance(getattr(s, name), Integral | np.bool_):
            raise InputError(f"`{name}` must be True or False, not {getattr(s, name)!r}.")


def _standard(s: Settings, data: Array | Points) -> Settings:
    """With arrays and tuples for all that may be given as lists."""
    like = getattr(s.like, "learned", s.like)
    if not isinstance(like, Learned | None) or not isinstance(s.reading, str):
        raise InputError("`like` must be an earlier fit, and `reading` the name of a reading.")
    s = replace(s, like=like, marks=None if s.marks is None else _marks(s.marks))
    if s.levels is not None:
        levels = _coordinates("The levels must be two finite numbers", [s.levels], 1)[0]
        if levels[0] >= levels[1]:
            raise InputError(
                f"The first level must be below the second, not {levels[0]:g} and {levels[1]:g}."
            )
        s = replace(s, levels=(float(levels[0]), float(levels[1])))
    s = _per_trace(
        replace(s, trace=tuple(map(looped, _strokes("trace", s.trace))), mend=_strokes("mend", s.mend))
    )
    if isinstance(s.names, str) or not (np.iterable(s.names) and all(isinstance(n, str) for n in s.names)):
        raise InputError("`names` must be a list of texts, one for each front.")
    s = replace(
        s,
        names=tuple(s.names),
        split=_strokes("split", s.split),
        start=None if s.start is None else _start(s.start, data),
    )
    places = _coordinates("`delete` must be a list of finite (x, y) places", s.delete, 0)
    s = replace(s, delete=tuple(map(tuple, places.tolist())))
    if s.exclude is None or isinstance(data, Points):
        return s
    return replace(s, exclude=_mask(s.exclude, data.shape))


def _check_steering(s: Settings, data: Array | Points) -> None:
    if s.start is not None and (s.taught or s.only_traced):
        raise InputError(
            "`start` gives the first curves, so it cannot go with marks, or with traces that are not added."
        )
    if s.taught and (len(s.trace) or s.levels or s.texture):
        raise InputError(
            "Marks choose the cue and its levels, so they cannot go with traces, levels or texture."
        )
    if isinstance(data, Points):
        if s.geometry in ("objects", "layers") or s.split:
            raise InputError("Objects and layers are found in images, not among points.")
        if s.exclude is not None or s.steered or s.texture or s.taught:
            raise InputError("Excluding, tracing, mending, marks and texture apply to images, not to points.")
    else:
        if s.marks is not None and s.marks.shape != data.shape:
            raise InputError("The marks must have the same size as the image.")
        if any(np.abs(xy).max() > FARTHEST * max(data.shape) for xy in (*s.trace, *s.mend, *s.split)):
            raise InputError("A stroke runs far outside the image: give its places in pixels.")


def _check_family(s: Settings) -> None:
    name = registry.family_for(s, s.geometry)
    family = registry.family_named(name)
    for what, value, allowed in (("degree", s.degree, family.degrees), ("reach", s.reach, family.reaches)):
        if value is not None and not (isinstance(value, Integral) and value in allowed):
            choice = f"must be one of {', '.join(map(str, sorted(allowed)))}" if allowed else "cannot be set"
            raise InputError(f"The {what} of the family {name} {choice}.")
    if (s.steered or s.taught) and family.chart != "tubes":
        free = ", ".join(name for name, entry in registry.FAMILIES.items() if entry.chart == "tubes")
        raise InputError(f"The family {name} cannot follow a trace, a mend or marks; use one of {free}.")


def _number(
    name: str,
    value: Any,
    wanted: str,
    above: float,
    below: float = np.inf,
    whole: bool = False,
    optional: bool = False,
) -> None:
    if value is None and optional:
        return
    number: Any = value if isinstance(value, Integral if whole else Real) else np.nan
    if not above < number < below:
        raise InputError(f"The {name} must be {wanted}, not {value!r}.")


def _array(subject: str, value: Any, kind: type | None = None) -> Array:
    try:
        return np.asarray(value, kind)
    except (TypeError, ValueError):
        raise InputError(f"{subject} not a rectangular array.") from None


def _mask(value: Any, shape: tuple[int, ...]) -> Array:
    mask = _array("The mask to exclude is", value, bool)
    if mask.shape != shape:
        raise InputError(f"The mask to exclude has shape {mask.shape}, and the image {shape}.")
    return mask


def _start(value: Any, data: Array | Points) -> Array:
    start = _array("The mask to start from is", value)
    if isinstance(data, Points) or start.shape != data.shape:
        raise InputError("The mask to start from must have the same size as the image.")
    if start.dtype.kind not in "biuf" or not np.isfinite(start).all() or start.min() < 0 or (start % 1).any():
        raise InputError("The mask to start from must hold whole numbers, with 0 off the objects.")
    return start


def _marks(value: Any) -> Array | None:
    """None if nothing is marked. Their phases are checked where they are learned from."""
    marks = _array("The marks are", value)
    if marks.dtype.kind not in "biu":
        raise InputError("The marks must be an image of whole numbers.")
    return marks if marks.any() else None


def _coordinates(complaint: str, value: Any, fewest: int) -> Array:
    try:
        pairs = np.asarray(value, float) if len(value) else np.empty((0, 2))
    except (TypeError, ValueError):
        raise InputError(f"{complaint}.") from None
    if pairs.shape[1:] != (2,) or len(pairs) < fewest or not np.isfinite(pairs).all():
        raise InputError(f"{complaint}.")
    return pairs


def _per_trace(s: Settings) -> Settings:
    """A lone value holds for every trace."""

    def listed(value: Any) -> tuple[Any, ...]:
        return tuple(value) if np.iterable(value) and not isinstance(value, str) else (value,) * len(s.trace)

    widths, follows = listed(s.trace_widths), listed(s.trace_follows)
    if max(len(widths), len(follows)) > len(s.trace):
        raise InputError(f"There are more `trace_widths` or `trace_follows` than the {len(s.trace)} traces.")
    for width in widths:
        _number("trace width", width, "a positive number of pixels", 0)
    if unknown := [each for each in follows if str(each) not in FOLLOWS]:
        raise InputError(f"What a trace follows must be one of {', '.join(FOLLOWS)}, not {unknown[0]!r}.")
    return replace(s, trace_widths=widths, trace_follows=follows)


def _strokes(name: str, strokes: Any) -> tuple[Array, ...]:
    complaint = f"`{name}` must be a list of curves, each of two or more different finite (x, y) places"
    if strokes is not None and not np.iterable(strokes):
        raise InputError(f"{complaint}.")
    curves = tuple(_coordinates(complaint, stroke, 2) for stroke in (() if strokes is None else strokes))
    if any((xy == xy[0]).all() for xy in curves):
        raise InputError(f"{complaint}.")
    return curves
