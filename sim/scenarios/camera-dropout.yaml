# The camera falls silent for three seconds.
version: 1
world: ../worlds/site.yaml
duration: 12
events:
  - {at: 3, until: 6, dropout: camera}
