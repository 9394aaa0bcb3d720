// SPDX-License-Identifier: MIT
// The timetable of rta_geometry, and what its units say to each other. See docs/datapath.md.
//
// Time runs in rounds of six clocks, called turns. Each unit can start one job a round, always in
// the same turn, and takes a fixed number of clocks. So nothing ever stalls or queues between
// units, and whatever they share has a turn for each user.
`default_nettype none

package rta_geometry_pkg;
  /* verilator lint_off UNUSEDPARAM */
  localparam int ROUND = 6;

  // Clocks from the start of a job to its first result.
  localparam int SETUP_CLOCKS = 21;
  localparam int BOX_CLOCKS = 38;
  localparam int TRANSFORM_CLOCKS = 29;
  localparam int SHEAR_CLOCKS = 17;
  localparam int WEIGHTS_CLOCKS = 14;
  localparam int DEPTH_CLOCKS = 46;
  localparam int WORLD_T_CLOCKS = 8;
  localparam int SELECT_CLOCKS = WORLD_T_CLOCKS + 2;
  localparam int RANGE_CLOCKS = 5;
  localparam int RESOLVE_CLOCKS = SELECT_CLOCKS + RANGE_CLOCKS;

  // Clocks from the start of a job to an operand that it wants late.
  localparam int TRANSFORM_INVERSE_AT = 13;
  localparam int SHEAR_Z_AT = 9;
  localparam int DEPTH_Z_AT = 12;

  // Turns in which jobs start. The first four share the read port of the leaf store.
  localparam int BOX_TURN = 0;
  localparam int TRIANGLE_TURN = 1;
  localparam int TRANSFORM_TURN = (BOX_TURN + BOX_CLOCKS) % ROUND;
  localparam int INVERSE_TURN = (TRANSFORM_TURN + TRANSFORM_INVERSE_AT) % ROUND;
  localparam int SETUP_TURN = (TRANSFORM_TURN + TRANSFORM_CLOCKS) % ROUND;

  // Turns in which results enter rta_resolve. A leaf's second triangle comes three after its first.
  localparam int FIRST_TRIANGLE_TURN =
      (TRIANGLE_TURN + SHEAR_CLOCKS + WEIGHTS_CLOCKS + DEPTH_CLOCKS) % ROUND;
  localparam int RAY_TURN = (FIRST_TRIANGLE_TURN + 1) % ROUND;
  localparam int AABB_IN_TURN = (FIRST_TRIANGLE_TURN + 4) % ROUND;
  localparam int AABB_OUT_TURN = (FIRST_TRIANGLE_TURN + 5) % ROUND;

  // Turns in which rta_resolve reports nothing, so that a miss can be reported at once.
  localparam int TRIANGLE_MISS_TURN = (FIRST_TRIANGLE_TURN + 2 + RESOLVE_CLOCKS) % ROUND;
  localparam int BOX_MISS_TURN = (AABB_IN_TURN + RESOLVE_CLOCKS) % ROUND;

  localparam logic WORLD = 1'b0;
  localparam logic OBJECT = 1'b1;

  // What rta_resolve is told.
  localparam logic [2:0] NEWS_START = 3'd0;  // a world ray is set up
  localparam logic [2:0] NEWS_ENTER = 3'd1;  // an object ray is set up
  localparam logic [2:0] NEWS_TRIANGLE = 3'd2;  // t' of a triangle
  localparam logic [2:0] NEWS_AABB_IN = 3'd3;  // the start of an AABB's span
  localparam logic [2:0] NEWS_AABB_OUT = 3'd4;  // its end, in the next clock
  /* verilator lint_on UNUSEDPARAM */

  typedef struct packed {
    logic [2:0] kind;
    logic       usable;  // a ray: it is valid
    logic       front;   // a triangle: before the instance's flags
    logic       second;  // a triangle: the second of its leaf
    logic       last;    // this ends the context's step
  } news_t;

  // A ray that has been set up, one axis a clock.
  typedef struct packed {
    logic [2:0]  axis;        // one-hot; zero while the three fields below mean nothing
    logic [31:0] origin;      // flushed
    logic [31:0] shear;       // S
    logic [31:0] reciprocal;  // R
    logic        space;
    logic [2:0]  kz;          // one-hot
    logic [2:0]  descends;    // by axis: d < 0
    logic [31:0] major;       // d[kz]
  } ray_axis_t;

  // A hit's place in the order, as one unsigned number. Its t is never negative.
  typedef struct packed {
    logic [30:0] t;
    logic [23:0] instance_index;
    logic [23:0] geometry;
    logic [31:0] primitive_index;
  } order_t;

  // What a ray asks for, beyond its line.
  typedef struct packed {
    logic [30:0] tmin;
    logic [30:0] tmax;
    logic        has_cursor;
    order_t      cursor;        // its t is zero without has_cursor
    logic [9:0]  flags;
    logic [7:0]  mask;
    logic [3:0]  multiplier;
    logic [3:0]  contribution;
  } query_t;

  // The gate of the instance that a ray is in.
  typedef struct packed {
    logic        advanced;  // the object ray starts at gate.in
    logic [31:0] in;
    logic [31:0] out;
  } gate_t;

  // Picks a word of a vector by a one-hot axis.
  function automatic logic [31:0] along(input logic [95:0] words, input logic [2:0] axis);
    along = ({32{axis[0]}} & words[31:0]) | ({32{axis[1]}} & words[63:32]) |
        ({32{axis[2]}} & words[95:64]);
  endfunction

  // The one-hot axis after this one, cyclically.
  function automatic logic [2:0] next_axis(input logic [2:0] axis);
    next_axis = {axis[1:0], axis[2]};
  endfunction
endpackage
