# One undisturbed round.
version: 1
world: ../worlds/site.yaml
duration: 60
