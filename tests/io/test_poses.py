"""What is particular to pose files: their centres, their fillers and people's corrections."""

import json

import h5py
import numpy as np
import pytest
from commands import ethotrace

from ethotrace.errors import InputError
from ethotrace.io.tracks import ReadOptions, read_track

AT_5 = ReadOptions(fps=5)
NAN = np.nan
# frame, track, made by a person, the centre's x
INSTANCES = [(0, 0, 0, 10), (0, 1, 0, 50), (1, 0, 1, 77), (1, 0, 0, 11), (1, 1, 0, 51), (3, 0, 0, 13)]


def deeplabcut(folder, points, *rows, animals=("a",)):
    columns = [(who, point, axis) for who in animals for point in points for axis in ("x", "y", "likelihood")]
    levels = zip(("individuals", "bodyparts", "coords"), *columns, strict=True)
    lines = [*map(",".join, levels), *(f"{frame},{row}" for frame, row in enumerate(rows))]
    (folder / "poses.csv").write_text("\n".join(lines))
    return folder / "poses.csv"


@pytest.mark.parametrize(
    ("other", "centre"),
    [
        ("mid_back", "mouse_center"),
        ("centre", "bodycentre"),
        ("headcentre", "Body"),
        ("nose", "Mid-Back"),
        ("back_base", "back_middle"),
    ],
)
def test_the_centre_is_known_by_its_usual_names(tmp_path, other, centre):
    assert read_track(deeplabcut(tmp_path, [other, centre], "1,1,0.1,5,6,1"), AT_5).xy.tolist() == [[5, 6]]


def test_fillers_are_lost_and_an_animal_of_only_fillers_is_no_animal(tmp_path):
    rows = [f"{cells},-1,-1,-1" for cells in ("5,6,1", "-1,-1,-1", "-1,-1,", "0,0,0", ",,")]
    path = deeplabcut(tmp_path, ["mouse_center"], *rows, animals=("animal0", "animal1"))
    np.testing.assert_array_equal(
        read_track(path, ReadOptions(fps=5, likelihood=0)).xy[:, 0], [5, *[NAN] * 4]
    )


def sleap_csv(folder, instances):
    rows = [
        f"{['ann', 'bob', ''][track]},{frame},{'' if by_hand else 0.9},{x},2,{'' if by_hand else 0.9}\n"
        for frame, track, by_hand, x in instances
    ]
    (folder / "poses.csv").write_text(
        "track,frame_idx,instance.score,center.x,center.y,center.score\n" + "".join(rows)
    )
    return folder / "poses.csv"


def table(rows, **kinds):
    return np.array(rows, list(kinds.items()))


def slp(folder, instances, videos=1):
    """The skeleton lists its nodes in another order than the file does, and its nose is never visible."""
    points, rows, frames = ([], []), [], {}
    for number, (frame, track, by_hand, x) in enumerate(instances):
        own = points[0 if by_hand else 1]
        rows.append((0 if by_hand else 1, 0, track, -1, len(own)))
        own += [(9, 9, False, 0.9), (x, 2, True, 0.9)]
        frames.setdefault(frame, []).append(number)
    with h5py.File(folder / "poses.slp", "w") as file:
        nodes = {
            "nodes": [{"name": "center"}, {"name": "nose"}],
            "skeletons": [{"nodes": [{"id": 1}, {"id": 0}]}],
        }
        file.create_group("metadata").attrs.update(format_id=1.2, json=np.bytes_(json.dumps(nodes)))
        file["videos_json"] = [json.dumps({"backend": {"filename": f"C:\\{n}.mp4"}}) for n in range(videos)]
        file["tracks_json"] = ['[0,"ann"]', '[0,"bob"]']
        spans = [(frame % videos, frame, own[0], own[-1] + 1) for frame, own in frames.items()]
        file["frames"] = table(
            spans, video="u4", frame_idx="u8", instance_id_start="u8", instance_id_end="u8"
        )
        file["instances"] = table(
            rows, instance_type="u1", skeleton="u4", track="i4", from_predicted="i8", point_id_start="u8"
        )
        file["points"] = table([x[:3] for x in points[0]], x="f8", y="f8", visible="?")
        file["pred_points"] = table(points[1], x="f8", y="f8", visible="?", score="f8")
    return folder / "poses.slp"


@pytest.mark.parametrize("write", [sleap_csv, slp])
def test_a_persons_correction_replaces_the_prediction(tmp_path, write):
    track = read_track(write(tmp_path, INSTANCES), ReadOptions(fps=5, individual="ann", likelihood=0.5))
    np.testing.assert_array_equal(
        np.c_[track.time_s, track.xy[:, 0]].T, [[0, 0.2, 0.4, 0.6], [10, 77, NAN, 13]]
    )
    assert read_track(write(tmp_path, INSTANCES), ReadOptions(fps=5, individual="bob")).xy[:, 0].tolist() == [
        50,
        51,
    ]
    for track in (0, -1):
        alone = write(tmp_path, [(0, track, 0, 10), (1, track, 0, 11), (1, -1, 1, 77)])
        assert read_track(alone, AT_5).xy[:, 0].tolist() == [10, 77]
    with pytest.raises(InputError, match="several animals in one frame"):
        read_track(write(tmp_path, [(0, -1, 0, 10), (0, -1, 0, 50)]), AT_5)


def test_a_hidden_point_is_lost_and_init_takes_each_video_of_a_project(tmp_path):
    path = slp(tmp_path, [(frame, 0, 0, frame) for frame in range(6)], videos=2)
    assert not len(read_track(path, ReadOptions(fps=5, point="nose", trial=1)).observed())
    with pytest.raises(InputError, match=r"1 \(0.mp4\), 2 \(1.mp4\)"):
        read_track(path, AT_5)
    assert "Added 2 rec" in ethotrace("init", tmp_path / "s", tmp_path, "--assay", "openfield", "--fps", 5)
