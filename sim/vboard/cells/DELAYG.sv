// SPDX-License-Identifier: MIT
// The ECP5's input delay line, for a simulation that knows only clock edges.
`default_nettype none

module DELAYG #(
    /* verilator lint_off UNUSEDPARAM */
    parameter     DEL_MODE  = "USER_DEFINED",
    parameter int DEL_VALUE = 0
    /* verilator lint_on UNUSEDPARAM */
) (
    input  wire  A,
    output logic Z
);
  assign Z = A;
endmodule
