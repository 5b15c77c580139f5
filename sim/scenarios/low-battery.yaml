# The battery runs low and then nearly flat, and is swapped.
version: 1
world: ../worlds/site.yaml
duration: 20
events:
  - {at: 3, until: 8, battery: 0.25}
  - {at: 8, until: 13, battery: 0.05}
