# A fenced construction site. Metres and radians.
version: 1
start: [0, 0, 0]  # x, y, heading
waypoints: [[6, 0], [6, 4], [0, 4], [0, 0]]

props:  # on a box [x0, y0, x1, y1], or on a disc [x, y, radius]
  - fence: [-4.6, -4.6, 11.1, -4.5]
  - fence: [-4.6, 8.5, 11.1, 8.6]
  - fence: [-4.6, -4.5, -4.5, 8.5]
  - fence: [11.0, -4.5, 11.1, 8.5]
  - bricks: [2.6, 1.6, 3.4, 2.4]
  - bricks: [9.6, -1.9, 10.6, -0.9]
  - bricks: [3.0, 7.2, 4.0, 8.2]
  - timber: [0.6, 7.3, 2.6, 8.1]
  - container: [-1.0, -4.4, 3.0, -3.0]
  - cabin: [-4.4, 5.8, -2.6, 8.4]
  - digger: [8.9, 6.4, 10.7, 7.9]
  - barrier: [9.7, 1.0, 10.1, 3.0]
  - barrier: [6.6, -3.9, 8.6, -3.5]
  - building: [2.0, 11.0, 14.0, 17.0]
  - building: [15.0, -3.0, 21.0, 6.0]
  - heap: [5.6, 7.7, 0.75]
  - heap: [-3.6, -3.4, 0.8]
  - drum: [10.4, 4.0, 0.29]
  - drum: [10.5, 4.7, 0.29]
  - drum: [-3.8, 0.4, 0.29]
  - cone: [3.7, 1.5, 0.13]
  - cone: [2.3, 2.5, 0.13]
  - cone: [9.2, 0.7, 0.13]
  - cone: [9.2, 3.4, 0.13]
  - crane: [16.0, 10.0, 1.0]
  - tree: [-7.0, 10.5, 0.25]
  - tree: [-2.5, 12.0, 0.3]
  - tree: [-8.0, 3.0, 0.25]
  - tree: [-7.0, -5.0, 0.22]
  - tree: [1.0, -8.0, 0.28]
  - tree: [8.0, -7.5, 0.22]
  - tree: [14.0, -6.5, 0.26]

# All keep over 2.5 m from where the range finder looks on the patrol.
people:
  - {at: [9.3, -0.4, 2.7], look: 1}
  - {at: [7.0, 7.3, -1.2], look: 2}
  - {at: [2.0, 6.6, 0.3], look: 3}
  - {at: [-3.3, 2.6, 0], look: 4}
  - {path: [[0, 9.2, -3.0], [5, 4.2, -2.6], [7, 4.2, -2.6], [12, 9.2, -3.0]], repeat: true, look: 5}  # time, x, y
deer:
  - {at: [-3.3, -1.4, 1.0], look: 1}
  - {path: [[0, 4.6, 6.2], [4, 4.6, 6.2], [10, 0.6, 5.9], [14, 0.6, 5.9], [20, 4.6, 6.2]], repeat: true, look: 2}
