// SPDX-License-Identifier: MIT
// Block RAM with one write port and one read port.
//
// A read shows on rd_data_o after the clock edge and stays until the next read.
// Reading a word at the edge that writes it gives garbage, as the FPGA may;
// simulation makes sure that it does. The contents start undefined.
`default_nettype none

module rta_ram #(
    parameter int WIDTH = 32,
    parameter int DEPTH = 512  // at least 2
) (
    input  wire                      clk_i,
    input  wire                      wr_en_i,
    input  wire  [$clog2(DEPTH)-1:0] wr_addr_i,
    input  wire  [        WIDTH-1:0] wr_data_i,
    input  wire                      rd_en_i,
    input  wire  [$clog2(DEPTH)-1:0] rd_addr_i,
    output logic [        WIDTH-1:0] rd_data_o
);
  (* ram_style = "block", no_rw_check *)
  logic [WIDTH-1:0] words[DEPTH];

  always_ff @(posedge clk_i) begin
    if (rd_en_i) begin
      rd_data_o <= words[rd_addr_i];
`ifdef VERILATOR
      if (wr_en_i && wr_addr_i == rd_addr_i) rd_data_o <= ~wr_data_i;
`endif
    end
    if (wr_en_i) words[wr_addr_i] <= wr_data_i;
  end
endmodule
