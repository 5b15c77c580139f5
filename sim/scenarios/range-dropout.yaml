# The range finder drops out, and meanwhile a worker steps into the rover's way.
version: 1
world: ../worlds/site.yaml
duration: 18
events:
  - {at: 2, until: 10, dropout: scan}
people:
  - path: [[2, 2.6, -2.5], [4.5, 2.6, 0], [12, 2.6, 0], [14.5, 2.6, -2.5]]  # time, x, y
