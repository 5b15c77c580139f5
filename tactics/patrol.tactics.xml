<?xml version="1.0" encoding="UTF-8"?>
<!-- For the patrol case, beside rover.tactics.xml, which answers for the goal model that the case cites. -->
<tactics version="1">
  <tactic id="slippery" priority="90">
    <when>failing(M2-A1)</when>
    <stop/>
    <notify>The ground is too slippery for the rover's stopping distance.</notify>
    <release after="2.0">satisfied(M2-A1)</release>
  </tactic>

  <tactic id="lost" priority="90">
    <when>failing(M4-G1) and not failing(G4)</when>
    <stop/>
    <notify level="error">The rover is off its site, or believes so.</notify>
  </tactic>

  <tactic id="overdue" priority="30">
    <when>failing(M0-Sn1) and not failing(G4)</when>
    <stop/>
    <notify>A waypoint is overdue. Clear the route and restart the patrol, or reload with a longer ROUND_TIME.</notify>
    <release after="1.0">satisfied(M0-Sn1)</release>
  </tactic>
</tactics>
