"""The rover's body in Gazebo: the world to load, the topics to bridge, and the script to play."""
