<?xml version="1.0" encoding="UTF-8"?>
<gsn version="1" module="M5">
  <goal id="M5-G1" text="It knows its speed">
    <solution id="M5-Sn1" text="Odometry gives a speed that it can have" utility="has(odom.speed)"/>
  </goal>
</gsn>
