"""What the site and its figures look like: one set of meshes, for Gazebo and for the twin alike."""
