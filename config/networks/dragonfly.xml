<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- 128 nodes: 4 groups of 2 chassis of 4 routers of 4 nodes. Groups are joined by 8 links a
     pair, chassis by 2 and routers by 2. -->
<platform version="4.1">
  <cluster id="dragonfly" prefix="node" suffix="" radical="0-127" speed="1Gf" core="4"
           topology="DRAGONFLY" topo_parameters="4,8;2,2;4,2;4"
           bw="23GiBps" lat="0.5us" sharing_policy="SPLITDUPLEX"
           loopback_bw="45.5GiBps" loopback_lat="1us"/>
</platform>
