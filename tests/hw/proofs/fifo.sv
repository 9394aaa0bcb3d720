// SPDX-License-Identifier: MIT
// rta_fifo is a queue, in either kind of RAM, and never reads block RAM where it writes.
`default_nettype none

module fifo #(
    parameter bit BLOCK_RAM = 0
) (
    input wire clk_i, rst_i, in_valid_i, out_ready_i,
    input wire [1:0] in_data_i
);
  wire in_ready_o, out_valid_o;
  wire [1:0] out_data_o;
  wire [2:0] count_o;
  wire [3:0] count;
  wire [7:0] words;
  (* hierconn *) wire [1:0] \dut.rd_addr , \dut.wr_addr ;
  (* hierconn *) wire [1:0] \dut.g_ram.ram.words[0] , \dut.g_ram.ram.words[1] ;
  (* hierconn *) wire [1:0] \dut.g_ram.ram.words[2] , \dut.g_ram.ram.words[3] ;
  (* hierconn *) wire \dut.read ;

  rta_fifo #(.WIDTH(2), .DEPTH(4), .BLOCK_RAM(BLOCK_RAM)) dut (.*);

  in_order #(.WIDTH(2), .DEPTH(4), .LATENCY(1 + BLOCK_RAM)) model (
      clk_i, rst_i, in_valid_i, in_ready_o, in_data_i,
      out_valid_o, out_ready_i, out_data_o, count, words);

  wire [7:0] ram = {\dut.g_ram.ram.words[3] , \dut.g_ram.ram.words[2] ,
                    \dut.g_ram.ram.words[1] , \dut.g_ram.ram.words[0] };
  wire held = BLOCK_RAM && out_valid_o;  // the oldest word has left the RAM
  wire [1:0] oldest = \dut.rd_addr - held;
  wire [7:0] ram_from_oldest = {ram, ram} >> {oldest, 1'b0};

  always_comb
    if (!$initstate) begin
      assert (count_o == count);
      assert (\dut.wr_addr == 2'(oldest + count));
      for (int i = 0; i < 4; i++) if (i < count) assert (ram_from_oldest[2*i+:2] == words[2*i+:2]);
      if (BLOCK_RAM && \dut.read ) assert (\dut.rd_addr != \dut.wr_addr );
    end
endmodule
