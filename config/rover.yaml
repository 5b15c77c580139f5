# The example rover under its KAOS model. docs/safety.md derives the gaps from the speeds.
version: 1
goal_models: [../goal_models/rover.kaos.xml]
tactics: [../tactics/rover.tactics.xml]

constants:
  STOP_GAP: 1.6     # m
  WIDE_GAP: 2.0     # m
  SLOW_GAP: 2.5     # m
  SLOW_SPEED: 0.15  # m/s
  TOLERANCE: 0.02   # m/s
  STANDSTILL: 0.01  # m/s
  MIN_RATE: 10      # Hz
  MIN_FPS: 7        # Hz
  SWAP_TIME: 0.4    # s
  LOW_CHARGE: 0.3
  MIN_CHARGE: 0.1

detectors:
  detector:
    camera: camera/image_raw
    models:
      - ../models/detector.yaml
      - ../models/detector-haze.yaml
      - ../models/detector-low-light.yaml
      - ../models/detector-lens.yaml
    oracle: ../models/oracle.yaml

agents:
  range: {topic: scan, timeout: 0.25, signals: {nearest: "nearest_range(msg, -0.35, 0.35)"}}
  odom:
    topic: odom
    timeout: 0.25
    signals:
      speed: {value: abs(msg.twist.twist.linear.x), range: [0, 1]}
      forward: {value: msg.twist.twist.linear.x, range: [-1, 1]}
  camera: {topic: camera/image_raw, timeout: 0.3}
  detector: {topic: detector/model, timeout: 0.5, signals: {network_sha256: "msg.status[0].hardware_id"}}
  oracle:  # a level is 0 for trusted, 1 for degraded and 2 for compromised
    topic: detector/trust
    timeout: 0.5
    signals:
      networks: msg.status.hardware_id
      levels: msg.status.level
      standard: lookup(msg.status.name, msg.status.level, 'detector')
      haze: lookup(msg.status.name, msg.status.level, 'detector-haze')
      low_light: lookup(msg.status.name, msg.status.level, 'detector-low-light')
      lens: lookup(msg.status.name, msg.status.level, 'detector-lens')
  bumper: {topic: bumper, timeout: 1.0, signals: {pressed: msg.data}}
  battery: {topic: battery, timeout: 1.0, signals: {charge: {value: msg.percentage, range: [0, 1]}}}
  lights: {topic: lights/state, timeout: 1.0, signals: {colour: msg.data}}
  buzzer: {topic: buzzer/state, timeout: 1.0, signals: {"on": msg.data}}
  rover: {topic: mode, timeout: 1.0, signals: {mode: {value: msg.data, values: [auto, manual]}}}
  collisions: {topic: patrol/collisions, timeout: 1.0, signals: {last_minute: msg.data}}
  person: {topic: patrol/nearest_person, timeout: 1.0, signals: {nearest: msg.data}}

knobs:
  mode: {parameter: rover/mode}
  cruise_speed: {parameter: rover/cruise_speed, wins: lowest}
  clearance: {parameter: rover/clearance, wins: highest}

guard: {input: cmd_vel_in, output: cmd_vel, manual_input: cmd_vel_manual, timeout: 0.3, max_speed: 0.4, max_turn: 1.0}
