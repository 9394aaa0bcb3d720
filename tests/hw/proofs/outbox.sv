// SPDX-License-Identifier: MIT
// rta_link_outbox offers just the granules that it has stored beyond position_o, whenever it is
// claimed from or rewound. A rewind seldom meets the end of a granule in simulation.
`default_nettype none

module outbox (
    input wire clk_i, rst_i, valid_i, last_i, rewind_i, claim_i, ready_i,
    input wire [127:0] data_i,
    input wire [15:0] acknowledged_i
);
  wire ready_o, due_o, ends_o, valid_o;
  wire [15:0] position_o;
  wire [7:0] length_o, data_o;
  (* hierconn *) wire [10:0] \dut.wr_position ;
  (* hierconn *) wire [6:0] \dut.unclaimed ;

  rta_link_outbox #(.BYTES(1024)) dut (.*);

  wire [6:0] waiting = \dut.wr_position [10:4] - position_o[6:0];

  always_comb
    if ($initstate) assume (rst_i);
    else begin
      assert (\dut.unclaimed == waiting);
      assert (length_o == (waiting < 64 ? waiting : 64));
    end
endmodule
