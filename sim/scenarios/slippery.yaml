# The rover comes onto mud. The profiles patrol and relaxed watch the grip.
version: 1
world: ../worlds/site.yaml
duration: 12
events:
  - {at: 3, until: 6, grip: 0.6}
