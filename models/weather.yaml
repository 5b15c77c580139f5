# The weather that our variants and our oracle are built for. What is not named here has its whole range.
version: 1
effects:
  fog:
  dust:
  rainfall:
  raindrop:
  flare:
  lighting: {hue: [-0.2, 0.2]}  # as far as white balance errs
