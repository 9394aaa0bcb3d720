// SPDX-License-Identifier: MIT
// Reads the submission ring as a stream of granules, up to four 256-byte pages ahead of the core.
//
// The pointers count granules and run freely: head <= received <= asked <= tail <= head + size.
// A burst stays in one page, and is asked for only when the buffer has room, so read data never
// waits. Nothing from a beat with an error on is given out.
`default_nettype none

module rta_ring_reader #(
    parameter int TOP = 31  // the highest bit of an address or a pointer, which the proof lowers
) (
    input wire clk_i,
    input wire rst_i,

    input wire [TOP:8] address_i,  // steady, like the size
    input wire [TOP:8] size_i,     // a power of two

    input  wire          doorbell_i,
    input  wire  [TOP:0] new_tail_i,
    output logic         bad_tail_o,   // with doorbell_i, which is then ignored
    output logic [TOP:4] head_o,
    output logic [TOP:4] tail_o,
    output logic         half_empty_o,

    output logic         ar_valid_o,
    input  wire          ar_ready_i,
    output logic [TOP:5] ar_address_o,
    output logic [  2:0] ar_len_o,
    input  wire          r_valid_i,
    input  wire  [255:0] r_data_i,
    input  wire          r_error_i,
    output logic         error_o,       // until reset

    output logic         valid_o,
    input  wire          ready_i,
    output logic [127:0] data_o
);
  logic [TOP:4] asked, received, used, size, burst_end;
  logic [10:8] pages_ahead;
  logic [255:0] beat;
  logic ask, receive;

  assign size = {size_i, 4'b0};
  assign used = tail_o - head_o;
  assign half_empty_o = used <= size >> 1;
  assign bad_tail_o = doorbell_i &&
      (new_tail_i[3:0] != '0 || new_tail_i[TOP:4] - tail_o > size - used);

  // A burst that ends in the middle of a beat brings a stale granule. Nothing follows such a burst
  // until it is back, so `asked` tells where its good data ends.
  assign pages_ahead = asked[10:8] - head_o[10:8];
  assign ask = !ar_valid_o && asked != tail_o && !pages_ahead[10] &&
      (!asked[4] || received == asked);
  assign burst_end = asked[TOP:8] == tail_o[TOP:8] ? tail_o : {asked[TOP:8] + 1'b1, 4'b0};
  assign receive = r_valid_i && !r_error_i && !error_o;

  assign valid_o = head_o != received;
  assign data_o = head_o[4] ? beat[255:128] : beat[127:0];

  rta_lutram #(
      .WIDTH(256),
      .DEPTH(32)
  ) buffer (
      .clk_i,
      .wr_en_i  (receive),
      .wr_addr_i(received[9:5]),
      .wr_data_i(r_data_i),
      .rd_addr_i(head_o[9:5]),
      .rd_data_o(beat)
  );

  always_ff @(posedge clk_i) begin
    if (doorbell_i && !bad_tail_o) tail_o <= new_tail_i[TOP:4];
    if (ar_ready_i) ar_valid_o <= 1'b0;
    if (ask) begin
      ar_valid_o <= 1'b1;
      ar_address_o <= {address_i + (asked[TOP:8] & (size_i - 1'b1)), asked[7:5]};
      ar_len_o <= burst_end[7:5] - asked[7:5] - 3'(!burst_end[4]);
      asked <= burst_end;
    end
    if (receive) received <= received + 1'b1 == asked ? asked : {received[TOP:5] + 1'b1, 1'b0};
    if (r_valid_i && r_error_i) error_o <= 1'b1;
    if (valid_o && ready_i) head_o <= head_o + 1'b1;
    if (rst_i) {head_o, received, asked, tail_o, ar_valid_o, error_o} <= '0;
  end

  wire unused = &pages_ahead[9:8];

`ifndef SYNTHESIS
  wire [TOP:4] received_ahead = received - head_o, asked_ahead = asked - head_o;
  wire [TOP:4] buffered = asked - {head_o[TOP:8], 4'b0};
  wire [TOP:8] page_in_ring = ar_address_o[TOP:8] - address_i;

  rta_assert pointers_are_in_order (
      clk_i, rst_i, received_ahead <= asked_ahead && asked_ahead <= used && used <= size);
  rta_assert buffer_has_room (clk_i, rst_i, buffered <= 64);
  rta_assert burst_is_in_ring (
      clk_i, rst_i, !ar_valid_o || (page_in_ring < size_i && ar_len_o <= ~ar_address_o[7:5]));
`endif
endmodule
