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

  (* mem2reg *)
  logic [WIDTH-1:0] stages[LAST+1];

  always_ff @(posedge clk_i) begin
    for (int i = LAST; i > 0; i--)
      if (at_i[i==LAST?CLOCKS-1 : i*SPACING]) stages[i] <= stages[i-1];
    if (at_i[0]) stages[0] <= data_i;
  end

  assign data_o = stages[LAST];
endmodule
