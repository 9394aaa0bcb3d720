// SPDX-License-Identifier: MIT
// The ECP5's two-way buffer, for simulation.
`default_nettype none

module BB (
    input  wire  T,
    input  wire  I,
    output logic O,
    inout  wire  B
);
  assign B = T ? 1'bz : I;
  assign O = B;
endmodule
