// SPDX-License-Identifier: MIT
// The ray tracer: rays in, hit records out in the same order, BVH blocks read over AXI4.
//
// Up to CONTEXTS rays are in flight. Each goes round scheduler, cache, and node or geometry unit,
// one step at a time, and so is in one place at a time: nothing inside the loop has back-pressure,
// and no ray can overtake its own state.
//
// A ray gives max(1, candidates_i) records: struct rta_hit, or struct rta_ray_cost in the low half.
// The first fault stays until reset, and shows before the record of the ray that caused it. All
// rays then end at once, but still give their records. A reset forgets reads that are under way,
// so the memory's read channel must be reset with it.
`default_nettype none

module rta_tracer #(
    parameter int ADDR_BITS       = 30,     // at most 32
    parameter int CONTEXTS        = 64,     // a power of two, 4 to 256
    parameter int BOXES_PER_CLOCK = 4,      // 1, 2 or 4
    parameter int CACHE_BYTES     = 131072  // a power of two, 1024 or more, less than memory
) (
    input wire clk_i,
    input wire rst_i,

    // Steady from the first ray's offer until the last record is taken
    input wire [ADDR_BITS:0] memory_size_i,
    input wire [       63:0] root_i,
    input wire               root_is_instance_i,
    input wire [       63:0] step_limit_i,
    input wire [        2:0] hit_format_i,
    input wire [       15:0] candidates_i,

    // Those of rta_cache, for use while no ray is in flight
    input  wire                  flush_i,
    input  wire                  invalidate_i,
    input  wire  [ADDR_BITS-7:0] invalidate_first_i,
    input  wire  [ADDR_BITS-7:0] invalidate_last_i,
    output logic                 invalidate_ready_o,

    input  wire                      ray_valid_i,
    output logic                     ray_ready_o,
    input  wire rta_trace_pkg::cursor_ray_t ray_i,

    output logic                hit_valid_o,
    input  wire                 hit_ready_i,
    output rta_abi_pkg::hit_t hit_o,

    output logic [ 3:0]            fault_o,
    output logic [63:0]            fault_address_o,
    output rta_trace_pkg::events_t events_o,

    // Bursts of two beats, answered in order
    output logic                 ar_valid_o,
    input  wire                  ar_ready_i,
    output logic [ADDR_BITS-1:0] ar_address_o,
    input  wire                  r_valid_i,
    output logic                 r_ready_o,
    input  wire  [        255:0] r_data_i,
    input  wire                  r_error_i
);
  localparam int CB = $clog2(CONTEXTS);
  localparam int BLOCK_BITS = ADDR_BITS - 6;

`ifndef __ICARUS__  // which has no elaboration-time $error
  if (CONTEXTS != 2 ** CB || CONTEXTS < 4 || CONTEXTS > 256) begin : g_bad_contexts
    $error("CONTEXTS must be a power of two from 4 to 256");
  end
  if (BOXES_PER_CLOCK != 1 && BOXES_PER_CLOCK != 2 && BOXES_PER_CLOCK != 4) begin : g_bad_boxes
    $error("BOXES_PER_CLOCK must be 1, 2 or 4");
  end
  if (CACHE_BYTES != 2 ** $clog2(CACHE_BYTES) || CACHE_BYTES < 1024 ||
      $clog2(CACHE_BYTES) >= ADDR_BITS) begin : g_bad_cache
    $error("CACHE_BYTES must be a power of two, at least 1024 and below 2^ADDR_BITS");
  end
`endif

  logic start_valid, start_ready, best_read;
  logic [CB-1:0] start_context, best_context;
  rta_trace_pkg::cursor_ray_t start_ray;
  rta_abi_pkg::hit_t best;

  logic fetch_valid, finish_valid;
  logic [CB-1:0] scheduled_context;
  logic [25:0] fetch_block;
  logic [1:0] fetch_kind;
  logic [4:0] fetch_level;
  logic [31:0] finish_steps;
  logic [26:0] fault_block;

  logic block_valid, block_second, bus_error;
  logic [CB-1:0] block_context;
  logic [1:0] asked_kind, block_kind;
  logic [4:0] block_level;
  logic [BLOCK_BITS-1:0] block_number, bus_error_block;
  logic [511:0] block;
  rta_abi_pkg::instance_leaf_t instance_head;

  logic tested_valid;
  logic [CB-1:0] tested_context;
  logic [4:0] tested_level;
  logic [7:0] tested_hits;
  rta_traversal_pkg::stack_entry_t tested;

  logic node_ray_valid, node_ray_space, near_valid, far_valid, far_space, done_valid;
  logic [CB-1:0] node_ray_context, far_context, done_context;
  rta_trace_pkg::node_ray_t node_ray;
  logic [31:0] near_depth, far_depth;
  logic [1:0] done_step;

  logic node_busy, node_stalled, cache_busy, cache_stalled, cache_miss;
  rta_trace_pkg::events_t geometry_events, traversal_events;

  assign block_kind = block_second ? rta_trace_pkg::BLOCK_INSTANCE_TAIL : asked_kind;
  assign instance_head = {512'b0, block};
  assign fault_address_o = 64'({fault_block, 6'b0});

  rta_contexts #(
      .CONTEXTS(CONTEXTS)
  ) contexts (
      .clk_i,
      .rst_i,
      .hit_format_i,
      .candidates_i,
      .ray_valid_i,
      .ray_ready_o,
      .ray_i,
      .start_valid_o   (start_valid),
      .start_ready_i   (start_ready),
      .start_context_o (start_context),
      .start_ray_o     (start_ray),
      .finish_valid_i  (finish_valid),
      .finish_context_i(scheduled_context),
      .finish_steps_i  (finish_steps),
      .best_read_o     (best_read),
      .best_context_o  (best_context),
      .best_i          (best),
      .hit_valid_o,
      .hit_ready_i,
      .hit_o
  );

  rta_scheduler #(
      .CONTEXTS(CONTEXTS)
  ) scheduler (
      .clk_i,
      .rst_i,
      .memory_blocks_i   (27'(memory_size_i[ADDR_BITS:6])),
      .root_i,
      .root_is_instance_i,
      .step_limit_i,
      .tested_valid_i    (tested_valid),
      .tested_context_i  (tested_context),
      .tested_level_i    (tested_level),
      .tested_hits_i     (tested_hits),
      .tested_i          (tested),
      .done_valid_i      (done_valid),
      .done_context_i    (done_context),
      .done_step_i       (done_step),
      .far_valid_i       (far_valid),
      .far_context_i     (far_context),
      .far_space_i       (far_space),
      .far_i             (far_depth),
      .instance_valid_i  (block_valid && block_kind == rta_trace_pkg::BLOCK_INSTANCE_HEAD),
      .instance_context_i(block_context),
      .instance_root_i   (instance_head.root),
      .bus_error_i       (bus_error),
      .bus_error_block_i (26'(bus_error_block)),
      .fetch_valid_o     (fetch_valid),
      .finish_valid_o    (finish_valid),
      .context_o         (scheduled_context),
      .fetch_block_o     (fetch_block),
      .fetch_kind_o      (fetch_kind),
      .fetch_level_o     (fetch_level),
      .finish_steps_o    (finish_steps),
      .fault_o,
      .fault_block_o     (fault_block)
  );

  rta_cache #(
      .ADDR_BITS(ADDR_BITS),
      .BYTES    (CACHE_BYTES),
      .REQUESTS (CONTEXTS),
      .TAG_BITS (CB + 7)
  ) cache (
      .clk_i,
      .rst_i,
      .flush_i,
      .invalidate_i,
      .invalidate_first_i,
      .invalidate_last_i,
      .invalidate_ready_o,
      .request_valid_i(fetch_valid),
      .request_block_i(fetch_block[BLOCK_BITS-1:0]),
      .request_pair_i (fetch_kind == rta_trace_pkg::BLOCK_INSTANCE_HEAD),
      .request_tag_i  ({scheduled_context, fetch_kind, fetch_level}),
      .answer_valid_o (block_valid),
      .answer_block_o (block_number),
      .answer_second_o(block_second),
      .answer_tag_o   ({block_context, asked_kind, block_level}),
      .answer_o       (block),
      .ar_valid_o,
      .ar_ready_i,
      .ar_address_o,
      .r_valid_i,
      .r_ready_o,
      .r_data_i,
      .r_error_i,
      .error_o        (bus_error),
      .error_block_o  (bus_error_block),
      .busy_o         (cache_busy),
      .stalled_o      (cache_stalled),
      .miss_o         (cache_miss)
  );

  rta_node_unit #(
      .CONTEXTS       (CONTEXTS),
      .BOXES_PER_CLOCK(BOXES_PER_CLOCK)
  ) node_unit (
      .clk_i,
      .rst_i,
      .ray_valid_i     (node_ray_valid),
      .ray_context_i   (node_ray_context),
      .ray_space_i     (node_ray_space),
      .ray_i           (node_ray),
      .near_valid_i    (near_valid),
      .near_context_i  (far_context),
      .near_space_i    (far_space),
      .near_i          (near_depth),
      .node_valid_i    (block_valid && block_kind == rta_trace_pkg::BLOCK_NODE),
      .node_context_i  (block_context),
      .node_level_i    (block_level),
      .node_block_i    (26'(block_number)),
      .node_i          (block),
      .tested_valid_o  (tested_valid),
      .tested_context_o(tested_context),
      .tested_level_o  (tested_level),
      .tested_hits_o   (tested_hits),
      .tested_o        (tested),
      .busy_o          (node_busy),
      .stalled_o       (node_stalled)
  );

  rta_geometry #(
      .CONTEXTS(CONTEXTS)
  ) geometry (
      .clk_i,
      .rst_i,
      .hit_format_i,
      .start_valid_i     (start_valid),
      .start_ready_o     (start_ready),
      .start_context_i   (start_context),
      .start_ray_i       (start_ray),
      .block_valid_i     (block_valid && block_kind != rta_trace_pkg::BLOCK_NODE),
      .block_context_i   (block_context),
      .block_kind_i      (block_kind),
      .block_i           (block),
      .node_ray_valid_o  (node_ray_valid),
      .node_ray_context_o(node_ray_context),
      .node_ray_space_o  (node_ray_space),
      .node_ray_o        (node_ray),
      .near_valid_o      (near_valid),
      .near_o            (near_depth),
      .far_valid_o       (far_valid),
      .far_context_o     (far_context),
      .far_space_o       (far_space),
      .far_o             (far_depth),
      .done_valid_o      (done_valid),
      .done_context_o    (done_context),
      .done_step_o       (done_step),
      .hit_read_i        (best_read),
      .hit_context_i     (best_context),
      .hit_o             (best),
      .events_o          (geometry_events)
  );

  function automatic logic [4:0] by_unit(input logic node, input logic memory);
    by_unit = 5'(node) << rta_abi_pkg::UNIT_NODE | 5'(memory) << rta_abi_pkg::UNIT_CACHE;
  endfunction

  always_comb begin
    traversal_events = '0;
    traversal_events.stalled = by_unit(node_stalled, cache_stalled);
    traversal_events.busy = by_unit(node_busy, cache_busy);
    traversal_events.cache_miss = cache_miss;
    traversal_events.node = tested_valid;
  end

  always_ff @(posedge clk_i) events_o <= rst_i ? '0 : traversal_events | geometry_events;

  wire unused = &{memory_size_i[5:0], fetch_block, instance_head};

`ifndef SYNTHESIS
  rta_context_checker #(
      .CONTEXTS(CONTEXTS)
  ) context_is_in_one_place (
      .clk_i,
      .rst_i,
      .start_i            (start_valid && start_ready),
      .start_context_i    (start_context),
      .done_i             (done_valid),
      .done_context_i     (done_context),
      .fetch_i            (fetch_valid),
      .finish_i           (finish_valid),
      .scheduled_context_i(scheduled_context),
      .node_i             (node_unit.node_valid_i),
      .leaf_i             (geometry.block_valid_i && !scheduler.instance_valid_i),
      .block_context_i    (block_context),
      .tested_i           (tested_valid),
      .tested_context_i   (tested_context),
      .collect_i          (best_read),
      .collect_context_i  (best_context)
  );
`endif
endmodule
