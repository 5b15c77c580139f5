"""Checks the cards and networks that a profile's detectors name."""

from __future__ import annotations

from anunnaki_ros.files.problems import Place, Report
from anunnaki_ros.mape.profile import Detector


def check_detector(detector: Detector, report: Report) -> None:
    """Raises if the robot could not start. A variant that does not work is a warning, and fails its tactic."""
    try:
        from anunnaki_ros.vision.manager import Manager
        from anunnaki_ros.vision.oracle import Oracle
    except ModuleNotFoundError as error:
        hint = "pip install onnxruntime, and python3-opencv or opencv-python-headless"
        raise Place(detector.name).error(f"running a network needs {error.name}", hint) from None

    known = Oracle(detector.oracle).networks.values() if detector.oracle else None
    if detector.models:
        manager = Manager(list(detector.models.values()))
        for name, fault in manager.faults.items():
            report.warn(Place(str(detector.models[name])), f"a swap to it will fail: {fault}")
        for model in manager.models.values():
            if known is not None and model.sha256 not in known:
                message = f"{detector.oracle} was not built for this network, so the robot would never trust it"
                raise Place(str(model.card.path)).error(message, "run `anunnaki enlil` on all of the detector's models")
