"""A node for the suite to manage, with real parameters, services and a lifecycle. It reports its state as JSON."""

import json

import rclpy
from rcl_interfaces.msg import SetParametersResult
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.executors import ExternalShutdownException
from rclpy.lifecycle import LifecycleNode, TransitionCallbackReturn
from rclpy.task import Future
from std_msgs.msg import ColorRGBA, Float64, String
from std_srvs.srv import SetBool, Trigger

PARAMETERS = {
    "gap": 0.3,
    "retries": 3,
    "label": "a",
    "eager": True,
    "costs.weights": [1.0, 2.0],
    "locked": 1.0,
    "sticky": 1.0,
}


class Managed(LifecycleNode):
    def __init__(self):
        super().__init__("managed")
        self.state = {"siren": False, "red": 0.0, "lifecycle": "unconfigured"}
        for name, value in PARAMETERS.items():
            self.declare_parameter(name, value)
        self.add_on_set_parameters_callback(self.vet)
        self.create_service(SetBool, "siren", self.on_siren)
        self.create_service(Trigger, "grumpy", lambda request, response: Trigger.Response(success=False, message="no"))
        self.create_service(Trigger, "mute", self.never_answer, callback_group=ReentrantCallbackGroup())
        self.create_subscription(ColorRGBA, "lamp", lambda colour: self.state.update(red=colour.r), 10)
        self.report = self.create_publisher(String, "managed/state", 1)
        self.gap = self.create_publisher(Float64, "gap", 1)
        self.create_timer(0.05, self.tell)

    def vet(self, parameters):
        return SetParametersResult(successful=all(each.name != "locked" for each in parameters), reason="it is locked")

    def set_parameters_atomically(self, parameter_list):
        """Says yes to a new value for `sticky`, and keeps the old one."""
        if any(parameter.name == "sticky" for parameter in parameter_list):
            return SetParametersResult(successful=True)
        return super().set_parameters_atomically(parameter_list)

    def on_siren(self, request, response):
        self.state["siren"] = request.data
        return SetBool.Response(success=True)

    async def never_answer(self, request, response):
        await Future()

    def enter(self, state):
        self.state["lifecycle"] = state
        return TransitionCallbackReturn.SUCCESS

    def on_configure(self, state):
        return self.enter("inactive")

    def on_activate(self, state):
        return self.enter("active")

    def on_deactivate(self, state):
        return self.enter("inactive")

    def on_cleanup(self, state):
        return self.enter("unconfigured")

    def tell(self):
        values = {name: self.get_parameter(name).value for name in PARAMETERS}
        self.report.publish(String(data=json.dumps(values | self.state, default=list)))
        self.gap.publish(Float64(data=values["gap"]))


if __name__ == "__main__":
    rclpy.init()
    try:
        rclpy.spin(Managed())
    except (KeyboardInterrupt, ExternalShutdownException):
        rclpy.try_shutdown()
