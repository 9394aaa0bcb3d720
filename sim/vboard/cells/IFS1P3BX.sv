// SPDX-License-Identifier: MIT
// The ECP5's input register, for simulation. It differs from the output register only in place.
`default_nettype none

module IFS1P3BX (
    input  wire  SCLK,
    input  wire  SP,
    input  wire  PD,
    input  wire  D,
    output logic Q
);
  OFS1P3BX register (.*);
endmodule
