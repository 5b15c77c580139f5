# The range finder drops out, a worker stops in the rover's way, and the battery sags.
version: 1
world: ../worlds/site.yaml
duration: 32
events:
  - {at: 3, until: 6, dropout: scan}
  - {at: 22, until: 26, battery: 0.22}
people:
  - {path: [[7.5, 4.2, -2.3], [10, 4.2, 0], [17, 4.2, 0], [19.5, 4.2, -2.3]], look: 7}  # time, x, y
