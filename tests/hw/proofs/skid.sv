// SPDX-License-Identifier: MIT
// rta_skid is a queue of two words.
`default_nettype none

module skid (
    input wire clk_i, rst_i, in_valid_i, out_ready_i,
    input wire [1:0] in_data_i
);
  wire in_ready_o, out_valid_o;
  wire [1:0] out_data_o;
  wire [3:0] count, words;
  (* hierconn *) wire [1:0] \dut.spare ;

  rta_skid #(.WIDTH(2)) dut (.*);

  in_order #(.WIDTH(2), .DEPTH(2)) model (
      clk_i, rst_i, in_valid_i, in_ready_o, in_data_i,
      out_valid_o, out_ready_i, out_data_o, count, words);

  always_comb if (!$initstate && count == 2) assert (\dut.spare == words[3:2]);
endmodule
