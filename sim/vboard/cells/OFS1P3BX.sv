// SPDX-License-Identifier: MIT
// The ECP5's output register with enable and preset, for simulation.
`default_nettype none

module OFS1P3BX (
    input  wire  SCLK,
    input  wire  SP,
    input  wire  PD,
    input  wire  D,
    output logic Q
);
  initial Q = 1'b1;
  always_ff @(posedge SCLK) Q <= PD || (SP ? D : Q);
endmodule
