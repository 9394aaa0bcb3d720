// SPDX-License-Identifier: MIT
// Where the geometry units' results meet: clamps t, keeps the best hit, updates the range of
// depths and says how the walk goes on.
//
// Takes news in any clock, within the rules of rta_hit_select, which also explains the ports that
// pass through. If the news is the last of its step, done_valid_o follows after RESOLVE_CLOCKS.
`default_nettype none

module rta_resolve #(
    parameter int CONTEXT_BITS = 6
) (
    input  wire                         clk_i,
    input  wire                         rst_i,
    input  wire                         lists_candidates_i,
    input  wire                         stops_at_any_i,
    input  wire                         query_valid_i,
    input  wire  [CONTEXT_BITS-1:0]     query_context_i,
    input  rta_geometry_pkg::query_t    query_i,
    input  wire                         block_valid_i,
    input  wire  [CONTEXT_BITS-1:0]     block_context_i,
    input  wire  [1:0]                  block_kind_i,
    input  wire  [511:0]                block_i,
    input  wire  [CONTEXT_BITS-1:0]     ray_context_i,
    input  rta_geometry_pkg::ray_axis_t ray_i,
    input  wire                         gate_valid_i,
    input  wire  [CONTEXT_BITS-1:0]     gate_context_i,
    input  rta_geometry_pkg::gate_t     gate_i,
    input  wire  [31:0]                 start_i,
    input  wire                         uv_valid_i,
    input  wire  [CONTEXT_BITS:0]       uv_triangle_i,
    input  wire  [63:0]                 uv_i,

    input  wire                         valid_i,
    input  wire  [CONTEXT_BITS-1:0]     context_i,
    input  rta_geometry_pkg::news_t     news_i,
    input  wire  [31:0]                 t_i,

    output logic                        near_valid_o,
    output logic                        far_valid_o,
    output logic [CONTEXT_BITS-1:0]     far_context_o,
    output logic                        far_space_o,
    output logic [31:0]                 near_o,
    output logic [31:0]                 far_o,
    output logic                        done_valid_o,
    output logic [CONTEXT_BITS-1:0]     done_context_o,
    output logic [1:0]                  done_step_o,
    input  wire                         hit_read_i,
    input  wire  [CONTEXT_BITS-1:0]     hit_context_i,
    output rta_abi_pkg::hit_t           hit_o
);
  logic [31:0] world_t;
  rta_geometry_pkg::gate_t gate, gate1, gate2;
  rta_world_t #(.CONTEXT_BITS(CONTEXT_BITS)) clamp (
      .clk_i, .rst_i, .gate_valid_i, .gate_context_i, .gate_i, .start_i, .valid_i, .context_i, .t_i,
      .t_o(world_t), .gate_o(gate)
  );
  always_ff @(posedge clk_i) {gate2, gate1} <= {gate1, gate};

  logic [CONTEXT_BITS-1:0] judged_context;
  logic [30:0] near_t, far_t;
  logic judged, improved, found, starts, enters;
  /* verilator lint_off UNUSEDSIGNAL */
  rta_geometry_pkg::news_t news;
  /* verilator lint_on UNUSEDSIGNAL */
  rta_hit_select #(.CONTEXT_BITS(CONTEXT_BITS)) select (
      .clk_i, .rst_i, .lists_candidates_i, .query_valid_i, .query_context_i, .query_i,
      .block_valid_i, .block_context_i, .block_kind_i, .block_i, .uv_valid_i, .uv_triangle_i, .uv_i,
      .valid_i, .context_i, .news_i, .t_i(world_t),
      .valid_o(judged), .context_o(judged_context), .news_o(news), .improved_o(improved),
      .found_o(found), .near_o(near_t), .far_o(far_t), .hit_read_i, .hit_context_i, .hit_o
  );
  assign starts = news.kind == rta_geometry_pkg::NEWS_START;
  assign enters = news.kind == rta_geometry_pkg::NEWS_ENTER;

  rta_depth_range #(.CONTEXT_BITS(CONTEXT_BITS)) range (
      .clk_i, .rst_i, .ray_context_i, .ray_i,
      .new_ray_i(judged && (starts || enters)), .new_hit_i(improved), .context_i(judged_context),
      .space_i(starts ? rta_geometry_pkg::WORLD : rta_geometry_pkg::OBJECT),
      .near_i(near_t), .far_i(far_t), .gate_i(gate2),
      .near_valid_o, .far_valid_o, .context_o(far_context_o), .space_o(far_space_o), .near_o, .far_o
  );

  logic [1:0] step;
  always_comb
    if (starts) step = news.usable ? rta_trace_pkg::STEP_START : rta_trace_pkg::STEP_STOP;
    else if (enters) step = news.usable ? rta_trace_pkg::STEP_ENTER : rta_trace_pkg::STEP_NEXT;
    else step = stops_at_any_i && found ? rta_trace_pkg::STEP_STOP : rta_trace_pkg::STEP_NEXT;

  rta_delay #(.WIDTH(CONTEXT_BITS + 2), .CLOCKS(rta_geometry_pkg::RANGE_CLOCKS), .RING(0)) steps (
      .clk_i, .rst_i, .valid_i(judged && news.last), .data_i({judged_context, step}),
      .valid_o(done_valid_o), .data_o({done_context_o, done_step_o})
  );
endmodule
