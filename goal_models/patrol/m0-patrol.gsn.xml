<?xml version="1.0" encoding="UTF-8"?>
<!-- The modules in this folder follow figure 6.3 of Langford (2022). -->
<gsn version="1" module="M0">
  <goal id="M0-G1" text="The rover patrols its site successfully">
    <context id="M0-C1" text="A fenced site, where people walk and do not run"/>
    <goal id="M0-G1.1" text="It visits each waypoint in time">
      <assumption id="M0-A1" text="Every waypoint can be reached"/>
      <strategy id="M0-S1" text="Argue from the time since each visit">
        <solution id="M0-Sn1" text="No waypoint has waited too long" utility="less_equal(patrol.overdue, ROUND_TIME)"/>
      </strategy>
      <away module="M1" ref="M1-G1"/>
    </goal>
    <goal id="M0-G1.2" text="It avoids collisions">
      <away module="M1" ref="M1-G1"/>
    </goal>
    <goal id="M0-G1.3" text="It keeps a safe level of power">
      <strategy id="M0-S2" text="Argue from the battery's charge">
        <solution id="M0-Sn2" text="Enough to drive on" utility="battery.charge >= MIN_CHARGE"/>
        <solution id="M0-Sn3" text="Enough for another round" optional="true" utility="battery.charge >= LOW_CHARGE"/>
      </strategy>
    </goal>
  </goal>
</gsn>
