"""Offline searches for the conditions that break a robot."""
