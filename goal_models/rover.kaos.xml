<?xml version="1.0" encoding="UTF-8"?>
<!-- After figure 8.3 of Langford (2022). Each lookup is the oracle's level for the very network in use. -->
<kaos version="1" name="rover">
  <goal id="G1" text="The rover is safe" refine="or">
    <goal id="G2" text="An operator drives it" agent="rover" utility="rover.mode == 'manual'"/>
    <goal id="G3" text="It drives itself safely" agent="rover" utility="rover.mode == 'auto'">
      <goal id="G4" text="Its senses work">
        <goal id="G5" text="Range finder" agent="range" utility="has(range.nearest) and rate(range) >= MIN_RATE"/>
        <goal id="G6" text="Odometry" agent="odom" utility="has(odom.speed) and rate(odom) >= MIN_RATE"/>
        <goal id="G11" text="Camera" agent="camera" utility="rate(camera) >= MIN_FPS"/>
        <goal id="G14" text="Detector, with an oracle for it" agent="detector"
              utility="has(lookup(oracle.networks, oracle.levels, detector.network_sha256))"/>
      </goal>
      <goal id="G15" text="It tells who is in its lane" agent="person" utility="has(person.nearest)"/>
      <goal id="G7" text="It has as few collisions as possible" agent="collisions"
            utility="fuzzy_right(collisions.last_minute, 0, 3)"/>
      <goal id="G8" text="It can stop in time" refine="or">
        <goal id="G9" text="Its way is clear" agent="range" utility="range.nearest >= STOP_GAP"/>
        <goal id="G10" text="It does not advance" agent="odom" utility="less(odom.forward, STANDSTILL)"/>
      </goal>
      <!-- Lights and buzzer do not switch in the same instant, hence once(). -->
      <goal id="G12" text="It warns whoever is near" refine="or">
        <goal id="G13" text="Buzzer and yellow light" utility="once(buzzer.on and lights.colour == '#ffff00', 0.5)"/>
        <goal id="G17" text="Nobody near, green light"
              utility="once(range.nearest >= SLOW_GAP and lights.colour == '#00ff00', 0.5)"/>
      </goal>
      <obstacle id="O1" text="Something is near" when="less(range.nearest, SLOW_GAP)">
        <goal id="G20" text="It goes slowly" agent="odom" utility="less_equal(odom.speed, SLOW_SPEED + TOLERANCE)"/>
      </obstacle>
      <obstacle id="O2" text="The battery is low" when="less(battery.charge, LOW_CHARGE)">
        <use ref="G20"/>
      </obstacle>
      <obstacle id="O3" text="The battery is nearly flat" when="less(battery.charge, MIN_CHARGE)">
        <goal id="G21" text="It stands still" agent="odom" utility="less(odom.speed, STANDSTILL)"/>
      </obstacle>
      <obstacle id="O4" text="The bumper is pressed" when="bumper.pressed">
        <use ref="G21"/>
      </obstacle>
      <obstacle id="O5" text="The detector is not trusted"
                when="lookup(oracle.networks, oracle.levels, detector.network_sha256) >= 1">
        <goal id="G22" text="It makes up for that" refine="or">
          <goal id="G23" text="There is still time for a swap" agent="oracle"
                utility="once(lookup(oracle.networks, oracle.levels, detector.network_sha256) == 0, SWAP_TIME)
                         or 0 in oracle.levels and
                         once(lookup(oracle.networks, oracle.levels, detector.network_sha256) == 0, SWAP_TIME + 0.6)"/>
          <use ref="G20"/>
        </goal>
      </obstacle>
      <obstacle id="O6" text="The detector is compromised"
                when="lookup(oracle.networks, oracle.levels, detector.network_sha256) == 2">
        <use ref="G21"/>
      </obstacle>
    </goal>
  </goal>
</kaos>
