import pytest
from rclpy.serialization import deserialize_message, serialize_message

from anunnaki_ros.nodes.interfaces import build, interface


@pytest.mark.parametrize(
    ("kind", "fields", "read", "expected"),
    [
        ("geometry_msgs/msg/Twist", {"linear": {"x": 1}}, lambda m: m.linear.x, 1.0),
        ("std_msgs/msg/Int8", {"data": -128}, lambda m: m.data, -128),
        ("std_msgs/msg/Char", {"data": 65}, lambda m: m.data, 65),
        ("sensor_msgs/msg/Imu", {"orientation_covariance": [1] * 9}, lambda m: m.orientation_covariance[8], 1.0),
        ("sensor_msgs/msg/Image", {"data": [1, 255]}, lambda m: list(m.data), [1, 255]),
        ("diagnostic_msgs/msg/DiagnosticArray", {"status": [{"level": 2}]}, lambda m: m.status[0].level, b"\x02"),
        ("shape_msgs/msg/SolidPrimitive", {"dimensions": [1, 2]}, lambda m: list(m.dimensions), [1.0, 2.0]),
    ],
)
def test_a_built_message_can_be_sent(kind, fields, read, expected):
    assert read(deserialize_message(serialize_message(build(interface(kind), fields)), interface(kind))) == expected


@pytest.mark.parametrize(
    ("kind", "fields", "said"),
    [
        ("std_msgs/msg/Nothing", {}, "not installed"),
        ("std_msgs/msg/Int8", {"data": 128}, "cannot be 128"),
        ("std_msgs/msg/UInt8", {"data": -1}, "cannot be -1"),
        ("std_msgs/msg/Float32", {"data": 1e39}, "cannot be"),
        ("std_msgs/msg/Bool", {"data": "no"}, "cannot be 'no'"),
        ("std_msgs/msg/String", {"data": 7}, "put it in quotes"),
        ("geometry_msgs/msg/Twist", {"linear": 1}, "with the fields x, y, z"),
        ("sensor_msgs/msg/Imu", {"orientation_covariance": [1]}, "double\\[9\\]"),
        ("shape_msgs/msg/SolidPrimitive", {"dimensions": [1] * 4}, "cannot be"),
    ],
)
def test_a_value_that_does_not_fit_is_refused(kind, fields, said):
    with pytest.raises(ValueError, match=said):
        build(interface(kind), fields)
