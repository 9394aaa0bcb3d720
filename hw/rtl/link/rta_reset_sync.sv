// SPDX-License-Identifier: MIT
// Brings a reset into a clock domain. rst_o rises with rst_i even if the clock
// stands still, and falls on the fourth edge after rst_i has.
`default_nettype none

module rta_reset_sync (
    input  wire  clk_i,
    /* verilator lint_off SYNCASYNCNET */
    input  wire  rst_i,  // asynchronous
    /* verilator lint_on SYNCASYNCNET */
    output logic rst_o
);
  logic [3:0] released = '0;

  always_ff @(posedge clk_i or posedge rst_i)
    if (rst_i) released <= '0;
    else released <= {released[2:0], 1'b1};

  assign rst_o = !released[3];
endmodule
