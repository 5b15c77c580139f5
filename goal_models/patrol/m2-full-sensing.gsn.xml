<?xml version="1.0" encoding="UTF-8"?>
<gsn version="1" module="M2">
  <goal id="M2-G1" text="It navigates safely with all its senses">
    <away module="M4" ref="M4-G1"/>
    <away module="M5" ref="M5-G1"/>
    <goal id="M2-G2" text="Its gaps are wide enough to stop in">
      <assumption id="M2-A1" text="The ground grips as the calculation assumes" utility="ground.grip >= MIN_GRIP"/>
      <justification id="M2-J1" text="The rule allows for a person who walks towards the rover"/>
      <solution id="M2-Sn1" text="The calculation" evidence="evidence/stopping-distance.txt"
                sha256="97929091a9efafa84d266b8f2da426b19625af0b93ef59cf287dc05a308cc27b"/>
    </goal>
    <goal id="M2-G3" text="Its requirements hold now">
      <solution id="M2-Sn2" text="The goal model, evaluated live" model="../rover.kaos.xml"/>
    </goal>
  </goal>
</gsn>
