"""The regions as GeoJSON polygons on the image's map for a GIS, or else in its pixels for QuPath."""

from __future__ import annotations

import json

import shapely

from ...engine.measures.ruler import Ruler
from ...engine.result import Fit
from ..document import Document
from ..picture import Picture

DECIMALS = 2  # QuPath rounds to these, and then refuses a polygon that crosses itself
# Without a coordinate system, GDAL would take a map's numbers for longitude and latitude.
UNKNOWN_CRS = 'LOCAL_CS["unknown",UNIT["unknown",1]]'


def render(document: Document, fit: Fit) -> bytes:
    image = document.data.image if isinstance(document.data, Picture) else None
    features, ruler, place = [], Ruler(fit, document.units, image), document.georeference
    for number, region in fit.numbered.items():
        polygon = shapely.Polygon(region.rings[0], region.rings[1:])
        if not polygon.is_valid:
            polygon = shapely.make_valid(polygon, method="structure", keep_collapsed=False)
        # Rounding moves the odd pixel across the outline, so it is done only where it is needed.
        if not document.has_points and not shapely.transform(polygon, lambda xy: xy.round(DECIMALS)).is_valid:
            polygon = shapely.set_precision(polygon, 10**-DECIMALS)
        if polygon.is_empty:
            continue
        values = ruler.region(region)
        side = "phase" if region.phase else "side"
        words = {side: values.pop(side), "unit": document.units.unit}
        properties = {"objectType": "annotation", "name": f"region {number}", **words, "measurements": values}
        # A GIS makes a column of each plain property. QuPath keeps only those under `metadata`.
        properties |= values if place else {"metadata": words}
        polygon = shapely.transform(polygon, place.coordinates) if place else polygon
        geometry = (
            shapely.to_geojson(shapely.orient_polygons(polygon)).removesuffix("}") + _plane(document) + "}"
        )
        features.append(
            f'{{"type": "Feature", "properties": {json.dumps(properties)}, "geometry": {geometry}}}'
        )
    heading = f'{{"type": "FeatureCollection", {_crs(place.crs) if place else ""}"features": [\n'
    return (heading + ",\n".join(features) + "\n]}\n").encode()


def _plane(document: Document) -> str:
    """The member that puts a geometry on its page. QuPath takes the pages of a plain stack for times."""
    picture = document.data
    if not isinstance(picture, Picture) or picture.pages == 1:
        return ""
    z, t = picture.plane or (0, picture.page - 1)
    return f',"plane":{{"c":-1,"z":{z},"t":{t}}}'


def _crs(name: str) -> str:
    """The member of GeoJSON's first edition, which GDAL still follows, so nothing need be reprojected."""
    urn = "urn:ogc:def:crs:" + ("OGC:1.3:CRS84" if name == "EPSG:4326" else name.replace(":", "::"))
    member = {
        "type": "name",
        "properties": {"name": urn if name.startswith("EPSG:") else name or UNKNOWN_CRS},
    }
    return f'"crs": {json.dumps(member)}, '
