"""A person's word on one place in one frame."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Click:
    """A place in a video that is the animal, or is not.

    Parameters
    ----------
    x, y : float
        In pixels of the picture as displayed, from its top left corner.
    at_s : float
        Seconds into the recording.
    animal : bool
        False for something that was taken for the animal.

    Examples
    --------
    >>> et.Click(120, 85, at_s=4).animal
    True
    """

    x: float
    y: float
    at_s: float = 0.0
    animal: bool = True
