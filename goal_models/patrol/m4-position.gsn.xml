<?xml version="1.0" encoding="UTF-8"?>
<gsn version="1" module="M4">
  <goal id="M4-G1" text="It knows where it is">
    <solution id="M4-Sn1" text="Odometry puts it on the site" utility="less(odom.from_start, SITE_RADIUS)"/>
  </goal>
</gsn>
