# An undisturbed patrol: two legs of the round, and the corner between them.
version: 1
world: ../worlds/site.yaml
duration: 30
