<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- The machine of Pekkila et al. (2022): 16 nodes on one switch. What a node sends and receives
     shares 46 GiB/s. The loopback stands for one way of a pair's NVLinks. Latencies are assumed. -->
<platform version="4.1">
  <cluster id="paper" prefix="node" suffix="" radical="0-15" speed="1Gf" core="4"
           bw="46GiBps" lat="1us" sharing_policy="SHARED"
           loopback_bw="45.5GiBps" loopback_lat="1us"/>
</platform>
