// SPDX-License-Identifier: MIT
// Takes new rays: checks their range, flags and cursor, and feeds them to set-up word by word.
//
// A ray must stay on ray_i until it is taken. It is offered for one round, from SETUP_PHASE, as the
// six words of d and o. If set-up is busy with an instance in that round, it is offered again.
`default_nettype none

module rta_ray_intake #(
    parameter int CONTEXT_BITS = 6
) (
    input  wire                           clk_i,
    input  wire                           rst_i,
    input  wire  [                   5:0] phase_i,
    input  wire                           valid_i,
    output logic                          ready_o,
    input  wire  [      CONTEXT_BITS-1:0] context_i,
    /* verilator lint_off UNUSEDSIGNAL */
    input  rta_trace_pkg::cursor_ray_t    ray_i,
    /* verilator lint_on UNUSEDSIGNAL */
    input  wire                           setup_busy_i,
    output logic                          offered_o,
    output logic [      CONTEXT_BITS-1:0] context_o,
    output logic [                   2:0] index_o,       // of the word: {of o, axis}
    output logic [                  31:0] word_o,
    output logic                          usable_o,      // these two: in SETUP_PHASE
    output rta_geometry_pkg::query_t      query_o
);
  // Bit n is high in the clock before word n shows.
  logic [5:0] before_word;
  assign before_word = 6'({phase_i, phase_i} >> (rta_geometry_pkg::SETUP_PHASE + 5) % 6);

  function automatic logic at_most_one(input logic [9:0] flags);
    logic seen;
    {at_most_one, seen} = 2'b10;
    for (int i = 0; i < 10; i++) begin
      if (seen && flags[i]) at_most_one = 1'b0;
      seen = seen || flags[i];
    end
  endfunction

  localparam logic [9:0] OPACITY =
      rta_abi_pkg::RAY_FORCE_OPAQUE | rta_abi_pkg::RAY_FORCE_NON_OPAQUE |
      rta_abi_pkg::RAY_CULL_OPAQUE | rta_abi_pkg::RAY_CULL_NON_OPAQUE;
  localparam logic [9:0] FACING =
      rta_abi_pkg::RAY_CULL_BACK_FACING_TRIANGLES | rta_abi_pkg::RAY_CULL_FRONT_FACING_TRIANGLES |
      rta_abi_pkg::RAY_SKIP_TRIANGLES;
  localparam logic [9:0] SKIPS =
      rta_abi_pkg::RAY_SKIP_TRIANGLES | rta_abi_pkg::RAY_SKIP_PROCEDURAL_PRIMITIVES;

  function automatic logic flags_valid(input logic [31:0] flags);
    flags_valid = flags[31:10] == 22'd0 && at_most_one(flags[9:0] & OPACITY) &&
        at_most_one(flags[9:0] & FACING) && at_most_one(flags[9:0] & SKIPS);
  endfunction

  function automatic logic zero_or_above(input logic [31:0] t);
    zero_or_above = rta_fp_pkg::is_zero(t) || (!t[31] && !rta_fp_pkg::is_nan(t));
  endfunction

  logic has_cursor, well_formed, taken;
  logic [30:0] tmin, tmax, cursor_t;
  assign has_cursor = ray_i.cursor.status != rta_abi_pkg::MISS;

  always_ff @(posedge clk_i) begin
    if (valid_i) begin
      index_o <= {|before_word[5:3], before_word[2:1] | before_word[5:4]};
      word_o <= rta_geometry_pkg::along(ray_i.direction, before_word[2:0]) |
          rta_geometry_pkg::along(ray_i.origin, before_word[5:3]);
      if (before_word[0]) begin
        context_o <= context_i;
        tmin <= rta_fp_pkg::flushed_magnitude(ray_i.tmin);
        tmax <= rta_fp_pkg::flushed_magnitude(ray_i.tmax);
        cursor_t <= has_cursor ? rta_fp_pkg::flushed_magnitude(ray_i.cursor.t) : 31'd0;
        well_formed <= flags_valid(ray_i.flags) && zero_or_above(ray_i.tmin) &&
            zero_or_above(ray_i.tmax) && (!has_cursor || zero_or_above(ray_i.cursor.t));
      end
    end
    if (before_word[0]) offered_o <= valid_i;
    if (before_word[1]) taken <= offered_o && !setup_busy_i;
    ready_o <= taken && before_word[4];
    if (rst_i) {offered_o, taken, ready_o} <= 3'b000;
  end

  assign usable_o = well_formed && tmin <= tmax;
  assign query_o = {
    tmin, tmax, has_cursor,
    cursor_t, ray_i.cursor.instance_index, ray_i.cursor.geometry, ray_i.cursor.primitive_index,
    ray_i.flags[9:0], ray_i.mask[7:0], ray_i.multiplier[3:0], ray_i.contribution[3:0]
  };
endmodule
