// SPDX-License-Identifier: MIT
// Asserts that a context is in one place at a time, which is why the tracer's loop needs no
// back-pressure. It follows each context from unit to unit, in simulation only.
//
//   IDLE -> GEOMETRY -> SCHEDULER -> CACHE -> NODE_UNIT or GEOMETRY -> SCHEDULER -> FINISHED -> IDLE
`default_nettype none

`ifndef SYNTHESIS
module rta_context_checker #(
    parameter  int CONTEXTS = 64,
    localparam int CB       = $clog2(CONTEXTS)
) (
    input wire clk_i,
    input wire rst_i,

    input wire          start_i,
    input wire [CB-1:0] start_context_i,
    input wire          done_i,
    input wire [CB-1:0] done_context_i,
    input wire          fetch_i,
    input wire          finish_i,
    input wire [CB-1:0] scheduled_context_i,  // for either
    input wire          node_i,
    input wire          leaf_i,               // with the last block of the leaf
    input wire [CB-1:0] block_context_i,      // for either
    input wire          tested_i,
    input wire [CB-1:0] tested_context_i,
    input wire          collect_i,
    input wire [CB-1:0] collect_context_i
);
  localparam logic [2:0] IDLE = 0, GEOMETRY = 1, SCHEDULER = 2, CACHE = 3, NODE_UNIT = 4;
  localparam logic [2:0] FINISHED = 5;

  logic [CONTEXTS-1:0][2:0] place;

  always_ff @(posedge clk_i) begin
    if (start_i) place[start_context_i] <= GEOMETRY;
    if (done_i) place[done_context_i] <= SCHEDULER;
    if (fetch_i) place[scheduled_context_i] <= CACHE;
    if (finish_i) place[scheduled_context_i] <= FINISHED;
    if (node_i) place[block_context_i] <= NODE_UNIT;
    if (leaf_i) place[block_context_i] <= GEOMETRY;
    if (tested_i) place[tested_context_i] <= SCHEDULER;
    if (collect_i) place[collect_context_i] <= IDLE;
    if (rst_i) place <= {CONTEXTS{IDLE}};
  end

  rta_assert started_was_idle (clk_i, rst_i, !start_i || place[start_context_i] == IDLE);
  rta_assert done_was_in_geometry (clk_i, rst_i, !done_i || place[done_context_i] == GEOMETRY);
  rta_assert scheduled_was_in_scheduler (
      clk_i, rst_i, !(fetch_i || finish_i) || place[scheduled_context_i] == SCHEDULER);
  rta_assert answered_was_in_cache (
      clk_i, rst_i, !(node_i || leaf_i) || place[block_context_i] == CACHE);
  rta_assert tested_was_in_node_unit (
      clk_i, rst_i, !tested_i || place[tested_context_i] == NODE_UNIT);
  rta_assert collected_was_finished (
      clk_i, rst_i, !collect_i || place[collect_context_i] == FINISHED);
endmodule
`endif
