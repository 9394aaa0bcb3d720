// SPDX-License-Identifier: MIT
// First-in, first-out queue of DEPTH words, one in and one out on every clock.
//
// in_ready_o, out_valid_o and count_o depend on registers alone. A word that
// enters an empty queue is offered one clock later from LUT RAM, and two clocks
// later from block RAM.
`default_nettype none

module rta_fifo #(
    parameter int WIDTH     = 32,
    parameter int DEPTH     = 16,  // a power of two, at least 2 (4 for full rate from block RAM)
    parameter bit BLOCK_RAM = 0
) (
    input  wire                    clk_i,
    input  wire                    rst_i,
    input  wire                    in_valid_i,
    output logic                   in_ready_o,
    input  wire  [      WIDTH-1:0] in_data_i,
    output logic                   out_valid_o,
    input  wire                    out_ready_i,
    output logic [      WIDTH-1:0] out_data_o,
    output logic [$clog2(DEPTH):0] count_o       // words taken in and not yet given out
);
  localparam int BITS = $clog2(DEPTH);

  logic [BITS-1:0] wr_addr, rd_addr;
  logic push, pop, read;

  assign in_ready_o = !count_o[BITS];
  assign push = in_valid_i && in_ready_o;
  assign pop = out_valid_o && out_ready_i;

  always_ff @(posedge clk_i) begin
    if (push) wr_addr <= wr_addr + 1'b1;
    if (read) rd_addr <= rd_addr + 1'b1;
    if (push != pop) count_o <= count_o + {{BITS{pop}}, 1'b1};
    if (rst_i) begin
      wr_addr <= '0;
      rd_addr <= '0;
      count_o <= '0;
    end
  end

  if (BLOCK_RAM) begin : g_ram
    // The RAM's output register holds the oldest word, so the RAM itself never fills.
    assign read = wr_addr != rd_addr && (!out_valid_o || out_ready_i);

    always_ff @(posedge clk_i) out_valid_o <= !rst_i && (read || (out_valid_o && !out_ready_i));

    rta_ram #(
        .WIDTH(WIDTH),
        .DEPTH(DEPTH)
    ) ram (
        .clk_i,
        .wr_en_i  (push),
        .wr_addr_i(wr_addr),
        .wr_data_i(in_data_i),
        .rd_en_i  (read),
        .rd_addr_i(rd_addr),
        .rd_data_o(out_data_o)
    );
  end else begin : g_ram
    assign read = pop;
    assign out_valid_o = count_o != '0;

    rta_lutram #(
        .WIDTH(WIDTH),
        .DEPTH(DEPTH)
    ) ram (
        .clk_i,
        .wr_en_i  (push),
        .wr_addr_i(wr_addr),
        .wr_data_i(in_data_i),
        .rd_addr_i(rd_addr),
        .rd_data_o(out_data_o)
    );
  end
endmodule
