"""An arena from above, with a path or with where time was spent."""

from collections.abc import Iterator, Sequence

import numpy as np
import shapely
from matplotlib.axes import Axes
from matplotlib.patches import Circle, Polygon
from scipy.ndimage import gaussian_filter

from ethotrace.model import Arena, ArenaPath, Array, Spans, Track
from ethotrace.model.names import words
from ethotrace.paths.registration import placed
from ethotrace.paths.visits import outline_cm
from ethotrace.plot.style import FAINT, INK, axes_or_new, class_colours, from_above

CELLS = 44  # across a map of occupancy
FEWEST_MOMENTS = 600  # at which a path is sampled for such a map
MARGIN = 1.04  # of the axes, over the arena


def track(
    track: Track | ArenaPath,
    arena: Arena | None = None,
    spans: Spans | None = None,
    *,
    ax: Axes | None = None,
) -> Axes:
    """Draw a path in its arena, from above. A dot marks the start, and gaps of over 2 s are dotted.

    Parameters
    ----------
    track : Track
        In the units of the arena. A track in pixels is drawn as it was filmed, with y running downward.
    arena : Arena
        With `width_cm`. The axes are in centimetres from its middle.
    spans : Spans, optional
        A timeline of this recording, by which the path is coloured. Call `ax.legend()` to name the colours.
    ax : matplotlib.axes.Axes, optional
        By default a new figure is made.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> track = et.read_track("rat.csv")
    >>> ax = et.plot.track(track, pool, et.watermaze.strategies(track, pool))
    >>> ax.figure.savefig("rat.png")
    """
    ax, path = axes_or_new(ax), _as_path(track, arena)
    time_s, xy = path.track.time_s, path.track.xy

    def stretch(start_s: float, end_s: float, colour: str, label: str | None = None) -> None:
        times_s = np.r_[start_s, time_s[(time_s > start_s) & (time_s < end_s)], end_s]
        ax.plot(*(np.interp(times_s, time_s, x) for x in xy.T), color=colour, linewidth=1, label=label)

    draw_arena(ax, path.arena)
    for gap in np.flatnonzero(path.in_gap):
        ax.plot(*xy[gap : gap + 2].T, ":", color=FAINT, linewidth=1)
    for start_s, end_s in path.seen.pairs():
        stretch(start_s, end_s, INK if spans is None else FAINT)
    if spans is not None:
        if len(spans.by_recording) > 1:
            raise ValueError("these spans are of several recordings; choose one with `.of(name)`")
        colours, named = class_colours(spans.classes), set[str]()
        for span in spans:
            label = None if span.label in named else words(span.label)
            stretch(span.start_s, span.end_s, colours.get(span.answers[0], FAINT), label)
            named.add(span.label)
    ax.plot(*xy[:1].T, "o", color=INK, markersize=2.5)
    return _as_recorded(ax, [track])


def occupancy(
    tracks: Track | Sequence[Track | ArenaPath],
    arena: Arena | None = None,
    *,
    ax: Axes | None = None,
    most: float = 4,
    to_goal: bool = False,
) -> Axes:
    """Draw where time was spent, as a multiple of an even spread over the floor. The map is lightly blurred.

    Parameters
    ----------
    tracks : Track or sequence of Track
        In the units of the arena. Each weighs the same, however long it is, so brief trials are not drowned.
    arena : Arena
        With `width_cm`. The axes are in centimetres from its middle.
    ax : matplotlib.axes.Axes, optional
        By default a new figure is made. The map is `ax.images[-1]`, for a colour bar.
    most : float
        The multiple that gets the last colour.
    to_goal : bool
        Turn each track so that its goal lies to the right of the centre. This suits only a round arena. An old
        goal is dotted.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> ax = et.plot.occupancy(et.read_track("rat.csv"), pool)
    >>> bar = ax.figure.colorbar(ax.images[-1], label="Time, over an even spread")
    """
    ax = axes_or_new(ax)
    given: Sequence[Track | ArenaPath] = [tracks] if isinstance(tracks, Track) else list(tracks)
    paths = [_as_path(x, arena) for x in given]
    shown = paths[0].arena
    wall, reach_cm = shown.to_cm(shown.boundary()), _reach_cm(shown)
    maps = [_shares_of_time(path, to_goal=to_goal) for path in paths if path.seen.total_s]
    across = (np.arange(CELLS) + 0.5) / CELLS * 2 * reach_cm - reach_cm
    cells = np.stack(np.meshgrid(across, across), axis=-1).reshape(-1, 2)
    floor_cells = np.sum(shown.beyond(shown.from_cm(cells)) <= 0)
    density = (
        gaussian_filter(np.mean(maps, axis=0), 1) * floor_cells if maps else np.full((CELLS, CELLS), np.nan)
    )
    extent = (-reach_cm, reach_cm, -reach_cm, reach_cm)
    image = ax.imshow(
        density, "viridis", extent=extent, origin="lower", vmin=0, vmax=most, interpolation="bilinear"
    )
    image.set_clip_path(Polygon(wall, transform=ax.transData))
    if to_goal:
        draw_arena(ax, shown.model_copy(update={"goal": None, "old_goal": None, "zones": ()}))
        for (place, radius), dashes in dict(x for path in paths for x in _turned_sites(path)).items():
            centre = place.real * reach_cm, place.imag * reach_cm
            ax.add_patch(
                Circle(centre, radius * reach_cm, fill=False, color="white", linewidth=0.8, linestyle=dashes)
            )
    else:
        draw_arena(ax, shown, "white")
        _name_zones(ax, shown)
    return _as_recorded(ax, given)


def draw_arena(ax: Axes, arena: Arena, colour: str = INK) -> None:
    """The wall and the goal, and dashed any zones, sector and old goal, in centimetres."""
    ax.fill(*arena.to_cm(arena.boundary()).T, fill=False, color=INK, linewidth=0.7)
    pieces = shapely.get_parts(
        [outline_cm(arena, shapes) for shapes in arena.shapes_of_zones.values()] or None
    )
    edges = [shapely.get_coordinates(ring) for ring in shapely.get_rings(pieces)]
    for edge in [*edges, *([arena.to_cm(arena.sector.boundary(arena))] if arena.sector else [])]:
        ax.fill(*edge.T, fill=False, color=colour, linewidth=0.7, linestyle="--")
    for site, dashes in ((arena.goal, "-"), (arena.old_goal, "--")):
        if site:
            circle = arena.circle_in_cm(site)
            ax.add_patch(
                Circle(circle.centre, circle.radius, fill=False, color=colour, linestyle=dashes, zorder=3)
            )
    across_cm, up_cm = MARGIN * np.abs(arena.to_cm(arena.boundary())).max(axis=0)
    from_above(ax)
    ax.set(xlim=(-across_cm, across_cm), ylim=(-up_cm, up_cm))


def _name_zones(ax: Axes, arena: Arena) -> None:
    """Without them, nothing would show which arms of a maze are open, or which object is which."""
    backing = {"facecolor": "white", "alpha": 0.7, "linewidth": 0, "pad": 0.6}
    for name, shapes in arena.shapes_of_zones.items():
        for piece in shapely.get_parts(outline_cm(arena, shapes)):
            place = shapely.get_coordinates(piece.point_on_surface())[0]
            ax.annotate(words(name), place, size=6, ha="center", va="center", bbox=backing, in_layout=False)


def _turned_sites(path: ArenaPath) -> Iterator[tuple[tuple[complex, float], str]]:
    """The place and radius of the goal and the old goal, in pool radii with the goal to the right; and their lines."""
    for site, dashes in ((path.goal, "-"), (path.old_goal, ":")):
        if site and path.goal:
            place = complex(*site.centre) * np.exp(-1j * np.angle(complex(*path.goal.centre)))
            yield (np.round(place / path.radius_cm, 2), round(site.radius / path.radius_cm, 2)), dashes


def _as_path(track: Track | ArenaPath, arena: Arena | None) -> ArenaPath:
    if isinstance(track, ArenaPath):
        return track
    if arena is None:
        raise ValueError("a track is drawn in its arena; give one")
    place = placed(arena, track, "`track`")
    return ArenaPath.of(place.moved(track), place.arena)


def _as_recorded(ax: Axes, tracks: Sequence[object]) -> Axes:
    ax.yaxis.set_inverted(all(isinstance(x, Track) and x.unit == "px" for x in tracks))
    return ax


def _reach_cm(arena: Arena) -> float:
    return float(np.abs(arena.to_cm(arena.boundary())).max())


def _shares_of_time(path: ArenaPath, *, to_goal: bool) -> Array:
    """The share of the observed time in each cell. Arenas of different sizes are scaled to one."""
    time_s = path.track.time_s
    moments_s = np.linspace(time_s[0], time_s[-1], max(FEWEST_MOMENTS, len(time_s)))
    place = np.interp(moments_s[path.seen.contains(moments_s)], time_s, path.track.place) / _reach_cm(
        path.arena
    )
    if to_goal and path.goal:
        place *= np.exp(-1j * np.angle(complex(*path.goal.centre)))
    x, y = np.clip([place.real, place.imag], -1, 1)
    return np.histogram2d(y, x, CELLS, [(-1, 1), (-1, 1)])[0] / max(1, len(place))
