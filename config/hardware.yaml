# Fits the example rover to a physical robot: rover.launch.py sim:=none hardware:=FILE
version: 1

topics:  # the rover's name: your driver's
  cmd_vel: cmd_vel            # geometry_msgs/Twist. The base must stop by itself when commands cease.
  odom: odom                  # nav_msgs/Odometry
  scan: scan                  # sensor_msgs/LaserScan
  camera/image_raw: image_raw # sensor_msgs/Image or CompressedImage
  bumper: bumper              # std_msgs/Bool, published also while it is not pressed
  battery: battery_state      # sensor_msgs/BatteryState
  lights: lights              # std_msgs/String, such as "#ffff00"
  buzzer: buzzer              # std_msgs/Bool
  # What the lights and the buzzer really do. For drivers that do not report it, the commands stand in.
  lights/state: lights
  buzzer/state: buzzer

waypoints: [[2, 0], [0, 0]]  # metres, in the frame of odometry

# Where the camera is, by which the rover tells how far people are: radians, and metres from the ground under its centre.
mount: {field_of_view: 1.4, tilt: 0.25, height: 0.2, ahead: 0.11}

# Without a camera driver of your own:
# camera: {source: /dev/video0, width: 640, height: 480, fps: 30}  # or csi, a GStreamer pipeline, or a video file
