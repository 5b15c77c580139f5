# The light fails.
version: 1
world: ../worlds/site.yaml
duration: 12
events:
  - {at: 1, fade: 6, weather: {lighting: {brightness: -0.5}}}
