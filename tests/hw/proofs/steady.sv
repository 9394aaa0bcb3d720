// SPDX-License-Identifier: MIT
// The rule of every valid/ready stream: what is offered stays, unchanged, until it is taken.
`default_nettype none

module steady #(
    parameter int WIDTH   = 1,
    parameter bit ASSUMED = 0   // of an input, not proved of an output
) (
    input wire             clk_i,
    input wire             rst_i,
    input wire             valid_i,
    input wire             ready_i,
    input wire [WIDTH-1:0] data_i
);
  logic waited = 1'b0;
  logic [WIDTH-1:0] offered;

  always_ff @(posedge clk_i) {waited, offered} <= {!rst_i && valid_i && !ready_i, data_i};

  always_comb
    if (waited) begin
      if (ASSUMED) assume (valid_i && data_i == offered);
      else assert (valid_i && data_i == offered);
      cover (ready_i);
    end
endmodule
