import numpy as np
import pytest

from ethotrace.errors import InputError
from ethotrace.io.atomic import replacing
from ethotrace.io.bundles import read_bundle
from ethotrace.jobs import Cache, Runner, digest
from ethotrace.model import Bundle


def test_keys_follow_content_not_identity():
    assert digest(np.arange(3), {"a": 1, "b": 2}) == digest(np.arange(3), {"b": 2, "a": 1})
    assert (
        len({digest(np.zeros(4)), digest(np.zeros((2, 2))), digest(np.zeros(4, int)), digest(np.ones(4))})
        == 4
    )


@pytest.mark.parametrize("damage", [lambda data: data[:-30], lambda data: data[:900] + b"x" + data[901:]])
def test_a_damaged_entry_is_made_again(tmp_path, damage):
    cache, made = Cache(tmp_path), []

    def make():
        made.append(1)
        return Bundle({"values": np.arange(500)})

    cache.get("stage/key", make)
    cache.get("stage/key", make)
    (path,) = tmp_path.rglob("*.npz")
    path.write_bytes(damage(path.read_bytes()))
    assert cache.get("stage/key", make).arrays["values"].tolist() == list(range(500))
    assert len(made) == 2


def test_a_save_that_breaks_midway_leaves_the_old_file(tmp_path):
    def save():
        with replacing(tmp_path / "table.csv") as draft:
            draft.write_text("half")
            raise OSError("disk full")

    (tmp_path / "table.csv").write_text("whole")
    with pytest.raises(OSError, match="disk full"):
        save()
    assert [path.read_text() for path in tmp_path.iterdir()] == ["whole"]


def test_a_pickle_in_a_model_is_not_loaded(tmp_path):
    facts = np.frombuffer(b'{"format": 1, "facts": {}}', np.uint8)
    np.savez(tmp_path / "model.npz", facts=facts, weights=np.array([{}], object))
    with pytest.raises(InputError, match="not saved by ethotrace"):
        read_bundle(tmp_path / "model.npz")


@pytest.mark.parametrize("workers", [1, 2])
def test_work_comes_back_in_order_with_progress(workers):
    steps = []
    runner = Runner(workers, lambda *step: steps.append(step))
    assert runner.map("Negating", np.negative, [1, 2, 3]) == [-1, -2, -3]
    assert steps == [("Negating", done, 3) for done in range(4)]


def test_no_flipped_bit_changes_what_is_read(tmp_path):
    cache, arrays = Cache(tmp_path), {"long": np.arange(3000.0), "short": np.ones((2, 2))}
    cache.save("entry", Bundle(arrays, {"name": "x"}))
    path, rng = tmp_path / "entry.npz", np.random.default_rng(0)
    whole = path.read_bytes()
    for place in [*range(600), *range(len(whole) - 500, len(whole))]:  # all but the middle of the long array
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 1 << rng.integers(8)]) + whole[place + 1 :])
        if found := cache.load("entry"):
            assert digest(found) == digest(Bundle(arrays, {"name": "x"}))


def test_only_new_tasks_are_worked_out(tmp_path):
    made = []

    def make(sizes):
        made.append(sizes)
        return [(np.arange(n), np.full((2 * n, 3), n)) for n in sizes]

    for sizes in ([2, 0, 3], [3, 1, 2, 3], [1, 2]):
        found = Cache(tmp_path).get_each("stage/all", [(n, n) for n in sizes], make)
        assert [(a.tolist(), b.tolist()) for a, b in found] == [
            (list(range(n)), [[n] * 3] * 2 * n) for n in sizes
        ]
    assert made == [[2, 0, 3], [1]]
