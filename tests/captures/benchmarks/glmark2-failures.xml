<?xml version="1.0" encoding="utf-8" standalone="yes"?>
<glmark2>
  <info>
     <cmdline>glmark2 --data-path data -s 64x48 -b build:duration=0.1 -b function:duration=0.1 -b shadow:duration=0.1 -b texture:duration=0.1 --results-file u.xml</cmdline>
     <executable>glmark2</executable>
     <version>2023.01</version>
     <gl_vendor>Mesa/X.org</gl_vendor>
     <gl_renderer>llvmpipe (LLVM 15.0.6, 256 bits)</gl_renderer>
     <gl_version>4.5 (Compatibility Profile) Mesa 22.3.6</gl_version>
     <surface_config>buf=32 r=8 g=8 b=8 a=8 depth=32 stencil=0 samples=0</surface_config>
     <surface_size>64x48 windowed</surface_size>
  </info>
  <benchmark>
     <name>[build] duration=0.1</name>
     <fps>335</fps>
     <frame_time>2.991</frame_time>
     <status>Success</status>
  </benchmark>
  <benchmark>
     <name>[function] duration=0.1</name>
     <status>Failure</status>
  </benchmark>
  <benchmark>
     <name>[shadow] duration=0.1</name>
     <status>Unsupported</status>
  </benchmark>
  <benchmark>
     <name>[texture] duration=0.1</name>
     <fps>2515</fps>
     <frame_time>0.398</frame_time>
     <status>Success</status>
  </benchmark>
</glmark2>
