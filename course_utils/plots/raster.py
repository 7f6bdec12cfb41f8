"""A drawing as a matplotlib figure, for where a PNG is needed."""

from xml.etree import ElementTree

from matplotlib.patches import Circle, Rectangle

from .colours import FAINT
from .style import Picture

POINTS = 0.72  # in a pixel, at 100 pixels to the inch
ANCHORS = {"start": "left", "middle": "center", "end": "right"}


def as_picture(shapes: list[str], alt: str, size: tuple[float, float], top: float) -> Picture:
    picture = Picture(figsize=(size[0] / 100, size[1] / 100), dpi=100, facecolor="white")
    picture.alt = alt
    axes = picture.add_axes((0, 0, 1, 1))
    axes.set(xlim=(0, size[0]), ylim=(size[1] - top, -top))
    axes.axis("off")
    for order, shape in enumerate(map(ElementTree.fromstring, shapes)):
        get = shape.attrib.__getitem__
        if shape.tag == "text":
            axes.text(
                *(float(get("x")), float(get("y")), shape.text or ""),
                color=get("fill"),
                ha=ANCHORS[get("text-anchor")],
                fontsize=0.9 * POINTS * float(get("font-size")),  # matplotlib's font is wider
                weight=shape.get("font-weight", "normal"),
                parse_math=False,
                zorder=order,
            )
        elif shape.tag == "polyline":
            points = [map(float, point.split(",")) for point in get("points").split()]
            axes.plot(
                *zip(*points, strict=True),
                color=get("stroke"),
                lw=POINTS * float(get("stroke-width")),
                ls="--" if shape.get("stroke-dasharray") else "-",
                zorder=order,
            )
        elif shape.tag == "circle":
            x, y, radius = (float(get(name)) for name in ("cx", "cy", "r"))
            axes.add_patch(Circle((x, y), radius, color=get("fill"), zorder=order))
        elif shape.tag == "rect":
            x, y, width, height = (float(get(name)) for name in ("x", "y", "width", "height"))
            is_striped = get("fill").startswith("url")
            fill, hatch = ("white", "///") if is_striped else (get("fill"), None)
            edge = FAINT if is_striped and get("stroke") == "none" else get("stroke")
            box = Rectangle((x, y), width, height, ec=edge, fc=fill, hatch=hatch, zorder=order)
            axes.add_patch(box)
    return picture
