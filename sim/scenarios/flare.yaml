# The low sun shines into the lens.
version: 1
world: ../worlds/site.yaml
duration: 10
events:
  - at: 2
    until: 8
    fade: 1
    weather: {flare: {light_x: 0.55, light_y: 0.35, light_radius: 0.09, blur_radius: 0.15}}
