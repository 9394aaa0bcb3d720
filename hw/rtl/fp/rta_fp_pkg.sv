// SPDX-License-Identifier: MIT
// Canonical binary32 (docs/arithmetic.md): latencies, comparisons and the last step of rounding.
//
// The operators in this directory take new operands in every clock and never stall. They read a
// subnormal as zero, and return only +0 for zero and only QUIET_NAN for a NaN.
`default_nettype none

package rta_fp_pkg;
  /* verilator lint_off UNUSEDPARAM */
  // Clocks from valid_i to valid_o.
  localparam int ADD_CLOCKS = 5;
  localparam int PRODUCT_CLOCKS = 2;
  localparam int MUL_CLOCKS = PRODUCT_CLOCKS + 1;
  localparam int DIV_CLOCKS = 8;
  localparam int EDGE_CLOCKS = PRODUCT_CLOCKS + 6;

  localparam logic [31:0] ONE = 32'h3f80_0000;
  localparam logic [31:0] INFINITY = 32'h7f80_0000;
  localparam logic [31:0] MINUS_INFINITY = 32'hff80_0000;
  localparam logic [31:0] QUIET_NAN = 32'h7fc0_0000;
  /* verilator lint_on UNUSEDPARAM */

  /* verilator lint_off UNUSEDSIGNAL */
  function automatic logic is_zero(input logic [31:0] x);
    is_zero = x[30:23] == 8'h00;
  endfunction

  function automatic logic is_finite(input logic [31:0] x);
    is_finite = x[30:23] != 8'hff;
  endfunction

  function automatic logic is_nan(input logic [31:0] x);
    is_nan = x[30:23] == 8'hff && x[22:0] != 23'd0;
  endfunction

  function automatic logic [23:0] significand(input logic [31:0] x);
    significand = {1'b1, x[22:0]};
  endfunction

  function automatic logic [31:0] magnitude(input logic [31:0] x);
    magnitude = {1'b0, x[30:0]};
  endfunction

  function automatic logic [30:0] flushed_magnitude(input logic [31:0] x);
    flushed_magnitude = is_zero(x) ? 31'd0 : x[30:0];
  endfunction
  /* verilator lint_on UNUSEDSIGNAL */

  // Turns a subnormal or -0 into +0.
  function automatic logic [31:0] flush(input logic [31:0] x);
    flush = x[30:23] == 8'h00 ? 32'd0 : x;
  endfunction

  // Makes -0 of +0: good for an operator, but not for a comparison.
  function automatic logic [31:0] negate(input logic [31:0] x);
    negate = {~x[31], x[30:0]};
  endfunction

  // a < b, for flushed numbers. Equal negative ones may give either answer, which suits a
  // minimum or a maximum and takes a single carry chain.
  function automatic logic precedes(input logic [31:0] a, input logic [31:0] b);
    precedes = a[31] != b[31] ? a[31] : a[31] ^ (a[30:0] < b[30:0]);
  endfunction

  // a < b, for flushed numbers.
  function automatic logic less(input logic [31:0] a, input logic [31:0] b);
    less = a[31] != b[31] ? a[31] : a[31] ^ ({a[30:0], 1'b0} < {b[30:0], a[31]});
  endfunction

  function automatic logic [31:0] minimum(input logic [31:0] a, input logic [31:0] b);
    minimum = precedes(a, b) ? a : b;
  endfunction

  function automatic logic [31:0] maximum(input logic [31:0] a, input logic [31:0] b);
    maximum = precedes(a, b) ? b : a;
  endfunction

  // What overrides an operator's computed result; the highest bit wins.
  localparam int SPECIAL_NAN = 2;
  localparam int SPECIAL_INFINITE = 1;
  localparam int SPECIAL_ZERO = 0;

  // Rounds, and handles overflow and underflow. The exponent is biased and signed. Products and
  // quotients set flush_least, which turns 2^-126 itself into zero.
  function automatic logic [31:0] pack(input logic [2:0] special, input logic sign,
                                       input logic [9:0] exponent, input logic [22:0] fraction,
                                       input logic round_up, input logic flush_least);
    logic tiny, huge, zero, infinite;
    logic [30:0] rounded;
    tiny = exponent[9] || exponent == 10'd0 ||
        (flush_least && exponent == 10'd1 && fraction == 23'd0 && !round_up);
    huge = !exponent[9] && (exponent[8] || exponent[7:0] == 8'hff);
    infinite = special[SPECIAL_NAN] || special[SPECIAL_INFINITE] ||
        (huge && !special[SPECIAL_ZERO]);
    zero = !infinite && (special[SPECIAL_ZERO] || tiny);
    rounded = {exponent[7:0], fraction} + 31'(round_up);
    pack[31] = sign && !zero && !special[SPECIAL_NAN];
    pack[30:23] = infinite || zero ? {8{infinite}} : rounded[30:23];
    pack[22] = infinite || zero ? special[SPECIAL_NAN] : rounded[22];
    pack[21:0] = infinite || zero ? 22'd0 : rounded[21:0];
  endfunction

  // The zeros above the highest one, counted as a tree. They mean nothing if x is zero.
  /* verilator lint_off UNUSEDSIGNAL */
  function automatic logic [1:0] leading_zeros4(input logic [3:0] x);
    leading_zeros4 = x[3] ? 2'd0 : x[2] ? 2'd1 : x[1] ? 2'd2 : 2'd3;
  endfunction
  /* verilator lint_on UNUSEDSIGNAL */

  function automatic logic [3:0] leading_zeros16(input logic [15:0] x);
    if (x[15:12] != 4'd0) leading_zeros16 = {2'd0, leading_zeros4(x[15:12])};
    else if (x[11:8] != 4'd0) leading_zeros16 = {2'd1, leading_zeros4(x[11:8])};
    else if (x[7:4] != 4'd0) leading_zeros16 = {2'd2, leading_zeros4(x[7:4])};
    else leading_zeros16 = {2'd3, leading_zeros4(x[3:0])};
  endfunction

  function automatic logic [4:0] leading_zeros32(input logic [31:0] x);
    if (x[31:16] != 16'd0) leading_zeros32 = {1'b0, leading_zeros16(x[31:16])};
    else leading_zeros32 = {1'b1, leading_zeros16(x[15:0])};
  endfunction
endpackage
