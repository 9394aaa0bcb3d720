// SPDX-License-Identifier: MIT
// LUT RAM with one write port and one combinational read port.
//
// A write shows on rd_data_o after the clock edge. The contents start undefined.
`default_nettype none

module rta_lutram #(
    parameter int WIDTH = 32,
    parameter int DEPTH = 16   // at least 2
) (
    input  wire                      clk_i,
    input  wire                      wr_en_i,
    input  wire  [$clog2(DEPTH)-1:0] wr_addr_i,
    input  wire  [        WIDTH-1:0] wr_data_i,
    input  wire  [$clog2(DEPTH)-1:0] rd_addr_i,
    output logic [        WIDTH-1:0] rd_data_o
);
  (* ram_style = "distributed" *)
  logic [WIDTH-1:0] words[DEPTH];

  always_ff @(posedge clk_i) if (wr_en_i) words[wr_addr_i] <= wr_data_i;

  assign rd_data_o = words[rd_addr_i];
endmodule
