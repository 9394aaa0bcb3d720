// SPDX-License-Identifier: MIT
// Non-blocking cache of 64-byte BVH blocks, with an AXI4 read master.
//
// Takes a request on any clock, up to REQUESTS under way, and answers each with a one-clock pulse
// for each block. Hits are answered in 8 clocks, one a clock, and overtake the misses, which are
// parked in a queue in the order of their fills. Because fills happen in that same order, a parked
// request finds its block in place: no block is evicted unread, and no request is replayed twice.
// The blocks of a pair stay in order.
`default_nettype none

module rta_cache #(
    parameter  int ADDR_BITS  = 30,
    parameter  int BYTES      = 131072,  // a power of two, less than memory
    parameter  int REQUESTS   = 64,      // a power of two
    parameter  int TAG_BITS   = 8,
    localparam int BLOCK_BITS = ADDR_BITS - 6
) (
    input wire clk_i,
    input wire rst_i,

    // Pulses, while no request is under way. Later requests wait until they have taken effect.
    input  wire                   flush_i,             // forgets every block
    input  wire                   invalidate_i,        // forgets a range of blocks
    input  wire  [BLOCK_BITS-1:0] invalidate_first_i,
    input  wire  [BLOCK_BITS-1:0] invalidate_last_i,
    output logic                  invalidate_ready_o,  // invalidate_i must wait for this

    input wire                  request_valid_i,
    input wire [BLOCK_BITS-1:0] request_block_i,
    input wire                  request_pair_i,   // the next block too
    input wire [  TAG_BITS-1:0] request_tag_i,

    output logic                  answer_valid_o,
    output logic [BLOCK_BITS-1:0] answer_block_o,
    output logic                  answer_second_o,
    output logic [  TAG_BITS-1:0] answer_tag_o,
    output logic [         511:0] answer_o,

    // Bursts of two beats, answered in order
    output logic                 ar_valid_o,
    input  wire                  ar_ready_i,
    output logic [ADDR_BITS-1:0] ar_address_o,
    input  wire                  r_valid_i,
    output logic                 r_ready_o,
    input  wire  [        255:0] r_data_i,
    input  wire                  r_error_i,

    output logic                  error_o,  // a pulse; the block is answered all the same
    output logic [BLOCK_BITS-1:0] error_block_o,

    output logic busy_o,
    output logic stalled_o,
    output logic miss_o
);
  localparam int INDEX_BITS = $clog2(BYTES / 64);
  localparam int JOB_BITS = 1 + TAG_BITS + BLOCK_BITS;  // {second, tag, block}

  // Look up each block.

  logic waiting, waiting_pair, tags_ready, take;
  logic [TAG_BITS-1:0] waiting_tag, lookup_tag, found_tag;
  logic [BLOCK_BITS-1:0] waiting_block, lookup_block, found_block;
  logic lookup, lookup_second, second_due;
  logic found, found_second, found_miss, found_pending, hit, park, parked_last, filled;

  // verilator lint_off PINCONNECTEMPTY
  rta_fifo #(
      .WIDTH    (JOB_BITS),
      .DEPTH    (REQUESTS),
      .BLOCK_RAM(1)
  ) requests (
      .clk_i,
      .rst_i,
      .in_valid_i (request_valid_i),
      .in_ready_o (),
      .in_data_i  ({request_pair_i, request_tag_i, request_block_i}),
      .out_valid_o(waiting),
      .out_ready_i(take),
      .out_data_o ({waiting_pair, waiting_tag, waiting_block}),
      .count_o    ()
  );

  rta_cache_tags #(
      .BLOCK_BITS (BLOCK_BITS),
      .INDEX_BITS (INDEX_BITS),
      .TICKET_BITS($clog2(REQUESTS) + 5)
  ) tags (
      .clk_i,
      .rst_i,
      .flush_i,
      .invalidate_i,
      .first_i  (invalidate_first_i),
      .last_i   (invalidate_last_i),
      .filled_i (filled),
      .ready_o  (tags_ready),
      .valid_i  (lookup),
      .block_i  (lookup_block),
      .valid_o  (found),
      .block_o  (found_block),
      .miss_o   (found_miss),
      .pending_o(found_pending)
  );

  rta_delay #(
      .WIDTH (1 + TAG_BITS),
      .CLOCKS(3)
  ) tag_delay (
      .clk_i,
      .rst_i,
      .valid_i(lookup),
      .data_i ({lookup_second, lookup_tag}),
      .valid_o(),
      .data_o ({found_second, found_tag})
  );

  assign invalidate_ready_o = tags_ready;
  assign take = waiting && tags_ready && !second_due;
  assign park = found && (found_miss || found_pending || (found_second && parked_last));
  assign hit = found && !park;
  assign busy_o = lookup;
  assign stalled_o = waiting && !take;
  assign miss_o = found && found_miss;

  always_ff @(posedge clk_i) begin
    if (take) {lookup_tag, lookup_block} <= {waiting_tag, waiting_block};
    else if (second_due) lookup_block <= lookup_block + 1'b1;
    lookup <= !rst_i && (take || second_due);
    second_due <= !rst_i && take && waiting_pair;
    {lookup_second, parked_last} <= {second_due, park};
  end

  // Fetch what is missing.

  logic next_valid, next_ready, head_valid, head_ready, head_fills;
  logic [JOB_BITS:0] next;
  logic [JOB_BITS-1:0] head, replay;

  rta_fifo #(
      .WIDTH    (BLOCK_BITS),
      .DEPTH    (2 * REQUESTS),
      .BLOCK_RAM(1)
  ) fetches (
      .clk_i,
      .rst_i,
      .in_valid_i (miss_o),
      .in_ready_o (),
      .in_data_i  (found_block),
      .out_valid_o(ar_valid_o),
      .out_ready_i(ar_ready_i),
      .out_data_o (ar_address_o[ADDR_BITS-1:6]),
      .count_o    ()
  );

  rta_fifo #(
      .WIDTH    (1 + JOB_BITS),
      .DEPTH    (2 * REQUESTS),
      .BLOCK_RAM(1)
  ) parked (
      .clk_i,
      .rst_i,
      .in_valid_i (park),
      .in_ready_o (),
      .in_data_i  ({found_miss, found_second, found_tag, found_block}),
      .out_valid_o(next_valid),
      .out_ready_i(next_ready),
      .out_data_o (next),
      .count_o    ()
  );
  // verilator lint_on PINCONNECTEMPTY

  rta_skid #(
      .WIDTH(1 + JOB_BITS)
  ) head_of_line (
      .clk_i,
      .rst_i,
      .in_valid_i (next_valid),
      .in_ready_o (next_ready),
      .in_data_i  (next),
      .out_valid_o(head_valid),
      .out_ready_i(head_ready),
      .out_data_o ({head_fills, head})
  );

  assign ar_address_o[5:0] = '0;

  // The oldest parked request takes its two beats, then is replayed on a clock that has no hit.

  logic replay_valid, replay_go, replay_free, beat, high_beat, same_line;
  logic [1:0] write;  // by half
  logic [255:0] write_data;
  logic [BLOCK_BITS-1:0] write_block;

  assign error_block_o = write_block;
  assign filled = write[1];
  assign replay_go = replay_valid && !hit;
  assign replay_free = !replay_valid || replay_go;
  assign same_line = replay_valid && replay[INDEX_BITS-1:0] == head[INDEX_BITS-1:0];
  assign r_ready_o = head_valid && head_fills && (high_beat ? replay_free : !same_line);
  assign beat = r_valid_i && r_ready_o;
  assign head_ready = replay_free && (!head_fills || (high_beat && r_valid_i));

  always_ff @(posedge clk_i) begin
    if (beat) begin
      {write_data, write_block} <= {r_data_i, head[BLOCK_BITS-1:0]};
      high_beat <= !high_beat;
    end
    write   <= {beat && high_beat, beat && !high_beat};
    error_o <= beat && r_error_i;
    if (replay_free) replay_valid <= head_valid && head_ready;
    if (head_valid && head_ready) replay <= head;
    if (rst_i) {high_beat, write, error_o, replay_valid} <= '0;
  end

  // Read the data.

  logic read, was_read;
  logic [JOB_BITS-1:0] reading, just_read;
  logic [511:0] data;

  for (genvar half = 0; half < 2; half++) begin : g_half
    rta_ram #(
        .WIDTH(256),
        .DEPTH(2 ** INDEX_BITS)
    ) lines (
        .clk_i,
        .wr_en_i  (write[half]),
        .wr_addr_i(write_block[INDEX_BITS-1:0]),
        .wr_data_i(write_data),
        .rd_en_i  (read),
        .rd_addr_i(reading[INDEX_BITS-1:0]),
        .rd_data_o(data[256*half+:256])
    );
  end

  always_ff @(posedge clk_i) begin
    {answer_valid_o, was_read, read} <= rst_i ? '0 : {was_read, read, hit || replay_go};
    reading <= hit ? {found_second, found_tag, found_block} : replay;
    if (read) just_read <= reading;
    if (was_read) begin
      {answer_second_o, answer_tag_o, answer_block_o} <= just_read;
      answer_o <= data;
    end
  end

`ifndef SYNTHESIS
  rta_assert requests_have_room (clk_i, rst_i, !requests.in_valid_i || requests.in_ready_o);
  rta_assert fetches_have_room (clk_i, rst_i, !fetches.in_valid_i || fetches.in_ready_o);
  rta_assert parked_have_room (clk_i, rst_i, !parked.in_valid_i || parked.in_ready_o);
`endif
endmodule
