// SPDX-License-Identifier: MIT
// Skid buffer: cuts every combinational path of a stream, at full rate.
//
// All outputs are registers. A word is offered one clock after it enters, and a
// second is held while the output stalls.
`default_nettype none

module rta_skid #(
    parameter int WIDTH = 32
) (
    input  wire              clk_i,
    input  wire              rst_i,
    input  wire              in_valid_i,
    output logic             in_ready_o,
    input  wire  [WIDTH-1:0] in_data_i,
    output logic             out_valid_o,
    input  wire              out_ready_i,
    output logic [WIDTH-1:0] out_data_o
);
  logic [WIDTH-1:0] spare;  // holds a word while in_ready_o is low

  always_ff @(posedge clk_i) begin
    if (!out_valid_o || out_ready_i) begin
      if (!in_ready_o) out_data_o <= spare;
      else if (in_valid_i) out_data_o <= in_data_i;
      out_valid_o <= in_valid_i || !in_ready_o;
      in_ready_o  <= 1'b1;
    end else if (in_valid_i) begin
      in_ready_o <= 1'b0;
    end
    if (in_valid_i && in_ready_o) spare <= in_data_i;
    if (rst_i) begin
      in_ready_o  <= 1'b1;
      out_valid_o <= 1'b0;
    end
  end
endmodule
