"""Data sets in each format, and the scoring of boxes against them."""

import json
import multiprocessing
from concurrent.futures import ProcessPoolExecutor

import cv2
import numpy as np
import pytest
from rosbags.rosbag2 import Writer
from rosbags.typesys import Stores, get_typestore

from anunnaki_ros.vision.boxes import Boxes, Truth
from anunnaki_ros.vision.data import read_data
from anunnaki_ros.vision.data.coco import write_coco
from anunnaki_ros.vision.data.sample import Sample, split
from anunnaki_ros.vision.scoring import average_precision, tally, wilson

from support import refusal, write
from vision_support import outside_photos, save

RED = np.full((100, 200, 3), (250, 0, 0), np.uint8)
DOG = [{"label": "dog", "score": 1.0, "xyxy": [50.0, 40.0, 150.0, 60.0]}]


def coco(path, image=(), note=()):
    document = {
        "images": [{"id": 7, "file_name": "a.png", "width": 200, "height": 100, **dict(image)}],
        "categories": [{"id": 18, "name": "dog"}],
        "annotations": [{"image_id": 7, "category_id": 18, "bbox": [50, 40, 100, 20], **dict(note)}],
    }
    return write(path.parent, path.name, json.dumps(document))


def boxes(path, labels=()):
    return [sample.load().truth.counted.plain() for sample in read_data([path], labels)]


@pytest.mark.parametrize(
    ("listing", "image", "named"),
    [
        ("annotations.json", "images/a.png", "."),
        ("train/_annotations.coco.json", "train/a.png", "."),
        ("annotations/instances_val2017.json", "val2017/a.png", "annotations/instances_val2017.json"),
    ],
)
def test_coco_as_it_is_laid_out(tmp_path, listing, image, named):
    save(tmp_path / image, RED)
    coco(tmp_path / listing)
    assert boxes(tmp_path / named) == [DOG]


def test_coco_with_numbers_as_text(tmp_path):
    save(tmp_path / "a.png", RED)
    assert boxes(coco(tmp_path / "c.json", {"width": "200"}, {"iscrowd": "0", "bbox": ["50", "40", "100", "20"]})) == [
        DOG
    ]


def test_coco_is_written_as_it_is_read_and_crowds_are_ignored(tmp_path):
    save(tmp_path / "a.png", RED)
    samples = read_data([coco(tmp_path / "c.json", {"scene": "yard"}, {"iscrowd": 1, "segmentation": {"counts": []}})])
    write_coco(copy := write(tmp_path, "else/where.json", ""), samples)
    (sample,) = read_data([copy])
    assert (sample.group, len(sample.truth.counted), sample.load().truth.ignored.plain()) == ("yard", 0, DOG)


@pytest.mark.parametrize(
    ("image", "note", "said"),
    [
        ({"file_name": "b.png"}, {}, "there is no image b.png"),
        ({}, {"category_id": 3}, "lacks the key or the id 3"),
        ({}, {"image_id": 8}, "the image 8, which is not listed"),
        ({}, {"bbox": [1, 2, 3]}, "no COCO file"),
        ({}, {"bbox": [1, 2, -3, 4]}, "is not [x, y, width, height]"),
        ({"width": 100, "height": 200}, {}, "its labels are for 100x200"),
    ],
)
def test_bad_coco(tmp_path, image, note, said):
    save(tmp_path / "a.png", RED)
    assert said in refusal(boxes, coco(tmp_path / "c.json", image, note))


@pytest.mark.parametrize(
    "text", ["1 0.5 0.5 0.5 0.2\n", "\ufeff1\t.5  0.5 0.5 2e-1 \r\n\r\n", "1.0 0.25 0.4 0.75 0.4 0.5 0.6"]
)
@pytest.mark.parametrize(
    ("name", "names"),
    [("classes.txt", "cat\ndog\n"), ("data.yaml", "names: [cat, dog]"), ("data.yaml", "names:\n  1: dog\n  0: cat")],
)
def test_yolo_text_as_it_is_saved(tmp_path, text, name, names):
    save(tmp_path / "images/train/a.v1.PNG", RED), save(tmp_path / "images/train/b.png", RED)
    write(tmp_path, "images/train/._a.png", "left by a Mac")
    write(tmp_path, "labels/train/a.v1.txt", "").write_bytes(text.encode())
    write(tmp_path, name, names)
    assert boxes(tmp_path, ["x", "y"]) == boxes(tmp_path / "images/train") == [DOG, []]


@pytest.mark.parametrize(
    ("line", "said"),
    [("1 0,5 0,5 0,5 0,2", "is no box"), ("1 100 50 100 20", "not from 0 to 1"), ("2 .5 .5 .5 .2", "no class 2")],
)
def test_bad_yolo_text(tmp_path, line, said):
    save(tmp_path / "a.png", RED)
    write(tmp_path, "a.txt", f"1 0.5 0.5 0.5 0.2\n{line}")
    assert "a.txt:2: " in (message := refusal(boxes, tmp_path, ["cat", "dog"]))
    assert said in message


def test_a_folder_without_labels_and_what_is_no_data(tmp_path):
    assert "no images in it" in refusal(read_data, [tmp_path])
    assert "no such file" in refusal(read_data, [tmp_path / "gone"])
    save(tmp_path / "é 1.jpg", RED)
    (picture,) = (sample.load(50) for sample in read_data([tmp_path, tmp_path]))
    assert (picture.truth, picture.pixels.shape, picture.pixels[0, 0, 0] > 240) == (None, (25, 50, 3), True)
    assert "no image that can be read" in refusal(read_data([write(tmp_path, "b.jpg", "text")])[0].load)


def test_a_bags_camera(tmp_path):
    store, name = get_typestore(Stores.ROS2_HUMBLE), "sensor_msgs/msg/CompressedImage"
    header = store.types["std_msgs/msg/Header"](store.types["builtin_interfaces/msg/Time"](0, 0), "")
    data = store.serialize_cdr(store.types[name](header, "png", cv2.imencode(".png", RED[..., ::-1])[1].ravel()), name)
    with Writer(tmp_path / "bag", version=9) as writer:
        for connection in [writer.add_connection(topic, name, typestore=store) for topic in ("/front", "/rear")]:
            for frame in range(100):
                writer.write(connection, frame * 10**8, data)
    assert "add --topic" in refusal(read_data, [tmp_path / "bag"])
    samples = read_data([tmp_path / "bag"], topic="rear")
    assert (len(samples), len({sample.group for sample in samples})) == (50, 20)
    np.testing.assert_array_equal(samples[9].load().pixels, RED)


def test_a_split_never_parts_a_scene_and_more_data_moves_none():
    samples = [Sample(str(number), f"scene {number // 5}", b"") for number in range(1000)]
    taught, held = ({sample.group for sample in part} for part in split(samples, 0.2))
    assert (taught & held, 25 < len(held) < 55) == (set(), True)
    assert {sample.group for sample in split(samples[:500], 0.2)[1]} <= held
    assert [len(part) for part in split(samples[:20], 0.01)] == [10, 10]
    assert "too little data" in refusal(split, samples[:15], 0.2)


def test_the_outside_photos_open():
    samples = read_data([outside_photos("voc100")])
    assert (len(samples), sum("person" in sample.truth.counted.labels for sample in samples)) == (100, 41)


def test_an_error_comes_whole_out_of_a_worker_process(tmp_path):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert refusal(pool.submit(read_data, [tmp_path]).result) == refusal(read_data, [tmp_path])


def test_scoring():
    first, second, crowd, nowhere = [0, 0, 10, 10], [20, 0, 30, 10], [0, 50, 100, 100], [60, 0, 70, 10]
    truth = Truth(Boxes.of(["a", "a", "b"], [first, second, nowhere]), Boxes.of(["a"], [crowd]))
    found = Boxes.of(["a"] * 5, [first, [1, 0, 10, 10], [5, 55, 15, 65], nowhere, second], [0.9, 0.8, 0.7, 0.6, 0.5])
    assert tally(found, truth, ["a", "b"]).tolist() == [[2, 2, 2], [0, 1, 0]]
    assert average_precision([(found, truth)], "a") == (1 + 2 / 4) / 2
    assert wilson(81, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)
