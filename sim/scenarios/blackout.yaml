# The site's lights fail at night, and a worker stops at the edge of the rover's lane.
version: 1
world: ../worlds/site.yaml
duration: 14
events:
  - {at: 1, until: 16, fade: 2, weather: {lighting: {brightness: -1}}}
people:
  - {path: [[3, 3.6, -2.3], [5, 3.6, -0.35], [16, 3.6, -0.35], [18, 3.6, -2.3]], look: 8}  # time, x, y
