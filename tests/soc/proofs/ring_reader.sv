// SPDX-License-Identifier: MIT
// Whatever the host writes to the doorbell, and wherever the ring is, rta_ring_reader keeps its own
// assertions: its pointers stay in order, its buffer does not overflow, and no burst leaves the ring.
`default_nettype none

module ring_reader #(
    parameter int TOP = 11
) (
    input wire clk_i, rst_i, doorbell_i, ar_ready_i, r_valid_i, r_error_i, ready_i,
    input wire [TOP:0] new_tail_i,
    input wire [255:0] r_data_i
);
  wire [TOP:8] address_i = $anyconst, size_i = $anyconst;
  wire bad_tail_o, half_empty_o, ar_valid_o, error_o, valid_o;
  wire [TOP:4] head_o, tail_o;
  wire [TOP:5] ar_address_o;
  wire [2:0] ar_len_o;
  wire [127:0] data_o;
  (* hierconn *) wire [TOP:4] \dut.asked , \dut.received ;

  rta_ring_reader #(TOP) dut (.*);

  steady #(TOP - 1) ar (clk_i, rst_i, ar_valid_o, ar_ready_i, {ar_address_o, ar_len_o});

  // The beats that the bus still owes, and those that the reader's pointers call for
  logic [6:0] owed;
  wire [TOP:5] asked_beats = \dut.asked [TOP:5] + \dut.asked [4];
  wire [TOP:5] awaited = \dut.asked == \dut.received ? '0 : asked_beats - \dut.received [TOP:5];

  always_ff @(posedge clk_i)
    owed <= rst_i ? '0 : owed + (ar_valid_o && ar_ready_i ? ar_len_o + 7'd1 : '0) - r_valid_i;

  always_comb begin
    assume (size_i != 0 && (size_i & (size_i - 1'b1)) == 0);
    if ($initstate) assume (rst_i);
    else begin
      assume (!r_valid_i || owed != 0);
      if (!error_o) assert (awaited == owed + (ar_valid_o ? ar_len_o + 1 : 0));
      cover (head_o == 3);
      cover (bad_tail_o);
    end
  end
endmodule
