import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from anunnaki_ros.vision.weather import EFFECTS, Context, apply

STRIPES = np.dstack([np.tile(np.repeat(np.array([40, 200], np.uint8), 8), (120, 10))] * 3)
GREY = np.full((120, 160, 3), 128, np.uint8)


def spoil(pixels, effect, *, depth=None, t=0.0, **values):
    metres = None if depth is None else np.broadcast_to(np.float32(depth), pixels.shape[:2])
    return apply(pixels, [Context.of(effect, **values)], depth=metres, t=t).astype(float)


@pytest.mark.parametrize("name", EFFECTS)
@settings(max_examples=40)
@given(
    data=st.data(), height=st.integers(1, 90), width=st.integers(1, 90), seed=st.integers(0, 2**40), deep=st.booleans()
)
@pytest.mark.filterwarnings("error")
def test_any_vector_at_any_size_gives_the_same_picture_again(name, data, height, width, seed, deep):
    vector = tuple(data.draw(st.floats(each.low, each.high)) for each in EFFECTS[name].parameters)
    pixels = np.random.default_rng(0).integers(0, 256, (height, width, 3), np.uint8)
    depth, before = np.array([[0, 2], [np.inf, np.nan]], np.float32) if deep else None, pixels.copy()
    first, second = (apply(pixels, [Context(name, vector, seed)], t=1.5, depth=depth) for _ in range(2))
    assert (first.shape, first.dtype) == (pixels.shape, np.uint8)
    assert (first == second).all()
    assert (pixels == before).all()


@pytest.mark.parametrize("name", EFFECTS)
def test_an_effect_grows_from_nothing_and_depends_on_its_seed(name):
    changes = [
        np.abs(apply(STRIPES, [Context.of(name).faded(part)]) - STRIPES.astype(int)).mean() for part in (0, 0.5, 1)
    ]
    assert changes[0] == 0 < changes[1] < changes[2]
    assert (spoil(STRIPES, name, seed=1) != spoil(STRIPES, name, seed=2)).any()


@pytest.mark.parametrize("name", ["fog", "dust", "raindrop", "flare"])
def test_a_context_looks_the_same_at_any_size(name):
    large = spoil(cv2.resize(STRIPES, None, fx=4, fy=4, interpolation=cv2.INTER_NEAREST), name)
    assert np.abs(cv2.resize(large, (160, 120), interpolation=cv2.INTER_AREA) - spoil(STRIPES, name)).mean() < 2


@pytest.mark.parametrize("name", ["fog", "dust", "rainfall"])
def test_contrast_falls_with_depth(name):
    contrasts = [
        np.diff(spoil(STRIPES, name, depth=depth)[:, 4::8].mean(axis=(0, 2)))[::2].mean()
        for depth in (0, 2, 10, np.inf)
    ]
    assert contrasts == sorted(contrasts, reverse=True)
    assert (contrasts[0], contrasts[-1]) == (160, pytest.approx(0, abs=3))


def test_fog_follows_koschmieders_law():
    black = np.zeros_like(GREY)
    near, far, sky = ((spoil(black, "fog", depth=depth, density=1)[..., 2] / 255) ** 2 for depth in (1, 2, np.inf))

    def thickness(light):
        """From what is left of black's contrast: t + 0.4 t (1 - t), with t = exp(-thickness)."""
        return -np.log((1.4 - np.sqrt(1.96 - 1.6 * (1 - light / sky))) / 0.8)

    assert np.median(thickness(far) / thickness(near)) == pytest.approx(2, abs=0.05)


def test_density_is_uneven_and_drifts_and_dust_is_ochre():
    now, soon, later = (spoil(GREY, "dust", depth=5, t=t) for t in (0, 0.05, 3))
    assert now[60, :, 0].std() > 2
    assert 3 * np.abs(soon - now).mean() < np.abs(later - now).mean()
    red, green, blue = now.mean(axis=(0, 1))
    assert red > green > blue


def test_rain_falls_at_its_angle():
    for angle, falling_right in [(0.8, True), (2.3, False)]:
        picture = spoil(np.zeros((240, 320, 3), np.uint8), "rainfall", depth=5, angle=angle)[..., 0]
        along, across = picture[3:, 3:] - picture[:-3, :-3], picture[3:, :-3] - picture[:-3, 3:]
        assert (np.abs(along).mean() < np.abs(across).mean()) == falling_right


def test_a_drop_shows_the_scene_upside_down_and_leaves_the_rest():
    scene = np.zeros_like(GREY)
    scene[:60] = 255
    picture = spoil(scene, "raindrop", x=0.5, y=0.5, radius=0.2, spray=0)
    assert (picture[45, 80, 0] < 60, picture[75, 80, 0] > 190) == (True, True)
    assert (picture[:, :35] == scene[:, :35]).all()


def test_flare_saturates_at_its_light_and_veils_the_rest():
    picture = spoil(GREY // 2, "flare", light_x=0.25, light_y=0.25)
    assert (picture[30, 40].min(), picture.min() > 64) == (255, True)


def test_the_dark_is_noisy_and_the_noise_changes_with_each_frame():
    dim, dark = (spoil(GREY, "lighting", brightness=level) for level in (-0.3, -0.9))
    assert 128 > dim.mean() > dark.mean()
    assert dark.std() / dark.mean() > 4 * dim.std() / dim.mean() > 0
    assert (dark != spoil(GREY, "lighting", brightness=-0.9, t=0.1)).any()


def test_contrast_and_hue():
    assert spoil(STRIPES, "lighting", brightness=0, contrast=-1).std() == pytest.approx(STRIPES.std() / 3, abs=1)
    assert list(spoil(np.full((1, 1, 3), (200, 0, 0), np.uint8), "lighting", brightness=0, hue=2 / 3)[0, 0]) == [
        0,
        200,
        0,
    ]


@pytest.mark.parametrize("values", [{"density": 2}, {"density": float("nan")}, {"densty": 1}])
def test_a_bad_context(values):
    with pytest.raises(ValueError, match="dens"):
        Context.of("fog", **values)
