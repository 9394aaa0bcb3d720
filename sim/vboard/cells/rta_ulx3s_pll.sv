// SPDX-License-Identifier: MIT
// Stands in for the board's PLL. The harness makes the clocks, so that they can be unrelated.
`default_nettype none

module rta_ulx3s_pll (
    /* verilator lint_off UNUSEDSIGNAL */
    input  wire  oscillator_i,
    /* verilator lint_on UNUSEDSIGNAL */
    output logic core_clk_o,
    output logic sdram_clk_o,
    output logic locked_o
);
  assign core_clk_o  = rta_vboard.core_clk_i;
  assign sdram_clk_o = rta_vboard.sdram_clk_i;
  assign locked_o    = rta_vboard.locked_i;
endmodule
