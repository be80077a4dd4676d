<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE TS>
<TS version="2.1" language="de" sourcelanguage="en">
<context>
  <name>Main</name>
  <message>
    <source>Close the window</source>
    <translation type="unfinished"></translation>
  </message>
  <message>
    <source>Delete 7 pages</source>
    <translation type="unfinished"></translation>
  </message>
  <message>
    <source>Show the map</source>
    <translation type="unfinished"></translation>
  </message>
</context>
</TS>
