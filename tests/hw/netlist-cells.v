// SPDX-License-Identifier: MIT
// For Yosys's techmap: the LUT as one expression, and the multiplier as synth_ecp5 uses it.

module LUT4 (
    input  A, B, C, D,
    output Z
);
  parameter [15:0] INIT = 0;

  \$lut #(.WIDTH(4), .LUT(INIT)) _TECHMAP_REPLACE_ (.A({D, C, B, A}), .Y(Z));
endmodule

`define PINS18(p) \
    p``17, p``16, p``15, p``14, p``13, p``12, p``11, p``10, p``9, \
    p``8, p``7, p``6, p``5, p``4, p``3, p``2, p``1, p``0
`define PINS36(p) \
    p``35, p``34, p``33, p``32, p``31, p``30, p``29, p``28, p``27, \
    p``26, p``25, p``24, p``23, p``22, p``21, p``20, p``19, p``18, `PINS18(p)

module MULT18X18D (
    input  `PINS18(A), `PINS18(B), `PINS18(C), SIGNEDA, SIGNEDB, SOURCEA, SOURCEB,
    output `PINS36(P)
);
  assign {`PINS36(P)} = {{18{SIGNEDA & A17}}, `PINS18(A)} * {{18{SIGNEDB & B17}}, `PINS18(B)};
endmodule
