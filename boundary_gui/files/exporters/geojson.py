"""The regions as GeoJSON polygons in the image's own coordinates, as QuPath reads them."""

from __future__ import annotations

import json

import shapely

from ...engine.measures.ruler import Ruler
from ...engine.result import Fit
from ..document import Document

DECIMALS = 2  # QuPath rounds to these, and then refuses a polygon that crosses itself


def render(document: Document, fit: Fit) -> bytes:
    features, ruler = [], Ruler(fit, document.units)
    for number, region in enumerate(fit.objects, 1):
        polygon = shapely.Polygon(region.rings[0], region.rings[1:])
        if not polygon.is_valid:
            polygon = shapely.make_valid(polygon, method="structure", keep_collapsed=False)
        # Rounding moves the odd pixel across the outline, so it is done only where it is needed.
        if not document.has_points and not shapely.transform(polygon, lambda xy: xy.round(DECIMALS)).is_valid:
            polygon = shapely.set_precision(polygon, 10**-DECIMALS)
        if polygon.is_empty:
            continue
        values = ruler.region(region)
        properties = {
            "objectType": "annotation",
            "name": f"region {number}",
            "side": fit.side(region.bright),
            "unit": document.units.unit,
            "measurements": {name: value for name, value in values.items() if name != "side"},
        }
        geometry = shapely.to_geojson(shapely.orient_polygons(polygon))
        features.append(
            f'{{"type": "Feature", "properties": {json.dumps(properties)}, "geometry": {geometry}}}'
        )
    return ('{"type": "FeatureCollection", "features": [\n' + ",\n".join(features) + "\n]}\n").encode()
