# Found by `anunnaki tolerance rover-limits`. The rover steers round a slow worker, who comes on and halts beside it.
version: 1
world: ../../../sim/worlds/site.yaml
duration: 12
people:
  - {path: [[0.2, 3.2345, 2.5], [2.0, 3.2345, 0.4046], [8.1171, 1.2036, 0.4046]], look: 13}
events:
  - {at: 0, grip: 1.0, fade: 1.0}
