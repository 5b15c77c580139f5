# A fenced construction site. Metres and radians.
version: 1
start: [0, 0, 0]  # x, y, heading
waypoints: [[6, 0], [6, 4], [0, 4], [0, 0]]
boxes:            # x0, y0, x1, y1
  - [-4.1, -4.1, 10.1, -4.0]  # the fence
  - [-4.1, 8.0, 10.1, 8.1]
  - [-4.1, -4.1, -4.0, 8.1]
  - [10.0, -4.1, 10.1, 8.1]
  - [2.5, 1.6, 3.3, 2.4]      # a stack of bricks
  - [1.0, -3.9, 4.0, -2.9]    # a container
discs:            # x, y, radius
  - [8.8, 6.5, 0.3]           # a drum
