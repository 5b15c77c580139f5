<?xml version="1.0" encoding="UTF-8"?>
<gsn version="1" module="M1">
  <goal id="M1-G1" text="The rover navigates safely">
    <strategy id="M1-S1" text="Argue over the senses that it has" at-least="1">
      <away module="M2" ref="M2-G1"/>
      <away module="M3" ref="M3-G1"/>
    </strategy>
  </goal>
</gsn>
