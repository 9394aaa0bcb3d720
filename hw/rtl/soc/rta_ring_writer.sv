// SPDX-License-Identifier: MIT
// Writes a stream of granules to the completion ring, through a buffer of four 256-byte pages.
//
// The pointers count granules and run freely: head <= tail <= sent <= taken <= head + size. The
// tail passes a granule only when its write has had an OKAY, so the host never reads ahead of the
// data. A burst stays in one page, and sets out only when all its data is at hand.
`default_nettype none

module rta_ring_writer #(
    parameter int TOP = 31  // the highest bit of an address or a pointer, which the proof lowers
) (
    input wire clk_i,
    input wire rst_i,

    input wire [TOP:8] address_i,  // steady, like the size
    input wire [TOP:8] size_i,     // a power of two

    input  wire          release_i,
    input  wire  [TOP:0] new_head_i,
    output logic         bad_head_o,   // with release_i, which is then ignored
    output logic [TOP:4] head_o,
    output logic [TOP:4] tail_o,
    output logic         attention_o,  // the ring holds a granule with last_i, or is half full

    input  wire          valid_i,
    output logic         ready_o,
    input  wire  [127:0] data_i,
    input  wire          last_i,

    output logic         aw_valid_o,
    input  wire          aw_ready_i,
    output logic [TOP:5] aw_address_o,
    output logic [  2:0] aw_len_o,
    output logic         w_valid_o,
    input  wire          w_ready_i,
    output logic [255:0] w_data_o,
    output logic [  1:0] w_strobe_o,    // a bit for each granule
    input  wire          b_valid_i,
    input  wire          b_error_i,
    output logic         error_o        // until reset
);
  logic [TOP:4] taken, sent, size, filled, released, burst_end, answer_end;
  logic [10:8] pages_ahead;
  logic take, page_is_full, launch, answer_unread;

  assign size = {size_i, 4'b0};
  assign filled = tail_o - head_o;
  assign released = new_head_i[TOP:4] - head_o;
  assign bad_head_o = release_i && (new_head_i[3:0] != '0 || released > filled);
  assign attention_o = (answer_unread && filled != '0) || filled >= size >> 1;

  assign pages_ahead = taken[10:8] - tail_o[10:8];
  assign ready_o = !pages_ahead[10] && taken - head_o != size;
  assign take = valid_i && ready_o;

  // Whole pages follow each other without waiting. A part of a page goes alone, when the stream
  // pauses, so a response tells how far the tail may move: to the end of its page, or to `sent`.
  assign page_is_full = taken[TOP:8] != sent[TOP:8];
  assign launch = !aw_valid_o && !w_valid_o && !error_o && sent != taken &&
      (page_is_full ? tail_o == sent || sent[7:4] == '0 : tail_o == sent && !take);
  assign burst_end = page_is_full ? {sent[TOP:8] + 1'b1, 4'b0} : taken;

  // The burst under way
  logic [9:4] next;
  logic last_beat;

  assign last_beat = next[7:5] == aw_address_o[7:5] + aw_len_o;
  assign w_strobe_o = {!(last_beat && sent[4]), !next[4]};

  for (genvar half = 0; half < 2; half++) begin : g_half
    rta_lutram #(
        .WIDTH(128),
        .DEPTH(32)
    ) buffer (
        .clk_i,
        .wr_en_i  (take && taken[4] == half[0]),
        .wr_addr_i(taken[9:5]),
        .wr_data_i(data_i),
        .rd_addr_i(next[9:5]),
        .rd_data_o(w_data_o[128*half+:128])
    );
  end

  always_ff @(posedge clk_i) begin
    if (release_i && !bad_head_o) begin
      head_o <= new_head_i[TOP:4];
      if (released >= answer_end - head_o) answer_unread <= 1'b0;
    end
    if (take) taken <= taken + 1'b1;
    if (take && last_i) {answer_unread, answer_end} <= {1'b1, taken + 1'b1};
    if (aw_ready_i) aw_valid_o <= 1'b0;
    if (w_valid_o && w_ready_i) {w_valid_o, next} <= {!last_beat, next[9:5] + 1'b1, 1'b0};
    if (launch) begin
      {aw_valid_o, w_valid_o} <= '1;
      aw_address_o <= {address_i + (sent[TOP:8] & (size_i - 1'b1)), sent[7:5]};
      aw_len_o <= burst_end[7:5] - sent[7:5] - 3'(!burst_end[4]);
      {next, sent} <= {sent[9:4], burst_end};
    end
    if (b_valid_i) begin
      if (b_error_i || error_o) error_o <= 1'b1;
      else tail_o <= tail_o[TOP:8] == sent[TOP:8] ? sent : {tail_o[TOP:8] + 1'b1, 4'b0};
    end
    if (rst_i) begin
      {head_o, tail_o, sent, taken, answer_end} <= '0;
      {answer_unread, aw_valid_o, w_valid_o, error_o} <= '0;
    end
  end

  wire unused = &pages_ahead[9:8];

`ifndef SYNTHESIS
  wire [TOP:4] sent_ahead = sent - head_o, taken_ahead = taken - head_o;
  wire [TOP:4] buffered = taken - {tail_o[TOP:8], 4'b0};
  wire [TOP:8] page_in_ring = aw_address_o[TOP:8] - address_i;

  rta_assert pointers_are_in_order (
      clk_i, rst_i, filled <= sent_ahead && sent_ahead <= taken_ahead && taken_ahead <= size);
  rta_assert buffer_has_room (clk_i, rst_i, buffered <= 64);
  rta_assert part_of_a_page_goes_alone (
      clk_i, rst_i, sent[7:4] == '0 || tail_o[TOP:8] == sent[TOP:8]);
  rta_assert burst_is_in_ring (
      clk_i, rst_i, !aw_valid_o || (page_in_ring < size_i && aw_len_o <= ~aw_address_o[7:5]));
`endif
endmodule
