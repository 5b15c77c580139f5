# The example rover under the RELAX model. It swaps no models.
# docs/safety.md derives the gaps from the speeds.
version: 1
goal_models: [../goal_models/relaxed.kaos.xml]
tactics: [../tactics/relaxed.tactics.xml]

constants:
  FULL_SPEED: 0.4      # m/s
  THING_GAP: 0.5       # m
  PERSON_SPEED: 0.3
  PERSON_GAP: 1.6      # enough for full speed, at which someone may first be seen
  CAUTIOUS_SPEED: 0.2
  CAUTIOUS_GAP: 2.0
  TOLERANCE: 0.02
  STANDSTILL: 0.01

detectors:
  detector: {camera: camera/image_raw, models: ../models/detector.yaml, oracle: ../models/oracle.yaml}

agents:
  range: {topic: scan, timeout: 0.25, signals: {nearest: "nearest_range(msg, -0.35, 0.35)"}}
  odom:
    topic: odom
    timeout: 0.25
    signals:
      speed: {value: abs(msg.twist.twist.linear.x), range: [0, 1]}
      forward: {value: msg.twist.twist.linear.x, range: [-1, 1]}
  ground: {topic: grip, timeout: 1.0, signals: {grip: msg.data}}
  tyres: {topic: tyre_pressure, timeout: 1.0, signals: {kilopascals: msg.fluid_pressure / 1000}}
  detector: {topic: detector/labels, timeout: 0.3, signals: {sees_person: "'person' in msg.data"}}
  oracle: {topic: detector/category, timeout: 0.3, signals: {category: {value: msg.data, values: [0, 1, 2]}}}

knobs:
  clearance: {parameter: rover/clearance, wins: highest}

guard: {input: cmd_vel_in, output: cmd_vel, manual_input: cmd_vel_manual, timeout: 0.3, max_speed: 0.4, max_turn: 1.0}
