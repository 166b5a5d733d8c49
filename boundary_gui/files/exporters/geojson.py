"""The regions as GeoJSON polygons in the image's own coordinates, as QuPath reads them."""

from __future__ import annotations

import json

import shapely

from ...engine.measures import measure_region
from ...engine.regions import regions
from ...engine.result import Fit
from ..document import Document

DECIMALS = 2  # QuPath rounds to these, and then refuses a polygon that crosses itself


def render(document: Document, fit: Fit) -> bytes:
    features = []
    for number, region in enumerate(regions(fit), 1):
        polygon = shapely.Polygon(region.rings[0], region.rings[1:])
        if not polygon.is_valid:
            polygon = shapely.make_valid(polygon, method="structure", keep_collapsed=False)
        # Rounding moves the odd pixel across the outline, so it is done only where it is needed.
        if not document.has_points and not shapely.transform(polygon, lambda xy: xy.round(DECIMALS)).is_valid:
            polygon = shapely.set_precision(polygon, 10**-DECIMALS)
        if polygon.is_empty:
            continue
        values = measure_region(fit, region, document.units)
        properties = {
            "objectType": "annotation",
            "name": f"region {number}",
            "side": values.pop("side"),
            "unit": document.units.unit,
            "measurements": values,
        }
        geometry = shapely.to_geojson(shapely.orient_polygons(polygon))
        features.append(
            f'{{"type": "Feature", "properties": {json.dumps(properties)}, "geometry": {geometry}}}'
        )
    return ('{"type": "FeatureCollection", "features": [\n' + ",\n".join(features) + "\n]}\n").encode()
