// SPDX-License-Identifier: MIT
// Holds the core's completion stream as bytes until the host has acknowledged it, so that a frame's
// length is known before it starts, and a lost frame can be sent again.
//
// length_o is what a frame could carry now, from position_o on. claim_i reserves that much, and the
// bytes are then drawn one by one. due_o asks for a frame, because it would be full or because an
// answer has ended; ends_o says that it would finish that answer.
//
// rewind_i goes back to acknowledged_i. It must wait until every claimed byte has been drawn, and
// never comes with claim_i.
`default_nettype none

module rta_link_outbox #(
    parameter int BYTES = 16384  // a power of two, from 8192 to 262144
) (
    input  wire          clk_i,
    input  wire          rst_i,
    input  wire          valid_i,
    output logic         ready_o,
    input  wire  [127:0] data_i,
    input  wire          last_i,
    input  wire  [ 15:0] acknowledged_i,  // granules that the host has received
    input  wire          rewind_i,
    output logic [ 15:0] position_o,
    output logic [  7:0] length_o,
    output logic         due_o,
    output logic         ends_o,
    input  wire          claim_i,
    output logic         valid_o,
    input  wire          ready_i,
    output logic [  7:0] data_o
);
  localparam int BITS = $clog2(BYTES);
  localparam int GRANULE_BITS = BITS - 3;  // of a count of granules, up to a full buffer
  localparam logic [GRANULE_BITS-1:0] FULL = GRANULE_BITS'(rta_link_pkg::MAX_LENGTH);

  logic [127:0] granule;
  logic [BITS:0] wr_position, rd_position;  // in bytes
  logic [GRANULE_BITS-1:0] unclaimed, retained;
  logic held, held_last, write, read, stored, answer_ended;

  assign retained = wr_position[BITS:4] - acknowledged_i[GRANULE_BITS-1:0];
  assign ready_o = !held;
  assign write = held && !retained[GRANULE_BITS-1];
  assign stored = write && &wr_position[3:0];
  assign read = rd_position[BITS:4] != position_o[GRANULE_BITS-1:0] && (!valid_o || ready_i);
  assign length_o = 8'(unclaimed < FULL ? unclaimed : FULL);
  assign due_o = unclaimed >= FULL || answer_ended;
  assign ends_o = answer_ended && unclaimed <= FULL;

  always_ff @(posedge clk_i) begin
    if (valid_i && ready_o) {held, held_last, granule} <= {1'b1, last_i, data_i};
    if (write) wr_position <= wr_position + 1'b1;
    if (stored) held <= 1'b0;

    if (read) rd_position <= rd_position + 1'b1;
    valid_o <= read || (valid_o && !ready_i);

    if (claim_i) position_o <= position_o + 16'(length_o);
    unclaimed <= unclaimed + GRANULE_BITS'(stored) - (claim_i ? GRANULE_BITS'(length_o) : '0);
    answer_ended <= (stored && held_last) || (answer_ended && !(claim_i && ends_o));

    // What is sent again may hold the end of an answer, so all of it is treated as urgent.
    if (rewind_i) begin
      position_o <= acknowledged_i;
      rd_position <= {acknowledged_i[GRANULE_BITS-1:0], 4'b0};
      unclaimed <= retained + GRANULE_BITS'(stored);
      answer_ended <= 1'b1;
    end

    if (rst_i) {held, wr_position, rd_position, valid_o, position_o, unclaimed, answer_ended} <= '0;
  end

  rta_ram #(
      .WIDTH(8),
      .DEPTH(BYTES)
  ) ram (
      .clk_i,
      .wr_en_i  (write),
      .wr_addr_i(wr_position[BITS-1:0]),
      .wr_data_i(granule[8*wr_position[3:0]+:8]),
      .rd_en_i  (read),
      .rd_addr_i(rd_position[BITS-1:0]),
      .rd_data_o(data_o)
  );
endmodule
