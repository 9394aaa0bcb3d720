// SPDX-License-Identifier: MIT
// Delay line for words that come at least SPACING clocks apart: one register for each SPACING.
//
// at_i is the caller's timeline: bit n is high n clocks after data_i held a word. That word shows
// on data_o CLOCKS clocks later, and stays for at least SPACING clocks.
`default_nettype none

module rta_relay #(
    parameter int WIDTH   = 32,
    parameter int CLOCKS  = 1,   // at least 1
    parameter int SPACING = 6
) (
    input  wire               clk_i,
    /* verilator lint_off UNUSEDSIGNAL */
    input  wire  [CLOCKS-1:0] at_i,
    /* verilator lint_on UNUSEDSIGNAL */
    input  wire  [ WIDTH-1:0] data_i,
    output logic [ WIDTH-1:0] data_o
);
  localparam int LAST = (CLOCKS + SPACING - 2) / SPACING;

  for (genvar i = 0; i <= LAST; i++) begin : g_stage
    localparam int LOADS_AT = i == LAST ? CLOCKS - 1 : i * SPACING;

    logic [WIDTH-1:0] data;

    if (i == 0) begin : g_first
      always_ff @(posedge clk_i) if (at_i[0]) data <= data_i;
    end else begin : g_later
      always_ff @(posedge clk_i) if (at_i[LOADS_AT]) data <= g_stage[i-1].data;
    end
  end

  assign data_o = g_stage[LAST].data;
endmodule
