"""The compiled loops that run on every frame. Each has a plain twin in the tests."""

import numpy as np

from ethotrace.compiled import compiled
from ethotrace.model import Array

ZONES = 12  # six from nose to tail on each side
_FAN = np.exp(0.3j * np.arange(-4, 5))


@compiled(fastmath=True)
def rim_gain(picture: Array, background: Array, black: int) -> float:
    """The light on a window now, over that on the background.

    It comes from the window's rim, where the animal is not, and from its better lit half.
    """
    height, width = picture.shape
    down, across = len(range(0, height, 4)), len(range(0, width, 4))
    now, then, usual = np.empty(2 * (down + across)), np.empty(2 * (down + across)), 0.0
    for i in range(len(now)):
        step, far = i // 2, i % 2
        row, column = (4 * step, far * width) if step < down else (far * height, 4 * (step - down))
        # The outermost pixels were smoothed without their neighbours, and so differ from the background at any border.
        row, column = min(max(row, 1), height - 2), min(max(column, 1), width - 2)
        now[i], then[i] = max(picture[row, column] - black, 0), background[row, column]
        usual += then[i] / len(now)
    ratios, count, gain = np.empty(len(now)), 0, 0.0
    for i in range(len(now)):
        if (
            then[i] >= 0.7 * usual
        ):  # each goes in order among the few before it, which is quicker to compile than a sort
            ratio, at = (now[i] + 2) / (then[i] + 2), count
            while at and ratios[at - 1] > ratio:
                ratios[at], at = ratios[at - 1], at - 1
            ratios[at], count = ratio, count + 1
    for i in range(count // 3, count - count // 3):
        gain += ratios[i] / (count - count // 3 * 2)
    return gain


@compiled(fastmath=True)
def presence_map(
    picture: Array, background: Array, weights: Array, left: int, top: int, black: int, unit: int
) -> tuple[Array, float]:
    """(B − I/gain) · weights · unit as uint8, and the `rim_gain`. The picture is a window of the other two."""
    height, width = picture.shape
    gain = rim_gain(picture, background[top : top + height, left : left + width], black)
    presence = np.empty((height, width), np.uint8)
    factor, zero, scale = np.float32(1 / gain), np.float32(black), np.float32(unit)
    for y in range(height):
        floor, weight = (
            background[top + y, left:],
            weights[top + y, left:],
        )  # plain rows are done many at once
        for x in range(width):
            value = (floor[x] - (np.float32(picture[y, x]) - zero) * factor) * weight[x] * scale
            presence[y, x] = np.int32(min(max(value + np.float32(0.5), np.float32(0)), np.float32(255)))
    return presence, gain


@compiled()
def crossings(mask: Array, widest: int) -> Array:
    """For each pixel of a mask, the shortest straight way across it, if there is one of at most `widest` steps.

    A way is the step in x and in y, and then how many steps lead off the mask forwards and backwards. All four
    are 0 where there is none.
    """
    height, width = mask.shape
    ways = np.zeros((height, width, 4), np.int16)
    for pixel in range(height * width):
        y, x = divmod(pixel, width)
        if not mask[y, x]:
            continue
        shortest = np.inf
        for across, down in ((1, 0), (0, 1), (1, 1), (1, -1)):
            ahead, behind = (
                _steps_off(mask, x, y, across, down, widest),
                _steps_off(mask, x, y, -across, -down, widest),
            )
            length = (ahead + behind) * np.hypot(across, down)
            if ahead + behind <= widest + 1 and length < shortest:
                shortest = length
                ways[y, x, 0], ways[y, x, 1], ways[y, x, 2], ways[y, x, 3] = across, down, ahead, behind
    return ways


@compiled()
def _steps_off(mask: Array, x: int, y: int, across: int, down: int, most: int) -> int:
    """The steps to the first pixel that is off the mask, or over `most` if there is none so near in the picture."""
    for steps in range(1, most + 1):
        row, column = y + steps * down, x + steps * across
        if 0 <= row < mask.shape[0] and 0 <= column < mask.shape[1] and not mask[row, column]:
            return steps
    return most + 1


@compiled()
def bridge(image: Array, ways: Array, left: int, top: int) -> None:
    """Raise each pixel that has a way across to the lesser of the image's values at the way's two ends.

    The image is a window of `ways`. Each end is the greater of two pixels, since the first may be blurred.
    """
    height, width = image.shape
    for y in range(height):
        row = ways[top + y, left:]
        for x in range(width):
            if row[x, 2]:
                across, down, ahead, behind = row[x, 0], row[x, 1], row[x, 2], row[x, 3]
                x0, y0 = x + (ahead + 1) * across, y + (ahead + 1) * down
                x1, y1 = x - (behind + 1) * across, y - (behind + 1) * down
                if min(x0, x1, y0, y1) >= 0 and max(x0, x1) < width and max(y0, y1) < height:
                    first = max(image[y0, x0], image[y0 - down, x0 - across])
                    second = max(image[y1, x1], image[y1 + down, x1 + across])
                    image[y, x] = max(image[y, x], min(first, second))


@compiled(fastmath=True)
def _at(image: Array, point: complex) -> float:
    """Bilinear interpolation, with the border repeated."""
    x = min(max(point.real, 0.0), image.shape[1] - 1.001)
    y = min(max(point.imag, 0.0), image.shape[0] - 1.001)
    column, row = int(x), int(y)
    across, down = x - column, y - row
    upper = image[row, column] * (1 - across) + image[row, column + 1] * across
    lower = image[row + 1, column] * (1 - across) + image[row + 1, column + 1] * across
    return float(upper * (1 - down) + lower * down)


@compiled(fastmath=True)
def trace_edge(image: Array, contour: Array, level: float, count: int) -> tuple[Array, complex, float, float]:
    """Where the image crosses `level` just outside a blob's anticlockwise rim pixels (n, 2).

    Returns `count` clockwise points at equal steps, their centroid and area, and the image's mean on a copy
    of the edge at half the size.
    """
    n = len(contour)
    rim, line = np.empty(n, np.complex128), np.empty(n + 1, np.complex128)
    for i in range(n):
        rim[i] = complex(contour[n - 1 - i, 0], contour[n - 1 - i, 1])
    for i in range(n):
        tangent = rim[(i + 2) % n] - rim[i - 2]
        outward = -1j * tangent / (abs(tangent) + 1e-9)
        inner, distance = _at(image, rim[i]), 0.0
        for _ in range(4):
            outer = _at(image, rim[i] + (distance + 0.5) * outward)
            if outer <= level:
                distance += 0.5 * (inner - level) / (inner - outer + 1e-9)
                break
            inner, distance = outer, distance + 0.5
        line[i] = rim[i] + distance * outward
    line[n] = line[0]
    along = np.zeros(n + 1)
    area, centre = 0.0, 0j
    for i in range(n):
        along[i + 1] = along[i] + abs(line[i + 1] - line[i])
        cross = (line[i].conjugate() * line[i + 1]).imag
        area += cross / 2
        centre += (line[i] + line[i + 1]) * cross / 6
    area = max(area, 1e-9)
    centre /= area
    edge = np.empty(count, np.complex128)
    core, i = 0.0, 0
    for j in range(count):
        wanted = along[n] * j / count
        while i < n - 1 and along[i + 1] < wanted:
            i += 1
        edge[j] = line[i] + (line[i + 1] - line[i]) * (wanted - along[i]) / (along[i + 1] - along[i] + 1e-12)
        core += max(_at(image, (edge[j] + centre) / 2), level) / count
    return edge, centre, area, core


@compiled(fastmath=True)
def tail_cue(presence: Array, body: Array, points: Array) -> float:
    """How much more of something thin leaves the outline behind landmark 20 than ahead of landmark 0.

    At each end, it is the mean of presence − body along the best of a fan of rays.
    """
    middle = points.mean()
    length = abs(points[0] - middle) + abs(points[20] - middle)
    strength = np.zeros(2)
    for end in range(2):
        for root in range(-1, 2):
            start = points[20 * end + root]
            outward = (start - middle) / abs(start - middle)
            for ray in range(-4, 5):
                direction, total = outward * _FAN[ray + 4] * length, 0.0
                for step in range(1, 7):
                    point = start + direction * (0.04 + 0.04 * step)
                    total += (_at(presence, point) - _at(body, point)) / 6
                strength[end] = max(strength[end], total)
    return strength[1] - strength[0]


@compiled(fastmath=True)
def shading(presence: Array, points: Array) -> Array:
    """The mean presence in each zone inside the outline: down the right side, then up the left."""
    zones = np.zeros(ZONES)
    for pair in range(1, 19):
        right = (points[pair] + points[pair + 1]) / 2
        left = (points[40 - pair] + points[39 - pair]) / 2
        for across in (0.2, 0.3, 0.4):
            zones[(pair - 1) // 3] += _at(presence, right + (left - right) * across) / 9
            zones[ZONES - 1 - (pair - 1) // 3] += _at(presence, left + (right - left) * across) / 9
    return zones
