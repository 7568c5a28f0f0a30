<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- 128 nodes on 8 leaf switches, each with 16 links down and 8 up. -->
<platform version="4.1">
  <cluster id="fat-tree" prefix="node" suffix="" radical="0-127" speed="1Gf" core="4"
           topology="FAT_TREE" topo_parameters="2;16,8;1,8;1,1"
           bw="23GiBps" lat="0.5us" sharing_policy="SPLITDUPLEX"
           loopback_bw="45.5GiBps" loopback_lat="1us"/>
</platform>
