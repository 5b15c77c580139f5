"""Run-time assurance for ROS 2 robots."""
