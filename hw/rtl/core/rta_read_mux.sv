// SPDX-License-Identifier: MIT
// Shares the AXI4 read channels between the reader and the tracer's cache.
//
// Requests alternate and leave from registers. All have one ID, so their data returns in order,
// and a queue remembers whose it is. The reader takes its data at once.
`default_nettype none

module rta_read_mux #(
    parameter int ADDR_BITS = 25,
    parameter int BURSTS    = 32   // the most that are outstanding; a power of two
) (
    input wire clk_i,
    input wire rst_i,

    input  wire                  reader_ar_valid_i,
    output logic                 reader_ar_ready_o,
    input  wire  [ADDR_BITS-1:0] reader_ar_address_i,
    input  wire  [          2:0] reader_ar_len_i,
    output logic                 reader_r_valid_o,

    input  wire                  cache_ar_valid_i,    // for one block, which is two beats
    output logic                 cache_ar_ready_o,
    input  wire  [ADDR_BITS-1:0] cache_ar_address_i,
    output logic                 cache_r_valid_o,
    input  wire                  cache_r_ready_i,

    output logic                 ar_valid_o,
    input  wire                  ar_ready_i,
    output logic [ADDR_BITS-1:0] ar_address_o,
    output logic [          2:0] ar_len_o,
    input  wire                  r_valid_i,
    output logic                 r_ready_o,
    input  wire                  r_last_i,

    output logic idle_o  // nothing is outstanding
);
  logic [1:0] grant;
  logic cache_asks, cache_owns, request_room, owner_room, room, accept, awaited;

  assign room = request_room && owner_room;
  assign accept = room && grant != '0;
  assign {cache_ar_ready_o, reader_ar_ready_o} = room ? grant : '0;

  rta_arbiter #(
      .PORTS(2)
  ) arbiter (
      .clk_i,
      .rst_i,
      .request_i({cache_ar_valid_i, reader_ar_valid_i}),
      .taken_i  (room),
      .grant_o  (grant),
      .index_o  (cache_asks)
  );

  rta_skid #(
      .WIDTH(3 + ADDR_BITS)
  ) requests (
      .clk_i,
      .rst_i,
      .in_valid_i (accept),
      .in_ready_o (request_room),
      .in_data_i  (cache_asks ? {3'd1, cache_ar_address_i} : {reader_ar_len_i, reader_ar_address_i}),
      .out_valid_o(ar_valid_o),
      .out_ready_i(ar_ready_i),
      .out_data_o ({ar_len_o, ar_address_o})
  );

  rta_fifo #(
      .WIDTH(1),
      .DEPTH(BURSTS)
  ) owners (
      .clk_i,
      .rst_i,
      .in_valid_i (accept),
      .in_ready_o (owner_room),
      .in_data_i  (cache_asks),
      .out_valid_o(awaited),
      .out_ready_i(r_valid_i && r_ready_o && r_last_i),
      .out_data_o (cache_owns),
      // verilator lint_off PINCONNECTEMPTY
      .count_o    ()
      // verilator lint_on PINCONNECTEMPTY
  );

  assign reader_r_valid_o = r_valid_i && !cache_owns;
  assign cache_r_valid_o = r_valid_i && cache_owns;
  assign r_ready_o = !(awaited && cache_owns) || cache_r_ready_i;
  assign idle_o = !awaited;

`ifndef SYNTHESIS
  rta_assert data_was_awaited (clk_i, rst_i, !r_valid_i || awaited);
`endif
endmodule
