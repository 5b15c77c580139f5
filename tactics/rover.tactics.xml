<?xml version="1.0" encoding="UTF-8"?>
<!-- For rover.kaos.xml. While a sense is out, "blind" answers for all that depends on it. -->
<tactics version="1">
  <tactic id="bumped" priority="100">
    <when>holds(O4)</when>
    <stop/>
    <notify level="error">The bumper was pressed, or does not report. Look at the rover, then reset.</notify>
  </tactic>

  <tactic id="blind" priority="90">
    <when>failing(G4)</when>
    <stop/>
    <release after="0.5">satisfied(G4)</release>
  </tactic>

  <tactic id="unheard" priority="90">
    <when>not has(rover.mode) or failing(G15)</when>
    <stop/>
    <release after="0.5">has(rover.mode) and satisfied(G15)</release>
  </tactic>

  <tactic id="untrusted" priority="85">
    <when>holds(O6) and not satisfied(G2) and not failing(G4)</when>
    <stop/>
    <release after="0.5">not holds(O6) or satisfied(G2)</release>
  </tactic>

  <tactic id="hand-over" priority="85">
    <when for="10">holds(O6) and not failing(G4)</when>
    <set knob="mode" value="manual"/>
    <notify level="error">No detector can be trusted, so the rover has gone into manual mode. Reset once it can see.</notify>
    <expect within="2.0">satisfied(G2)</expect>
    <escalate to="halt"/>
  </tactic>

  <tactic id="give-way" priority="80">
    <when>failing(G9) and not failing(G4)</when>
    <stop only="forward"/>
    <expect within="1.0">satisfied(G10) or failing(G6)</expect>
    <escalate to="halt"/>
    <release after="1.0">satisfied(G9)</release>
  </tactic>

  <!-- Someone comes on after the rover has given way. If it turned now, it would lose them from its narrow beams.
       Whoever leaves the beams without having halted may still be on their way. -->
  <tactic id="stand-fast" priority="80">
    <when>less(range.nearest, STOP_GAP - 0.15) and once(STOP_GAP > range.nearest >= STOP_GAP - 0.15, 1.0)
      and not failing(G4)</when>
    <stop/>
    <expect within="2.5">historically(less(range.nearest, STOP_GAP), 2.0)</expect>
    <escalate to="walked-up"/>
    <release after="2.5">satisfied(G9)</release>
  </tactic>

  <!-- Within 1.05 m, they can leave the beams and still be in the lane. Once the rover has turned to steer round them,
       only the camera follows them, and it loses them soon after 1.15 m. -->
  <tactic id="walked-up" priority="80">
    <when>(less(range.nearest, 1.05) and once(STOP_GAP > range.nearest >= 1.05, 1.0)
      or not failing(G15) and less(person.nearest, 1.15) and once(STOP_GAP > person.nearest >= 1.15, 1.0))
      and not failing(G4)</when>
    <stop/>
    <notify>Someone has walked up to the rover, which cannot see beside itself. See that they are clear, then reset.</notify>
  </tactic>

  <tactic id="park" priority="70">
    <when>holds(O3)</when>
    <stop/>
    <notify>The battery is nearly flat, or does not report.</notify>
    <release after="2.0">battery.charge >= MIN_CHARGE + 0.05</release>
  </tactic>

  <!-- After figure 8.4. It expects the root, since G3 needs the very mode that it leaves. -->
  <tactic id="fail-safe" priority="60">
    <when>(failing(G7) or failing(G12)) and not failing(G4)</when>
    <set knob="mode" value="manual"/>
    <notify level="error">The rover has gone into manual mode. A reset gives it back its patrol.</notify>
    <expect within="2.0">satisfied(G1)</expect>
    <escalate to="halt"/>
  </tactic>

  <tactic id="slow-down" priority="50">
    <when>holds(O1) and not failing(G4)</when>
    <set knob="max_speed" value="SLOW_SPEED"/>
    <expect within="1.0">satisfied(G20) or failing(G6)</expect>
    <escalate to="halt"/>
    <release after="1.0">range.nearest >= SLOW_GAP</release>
  </tactic>

  <!-- As weather comes and goes, one variant or another is the best for a few frames. That is no reason to swap.
       A sturdy variant is degraded for longer on its way to being compromised, so that takes more patience. -->
  <tactic id="use-haze-model" priority="48">
    <when>(historically(oracle.haze == 0 and oracle.standard >= 1, SWAP_TIME + 0.2)
      or historically(less(oracle.haze, oracle.standard), SWAP_TIME + 0.6))
      and oracle.low_light >= oracle.haze and oracle.lens >= oracle.haze and not failing(G4)</when>
    <use-model name="detector-haze"/>
    <escalate to="do-without"/>
    <release after="2.0">satisfied(G4)</release>
  </tactic>

  <tactic id="use-low-light-model" priority="47">
    <when>(historically(oracle.low_light == 0 and oracle.standard >= 1, SWAP_TIME + 0.2)
      or historically(less(oracle.low_light, oracle.standard), SWAP_TIME + 0.6))
      and less(oracle.low_light, oracle.haze) and oracle.lens >= oracle.low_light and not failing(G4)</when>
    <use-model name="detector-low-light"/>
    <escalate to="do-without"/>
    <release after="2.0">satisfied(G4)</release>
  </tactic>

  <tactic id="use-lens-model" priority="46">
    <when>(historically(oracle.lens == 0 and oracle.standard >= 1, SWAP_TIME + 0.2)
      or historically(less(oracle.lens, oracle.standard), SWAP_TIME + 0.6))
      and less(oracle.lens, oracle.haze) and less(oracle.lens, oracle.low_light) and not failing(G4)</when>
    <use-model name="detector-lens"/>
    <escalate to="do-without"/>
    <release after="2.0">satisfied(G4)</release>
  </tactic>

  <tactic id="do-without" priority="46">
    <notify level="error">A sturdier model could not be used, so the rover slows or stops in this weather.</notify>
    <release>satisfied(G4)</release>
  </tactic>

  <tactic id="cautious" priority="45">
    <when>holds(O5) and failing(G23) and not failing(G4)</when>
    <set knob="max_speed" value="SLOW_SPEED"/>
    <set knob="clearance" value="WIDE_GAP"/>
    <expect within="1.0">satisfied(G20) or failing(G6)</expect>
    <escalate to="halt"/>
    <release after="1.0">not holds(O5)</release>
  </tactic>

  <tactic id="save-power" priority="40">
    <when>holds(O2)</when>
    <set knob="cruise_speed" value="SLOW_SPEED"/>
    <notify>The battery is low, so the rover goes slowly.</notify>
    <expect within="1.0">satisfied(G20) or satisfied(G2) or failing(G6)</expect>
    <escalate to="halt"/>
    <release after="2.0">battery.charge >= LOW_CHARGE + 0.05</release>
  </tactic>

  <tactic id="halt" priority="100">
    <stop/>
    <notify level="error">The rover did not do as a tactic told it. Look at the rover, then reset.</notify>
  </tactic>
</tactics>
