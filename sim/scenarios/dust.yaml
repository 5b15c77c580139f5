# A cloud of dust blows in, and a worker comes out of it and crosses the rover's way.
version: 1
world: ../worlds/site.yaml
duration: 18
events:
  - {at: 1, until: 15, fade: 2, weather: {dust: {density: 0.9, intensity: 0.7}}}
people:
  - {path: [[3, 3.8, -2.3], [5.5, 3.8, 0], [11, 3.8, 0], [13.5, 3.8, -2.3]], look: 8}  # time, x, y
