// SPDX-License-Identifier: MIT
// A queue between two unrelated clocks, with Gray-coded pointers (Cummings, 2002).
//
// in_push_i always writes. While in_room_o is high there is room for a word in
// this clock and SLACK more. The two resets must overlap, and a side may leave
// reset only after the other has had a clock edge in it.
`default_nettype none

module rta_async_fifo #(
    parameter int WIDTH = 8,
    parameter int DEPTH = 16,  // a power of two
    parameter int SLACK = 0
) (
    input  wire              in_clk_i,
    input  wire              in_rst_i,
    input  wire              in_push_i,
    output logic             in_room_o,
    input  wire  [WIDTH-1:0] in_data_i,
    input  wire              out_clk_i,
    input  wire              out_rst_i,
    output logic             out_valid_o,
    input  wire              out_ready_i,
    output logic [WIDTH-1:0] out_data_o
);
  localparam int BITS = $clog2(DEPTH);

  function automatic logic [BITS:0] to_gray(input logic [BITS:0] binary);
    to_gray = binary ^ (binary >> 1);
  endfunction

  function automatic logic [BITS:0] from_gray(input logic [BITS:0] gray);
    for (int i = 0; i <= BITS; i++) from_gray[i] = ^(gray >> i);
  endfunction

  logic [WIDTH-1:0] words[DEPTH];
  logic [BITS:0] wr, wr_gray, wr_gray_meta, wr_gray_seen;
  logic [BITS:0] rd, rd_gray, rd_gray_meta, rd_gray_seen, rd_seen;

  always_ff @(posedge in_clk_i) begin
    {rd_gray_seen, rd_gray_meta} <= {rd_gray_meta, rd_gray};
    rd_seen <= from_gray(rd_gray_seen);
    in_room_o <= wr - rd_seen < (BITS + 1)'(DEPTH - 1 - SLACK);
    if (in_push_i) begin
      words[wr[BITS-1:0]] <= in_data_i;
      wr <= wr + 1'b1;
      wr_gray <= to_gray(wr + 1'b1);
    end
    if (in_rst_i) {wr, wr_gray, rd_gray_meta, rd_gray_seen, rd_seen, in_room_o} <= '0;
  end

  always_ff @(posedge out_clk_i) begin
    {wr_gray_seen, wr_gray_meta} <= {wr_gray_meta, wr_gray};
    if (!out_valid_o || out_ready_i) begin
      out_data_o  <= words[rd[BITS-1:0]];
      out_valid_o <= rd_gray != wr_gray_seen;
      if (rd_gray != wr_gray_seen) begin
        rd <= rd + 1'b1;
        rd_gray <= to_gray(rd + 1'b1);
      end
    end
    if (out_rst_i) {rd, rd_gray, wr_gray_meta, wr_gray_seen, out_valid_o} <= '0;
  end
endmodule
