# The range finder drops out, a worker stops in the rover's way, and the battery sags.
version: 1
world: ../worlds/site.yaml
duration: 32
events:
  - {at: 3, until: 6, dropout: scan}
  - {at: 22, until: 26, battery: 0.22}
people:
  - {path: [[7, 5, -2.3], [9.5, 4.8, 0], [12, 3.6, 0], [16, 3.6, 0], [18.5, 3.6, -2.3]], look: 7}  # time, x, y
