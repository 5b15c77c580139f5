<?xml version="1.0" encoding="UTF-8"?>
<gsn version="1" module="M3">
  <goal id="M3-G1" text="It is safe with odometry alone">
    <justification id="M3-J1" text="A rover that cannot see people must not move among them"/>
    <away module="M5" ref="M5-G1"/>
    <solution id="M3-Sn1" text="It stands still" utility="less(odom.speed, STANDSTILL)"/>
  </goal>
</gsn>
