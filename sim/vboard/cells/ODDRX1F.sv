// SPDX-License-Identifier: MIT
// The ECP5's double-rate output, for simulation with constant inputs: a forwarded clock.
`default_nettype none

module ODDRX1F (
    input  wire  SCLK,
    input  wire  RST,
    input  wire  D0,
    input  wire  D1,
    output logic Q
);
  assign Q = !RST && (SCLK ? D0 : D1);
endmodule
