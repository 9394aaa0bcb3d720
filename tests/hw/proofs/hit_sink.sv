// SPDX-License-Identifier: MIT
// rta_hit_sink keeps the handshake rule in every format, if the tracer does.
`default_nettype none

module hit_sink (
    input wire clk_i, rst_i, start_i, hit_valid_i, ready_i,
    input wire [7:0] format_i,
    input wire [30:0] count_i,
    input wire [255:0] hit_i
);
  wire hit_ready_o, valid_o;
  wire [127:0] data_o;

  rta_hit_sink dut (.*);

  steady #(256, 1) hits (clk_i, rst_i, hit_valid_i, hit_ready_o, hit_i);
  steady #(128) out (clk_i, rst_i, valid_o, ready_i, data_o);

  always_comb begin
    if ($initstate) assume (rst_i);
    if (start_i) assume (!hit_valid_i && !valid_o);
  end
endmodule
