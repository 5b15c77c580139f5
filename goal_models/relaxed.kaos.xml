<?xml version="1.0" encoding="UTF-8"?>
<!-- After figures 7.5 and 7.13 of Langford (2022). The careful limits apply where a person is seen. -->
<kaos version="1" name="relaxed">
  <goal id="G1" text="The rover navigates safely">
    <goal id="G2" text="It knows how it moves" agent="odom" utility="has(odom.speed)"/>
    <goal id="G3" text="It senses its surroundings">
      <goal id="G4" text="How far things are" agent="range" utility="has(range.nearest)"/>
      <goal id="G5" text="What they are" agent="detector" utility="detector.sees_person in [true, false]"/>
    </goal>
    <goal id="G6" text="It keeps clear of what it sees" refine="or">
      <goal id="G8" text="It does not advance" agent="odom" utility="less(odom.forward, STANDSTILL)"/>
      <goal id="G9" text="Nobody is near" utility="not detector.sees_person">
        <goal id="G11" text="Room to stop for a thing" utility="range.nearest >= THING_GAP"/>
        <goal id="G12" text="At most full speed" utility="less_equal(odom.speed, FULL_SPEED + TOLERANCE)"/>
      </goal>
      <goal id="G10" text="Someone may be near">
        <goal id="G14" text="Room to stop for a person" utility="range.nearest >= PERSON_GAP"/>
        <goal id="G15" text="Less speed" utility="less_equal(odom.speed, PERSON_SPEED + TOLERANCE)"/>
      </goal>
      <obstacle id="O1" text="The detector is degraded" when="oracle.category == 1">
        <goal id="G17" text="It takes care">
          <goal id="G18" text="More distance, or no advance"
                utility="range.nearest >= CAUTIOUS_GAP or less(odom.forward, STANDSTILL)"/>
          <goal id="G19" text="Still less speed" utility="less_equal(odom.speed, CAUTIOUS_SPEED + TOLERANCE)"/>
        </goal>
      </obstacle>
      <obstacle id="O2" text="The detector is compromised" when="oracle.category == 2">
        <goal id="G16" text="It stands still" agent="odom" utility="less(odom.speed, STANDSTILL)"/>
      </obstacle>
    </goal>
    <goal id="G20" text="It can brake">
      <goal id="G21" text="As much grip as possible" agent="ground" utility="fuzzy_left(ground.grip, 1.0, 0.25)"/>
      <goal id="G22" text="Tyres as close as possible to 221 kPa" agent="tyres"
            utility="fuzzy_triangle(tyres.kilopascals, 221, 14)"/>
    </goal>
  </goal>
</kaos>
