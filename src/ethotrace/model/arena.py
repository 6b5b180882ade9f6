"""The geometry of the place where an animal was recorded."""

from typing import Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, NonNegativeFloat, PositiveFloat, model_validator

from ethotrace.model.names import simplify
from ethotrace.model.track import Array, Track

Point = tuple[float, float]
# How many times wider than a wall from paths the real one can be: bodies keep clear of it, and reflections pass it.
FITTING_WIDTH = (0.93, 1.3)
_CM_IN = {"mm": 0.1, "cm": 1.0, "m": 100.0}
_ANGLES = np.linspace(0, 2 * np.pi, 120, endpoint=False)
_RING = np.c_[np.cos(_ANGLES), np.sin(_ANGLES)]


class Strict(BaseModel):
    """Settings that cannot change, and in which an unknown key is an error."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Circle(Strict):
    centre: Point
    radius: PositiveFloat


class Region(Strict):
    """A part of the floor, in the units of the files."""

    shape: Literal["circle", "rectangle", "polygon"]
    centre: Point | None = None
    radius: PositiveFloat | None = None
    corners: tuple[Point, ...] = ()  # two opposite corners of a rectangle, or every corner of a polygon

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.shape == "circle" and (self.centre is None or self.radius is None):
            raise ValueError("a circle needs `centre` and `radius`")
        if self.shape == "rectangle" and len(self.corners) != 2:
            raise ValueError("a rectangle needs two opposite `corners`, such as [[0, 0], [640, 480]]")
        if self.shape == "polygon" and len(self.corners) < 3:
            raise ValueError("a polygon needs at least three `corners`")
        if not np.ptp(self.boundary(), axis=0).all():
            raise ValueError("the `corners` enclose no area")
        return self

    def boundary(self) -> Array:
        """The edge as a polygon, (n, 2)."""
        if self.shape == "circle":
            return np.array(self.centre) + np.array(self.radius) * _RING
        if self.shape == "rectangle":
            (left, top), (right, bottom) = self.corners
            return np.array([[left, top], [right, top], [right, bottom], [left, bottom]])
        return np.array(self.corners)

    @property
    def middle(self) -> Array:
        low, high = self._box()
        return (low + high) / 2

    @property
    def width(self) -> float:
        """Along x."""
        low, high = self._box()
        return float(high[0] - low[0])

    def _box(self) -> tuple[Array, Array]:
        if self.shape == "circle":
            centre, radius = np.array(self.centre), np.array(self.radius)
            return centre - radius, centre + radius
        return np.min(self.corners, axis=0), np.max(self.corners, axis=0)

    def beyond(self, xy: Array) -> Array:
        """How far points (n, 2) lie outside the region: negative if inside."""
        if self.shape == "circle":
            return np.hypot(*(xy - np.array(self.centre)).T) - np.array(self.radius)
        if self.shape == "rectangle":  # the usual case, and many times faster than as a polygon
            low, high = np.sort(self.corners, axis=0)
            x, y = np.maximum(low - xy, xy - high).T
            return np.where((x > 0) & (y > 0), np.hypot(x, y), np.maximum(x, y))
        import shapely  # slow to import

        wall = shapely.linearrings(self.boundary())
        # A drawn wall may cross itself. Whatever it goes round is inside, even if it goes round twice.
        floor = shapely.make_valid(shapely.Polygon(wall), method="structure", keep_collapsed=False)
        seen = np.isfinite(xy).all(axis=1)
        distance = np.full(len(xy), np.nan)
        distance[seen] = shapely.distance(wall, shapely.points(xy[seen]))
        return np.where(shapely.contains_xy(floor, *xy.T), -distance, distance)


class Zone(Region):
    """One shape of a zone. Several that have one name are one zone."""

    name: str
    by: Literal["centre", "nose", "body"] = "centre"  # what must be inside
    within_cm: NonNegativeFloat = 0  # the zone reaches this far beyond the shape, such as round an object
    at: str | None = None  # a fixed point of the files, on which a circle is centred in each recording

    @model_validator(mode="after")
    def _round_if_it_follows(self) -> Self:
        if self.at and self.shape != "circle":
            raise ValueError("only a circle can lie `at` a point")
        return self


class Anchor(Strict):
    point: str  # a fixed point of the files
    at: Point  # where it lies in the drawing


class Ruler(Strict):
    between: tuple[str, str]  # two anchors
    cm: PositiveFloat


class Perspective(Strict):
    """A real rectangle on the floor, as a tilted camera sees it."""

    corners: tuple[Point, Point, Point, Point]  # in order round it
    sides_cm: tuple[
        PositiveFloat, PositiveFloat
    ]  # from the first corner to the second, and from that to the third

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        sides = np.diff(np.array([*self.corners, *self.corners[:2]]) @ [1, 1j])
        if abs(np.sign((sides[1:] * sides[:-1].conj()).imag).sum()) < 4:
            raise ValueError("give the four `corners` in order round the rectangle")
        return self


class Sector(Strict):
    """A wedge about the arena's middle. Angles run from +x towards +y."""

    angle_deg: float  # of its middle
    width_deg: float = Field(gt=0, le=180)
    inner: NonNegativeFloat = 0
    outer: PositiveFloat | None = None  # by default it reaches the wall

    def beyond(self, offsets: Array) -> Array:
        """About how far points (n, 2), given from the arena's middle, lie outside it: negative if inside."""
        place = offsets @ np.array([1, 1j]) * np.exp(-1j * np.radians(self.angle_deg))
        past = np.abs(np.angle(place)) - np.radians(self.width_deg / 2)
        sideways = np.abs(place) * np.sin(np.minimum(past, np.pi / 2))
        return np.max(
            [
                sideways,
                np.abs(place) - (self.outer or np.inf),
                self.inner - np.abs(place) if self.inner else sideways,
            ],
            axis=0,
        )

    def boundary(self, arena: Region) -> Array:
        angles = np.radians(self.angle_deg + self.width_deg * np.linspace(-0.5, 0.5, 30))
        arc = np.c_[np.cos(angles), np.sin(angles)]
        return arena.middle + np.r_[arc * (self.outer or arena.radius or 0), arc[::-1] * self.inner]


class Arena(Region):
    """The floor on which an animal was recorded, in the units of its files: pixels, for video.

    Parameters
    ----------
    shape : {"circle", "rectangle", "polygon"}
    centre, radius
        Of a circle.
    corners : sequence of (x, y)
        Two opposite corners of a rectangle, or every corner of a polygon.
    width_cm : float
        The arena's real extent along x. It sets the scale, so an error in it scales every length and speed.
    unit : {"mm", "cm", "m"}, optional
        The unit of the files. If it is given, it sets the scale, and the wall is moved to be `width_cm` wide.
    goal, old_goal : dict, optional
        The platform, and where it was before a reversal, each with `centre` and `radius`.
    sector : dict, optional
        The wedge that is to be avoided, with `angle_deg` and `width_deg`.
    zones : sequence of dict, optional
        Parts of the floor, each with a `name` and a shape like the arena's own. Shapes of one name are one zone. It
        is entered `by` the `centre`, the `nose` or the whole `body`, and reaches `within_cm` of its shapes.
    ignore : sequence of dict, optional
        Places where whatever is found is not the animal.
    anchors : sequence of dict, optional
        Fixed points of a pose file, each a `point` and where it lies `at` in the drawing. The drawing follows them.
    drawn_on : str, optional
        In a study, the video on which it was drawn. It is then found again in each other video's background.
    ruler : dict, optional
        The real distance in `cm` that lies `between` two anchors, in place of `width_cm`.
    perspective : dict, optional
        The four `corners` and two `sides_cm` of a real rectangle. They level a tilted view, and replace `width_cm`.

    Examples
    --------
    >>> pool = et.Arena(shape="circle", centre=(320, 240), radius=200, width_cm=150)
    >>> pool.cm_per_unit
    0.375
    """

    width_cm: PositiveFloat | None = None
    unit: Literal["mm", "cm", "m"] | None = None
    goal: Circle | None = None
    old_goal: Circle | None = None  # where it was before a reversal
    sector: Sector | None = None  # that is to be avoided
    zones: tuple[Zone, ...] = ()
    ignore: tuple[Region, ...] = ()  # whatever is found with its middle here is not the animal
    anchors: tuple[Anchor, ...] = ()
    drawn_on: str | None = None
    ruler: Ruler | None = None
    perspective: Perspective | None = None

    @model_validator(mode="after")
    def _named_apart(self) -> Self:
        for key, shapes in self.shapes_of_zones.items():
            if not key or len({x.name for x in shapes}) > 1:
                raise ValueError("each zone needs a `name` of its own")
            if len({x.by for x in shapes}) > 1:
                raise ValueError(
                    f"the shapes of the zone {shapes[0].name} must all be entered `by` the same part"
                )
        return self

    @model_validator(mode="after")
    def _tied_soundly(self) -> Self:
        places = {anchor.point: anchor.at for anchor in self.anchors}
        if self.anchors and len(set(places.values())) < max(2, len(self.anchors)):
            raise ValueError("`anchors` must be two or more different points, in different places")
        if self.ruler and len(places.keys() & self.ruler.between) < 2:
            raise ValueError("the `ruler` must lie between two of the `anchors`")
        if sum(map(bool, (self.width_cm or self.unit, self.ruler, self.perspective))) > 1:
            raise ValueError(
                "only one of `width_cm` with `unit`, `ruler` and `perspective` can set the scale"
            )
        if self.perspective and self.sector:
            raise ValueError("an arena with a `sector` cannot have a `perspective`")
        return self

    @property
    def shapes_of_zones(self) -> dict[str, list[Zone]]:
        """By the simplified name of each zone."""
        found = dict[str, list[Zone]]()
        for zone in self.zones:
            found.setdefault(simplify(zone.name), []).append(zone)
        return found

    @model_validator(mode="after")
    def _as_wide_as_stated(self) -> Self:
        if self.unit is None or self.width_cm is None:
            return self
        ratio = self.cm_per_unit / _CM_IN[self.unit]
        if not FITTING_WIDTH[0] <= ratio <= FITTING_WIDTH[1]:
            raise ValueError(
                f"the wall is {self.width_cm / ratio:.4g} cm wide, which does not fit `width_cm`. Correct one of "
                f"them or, if the files are not in {self.unit}, remove `unit`"
            )
        if self.shape == "circle":
            object.__setattr__(self, "radius", self.width_cm / _CM_IN[self.unit] / 2)
        else:
            offsets = np.array(self.corners) - self.middle
            # Each side of a box moves by as much, since a body keeps as far from each.
            reach = np.sign(offsets) * abs(offsets[0, 0]) if self.shape == "rectangle" else offsets
            corners = (self.middle + offsets + (ratio - 1) * reach).round(9)
            object.__setattr__(self, "corners", tuple(map(tuple, corners.tolist())))
        return self

    @property
    def cm_per_unit(self) -> float:
        if self.width_cm is None:
            raise ValueError("the arena has no `width_cm`")
        return self.width_cm / self.width

    def to_cm(self, xy: Array) -> Array:
        """Points in centimetres from the middle of the arena."""
        return (xy - self.middle) * self.cm_per_unit

    def from_cm(self, xy_cm: Array) -> Array:
        return xy_cm / self.cm_per_unit + self.middle

    def calibrate(self, track: Track) -> Track:
        """A track, with its named points, in centimetres from the middle of the arena."""
        return track.transformed(self.to_cm, "cm")

    def circle_in_cm(self, circle: Circle) -> Circle:
        x, y = self.to_cm(np.array(circle.centre))
        return Circle(centre=(x, y), radius=circle.radius * self.cm_per_unit)
