<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- 128 nodes in a torus, each with 6 links. -->
<platform version="4.1">
  <cluster id="torus" prefix="node" suffix="" radical="0-127" speed="1Gf" core="4"
           topology="TORUS" topo_parameters="4,4,8"
           bw="23GiBps" lat="0.5us" sharing_policy="SPLITDUPLEX"
           loopback_bw="45.5GiBps" loopback_lat="1us"/>
</platform>
