// SPDX-License-Identifier: MIT
// Whatever the host writes to the head, and wherever the ring is, rta_ring_writer keeps its own
// assertions: its pointers stay in order, so it overwrites nothing unread, and no burst leaves the
// ring. Its tail moves only as far as the bursts that have had their response, and
// never again once one has failed.
`default_nettype none

module ring_writer #(
    parameter int TOP = 11
) (
    input wire clk_i, rst_i, release_i, valid_i, last_i, aw_ready_i, w_ready_i, b_valid_i, b_error_i,
    input wire [TOP:0] new_head_i,
    input wire [127:0] data_i
);
  wire [TOP:8] address_i = $anyconst, size_i = $anyconst;
  wire bad_head_o, attention_o, ready_o, aw_valid_o, w_valid_o, error_o;
  wire [TOP:4] head_o, tail_o;
  wire [TOP:5] aw_address_o;
  wire [2:0] aw_len_o;
  wire [255:0] w_data_o;
  wire [1:0] w_strobe_o;
  (* hierconn *) wire [TOP:4] \dut.sent ;

  rta_ring_writer #(TOP) dut (.*);

  steady #(TOP - 1) aw (clk_i, rst_i, aw_valid_o, aw_ready_i, {aw_address_o, aw_len_o});

  // The responses that the bus still owes. There is one for each page from the tail to `sent`.
  logic [3:0] owed;
  wire [TOP:8] sent_pages = \dut.sent [TOP:8] + (\dut.sent [7:4] != 0);
  wire [TOP:8] awaited = \dut.sent == tail_o ? '0 : sent_pages - tail_o[TOP:8];

  always_ff @(posedge clk_i) owed <= rst_i ? '0 : owed + (aw_valid_o && aw_ready_i) - b_valid_i;

  logic failed;
  logic [TOP:4] last_tail;

  always_ff @(posedge clk_i) begin
    failed <= !rst_i && (error_o || (b_valid_i && b_error_i));
    last_tail <= tail_o;
  end

  always_comb begin
    assume (size_i != 0 && (size_i & (size_i - 1'b1)) == 0);
    if ($initstate) assume (rst_i);
    else begin
      assume (!b_valid_i || owed != 0);
      if (!error_o) assert (awaited == 32'(owed) + aw_valid_o);
      if (failed) assert (error_o && tail_o == last_tail);
      cover (head_o == 2);
      cover (bad_head_o);
    end
  end
endmodule
