// SPDX-License-Identifier: MIT
// Gathers the core's granules as bytes, so that a frame's length is known before it starts.
//
// length_o is what a frame could carry now, and claim_i reserves that much; the
// bytes are then drawn one by one. due_o asks for a frame, because it would be
// full or because an answer has ended; ends_o says that it would finish that answer.
`default_nettype none

module rta_link_outbox #(
    parameter int BYTES = 4096  // a power of two, at least two full frames
) (
    input  wire          clk_i,
    input  wire          rst_i,
    input  wire          valid_i,
    output logic         ready_o,
    input  wire  [127:0] data_i,
    input  wire          last_i,
    output logic [  7:0] length_o,
    output logic         due_o,
    output logic         ends_o,
    input  wire          claim_i,
    output logic         valid_o,
    input  wire          ready_i,
    output logic [  7:0] data_o
);
  localparam int BITS = $clog2(BYTES / 16) + 1;
  localparam logic [BITS-1:0] FULL = BITS'(rta_link_pkg::MAX_LENGTH);

  logic [127:0] granule;
  logic [BITS-1:0] unclaimed;
  logic [3:0] offset;
  logic held, held_last, has_room, stored, answer_ended;

  assign ready_o = !held;
  assign stored = held && has_room && &offset;
  assign length_o = 8'(unclaimed < FULL ? unclaimed : FULL);
  assign due_o = unclaimed >= FULL || answer_ended;
  assign ends_o = answer_ended && unclaimed <= FULL;

  always_ff @(posedge clk_i) begin
    if (valid_i && ready_o) {held, held_last, granule} <= {1'b1, last_i, data_i};
    if (held && has_room) offset <= offset + 1'b1;
    if (stored) held <= 1'b0;

    unclaimed <= unclaimed + BITS'(stored) - (claim_i ? BITS'(length_o) : '0);
    answer_ended <= (stored && held_last) || (answer_ended && !(claim_i && ends_o));

    if (rst_i) {held, offset, unclaimed, answer_ended} <= '0;
  end

  /* verilator lint_off PINCONNECTEMPTY */
  rta_fifo #(
      .WIDTH(8),
      .DEPTH(BYTES),
      .BLOCK_RAM(1)
  ) bytes (
      .clk_i,
      .rst_i,
      .in_valid_i (held),
      .in_ready_o (has_room),
      .in_data_i  (granule[8*offset+:8]),
      .out_valid_o(valid_o),
      .out_ready_i(ready_i),
      .out_data_o (data_o),
      .count_o    ()
  );
  /* verilator lint_on PINCONNECTEMPTY */
endmodule
