"""A GeoTIFF's place on its map, read as GDAL reads it. The keys are numbered as in OGC's GeoTIFF standard."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from ....engine.measures.georeference import Georeference
from ..units import BAD_NOTES, WGS84, Calibration, on_map

PIXEL_SCALE, TIE_POINT, MATRIX, KEYS, NUMBERS, TEXT = 33550, 33922, 34264, 34735, 34736, 34737  # the tags
MODEL, RASTER, GEOGRAPHIC, ANGLE_UNIT, MAJOR_AXIS, MINOR_AXIS, INVERSE_FLATTENING = (
    1024,
    1025,
    2048,
    2054,
    2057,
    2058,
    2059,
)
MERIDIAN, PROJECTED, CITATION, PROJECTION, METHOD, UNIT, UNIT_SIZE = 2061, 3072, 3073, 3074, 3075, 3076, 3077
LONGITUDE_AND_LATITUDE = 2  # a model
AREA, POINT = 1, 2  # rasters: whole numbers lie at the corners of pixels, or at their centres
OWN = 32767  # in place of an EPSG code, where other keys spell the thing out
DEGREES = (9102, 9122)
UNITS = {9001: ("m", 1.0), 9002: ("ft", 0.3048), 9003: ("US ft", 1200 / 3937), 9036: ("km", 1000.0)}
WEB_MERCATOR = ("EPSG:3857", "EPSG:3785", "EPSG:900913")
# PROJ's words for the usual datums, methods and parameters.
DATUMS = {4326: "WGS84", 4269: "NAD83", 4267: "NAD27"}
METHODS = {
    **{1: "tmerc", 7: "merc", 8: "lcc", 9: "lcc", 10: "laea", 11: "aea", 12: "aeqd", 13: "eqdc"},
    **{14: "stere", 15: "stere", 16: "sterea", 17: "eqc", 18: "cass", 21: "ortho", 22: "poly", 24: "sinu"},
}
MERCATOR, LAMBERT_WITH_ONE_PARALLEL, POLAR, EQUIRECTANGULAR = 7, 9, 15, 17
PARAMETERS = {
    **{3078: "lat_1", 3079: "lat_2", 3092: "k_0", 3093: "k_0"},
    **dict.fromkeys((3080, 3084, 3088, 3095), "lon_0"),
    **dict.fromkeys((3081, 3085, 3089), "lat_0"),
    **dict.fromkeys((3082, 3086, 3090), "x_0"),
    **dict.fromkeys((3083, 3087, 3091), "y_0"),
}
UTM = {160: "", 161: " +south"}  # by the hundreds of a projection's code, the rest of which is its zone


def from_geotiff(page: Any) -> Calibration:
    tags = page.tags
    if PIXEL_SCALE in tags:
        (across, down), (column, row, _, x, y) = tags[PIXEL_SCALE].value[:2], tags[TIE_POINT].value[:5]
        matrix = np.array([(across, 0, x - column * across), (0, -abs(down), y + row * abs(down))], float)
    else:
        matrix = np.reshape(tags[MATRIX].value, (4, 4))[:2, [0, 1, 3]].astype(float)
    stored = np.array(tags.valueof(KEYS, ()), np.uint16).reshape(-1, 4)
    numbers, text = tuple(np.ravel(tags.valueof(NUMBERS, ())).tolist()), tags.valueof(TEXT, "")
    keys: dict[int, Any] = {}
    for key, tag, count, value in stored[1:].tolist():
        keys[key] = (
            numbers[value] if tag == NUMBERS else text[value : value + count] if tag == TEXT else value
        )
    if keys.get(RASTER) == POINT:
        matrix[:, 2] -= matrix[:, :2].sum(axis=1) / 2
        stored[stored[:, 0] == RASTER, 3] = AREA
    if not np.isfinite([*matrix.flat, *numbers]).all():
        raise ValueError("no place")
    place = Georeference(
        tuple(matrix.ravel().tolist()), _crs(keys), None, tuple(stored.ravel().tolist()), numbers, text
    )

    centre = (page.imagewidth / 2, page.imagelength / 2)
    source = "the GeoTIFF" + f" in {place.crs}" * place.crs.startswith("EPSG")
    if _is_geographic(keys):
        if keys.get(ANGLE_UNIT, DEGREES[0]) not in DEGREES or abs(place.coordinates(centre)[1]) >= 90:
            return on_map(place, "units", f"{source}, whose units are angles and not lengths")
        source += ", with its degrees measured as metres on the ground"
        return on_map(replace(place, ellipsoid=_ellipsoid(keys)), "m", source, centre)
    if place.crs in WEB_MERCATOR:
        stretch = math.cosh(place.coordinates(centre)[1] / WGS84[0])
        return on_map(place, "m", f"{source}, whose lengths here are {stretch:.3g} times those on the ground")
    if UNIT in keys or keys.get(PROJECTED, 0) // 100 in (326, 327):  # WGS 84's UTM zones
        return on_map(place, UNITS.get(keys.get(UNIT, 9001), ("units",))[0], source)
    # The standard's second edition leaves the unit to the code, whose name ends in it unless it is the metre.
    if named := re.match(r"[^+|]*\((ftUS|ft)\)", text):
        return on_map(place, "US ft" if named[1] == "ftUS" else "ft", source)
    if place.crs:
        return on_map(place, "m", f"{source}, which names no unit, so metres are assumed")
    return on_map(place, "units", f"{source}, which names no unit")


def tags_of(place: Georeference) -> list[tuple[int, str, int, Any, bool]]:
    """For tifffile to write."""
    a, b, c, d, e, f = place.transform
    if b == d == 0 and e < 0 < a:  # the form that every program reads
        tags = {PIXEL_SCALE: (a, -e, 0), TIE_POINT: (0, 0, 0, c, f, 0)}
    else:
        tags = {MATRIX: (a, b, 0, c, d, e, 0, f, 0, 0, 0, 0, 0, 0, 0, 1)}
    written: list[tuple[int, str, Any]] = [(code, "d", values) for code, values in tags.items()]
    written += [(KEYS, "H", place.keys), (NUMBERS, "d", place.numbers), (TEXT, "s", place.text.encode())]
    return [(code, kind, len(values), values, True) for code, kind, values in written if values]


def _is_geographic(keys: Mapping[int, Any]) -> bool:
    if MODEL in keys:
        return bool(keys[MODEL] == LONGITUDE_AND_LATITUDE)
    return GEOGRAPHIC in keys and PROJECTED not in keys


def _ellipsoid(keys: Mapping[int, Any]) -> tuple[float, float]:
    """One that is given only by its code is the Earth's, and within a ten-thousandth of WGS 84's."""
    if MAJOR_AXIS not in keys:
        return WGS84
    radius, inverse = keys[MAJOR_AXIS], keys.get(INVERSE_FLATTENING)
    return radius, 1 / inverse if inverse else 1 - keys.get(MINOR_AXIS, radius) / radius


def _crs(keys: Mapping[int, Any]) -> str:
    """The coordinate system in words that GDAL takes, or nothing if it is not one of the usual kinds."""
    code = keys.get(GEOGRAPHIC if _is_geographic(keys) else PROJECTED)
    if code and code != OWN:
        return f"EPSG:{code}"
    if wkt := str(keys.get(CITATION, "")).partition("ESRI PE String = ")[2]:
        return wkt.rstrip("|")
    with suppress(*BAD_NOTES):
        if not keys.get(MERIDIAN):
            return f"+proj={'longlat' if _is_geographic(keys) else _projection(keys)} {_datum(keys)}"
    return ""


def _datum(keys: Mapping[int, Any]) -> str:
    if name := DATUMS.get(keys.get(GEOGRAPHIC, OWN)):
        return f"+datum={name}"
    return f"+a={keys[MAJOR_AXIS]!r} +f={_ellipsoid(keys)[1]!r}"


def _projection(keys: Mapping[int, Any]) -> str:
    metres = keys.get(UNIT_SIZE) or UNITS[keys.get(UNIT, 9001)][1]
    kind, zone = divmod(keys.get(PROJECTION, OWN), 100)
    if kind in UTM:
        return f"utm +zone={zone}{UTM[kind]} +to_meter={metres!r}"
    method = keys[METHOD]
    given = {
        name: keys[key] * (metres if name[0] in "xy" else 1)
        for key, name in PARAMETERS.items()
        if key in keys
    }
    if method == POLAR:  # what GeoTIFF calls its origin is the parallel of true scale
        given |= {"lat_ts": given["lat_0"], "lat_0": math.copysign(90, given["lat_0"])}
    elif method == LAMBERT_WITH_ONE_PARALLEL:
        given["lat_1"] = given["lat_0"]
    elif method in (MERCATOR, EQUIRECTANGULAR) and "lat_1" in given:
        given["lat_ts"] = given.pop("lat_1")
    return " ".join(
        [METHODS[method], *(f"+{name}={value!r}" for name, value in given.items()), f"+to_meter={metres!r}"]
    )
